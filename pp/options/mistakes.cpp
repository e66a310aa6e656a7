#include "pp/options/mistakes.h"

#include "libpp/read/readers.h"
#include "libutil++/error.h"
#include "libutil++/nearest.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <map>

namespace opsift {
namespace {

// Options of perf report and perf annotate.
struct habit {
    std::string_view spellings;
    std::string_view needs; // a program without this option has no equivalent
    std::string_view advice;
};

constexpr habit habits[] = {
    {"-i", "input", "name the profile without an option, or use --input=FILE"},
    {"--stdio --stdio2 --tui", "no-pager",
     "leave it out: reports are text, and --no-pager prints them without a pager"},
    {"--gtk", "format", "use --format=html -o FILE, for a browser"},
    {"--stdio-color", "color", "use --color=WHEN"},
    {"--no-children", "symbols",
     "use -l (--symbols), which lists self cost; only --inclusive adds what is called"},
    {"--no-children", "source", "leave it out: only --inclusive adds what is called"},
    {"--children", "inclusive", "use --inclusive"},
    {"--percent-limit --min-percent", "threshold", "use --threshold=PCT (-t PCT)"},
    {"--call-graph --caller --callee", "tree", "use --tree, --tree=callers or -c (--callgraph)"},
    {"-G --inverted --hierarchy -H", "tree", "use --tree"},
    {"--parent", "focus", "use --focus=REGEX"},
    {"--ignore-callees", "hide", "use --hide=REGEX"},
    {"--symbols --symbol --symbol-filter -S", "include-symbols", "use -i NAMES (--include-symbols)"},
    {"--dsos --dso", "input", "add the word lib-image:GLOBS"},
    {"--comms --comm", "input", "add the word comm:NAMES"},
    {"--pid", "input", "add the word tgid:IDS"},
    {"--tid", "input", "add the word tid:IDS"},
    {"--cpu -C", "input", "add the word cpu:IDS"},
    {"--event", "input", "add the word event:NAMES"},
    {"--threads -T", "by", "use --by=tid"},
    {"--fields -F --field-separator", "format", "use --format=csv"},
    {"--symfs --kallsyms", "root", "use --root=DIR"},
    {"--vmlinux -k", "image-path", "give its folder with --image-path=DIR"},
    {"--no-demangle", "demangle", "use --demangle=none"},
    {"--no-inline", "inline", "leave it out: only --inline shows inlined calls"},
    {"--quiet -q", "no-header", "use -n (--no-header)"},
    {"--header --show-nr-samples --group --force", "no-pager", "leave it out: that is the default"},
    {"--full-source-path --full-paths", "long-filenames", "use -f (--long-filenames)"},
    {"--print-line -l", "context", "use -s --context=0"},
    {"--objdump", "objdump-params", "set OBJDUMP in the environment"},
    {"--disassembler-style -M", "objdump-params", "use --objdump-params=-MSTYLE"},
    {"--prefix --prefix-strip", "search-dirs", "use --search-dirs=DIRS and --base-dirs=DIRS"},
};

const option* option_named(std::string_view name, known_options known) {
    const auto found =
        std::ranges::find_if(known, [&](const option* entry) { return name == entry->of->name; });
    return found == known.end() ? nullptr : *found;
}

// In "-lz", the first letter that is no option. Empty if one that takes a value comes before.
std::string unknown_letter(std::string_view word, known_options known) {
    for (const char letter : word.substr(1)) {
        const auto found = std::ranges::find(known, letter, &option::letter);
        if (found == known.end())
            return {'-', letter};
        if ((*found)->value_name)
            break;
    }
    return {};
}

std::string did_you_mean(std::string_view word, const word_list& names, std::string_view before,
                         std::string_view after) {
    word_list found = nearest_names(word, names);
    // Not --exclude-symbols, where --symbols is as near.
    std::erase_if(found, [best = found.empty() ? "" : found.front()](const std::string& name) {
        return name != best && name.ends_with(best);
    });
    for (std::string& name : found)
        name = fmt::format("{}{}{}", before, name, after);
    return found.empty() ? "" : fmt::format("\nDid you mean {}?", join(found, " or "));
}

// A word that is no profile and has no tag of ours is taken for the name of an image.
std::string explain_word(const std::string& word) {
    static const std::map<std::string_view, std::string_view> of_perf = {
        {"pid", "tgid:"}, {"dso", "lib-image:"}, {"thread", "tid:"}, {"sym", "-i "}, {"symbol", "-i "}};
    if (exists(word))
        return {};
    if (is_among(word, {"report", "annotate"}))
        return format_message("\nLeave out the word {}: there are no subcommands.", word);
    if (is_among(word.substr(0, word.find(',')), {"graph", "fractal", "flat", "caller", "callee"}))
        return format_message("\nFor perf's -g {}, use opreport --tree or --tree=callers.", word);
    const size_t mark = word.find_first_of(":=");
    const std::string tag = word.substr(0, mark);
    if (mark == std::string::npos || (word[mark] == ':' && std::ranges::count(specification_tags, tag) != 0))
        return {};
    const std::string value = on_one_line(word.substr(mark + 1));
    const auto known = of_perf.find(tag);
    if (known != of_perf.end())
        return fmt::format("\nDid you mean {}{}?", known->second, value);
    return did_you_mean(tag, {std::begin(specification_tags), std::end(specification_tags)}, "", ':' + value);
}

} // namespace

std::string explain_option(std::string_view word, known_options known) {
    const bool is_long = word.starts_with("--");
    const std::string name =
        is_long ? std::string(word.substr(0, word.find('='))) : unknown_letter(word, known);
    const option* const own = is_long ? option_named(name.substr(2), known) : nullptr;
    if (own && own->value_name)
        return fmt::format("\nWrite {}={}: {}.", name, own->value_name, own->help);
    for (const habit& next : habits)
        if (std::ranges::count(split(next.spellings, ' '), name) != 0 && option_named(next.needs, known))
            return fmt::format("\nFor perf's {}, {}.", name, next.advice);
    if (own || name.empty())
        return {};
    if (!is_long)
        return name == word ? "" : format_message("\nThere is no option {}.", name);
    word_list names;
    for (const option* entry : known)
        names.emplace_back(entry->of->name);
    return did_you_mean(name.substr(2), names, "--", "");
}

std::string sort_keys_of_perf(const std::string& text) {
    // perf's pid is the thread's.
    static const std::map<std::string, std::string> keys = {
        {"comm", "comm"}, {"pid", "tid"},      {"tid", "tid"},    {"tgid", "tgid"},     {"cpu", "cpu"},
        {"dso", "image"}, {"image", "image"},  {"sym", "symbol"}, {"symbol", "symbol"}, {"srcline", "line"},
        {"line", "line"}, {"srcfile", "file"}, {"file", "file"}};
    word_list ours;
    for (const std::string& word : split_list(text)) {
        if (word == "parent")
            return "\nFor perf's --sort parent, use --tree=callers or -c (--callgraph).";
        if (keys.contains(word))
            ours.push_back(keys.at(word));
        else if (!is_among(word, {"overhead", "period", "sample"}))
            return {};
    }
    if (ours.empty())
        return "\nRows are in the order of their cost without --sort.";
    return format_message("\nFor perf's --sort {}, use --by={}.", text, join(ours, ","));
}

std::string misread_options(const word_list& typed, known_options known) {
    std::string lines;
    for (size_t at = 0; at < typed.size() && typed[at] != "--"; ++at) {
        const std::string& word = typed[at];
        const std::string name = word.substr(0, word.find('='));
        if (name.size() > 3 && name[0] == '-' && option_named(name.substr(1), known))
            lines += format_message("\n{0} was read as single letters; write -{0}.", word);
        const option* const entry = word.starts_with("--") ? option_named(word.substr(2), known) : nullptr;
        if (entry && entry->implied_value && at + 1 < typed.size() &&
            std::ranges::count(split(entry->value_name, '|'), typed[at + 1]) != 0)
            lines += fmt::format("\n{0} takes its value after an equals sign; write {0}={1}.", word,
                                 typed[at + 1]);
    }
    return lines;
}

std::string misplaced_words(const request& given) {
    std::string lines;
    for (const std::string& text : given.include_symbols.texts)
        if (text.ends_with(".data") || names_a_profile(text, false))
            lines += format_message(
                "\n-i is --include-symbols. For perf's -i {0}, write {0} alone, or --input={0}.", text);
    for (const std::string& word : given.words)
        lines += explain_word(word);
    return lines;
}

} // namespace opsift
