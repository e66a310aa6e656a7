// Applies a specification to the single samples of an input that brings its own names.
#pragma once

#include "libpp/read/excerpt/excerpt.h"

#include <map>

namespace opsift {

class key_selection {
public:
    // Borrows both. The tables may grow.
    key_selection(const selector& wanted, const profile& tables) : wanted_(wanted), tables_(tables) {}

    bool accepts(const slice_key& key) {
        const auto [verdict, is_new] = verdicts_.try_emplace(key);
        if (is_new)
            verdict->second = wanted_.accepts_event(tables_.events[key.event]) &&
                              wanted_.accepts_ids(key.tgid, key.tid, key.cpu) &&
                              wanted_.accepts_comm(comm_of(tables_, key)) &&
                              wanted_.accepts_images(tables_.images[key.app], tables_.images[key.image]);
        return verdict->second;
    }

private:
    const selector& wanted_;
    const profile& tables_;
    std::map<slice_key, bool> verdicts_;
};

} // namespace opsift
