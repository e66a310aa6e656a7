// A function's own name, found by reading its demangled name from the left.
//
// From the right, too much can follow the name: qualifiers, clone marks, the rest of a returned function
// pointer's type. From the left, the name is the last word before the parameter list, once brackets are
// stepped over whole and the signs of an operator are taken as its name. A parameter list that "::"
// follows belongs to an enclosing function.
#include "libpp/image/demangle/forms.h"
#include "libutil++/words.h"

#include <algorithm>

namespace opsift {
namespace {

// Longer ones first.
constexpr std::string_view operator_signs[] = {
    " delete[]", " co_await", " delete", " new[]", " new", "<=>", "<<=", ">>=", "->*", "()", "[]",
    "->",        "<<",        ">>",      "<=",     ">=",   "==",  "!=",  "&&",  "||",  "++", "--",
    "+=",        "-=",        "*=",      "/=",     "%=",   "&=",  "|=",  "^=",  "<",   ">",  "+",
    "-",         "*",         "/",       "%",      "&",    "|",   "^",   "~",   "!",   "=",  ","};

constexpr std::string_view qualifiers[] = {" const", " volatile", " restrict", " &&", " &", " noexcept"};

class name_scanner {
public:
    explicit name_scanner(std::string_view name) : rest_(name) {}

    // Empty if the text is not the name of a function or of a variable in a scope.
    std::string_view find_own_name() {
        while (!rest_.empty()) {
            if (rest_.starts_with(" [clone "))
                break;
            if (!is_at_parameters()) {
                if (!step())
                    return {};
            } else if (!skip_parameters()) {
                return {};
            } else if (!rest_.starts_with("::")) {
                const bool is_whole = rest_.empty() || rest_.starts_with(" [clone ") || is_in_declarator_;
                return is_whole ? own_ : std::string_view();
            }
        }
        // With no parameters there is no return type, so a blank means a phrase: "vtable for geo::C".
        return has_scope_ && !has_blank_ ? own_ : std::string_view();
    }

private:
    bool skip(std::string_view part) { return text::skip(rest_, part); }

    std::string_view since(const char* start) const { return {start, rest_.data()}; }

    std::string_view take_word() {
        const char* start = rest_.data();
        rest_.remove_prefix(std::ranges::find_if_not(rest_, is_identifier_letter) - rest_.begin());
        return since(start);
    }

    bool is_at_parameters() const {
        return rest_.front() == '(' && follows_name_ && !rest_.starts_with("(anonymous namespace)");
    }

    bool skip_parameters() {
        if (!skip_brackets())
            return false;
        while (std::ranges::any_of(qualifiers, [&](std::string_view word) { return skip(word); })) {
        }
        return true;
    }

    bool skip_operator_sign() {
        return std::ranges::any_of(operator_signs, [&](std::string_view sign) {
            // "operator newline" converts to a type.
            const bool runs_on = is_identifier_letter(sign.back()) && rest_.size() > sign.size() &&
                                 is_identifier_letter(rest_[sign.size()]);
            return !runs_on && skip(sign);
        });
    }

    // Steps over the bracket at the front and all up to its partner. Within other brackets, < and > may
    // be comparisons, so they are not counted there.
    bool skip_brackets() {
        size_t angles = 0;
        size_t others = 0;
        do {
            if (rest_.empty())
                return false;
            const char letter = rest_.front();
            if (is_identifier_letter(letter)) {
                if (take_word() == "operator")
                    skip_operator_sign();
                continue;
            }
            if (skip("->") || (others == 0 && angles != 0 && skip_binary_operator()))
                continue;
            rest_.remove_prefix(1);
            if (letter == '(' || letter == '[' || letter == '{')
                ++others;
            else if (others != 0 && (letter == ')' || letter == ']' || letter == '}'))
                --others;
            else if (others == 0 && letter == '<')
                ++angles;
            else if (others == 0 && letter == '>')
                --angles;
        } while (angles != 0 || others != 0);
        return true;
    }

    // In template arguments the demangler brackets a comparison by ">" only: enable_if<(N)<(3), int>.
    bool skip_binary_operator() {
        return rest_.data()[-1] == ')' && (skip("<<") || skip("<=") || skip(">=") || skip("<"));
    }

    // The type of a conversion runs up to its parameter list, which is empty.
    bool skip_conversion_type() {
        while (!rest_.empty() && (!rest_.starts_with("()") || rest_.starts_with("()(")) &&
               !rest_.starts_with("[abi:")) {
            if (rest_.front() != '<' && rest_.front() != '(')
                rest_.remove_prefix(1);
            else if (!skip_brackets())
                return false;
        }
        return true;
    }

    bool take_operator(const char* start) {
        if (skip("\"\" ") || skip("\"\""))
            take_word();
        else if (!skip_operator_sign() && rest_.starts_with(' ') && !skip_conversion_type())
            return false;
        own_ = since(start);
        if (rest_.starts_with(" <"))
            rest_.remove_prefix(1);
        return true;
    }

    bool take_name() {
        const char* start = rest_.data();
        skip("~");
        const std::string_view word = take_word();
        follows_name_ = true;
        if (word == "operator")
            return take_operator(start);
        if (word == "decltype" || word == "__vector") {
            follows_name_ = false;
            skip(" ");
            return rest_.starts_with('(') && skip_brackets();
        }
        // What a compiler appends to a name in a scope, as in ".llvm.123".
        const std::string_view whole = since(start);
        while (has_scope_ && skip("."))
            take_word();
        if (!has_scope_ || !is_rust_hash(word))
            own_ = whole;
        return true;
    }

    // Reads one piece of what stands before the parameters.
    bool step() {
        const char letter = rest_.front();
        const char* start = rest_.data();
        if (is_identifier_letter(letter) || letter == '~')
            return take_name();
        if (letter == '<' || rest_.starts_with("[abi:"))
            return skip_brackets();
        if (letter == '{') {
            follows_name_ = skip_brackets();
            own_ = since(start);
            return follows_name_;
        }
        follows_name_ = false;
        if (skip("::")) {
            has_scope_ = true;
        } else if (skip(" ") || skip("*") || skip("&")) {
            has_blank_ = true;
        } else if (!skip("(anonymous namespace)")) {
            // A function that returns a pointer to a function or an array: void (*pick(char))(int).
            is_in_declarator_ = has_blank_ && skip("(");
            return is_in_declarator_;
        }
        return true;
    }

    std::string_view rest_;
    std::string_view own_;
    bool follows_name_ = false;
    bool has_scope_ = false;
    bool has_blank_ = false;
    bool is_in_declarator_ = false;
};

} // namespace

std::string_view own_name(std::string_view name) {
    std::string_view function = name;
    for (const std::string_view phrase :
         {"non-virtual thunk to ", "virtual thunk to ", "covariant return thunk to "})
        if (function.starts_with(phrase))
            function.remove_prefix(phrase.size());
    const std::string_view own = name_scanner(function).find_own_name();
    if (!own.empty())
        return own;
    // The descriptor of a GPU kernel.
    constexpr std::string_view descriptor = ".kd";
    return name.size() > descriptor.size() && name.ends_with(descriptor)
               ? name.substr(0, name.size() - descriptor.size())
               : name;
}

} // namespace opsift
