#include "pp/options/options.h"

#include "config.h"
#include "libutil++/error.h"
#include "libutil++/strings.h"
#include "pp/options/mistakes.h"

#include <boost/algorithm/string/replace.hpp>
#include <popt.h>

#include <algorithm>
#include <cstdio>
#include <memory>

namespace opsift {
namespace {

#ifdef HAVE_LIBIBERTY
constexpr const char* libiberty = "with libiberty: Rust names are demangled";
#else
constexpr const char* libiberty = "without libiberty: Rust names are not demangled";
#endif

#ifdef HAVE_DEBUGINFOD
constexpr const char* debuginfod = "with debuginfod: debug files are downloaded if DEBUGINFOD_URLS is set";
#else
constexpr const char* debuginfod = "without debuginfod: debug files are never downloaded";
#endif

// popt hands back the position of each option that it meets in `known`, plus 1.
struct popt_tables {
    std::vector<const option*> known;
    std::vector<std::vector<poptOption>> groups;
    std::vector<poptOption> top;

    void add(const option_group& group) {
        std::vector<poptOption>& table = groups.emplace_back();
        for (const option& entry : group.options) {
            known.push_back(&entry);
            const unsigned kind = entry.value_name ? POPT_ARG_STRING : POPT_ARG_NONE;
            table.push_back({entry.of->name, entry.letter, kind, nullptr, static_cast<int>(known.size()),
                             entry.help, entry.value_name});
        }
        table.emplace_back();
        top.push_back({nullptr, 0, POPT_ARG_INCLUDE_TABLE, table.data(), 0, group.title, nullptr});
    }
};

// popt's optional values would swallow the next word, so the implied value is spelt out beforehand.
// Only a count may be the next word, as in "--context 2".
std::vector<std::string> with_implied_values(std::vector<std::string> words,
                                             std::span<const option* const> known) {
    for (size_t at = 0; at < words.size() && words[at] != "--"; ++at) {
        const bool count_follows = at + 1 < words.size() && parse_number<u32>(words[at + 1]);
        for (const option* entry : known)
            if (entry->implied_value && words[at].starts_with("--") &&
                words[at].substr(2) == entry->of->name &&
                !(count_follows && parse_number<u32>(entry->implied_value)))
                words[at] += std::string("=") + entry->implied_value;
    }
    return words;
}

// In a value, popt replaces "!#:+" by the next word. So every '!' passes through it as "!_".
std::string unshielded(const std::string& word) {
    return boost::replace_all_copy(word, "!_", "!");
}

struct help_flags {
    flag help{"help"}, usage{"usage"}, version{"version"};
    option_group group{"Help:",
                       {{help, 'h', "show this help"},
                        {usage, 0, "show a brief list of the options"},
                        {version, 'v', "show the version"}}};
};

bool print_help(const char* program, poptContext context, const help_flags& asked) {
    if (asked.help)
        poptPrintHelp(context, stdout, 0);
    else if (asked.usage)
        poptPrintUsage(context, stdout, 0);
    else if (asked.version)
        fmt::print("{}: {}\n{}\n{}\n", program, PACKAGE_STRING, libiberty, debuginfod);
    else
        return false;
    if (std::fflush(stdout) != 0)
        fail_errno("standard output");
    return true;
}

bool read_command_line(const invocation& started, const option_table& table, request& given) {
    const char* const program = started.program;
    const word_list& argv = started.argv;
    help_flags asked;
    popt_tables tables;
    for (const option_group& group : table)
        tables.add(group);
    const auto help_position = static_cast<int>(tables.known.size() + 1);
    tables.add(asked.group);
    tables.top.push_back(
        {nullptr, '?', POPT_ARG_NONE | POPT_ARGFLAG_DOC_HIDDEN, nullptr, help_position, nullptr, nullptr});
    tables.top.emplace_back();

    given.invoked = argv.empty() ? "" : argv.front();
    given.typed.assign(argv.begin() + (argv.empty() ? 0 : 1), argv.end());
    given.likely_mistakes = misread_options(given.typed, tables.known);
    std::vector<std::string> words = with_implied_values(given.typed, tables.known);
    // With either of these, popt would take the options after a profile for the names of images.
    ::unsetenv("POSIXLY_CORRECT");
    ::unsetenv("POSIX_ME_HARDER");
    // If we were installed under a prefix, the plain name is OProfile's.
    const std::string invoked(argv.empty() ? program : base_name(argv.front()));
    std::vector<const char*> pointers{invoked.c_str()};
    for (std::string& word : words) {
        boost::replace_all(word, "!", "!_");
        pointers.push_back(word.c_str());
    }
    const auto count = static_cast<int>(pointers.size());
    pointers.push_back(nullptr);
    const std::unique_ptr<poptContext_s, poptContext (*)(poptContext)> context(
        poptGetContext(program, count, pointers.data(), tables.top.data(), 0), poptFreeContext);
    poptSetOtherOptionHelp(context.get(), "[OPTION...] [PROFILE...] [SPECIFICATION...]");

    int position = 0;
    while ((position = poptGetNextOpt(context.get())) > 0) {
        const option& entry = *tables.known[position - 1];
        const std::unique_ptr<char, void (*)(void*)> value(poptGetOptArg(context.get()), std::free);
        if (!entry.is_repeatable)
            entry.of->drop();
        entry.of->texts.push_back(unshielded(value && entry.value_name ? value.get() : ""));
    }
    if (position != -1) {
        const std::string word = unshielded(poptBadOption(context.get(), POPT_BADOPTION_NOALIAS));
        throw error(format_message("{}: {}", word, poptStrerror(position)) +
                    explain_option(word, tables.known) +
                    format_message("\n{} --help lists the options.", invoked));
    }
    while (const char* word = poptGetArg(context.get()))
        given.words.push_back(unshielded(word));
    return !print_help(program, context.get(), asked);
}

void read_environment(const invocation& started, request& given) {
    const auto take = [&](const char* name, auto& field) {
        if (const char* value = started.environment(name))
            field = value;
    };
    take("HOME", given.home);
    take("DEBUGINFOD_URLS", given.debuginfod_urls);
    take("OBJDUMP", given.objdump);
    take("OPROFILE_EVENTS_DIR", given.events_dir);
    take("NO_COLOR", given.no_color);
    take("TERM", given.terminal_type);
}

// It comes from the environment alone: a config file may be a stranger's, and must not name a command.
std::string pager_of(const invocation& started, const option_table& table, const request& given) {
    const char* const chosen = started.environment("PAGER");
    for (const option_group& group : table)
        if (std::ranges::count(group.options, &given.no_pager, &option::of) != 0 && !given.no_pager)
            return chosen ? std::string(trim(chosen)) : "command -v less >/dev/null && less -FRX";
    return {};
}

} // namespace

bool parse_request(const invocation& started, const option_table& table, request& given,
                   const std::function<void()>& add_defaults) {
    if (!read_command_line(started, table, given))
        return false;
    read_environment(started, given);
    add_defaults();
    given.pager = pager_of(started, table, given);
    given.sides = split_sides(given.words);
    for (const option_group& group : table)
        for (const option& entry : group.options)
            if (*entry.of)
                entry.parse(entry.of->texts);
    if (given.merge.value().lib && given.exclude_dependent)
        fail("--merge=lib is meaningless with --exclude-dependent");
    return true;
}

} // namespace opsift
