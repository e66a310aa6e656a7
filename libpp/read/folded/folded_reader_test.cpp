#include "libpp/read/folded/folded_reader.h"

#include "libpp/read/text/chunks.h"
#include "testsuite/support/read_bytes.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <tuple>

namespace opsift::testing {
namespace {

TEST(folded_reader, reads_each_form_of_line) {
    const std::pair<const char*, const char*> cases[] = {
        {"a;b 1\na;b 2\na 4", "samples a 4 4\nsamples a;b 3 3"},
        {"\xef\xbb\xbf# note\r\n\r\na;read 2\t7  \r\nb 1", "samples a;read 2 7 7\nsamples b 1 1"},
        {"# total 12\n#\n#1 worker;f 2\n# 2;g 3\n#no count\n# a; b 4",
         "samples # 2;g 3 3\nsamples #1 worker;f 2 2"},
        {"#1;f 2", "samples #1;f 2 2"},
        {"m_[0];p_[j] 1\nm_[1];p_[0] 2\nm_[j];p_[1] 4", "samples m@[jit];p@[jit] 7 7"},
        {"a 18446744073709551615", "samples a 18446744073709551615 18446744073709551615"},
        {"a_[j];b_[i];c_[w];d_[k] 1", "samples a@[jit];b@[jit];c_[w];d@/proc/kallsyms 1 1"},
        {"[unknown];;(no symbols); 1", "samples [unknown];?;?;? 1 1"},
        {"a;bc;d 1\na;b;d 1\na;b 1", "samples a;b 1 1\nsamples a;b;d 1 1\nsamples a;bc;d 1 1"},
    };
    for (const auto& [text, expected] : cases) {
        EXPECT_TRUE(is_folded(text)) << text;
        EXPECT_EQ(outcome_of(read_folded, text), expected);
    }
}

TEST(folded_reader, keeps_fractions_in_the_unit_that_they_need) {
    const std::tuple<const char*, int, const char*> cases[] = {
        {"a 31.23\nb 6.\nc 2\ne .5", 2,
         "samples a 3123 3123\nsamples b 600 600\nsamples c 200 200\nsamples e 50 50"},
        {"a 0.25\na 0.750\nb 2.0", 0, "samples a 1 1\nsamples b 2 2"},
        {"a 1e-12\nb 0.000000000003\nc 2.0E-12", 12, "samples a 1 1\nsamples b 3 3\nsamples c 2 2"},
        {"a 1.5e+3", 0, "samples a 1500 1500"},
        {"a 0.30000000000000004\nb 1000", 11,
         "samples a 30000000000 30000000000\nsamples b 100000000000000 100000000000000"},
    };
    for (const auto& [text, decimals, expected] : cases) {
        const profile read = read_bytes(read_folded, text);
        EXPECT_EQ(spell(read), expected);
        EXPECT_EQ(read.events[event_id{}].decimals, decimals) << text;
    }
}

TEST(folded_reader, says_what_is_wrong_and_where) {
    const std::pair<const char*, const char*> cases[] = {
        {"a 1\n\nb c\n", "in:3: a folded stack must end in a count, not in \"c\""},
        {"a 1\nb -1", "in:2: a folded stack must end in a count, not in \"-1\""},
        {"a 1\nb 1,5", "in:2: a folded stack must end in a count, not in \"1,5\""},
        {"a 1\nb \x1b[2J", "in:2: a folded stack must end in a count, not in \"\xef\xbf\xbd[2J\""},
        {"a 1\n7", "in:2: a count without a stack"},
        {"a 18446744073709551616", "in:1: the count \"18446744073709551616\" does not fit 64 bits"},
        {"a 18446744073709551615\nb 1",
         "in: the counts of event samples add up to more than 64 bits can hold"},
        {"a 1\rb 2\r", "in:1: lines end in CR alone; convert them to LF or CRLF"},
        {"a 0\n", "in: the input has no samples"},
        {"a 0.0\n", "in: the input has no samples"},
        {"a 1\nb 1e5", "in:2: a folded stack must end in a count, not in \"1e5\""},
        {"a 1\nb 1e+30", "in:2: a folded stack must end in a count, not in \"1e+30\""},
        {"a 18446744073709551614.5\nb 1.5", "in: the counts add up to more than 64 bits can hold"},
        {"a;b 6 0\na;c 0.5 2\n", "in: every line has two counts, so this is a difference of two profiles\n"
                                 "Compare the profiles themselves: opreport --baseline OLD NEW"},
    };
    for (const auto& [text, expected] : cases)
        EXPECT_EQ(outcome_of(read_folded, text), expected);
}

TEST(folded_reader, is_told_from_other_files) {
    EXPECT_TRUE(is_folded("a bad first line\na;b 1\n"));
    EXPECT_TRUE(is_folded("add 1\nf1 2\n"));
    EXPECT_FALSE(is_folded("0000000 457f 464c 0102\n0000010 0003 003e 0001\n"));
    EXPECT_FALSE(is_folded("deadbeef 00000012\nffffffff81000000 34\n"));
    EXPECT_FALSE(is_folded("dead beef 12\n12 34\n"));
    EXPECT_FALSE(is_folded("plain words\nand more\n"));
    EXPECT_FALSE(is_folded("# only a comment 1\n"));
    EXPECT_FALSE(is_folded(std::string_view("a\0b 1\n", 6)));
}

TEST(folded_reader, reads_a_line_longer_than_a_chunk) {
    const std::string name(5 * text::chunk_size, 'x');
    const std::string lines = "main;" + name + " 2\nmain 1\n";
    EXPECT_TRUE(outcome_of(read_folded, lines, full_request(2)) ==
                "samples main 1 1\nsamples main;" + name + " 2 2");
}

TEST(folded_reader, gives_the_same_sums_and_the_first_error_on_any_number_of_threads) {
    std::mt19937 random(5);
    std::string lines;
    std::map<std::string, u64> sums;
    size_t count = 0;
    for (; lines.size() < 4 * text::chunk_size; ++count) {
        std::string stack = "a_name_that_is_long_enough_to_fill_chunks_quickly";
        for (auto depth = random() % 4; depth > 0; --depth)
            stack += ";f" + std::to_string(random() % 4);
        lines += fmt::format("{} {}\n", stack, 1 + count % 7);
        sums[stack] += 1 + count % 7;
    }
    std::string expected;
    for (const auto& [stack, sum] : sums)
        expected += fmt::format("{}samples {} {} {}", expected.empty() ? "" : "\n", stack, sum, sum);
    for (const unsigned threads : {1, 3}) {
        EXPECT_EQ(outcome_of(read_folded, lines, full_request(threads)), expected);
        EXPECT_EQ(outcome_of(read_folded, fmt::format("{0}one\n{0}two\n", lines), full_request(threads)),
                  fmt::format("in:{}: a folded stack must end in a count, not in \"one\"", count + 1));
    }
}

} // namespace
} // namespace opsift::testing
