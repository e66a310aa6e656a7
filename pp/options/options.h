// Command lines. One table of options a program feeds popt, --help and the config files.
#pragma once

#include "libutil++/ids.h"

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace opsift {

struct option {
    const char* name;
    char letter;            // 0 if it has none
    const char* value_name; // null for a flag
    const char* help;
    bool is_repeatable = false;          // otherwise a later one replaces an earlier one
    const char* implied_value = nullptr; // lets the long form stand without a value
};

// A part of --help.
struct option_group {
    const char* title;
    std::span<const option> options;
};

// What was given. Options go by their long names; a flag has one empty value.
struct arguments {
    std::map<std::string, std::vector<std::string>, std::less<>> options;
    std::vector<std::string> words;              // the profile specification
    std::vector<std::string> typed;              // everything after the program's name
    std::vector<std::string> config_files;       // those that were read
    std::set<std::string, std::less<>> defaults; // the options that only their defaults gave

    bool has(std::string_view name) const { return options.contains(name); }
    std::string value(std::string_view name, std::string_view otherwise = "") const;
    std::vector<std::string> values(std::string_view name) const;
    // All its values, split at commas.
    std::vector<std::string> list(std::string_view name) const;
};

// Adds --help, --usage and --version. Returns false if it has printed one of those; throws for a bad option.
bool parse_arguments(const char* program, std::span<const option_group> groups, std::span<char*> argv,
                     arguments& given);

} // namespace opsift
