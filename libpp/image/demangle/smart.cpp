// The standard library's types as a programmer writes them.
//
// The name is copied from left to right, and each template is rewritten as its ">" is reached, so its
// arguments have been rewritten already. Which templates are known, and which arguments are too involved,
// is kept as OProfile has it: users' scripts match these names.
#include "libpp/image/demangle/forms.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <algorithm>
#include <initializer_list>
#include <span>
#include <vector>

namespace opsift {
namespace {

using arguments = std::span<const std::string_view>;

// Whether `whole` is the pieces, one after another.
bool spells(std::string_view whole, std::initializer_list<std::string_view> pieces) {
    return std::ranges::all_of(pieces, [&](std::string_view piece) { return text::skip(whole, piece); }) &&
           whole.empty();
}

// "n::B"
bool is_scoped_word(std::string_view text) {
    return !text.empty() && (text[0] < '0' || text[0] > '9') && std::ranges::all_of(text, [](char letter) {
        return letter == ':' || (is_identifier_letter(letter) && letter != '$');
    });
}

// A built-in type, a word, or a template of words; or a pointer to one. Defaults are hidden for these only.
bool is_plain(std::string_view type) {
    type = type.substr(0, type.find_last_not_of('*') + 1);
    const size_t open = type.find('<');
    if (open == text::nowhere)
        return is_scoped_word(type) ||
               is_among(type, {"unsigned int", "unsigned long", "unsigned char", "unsigned short",
                               "long long", "unsigned long long", "signed char", "long double"});
    if (!type.ends_with('>') || !is_scoped_word(type.substr(0, open)))
        return false;
    std::string_view list = type.substr(open + 1, type.size() - open - 2);
    for (size_t comma = 0; (comma = list.find(", ")) != text::nowhere; list.remove_prefix(comma + 2))
        if (!is_scoped_word(list.substr(0, comma)))
            return false;
    return is_scoped_word(list);
}

bool is_of(std::string_view type, std::string_view name, std::string_view argument) {
    return spells(type, {name, "<", argument, ">"});
}

// K, if `type` is pair<K const, V> for plain K and V.
std::string_view key_of_entry(std::string_view type) {
    constexpr std::string_view middle = " const, ";
    if (!text::skip(type, "pair<") || !text::skip_last(type, ">"))
        return {};
    const std::string_view key = type.substr(0, type.find(middle));
    return is_plain(key) && is_plain(text::after(type, middle)) ? key : std::string_view();
}

// For a template whose last arguments are an order and an allocator that is known to be the default.
size_t needed_with_order(arguments given) {
    const std::string_view order = given[given.size() - 2];
    if (!is_plain(order))
        return given.size();
    return given.size() - (is_of(order, "less", given[0]) ? 2 : 1);
}

size_t needed_by_tree(arguments given) {
    if (!is_of(given[4], "allocator", given[1]))
        return 5;
    if (given[1] == given[0] && given[2] == given[0])
        return needed_with_order(given);
    const bool is_of_map = key_of_entry(given[1]) == given[0] && spells(given[2], {given[0], " const"});
    return is_of_map && is_of(given[3], "less", given[0]) ? 3 : 5;
}

bool is_stream(std::string_view name) {
    return is_among(name, {"basic_ios", "basic_streambuf", "basic_istream", "basic_ostream", "basic_iostream",
                           "basic_filebuf", "basic_ifstream", "basic_ofstream", "basic_fstream"});
}

bool is_string_or_its_stream(std::string_view name) {
    return is_among(name, {"basic_string", "basic_stringbuf", "basic_istringstream", "basic_ostringstream",
                           "basic_stringstream"});
}

// The default of the second and last argument, as a template of the first.
std::string_view default_of_second(std::string_view name) {
    if (is_among(name, {"vector", "list", "deque", "_List_base"}))
        return "allocator";
    if (is_among(name, {"stack", "queue"}))
        return "deque";
    if (is_stream(name) || is_among(name, {"istreambuf_iterator", "ostreambuf_iterator"}))
        return "char_traits";
    if (is_among(name, {"num_put", "money_put", "time_put"}))
        return "ostreambuf_iterator";
    if (is_among(name, {"num_get", "money_get", "time_get"}))
        return "istreambuf_iterator";
    return {};
}

size_t needed_of_three(std::string_view name, arguments given) {
    const bool has_default_allocator = is_of(given[2], "allocator", given[0]);
    if (has_default_allocator && is_among(name, {"set", "multiset"}))
        return needed_with_order(given);
    if (has_default_allocator && is_string_or_its_stream(name) && is_of(given[1], "char_traits", given[0]))
        return 1;
    if (name == "priority_queue" && is_of(given[1], "vector", given[0]) && is_of(given[2], "less", given[0]))
        return 1;
    return 3;
}

size_t needed_of_four(std::string_view name, arguments given) {
    if (is_among(name, {"map", "multimap"}) && is_plain(given[1]) &&
        spells(given[3], {"allocator<pair<", given[0], " const, ", given[1], ">>"}))
        return needed_with_order(given);
    if (name == "istream_iterator" && given[1] == "char" && given[2] == "char_traits<char>" &&
        is_among(given[3], {"int", "long"}))
        return 1;
    return 4;
}

// How many arguments are left once the defaults are hidden.
size_t needed_arguments(std::string_view name, arguments given) {
    if (given.size() < 2 || !is_plain(given[0]))
        return given.size();
    switch (given.size()) {
    case 2: {
        const std::string_view usual = default_of_second(name);
        return !usual.empty() && is_of(given[1], usual, given[0]) ? 1 : 2;
    }
    case 3:
        return needed_of_three(name, given);
    case 4:
        return needed_of_four(name, given);
    default:
        return given.size() == 5 && name == "_Rb_tree" ? needed_by_tree(given) : given.size();
    }
}

// What stands for the whole of a template of one argument; empty if nothing does.
std::string other_name(std::string_view name, std::string_view argument) {
    if ((argument == "char" || argument == "wchar_t") && (is_stream(name) || is_string_or_its_stream(name)))
        return std::string(argument == "char" ? "" : "w").append(name.substr(name.find('_') + 1));
    if (name == "fpos" && argument == "__mbstate_t")
        return "streampos";
    if (name == "_Identity" && is_plain(argument))
        return std::string(argument);
    if (name == "_Select1st" && !key_of_entry(argument).empty())
        return std::string(key_of_entry(argument)).append(" const");
    return {};
}

std::string_view element_type(std::string_view container) {
    if (text::skip(container, "vector<"))
        return container.substr(0, container.size() - 1);
    if (container == "string")
        return "char";
    return container == "wstring" ? "wchar_t" : "";
}

std::string iterator_name(std::string_view pointer, std::string_view container) {
    const std::string_view element = element_type(container);
    const bool is_const = spells(pointer, {element, " const*"});
    if (!is_plain(element) || (!is_const && !spells(pointer, {element, "*"})))
        return {};
    return std::string(container).append(is_const ? "::const_iterator" : "::iterator");
}

class simplifier {
public:
    simplifier(std::string& printed, size_t start) : printed_(printed), start_(start) {}

    void copy(std::string_view rest) {
        constexpr std::string_view standard = "std::";
        constexpr std::string_view anonymous = "(anonymous namespace)::";
        while (!rest.empty()) {
            if (rest.starts_with(standard) &&
                (printed_.size() == start_ || !is_identifier_letter(printed_.back())))
                rest.remove_prefix(standard.size());
            else if (rest.starts_with(anonymous))
                rest.remove_prefix(anonymous.size());
            else if (rest.starts_with(" >") && follows_template_)
                rest.remove_prefix(1);
            else {
                add(rest.front());
                rest.remove_prefix(1);
            }
        }
    }

private:
    // Brackets that are signs of operators upset the pairing, but no known template then matches.
    void add(char letter) {
        printed_ += letter;
        follows_template_ = letter == '>';
        if (letter == '<' || letter == '(' || (letter == ',' && !marks_.empty()))
            marks_.push_back(printed_.size() - 1);
        else if (letter == '>' || letter == ')')
            close(letter == '>' ? '<' : '(');
    }

    void close(char partner) {
        given_.clear();
        size_t end = printed_.size() - 1;
        while (!marks_.empty()) {
            const size_t mark = marks_.back();
            marks_.pop_back();
            const size_t first = std::min(end, mark + (printed_[mark] == ',' ? 2 : 1));
            given_.push_back(std::string_view(printed_).substr(first, end - first));
            end = mark;
            if (printed_[mark] == ',')
                continue;
            std::ranges::reverse(given_);
            if (partner == '<' && printed_[mark] == partner)
                rewrite(mark);
            return;
        }
    }

    void rewrite(size_t open) {
        size_t first = open;
        while (first > start_ && is_identifier_letter(printed_[first - 1]))
            --first;
        const std::string_view name = std::string_view(printed_).substr(first, open - first);
        const size_t needed = needed_arguments(name, given_);

        constexpr std::string_view extensions = "__gnu_cxx::";
        std::string replacement;
        if (needed == 1) {
            replacement = other_name(name, given_[0]);
        } else if (needed == 2 && name == "__normal_iterator" &&
                   std::string_view(printed_).substr(start_, first - start_).ends_with(extensions)) {
            replacement = iterator_name(given_[0], given_[1]);
            first -= extensions.size();
        }
        if (!replacement.empty()) {
            printed_.replace(first, text::nowhere, replacement);
        } else if (needed < given_.size()) {
            printed_.resize(static_cast<size_t>(given_[needed].data() - printed_.data()) - 2);
            printed_ += '>';
        }
    }

    std::string& printed_;
    size_t start_;
    bool follows_template_ = false;
    std::vector<size_t> marks_; // of the brackets that are open and the commas within them
    std::vector<std::string_view> given_;
};

} // namespace

void simplify_standard_types(std::string& printed, size_t start) {
    if (printed.find_first_of("<:", start) == text::nowhere)
        return;
    const std::string name = printed.substr(start);
    printed.resize(start);
    simplifier(printed, start).copy(name);
}

} // namespace opsift
