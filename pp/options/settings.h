// The options that the programs share.
#pragma once

#include "libutil++/error.h"
#include "libutil++/strings.h"
#include "pp/options/options.h"

namespace opsift {

option_group input_options(request& r);
option_group sample_options(request& r);

merging parse_merging(const std::string& text);
option_group selection_options(request& r, merging (*merge_parser)(const std::string&) = parse_merging);

option_group terminal_options(request& r);

axes parse_axes(const word_list& texts);

// Nothing if it is no number of seconds.
std::optional<u64> nanoseconds_of(std::string_view seconds, u64 if_empty);

// One of those rows, for a program that takes only some of a group.
option shared_option(request& given, const setting& field);

template <class T>
T choose(const std::string& word, std::initializer_list<std::pair<std::string_view, T>> known,
         std::string_view complaint, const std::string& advice = {}) {
    word_list names;
    for (const auto& [name, value] : known) {
        if (name == word)
            return value;
        names.emplace_back(name);
    }
    throw error(format_message("{}{}\nThe choices are: {}.", complaint, word.empty() ? "\"\"" : word,
                               join(names, ", ")) +
                advice);
}

} // namespace opsift
