#include "libpp/read/text/chunks.h"

#include "libutil++/strings.h"
#include "testsuite/support/run.h"

#include <gmock/gmock.h>

#include <numeric>

namespace opsift::testing {
namespace {

// Each line is a number.
class number_parser : public text::chunk_parser {
public:
    explicit number_parser(std::vector<u64>& numbers) : numbers_(numbers) {}

    text::commit parse(text::line_cursor& lines) override {
        std::vector<std::string_view> words;
        for (std::string_view line; lines.next(line);)
            if (parse_number(line))
                words.push_back(line);
            else if (!line.empty())
                throw text::bad_line("no number");
        return [this, words] {
            for (const std::string_view word : words)
                numbers_.push_back(parse_number(word).value_or(0));
        };
    }

private:
    std::vector<u64>& numbers_;
};

std::vector<u64> numbers_from(const std::string& command) {
    const scratch folder;
    output_of(folder, command + " >in");
    input_stream source(folder / "in");
    diagnostics messages;
    std::vector<u64> numbers;
    text::parse_in_parallel<number_parser>(source, {.pool = {3}, .messages = &messages}, numbers);
    return numbers;
}

TEST(chunks, are_committed_in_order_while_their_bytes_are_valid) {
    std::vector<u64> expected(50'000);
    std::iota(expected.begin(), expected.end(), 1);
    EXPECT_EQ(numbers_from("seq -f %079.0f 50000"), expected);
}

TEST(chunks, grow_to_hold_long_lines) {
    EXPECT_EQ(numbers_from("for n in 1 2 3 4; do printf '%05000000d\\n' $n; done"),
              (std::vector<u64>{1, 2, 3, 4}));
}

TEST(chunks, the_first_bad_line_is_reported) {
    EXPECT_THAT([] { numbers_from("seq -f %079.0f 50000 | sed '30000,$ s/^/x/'"); },
                ::testing::ThrowsMessage<error>(::testing::EndsWith("in:30000: no number")));
}

} // namespace
} // namespace opsift::testing
