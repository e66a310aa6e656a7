// Fills the profile of an input that brings its own names, with the defaults for what it does not say.
// One thread a builder.
#pragma once

#include "libpp/model/profile_builder.h"
#include "libpp/read/common/request.h"
#include "libpp/read/common/size_limit.h"
#include "libutil++/hash.h"

#include <string>
#include <string_view>

namespace opsift {

struct place {
    image_id image{};
    u64 offset = 0;
};

// What a name may come with.
struct position {
    u64 address = 0;
    std::string_view file;
    u64 line = 0;
};

class named_builder {
public:
    // Borrows the request. Whatever adds to the profile throws once that has outgrown the limit.
    named_builder(const read_request& request, size_limit limit);

    // An empty name stands for unknown_image, unnamed_event and no_symbols.
    image_id image_named(std::string_view name);
    image_id image_named(std::string_view name, std::string_view build_id);
    event_id event_named(std::string_view name);
    string_id string_of(std::string_view text);
    place place_in(image_id where, std::string_view symbol, const position& at = {});

    stack_id push(stack_id parent, place called) {
        grow(1);
        return tables_.add_frame({called.offset, called.image, parent});
    }

    // Counts samples towards the facts of their event. Throws if its total no longer fits 64 bits.
    void tally(event_id event, cost value);
    // Tallies samples and keeps them. The key's image is the leaf's; axes that are not wanted are dropped.
    // `time` is kept if the request asks for that.
    void add(slice_key key, place leaf, stack_id callers, cost value, std::optional<u64> time = {});

    // The period of each of an event's samples so far, if they all have the same.
    std::optional<u64> fixed_period(event_id event) const;

    cost total_of(event_id event) const { return tallies_[event].total; }
    // From now on the event's costs have so many decimals. Those so far are converted, and must then fit.
    void use_decimals(event_id event, u8 decimals);

    profile_builder& tables() { return tables_; }
    void absorb(named_builder&& other);

    // Fills in the input's name and its events' totals. Throws if nothing was tallied.
    profile finish(input facts) &&;

private:
    struct event_tally {
        cost total;
        u64 period = 0; // of each sample
        bool varies = false;
    };

    void add_tally(event_id event, const event_tally& more);

    // Nearly all additions find an entry that is there, so entries are counted only now and then.
    void grow(u64 at_most) {
        room_ -= static_cast<i64>(at_most);
        if (room_ < 0) [[unlikely]]
            check_size();
    }
    void check_size();
    void add_pending();

    const read_request* request_;
    size_limit limit_;
    i64 room_ = 0;
    profile_builder tables_;
    std::vector<std::pair<slice_id, cell>> pending_;
    text_map<std::string, image_id> images_;
    text_map<std::string, event_id> events_;
    id_vector<event_id, event_tally> tallies_;
};

} // namespace opsift
