// What no program's output may replace or remove, and what it may.
#include "libutil++/byte_cursor.h"
#include "libutil++/files/file.h"
#include "libutil++/formatting.h"
#include "testsuite/support/demo_session.h"
#include "testsuite/support/perf_builder.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;

class kept_files : public demo_session {
protected:
    kept_files() {
        add_usual_samples();
        perf_builder data;
        data.exec(7, "demo").map({.pid = 7, .start = 0x1000, .path = app.path()});
        data.map({.pid = 7, .start = 0x200000, .path = "//anon"});
        data.sample({.pid = 7, .ip = 0x1000 + app.offset_of("hot")}).sample({.pid = 7, .ip = 0x200010});
        folder.write("in.data", data.file());
        folder.write("threads/data.0", data.take_records());
        folder.write("threads/data", data.finish_round().file());
        folder.write("in.folded", "main;hot 3\n");
    }

    std::string shell(const std::string& command) const { return output_of(folder, command); }

    void expect_kept(const std::string& command, const std::string& reason) const {
        const std::string contents = "find . -type f -exec cksum {} + | sort";
        const std::string before = shell(contents);
        const outcome result = run(folder, command);
        EXPECT_EQ(result.status, 1) << command;
        EXPECT_THAT(result.err, HasSubstr(reason)) << command;
        EXPECT_EQ(shell(contents), before) << command;
    }
};

TEST_F(kept_files, what_the_run_reads_stays_under_any_name) {
    folder.write(".config/opsift/config", "threshold = 1\n");
    folder.write("other.folded", "main;hot 4\n");
    folder.write("more.ini", "threshold = 2\n");
    folder.write("counters", "pmc: cpu-clock\n");
    session.add_file("stats/total_samples", "100");
    shell("ln in.folded hard && ln -s in.folded soft && cp -rs $PWD/oprofile_data linked && "
          "ln oprofile_data/samples/current/stats/total_samples total && oparchive in.folded -o archive");
    for (const char* command :
         {"opreport in.folded -o hard", "opreport in.folded -o soft", "opreport soft -o in.folded",
          "opreport --input - -o in.folded < hard", "opreport --baseline in.folded other.folded -o hard",
          "opreport threads -o threads/data.0", "opreport -o oprofile_data/abi", "opreport -o total",
          "opreport linked -o oprofile_data/samples/current/stats/total_samples",
          "opreport archive:archive -o archive/var/lib/opsift/input-0001",
          "opreport in.folded -o .config/opsift/config", "opreport in.folded --config more.ini -o more.ini",
          "opreport --format=html in.data -o demo.c", "opreport in.data --events-from counters -o counters",
          "opgprof -o total", "opimport -f -a oprofile_data/abi -o hard in.folded"})
        expect_kept(command, "input and output files are identical");
}

TEST_F(kept_files, so_do_jit_maps_and_kernel_symbols) {
    constexpr u64 kernel = 0xffffffff81000000;
    perf_builder data;
    data.kernel(kernel).map({.pid = 7, .start = 0x200000, .path = "//anon"});
    folder.write("more.data",
                 data.sample({.pid = 7, .ip = 0x200010}).sample({.ip = kernel, .is_kernel = true}).file());
    folder.write("root/tmp/perf-7.map", "200010 20 compiled\n");
    folder.write("root/proc/kallsyms", "ffffffff81000000 T _text\nffffffff81000200 T _etext\n");
    for (const char* command : {"opreport -l --root root more.data -o root/tmp/perf-7.map",
                                "opreport -l --root root more.data -o root/proc/kallsyms"})
        expect_kept(command, "input and output files are identical");
}

TEST_F(kept_files, recordings_and_binaries_stay_although_they_are_not_read) {
    shell("gzip < in.data > packed && cp libmix.so gmon.out && mkdir -p out$PWD && cp demo out$PWD/demo.c && "
          "cp libmix.so out$PWD/demo && cp \"$(find oprofile_data -name 'CYCLES*' | sed -n 1p)\" table");
    for (const char* command : {"opreport -o in.data", "opreport -o packed", "opreport -o threads/data.0",
                                "opgprof -o in.data", "opimport -f -a oprofile_data/abi -o in.data table"})
        expect_kept(command, "would replace a profile");
    for (const char* command : {"opreport in.folded -o demo", "opgprof", "opannotate -s -o out",
                                "oparchive -o out", "opimport -f -a oprofile_data/abi -o demo table"})
        expect_kept(command, "would replace a binary");
}

TEST_F(kept_files, an_earlier_report_is_replaced_wherever_it_lies) {
    shell("oparchive in.data -o archive");
    for (const std::string input : {"oprofile_data", "threads", "archive"}) {
        folder.write(input + "/report", "old");
        opreport(fmt::format("-l {0} -o {0}/report", input));
        EXPECT_THAT(read_file(folder / (input + "/report")), HasSubstr(" hot\n")) << input;
    }
    opreport("--format=folded in.data -o in.folded");
    EXPECT_THAT(read_file(folder / "in.folded"), HasSubstr("demo;hot 1\n"));
}

TEST_F(kept_files, an_import_gives_older_sessions_other_names) {
    for (const char* name : {"a", "b", "c", "d"})
        shell(fmt::format("echo 'p 1 1.0: 1 e: 10 {} (/p)' | opimport --input - --session-dir s", name));
    std::string names;
    for (const char* name : {"previous-1", "previous-2", "previous", "current"})
        names += opreport(fmt::format("-ln s session:{} | awk '{{print $NF}}'", name));
    EXPECT_EQ(names, "a\nb\nc\nd\n");
}

TEST_F(kept_files, an_import_keeps_the_abi_of_another_machine) {
    const session_builder foreign(folder, "foreign", "current",
                                  machine_abi(opposite(std::endian::native), 4));
    expect_kept("opimport --input in.data --session-dir foreign", "of another kind of machine");
}

TEST_F(kept_files, a_copy_is_no_more_readable_than_its_original) {
    shell("cp \"$(find oprofile_data -name 'CYCLES*' | sed -n 1p)\" table && chmod 600 table demo.c && "
          "umask 022 && opimport -f -a oprofile_data/abi -o copy table && opannotate -s -o out");
    EXPECT_EQ(shell("stat -c %a copy out$PWD/demo.c"), "600\n600\n");
    shell("umask 022 && mkdir -m 700 closed && cp table closed && chmod 644 closed/table && for to in open "
          "closed/in; "
          "do opimport -f -a oprofile_data/abi -o $to closed/table; done");
    EXPECT_EQ(shell("stat -c %a open closed/in"), "600\n644\n");
}

} // namespace
} // namespace opsift::testing
