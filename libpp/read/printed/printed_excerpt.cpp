#include "libpp/read/printed/printed_excerpt.h"

#include "libpp/read/printed/header_comments.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

namespace opsift::script {
namespace {

using namespace text;
using perf::piece_kind;

// "AX:0x7ffd". arm64's are in lower case, which is told from a tracepoint's text by what stands before them.
bool is_register(std::string_view word, bool follows_abi) {
    const std::string_view name = take_until(word, ':');
    return !name.empty() && skip(word, "0x") && parse_number(word, 16) &&
           (follows_abi || std::ranges::all_of(name, [](char letter) {
                return is_digit(letter) || (letter >= 'A' && letter <= 'Z');
            }));
}

bool is_of_a_task(std::string_view lines) {
    const std::string_view name = first_word(after(lines, "PERF_RECORD_"));
    return name.starts_with("SWITCH") || name.starts_with("EXIT") || name.starts_with("NAMESPACES");
}

} // namespace

void append_without_registers(std::string& text, std::string_view line) {
    bool follows_abi = false;
    while (!line.empty()) {
        const std::string_view before = line;
        const std::string_view word = take_word(line);
        const bool is_abi = word.starts_with("ABI:") && is_decimal(word.substr(4));
        if (!is_abi && !is_register(word, follows_abi)) {
            text += before.substr(0, before.size() - line.size());
            follows_abi = false;
        }
        follows_abi |= is_abi;
    }
    text += '\n';
}

printed_excerpt::printed_excerpt(const excerpt_request& asked, perf::recording& run, std::string_view head)
    : asked_(asked), selection_(asked, run), pieces_(asked.scratch + "lines") {
    add_text(known_header_comments(head));
}

void printed_excerpt::add_record(std::string_view lines, const printed_record& record, i32 pid) {
    perf::change_log& changes = selection_.changes();
    if (std::holds_alternative<losses>(record))
        add_text(lines);
    else if (!std::holds_alternative<std::monostate>(record))
        pieces_.add(tag_of(piece_kind::change, changes.size() - 1), lines);
    else if (pid != all && is_of_a_task(lines))
        pieces_.add(tag_of(piece_kind::of_life, index_of(changes.life_at(pid, {}))), lines);
}

u32 printed_excerpt::add_sample(std::string_view lines, const perf::sample& taken) {
    const u32 key = selection_.key_of(taken);
    first_times_of_keys_.resize(selection_.key_count(), ~u64{0});
    if (!perf::is_false_time(taken.time))
        first_times_of_keys_[key] = std::min(first_times_of_keys_[key], taken.time);
    pieces_.add(tag_of(piece_kind::sample, key), lines);
    return key;
}

void printed_excerpt::add_named_sample(std::string_view lines, i32 pid, std::optional<u64> time,
                                       bool is_wanted) {
    if (time)
        times_.add(*time, is_wanted);
    if (!is_wanted)
        return;
    selection_.changes().keep(selection_.changes().life_at(pid, {}));
    add_text(lines);
}

excerpt_facts printed_excerpt::finish(const input& whole, std::span<const event> events, bool is_comm_app,
                                      std::span<const std::string> endings) {
    for (u32 key = 0; key < selection_.key_count(); ++key)
        times_.add(first_times_of_keys_[key],
                   selection_.decide(key, events[selection_.event_of(key)], is_comm_app));
    const perf::change_log::needs needed = selection_.needed();
    excerpt_facts facts{.delay_ns = times_.delay(), .side_files = side_files_of(needed, whole.side_files)};
    pieces_.replay([&](u64 tag, std::string_view lines) {
        if (!selection_.keeps(tag, needed))
            return;
        facts.has_kernel_addresses = facts.has_kernel_addresses || has_kernel_address(lines);
        asked_.out.write(lines);
        if (!endings.empty() && perf::kind_of(tag) == piece_kind::sample)
            asked_.out.write(endings[selection_.event_of(perf::number_of(tag))]);
    });
    return facts;
}

} // namespace opsift::script
