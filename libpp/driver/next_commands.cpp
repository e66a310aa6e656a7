#include "libpp/driver/next_commands.h"

#include "libpp/name/compact_names.h"
#include "libutil++/formatting.h"

#include <cctype>

namespace opsift {
namespace {

// So that three commands leave room for the rest of the overview.
constexpr size_t longest_arguments = 500;
constexpr size_t longest_pattern = 160;

bool is_plain_text(std::string_view word) {
    return on_one_line(printable_utf8(word)) == word;
}

std::string shell_word(std::string_view word) {
    if (!word.empty() && std::ranges::all_of(word, [](unsigned char letter) {
            return std::isalnum(letter) != 0 ||
                   std::string_view("_-+/.,:@%").find(static_cast<char>(letter)) != std::string_view::npos;
        }))
        return std::string(word);
    // $'...' spells what a terminal must not be sent.
    const bool is_plain = is_plain_text(word);
    std::string quoted = is_plain ? "'" : "$'";
    for (const char letter : word) {
        if (!is_plain && (letter < ' ' || letter > '~' || letter == '\'' || letter == '\\' || letter == '!'))
            quoted += fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
        else
            quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    }
    return quoted + '\'';
}

// A config file's defaults will apply again by themselves. `chosen` takes the place of the events.
std::string arguments_of(const request& r, std::optional<time_event> chosen = {}) {
    std::string text;
    for (const setting* option : std::initializer_list<const setting*>{&r.config,
                                                                       &r.no_config,
                                                                       &r.input,
                                                                       &r.session_dir,
                                                                       &r.root,
                                                                       &r.image_path,
                                                                       &r.events_from,
                                                                       &r.skip_damaged,
                                                                       &r.trust_binaries,
                                                                       &r.find_functions,
                                                                       &r.time,
                                                                       &r.weight,
                                                                       &r.exclude_dependent,
                                                                       &r.inlined,
                                                                       &r.data_addresses,
                                                                       &r.focus,
                                                                       &r.ignore,
                                                                       &r.hide,
                                                                       &r.show,
                                                                       &r.collapse_recursion})
        for (const std::string& value :
             option->is_default || (chosen && option == &r.events_from) ? word_list() : option->texts)
            text += fmt::format(" --{}{}", option->name, value.empty() ? "" : '=' + shell_word(value));
    if (std::ranges::any_of(r.words,
                            [](const std::string& word) { return word.starts_with('-') && word != "-"; }))
        text += " --";
    for (const std::string& word : r.words)
        if (!chosen || !word.starts_with("event:"))
            text += ' ' + shell_word(word);
    return (text.size() <= longest_arguments ? text : " SAME-INPUTS") +
           (chosen ? fmt::format(" event:{}", name_of(*chosen)) : "");
}

// Empty if the name cannot be typed.
std::string pattern_for(const top_function& function) {
    const std::string method(java_method(function.name));
    std::string pattern = method.empty() ? "^" : " ";
    for (const char letter : method.empty() ? compact_name(function.name) : method) {
        if (std::string_view("\\.[{()*+?|^$").find(letter) != std::string_view::npos)
            pattern += '\\';
        pattern += letter;
    }
    pattern = is_plain_text(pattern) ? shell_word(pattern + (method.empty() ? "$" : "\\(")) : "";
    return pattern.size() <= longest_pattern ? pattern : "";
}

} // namespace

std::vector<next_command> next_commands(const request& given, const overview& made) {
    constexpr size_t most = 3;
    std::vector<next_command> commands;
    const auto add = [&, arguments = arguments_of(given)](bool suits, std::string_view options,
                                                          const char* purpose) {
        if (suits && commands.size() < most)
            commands.push_back({purpose, fmt::format("opreport {}{}", options, arguments)});
    };
    const std::string pattern = made.own_function ? pattern_for(made.functions[*made.own_function]) : "";
    const bool has_stacks = made.has_callers && !made.judged.has(doubt_kind::broken_stacks);
    const bool has_lines = made.list(list_kind::lines) != nullptr;
    const auto has_several = [&](list_kind kind) { return made.list(kind) && made.list(kind)->count > 1; };

    if (const top_list* waits = made.list(list_kind::waits); waits && made.waited) {
        const bool has_places = std::ranges::any_of(
            waits->entries, [](const top_entry& wait) { return !wait.functions.empty(); });
        commands.push_back({has_places ? "where it waits" : "which threads wait",
                            fmt::format("opreport {}{}", has_places ? "--tree -t 5" : "--by=tid,symbol -t 2",
                                        arguments_of(given, made.waited->of))});
    }
    add(!pattern.empty(), "--function=" + pattern, has_stacks ? "who calls it, and its lines" : "its lines");
    add(has_lines && has_stacks, "--by=line --inclusive --exclude-file=/usr -t 1",
        "your lines, with their calls");
    add(has_lines && !has_stacks, "--by=line -t 1", "the sampled lines");
    add(has_several(list_kind::programs), "--by=app,symbol -t 0.5", "each program's functions");
    add(has_stacks, "--tree -t 2", "the call tree");
    add(has_several(list_kind::threads), "--by=tid,symbol -t 0.5", "each thread's functions");
    add(true, "--by=symbol,image -t 0.5", "more functions");
    add(true, "--format=html -o profile.html", "a page to explore");
    return commands;
}

std::string overview_command(const request& given) {
    return "opreport --overview" + arguments_of(given);
}

} // namespace opsift
