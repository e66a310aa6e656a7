#include "libpp/driver/idle_filters.h"

#include "libpp/compare/stable_names.h"
#include "libpp/name/compact_names.h"
#include "libpp/report/order.h"
#include "libpp/report/symbol_match.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"

#include <algorithm>
#include <set>

namespace opsift {
namespace {

// Those of `words` that are no spelling of any symbol.
word_list unknown_names(word_list words, const request& given, const report& built,
                        const symbol_finder& files) {
    const demangling mode = given.demangle.value_or(demangling::normal);
    // A comparison has names of its own, which are made later.
    const auto respell = [&](std::string_view name) {
        return !given.baseline               ? std::string(name)
               : mode == demangling::compact ? compact_name(stable_symbol_name(name))
                                             : stable_symbol_name(name);
    };
    std::set<std::string, std::less<>> unknown;
    for (const std::string& word : words)
        unknown.insert(respell(word));
    const auto cross_out = [&](std::string_view name) {
        if (const auto found = unknown.find(name); found != unknown.end())
            unknown.erase(found);
    };
    // The spellings that are at hand come first, and mostly suffice.
    for (const symbol& entry : built.symbols) {
        cross_out(entry.raw_name);
        cross_out(listed_name(built, entry));
    }
    for (auto entry = built.symbols.begin(); entry != built.symbols.end() && !unknown.empty(); ++entry) {
        const std::string normal = normal_name(*built.source, *entry, files);
        std::string printed;
        if (given.baseline && mode != demangling::compact)
            files.demangle(entry->raw_name, mode, entry->source == nullptr,
                           built.image_of(entry->image).is_jit, printed);
        for (const std::string& name : {std::string(entry->raw_name), normal, compact_name(normal), printed})
            cross_out(respell(name));
    }
    std::erase_if(words, [&](const std::string& word) { return !unknown.contains(respell(word)); });
    return words;
}

} // namespace

std::map<std::string, std::string> find_idle_filters(const request& given, const query& asked,
                                                     const report& built, const symbol_finder& files) {
    std::map<std::string, std::string> idle;
    const auto add = [&](const setting& filter, const std::string& word, bool is_pattern) {
        const std::string option = fmt::format("--{}", filter.name);
        std::string text =
            "warning: " + matches_nothing(*built.source, built.symbols, files, option, word, is_pattern);
        if (&filter == &given.include_symbols && is_regular_file(word))
            text += format_message("\nFor perf's -i {0}, write {0} alone, or --input={0}.", word);
        idle.emplace(option + '=' + word, std::move(text));
    };
    // A config file's defaults are meant for any profile.
    for (const auto* filter : {&given.include_symbols, &given.exclude_symbols})
        if (*filter && !filter->is_default && asked.parts.has(report_part::symbols))
            for (const std::string& word : unknown_names(filter->value(), given, built, files))
                add(*filter, word, false);
    for (const auto* filter : {&given.focus, &given.ignore, &given.hide, &given.show})
        for (const std::string& word :
             asked.filters.any() && !filter->is_default ? filter->value() : word_list())
            if (std::ranges::count(
                    match_symbols(*built.source, built.symbols, files, asked, filter->name, {&word, 1}), 1) ==
                0)
                add(*filter, word, true);
    return idle;
}

} // namespace opsift
