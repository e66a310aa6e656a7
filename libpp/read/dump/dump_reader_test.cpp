#include "libpp/read/dump/dump_reader.h"

#include "libpp/read/text/chunks.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/read_bytes.h"
#include "testsuite/support/ruled_program.h"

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

// With its bytes, which are the fields after the record's header.
std::string whole_sample(const std::string& fields, std::string_view more = "") {
    const std::string bytes =
        byte_writer(std::endian::native).put32(9).put(2, 2).put(8 + fields.size(), 2).bytes(fields).str();
    std::string text = "\n0x5f8@perf.data [0x30]: event: 9\n.\n. ... raw event";
    for (size_t at = 0; at < bytes.size(); ++at)
        text +=
            (at % 16 == 0 ? fmt::format("\n.  {:04x}: ", at) : "") + fmt::format(" {:02x}", u8(bytes[at]));
    return text + "\n\n1 200 0x5f8 [0x30]: PERF_RECORD_SAMPLE(IP, 0x2): 7/7: 0x401138 period: 10 addr: 0\n" +
           std::string(more);
}

byte_writer usual_start() {
    return byte_writer(std::endian::native).put(0x401138).put32(7).put32(7).put(200);
}

std::string sample_of_id(u64 id, std::string_view more = "") {
    return whole_sample(usual_start().put(id).put(10).str(), more);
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

TEST(dump_reader, tells_events_apart_by_their_ids_and_closing_counts) {
    // 10 is also the period. The chunks' bounds fall anywhere in the samples.
    const size_t count = 2 * text::chunk_size / sample_of_id(9).size();
    std::string dump = mapping("/a") + sample_of_id(12) + sample_of_id(10);
    for (size_t made = 0; made < count; ++made)
        dump += sample_of_id(9);
    dump += whole_sample(byte_writer(std::endian::native).put(11).bytes(usual_start().str()).put(10).str());
    dump += fmt::format("Aggregated stats:\n SAMPLE events: {} (90%)\none stats:\n SAMPLE events: {}\n"
                        "unused stats:\ntwo stats:\n SAMPLE events: 2\n",
                        count + 3, count + 1);
    EXPECT_EQ(outcome_of(read_dump, dump, full_request(3)),
              fmt::format("one /a 7/7 [1] 0x138@/a {0} {0}0\ntwo /a 7/7 [1] 0x138@/a 2 20", count + 1));
}

TEST(dump_reader, takes_the_differences_of_group_reads) {
    const auto read = [](u64 first, u64 second) {
        return sample(
            fmt::format("... sample_read:\n.... group nr 2\n..... id 0000000000000001, value {:016x}\n"
                        "..... id 0000000000000002, value {:016x}, lost 0\n",
                        first, second));
    };
    const std::string rest = mapping("/a") + read(5000, 500) + read(5012, 500) + read(5020, 503) +
                             "one stats:\n SAMPLE events: 3\ntwo stats:\n SAMPLE events: 2\n";
    EXPECT_EQ(outcome_of(read_dump, rest), "one /a 7/7 [1] 0x138@/a 3 5020\ntwo /a 7/7 [1] 0x138@/a 2 503");
    const std::string overwritten =
        "0 0x1 [0x8]: PERF_RECORD_FINISHED_ROUND\n0 0x9 [0x8]: PERF_RECORD_FINISHED_INIT: unhandled!\n";
    EXPECT_EQ(outcome_of(read_dump, overwritten + rest),
              "one /a 7/7 [1] 0x138@/a 3 30\ntwo /a 7/7 [1] 0x138@/a 2 4");
}

TEST(dump_reader, joins_deferred_chains_as_they_were_at_the_sample) {
    const std::string deferred = sample("... FP chain: nr:2\n.....  0: fffffffffffffd80\n"
                                        ".....  1: 0000000300000002\n...... (deferred)\n");
    const std::string half = "1 300 0x700 [0x48]: PERF_RECORD_CALLCHAIN_DEFERRED(IP, 0x2): 7/7: 0x300000002\n"
                             "... FP chain: nr:2\n.....  0: 0000000000401138\n.....  1: 0000000000401200\n"
                             "a 7 0.000000: 10 cycles:\n";
    EXPECT_EQ(outcome_of(read_dump, mapping("/a") + deferred + deferred + mapping("/b") + half),
              "cycles /a 7/7 [1] 0x200@/a;0x138@/a 2 20");
    EXPECT_EQ(outcome_of(read_dump, mapping("/a") + deferred), "samples /a 7/7 [1] 0x138@/a 1 10");
}

TEST(dump_reader, has_the_stacks_of_every_way_to_record_them) {
    const auto stack_of = [](ruled_program binary, const std::string& dumped) {
        read_request request = full_request();
        request.programs = &binary;
        return outcome_of(read_dump, mapping("/a") + dumped, request);
    };
    const std::string expected = "samples /a 7/7 [1] 0x200@/a;0x138@/a 1 10";
    const unwind_rule x86_leaf{
        .cfa_register = 7, .cfa_offset = 8, .saved = {{16, -8}}, .return_register = 16};
    EXPECT_EQ(stack_of({processor::x86_64, {x86_leaf, x86_leaf}},
                       whole_sample(usual_start().put(16).put(0x401200).put(0x401100).put(8).str(),
                                    "... user regs: mask 0x180 ABI 64-bit\n.... SP    0x0000000000007000\n"
                                    ".... IP    0x0000000000401138\n... ustack: size 8, offset 0x20\n")),
              expected);

    const std::string own = "... FP chain: nr:2\n.....  0: fffffffffffffe00\n.....  1: 0000000000401138\n";
    const unwind_rule arm64_leaf{.cfa_register = 31, .return_register = 30};
    EXPECT_EQ(
        stack_of({processor::arm64, {arm64_leaf, arm64_leaf}},
                 sample(own + "... user regs: mask 0x40000000 ABI 64-bit\n.... lr    0x0000000000401200\n")),
        expected);
    const unwind_rule power_framed{
        .cfa_register = 1, .cfa_offset = 32, .saved = {{65, 16}}, .return_register = 65};
    EXPECT_EQ(stack_of({processor::power, {power_framed, power_framed}},
                       sample(own + ".....  2: 0000000000401120\n.....  3: 0000000000401200\n")),
              expected);
    EXPECT_EQ(
        stack_of({processor::x86_64, {}},
                 sample("... LBR call chain: nr:3\n.....  0: fffffffffffffe00\n.....  1: 0000000000401100\n"
                        ".....  2: 0000000000401200\n" +
                        own + ".....  2: 0000000000401999\n")),
        expected);
}

TEST(dump_reader, finds_a_wait_in_the_raw_data) {
    byte_writer fields = usual_start().put(10).put32(60).put32(8).put32(7).put(5000);
    fields.put(3).put(user_context).put(0x401010).put(0x401200).put(0).put32(0);
    EXPECT_EQ(outcome_of(read_dump, mapping("/a") + whole_sample(fields.str())),
              "samples /a 7/8 [1] 0x200@/a;0x10@/a 1 5000");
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
