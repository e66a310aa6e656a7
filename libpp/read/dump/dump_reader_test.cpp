#include "libpp/read/dump/dump_reader.h"

#include "libpp/read/text/chunks.h"
#include "testsuite/support/read_bytes.h"

#include <gtest/gtest.h>

namespace opsift::testing {
namespace {

std::string mapping(std::string_view path) {
    return fmt::format(
        "1 100 0x2b8 [0x78]: PERF_RECORD_MMAP2 7/7: [0x401000(0x1000) @ 0 fe:00 1 2]: r-xp {}\n", path);
}

std::string sample(std::string_view more = "", int pid = 7) {
    return fmt::format(
        "\n0x5f8@perf.data [0x30]: event: 9\n.\n. ... raw event: size 48 bytes\n"
        ".  0000:  09 00 00 00 02 00 30 00  PERF_RECORD_MMAP\n\n"
        "1 200 0x5f8 [0x30]: PERF_RECORD_SAMPLE(IP, 0x2): {0}/{0}: 0x401138 period: 10 addr: 0\n{1}",
        pid, more);
}

TEST(dump_reader, reads_samples_with_their_chains_and_events) {
    const std::pair<std::string, const char*> cases[] = {
        {sample(), "samples /a b 7/7 [1] 0x138@/a b 1 10"},
        {sample(" ... thread: a:7\n    a 7 0.000000: 10 cycles:u:            401138 f (/a b)\n"),
         "cycles:u /a b 7/7 [1] 0x138@/a b 1 10"},
        {sample("Aggregated stats:\n  TOTAL events: 2\ncycles stats:\n  SAMPLE events: 1\n"),
         "cycles /a b 7/7 [1] 0x138@/a b 1 10"},
        {sample("... FP chain: nr:3\n.....  0: fffffffffffffe00 (PERF_CONTEXT_USER)\n.....  1: "
                "0000000000401138\n"
                ".....  2: 0000000000401200\n... branch stack: nr:1\n.....  0: 0000000000401300 -> "
                "0000000000401310\n"),
         "samples /a b 7/7 [1] 0x200@/a b;0x138@/a b 1 10"},
        {"1 150 0x300 [0x30]: PERF_RECORD_FORK(8:8):(7:7)\n" + sample("", 8),
         "samples /a b 8/8 [1] 0x138@/a b 1 10"},
        {sample("... sample_read:\na 7 0.000000: 3 one:\na 7 0.000000: 4 two:\n"),
         "one /a b 7/7 [1] 0x138@/a b 1 3\ntwo /a b 7/7 [1] 0x138@/a b 1 4"},
    };
    for (const auto& [records, expected] : cases) {
        EXPECT_TRUE(is_dump(records));
        EXPECT_EQ(outcome_of(read_dump, mapping("/a b") + records), expected);
    }
    EXPECT_FALSE(is_dump("PERF_RECORD_COMM: a:7/7\na 7 [001] 1.000000: PERF_RECORD_EXIT(7:7):(1:1)\n"));
}

TEST(dump_reader, warns_of_pooled_events_and_of_losses) {
    diagnostics messages;
    read_request request = full_request();
    request.messages = &messages;
    const std::string dump = mapping("/a") + "1 150 0x300 [0x38]: PERF_RECORD_LOST: id:5: lost:12\n" +
                             sample("Aggregated stats:\none stats:\ntwo stats:\n");
    EXPECT_EQ(outcome_of(read_dump, dump, request), "samples /a 7/7 [1] 0x138@/a 1 10");
    ASSERT_EQ(messages.messages().size(), 2U);
    EXPECT_NE(messages.messages()[0].text.find("one, two"), std::string::npos);
    EXPECT_NE(messages.messages()[1].text.find("12 samples or other records were lost"), std::string::npos);
}

TEST(dump_reader, refuses_broken_records_of_the_kinds_that_it_uses) {
    const std::pair<const char*, const char*> cases[] = {
        {"SAMPLE(IP, 0x2): 7/7: 0x40 peri",
         "in:2: broken PERF_RECORD_SAMPLE: expected \" period: \" at \"peri\""},
        {"MMAP 7/7: [0x40(z", "in:2: broken PERF_RECORD_MMAP: expected a number at \"z\""},
        {"COMM: a:7", "in:2: broken PERF_RECORD_COMM: expected \"/\" at the end of the line"},
    };
    for (const auto& [record, expected] : cases)
        EXPECT_EQ(
            outcome_of(read_dump,
                       fmt::format("0 0x1 [0x8]: PERF_RECORD_EXIT(\n0 0x9 [0x8]: PERF_RECORD_{}\n", record)),
            expected);
}

TEST(dump_reader, applies_records_in_order_on_any_number_of_threads) {
    const std::string one = sample("a 7 0.000000: 10 e:\n");
    const size_t count = 2 * text::chunk_size / one.size();
    std::string samples;
    for (size_t made = 0; made < count; ++made)
        samples += one;
    for (const unsigned threads : {1, 3})
        EXPECT_EQ(outcome_of(read_dump, fmt::format("{1}{0}{2}{0}", samples, mapping("/a"), mapping("/b")),
                             full_request(threads)),
                  fmt::format("e /a 7/7 [1] 0x138@/a {0} {0}0\ne /a 7/7 [1] 0x138@/b {0} {0}0", count));
}

} // namespace
} // namespace opsift::testing
