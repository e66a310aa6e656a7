// A shortcut for the commonest C++ names. The library builds a tree and walks it twice, which was half of the
// time of a report with 200,000 symbols. Most names have no function, array or member pointer type, no
// expression and no parameter pack. Those print from left to right, so that a reference to an earlier part is
// a copy of text already printed. On anything else this gives up, and the library does the work.
// The grammar is that of the Itanium C++ ABI, section 5.1; the spelling is libiberty's.
#include "libpp/image/demangle/forms.h"
#include "libutil++/words.h"

#include <algorithm>
#include <array>
#include <utility>

namespace opsift {
namespace {

// By the letter that stands for them.
constexpr std::array<std::string_view, 26> builtin_types{"signed char",
                                                         "bool",
                                                         "char",
                                                         "double",
                                                         "long double",
                                                         "float",
                                                         "__float128",
                                                         "unsigned char",
                                                         "int",
                                                         "unsigned int",
                                                         "",
                                                         "long",
                                                         "unsigned long",
                                                         "__int128",
                                                         "unsigned __int128",
                                                         "",
                                                         "",
                                                         "",
                                                         "short",
                                                         "unsigned short",
                                                         "",
                                                         "void",
                                                         "wchar_t",
                                                         "long long",
                                                         "unsigned long long",
                                                         "..."};

constexpr std::pair<std::string_view, std::string_view> operators[] = {
    {"cl", "()"}, {"ix", "[]"}, {"aS", "="}, {"eq", "=="}, {"ne", "!="}, {"pp", "++"},
    {"de", "*"},  {"pt", "->"}, {"pl", "+"}, {"mi", "-"},  {"ls", "<<"}, {"lt", "<"}};

using text::is_digit;

template <size_t Size>
class part_list {
public:
    bool add(std::string_view part) {
        if (count_ == Size)
            return false;
        starts_[count_] = part.data();
        sizes_[count_++] = part.size();
        return true;
    }
    void clear() { count_ = 0; }
    std::string_view at(size_t index) const {
        return index < count_ ? std::string_view(starts_[index], sizes_[index]) : std::string_view();
    }

private:
    // Apart, since an array of views would be zeroed for every name.
    std::array<const char*, Size> starts_;
    std::array<size_t, Size> sizes_;
    size_t count_ = 0;
};

// Each step returns false to give up.
class common_name {
public:
    // A NUL must follow the name.
    explicit common_name(std::string_view mangled)
        : at_(mangled.data() + 2), end_(mangled.data() + mangled.size()) {}

    bool append_to(std::string& printed) {
        const bool is_const = at_[0] == 'N' && at_[1] == 'K';
        if (!(take('N') ? (take('K'), nested_name(true)) : unscoped_name(true)) || (at_ == end_ && is_const))
            return false;
        const std::string_view name = since(0);
        has_arguments_ = ends_in_arguments_;
        if (at_ != end_ && ends_in_arguments_ && !is_constructor_ && (!type() || !put(" ") || at_ == end_))
            return false;
        const size_t result_end = size_;
        if (at_ != end_ && (!parameters() || (is_const && !put(" const"))))
            return false;
        if (result_end == name.size())
            printed += since(0);
        else
            printed.append(text_.data() + name.size(), result_end - name.size())
                .append(name)
                .append(since(result_end));
        return true;
    }

private:
    bool take(char letter) { return *at_ == letter ? (++at_, true) : false; }

    std::string_view since(size_t start) const { return {text_.data() + start, size_ - start}; }

    bool put(std::string_view part) {
        if (part.empty() || part.size() > text_.size() - size_)
            return false;
        size_ += part.copy(text_.data() + size_, part.size());
        return true;
    }

    bool parameters() {
        if (*at_ == 'v')
            return ++at_ == end_ && put("()");
        bool is_read = put("(") && type();
        while (is_read && at_ != end_)
            is_read = put(", ") && type();
        return is_read && put(")");
    }

    bool source_name() {
        size_t size = 0;
        while (is_digit(*at_) && size < 1000)
            size = size * 10 + static_cast<size_t>(*at_++ - '0');
        if (size > static_cast<size_t>(end_ - at_))
            return false;
        const std::string_view name(std::exchange(at_, at_ + size), size);
        return name.starts_with("_GLOBAL_") ? name.starts_with("_GLOBAL__N") && put("(anonymous namespace)")
                                            : put(name);
    }

    // `own` is the name of the class so far, for its constructors; it becomes this name.
    bool unqualified_name(std::string_view& own, bool is_function) {
        const size_t start = size_;
        bool is_read = false;
        if (is_digit(*at_) || take('L')) {
            is_read = source_name();
            own = since(start);
        } else if ((*at_ == 'C' && at_[1] >= '1' && at_[1] <= '3') ||
                   (*at_ == 'D' && at_[1] >= '0' && at_[1] <= '2')) {
            is_read = is_function && (*at_ == 'C' || put("~")) && put(own) && at_[2] != 'B';
            is_constructor_ = true;
            at_ += 2;
        } else if (is_function && at_ != end_) {
            const auto* known = std::ranges::find(operators, std::string_view(at_, 2),
                                                  [](const auto& entry) { return entry.first; });
            is_read = known != std::end(operators) && put("operator") && put(known->second);
            own = {};
            at_ += is_read ? 2 : 0;
        }
        while (is_read && take('B'))
            is_read = put("[abi:") && source_name() && put("]");
        return is_read;
    }

    // After the S.
    bool substitution() {
        constexpr std::string_view letters = "absiod";
        constexpr std::array<std::string_view, 6> names{"std::allocator", "std::basic_string",
                                                        "std::string",    "std::istream",
                                                        "std::ostream",   "std::iostream"};
        if (*at_ < 'a')
            return put(substitutions_.at(index(36)));
        const size_t known = letters.find(*at_++);
        return known != std::string_view::npos && put(names[known]);
    }

    // `_` is 0, `0_` is 1, and so on. Too large for any list if it is malformed.
    size_t index(size_t base) {
        if (take('_'))
            return 0;
        size_t value = 0;
        while (value < 1000 && (is_digit(*at_) || (base == 36 && *at_ >= 'A' && *at_ <= 'Z'))) {
            value = value * base + static_cast<size_t>(is_digit(*at_) ? *at_ - '0' : *at_ - 'A' + 10);
            ++at_;
        }
        return take('_') ? value + 1 : ~size_t{0};
    }

    bool nested_name(bool is_function) {
        const size_t start = size_;
        std::string_view own;
        if (take('S') && (!(take('t') ? put("std") && *at_ != 'I' : substitution()) || *at_ == 'E'))
            return false;
        if (since(start).ends_with(" const")) // no compiler makes that a scope
            return false;
        for (;;) {
            const bool is_arguments = size_ != start && *at_ == 'I';
            if (is_function && is_constructor_ && !is_arguments)
                return false;
            if (!(is_arguments ? template_arguments(is_function)
                               : (size_ == start || put("::")) && unqualified_name(own, is_function)))
                return false;
            if (is_function)
                ends_in_arguments_ = is_arguments;
            if (take('E'))
                return true;
            if ((is_arguments && *at_ == 'I') || !substitutions_.add(since(start)))
                return false;
        }
    }

    bool unscoped_name(bool is_function) {
        const size_t start = size_;
        std::string_view own;
        if ((take('S') && !(take('t') && put("std::"))) || !unqualified_name(own, is_function))
            return false;
        if (*at_ != 'I')
            return true;
        ends_in_arguments_ = ends_in_arguments_ || is_function;
        return substitutions_.add(since(start)) && template_arguments(is_function);
    }

    bool template_arguments(bool is_function) {
        ++at_;
        if (is_function)
            arguments_.clear();
        bool is_read = put(text_[size_ - 1] == '<' ? " <" : "<");
        while (is_read) {
            const size_t start = size_;
            is_read = (take('L') ? literal() : type()) && (!is_function || arguments_.add(since(start)));
            if (is_read && take('E'))
                return put(text_[size_ - 1] == '>' ? " >" : ">");
            is_read = is_read && put(", ");
        }
        return false;
    }

    bool literal() {
        constexpr std::string_view kinds = "ijlm";
        constexpr std::array<std::string_view, 4> suffixes{"", "u", "l", "ul"};
        if (take('b'))
            return (take('0') ? put("false") : take('1') && put("true")) && take('E');
        const size_t kind = kinds.find(*at_);
        if (kind == std::string_view::npos)
            return false;
        const char* digits = ++at_;
        while (is_digit(*at_))
            ++at_;
        return put({digits, at_}) && (kind == 0 || put(suffixes[kind])) && take('E');
    }

    bool type() {
        if (*at_ >= 'a' && *at_ <= 'z')
            return put(builtin_types[*at_++ - 'a']);
        const size_t start = size_;
        const char kind = *at_;
        if (kind == 'S' && at_[1] != 't') {
            ++at_;
            return substitution() &&
                   (*at_ != 'I' || (template_arguments(false) && substitutions_.add(since(start))));
        }
        bool is_read = false;
        if (take('P') || take('R') || take('O') || take('K'))
            is_read = qualified_type(kind, start);
        else if (take('N'))
            is_read = nested_name(false);
        else if (take('T'))
            is_read = has_arguments_ && put(arguments_.at(index(10))) && *at_ != 'I';
        else if (kind == 'S' || is_digit(kind))
            is_read = unscoped_name(false);
        return is_read && substitutions_.add(since(start));
    }

    // References to references collapse, and const is not repeated: both are left to the library.
    bool qualified_type(char kind, size_t start) {
        if (!type() || text_[size_ - 1] == '&' || (kind == 'K' && since(start).ends_with(" const")))
            return false;
        return put(kind == 'P' ? "*" : kind == 'R' ? "&" : kind == 'O' ? "&&" : " const");
    }

    const char* at_;
    const char* end_;
    std::array<char, 4096> text_;
    size_t size_ = 0;
    part_list<128> substitutions_;
    part_list<16> arguments_; // of the function's own template
    bool has_arguments_ = false;
    bool ends_in_arguments_ = false;
    bool is_constructor_ = false;
};

} // namespace

bool append_common_name(std::string_view name, std::string& printed) {
    return name.starts_with("_Z") && common_name(name).append_to(printed);
}

} // namespace opsift
