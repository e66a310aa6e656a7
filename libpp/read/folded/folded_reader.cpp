#include "libpp/read/folded/folded_reader.h"

#include "libpp/read/named_builder.h"
#include "libpp/read/text/chunks.h"
#include "libutil++/strings.h"

namespace opsift {
namespace {

using namespace text;

// A fraction is rounded, halves up. Nothing if the word is no number or does not fit.
std::optional<u64> parse_count(std::string_view word) {
    const std::string_view whole = take_until(word, '.');
    if (!word.empty() && !is_decimal(word))
        return std::nullopt;
    const std::optional<u64> count = whole.empty() && !word.empty() ? 0 : parse_number(whole);
    if (!count || word.empty() || word.front() < '5')
        return count;
    return *count == ~u64{0} ? std::nullopt : std::optional(*count + 1);
}

bool is_folded_line(std::string_view line) {
    return parse_count(take_last_word(line)) && !line.empty();
}

class folded_parser : public chunk_parser {
public:
    folded_parser(const read_request& request, const input_stream& source)
        : built(request, size_limit(source)), wants_stacks_(request.wants_stacks),
          key_{.event = built.event_named({}), .app = built.image_named({})},
          kernel_(built.image_named(kallsyms_image)), jit_(built.image_named("[jit]")) {}

    commit parse(line_cursor& lines) override {
        previous_ = {};
        path_.clear();
        for (std::string_view line; lines.next(line);)
            if (!line.empty() && !line.starts_with('#'))
                read_line(line);
        return {};
    }

    named_builder built;

private:
    struct step {
        size_t end; // in the line, past the semicolon
        stack_id stack;
    };

    void read_line(std::string_view line) {
        const std::string_view word = take_last_word(line);
        const std::optional<u64> count = parse_count(word);
        if (!count && is_decimal(word))
            throw bad_line(fmt::format("the count {} does not fit 64 bits", quoted(word)));
        if (!count)
            throw bad_line(fmt::format("a folded stack must end in a count, not in {}", quoted(word)));
        if (line.empty())
            throw bad_line("a count without a stack");
        if (*count == 0)
            return;
        line = trim_back(line);
        if (wants_stacks_ && line.size() >= deepest_stack &&
            static_cast<size_t>(std::ranges::count(line, ';')) >= deepest_stack)
            throw bad_line(too_deep_reason());
        const size_t leaf = line.rfind(';') + 1;
        built.add(key_, place_of(line.substr(leaf)),
                  wants_stacks_ ? stack_of(line.substr(0, leaf)) : no<stack_id>, {*count, *count});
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
            last = {callers.size() - rest.size(), built.push(last.stack, called)};
            path_.push_back(last);
        }
        return last.stack;
    }

    place place_of(std::string_view name) {
        image_id where = key_.app; // which is unknown too
        if (skip_last(name, "_[k]"))
            where = kernel_;
        else if (skip_last(name, "_[j]") || skip_last(name, "_[i]"))
            where = jit_;
        return built.place_in(where, name);
    }

    bool wants_stacks_;
    slice_key key_;
    image_id kernel_;
    image_id jit_;
    std::string_view previous_;
    std::vector<step> path_;
};

} // namespace

bool is_folded(std::string_view head) {
    const std::vector<std::string_view> lines = opening_lines(head);
    if (lines.empty())
        return false;
    // With a bad first line it is still this format, so that the line is what gets reported.
    return is_folded_line(lines.front()) || std::ranges::any_of(lines, [](std::string_view line) {
               return line.find(';') != nowhere && is_folded_line(line);
           });
}

profile read_folded(input_stream& source, const read_request& request) {
    const auto parsers = parse_in_parallel<folded_parser>(source, request, request, source);
    named_builder& built = parsers.front()->built;
    for (const auto& other : std::span(parsers).subspan(1))
        built.absorb(std::move(other->built));
    return std::move(built).finish({.format = "folded stacks"});
}

} // namespace opsift
