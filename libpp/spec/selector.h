// Applies a profile specification to a profile.
#pragma once

#include "libpp/model/symbols.h"
#include "libpp/spec/profile_spec.h"

#include <optional>
#include <string>

namespace opsift {

// Borrows both arguments. Any thread may call it.
class selector {
public:
    // Globs are matched against an image's recorded name and against the path where `files` finds it.
    selector(const profile_spec& spec, symbol_finder& files);

    const profile_spec& spec() const { return spec_; }
    symbol_finder& files() const { return files_; }

    // The axes that a reader must keep apart for the filters to see.
    axes filtered_axes() const;

    bool accepts_event(const event& counted) const;
    bool accepts_ids(i32 tgid, i32 tid, i32 cpu) const;
    bool accepts_comm(std::optional<std::string_view> comm) const;
    bool accepts_images(const image& app, const image& sampled) const;

    // Removes the slices that are not wanted. The reader of edges has chosen them by the caller's image.
    // If none is wanted, returns false and leaves them all.
    // The `extras` stay whatever events are named. Threads count as something left if they are to be listed.
    bool apply(profile& samples, std::span<const time_event> extras = {}, bool lists_threads = false) const;

    // Lines that say which events a profile holds, and which values on each filtered axis.
    std::string describe_choices(const profile& samples) const;

private:
    const profile_spec& spec_;
    symbol_finder& files_;
};

// Which event an abbreviation means is known only when all inputs are read, so the selector accepts each that
// fits. This removes those that were not meant, and spells the others out. Throws if several fit.
profile_spec settle_events(profile_spec spec, profile& samples);

// A line, after a newline, for each word that may be the misspelt name of a profile.
std::string describe_absent_files(const profile_spec& spec);

// Nothing if it was not recorded.
inline std::optional<std::string_view> comm_of(const profile& samples, const slice_key& key) {
    return key.comm == no<string_id> ? std::nullopt : std::optional(samples.strings[key.comm]);
}

} // namespace opsift
