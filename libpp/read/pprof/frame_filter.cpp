#include "libpp/read/pprof/frame_filter.h"

#include "libpp/read/pprof/messages.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace opsift::pprof {
namespace {

using namespace text;

// Turns what profiles use of RE2's syntax into POSIX's. The C library writes a repetition out, so that a
// short pattern can take gigabytes: the size is measured as it will be then.
class translator {
public:
    explicit translator(std::string_view text) : rest_(text) {}

    // Nothing if it is too large, or has syntax that POSIX lacks.
    std::optional<std::string> translate() && {
        constexpr u64 largest = 4096;
        constexpr size_t deepest = 64;
        while (!rest_.empty())
            if (!step() || size_ > largest || groups_.size() > deepest)
                return std::nullopt;
        return groups_.empty() ? std::optional(posix_) : std::nullopt;
    }

private:
    char take() {
        const char letter = rest_.front();
        rest_.remove_prefix(1);
        return letter;
    }

    bool step() {
        const char letter = take();
        if (std::string_view("*+?{").find(letter) != nowhere)
            return repeat(letter);
        ++size_;
        last_size_ = letter == '(' || letter == '|' ? 0 : 1;
        if (letter == '\\')
            return escape();
        posix_ += letter;
        if (letter == '(') {
            skip(rest_, "?:");
            groups_.push_back(size_);
        } else if (letter == ')') {
            if (groups_.empty())
                return false;
            last_size_ = size_ - groups_.back() + 1;
            groups_.pop_back();
        }
        return letter != '[' || bracket();
    }

    bool repeat(char mark) {
        u64 copies = mark == '+' ? 1 : 0;
        posix_ += mark;
        if (mark == '{') {
            const std::string_view bounds = take_until(rest_, '}');
            for (const std::string_view bound : split(bounds, ','))
                copies = std::max<u64>(copies, parse_number<u16>(bound).value_or(0));
            posix_.append(bounds) += '}';
            // Optional copies cost with the square of their number.
            copies *= 1 + copies / 4;
        }
        skip(rest_, "?"); // to be lazy changes nothing where all must match
        size_ += 1 + copies * last_size_;
        return std::exchange(last_size_, 0) != 0;
    }

    static std::string_view class_of(char letter) {
        return letter == 'd' ? "0-9" : letter == 'w' ? "[:alnum:]_" : letter == 's' ? "[:space:]" : "";
    }

    bool escape() {
        if (rest_.empty())
            return false;
        const char letter = take();
        if (is_letter(letter) || is_digit(letter)) {
            const std::string_view members = class_of(static_cast<char>(letter | 0x20));
            posix_.append(letter < 'a' ? "[^" : "[").append(members) += ']';
            return !members.empty();
        }
        // To the C library, \< and \' are anchors.
        if (std::string_view("\\.+*?()|[]{}^$").find(letter) != nowhere)
            posix_ += '\\';
        posix_ += letter;
        return true;
    }

    // POSIX has no escapes between brackets, but [.].] names one character.
    bool bracket() {
        if (skip(rest_, "^"))
            posix_ += '^';
        for (bool is_first = true; !rest_.empty(); is_first = false) {
            if (const size_t end = rest_.starts_with("[:") ? rest_.find(":]") : nowhere; end != nowhere) {
                posix_ += rest_.substr(0, end + 2);
                rest_.remove_prefix(end + 2);
                continue;
            }
            const char letter = take();
            if (letter != '\\') {
                posix_ += letter;
                if (letter == ']' && !is_first)
                    return true;
                continue;
            }
            const char escaped = rest_.empty() ? 'x' : take();
            if (!is_letter(escaped) && !is_digit(escaped))
                posix_ += {'[', '.', escaped, '.', ']'};
            else if (class_of(escaped).empty())
                return false;
            posix_ += class_of(escaped);
        }
        return false;
    }

    std::string_view rest_;
    std::string posix_;
    u64 size_ = 0;
    u64 last_size_ = 0;       // of what a repetition would repeat
    std::vector<u64> groups_; // the size at which each open one started
};

// What pprof matches: the name without its parameters, and without the dot of ppc64's first ABI.
std::string_view without_parameters(std::string_view name) {
    skip(name, ".");
    size_t open = name.find('(');
    while (open != nowhere &&
           (name.substr(open).starts_with("(anonymous namespace)") ||
            (name.substr(0, open).ends_with("operator") && name.substr(open).starts_with("()"))))
        open = name.find('(', open + 1);
    return name.substr(0, open);
}

pattern compile(std::string_view field, std::string_view text) {
    const bool ignores_case = skip(text, "(?i)");
    try {
        if (const std::optional<std::string> posix = translator(text).translate())
            return {field, *posix, true, ignores_case};
    } catch (const error&) { // NOLINT(bugprone-empty-catch): it would quote our translation
    }
    throw damaged(fmt::format("its {} pattern is too large, or of a syntax that is not read", field));
}

} // namespace

frame_filter::frame_filter(std::string_view drop, std::string_view keep)
    : drop_(compile("drop_frames", drop)), keep_(compile("keep_frames", keep)) {}

bool frame_filter::drops(std::string_view function) {
    if (function.empty())
        return false;
    const auto [entry, is_new] = known_.try_emplace(std::string(without_parameters(function)));
    if (is_new)
        entry->second = drop_.is_in(entry->first) && !keep_.is_in(entry->first);
    return entry->second;
}

} // namespace opsift::pprof
