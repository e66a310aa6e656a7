// Names come only from the file that ran: rebuilt programs, several files at one path, roots and containers.
#include "libutil++/files/file.h"
#include "libutil++/files/file_status.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/run.h"
#include "testsuite/support/session_builder.h"

#include <gmock/gmock.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>

namespace opsift::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr u64 base = 0x550000000000;
constexpr u64 jit_base = 0x7000000;
constexpr i32 no_such_pid = 0x7000001; // above the kernel's limit
// File times move in ticks of up to 10 ms.
constexpr std::string_view later = "sleep 0.05; ";

// Writes the process's map, $map, for as long as the shell runs. $r makes a report.
std::string jit_map_commands(i32 pid) {
    return fmt::format("map=/tmp/perf-{}.map; trap 'rm $map' EXIT; echo '{:x} 10 compiled' >$map; "
                       "r='opreport --format=folded'; ",
                       pid, jit_base);
}

// Two builds, of which the second has `wrong` where the first has `hot`. The first is at app/p.
class which_file : public ::testing::Test {
protected:
    which_file() {
        shell("mkdir app && cp v1 app/p");
        data.text_feature(3, std::string(trim(read_file("/proc/sys/kernel/hostname"))));
    }

    void shell(const std::string& command) const { output_of(folder, command); }
    void shell_later(const std::string& command) const { shell(std::string(later) + command); }
    file_identity identity_of(std::string_view name) const {
        return status_of(folder / name).value().identity;
    }
    bool has_plain_inodes() const { return status_of(v1.path()).value().has_plain_inode; }

    void run_program(const file_identity& file, size_t samples = 1, i32 pid = no_such_pid) {
        data.exec(pid, "p").map({.pid = pid, .start = base, .path = path, .file = file});
        data.sample({.pid = pid, .ip = base + v1.offset_of("hot")}, samples);
    }

    void save() const { folder.write("perf.data", data.file()); }

    void record() {
        run_program(identity_of("app/p"));
        save();
    }

    std::string report(const std::string& words = "", const std::string& before = "") const {
        const outcome result = run(folder, before + "opreport --format=folded " + words);
        return result.out + result.err;
    }

    bool works_within(const std::string& limit) const {
        folder.write("small", "main 1\n");
        return run(folder, "(ulimit " + limit + "; opreport --format=folded --jobs=1 small) || :").out ==
               "main 1\n";
    }

    static void expect_withheld(const std::string& text, const std::string& reason) {
        EXPECT_THAT(text, AllOf(::testing::StartsWith("p;[p] 1\nwarning: "), HasSubstr(reason),
                                HasSubstr("--trust-binaries")));
        EXPECT_EQ(std::ranges::count(text, '\n'), 2) << text;
    }

    scratch folder;
    test_program v1{folder, "v1", "void hot(void) {}\nint main(void) { hot(); }\n",
                    "-Wl,--build-id=0x11111111"};
    test_program v2{folder, "v2", "void wrong(void) {}\nint main(void) { wrong(); }\n",
                    "-Wl,--build-id=0x22222222"};
    std::string path = folder / "app/p";
    perf_builder data;
};

TEST_F(which_file, a_program_that_was_written_over_gives_no_names) {
    record();
    folder.write("pipe.data", data.pipe());
    EXPECT_EQ(report(), "p;hot 1\n");
    shell_later("cp v2 app/p");
    for (const char* input : {"perf.data", "pipe.data", "--input - <perf.data"})
        expect_withheld(report(input), "has been modified");
    EXPECT_EQ(report("--trust-binaries"), "p;wrong 1\n");
}

TEST_F(which_file, an_older_file_that_was_moved_there_gives_no_names) {
    record();
    shell_later("mv v2 app/p");
    expect_withheld(report(), "is not the file that was recorded");
    if (has_plain_inodes())
        expect_withheld(report("--input -", "cat perf.data | "), "is not the file that was recorded");
}

TEST_F(which_file, text_with_mappings_is_checked_too) {
    const file_identity file = identity_of("app/p");
    const std::string mapping =
        fmt::format("PERF_RECORD_MMAP2 7/7: [{:#x}(0x100000) @ 0 {:02x}:{:02x} {} {}]: r-xp {}\n", base,
                    major(file.device), minor(file.device), file.inode, file.generation, path);
    const u64 address = base + v1.offset_of("hot");
    folder.write("script.txt", fmt::format("p 7/7 1.0: {}p 7/7 1.1: 1 cpu-clock: {:x}\n", mapping, address));
    folder.write("dump.txt",
                 fmt::format("1 0x10 [0x70]: {}2 0x80 [0x28]: PERF_RECORD_SAMPLE(IP, 0x2): 7/7: {:#x} "
                             "period: 1 addr: 0\n",
                             mapping, address));
    for (const char* input : {"script.txt", "dump.txt"})
        EXPECT_EQ(report(input), "p;hot 1\n");
    shell_later("cp v2 app/p");
    for (const char* input : {"script.txt", "dump.txt"})
        expect_withheld(report(input), "has been modified");

    // Another machine's inodes say nothing of this one's.
    shell("sed -i '1i # hostname : some other machine' script.txt dump.txt; cp v1 copy; mv copy app/p");
    for (const char* input : {"script.txt", "dump.txt"})
        EXPECT_EQ(report(input), "p;hot 1\n");
}

TEST_F(which_file, what_is_done_to_the_recording_is_no_evidence) {
    record();
    shell_later("cp perf.data copy.data; touch -d 2001-01-01 perf.data; chmod 700 app/p; ln app/p link");
    EXPECT_EQ(report("perf.data copy.data"), "p;hot 2\n");
}

TEST_F(which_file, another_machines_inodes_are_no_evidence) {
    data.text_feature(3, "some other machine");
    run_program(identity_of("v2"));
    save();
    shell_later("touch app/p");
    EXPECT_EQ(report(), "p;hot 1\n");
}

TEST_F(which_file, the_generation_that_perf_inject_makes_up_is_no_evidence) {
    shell("cp v1 jitted-7-1.so");
    path = folder / "jitted-7-1.so";
    file_identity file = identity_of("jitted-7-1.so");
    file.generation = 1;
    run_program(file);
    save();
    EXPECT_EQ(report(), "jitted-7-1.so;hot 1\n");
}

TEST_F(which_file, a_build_id_outweighs_inodes) {
    data.build_id(path, "11111111");
    record();
    shell_later("cp v1 copy; mv copy app/p");
    EXPECT_EQ(report(), "p;hot 1\n");
    shell("cp v2 app/p; mkdir old; cp v1 old/p");
    for (const char* words : {"", "--root /", "-p app"})
        EXPECT_THAT(report(words), AllOf(HasSubstr("build id 11111111"), HasSubstr("--image-path"),
                                         Not(HasSubstr("wrong"))));
    EXPECT_EQ(report("-p old"), "p;hot 1\n");
}

TEST_F(which_file, trust_takes_another_build_only_if_the_recorded_one_is_gone) {
    data.build_id(path, "11111111");
    record();
    shell("cp v2 app/p; mkdir -p old .debug/.build-id/11/111111; cp v1 old/p; cp v1 "
          ".debug/.build-id/11/111111/elf");
    EXPECT_EQ(report("--trust-binaries", "HOME=$PWD "), "p;hot 1\n");
    shell("rm -r .debug");
    EXPECT_EQ(report("--trust-binaries -p old"), "p;hot 1\n");
    const std::string text = report("--trust-binaries");
    EXPECT_THAT(text, AllOf(::testing::StartsWith("p;wrong 1\nwarning: "), HasSubstr("build id 11111111"),
                            HasSubstr("has 22222222"), HasSubstr("because of --trust-binaries")));
    EXPECT_EQ(std::ranges::count(text, '\n'), 2) << text;

    // Whoever opens the archive has not said that they trust it.
    shell("oparchive --trust-binaries -o packed");
    EXPECT_THAT(report("archive:packed"), ::testing::StartsWith("p;[p] 1\nwarning: "));
}

TEST_F(which_file, roots_and_image_paths_are_vouched_for) {
    record();
    shell_later("mkdir old; cp v1 old/p; cp v2 app/p");
    EXPECT_EQ(report("-p old"), "p;hot 1\n");
    EXPECT_EQ(report("-p ."), "p;hot 1\n");
    EXPECT_EQ(report("-p app"), "p;wrong 1\n");
    EXPECT_EQ(report("--root /"), "p;wrong 1\n");
}

TEST_F(which_file, no_program_uses_a_rebuilt_file) {
    record();
    shell_later("cp v2 app/p");
    EXPECT_THAT(run(folder, "opannotate -s; opannotate -a").out, Not(HasSubstr("wrong")));
    EXPECT_THAT(run(folder, "opannotate -s --trust-binaries").out, HasSubstr("wrong"));
    const outcome refused = run(folder, "opgprof");
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("gprof needs the build of " + path));
    EXPECT_EQ(run(folder, "opgprof --trust-binaries").status, 0);
    shell("oparchive -o packed; opimport --input perf.data --session-dir s; opreport --format=pprof -o "
          "p.pb.gz");
    for (const char* input : {"archive:packed", "--session-dir s", "p.pb.gz"})
        EXPECT_THAT(output_of(folder, fmt::format("opreport -ln {}", input)),
                    AllOf(HasSubstr("100.000"), Not(HasSubstr("wrong"))));
}

TEST_F(which_file, a_later_recording_lends_its_file_to_no_earlier_one) {
    record();
    shell_later("cp v2 app/p; mkdir old; cp v1 old/p; sleep 0.05");
    data = perf_builder();
    data.exec(1, "p").map({.start = base, .path = path, .file = identity_of("app/p")});
    folder.write("later.data", data.sample({.ip = base + v2.offset_of("main")}).file());
    for (const char* command : {"opannotate -a", "opannotate -s", "opreport -ldg"}) {
        const std::string both = output_of(folder, fmt::format("{} perf.data later.data", command));
        EXPECT_THAT(both, AllOf(HasSubstr("main"), Not(HasSubstr("<wrong>:")), Not(HasSubstr("v2.c:1")),
                                Not(HasSubstr("50.0000 :void wrong"))));
    }
    EXPECT_THAT(output_of(folder, "opannotate -a -p old perf.data later.data"), HasSubstr("<hot>:"));
}

TEST_F(which_file, a_sessions_time_withholds_names_of_callers_and_callees) {
    const session_builder session(folder);
    const u64 hot = v1.offset_of("hot");
    session.add({.app = path, .entries = {{hot, 1}}});
    session.add({.app = path, .callee = path, .entries = {{v1.offset_of("main") << 32 | hot, 1}}});
    EXPECT_THAT(output_of(folder, "opreport -cn"), HasSubstr("hot"));
    shell("cp v2 app/p; touch -d 2001-01-01 app/p");
    const outcome withheld = run(folder, "opreport -cn --session-dir oprofile_data");
    EXPECT_THAT(withheld.out, AllOf(HasSubstr("100.000"), Not(HasSubstr("wrong")), Not(HasSubstr("main"))));
    EXPECT_THAT(withheld.err, AllOf(HasSubstr("last modified time"), HasSubstr("--trust-binaries")));
    EXPECT_EQ(std::ranges::count(withheld.err, '\n'), 1);
    for (const char* option : {"--trust-binaries", "--root /", "-p app"}) {
        const outcome vouched = run(folder, fmt::format("opreport -ln {}", option));
        EXPECT_THAT(vouched.out, HasSubstr("wrong"));
        EXPECT_THAT(vouched.err, HasSubstr("last modified time"));
    }
}

TEST_F(which_file, the_table_of_build_ids_describes_the_file_mapped_last) {
    shell("mkdir old; mv app/p old; cp v2 app/p");
    run_program(identity_of("old/p"), 1);
    run_program(identity_of("app/p"), 2);
    data.build_id(path, "22222222");
    save();
    for (const char* options : {"", "--root /"})
        EXPECT_THAT(report(options), AllOf(HasSubstr("p;[p] 1\np;wrong 2\n"), HasSubstr("several files")));
    EXPECT_EQ(report("-p old"), "p;hot 1\np;wrong 2\n");
    EXPECT_THAT(output_of(folder, "opreport -ln --trust-binaries"),
                ::testing::MatchesRegex("3 +100.000 +wrong\n"));
}

// perf makes its file first, and reads build ids last.
class during_a_recording : public which_file {
protected:
    void SetUp() override {
        if (!has_plain_inodes() || status_of(path).value_or(file_status()).times.created == 0)
            GTEST_SKIP() << "the file system does not say when a file was made";
        shell_later("touch perf.data; sleep 0.05");
    }

    static u64 now() {
        return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    }

    void run_now(size_t samples) {
        data.at(now());
        run_program(identity_of("app/p"), samples);
    }

    void finish() {
        data.build_id(path, "22222222");
        shell_later(":");
        std::ofstream(folder / "perf.data", std::ios::binary) << data.file();
    }
};

TEST_F(during_a_recording, a_file_that_is_written_over_is_two) {
    run_now(1);
    shell_later("cp v2 app/p");
    run_now(2);
    finish();
    EXPECT_THAT(report(), AllOf(HasSubstr("p;[p] 1\np;wrong 2\n"), HasSubstr("has been modified")));
    const outcome both = run(folder, "oparchive -o both");
    EXPECT_EQ(both.status, 1);
    EXPECT_THAT(both.err, HasSubstr("for each process with tgid:"));
}

TEST_F(during_a_recording, the_build_id_of_a_replacement_does_not_count) {
    run_now(1);
    shell_later("mv v2 app/p");
    data.at(now()).exec(2, "sh");
    data.map({.pid = 2, .start = base, .path = "/sh"});
    finish();
    expect_withheld(report(), "is not the file that was recorded");
}

TEST_F(during_a_recording, a_jit_map_from_just_before_is_another_processs) {
    const i32 pid = no_such_pid + ::getpid();
    data.at(now()).exec(pid, "p").map({.pid = pid, .start = base, .path = path});
    data.map({.pid = pid, .start = jit_base, .path = "//anon"}).sample({.pid = pid, .ip = jit_base});
    finish();
    EXPECT_EQ(output_of(folder, jit_map_commands(pid) + "$r; touch -r app/p $map; $r"),
              "p;compiled 1\np;[anon] 1\n");
}

TEST_F(during_a_recording, a_file_that_is_built_and_then_run_keeps_its_names) {
    shell("cp v2 app/p");
    run_now(1);
    run_now(2);
    finish();
    EXPECT_EQ(report(), "p;wrong 3\n");
}

TEST_F(which_file, an_earlier_file_that_is_still_at_the_path_keeps_its_names) {
    run_program(identity_of("app/p"), 1);
    run_program(identity_of("v2"), 2);
    save();
    EXPECT_THAT(report(), HasSubstr("p;[p] 2\np;hot 1\n"));
    EXPECT_THAT(report("--root /"), HasSubstr("p;[p] 2\np;hot 1\n"));
}

TEST_F(which_file, generations_tell_files_apart_and_overlay_mounts_do_not) {
    run_program({makedev(8, 1), 50000, 1}, 1);
    run_program({makedev(8, 1), 50000, 2}, 2);
    run_program({makedev(8, 1), 50000, 0}, 4);
    save();
    EXPECT_THAT(report("--root /"), HasSubstr("p;[p] 1\np;hot 6\n"));
    data = perf_builder();
    run_program({makedev(0, 51), 50000}, 1);
    run_program({makedev(0, 52), 50000}, 2);
    save();
    EXPECT_EQ(report("--root /"), "p;hot 3\n");
}

TEST_F(which_file, stacks_are_not_unwound_by_another_files_rules) {
#ifndef __x86_64__
    GTEST_SKIP() << "the registers are those of x86-64";
#endif
    data = perf_builder({{.fields = usual_fields | with_registers | with_stack, .register_mask = 0x180}});
    const std::string stack = data.writer().put(base + v1.offset_of("main") + 1).put(0).str();
    const u64 hot = base + v1.offset_of("hot");
    for (const u64 inode : {50000, 50001}) {
        data.exec(1, "p").map({.start = base, .path = path, .file = {makedev(8, 1), inode}});
        data.sample({.ip = hot, .registers = {0x7000, hot}, .stack = stack});
        // So that the first sample is unwound before the second file is seen.
        data.finish_round().finish_round();
        for (int filler = 0; filler < 200 && inode == 50000; ++filler)
            data.record(200, 0, std::string(60000, '\0'));
    }
    save();
    EXPECT_THAT(report("--root /"), HasSubstr("p;[p] 1\np;main;hot 1\n"));
}

TEST_F(which_file, a_running_processs_program_need_not_be_mapped_first) {
    for (const auto& [pid, comm] : {std::pair(1, "p"), std::pair(2, "renamed")}) {
        data.rename(pid, pid, comm).map({.pid = pid, .start = 0x10000, .path = "/lib/libc.so.6"});
        if (pid == 1)
            data.map({.pid = pid, .start = 0x200000, .path = "/lib/addon.node"});
        data.map({.pid = pid, .start = base, .path = path});
        data.map({.pid = pid, .start = 2 * base, .path = "/lib/plugin"});
        data.sample({.pid = pid, .ip = base + v1.offset_of("hot")});
    }
    save();
    EXPECT_EQ(report(), "p;hot 2\n");
}

TEST_F(which_file, links_and_dots_do_not_lead_out_of_a_root) {
    path = "/bin/p";
    run_program({});
    save();
    shell("mkdir -p root/real root/other \"root$PWD\"; cp v1 root/real/p; cp v1 root/v2; cp v1 "
          "\"root$PWD/v2\"");
    for (const char* links : {"ln -s /real root/bin", "mkdir root/bin; ln -s ../../v2 root/bin/p",
                              "mkdir root/bin; ln -s \"$PWD/v2\" root/bin/p"}) {
        shell(fmt::format("rm -rf root/bin; {}", links));
        EXPECT_EQ(report("--root root"), "p;hot 1\n") << links;
    }
    shell("rm -r root/bin; ln -s bin root/bin; ln -s /real root/other/link");
    EXPECT_THAT(report("--root root"), HasSubstr("could not be found"));
    EXPECT_EQ(report("--root root -p /other"), "p;hot 1\n");
}

TEST_F(which_file, an_image_path_that_the_root_lacks_is_the_hosts) {
    record();
    shell("mkdir root");
    EXPECT_EQ(report("--root root -p app"), "p;hot 1\n");
    EXPECT_THAT(report("--root root -p nowhere"), HasSubstr("isn't a valid directory"));
}

// A process whose mounts put v2 at app/p and give it a /tmp/perf-1.map, for as long as a command runs.
class container : public which_file {
protected:
    void SetUp() override {
        if (run(folder, "unshare -rpfm mount --bind app app").status != 0)
            GTEST_SKIP() << "no namespaces";
        shell("mkdir inside; cp v2 inside/p; mkfifo ready hold");
    }

    // The command finds the pid in $pid.
    outcome beside(const std::string& setup, const std::string& command) const {
        folder.write("enter", "read pid rest </proc/self/stat; exec 3>ready 4<hold; " + setup +
                                  "; echo $pid >&3; read never <&4\n");
        return run(folder, "unshare -rpfm sh enter & exec 3<ready 4>hold; read pid <&3; " + command);
    }
};

TEST_F(container, its_binaries_are_found_while_it_runs) {
    const file_identity file = identity_of("inside/p");
    folder.write(
        "script.txt",
        fmt::format("p PID/PID 1.0: PERF_RECORD_MMAP2 PID/PID: [{:#x}(0x100000) @ 0 {:02x}:{:02x} {} 0]: "
                    "r-xp {}\np PID/PID 1.1: 1 cpu-clock: {:x}\n",
                    base, major(file.device), minor(file.device), file.inode, path,
                    base + v2.offset_of("wrong")));
    const outcome result = beside("mount --bind inside app",
                                  "sed -i \"s,PID/PID,$pid/$pid,g\" script.txt; "
                                  "opreport --format=folded script.txt; oparchive -o packed script.txt; "
                                  "opreport --format=folded --root /proc/$pid/root script.txt");
    EXPECT_EQ(result.out + result.err, "p;wrong 1\np;wrong 1\n");
    EXPECT_EQ(report("archive:packed"), "p;wrong 1\n");
}

TEST_F(container, a_session_in_it_is_read_there) {
    session_builder(folder, "inside/s").add({.app = v1.path(), .entries = {{v1.offset_of("hot"), 1}}});
    const outcome result =
        beside("mount --bind inside app", "opreport -ln --session-dir /proc/$pid/root$PWD/app/s");
    EXPECT_THAT(result.out, HasSubstr("hot"));
}

TEST_F(container, its_jit_map_goes_by_its_own_pid) {
    folder.write("script.txt",
                 "p PID 1.0: PERF_RECORD_MMAP2 PID/PID: [0x1000(0x1000) @ 0 00:00 0 0]: rwxp //anon\n"
                 "p PID 1.1: 1 cpu-clock: 1010\n");
    const outcome result = beside("mount -t tmpfs none /tmp && echo '1000 100 compiled' >/tmp/perf-1.map",
                                  "sed -i \"s,PID,$pid,g\" script.txt; opreport --format=folded script.txt");
    EXPECT_EQ(result.out + result.err, "p;compiled 1\n");
}

TEST_F(which_file, a_jit_map_from_before_the_process_is_anothers) {
    const std::optional<file_status> program = status_of(path);
    if (!program || !program->has_plain_inode || program->times.created == 0)
        GTEST_SKIP() << "the file system does not say when a file was made";
    const i32 pid = no_such_pid + ::getpid();
    data.exec(pid, "p").map({.pid = pid, .start = base, .path = path, .file = program->identity});
    data.map({.pid = pid, .start = jit_base, .path = "//anon"}).sample({.pid = pid, .ip = jit_base});
    shell_later(":");
    save();
    const outcome result =
        run(folder, jit_map_commands(pid) + "$r; touch -d 2001-01-01 $map; $r; $r --trust-binaries");
    EXPECT_EQ(result.out, "p;compiled 1\np;[anon] 1\np;compiled 1\n");
    EXPECT_THAT(result.err, HasSubstr("is another process's"));
}

TEST_F(which_file, a_jit_map_from_before_the_program_is_anothers_after_attaching_and_in_a_pipe) {
    const file_status program = status_of(path).value();
    if (program.identity.generation == 0 || program.times.created == 0)
        GTEST_SKIP() << "the file system does not say when a file was made, or has no generations";
    const i32 pid = no_such_pid + ::getpid();
    const auto recording_of = [&](const file_identity& file) {
        perf_builder made = data;
        made.exec(pid, "p").map({.pid = pid, .start = base, .path = path, .file = file});
        made.map({.pid = pid, .start = jit_base, .path = "//anon"}).sample({.pid = pid, .ip = jit_base});
        return made.pipe();
    };
    shell_later(":");
    folder.write("attached", recording_of({program.identity.device, program.identity.inode}));
    folder.write("started", recording_of(program.identity));
    const std::string reports = "$r --input attached; cat started | $r --input -; ";
    EXPECT_EQ(run(folder, jit_map_commands(pid) + reports + "touch -d 2001-01-01 $map; " + reports).out,
              "p;compiled 1\np;compiled 1\np;[anon] 1\np;[anon] 1\n");
}

TEST_F(which_file, too_few_descriptors_never_cost_names) {
    if (!works_within("-v 1000000"))
        GTEST_SKIP() << "sanitizers need descriptors of their own";
    shell("mkdir -p lib/a/b; for i in $(seq 100); do cp v1 lib/a/b/$i; done");
    data.exec(1, "p").map({.start = 0x1000, .path = path});
    for (u64 number = 1; number <= 100; ++number) {
        data.map({.start = base * number, .path = fmt::format("/gone/{}", number)});
        data.sample({.ip = base * number + v1.offset_of("hot")});
    }
    save();
    for (const int limit : {4, 5, 6, 7, 8, 32}) {
        const outcome result =
            run(folder, fmt::format("ulimit -n {}; opreport --format=folded -p lib --jobs=4", limit));
        if (result.status == 0 || limit == 32)
            EXPECT_EQ(result.out + result.err, "p;hot 100\n") << limit;
        else
            EXPECT_EQ(result.out, "") << limit;
    }
}

TEST_F(which_file, a_zstd_window_too_large_to_allocate_is_no_damage) {
    record();
    if (!works_within("-v 130000"))
        GTEST_SKIP() << "this build needs more address space";
    // A frame with a window of 128 MiB, and an empty block.
    data.record(81, 0, std::string_view("\x28\xb5\x2f\xfd\x00\x88\x01\x00\x00", 9));
    save();
    EXPECT_EQ(report(), "p;hot 1\n");
    EXPECT_EQ(report("--jobs=1", "ulimit -v 130000; "), "opreport error: out of memory\n");
}

TEST_F(which_file, a_binary_too_large_to_map_is_an_error) {
    if (!works_within("-v 1000000"))
        GTEST_SKIP() << "sanitizers need more address space";
    shell("truncate -s 1G app/p");
    record();
    const outcome result = run(folder, "ulimit -v 1000000; opreport -l --jobs=1");
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("memory"));
}

} // namespace
} // namespace opsift::testing
