#include "libpp/read/jfr/jfr_reader.h"

#include "testsuite/support/in_process.h"
#include "testsuite/support/jfr_builder.h"
#include "testsuite/support/read_bytes.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

namespace opsift::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using fields = jfr::encoder;

std::string spelt(std::string_view bytes) {
    return outcome_of(read_jfr, bytes);
}

std::string warnings_of(std::string_view bytes) {
    diagnostics messages;
    read_request request = full_request();
    request.messages = &messages;
    read_bytes(read_jfr, bytes, request);
    std::string all_text;
    for (const message& next : messages.messages())
        all_text += next.text;
    return all_text;
}

// So many samples in one method.
std::string chunk_with(const jfr_frame& leaf, u64 samples, std::string_view period = "10 ms") {
    jfr_builder made;
    made.period(0, period);
    const u64 stack = made.stack({leaf});
    for (u64 at = 0; at < samples; ++at)
        made.sample(at, 0, stack);
    return made.chunk();
}

TEST(jfr_reader, reads_each_kind_of_sample_by_the_metadata) {
    const std::string mixing = "7/8 a.App.main@[jit](a/App.java:3);a.App$In.mix@[jit](a/App.java:12) ";
    const std::string expected = "cpu 7/8 a.App.main@[jit](a/App.java:3) 1 10000000\n"
                                 "cpu " +
                                 mixing +
                                 "2 20000000\n"
                                 "cpu 7/9 a.Job.run@[jit](a/Job.java:6) 1 10000000\n"
                                 "heap-alloc " +
                                 mixing +
                                 "1 4096\n"
                                 "monitor-enter " +
                                 mixing +
                                 "1 2000000\n"
                                 "monitor-wait " +
                                 mixing +
                                 "1 3000000\n"
                                 "park 7/9 a.Job.run@[jit](a/Job.java:5);a.Lock.park@[native] 1 500000000";
    for (const bool is_other_jdk : {false, true})
        EXPECT_EQ(spelt(busy_jfr_chunk(is_other_jdk)), expected);
    EXPECT_EQ(warnings_of(busy_jfr_chunk()), "");
    for (const event& counted : read_bytes(read_jfr, busy_jfr_chunk()).events)
        EXPECT_EQ(counted.unit, counted.name == "heap-alloc" ? "bytes" : "nanoseconds");
}

TEST(jfr_reader, adds_up_chunks_from_a_compressed_pipe) {
    const scratch folder;
    folder.write("a.jfr", busy_jfr_chunk() + chunk_with({"a/Job", "run"}, 5) + busy_jfr_chunk(true, 2));
    EXPECT_EQ(
        output_of(folder, "gzip <a.jfr | opreport --format=folded --weight=samples --input - event:cpu"),
        "a.App.main 2\na.App.main;a.App$In.mix 4\na.Job.run 7\n");
}

TEST(jfr_reader, weighs_by_the_period_in_force) {
    jfr_builder made;
    const u64 stack = made.stack({{"A", "f"}});
    for (const u64 ms : {1, 20, 60})
        made.sample(ms, 0, stack);
    const std::string unknown = made.chunk();
    made.period(50, "1ms");
    made.period(10, "20 ms");
    EXPECT_EQ(spelt(made.chunk()), "cpu A.f@[jit] 3 41000000");
    EXPECT_EQ(spelt(made.chunk() + unknown), "cpu A.f@[jit] 6 44000000");
    EXPECT_EQ(spelt(unknown + made.chunk()), "cpu A.f@[jit] 6 6");
    EXPECT_FALSE(read_bytes(read_jfr, unknown).events.begin()->has_periods);
}

TEST(jfr_reader, a_row_is_one_overload_in_all_its_tiers) {
    const scratch folder;
    folder.write("a.jfr", chunk_with({"A", "f", 1, "Inlined", "(I)V"}, 4) +
                              chunk_with({"A", "f", 2, "Interpreted", "(I)V"}, 3) +
                              chunk_with({"A", "f", 5, "JIT compiled", "(J)V"}, 2) +
                              chunk_with({"A", "g", -1, "Native"}, 1));
    EXPECT_EQ(rows_of(folder, "-l a.jfr"), (shown_rows{{"A.f", 7}, {"A.f", 2}, {"A.g", 1}}));
    const std::string kinds = run_here(folder, "opreport --breakdown a.jfr").out;
    for (const char* line : {"optimized +6 ", "interpreted +3 ", "libraries +1 "})
        EXPECT_THAT(kinds, ContainsRegex(line));
}

TEST(jfr_reader, decodes_each_kind_of_string) {
    jfr_builder made;
    const u64 pooled = made.add_to_pool("java.lang.String", fields().text("pooled"));
    u64 tid = 0;
    for (const fields& name : {fields().byte(0), fields().byte(2).number(pooled),
                               fields().byte(4).number(3).number(0x20ac).number(0xd83d).number(0xde00),
                               fields().byte(5).number(1).byte(0xf6)})
        made.sample(0, made.thread(++tid, name), 0);
    EXPECT_EQ(read_bytes(read_jfr, made.chunk()).inputs.begin()->thread_names,
              (std::map<i32, std::string>{{1, "of the system"}, {2, "pooled"}, {3, "€😀"}, {4, "ö"}}));
}

TEST(jfr_reader, times_count_from_the_first_sample_and_cut_waits) {
    const scratch folder;
    folder.write("a.jfr", busy_jfr_chunk() + busy_jfr_chunk(true, 1));
    EXPECT_EQ(rows_of(folder, "-l a.jfr event:cpu --time=0.2-1"),
              (shown_rows{{"a.App$In.mix", 1}, {"a.App.main", 1}, {"a.Job.run", 1}}));
    EXPECT_EQ(run_here(folder, "opreport a.jfr event:park --format=folded --time=0.7-1.35").out,
              "a.Job.run;a.Lock.park 150000000\n");
    const std::string windows = run_here(folder, "opreport a.jfr event:park --timeline=0.5 --format=csv").out;
    for (const char* share : {",200000000,", ",300000000,"})
        EXPECT_THAT(windows, HasSubstr(share));
}

TEST(jfr_reader, hidden_classes_pair_up) {
    const scratch folder;
    folder.write("a.jfr", chunk_with({"a/B$$Lambda$88+0x00007f28cc007a08/360062456", "run"}, 3));
    folder.write("b.jfr", chunk_with({"a/B$$Lambda/0x000000002b045210", "run"}, 4));
    EXPECT_THAT(run_here(folder, "opreport --baseline=a.jfr b.jfr --format=csv").out,
                HasSubstr("cpu,[jit],a.B$$Lambda.run,30000000,40000000,"));
}

TEST(jfr_reader, an_archive_gives_the_same_reports_and_no_secret) {
    const scratch folder;
    folder.write("a.jfr", busy_jfr_chunk() + busy_jfr_chunk(true, 1));
    output_of(folder, "oparchive a.jfr -o whole && oparchive a.jfr comm:worker -o part");
    EXPECT_EQ(run(folder, "grep -rl secret whole part; grep -rl App part").out, "");
    for (const std::string options :
         {"-dg", "--breakdown", "--by=tgid,tid,comm", "--tree", "-l --time=0.26-1.5", "--timeline=0.1"}) {
        const auto report_on = [&](const char* input) {
            return run_here(folder, "opreport --no-header " + options + input).out;
        };
        EXPECT_EQ(report_on(" whole"), report_on(" a.jfr")) << options;
        EXPECT_EQ(report_on(" part"), report_on(" a.jfr comm:worker")) << options;
    }
    for (const std::string options :
         {"--format=json", "--format=html", "--format=firefox", "--overview", "-X"})
        EXPECT_THAT(run_here(folder, "opreport a.jfr " + options).out, Not(HasSubstr("Main secret")));
}

TEST(jfr_reader, an_unfinished_recording_gives_what_is_whole) {
    const std::string whole = chunk_with({"A", "f"}, 1);
    const std::string begun = std::string(whole).replace(16, 16, 16, '\0');
    std::string flushed = whole + "more events";
    flushed[64] = 3;
    const std::string one = "cpu A.f@[jit] 1 10000000";
    const std::string two = "cpu A.f@[jit] 2 20000000";
    EXPECT_EQ(spelt(whole + begun.substr(0, 100)), one);
    EXPECT_EQ(spelt(whole + begun + whole), two);
    EXPECT_EQ(spelt(whole + flushed), two);
    for (const std::string& rest : {begun, flushed})
        EXPECT_THAT(warnings_of(whole + rest),
                    HasSubstr("unfinished, so the chunk at offset " + std::to_string(whole.size())));
    EXPECT_THAT(spelt(begun), HasSubstr("unfinished, and has no whole chunk"));
}

TEST(jfr_reader, warns_of_what_the_recording_lacks) {
    jfr_builder made;
    made.sample(0, 0, 99);
    made.sample(0, 0, made.stack({{"A", "f"}}, true));
    made.add_event("no such type", fields().number(1));
    EXPECT_EQ(spelt(made.chunk()), "cpu ? 1 1\ncpu A.f@[jit] 1 1");
    for (const char* words : {"lacks some of the stacks", "1 of 2 stacks", "types that its metadata lacks"})
        EXPECT_THAT(warnings_of(made.chunk()), HasSubstr(words));
}

TEST(jfr_reader, damage_is_an_error_with_its_offset) {
    const std::string whole = chunk_with({"A", "f"}, 1);
    const std::string second = "in: offset " + std::to_string(whole.size()) + ": ";
    for (const std::string& rest : {whole.substr(0, 2), whole.substr(0, 100), std::string("junk")})
        EXPECT_THAT(spelt(whole + rest), HasSubstr(second));
    EXPECT_THAT(spelt(std::string(whole).replace(68, 1, 1, '\0')), ContainsRegex("offset 68: .* size 0"));
    EXPECT_THAT(spelt(std::string(whole).replace(5, 1, 1, '\0')), HasSubstr("its version is 0.0"));
    EXPECT_THAT(spelt(std::string(whole).replace(56, 8, 8, '\0')), HasSubstr("clock"));

    const std::string busy = busy_jfr_chunk();
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        std::string changed = busy;
        changed[random() % changed.size()] = static_cast<char>(random());
        EXPECT_THAT(spelt(changed), ContainsRegex("^(in: offset [0-9]+: |cpu |heap-alloc )"));
    }
}

TEST(jfr_reader, small_files_cannot_ask_for_much_work) {
    const auto pooling = [](const jfr::field_layout& only, const fields& entry) {
        jfr::chunk_writer made({{"T", {only}}, {"Empty"}, {"long"}});
        made.add_to_pool("T", entry);
        return spelt(made.finish({}));
    };
    EXPECT_THAT(pooling({"self", "T"}, {}), HasSubstr("limit of 32 levels"));
    EXPECT_THAT(pooling({"nothing", "Empty"}, {}), HasSubstr("Empty, has no fields"));
    EXPECT_THAT(pooling({"many", "long", false, true}, fields().number(~u64{0})),
                HasSubstr("a count of 18446744073709551615"));

    jfr_builder circle;
    const fields own_key = fields().byte(2).number(1);
    circle.add_to_pool("java.lang.String", own_key);
    circle.sample(0, circle.thread(1, own_key), 0);
    EXPECT_THAT(spelt(circle.chunk()), HasSubstr("should be a string"));

    jfr_builder echo;
    echo.add_to_pool("java.lang.String", fields().text(std::string(50'000, 'x')));
    for (u64 tid = 1; tid < 200; ++tid)
        echo.sample(0, echo.thread(tid, own_key), 0);
    EXPECT_THAT(spelt(echo.chunk()), HasSubstr("limit of 64 times its size"));
}

} // namespace
} // namespace opsift::testing
