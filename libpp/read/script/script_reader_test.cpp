#include "libpp/read/script/script_reader.h"

#include "libpp/read/text/chunks.h"
#include "testsuite/support/read_bytes.h"

#include <gtest/gtest.h>

#include <random>

namespace opsift::testing {
namespace {

using examples = std::initializer_list<std::pair<std::string, std::string>>;

void expect_read(examples cases) {
    for (const auto& [text, expected] : cases) {
        EXPECT_TRUE(is_script(text)) << text;
        EXPECT_EQ(outcome_of(read_script, text), expected) << text;
    }
}

std::string frame(u64 address, std::string_view rest) {
    return fmt::format("\t{:16x} {}\n", address, rest);
}

// A line as perf prints it, with one bit of `fields` for each field before the location, and how it reads.
std::pair<std::string, std::string> printed_with(unsigned fields, const std::string& comm, bool has_chain) {
    const auto field = [&](unsigned bit, const std::string& text, const char* otherwise = "") {
        return (fields >> bit & 1) != 0 ? text : otherwise;
    };
    const std::string start = field(0, fmt::format("{:>{}} ", comm, has_chain ? 0 : 16)) +
                              field(1, "  123/124   ") + field(2, "[001] ") + field(3, "U     ") +
                              field(4, "  848.815587: ") + field(5, "      1001 ") + field(6, "cycles:u: ");
    const std::string location =
        has_chain ? "\n" + frame(0x1125, "f(int)+0x1f (/a)") + "\n" : "           401125 f(int)+0x1f (/a)\n";
    return {start + location + start + location, field(6, "cycles:u ", "samples ") + field(0, comm + " ") +
                                                     field(1, "123/124 ") + field(2, "[1] ") +
                                                     "f(int)@/a 2 " + field(5, "2002", "2")};
}

TEST(script_reader, reads_every_choice_of_fields_with_a_time_or_an_event) {
    for (unsigned fields = 0; fields < 128; ++fields)
        for (const char* comm : {"dd", "C2 Thre[1]", "tmux: server", "job 1.5: x", "#1 worker", "a: b: c"})
            if ((fields & 0x50) != 0)
                expect_read({printed_with(fields, comm, true), printed_with(fields, comm, false)});
}

TEST(script_reader, tells_the_numbers_before_an_event_apart) {
    expect_read({
        {"Web Tally 2 31947    2004008 cpu-clock: \n", "cpu-clock Web Tally 2 31947/31947 ? 1 2004008"},
        {"     Web Tally 2    2004008 cpu-clock: \n", "cpu-clock Web Tally 2 ? 1 2004008"},
        {"java  3244 cpu-clock: \n", "cpu-clock java 3244/3244 ? 1 1"},
        {"java 1234567890 cpu-clock: \n", "cpu-clock java ? 1 1234567890"},
        {":-1    -1 [003] 1.000000001: cpu-clock/period=20/:\n", "cpu-clock/period=20/ :-1 -1/-1 [3] ? 1 1"},
        {"a 5/6 [002] 1000 cycles: 401125 f (/a)\n", "cycles a 5/6 [2] f@/a 1 1000"},
    });
}

TEST(script_reader, reads_locations) {
    const std::pair<const char*, const char*> cases[] = {
        {"          401125 [unknown] ([unknown])", "?"},
        {"ffffffff81703864 alloc+0x374 ([kernel.kallsyms])", "alloc@/proc/kallsyms"},
        {"          401125 A::operator->(void (*)(int)) const+0x1 (/a b (deleted))",
         "A::operator->(void (*)(int)) const@/a b (deleted)"},
        {"          401125 (anonymous namespace)::f(int)", "(anonymous namespace)::f(int)"},
        {"          401125 LazyCompile: a;b.js:1 (/tmp/perf-1.map)", "LazyCompile: a;b.js:1@/tmp/perf-1.map"},
        {"          401125 stub 00007f0000001000 (/tmp/perf-1.map)", "stub 00007f0000001000@/tmp/perf-1.map"},
        {"          401125 (/a)", "?@/a"},
        {"          401125 f+0x1 (/a+0x1125) insn: 48 89", "f@/a"},
        {"          401125 f (/a)\n  mix.h:16", "f@/a(mix.h:16)"},
        {"          401125 f (/a)\n  a[1125]", "f@/a"},
        {"    7fadb81fa110 data+0x0 (/d)           401125 f+0x1 (/a)", "f@/a"},
        {"    7fadb81fa110 data ffffffff8187cfb8 f", "f"},
        {"    7fadb81fa110 data (/d)\n\t            1125 f (/a)", "f@/a"},
    };
    for (const auto& [location, expected] : cases)
        expect_read({{fmt::format("1.000000: e:  {}\n", location), fmt::format("e {} 1 1", expected)}});
}

TEST(script_reader, ignores_the_payload_of_tracepoints) {
    expect_read({
        {"a 1.000000: sched:sched_switch: prev: 5 ==> x 2.5: (y)\n", "sched:sched_switch a ? 1 1"},
        {"a 1.000000: wq:start: work struct ffff8881003c2a00\n", "wq:start a ? 1 1"},
        {"dd raw:exit: NR 0 = 5\ndd raw:exit: 12 bytes\n", "raw:exit dd ? 2 2"},
        {"a 1.000000: raw:exit: NR 0 = 5     7f211d244176 read (/c)\n", "raw:exit a read@/c 1 1"},
    });
}

TEST(script_reader, reads_call_chains_however_they_are_indented) {
    expect_read({
        {"# note\na cycles:\n" + frame(1, "f (/a)") + "  a.c:3\n" + frame(2, "g (/b)"),
         "cycles a g@/b;f@/a(a.c:3) 1 1"},
        {"ab 7 cycles:\r\n   c6d JS: f (/a)\r\nbeef g (/b)\r\nab 7 cycles:\r\n1 h (/a)",
         "cycles ab 7/7 g@/b;JS: f@/a 1 1\ncycles ab 7/7 h@/a 1 1"},
        {"\n" + frame(1, "f") + frame(2, "g") + "\n\n" + frame(3, "f 2"), "samples f 2 1 1\nsamples g;f 1 1"},
        {"1a f (/a)\n2b g (/a)\n\n1a f (/a)\n", "samples f@/a 1 1\nsamples g@/a;f@/a 1 1"},
        {"           401138 f\n\n ffffffff81703864 JS: g\n", "samples JS: g 1 1\nsamples f 1 1"},
        {"           tally 31772            401138 f\n", "samples tally 31772/31772 f 1 1"},
    });
}

TEST(script_reader, reads_call_chains_under_lines_without_time_or_event) {
    const std::string chain = "\n" + frame(1, "f") + "  a.c:3\n" + frame(2, "g") + "\n";
    const std::pair<std::string, const char*> cases[] = {
        {"dd ", "dd g;f(a.c:3) 2 2"},
        {"  123 ", "123/123 g;f(a.c:3) 2 2"},
        {"    500000 ", "g;f(a.c:3) 2 1000000"},
        {"Web Tally 2   123/124   [001] ", "Web Tally 2 123/124 [1] g;f(a.c:3) 2 2"},
        {"    7fff4c3889a9 [unknown]", "g;f(a.c:3) 2 2"},
        {"dd     7fff4c3889a9 table", "dd g;f(a.c:3) 2 2"},
    };
    for (const auto& [title, expected] : cases)
        expect_read({{fmt::format("{0}{1}{0}{1}", title, chain), fmt::format("samples {}", expected)}});
}

TEST(script_reader, reads_chains_of_bare_addresses) {
    const std::string sample = fmt::format("app 19050 \n\t{:16x}\n\t{:16x}\n\n", 0x1178, 0xa4ab);
    EXPECT_TRUE(is_script(sample));
    EXPECT_EQ(outcome_of(read_script, sample + sample), "samples app 19050/19050 ?;? 2 2");
}

TEST(script_reader, passes_over_registers_code_and_records) {
    const std::string sample = "a: b 7 e:\n" + frame(1, "f (/a)");
    for (const char* line : {" insn: 0f 84\n", " ABI:2    AX:0x0\n", "|14       default: f();\n",
                             "\na: b 7 PERF_RECORD_EXIT(7:7):(1:1)\n"})
        expect_read({{fmt::format("{0}{1}{0}", sample, line), "e a: b 7/7 f@/a 2 2"}});
}

TEST(script_reader, passes_over_the_fields_that_follow_a_location_or_a_chain) {
    const std::string start = "a     7     1.000000: e: ";
    const char* const instructions =
        "\n\tmain+12:\n\t0000000000401000\tinsn: 75 f4\t# PRED 3 cycles [3]\n\t... not reaching sample ...\n";
    const char* const printed = "\n      BPF output: 0000: 48 65  He\n                  0008: 6c 6c  ll\n    "
                                "  BPF string: \"Hell\"\n";
    for (const std::string later :
         {"               0", "       10a2b3c40 N/A 4K", " 2M", " /web.slice/a.service", " unknown",
          " N/A 4K /", " ABI:2    AX:0x0    BX:0x1                0 4K", " ilen: 3 insn: 48 89 e5",
          "\t\tmov (%rax), %rbx", "\t\tadd $1, %rax", " \t IPC: 0.50 (1/2) ",
          " 0x401/0x402/P/-/-/0  0x403/0x404/M/X/A/12/COND/- ", " 0x401(/a)/0x402(/a)/PN/-/-/0/ ",
          "g+0x1/h+0x0/P/-/-/0 ", instructions, printed,
          "\na     7     1.000000: \tmetric:    0.50  insn per cycle"}) {
        const auto twice = [&](const std::string& sample) {
            return fmt::format("{0}{1}{2}\n{0}{1}{2}\n", start, sample, later);
        };
        expect_read({{twice("           401125 f+0x1 (/a)"), "e a 7/7 f@/a 2 2"},
                     {twice("           401125 f+0x1"), "e a 7/7 f 2 2"},
                     {twice("\n" + frame(1, "f (/a)") + frame(2, "g (/a)")), "e a 7/7 g@/a;f@/a 2 2"}});
        if (!later.starts_with('g'))
            expect_read({{twice("           401125 f (/a)\n  a.c:3"), "e a 7/7 f@/a(a.c:3) 2 2"}});
    }
}

TEST(script_reader, passes_over_the_fields_before_a_location) {
    for (const char* before :
         {"  call                  ", " /web.slice", "      1e05080021 |OP N/A|LVL N/A or N/A|BLK  N/A",
          "               0              17               3 /"})
        expect_read(
            {{fmt::format("1.000000: e: {}           401125 f(int, int)\n", before), "e f(int, int) 1 1"},
             {fmt::format("1.000000: e: {} ffffffff81703864 (/a)\n", before), "e ?@/a 1 1"},
             {fmt::format("a e: {}\n{}", before[1] == '/' ? before : "", frame(1, "f")), "e a f 1 1"}});
    expect_read({
        {"a     7 [001] U     2026-01-05 10:00:00.001000        250 e:\n", "e a 7/7 [1] ? 1 250"},
        {"a     7 2026-01-05 10:00:00.001000   1.000000: e:\n", "e a 7/7 ? 1 1"},
        {"VM:  133 VCPU:001                a     7     1.000000: e:\n", "e a 7/7 ? 1 1"},
        {"1.000000: branches:            401125 f (/a) =>           401200 g (/a)\n", "branches f@/a 1 1"},
    });
}

TEST(script_reader, tells_a_comm_from_an_id_and_from_a_comment) {
    const std::string chain = "\n" + frame(1, "f") + "\n";
    expect_read({
        {"worker 2   100.000000: e:" + chain, "e worker 2 f 1 1"},
        {"worker 2 12345.000000:        250 e:" + chain, "e worker 2 f 1 250"},
        {"worker     2   100.000000: e:" + chain, "e worker 2/2 f 1 1"},
        {"worker 2 1.000000:        250 e:" + chain, "e worker 2/2 f 1 250"},
        {"worker 2" + chain, "samples worker 2 f 1 1"},
        {"#1     7\n" + frame(1, "g"), "samples #1 7/7 g 1 1"},
        {"# 1     7   100.000000: e:" + chain, "e # 1 7/7 f 1 1"},
        {"# a 7 1.000000: e:\n#\t1 g\n\n#note\na 7 2.000000: e:" + chain, "e a 7/7 f 1 1"},
    });
}

TEST(script_reader, reads_a_source_line_that_starts_like_an_address) {
    expect_read({
        {"e:\n" + frame(1, "f (/a)") + "  add a.c:3\n" + frame(2, "g (/a)") + "  01 b[1125]\n",
         "e g@/a;f@/a(add a.c:3) 1 1"},
        {"           401125 f (/a)\n  2024 a.c:3\n", "samples f@/a(2024 a.c:3) 1 1"},
        {"e:\n  1 f a.js:3\n  2 g a.js:4\n", "e g a.js:4;f a.js:3 1 1"},
    });
}

TEST(script_reader, takes_perfs_messages_out_wherever_they_land) {
    const std::string sample =
        "a     7     1.000000: e: \n" + frame(1, "f+0x1 (/a)") + "  a.c:3\n" + frame(2, "g (/b)") + "\n";
    const std::string text = sample + sample;
    for (const char* message :
         {"Warning:\nProcessed 9 events and lost 1 chunks!\n\nCheck IO/CPU overload!\n\n",
          "Warning:\n3 out of order events recorded.\n", "Failed to open /x, continuing without symbols\n"})
        for (size_t at = 0; at <= text.size(); ++at)
            expect_read({{std::string(text).insert(at, message), "e a 7/7 g@/b;f@/a(a.c:3) 2 2"}});

    diagnostics messages;
    read_request request = full_request();
    request.messages = &messages;
    EXPECT_EQ(
        outcome_of(read_script,
                   sample + " instruction trace error type 1 time 1.500000000 code 7: Overflow\n" + sample,
                   request),
        "e a 7/7 g@/b;f@/a(a.c:3) 2 2");
    ASSERT_EQ(messages.messages().size(), 1U);
    EXPECT_TRUE(
        messages.messages()[0].text.ends_with("samples are missing; perf says \"instruction trace errors\""));
    EXPECT_EQ(outcome_of(read_script, "e:\n\t1 f/x with build id 12 not found, continuing without symbols\n"),
              "in:2: one of perf's messages has landed in this line; save its output without 2>&1");
}

TEST(script_reader, counts_neither_a_deferred_chain_nor_a_made_up_time) {
    const std::string text =
        "a 7 1.000000: e:\n" + frame(1, "f (/a)") + frame(0xb06, "(cookie) ([unknown])") + "\n";
    const std::string half = "a 7 1.500000: DEFERRED CALLCHAIN [cookie: b06]\n" + frame(2, "g (/a)") + "\n";
    expect_read({{text, "e a 7/7 f@/a 1 1"},
                 {text + half,
                  "in:5: the call chains come in two halves; print them without --no-merge-callchains"}});
    const profile flat =
        read_bytes(read_script, text + half + "a 7 3.000000: e:\na 7 18446744069.414584: e:\n", {});
    EXPECT_EQ(spell(flat), "e a ? 2 2\ne a f@/a 1 1");
    EXPECT_EQ(flat.inputs[input_id{}].duration_ns, 2'000'000'000U);
}

TEST(script_reader, tells_chains_apart_that_differ_in_one_byte) {
    std::string text;
    size_t names = 0;
    for (size_t size = 1; size < 100; ++size)
        for (size_t at = 0; at < size; ++at, ++names)
            text += "e:\n" + frame(1, "f") + frame(2, std::string(size, 'n').replace(at, 1, "m")) + "\n";
    EXPECT_EQ(read_bytes(read_script, text).stacks.size(), names);
}

TEST(script_reader, gives_a_sample_to_the_function_that_holds_inlined_code) {
    const std::string sample = "e:\n" + frame(1, "in (inlined)") + frame(1, "f (/a)") + frame(2, "mid") +
                               "  m.h:2 (inlined)\n" + frame(2, "g (/b)") + frame(3, "lone (inlined)");
    expect_read({{sample, "e lone;g@/b;mid@/b(m.h:2);f@/a 1 1"},
                 {"e:\n" + frame(1, "copy (inlined)") + frame(2, "g (/b)"), "e g@/b;copy 1 1"}});
    read_request request = full_request();
    request.wants_inlined = true;
    EXPECT_EQ(outcome_of(read_script, sample, request), "e lone;g@/b;mid@/b(m.h:2);f@/a;in@/a 1 1");
}

TEST(script_reader, resolves_bare_addresses_through_mappings) {
    const std::string records =
        "    7 PERF_RECORD_COMM exec: a:7/7\n"
        "    7 PERF_RECORD_MMAP2 7/7: [0x401000(0x1000) @ 0x2000 fe:00 1 2]: r-xp /a\n"
        "    7 PERF_RECORD_FORK(7:8):(7:7)\n"
        "    7 PERF_RECORD_NAMESPACES 7/7 - nr_namespaces: 7\n\t\t[0/net: 4/0xf0000000]\n"
        "PERF_RECORD_FINISHED_ROUND\n";
    expect_read({
        {records + "    8 e:            401138\n", "e /a 7/8 0x2138@/a 1 1"},
        {records + "          worker     8 e:            401138\n", "e worker 7/8 0x2138@/a 1 1"},
        {records + "    8 e:            401138 f (/a)\n", "e 8/8 f@/a 1 1"},
    });
}

TEST(script_reader, says_what_is_wrong_and_where) {
    const std::string sample = "a 1 1.000000: e:            401138 f (/a)\n";
    expect_read({
        {sample + "Warning:\nMind the gap.\n", "in:3: \"Mind the gap.\" is neither a sample nor a frame"},
        {"$ perf script\n" + sample, "in:1: \"$ perf script\" is neither a sample nor a frame"},
        {sample + "12 lost chunks\n", "in:2: \"12 lost chunks\" is neither a sample nor a frame"},
        {"1.000000: e:\n\t   WEIRD\n", "in:2: \"WEIRD\" is neither a sample nor a frame"},
        {"1.000000: e:\n1 f (/a)\na bad line\n", "in:3: \"a bad line\" is neither a sample nor a frame"},
        {"1.000000: e:\n1 f (/a)\n\n2 g (/a)\n", "in:4: the frame \"2 g (/a)\" belongs to no sample"},
        {sample + "1.000000: e: xyz f (/a)\n",
         "in:2: \"1.000000: e: xyz f (/a)\" is neither a sample nor a frame"},
        {"1.000000: sys:write: text=1\n2\n",
         "in:2: \"2\" is neither a sample nor a frame; if a tracepoint's text has "
         "several lines, leave it out with perf script -F -trace"},
        {"PERF_RECORD_FORK(7:8\n", "in:1: broken PERF_RECORD_FORK: expected \"):(\" at the end of the line"},
        {"PERF_RECORD_EXIT(7:7):(1:1)\n", "in: the input has no samples"},
    });
}

TEST(script_reader, leaves_folded_stacks_and_prose_alone) {
    for (const char* text :
         {"add 5\n", "face;beef 3\n", "Thread 1: main;f 5\n", "main: 5\n", "Thread 1.5: run 5\n",
          "a;b 1.5: c;d 7\n", "main                  123\n", "Note: hello\n", "{\"a\": 1}\n",
          "a line of text\n", "           401138\n", "1a2b 3c4d\n", "fa73bc9 Give the figures\n",
          "0000000000401000 T main\n", "    113e:\t48 83 c0 01 \tadd $0x1,%rax\n",
          "  40112a: 55   \tpushq %rbp\n", "   a:\t48 89 e5\tmov\n",
          "4409  1139:\tb8 00\tmov $0x0,%eax\n4414  113e:\tc3\tret\n", "0000000000001139 <burn>:\n"})
        EXPECT_FALSE(is_script(text)) << text;
}

TEST(script_reader, selects_by_time_and_describes_the_recording) {
    const char* text = "# cmdline : perf record a\n# arch : x86_64\n"
                       "# event : name = e, , { sample_period, sample_freq } = 499, freq = 1, task = 1\n"
                       "old 1 10.000000: 1 e:\nold 1 11.000000: 2 e:\nnew 1 12.000000: 4 e:\n";
    read_request request = full_request();
    request.time = time_window{1'000'000'000, 2'000'000'000};
    const profile read = read_bytes(read_script, text, request);
    EXPECT_EQ(spell(read), "e old 1/1 ? 1 2");
    const input& facts = read.inputs[input_id{}];
    EXPECT_EQ(facts.command, "perf record a");
    EXPECT_EQ(facts.duration_ns, 2'000'000'000U);
    EXPECT_EQ(facts.events.at(0).rate, "499 Hz");
    EXPECT_EQ(facts.events.at(0).samples, 3U);
    EXPECT_EQ(facts.thread_names.at(1), "new");
    EXPECT_EQ(outcome_of(read_script, "a 1 e:\n", request),
              "in:1: --time needs the time of each sample: add the field with perf script -F +time");
}

TEST(script_reader, keeps_samples_whole_across_chunks) {
    const std::string name(200, 'n');
    const std::string chain = frame(1, "f (/a)") + "  a.c:3\n" + frame(2, name + " (/a)") + "\n";
    for (const std::string start : {"1.000000: samples:\n", "samples:\n", "\n"}) {
        std::mt19937 random(1);
        std::string text;
        size_t count = 0;
        for (; text.size() < 3 * text::chunk_size; ++count)
            text.append(start).append(chain).append(random() % 40, '\n');
        for (const unsigned threads : {1, 3})
            EXPECT_EQ(outcome_of(read_script, text, full_request(threads)),
                      fmt::format("samples {0}@/a;f@/a(a.c:3) {1} {1}", name, count));
    }
}

} // namespace
} // namespace opsift::testing
