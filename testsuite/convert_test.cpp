// oparchive, opgprof and opimport: what they write must report as their input does.
#include "libutil++/byte_cursor.h"
#include "libutil++/files/file.h"
#include "testsuite/support/demo_session.h"
#include "testsuite/support/perf_builder.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class convert : public demo_session {
protected:
    std::string shell(const std::string& command) const { return output_of(folder, command); }

    void expect_failure(const std::string& command, const std::string& reason) const {
        const outcome result = run(folder, command);
        EXPECT_EQ(result.status, 1) << command;
        EXPECT_THAT(result.err, HasSubstr(reason)) << command;
    }

    // Two threads in the program, its library, JIT code and the kernel, with all their files under root/.
    void write_recording() const {
        constexpr u64 program = 0x400000;
        constexpr u64 mix = 0x7f0000000000;
        constexpr u64 jit = 0x7e0000000000;
        constexpr u64 kernel = 0xffffffff81000000;
        const u64 in_main = program + app.offset_of("main") + 1;
        const u64 in_hot = program + app.offset_of("hot") + 1;
        perf_builder data;
        data.kernel(kernel).exec(7, "demo").thread(7, 8);
        data.map({.pid = 7, .start = program, .path = "/bin/demo"});
        data.map({.pid = 7, .start = mix, .path = "/lib/libmix.so"});
        data.map({.pid = 7, .start = jit, .path = "//anon"});
        data.sample({.pid = 7, .ip = in_hot, .callers = {in_main}}, 6);
        data.sample({.pid = 7, .ip = mix + library.offset_of("mix"), .callers = {in_hot, in_main}, .tid = 8},
                    3);
        data.sample({.pid = 7, .ip = jit + 0x14, .callers = {in_main}}, 2);
        data.sample({.pid = 7, .ip = kernel + 0x110, .is_kernel = true});
        folder.write("in.data", data.file());
        folder.write("root/tmp/perf-7.map", "7e0000000010 20 compiled\n");
        folder.write("root/proc/kallsyms", "ffffffff81000000 T _text\nffffffff81000100 T schedule\n"
                                           "ffffffff81000200 T _etext\n");
        shell("mkdir -p root/bin root/lib && cp demo root/bin && cp libmix.so root/lib && cd root/bin && "
              "objcopy --only-keep-debug demo demo.debug && objcopy -S --add-gnu-debuglink=demo.debug demo");
    }

    static constexpr const char* recorded_stacks =
        "main;compiled 2\nmain;hot 6\nmain;hot;mix 3\nschedule 1\n";
};

TEST_F(convert, an_archived_session_reports_the_same_without_the_originals) {
    add_usual_samples();
    add_usual_arcs();
    session.add_file("stats/total_samples", "100");
    session.add_file("stats/lost_kernel", "5");
    const std::string expected = opreport("-cg");
    EXPECT_THAT(run(folder, "oparchive -o one").err, HasSubstr("is being moved to the standard location"));
    shell("rm -r demo libmix.so oprofile_data && oparchive archive:one -o two && diff -r one two");
    const outcome result = run(folder, "opreport -cg archive:two");
    EXPECT_EQ(result.out, expected);
    EXPECT_THAT(result.err, ContainsRegex("^\n?WARNING: Lost samples detected![^\n]*\n+$"));
}

TEST_F(convert, lists_what_it_would_archive) {
    add_usual_samples();
    const std::string missing = session.add({.app = "/no/such", .entries = {{0, 1}}});
    const std::string own =
        fmt::format("{0}/samples/current/{{root}}{1}/{{dep}}/{{root}}{1}/CYCLES.1000.0.all.all.all",
                    session.path(), app.path());
    const outcome result = run(folder, "oparchive -lx -o out");
    EXPECT_EQ(result.out, fmt::format("{}\n{}\n{}\n{}/abi\n", app.path(), std::min(missing, own),
                                      std::max(missing, own), session.path()));
    EXPECT_THAT(result.err, HasSubstr("warning: /no/such could not be found."));
    EXPECT_FALSE(exists(folder / "out"));
}

TEST_F(convert, an_archived_recording_needs_no_other_file) {
    write_recording();
    const std::string report = "opreport -ldg --format=csv ";
    const std::string expected = shell(report + "--root root in.data");
    EXPECT_THAT(expected, HasSubstr("demo.c,1,6,"));
    shell("oparchive --root root in.data -o file && cat in.data | oparchive --root root --input - -o pipe && "
          "rm -r root in.data");
    for (const char* name : {"file", "archive:pipe"}) {
        const outcome result = run(folder, report + name);
        EXPECT_EQ(result.out, expected);
        EXPECT_EQ(result.err, "");
        EXPECT_EQ(opreport(std::string("--format=folded --weight=samples ") + name + " | sed 's/^demo;//'"),
                  recorded_stacks);
    }
}

TEST_F(convert, paths_in_a_profile_stay_below_the_output) {
    perf_builder data;
    data.exec(7, "../../../../../x").map({.pid = 7, .start = 0x1000, .path = "/../../../.." + app.path()});
    folder.write("in.data", data.sample({.pid = 7, .ip = 0x1000 + app.offset_of("hot")}).file());
    shell("mkdir -p a/b/c/d/e/f");
    const std::string others = "find . -path ./a/b/c/d/e/f/out -prune -o -print | sort";
    const std::string before = shell(others);
    for (const auto& [command, written] :
         {std::pair("oparchive in.data -o", app.path()),
          {"opimport --input in.data --session-dir", "/samples/current/{root}"}}) {
        shell(std::string(command) + " a/b/c/d/e/f/out");
        EXPECT_EQ(shell(others), before) << command;
        EXPECT_TRUE(exists(folder / "a/b/c/d/e/f/out" + written)) << command;
        shell("rm -r a/b/c/d/e/f/out");
    }
}

TEST_F(convert, an_option_without_effect_draws_a_warning) {
    add_usual_samples();
    write_recording();
    folder.write("in.txt", "app 7 1.0: 10 cycles: 1130 leaf (/bin/app)\n");
    shell("oparchive -o archive");
    for (const auto& [command, name] :
         {std::pair("oparchive -l --root root in.txt", "--root"),
          {"oparchive -l --session-dir other archive:archive", "--session-dir"},
          {"opgprof --root root --skip-damaged in.data", "--skip-damaged"},
          {"opimport --input in.txt --session-dir s -p root", "--image-path"},
          {"opimport --input archive --session-dir t --separate=tid", "--separate"}}) {
        const outcome result = run(folder, command);
        EXPECT_EQ(result.status, 0) << command;
        EXPECT_THAT(result.err, HasSubstr(std::string(name) + " has no effect")) << command;
    }
    expect_failure("opimport -a oprofile_data/abi -o out --jobs 2 in", "--jobs is meaningless");
}

TEST_F(convert, a_failure_leaves_nothing) {
    add_usual_samples();
    write_recording();
    const std::string before = shell("find . | sort");
    for (const char* command :
         {"oparchive -o new/out", "opimport --root root --input in.data --session-dir new/out",
          "opgprof -o out"})
        // Standard error goes through a pipe, which the limit does not apply to.
        expect_failure(fmt::format("(trap '' XFSZ; ulimit -f 0; {}) 2>&1 | cat >&2", command),
                       "File too large");
    expect_failure("oparchive", "Requires --output-directory option.");
    expect_failure("oparchive -o /.", "Invalid --output-directory: /");
    expect_failure("oparchive -o demo", "demo: not a directory");
    expect_failure("oparchive --root root in.data -o root", "input and output files are identical");
    expect_failure("opgprof -o libmix.so", "libmix.so");
    expect_failure("opgprof --root root in.data -o in.data", "input and output files are identical");
    expect_failure("opgprof -o no/folder", "no/folder: No such file or directory");
    expect_failure("opimport --input oprofile_data --session-dir oprofile_data", "are identical");
    expect_failure("opimport --input in.data", "--input needs --session-dir");
    expect_failure("echo 'a;b 1' | opimport --input - --session-dir new", "this profile has only names");
    EXPECT_EQ(shell("find . | sort"), before);
}

TEST_F(convert, gmon_has_the_bins_and_the_calls_within_one_image) {
    add_usual_samples();
    add_usual_arcs();
    EXPECT_EQ(output_of(folder, "opgprof -t 20 2>&1"), "");
    const std::string bytes = read_file(folder / "gmon.out");
    byte_cursor file(bytes, std::endian::native, "gmon.out");
    // As wide as the image's, which under an emulator is not our own width.
    const bool is_64_bit = read_file(app.path()).at(4) == 2;
    const auto read_address = [&]() -> u64 { return is_64_bit ? file.read<u64>() : file.read<u32>(); };
    const u64 hot = app.address_of("hot");
    EXPECT_EQ(file.take_string(4), "gmon");
    file.seek(21);
    const u64 low = read_address();
    EXPECT_EQ(low, hot / 2 * 2);
    EXPECT_EQ(read_address(), app.address_of("cold") / 2 * 2 + 2);
    std::vector<u16> bins(file.read<u32>());
    std::vector<u16> expected(bins.size());
    file.skip(20);
    for (u16& bin : bins)
        bin = file.read<u16>();
    expected.front() = 45;
    expected.at((hot + 1 - low) / 2) += 15;
    EXPECT_EQ(bins, expected);
    for (const auto& [caller, count] : {std::pair(hot + 1, 10U), {app.address_of("main") + 1, 90U}}) {
        EXPECT_EQ(file.read<u8>(), 1);
        EXPECT_EQ(read_address(), caller);
        EXPECT_EQ(read_address(), hot);
        EXPECT_EQ(file.read<u32>(), count);
    }
    EXPECT_EQ(file.left(), 0U);
}

TEST_F(convert, gprof_sees_counts_that_fill_a_bin_many_times) {
    session.add({.app = app.path(),
                 .entries = {{app.offset_of("hot") + 2, 1234568}, {app.offset_of("cold") + 3, 70000}}});
    const std::string flat = shell("opgprof && gprof -bp demo gmon.out");
    EXPECT_THAT(flat, ContainsRegex(" 1234568.00 +hot\n.* 70000.00 +cold\n"));
    session.add({.app = app.path(), .event = "MISSES", .entries = {{0, 1}}});
    expect_failure("opgprof", "error: specify exactly one binary");

    write_recording();
    EXPECT_THAT(shell("opgprof --root root in.data && gprof -bp demo gmon.out"),
                ContainsRegex(" 6.00 +9 .* hot\n"));
}

TEST_F(convert, imports_a_sample_file_of_any_layout) {
    const test_samples samples{.app = app.path(),
                               .image = "{anon:anon}/7.0x7f644ccf4000.0x7f644ccfffff",
                               .mhz = 2596.12,
                               .entries = {{9, 1}, {4, 2}, {9, 3}}};
    const std::string native = read_file(session.add(samples));
    for (const std::endian order : {std::endian::little, std::endian::big})
        for (const u32 alignment : {4, 8}) {
            const session_builder foreign(folder, "foreign", "current", machine_abi(order, alignment));
            shell("cp '" + foreign.add(samples) + "' in && opimport -f -a foreign/abi -o out in");
            EXPECT_EQ(read_file(folder / "out"), native);
        }
}

TEST_F(convert, refuses_a_sample_file_that_does_not_fit_its_abi) {
    const session_builder foreign(folder, "foreign", "current",
                                  machine_abi(opposite(std::endian::native), 4));
    shell("cp '" + foreign.add({.app = app.path(), .entries = {{9, 1}}}) + "' in && cp '" +
          session.add({.app = app.path(), .entries = {{9, 1}}}) + "' own && cp foreign/abi abi && " +
          "head -c 100 in > cut && head -c 3000 /dev/zero > zeros && grep -v node_key abi > partial");
    for (const auto& [words, reason] :
         {std::pair("-a abi -o out", "error: must specify exactly 1 input file"),
          {"-o out in", "error: cannot open abi file"},
          {"-a oprofile_data/abi -o out own", "identical to native"},
          {"-a abi in", "odb_open() fail:\nNo such file or directory"},
          {"-a abi -o out none", "none: No such file"},
          {"-a abi -o out cut", "cut: offset"},
          {"-a abi -o out own", "byte order"},
          {"-a abi -o out zeros", "not a sample file"},
          {"-a partial -o out in", "missing ABI key: offsetof_node_key"},
          {"-a abi -o in in", "input and output files are identical"}})
        expect_failure(std::string("opimport ") + words, reason);
    EXPECT_EQ(shell("opimport -o out 7.jo"), "");
    EXPECT_FALSE(exists(folder / "out"));
}

TEST_F(convert, a_recording_becomes_a_session_with_the_same_names_and_calls) {
    write_recording();
    const outcome result = run(folder, "opimport --root root --input in.data --session-dir s --separate tid");
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(result.err, "");
    const auto counts_and_names = [&](const std::string& words) {
        return opreport("--root root -n " + words + " | awk '{print $1, $NF}'");
    };
    for (const char* words : {"-l -m tid", "-l tid:8", "-c -m tid"})
        EXPECT_EQ(counts_and_names(std::string(words) + " s"),
                  counts_and_names(std::string(words) + " in.data"))
            << words;

    shell("opimport --root root --input in.data --session-dir s tid:8");
    EXPECT_EQ(counts_and_names("-l s"), "3 mix\n");
    EXPECT_EQ(counts_and_names("-l -m tid s session:previous"), "6 hot\n3 mix\n2 compiled\n1 schedule\n");
}

TEST_F(convert, samples_of_different_periods_count_by_their_periods) {
    constexpr u64 start = 0x400000;
    const u64 in_main = start + app.offset_of("main") + 1;
    perf_builder data({perf_event{.is_frequency = true}}, std::endian::little);
    data.exec(7, "demo").map({.pid = 7, .start = start, .path = app.path()});
    data.sample({.pid = 7, .ip = start + app.offset_of("hot") + 2, .callers = {in_main}, .period = 900}, 10);
    data.sample({.pid = 7, .ip = start + app.offset_of("cold") + 3, .callers = {in_main}, .period = 25}, 40);
    folder.write("in.data", data.file());
    EXPECT_THAT(shell("opgprof in.data && gprof -bp demo gmon.out"),
                ContainsRegex(" 45.00 +45 .* hot\n.* 5.00 +5 .* cold\n"));
    EXPECT_THAT(shell("opgprof -t 50 in.data && gprof -bp demo gmon.out"), ContainsRegex("100.00 .* hot\n"));
    shell("opimport --input in.data --session-dir s");
    EXPECT_EQ(opreport("-ln s | awk '{print $1, $NF}'"), "45 hot\n5 cold\n");
}

TEST_F(convert, the_names_in_the_vdso_survive_an_import_and_an_archive) {
    const std::string id(40, 'a');
    const test_program vdso(folder, "vdso", "void now(void) {}\n", "-shared -fPIC -Wl,--build-id=0x" + id);
    shell(fmt::format("mkdir -p root/.debug/.build-id/aa/{0} && cp vdso root/.debug/.build-id/aa/{0}",
                      id.substr(2)));
    perf_builder data;
    data.exec(7, "demo").map({.pid = 7, .start = 0x7f0000000000, .path = "[vdso]"}).build_id("[vdso]", id);
    folder.write("in.data", data.sample({.pid = 7, .ip = 0x7f0000000000 + vdso.offset_of("now")}, 2).file());
    shell("opimport --root root --input in.data --session-dir s && oparchive --root root in.data -o a");
    for (const std::string input : {"s", "a"})
        EXPECT_EQ(opreport("-ln " + input + " | awk '{print $1, $NF}'"), "2 now\n") << input;
}

TEST_F(convert, imports_text_with_its_own_names_and_warns_of_varying_periods) {
    folder.write("in.txt",
                 "app 7 1.0: 10 cpu/a.b/:\n\t1130 leaf+0x1 (/bin/app)\n\t1250 top+0x5 (/bin/app)\n\n"
                 "app 7 1.1: 30 cpu/a.b/:\n\t1130 leaf+0x1 (/bin/app)\n\t1250 top+0x5 (/bin/app)\n\n"
                 "app 7 1.2: 20 cpu/a.b/:\n\t1240 top+0x1 (/bin/app)\n\n");
    EXPECT_THAT(run(folder, "opimport --input in.txt --session-dir s").err,
                HasSubstr("every sample now stands for 20 events"));
    EXPECT_EQ(opreport("-cn s event:cpu_a_b_ | awk '!/^-|self/ {print $1, $NF}'"),
              "2 top\n2 leaf\n1 top\n2 leaf\n");
}

} // namespace
} // namespace opsift::testing
