// What an archive holds, and what it must not. Whatever is private here has "secret" in its name.
#include "libutil++/files/file.h"
#include "libutil++/formatting.h"
#include "testsuite/support/demo_session.h"
#include "testsuite/support/perf_builder.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;

constexpr u64 start = 0x400000;
constexpr u64 jit = 0x7e0000000000;
constexpr u64 kernel = 0xffffffff81000000;

class archive : public demo_session {
protected:
    archive() {
        shell("mkdir -p root/bin && cp demo root/bin && cp libmix.so root/bin/secret-program");
        folder.write("root/tmp/perf-7.map", "7e0000000010 20 compiled\n");
        folder.write("root/tmp/perf-9.map", "7e0000000010 20 secret_method\n");
        folder.write("root/proc/kallsyms", "ffffffff81000000 T _text\nffffffff81000100 T schedule\n"
                                           "ffffffff81000200 T _etext\n");
    }

    std::string shell(const std::string& command) const { return output_of(folder, command); }
    u64 at(const char* function) const { return start + app.offset_of(function) + 1; }

    // 9 runs a secret program, and its child 7 goes on with it for a while before it becomes the demo.
    perf_builder two_programs(std::endian order = std::endian::little) const {
        perf_builder data({{.is_frequency = true}}, order);
        data.text_feature(8, "Fast CPU").build_id("/bin/secret-other", std::string(40, 'a'));
        data.kernel(kernel)
            .exec(9, "secret-name")
            .map({.pid = 9, .start = start, .path = "/bin/secret-program"});
        data.map({.pid = 9, .start = jit, .path = "//anon"});
        data.sample({.pid = 9, .ip = jit + 0x14, .period = 7}, 2).fork(9, 7).sample({.pid = 7, .ip = start});
        data.at(2'000'000'000)
            .exec(7, "demo")
            .thread(7, 8)
            .map({.pid = 7, .start = start, .path = "/bin/demo"});
        data.map({.pid = 7, .start = 0x9000000, .path = "/home/secret.db", .is_executable = false});
        data.map({.pid = 7, .start = jit, .path = "//anon"});
        data.sample({.pid = 7, .ip = at("hot"), .callers = {at("main")}}, 6).finish_round();
        data.record(2, 0, data.writer().put(100).put(5).str());
        data.at(3'000'000'000).sample({.pid = 7, .ip = at("cold"), .tid = 8}, 3);
        data.sample({.pid = 7, .ip = jit + 0x14, .callers = {at("main")}}, 2);
        data.sample({.pid = 7, .ip = kernel + 0x110, .is_kernel = true});
        data.at(5'000'000'000).sample({.pid = 9, .ip = start});
        return data;
    }

    // Archives the input into `out`, which must hold nothing secret and give the same reports.
    void expect_same(const std::string& input, const std::string& selection,
                     std::initializer_list<const char*> reports = {"-l", "--format=folded"}) const {
        SCOPED_TRACE(input + " " + selection);
        shell(fmt::format("rm -rf out && oparchive --root root -o out {} {}", input, selection));
        EXPECT_EQ(shell("find out -name '*secret*'; find out -type f -exec gzip -cdf {} + | { grep -ai "
                        "secret || :; }"),
                  "");
        const std::string without_name = " | sed 's/^Input: [^ ]*//'";
        for (const char* words : reports)
            EXPECT_EQ(opreport(fmt::format("{} archive:out", words) + without_name),
                      opreport(fmt::format("{} --root root {} {}", words, input, selection) + without_name))
                << words;
    }

    std::string excerpt() const { return read_file(folder / "out/var/lib/opsift/input-0001"); }
};

TEST_F(archive, of_a_recording_in_any_container_has_only_the_selected_program) {
    folder.write("file", two_programs().file());
    folder.write("pipe", two_programs().pipe());
    folder.write("zstd", two_programs().compress().file());
    folder.write("swapped", two_programs(std::endian::big).file());
    perf_builder parts = two_programs();
    folder.write("threads/data.0", parts.take_records());
    folder.write("threads/data", parts.finish_round().file());
    folder.write("threads/kcore_dir/kcore", "secret");
    shell("gzip < file > gzipped");
    for (const char* input : {"pipe", "zstd", "swapped", "threads", "gzipped", "file"})
        expect_same(input, "image:/bin/demo",
                    {"-l --separate=tid", "--format=folded", "--format=folded --time=1.5-2.5"});
    EXPECT_EQ(opreport("--format=folded --weight=samples out"),
              "demo;cold 3\ndemo;main;compiled 2\ndemo;main;hot 6\ndemo;schedule 1\n");
    EXPECT_THAT(opreport("out"), HasSubstr("16 samples, 5 lost"));
    EXPECT_EQ(shell("oparchive out -o again && diff -r out again"), "");
}

TEST_F(archive, follows_every_axis_of_a_specification) {
    folder.write("in.data", two_programs().file());
    for (const char* selection : {"tid:8", "comm:demo", "lib-image:/proc/kallsyms", "/bin/demo -x"})
        expect_same("in.data", selection);
    EXPECT_EQ(shell("cd out && find . -type f | sort"),
              "./bin/demo\n./var/lib/opsift-totals/input-0001\n./var/lib/opsift/input-0001\n");
}

TEST_F(archive, keeps_what_a_child_inherited_and_nothing_later) {
    perf_builder data;
    data.exec(5, "demo").map({.pid = 5, .start = start, .path = "/bin/demo"}).fork(5, 6).fork(6, 7);
    data.map({.pid = 5, .start = jit, .path = "/bin/secret-program"}).rename(6, 6, "secret");
    data.sample({.pid = 5, .ip = jit}).sample({.pid = 7, .ip = at("hot")}, 2);
    folder.write("in.data", data.file());
    expect_same("in.data", "tgid:7", {"-l --separate=comm"});
    EXPECT_EQ(opreport("--format=folded out"), "demo;hot 2\n");
}

TEST_F(archive, keeps_the_switches_and_tracepoints_of_the_selected_processes) {
    perf_builder data({{.name = "sched:sched_wakeup", .fields = usual_fields | with_raw, .type = 2}});
    for (const i32 pid : {7, 9})
        data.exec(pid, "demo")
            .map({.pid = pid, .start = start, .path = "/bin/demo"})
            .sample({.pid = pid, .ip = at("hot")});
    const auto switch_of = [&](u32 pid) {
        return data.writer()
            .put32(14)
            .put(0, 2)
            .put(40, 2)
            .put32(pid)
            .put32(pid)
            .put(2'000'000'000)
            .put(0)
            .put(100)
            .str();
    };
    folder.write("in.data", data.raw(switch_of(7)).raw(switch_of(9)).file());
    expect_same("in.data", "tgid:7");
    EXPECT_NE(excerpt().find(switch_of(7)), std::string::npos);
    EXPECT_EQ(excerpt().find(switch_of(9)), std::string::npos);
}

TEST_F(archive, has_no_name_for_another_task_in_a_tracepoint) {
    const std::string format = "name: sched_switch\nID: 7\nformat:\n"
                               "\tfield:char prev_comm[8];\toffset:0;\tsize:8;\tsigned:0;\n"
                               "\tfield:pid_t prev_pid;\toffset:8;\tsize:4;\tsigned:1;\n"
                               "\tfield:__data_loc char[] next_comm;\toffset:12;\tsize:4;\tsigned:0;\n"
                               "\tfield:pid_t next_pid;\toffset:16;\tsize:4;\tsigned:1;\n";
    byte_writer tracing;
    const auto text = [&](std::string_view name) -> byte_writer& { return tracing.bytes(name).put(0, 1); };
    text("\027\010Dtracing0.6").put(0, 1).put(8, 1).put32(4096);
    text("header_page").put(0);
    text("header_event").put(0).put32(0).put32(1);
    text("sched").put32(1).put(format.size()).bytes(format).put32(0).put32(0).put(9).bytes("9 secret\n");
    const auto fields = [](std::string_view next) {
        return byte_writer().padded("demo").put32(7).put32(8 << 16 | 20).put32(9).padded(next).str();
    };
    perf_builder data({{.name = "", .fields = usual_fields | with_raw, .type = 2, .config = 7}});
    data.record(66, 0, data.writer().put32(tracing.str().size()).put32(0).str()).raw(tracing.str());
    folder.write("in.data", data.sample({.pid = 7, .raw = fields("secret")}).pipe());
    expect_same("in.data", "event:sched:sched_switch");
    EXPECT_NE(excerpt().find(fields("?")), std::string::npos);

    const auto lines = [](std::string_view other) {
        return fmt::format(
            "a b 7 1.0: sched:sched_switch: prev_comm=a b prev_pid=7 ==> next_comm={0} next_pid=9\n"
            "a b 7 1.1: sched:sched_switch: a b:7 [120] S ==> {0}:9 [120]\n"
            "a b 7 1.2: sched:sched_wakeup: {0}:9 [120] CPU:001\n",
            other);
    };
    folder.write("in.txt", lines("secret: x"));
    expect_same("in.txt", "", {"--format=csv"});
    EXPECT_EQ(excerpt(), lines("?"));
}

TEST_F(archive, keeps_what_perf_said_of_losses) {
    folder.write("in.txt",
                 "p 1 1.0: 1 cycles: 10 f (/p)\n instruction trace error type 1 time 1.1 code 7: Overflow\n");
    expect_same("in.txt", "");
    EXPECT_THAT(run(folder, "opreport out").err, HasSubstr("samples are missing"));
}

TEST_F(archive, group_reads_stand_for_the_same_periods_without_the_samples_between) {
    const u64 fields = usual_fields | with_read;
    perf_builder data({{.name = "a", .fields = fields}, {.name = "b", .fields = fields}});
    data.exec(7, "demo").map({.pid = 7, .start = start, .path = "/bin/demo"});
    data.sample({.pid = 7, .ip = at("hot"), .totals = {10, 4}});
    data.sample({.pid = 7, .ip = at("hot"), .tid = 8, .totals = {1000, 400}});
    data.sample({.pid = 7, .ip = at("cold"), .totals = {1030, 402}});
    folder.write("in.data", data.file());
    expect_same("in.data", "tid:7", {"-l --format=csv"});
    expect_same("in.data", "tid:7 event:b");
    EXPECT_EQ(opreport("--format=folded out"), "demo;cold 2\ndemo;hot 4\n");
}

TEST_F(archive, has_no_word_that_a_false_frame_pointer_took_from_the_stack) {
    perf_builder data;
    data.exec(7, "demo").map({.pid = 7, .start = start, .path = "/bin/demo"});
    folder.write("in.data",
                 data.sample({.pid = 7, .ip = at("hot"), .callers = {at("main"), 0x746572636573}}).file());
    EXPECT_EQ(shell("grep -ao secret in.data"), "secret\n");
    expect_same("in.data", "");
}

#ifdef __x86_64__
TEST_F(archive, has_unwound_stacks_in_place_of_registers_and_stack_memory) {
    perf_builder data({{.fields = usual_fields | with_registers | with_stack, .register_mask = 1 | 3 << 7}});
    data.exec(7, "demo").map({.pid = 7, .start = start, .path = "/bin/demo"});
    // At its first instruction, a function has its return address on top of the stack.
    data.sample({.pid = 7,
                 .ip = at("hot") - 1,
                 .registers = {0x746572636573, 0x7000, at("hot") - 1},
                 .stack = byte_writer().put(at("main")).put(0).padded("TOKEN=secret").str()});
    folder.write("in.data", data.file());
    EXPECT_EQ(shell("grep -ao secret in.data"), "secret\nsecret\n");
    expect_same("in.data", "");
    EXPECT_EQ(opreport("--format=folded out"), "demo;main;hot 1\n");
}
#endif

TEST_F(archive, perf_reads_the_recording_in_it) {
    if (run(folder, "perf --version").status != 0)
        GTEST_SKIP() << "perf is not installed";
    perf_builder data({perf_event{.attribute_size = 144}}, std::endian::little);
    data.exec(7, "demo").thread(7, 8).map({.pid = 7, .start = start, .path = "/bin/demo"});
    folder.write(
        "in.data",
        data.sample({.pid = 7, .ip = at("hot")}).sample({.pid = 7, .ip = at("cold"), .tid = 8}, 3).pipe());
    shell("oparchive --root root -o out in.data tid:8");
    EXPECT_EQ(shell("perf script -i out/var/lib/opsift/input-0001 --symfs out -G -F comm,tid,ip,sym | "
                    "awk '{print $1, $2, $4}'"),
              "demo 8 cold\ndemo 8 cold\ndemo 8 cold\n");
}

TEST_F(archive, of_script_text_has_no_registers_and_no_other_process) {
    folder.write(
        "named",
        "# cmdline : perf record -a\n# secret : note\n"
        "secret 9/9 1.0: 10 cycles:\n\t1130 secret_leaf+0x1 (/bin/secret)\n\n"
        "demo 7/7 2.0: 20 cycles:\n\t1130 leaf+0x1 (/bin/app)\n  app.c:3\n\t1250 top+0x5 (/bin/app)\n"
        " ABI:2    AX:0x5ec2e7 \n\n"
        "secret 9/9 2.1: PERF_RECORD_SWITCH OUT\ndemo 7/7 2.2: PERF_RECORD_SWITCH OUT\n"
        "demo 7/7 3.0: 20 cycles: 1240 top+0x1 (/bin/app) ABI:2    AX:0x5ec2e7    R8:0x5ec2e7\n");
    expect_same("named", "comm:demo", {"-lg", "--format=folded", "--format=folded --time=1.5-"});
    EXPECT_EQ(excerpt(),
              "# cmdline : perf record -a\n"
              "demo 7/7 2.0: 20 cycles:\n\t1130 leaf+0x1 (/bin/app)\n  app.c:3\n\t1250 top+0x5 (/bin/app)\n\n"
              "demo 7/7 2.2: PERF_RECORD_SWITCH OUT\ndemo 7/7 3.0: 20 cycles: 1240 top+0x1 (/bin/app)\n");

    folder.write(
        "placed",
        fmt::format("secret 9/9 1.0: PERF_RECORD_MMAP2 9/9: [0x400000(0x9000) @ 0 fe:00 1 0]: r-xp "
                    "/bin/secret-program\n"
                    "demo 7/7 1.1: PERF_RECORD_MMAP2 7/7: [0x400000(0x9000) @ 0 fe:00 2 0]: r-xp /bin/demo\n"
                    "secret 9/9 1.2: 10 cycles: {0:16x}\ndemo 7/7 1.3: 10 cycles: {0:16x}\n",
                    at("hot")));
    expect_same("placed", "lib-image:/bin/demo");
    EXPECT_EQ(opreport("--format=folded out"), "demo;hot 1\n");
}

TEST_F(archive, of_a_dump_has_no_raw_bytes_and_no_other_process) {
    std::string dump;
    for (const auto& [pid, path] : {std::pair(9, "/bin/secret-program"), {7, "/bin/demo"}})
        dump += fmt::format(
            "{0}000 0x1 [0x78]: PERF_RECORD_MMAP2 {0}/{0}: [0x400000(0x9000) @ 0 fe:00 {0} 2]: r-xp {1}\n\n"
            "0x5f8@perf.data [0x30]: event: 9\n.\n. ... raw event: size 48 bytes\n"
            ".  0000:  73 65 63 72 65 74 00 00  secret..\n\n"
            "{0}001 0x2 [0x30]: PERF_RECORD_SAMPLE(IP, 0x2): {0}/{0}: {2:#x} period: 10 addr: 0\n"
            "... FP chain: nr:2\n.....  0: {2:016x}\n.....  1: {3:016x}\n"
            "... user regs: mask 0x1 ABI 64-bit\n.... AX    0x5ec2e7\n... ustack: size 8, offset 0x8\n",
            pid, path, at("hot"), at("main"));
    folder.write("dump", dump + "\ncycles stats:\n  SAMPLE events: 2\n");
    expect_same("dump", "tgid:7 event:cycles");
    EXPECT_EQ(opreport("--format=folded out"), "demo;main;hot 1\n");
    EXPECT_EQ(excerpt().find("5ec2e7"), std::string::npos);
}

TEST_F(archive, of_inputs_with_their_own_names_has_only_the_selected_names) {
    folder.write("folded", "# secret\nmain;secret 2.25\nmain;read;schedule_[k] 3\n");
    expect_same("folded", "lib-image:/proc/kallsyms");
    EXPECT_EQ(excerpt(), "main;read;schedule_[k] 3\n");

    folder.write("in.data", two_programs().file());
    opreport("--root root --format=pprof --separate=tid --label note=secret -o pprof in.data");
    for (const char* selection : {"tid:8", "image:/bin/demo"})
        expect_same("pprof", selection, {"-lg --separate=tid", "--format=folded"});

    folder.write(
        "run.atp",
        "TraceFileVersion=3.2\nApplication=app\nEnvVar=TOKEN=secret\n"
        "=====ocl API Trace Output=====\n1\n1\n0 = clSecret ( 1 )\n2\n1\n0 = clA ( \"secret\" )\n"
        "=====ocl Timestamp Output=====\n1\n1\n7 clSecret 100 130\n2\n1\n7 clA 2000000100 2000000105\n"
        "=====Perfmarker Output=====\nsecret\n");
    folder.write("run.st",
                 "=====ocl Stack Trace Output=====\n1\n1\nclSecret\tf\t1\n2\n1\nclA\tmain\t5\ta.c\n");
    expect_same("run.atp", "tid:2", {"-l", "--format=folded --time=1-"});
    EXPECT_EQ(opreport("--format=folded out"), "app;main;clA 5\n");
}

TEST_F(archive, leaves_out_an_input_of_which_nothing_is_selected) {
    folder.write("one", "secret 9/9 1.0: 10 cycles: 1130 f (/secret)\n");
    folder.write("two", "demo 7/7 1.0: 10 cycles: 1130 g (/demo)\n");
    expect_same("one two", "comm:demo", {"--format=folded"});
}

TEST_F(archive, takes_files_by_their_content) {
    folder.write("root/private", "secret\n");
    folder.write("root/tmp/perf-7.map", "the secret\nof a user\n");
    folder.write("root/proc/kallsyms", "secret\n");
    perf_builder data = two_programs();
    data.map({.pid = 7, .start = 0x1000, .length = 0x1000, .path = "/private"})
        .sample({.pid = 7, .ip = 0x1000});
    folder.write("in.data", data.file());
    expect_same("in.data", "image:/bin/demo", {});

    session.add({.app = folder / "root/private", .entries = {{0, 1}}});
    session.add_file("stats/total_samples", "1");
    shell("ln -s $PWD/root/private oprofile_data/samples/operf.log && ln -s $PWD/root/private "
          "oprofile_data/samples/current/stats/lost_all && oparchive -o of-session");
    EXPECT_EQ(shell("find of-session -type f -printf '%f\\n' | LC_ALL=C sort"),
              "CYCLES.1000.0.all.all.all\nabi\ntotal_samples\n");
}

TEST_F(archive, is_no_more_readable_than_what_it_was_made_from) {
    folder.write("in.data", two_programs().file());
    folder.write("open", "main 1\n");
    folder.write("closed", "main 2\n");
    folder.write("kernel", "p 1 1.0: 1 cycles: ffffffff81000110 schedule ([kernel.kallsyms])\n");
    shell("umask 022 && chmod 644 in.data open kernel root/proc/kallsyms && chmod 600 closed && chmod 755 "
          "root root/bin "
          "root/bin/demo && chmod 700 root/tmp && oparchive --root root -o out in.data open closed kernel");
    EXPECT_EQ(shell("cd out && stat -c %a bin bin/demo tmp proc/kallsyms var/lib/opsift/*"),
              "755\n755\n700\n600\n600\n644\n600\n600\n");
}

TEST_F(archive, refuses_a_folder_that_holds_another_profile) {
    add_usual_samples();
    folder.write("in.data", two_programs().file());
    folder.write("in.folded", "main 1\n");
    const session_builder other(folder, "other");
    other.add({.app = app.path(), .entries = {{0, 1}}});
    shell("for i in 1 2; do oparchive --root root in.data -o recorded && oparchive -o sampled || exit; done");
    const std::string contents = "find . -type f -exec cksum {} + | sort";
    const std::string before = shell(contents);
    for (const char* words :
         {"in.folded -o recorded", "-o recorded", "--root root in.data tid:8 -o recorded",
          "in.folded -o sampled", "other -o sampled", "-x -o sampled", "in.folded -o other"}) {
        const outcome result = run(folder, std::string("oparchive ") + words);
        EXPECT_EQ(result.status, 1) << words;
        EXPECT_THAT(result.err, HasSubstr("holds another profile")) << words;
    }
    EXPECT_EQ(shell(contents), before);
}

TEST_F(archive, lists_names_without_control_bytes) {
    shell("cp demo root/bin/$'a\\e[2J\\nb'");
    perf_builder data;
    data.map({.start = start, .path = "/bin/a\033[2J\nb"}).sample({.ip = at("hot")});
    folder.write("in.data", data.file());
    const outcome result = run(folder, "oparchive --root root -l -o out in.data");
    EXPECT_THAT(result.out, ::testing::MatchesRegex("[^\033\n]*/root/bin/a[^\033\n]*b\nin.data\n"));
    EXPECT_THAT(result.err, HasSubstr("--output-directory has no effect"));
}

} // namespace
} // namespace opsift::testing
