// Command lines. One table of options a program feeds popt, --help and the config files, and fills a request.
#pragma once

#include "libpp/driver/request.h"

#include <cstdlib>
#include <functional>
#include <type_traits>

namespace opsift {

// A row of the table. It borrows a field of the request.
struct option {
    option(setting& field, char short_name, const char* help_text)
        : of(&field), letter(short_name), help(help_text) {}

    // `parser` throws for a value that is not valid. If it takes one text, a later one replaces an earlier
    // one; if it takes a list of them, the option can be repeated.
    template <class T, class Parser = std::identity>
    option(valued<T>& field, char short_name, const char* value, const char* help_text, Parser parser = {},
           const char* implied = nullptr)
        : of(&field), letter(short_name), value_name(value), help(help_text), implied_value(implied) {
        if constexpr (std::is_invocable_r_v<T, Parser, const std::string&>) {
            parse = [&field, parser](const word_list& texts) { field.parsed = parser(texts.back()); };
        } else {
            parse = [&field, parser](const word_list& texts) { field.parsed = parser(texts); };
            is_repeatable = true;
        }
    }

    setting* of;
    char letter;                      // 0 if it has none
    const char* value_name = nullptr; // null for a flag
    const char* help;
    const char* implied_value = nullptr; // lets the long form stand without a value
    bool is_repeatable = false;
    std::function<void(const word_list&)> parse = [](const word_list&) {};
};

// A part of --help.
struct option_group {
    const char* title;
    std::vector<option> options;
};

using option_table = std::vector<option_group>;

// How a program was started.
struct invocation {
    const char* program;
    word_list argv;
    std::function<const char*(const char*)> environment = [](const char* name) { return std::getenv(name); };
};

// Fills `given`, whose fields the table borrows. Adds --help, --usage and --version, and returns false if it
// has printed one of those. `add_defaults` may change the texts before they are parsed.
bool parse_request(
    const invocation& started, const option_table& table, request& given,
    const std::function<void()>& add_defaults = [] {});

option_group preset_options(request& given);

// Adds the texts that the config files give and the command line does not. The error for a value that is not
// valid names the file and the line.
void apply_presets(const invocation& started, const option_table& keys, request& given);

// parse_request() with the table of each program.
using request_parser = bool(const invocation& started, request& given);

bool parse_opreport(const invocation& started, request& given);
bool parse_opannotate(const invocation& started, request& given);
bool parse_oparchive(const invocation& started, request& given);
bool parse_opgprof(const invocation& started, request& given);
bool parse_opimport(const invocation& started, request& given);

} // namespace opsift
