// A demangled name is read from the left.
//
// From the right, too much can follow the name: qualifiers, clone marks, the rest of a returned function
// pointer's type. From the left, the name is the last word before the parameter list, once brackets are
// stepped over whole and the signs of an operator are taken as its name. A parameter list that "::"
// follows belongs to an enclosing function.
#include "libutil++/function_name.h"

#include "libutil++/name_cutter.h"
#include "libutil++/words.h"

#include <algorithm>
#include <span>

namespace opsift {
namespace {

// Longer ones first.
constexpr std::string_view operator_signs[] = {
    " delete[]", " co_await", " delete", " new[]", " new", "<=>", "<<=", ">>=", "->*", "()", "[]",
    "->",        "<<",        ">>",      "<=",     ">=",   "==",  "!=",  "&&",  "||",  "++", "--",
    "+=",        "-=",        "*=",      "/=",     "%=",   "&=",  "|=",  "^=",  "<",   ">",  "+",
    "-",         "*",         "/",       "%",      "&",    "|",   "^",   "~",   "!",   "=",  ","};

constexpr std::string_view qualifiers[] = {" const", " volatile", " restrict", " &&", " &", " noexcept"};

constexpr std::string_view thunks[] = {"non-virtual thunk to ", "virtual thunk to ",
                                       "covariant return thunk to "};

// What else demanglers put before a name.
constexpr std::string_view phrases[] = {"TLS init function for ",
                                        "TLS wrapper function for ",
                                        "transaction clone for ",
                                        "non-transaction clone for ",
                                        "invocation function for block in ",
                                        "global constructors keyed to ",
                                        "global destructors keyed to ",
                                        "guard variable for ",
                                        "vtable for ",
                                        "VTT for ",
                                        "typeinfo for ",
                                        "typeinfo name for "};

void skip_any(std::string_view& name, std::span<const std::string_view> words) {
    for (const std::string_view word : words)
        text::skip(name, word);
}

// libc.so.6` or libc.so.6!
void skip_module(std::string_view& name) {
    const size_t mark = name.find_first_of("`!(< ");
    if (mark != text::nowhere &&
        (name[mark] == '`' || (name[mark] == '!' && !name.substr(0, mark).ends_with("operator"))))
        name.remove_prefix(mark + 1);
}

class name_scanner {
public:
    // With a `cutter` it also knows what only find_cuts() has a use for.
    explicit name_scanner(std::string_view name, name_cutter* cutter = nullptr)
        : rest_(name), first_(name.data()), start_(name.data()), cutter_(cutter) {}

    // Empty if the text is not the name of a function or of a variable in a scope.
    std::string_view find_own_name() {
        if (!scan())
            return {};
        const bool is_whole = rest_.empty() || rest_.starts_with(" [clone ") || is_in_declarator_;
        return (has_parameters_ ? is_whole : has_scope_) ? own_ : std::string_view();
    }

    // False if it is no name of C++ or Rust.
    bool cut() {
        if (!scan())
            return false;
        cutter_->cut({first_, start_}, name_part::frame);
        if (has_parameters_ && is_in_declarator_)
            cutter_->cut(take(std::min(rest_.find(" [clone "), rest_.find('@'))), name_part::frame);
        while (rest_.starts_with(" [clone ") || rest_.starts_with(" (."))
            cutter_->cut(take(std::min(rest_.find_first_of("])"), rest_.size() - 1) + 1), name_part::clone);
        // Linkers and profilers append such things as @plt, +0x10, _[k] and a library in brackets.
        return rest_.empty() || std::string_view("@+_. ").find(rest_.front()) != text::nowhere;
    }

private:
    bool skip(std::string_view part) { return text::skip(rest_, part); }

    // Up to the end of the function's own parameters, or of a name that has none.
    bool scan() {
        while (!rest_.empty() && !rest_.starts_with(" [clone ") && !rest_.starts_with('@') &&
               !has_parameters_)
            if (!(is_at_parameters() ? take_parameters() : step()))
                return false;
        // With no parameters there is no return type, so a blank means a phrase: "vtable for geo::C".
        return has_parameters_ || !has_blank_;
    }

    std::string_view take(size_t count) {
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    std::string_view since(const char* start) const { return {start, rest_.data()}; }

    std::string_view take_word() {
        return take(std::ranges::find_if_not(rest_, is_identifier_letter) - rest_.begin());
    }

    bool is_at_parameters() const {
        return rest_.front() == '(' && follows_name_ && !rest_.starts_with("(anonymous namespace)");
    }

    bool take_parameters() {
        const char* start = rest_.data();
        if (!skip_brackets())
            return false;
        const std::string_view list = since(start);
        while (std::ranges::any_of(qualifiers, [&](std::string_view word) { return skip(word); })) {
        }
        has_parameters_ = !rest_.starts_with("::");
        if (cutter_) {
            cutter_->cut_list(list, has_parameters_ ? name_part::parameters : name_part::enclosing);
            cutter_->cut(since(start + list.size()),
                         has_parameters_ ? name_part::qualifiers : name_part::enclosing);
        }
        return true;
    }

    // Any bracket at the front but that of a parameter list.
    bool take_brackets() {
        const char* start = rest_.data();
        if (!skip_brackets())
            return false;
        if (cutter_ && *start == '<')
            cutter_->cut_angles(since(start));
        else if (cutter_ && *start == '{')
            cutter_->cut_braces(since(start));
        else if (cutter_ && *start == '[')
            cutter_->cut(since(start), name_part::tags);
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
                // In operator()<int>, "<" follows a bracket and is no comparison.
                if (take_word() == "operator" && skip_operator_sign() && others == 0 &&
                    rest_.data()[-1] == ')' && skip("<"))
                    ++angles;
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
            else if (!take_brackets())
                return false;
        }
        return true;
    }

    bool take_operator(const char* start) {
        if (skip("\"\" ") || skip("\"\""))
            take_word();
        else if (!skip_operator_sign() && rest_.starts_with(' ') && !skip_conversion_type())
            return false;
        // A lambda is a class, but people think of it as the function.
        if (cutter_ && since(start) == "operator()" &&
            (own_.starts_with("{lambda") || own_.starts_with("'lambda")) &&
            std::string_view(first_, start).ends_with("::"))
            cutter_->cut(since(start - 2), name_part::frame);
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
        if (letter == '<' || rest_.starts_with("[abi:") || (cutter_ && crate_hash_length(rest_) != 0))
            return take_brackets();
        if (cutter_ && skip("'")) { // LLVM's 'lambda'(int)
            take_word();
            follows_name_ = skip("'");
            own_ = since(start);
            return follows_name_;
        }
        if (letter == '{') {
            follows_name_ = take_brackets();
            own_ = since(start);
            return follows_name_;
        }
        follows_name_ = false;
        if (skip("::")) {
            has_scope_ = true;
        } else if (skip(" ") || skip("*") || skip("&")) {
            has_blank_ = true;
            start_ = rest_.data();
            if (cutter_)
                cutter_->restart();
        } else if (!skip("(anonymous namespace)")) {
            // A function that returns a pointer to a function or an array: void (*pick(char))(int).
            is_in_declarator_ = has_blank_ && skip("(");
            return is_in_declarator_;
        }
        return true;
    }

    std::string_view rest_;
    const char* first_;
    const char* start_; // of the name, after any return type
    name_cutter* cutter_;
    std::string_view own_;
    bool has_parameters_ = false;
    bool follows_name_ = false;
    bool has_scope_ = false;
    bool has_blank_ = false;
    bool is_in_declarator_ = false;
};

} // namespace

std::string_view own_name(std::string_view name) {
    std::string_view function = name;
    skip_any(function, thunks);
    const std::string_view own = name_scanner(function).find_own_name();
    if (!own.empty())
        return own;
    // The descriptor of a GPU kernel.
    constexpr std::string_view descriptor = ".kd";
    return name.size() > descriptor.size() && name.ends_with(descriptor)
               ? name.substr(0, name.size() - descriptor.size())
               : name;
}

std::vector<name_cut> find_cuts(std::string_view name) {
    name_cutter cutter(name);
    skip_module(name);
    skip_any(name, thunks);
    skip_any(name, phrases);
    return name_scanner(name, &cutter).cut() ? std::move(cutter).finish() : std::vector<name_cut>();
}

bool is_rust_hash(std::string_view word) {
    return word.size() == 17 && word[0] == 'h' &&
           word.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos;
}

} // namespace opsift
