#include "libutil++/name_cutter.h"

#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <algorithm>
#include <utility>

namespace opsift {
namespace {

// Where the template arguments start whose "<" is at `at`: Rust may put "::" before it.
size_t start_of_arguments(std::string_view name, size_t at) {
    const std::string_view before = name.substr(0, at);
    if (before.ends_with("::"))
        return name.substr(at).starts_with("<impl ") ? text::nowhere : at - 2;
    if (before.ends_with("operator()"))
        return at;
    return !before.empty() && (is_identifier_letter(before.back()) || before.back() == ']') ? at
                                                                                            : text::nowhere;
}

// How many signs at `at` are those of an operator, and so no brackets.
size_t operator_length(std::string_view name, size_t at) {
    const std::string_view before = name.substr(0, at);
    const std::string_view next = name.substr(at, 3);
    if (next.starts_with("->"))
        return 2;
    if (before.ends_with("operator") ||
        (before.ends_with(')') && !before.ends_with("operator()") && next.starts_with('<')))
        return std::min(next.find_first_not_of("<=>"), next.size());
    return 0;
}

} // namespace

size_t crate_hash_length(std::string_view text) {
    constexpr size_t fewest_digits = 8;
    constexpr size_t most_digits = 16;
    if (!text.starts_with('['))
        return 0;
    const size_t end = text.substr(0, most_digits + 2).find_first_not_of("0123456789abcdef", 1);
    return end != text::nowhere && end > fewest_digits && text.substr(end).starts_with("]::") ? end + 1 : 0;
}

void name_cutter::add(std::string_view piece, name_part part, u32 depth) {
    if (!piece.empty())
        cuts_.push_back({offset_of(piece), offset_of(piece) + piece.size(), part, depth});
}

void name_cutter::cut_within(std::string_view piece, name_part part, u32 depth) {
    struct open_angle {
        size_t start;  // of its cut, if it has one
        size_t others; // the brackets of other kinds around it, within which ">" is a comparison
    };
    std::vector<open_angle> open;
    size_t others = 0;
    for (size_t at = 0; at < piece.size(); ++at) {
        const char letter = piece[at];
        if (is_identifier_letter(letter))
            continue;
        if (const size_t signs = operator_length(piece, at)) {
            at += signs - 1;
        } else if (letter == '(' || letter == '[') {
            add(piece.substr(at, crate_hash_length(piece.substr(at))), name_part::tags, 0);
            ++others;
        } else if (letter == ')' || letter == ']') {
            --others;
        } else if (letter == '<') {
            open.push_back({start_of_arguments(piece, at), others});
            depth += open.back().start != text::nowhere ? 1 : 0;
        } else if (letter == '>' && !open.empty() && open.back().others == others) {
            // With the blank that keeps it from the next ">".
            const size_t end = at + (piece.substr(at).starts_with("> >") ? 2 : 1);
            if (const size_t start = open.back().start; start != text::nowhere)
                add(piece.substr(start, end - start), part, --depth);
            open.pop_back();
        }
    }
}

void name_cutter::cut_list(std::string_view piece, name_part part) {
    cut(piece, part);
    cut_within(piece, part, 1);
}

void name_cutter::cut_angles(std::string_view piece) {
    // What Java and Python call some of their functions.
    if (is_among(piece, {"<init>", "<clinit>", "<module>", "<lambda>", "<genexpr>", "<listcomp>",
                         "<dictcomp>", "<setcomp>"}))
        return;
    const size_t at = offset_of(piece);
    const std::string_view before = name_.substr(0, at);
    size_t start = start_of_arguments(name_, at);
    if (before.ends_with("< ") ||
        (!before.empty() && std::string_view(" :.`").find(before.back()) == text::nowhere))
        start = before.ends_with(' ') ? at - 1 : at; // after a name or the sign of an operator
    if (start != text::nowhere) {
        cut_list(name_.substr(start, at - start + piece.size()), name_part::arguments);
        return;
    }
    cut_within(piece, name_part::arguments, 0);
    // <store::Table<K>>::grow is store::Table<K>::grow in Rust's older mangling.
    const std::string_view type = piece.substr(1, piece.size() - 2);
    const std::string_view path = type.substr(0, type.find('<'));
    if (path.find("::") != text::nowhere && path.find_first_of(" &*(,;") == text::nowhere &&
        !path.starts_with('[') && type.find(" as ") == text::nowhere) {
        cut(piece.substr(0, 1), name_part::frame);
        cut(piece.substr(piece.size() - 1), name_part::frame);
    }
}

void name_cutter::cut_braces(std::string_view piece) {
    if (text::skip(piece, "{lambda") && (piece.starts_with('(') || piece.starts_with('<')))
        cut_list(piece.substr(0, piece.rfind(')') + 1), name_part::enclosing);
}

std::vector<name_cut> name_cutter::finish() && {
    std::ranges::sort(cuts_, {}, [](const name_cut& each) { return std::pair(each.begin, ~each.end); });
    return std::move(cuts_);
}

} // namespace opsift
