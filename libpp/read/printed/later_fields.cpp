#include "libpp/read/printed/later_fields.h"

#include "libpp/read/printed/location.h"
#include "libutil++/words.h"

#include <algorithm>
#include <cstring>

namespace opsift::script {
namespace {

using namespace std::literals;
using namespace text;

// Unlike the address of code, it has no blank of its own.
constexpr size_t physical_columns = address_columns - 1;

// Where the flags of the first branch are: predicted or not, not taken, in a transaction, aborted, cycles.
size_t find_branch_flags(std::string_view text) {
    const auto skip_flag = [](std::string_view& rest, std::string_view letters) {
        const bool is_there = !rest.empty() && letters.find(rest.front()) != nowhere;
        rest.remove_prefix(is_there ? 1 : 0);
        skip(rest, "N");
        return is_there && skip(rest, "/");
    };
    for (size_t at = text.find('/'); at != nowhere; at = text.find('/', at + 1))
        if (std::string_view rest = text.substr(at + 1);
            skip_flag(rest, "PM-") && skip_flag(rest, "X-") && skip_flag(rest, "A-"))
            return at;
    return nowhere;
}

std::string_view before_branches(std::string_view text) {
    const size_t flags = find_branch_flags(text);
    if (flags == nowhere)
        return text;
    text = text.substr(0, flags);
    if (const size_t addresses = text.find(" 0x"); addresses != nowhere)
        return text.substr(0, addresses);
    // -F +brstacksym puts nothing between the location and its first name.
    const size_t image_end = find_image_end(text);
    return text.substr(0, image_end != nowhere ? image_end : text.find("+0x"));
}

// Each of these fields starts with a mark of its own, and nothing after it matters.
std::string_view before_marks(std::string_view text) {
    // A C++ name has many colons, in pairs, and few that follow the last letter of a mark.
    for (size_t colon = text.find(':', 1); colon != nowhere; colon = text.find(':', colon + 2))
        if (const char last = text[colon - 1]; last == 'I' || last == 'n' || last == 'C')
            for (const std::string_view mark : {" ABI"sv, " ilen"sv, " insn"sv, " \t IPC"sv})
                if (text.substr(0, colon).ends_with(mark))
                    return text.substr(0, colon - mark.size());
    return text;
}

// "4K", "2M", "N/A"
bool is_page_size(std::string_view word) {
    return word == "N/A" || (!word.empty() && is_decimal(word.substr(0, word.size() - 1)) &&
                             std::string_view("BKMG").find(word.back()) != nowhere);
}

// The name of a script's function can end in a path too, but then with a line.
bool is_cgroup(std::string_view word) {
    if (!word.starts_with('/'))
        return word == "unknown";
    const size_t colon = word.rfind(':');
    return !word.ends_with(')') && (colon == nowhere || !is_decimal(word.substr(colon + 1)));
}

void drop_last_word_if(std::string_view& text, bool (*matches)(std::string_view)) {
    std::string_view before = text;
    if (matches(take_last_word(before)) && before.ends_with(' ') && !before.ends_with("  "))
        text = trim_back(before);
}

} // namespace

std::string_view without_later_fields(std::string_view text) {
    // Of these fields, only an instruction and the IPC end in a parenthesis, and both have a tab.
    const bool has_tab = text.find('\t') != nowhere;
    if (text.ends_with(')') && !has_tab)
        return text;
    text = before_marks(text);
    text = trim_back(before_branches(has_tab ? text.substr(0, text.find("\t\t")) : text));

    // The rest have one word each.
    const void* space = text.empty() ? nullptr : ::memrchr(text.data(), ' ', text.size()); // rfind is slow
    const std::string_view last = text.substr(space ? static_cast<const char*>(space) - text.data() + 1 : 0);
    if (!is_cgroup(last) && !is_page_size(last) && !is_address(last))
        return text;
    drop_last_word_if(text, is_cgroup);
    drop_last_word_if(text, is_page_size);
    drop_last_word_if(text, is_page_size);
    std::string_view before = text;
    if (is_address(take_last_word(before)) && text.size() - trim_back(before).size() == physical_columns)
        text = trim_back(before);
    return text;
}

bool has_branches(std::string_view text) {
    return find_branch_flags(text) != nowhere;
}

bool is_later_fields(std::string_view line) {
    if (line.starts_with(" ABI:") || line.starts_with(" => ") ||
        (line.starts_with(" 0x") && has_branches(line)))
        return true;
    // -F +disasm starts with two tabs, but so can a frame that was pasted.
    if (line.starts_with("\t\t"))
        return line.size() > 2 && is_letter(line[2]) && !ends_in_image(line) && line.find("+0x") == nowhere &&
               (!is_address(first_word(line)) || std::ranges::none_of(first_word(line), is_digit));
    // A location of code is a column wider than a physical address.
    if (line.size() > physical_columns && is_hex_digit(line[physical_columns]) &&
        is_address(trim_front(line.substr(0, address_columns))))
        return false;
    return (line.starts_with(' ') || is_address(first_word(line))) && without_later_fields(line).empty();
}

bool is_added_line(std::string_view line) {
    if (skip(line, "|"))
        return is_decimal(first_word(line));
    if (skip(line, "\t")) {
        // An instruction, the symbol above a run of them, or a remark.
        if (line.find('\t') == physical_columns && is_address(line.substr(0, physical_columns)))
            return true;
        const bool is_label = !line.empty() && !is_blank(line.front()) && !is_address(first_word(line)) &&
                              line.substr(0, line.find('\t')).ends_with(':');
        return is_label || line == "mismatch of LBR data and executable" ||
               line == "... not reaching sample ...";
    }
    constexpr size_t bpf_columns = 18;
    return line.starts_with("      BPF output: ") || line.starts_with("      BPF string: ") ||
           (line.size() > bpf_columns + 4 && line[bpf_columns + 4] == ':' &&
            line.find_first_not_of(' ') == bpf_columns && is_address(line.substr(bpf_columns, 4)));
}

} // namespace opsift::script
