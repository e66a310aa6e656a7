// Profile specifications: the words of a command line that say which samples are wanted.
#pragma once

#include "libpp/model/profile.h"

#include <string>
#include <vector>

namespace opsift {

using word_list = std::vector<std::string>;

// An empty list is no filter.
struct profile_spec {
    std::string archive;
    word_list inputs;
    word_list sessions = {"current"}; // less those of session-exclude:

    word_list names;  // the words without a tag
    word_list apps;   // image:
    word_list images; // lib-image:
    word_list excluded;
    bool excludes_dependent = false; // -x

    word_list events;
    bool abbreviates_events = false; // they may lack their modifiers: see settle_events()
    std::vector<u64> counts;
    std::vector<u64> unit_masks;
    std::vector<i32> tgids;
    std::vector<i32> tids;
    std::vector<i32> cpus;
    word_list comms;
};

inline constexpr std::string_view specification_tags[] = {
    "archive",       "input", "session", "session-exclude", "image", "lib-image",
    "image-exclude", "event", "count",   "unit-mask",       "tgid",  "tid",
    "cpu",           "comm"};

// One list of words, or two for `{ A } { B }`, each with the words from outside the braces in front.
std::vector<word_list> split_sides(const word_list& words);

// Throws for a repeated tag or word, a malformed number, or no session left.
profile_spec parse_profile_spec(const word_list& words);

} // namespace opsift
