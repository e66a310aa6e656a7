#include "libpp/read/folded/folded_reader.h"

#include "libpp/read/common/fractions.h"
#include "libpp/read/common/named_builder.h"
#include "libpp/read/excerpt/key_selection.h"
#include "libpp/read/text/chunks.h"
#include "libutil++/strings.h"

#include <algorithm>

namespace opsift {
namespace {

using namespace text;

// Removes a number that ends the line. False if there is none, or nothing else.
bool skip_count(std::string_view& line) {
    const std::string_view word = take_last_word(line);
    return !line.empty() && !word.empty() && (is_digit(word.front()) || word.front() == '.') &&
           parse_weight(word);
}

bool is_folded_line(std::string_view line) {
    return skip_count(line);
}

// A thread may be called "#1", and a private method "#load". "# total 12" is a comment all the same.
bool is_stack_with_hash(std::string_view line) {
    if (!skip_count(line))
        return false;
    const size_t separator = line.find(';');
    return !is_plain_comment(line) || (separator != nowhere && !is_blank(line[separator + 1]));
}

// As in a hex dump or a table of numbers. A function can be called "add" or "f1", though.
bool is_only_hex_words(std::string_view line) {
    if (!is_hex_words(line))
        return false;
    const std::string_view first = take_word(line);
    const bool is_name = is_letter(first.front()) && first.size() < 8;
    return !is_name || !is_decimal(take_word(line)) || !(line.empty() || is_decimal(trim_front(line)));
}

class folded_parser : public chunk_parser {
public:
    folded_parser(const read_request& request, const input_stream& source)
        : built_(request, size_limit(source)), limit_(source), wants_stacks_(request.wants_stacks),
          key_{.event = built_.event_named({}), .app = built_.image_named({})},
          kernel_(built_.image_named(kallsyms_image)), jit_(built_.image_named("[jit]")),
          excerpt_(request.excerpt) {
        if (excerpt_)
            selection_.emplace(excerpt_->wanted, built_.tables().current());
    }

    commit parse(line_cursor& lines) override {
        previous_ = {};
        path_.clear();
        for (std::string_view line; lines.next(line);)
            if (!line.empty() && (line.front() != '#' || is_stack_with_hash(line)))
                read_line(line);
        return {};
    }

    void absorb(folded_parser&& other) {
        built_.absorb(std::move(other.built_));
        for (const auto& [stack, weight] : other.fractions_)
            add_fraction(stack, weight);
        has_single_count_ |= other.has_single_count_;
    }

    profile finish() && {
        if (!has_single_count_)
            fail("{}: every line has two counts, so this is a difference of two profiles\n"
                 "Compare the profiles themselves: opreport --baseline OLD NEW",
                 limit_.input_name());
        if (!fractions_.empty())
            add_fractions();
        built_.tables().current().events[key_.event].counts_samples = false;
        return std::move(built_).finish({.format = "folded stacks"});
    }

private:
    struct step {
        size_t end; // in the line, past the semicolon
        stack_id stack;
    };

    void read_line(std::string_view line) {
        const std::string_view whole = line;
        const std::string_view word = take_last_word(line);
        const std::optional<u64> count = parse_number(word);
        const std::optional<exact_weight> weight = count ? std::nullopt : parse_weight(word);
        if (!count && !weight)
            throw bad_line(is_decimal(word)
                               ? fmt::format("the count {} does not fit 64 bits", quoted(word))
                               : fmt::format("a folded stack must end in a count, not in {}", quoted(word)));
        if (line.empty())
            throw bad_line("a count without a stack");
        has_single_count_ = has_single_count_ || !is_folded_line(line);
        line = trim_back(line);
        if (wants_stacks_ && line.size() >= deepest_stack &&
            static_cast<size_t>(std::ranges::count(line, ';')) >= deepest_stack)
            throw bad_line(too_deep_reason());
        if (excerpt_ && selection_) [[unlikely]]
            add_to_excerpt(whole, line.substr(line.rfind(';') + 1), *selection_);
        if (count)
            add(line, *count);
        else if (weight)
            add_fraction(wants_stacks_ ? line : line.substr(line.rfind(';') + 1), *weight);
    }

    void add_to_excerpt(std::string_view line, std::string_view leaf, key_selection& selection) {
        slice_key key = key_;
        key.image = place_of(leaf).image;
        if (!selection.accepts(key))
            return;
        excerpt_->out.write(line);
        excerpt_->out.write("\n");
        excerpt_->result.has_kernel_addresses |= has_kernel_address(line);
    }

    void add_fraction(std::string_view stack, exact_weight weight) {
        fraction_total_ += weight;
        if (fraction_total_ > exact(~u64{0}, 0))
            fail("{}: the counts add up to more than 64 bits can hold", limit_.input_name());
        auto known = fractions_.find(stack);
        if (known == fractions_.end()) {
            fraction_entries_ += entries_in(stack);
            limit_.check(fraction_entries_);
            known = fractions_.emplace(stack, 0).first;
        }
        known->second += weight;
    }

    void add_fractions() {
        u8 decimals = 0;
        for (const auto& [stack, weight] : fractions_)
            decimals = std::max(decimals, decimals_in(weight));
        decimals = decimals_for(fraction_total_ + exact(built_.total_of(key_.event).samples, 0), decimals);
        built_.use_decimals(key_.event, decimals);
        previous_ = {};
        for (const auto& [stack, weight] : fractions_)
            add(stack, rounded(weight, decimals));
    }

    void add(std::string_view line, u64 count) {
        if (count == 0)
            return;
        const size_t leaf = line.rfind(';') + 1;
        built_.add(key_, place_of(line.substr(leaf)),
                   wants_stacks_ ? stack_of(line.substr(0, leaf)) : no<stack_id>, {count, count});
    }

    // Lines are usually sorted, so most of a stack is that of the line before.
    stack_id stack_of(std::string_view callers) {
        const auto shared =
            static_cast<size_t>(std::ranges::mismatch(callers, previous_).in1 - callers.begin());
        while (!path_.empty() && path_.back().end > shared)
            path_.pop_back();
        previous_ = callers;
        step last = path_.empty() ? step{0, no<stack_id>} : path_.back();
        for (std::string_view rest = callers.substr(last.end); !rest.empty();) {
            const place called = place_of(take_until(rest, ';'));
            last = {callers.size() - rest.size(), built_.push(last.stack, called)};
            path_.push_back(last);
        }
        return last.stack;
    }

    place place_of(std::string_view name) {
        image_id where = key_.app; // which is unknown too
        // The kernel; or a JVM's method: compiled, inlined, interpreted, or compiled by C1.
        if (name.size() >= 4 && name.back() == ']' && name.substr(name.size() - 4, 2) == "_[") {
            const char kind = name[name.size() - 2];
            if (std::string_view("kji01").find(kind) != nowhere) {
                where = kind == 'k' ? kernel_ : jit_;
                name.remove_suffix(4);
            }
        }
        return built_.place_in(where, name);
    }

    named_builder built_;
    size_limit limit_;
    bool wants_stacks_;
    slice_key key_;
    image_id kernel_;
    image_id jit_;
    excerpt_request* excerpt_;
    std::optional<key_selection> selection_;
    std::string_view previous_;
    std::vector<step> path_;
    bool has_single_count_ = false; // on some line

    // Weights with a fraction are summed by their text, until the end tells which unit they need.
    text_map<std::string, exact_weight> fractions_;
    exact_weight fraction_total_ = 0;
    u64 fraction_entries_ = 0;
};

} // namespace

bool is_folded(std::string_view head) {
    const std::vector<std::string_view> lines = opening_lines(head, is_stack_with_hash);
    if (std::ranges::all_of(lines, is_only_hex_words))
        return false;
    // With a bad first line it is still this format, so that the line is what gets reported.
    return is_folded_line(lines.front()) || std::ranges::any_of(lines, [](std::string_view line) {
               return line.find(';') != nowhere && is_folded_line(line);
           });
}

profile read_folded(input_stream& source, const read_request& request) {
    const auto parsers = parse_in_parallel<folded_parser>(source, request, request, source);
    for (const auto& other : std::span(parsers).subspan(1))
        parsers.front()->absorb(std::move(*other));
    return std::move(*parsers.front()).finish();
}

} // namespace opsift
