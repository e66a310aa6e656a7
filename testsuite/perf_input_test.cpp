// opreport on perf.data, with real binaries, a kernel's symbol list and the files of JIT compilers.
#include "libutil++/files/file.h"
#include "libutil++/formatting.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/run.h"
#include "testsuite/support/session_builder.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;

constexpr u64 base = 0x550000000000;
constexpr u64 jit_base = 0x7000000;
constexpr u64 second = 1'000'000'000;

class perf_input : public ::testing::Test {
protected:
    perf_input() { start({}); }

    void start(const perf_event& event) {
        data = perf_builder({event});
        data.exec(1, "demo").map({.start = base, .path = "/demo"}).map({.start = jit_base, .path = "//anon"});
    }

    u64 at(std::string_view symbol) const { return base + app.offset_of(symbol); }

    // The folder is the root, so that the recording's paths are short.
    outcome opreport(const std::string& words) const {
        folder.write("perf.data", data.file());
        return run(folder, "opreport --root . " + words);
    }

    std::string folded(const std::string& words = "") const {
        const outcome result = opreport("--format=folded " + words);
        return result.out + result.err;
    }

    void write_jitdump(std::endian order) {
        byte_writer dump(order);
        dump.put32(0x4A695444).put32(1).put32(40).put32(62).put32(0).put32(1).put(0).put(0);
        const auto add = [&](u32 kind, u64 time, const byte_writer& body) {
            dump.put32(kind).put32(16 + body.str().size()).put(time).bytes(body.str());
        };
        const auto load = [&](u64 time, u64 index, std::string_view name) {
            add(0, time,
                byte_writer(order).put(0).put(jit_base).put(jit_base).put(64).put(index).padded(name));
        };
        add(2, 2 * second,
            byte_writer(order).put(jit_base).put(1).put(jit_base).put32(42).put32(0).padded("a.js"));
        load(2 * second, 1, "first");
        add(9, 2 * second, byte_writer(order).put(0));
        add(1, 4 * second, byte_writer(order).put(0).put(0).put(jit_base).put(jit_base + 256).put(64).put(1));
        load(5 * second, 2, "second");
        folder.write("jit-1.dump", dump.str());
        data.map({.start = 0x9000000, .path = "/jit-1.dump"});
        data.at(3 * second).sample({.ip = jit_base + 1});
        data.at(6 * second).sample({.ip = jit_base + 1}, 2).sample({.ip = jit_base + 257}, 4);
    }

    const scratch folder;
    const test_program app{folder, "demo",
                           "void hot(void) {}\nvoid cold(void) {}\nint main(void) { return 0; }\n"
                           "char seeded[64] = {1}, zeroed[1 << 16];\n",
                           "-O0 -fPIE -pie -Wl,--build-id=0x0123456789abcdef"};
    perf_builder data;
};

TEST_F(perf_input, is_read_from_a_file_a_pipe_or_gzip_alike) {
    data.sample({.ip = at("hot")}, 3).sample({.ip = at("cold")});
    const std::string expected = "3        75.0000  hot\n1        25.0000  cold\n";
    EXPECT_EQ(opreport("-ln").out, expected);
    folder.write("piped", data.pipe());
    for (const char* source : {"cat piped", "cat perf.data", "gzip <perf.data", "dd bs=7 status=none <piped"})
        EXPECT_EQ(output_of(folder, std::string(source) + " | opreport --root . -ln --input -"), expected);
}

TEST_F(perf_input, a_return_address_is_named_by_the_call_before_it) {
    data.sample({.ip = at("cold"), .callers = {at("cold"), at("main") + 1}});
    EXPECT_EQ(folded(), "demo;main;hot;cold 1\n");
}

TEST_F(perf_input, shares_go_by_period_once_that_varies) {
    data.sample({.ip = at("hot"), .period = 1}, 3).sample({.ip = at("cold"), .period = 7});
    EXPECT_EQ(opreport("-ln").out, "1        70.0000  cold\n3        30.0000  hot\n");
    EXPECT_EQ(folded("--weight=samples"), "demo;cold 1\ndemo;hot 3\n");
}

TEST_F(perf_input, is_selected_by_time_thread_and_name) {
    data.at(10 * second).sample({.ip = at("hot")}).thread(1, 2).rename(1, 2, "worker");
    data.at(11 * second).sample({.ip = at("cold"), .tid = 2, .cpu = 3}, 2).rename(1, 2, "idler");
    data.at(12 * second).sample({.ip = at("main"), .tid = 2});
    EXPECT_EQ(folded("--time=1-2"), "demo;cold 2\n");
    EXPECT_EQ(folded("--time=-1"), "demo;hot 1\n");
    EXPECT_EQ(folded("comm:work*"), "demo;cold 2\n");
    EXPECT_EQ(folded("tid:2 cpu:0"), "demo;main 1\n");
    EXPECT_THAT(folded("comm:nobody"), HasSubstr("demo, idler, worker"));
    EXPECT_THAT(folded("--time=9-"), HasSubstr("no samples in that time window"));
    EXPECT_THAT(opreport("--separate=tid").out, HasSubstr("idler"));
}

TEST_F(perf_input, another_build_gives_no_names_unless_the_cache_has_the_right_one) {
    data.sample({.ip = at("hot")}).build_id("/demo", "0123456789abcdef");
    EXPECT_EQ(folded(), "demo;hot 1\n");

    const std::string recorded = read_file(app.path());
    const test_program rebuilt(folder, "demo", "int main(void) { return 0; }\n", "-Wl,--build-id");
    EXPECT_THAT(folded(),
                ::testing::AllOf(HasSubstr("demo;[demo] 1\n"), HasSubstr("build id 0123456789abcdef")));
    folder.write(".debug/.build-id/01/23456789abcdef/elf", recorded);
    EXPECT_EQ(folded(), "demo;hot 1\n");
}

TEST_F(perf_input, two_builds_at_one_path_stay_apart) {
    data.map({.start = base, .path = "/demo", .build_id = "0123456789abcdef"}).sample({.ip = at("hot")});
    data.map({.start = base, .path = "/demo", .build_id = "aaaaaaaaaaaaaaaa"}).sample({.ip = at("hot")}, 2);
    EXPECT_EQ(opreport("--format=folded").out, "demo;[demo] 2\ndemo;hot 1\n");
}

TEST_F(perf_input, the_kernel_and_its_modules_may_have_moved) {
    folder.write("proc/kallsyms", "ffffffff81000000 T _text\nffffffff81000100 T _stext\n"
                                  "ffffffff81000200 T schedule\nffffffff81000300 T _etext\n"
                                  "ffffffffc0000100 t late\t[my_fs]\nffffffffc0000000 t early\t[my_fs]\n");
    data.kernel(0xffffffff9a000100, "_stext");
    data.map({.pid = -1, .start = 0xffffffffc0550000, .path = "/lib/modules/my-fs.ko.xz"});
    data.sample({.ip = 0xffffffffc0550110, .callers = {0xffffffff9a000210}, .is_kernel = true});
    EXPECT_EQ(folded(), "demo;schedule;late 1\n");
}

TEST_F(perf_input, another_kernels_symbols_are_not_used) {
    folder.write("proc/kallsyms", "ffffffff81000000 T _text\nffffffff81000200 T schedule\n");
    data.text_feature(4, "6.1.0")
        .kernel(0xffffffff81000000)
        .sample({.ip = 0xffffffff81000210, .is_kernel = true});
    folder.write("proc/sys/kernel/osrelease", "6.1.0\n");
    EXPECT_EQ(folded(), "demo;schedule 1\n");
    folder.write("proc/sys/kernel/osrelease", "6.2.0\n");
    EXPECT_THAT(folded(),
                ::testing::AllOf(HasSubstr("demo;[kallsyms] 1\n"), HasSubstr("recorded on Linux 6.1.0")));
}

TEST_F(perf_input, a_vdso_without_a_build_id_is_ours_only_on_the_same_host) {
    const u64 vdso = sizeof(void*) == 4 ? 0xf0000000 : 0x7f0000000000;
    if (read_file("/proc/self/maps").find("[vdso]") == std::string::npos)
        GTEST_SKIP() << "this kernel has no vdso";
    data.text_feature(4, "6.1.0").map({.start = vdso, .path = "[vdso]"});
    for (u64 offset = 0; offset < 0x2000; offset += 4)
        data.sample({.ip = vdso + offset});
    folder.write("proc/sys/kernel/osrelease", "6.1.0\n");
    folder.write("proc/sys/kernel/hostname", "host\n");
    EXPECT_THAT(folded(), HasSubstr("clock_gettime"));
    folder.write("proc/sys/kernel/hostname", "other\n");
    EXPECT_EQ(folded(), "demo;[vdso] 2048\n");
}

TEST_F(perf_input, a_perf_map_names_jit_code_and_its_later_lines_win) {
    folder.write("tmp/perf-1.map", "\xef\xbb\xbf"
                                   "7000000 100 old\r\n\r\n0x7000040 0x10 JS:*new one\r\n");
    data.sample({.ip = jit_base + 0x50})
        .sample({.ip = jit_base + 0x40}, 2)
        .sample({.ip = jit_base + 0x100}, 3);
    EXPECT_EQ(folded(), "demo;JS:*new one 2\ndemo;[anon] 3\ndemo;old 1\n");
    folder.write("tmp/perf-1.map", "7000000 100 old\nnonsense\n");
    EXPECT_THAT(folded(), HasSubstr("perf-1.map:2: warning"));
}

TEST_F(perf_input, a_jitdump_goes_by_time_if_the_clocks_agree) {
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        start({.has_monotonic_clock = true});
        write_jitdump(order);
        EXPECT_EQ(folded(), "demo;first 5\ndemo;second 2\n");
    }
    EXPECT_THAT(opreport("-lg").out, HasSubstr("a.js:42"));
    start({});
    write_jitdump(std::endian::little);
    EXPECT_EQ(folded(), "demo;first 4\ndemo;second 3\n");
}

TEST_F(perf_input, data_addresses_are_named_in_anonymous_bss_too) {
    data.sample({.ip = at("hot")});
    EXPECT_THAT(opreport("--data-addresses").err, HasSubstr("perf record -d"));

    const u64 bias = at("hot") - app.address_of("hot");
    const u64 zeroed = bias + app.address_of("zeroed");
    const u64 page = (zeroed + 0x1000) & ~u64{0xfff};
    data.map({.start = page, .path = "//anon", .is_executable = false});
    data.map({.start = 0x7ff000000000, .path = "[stack]", .is_executable = false});
    for (const u64 address :
         {bias + app.address_of("seeded"), page + 8, page + 0x80000, u64{0x7ff000000000} - 8})
        data.sample({.ip = at("hot"), .data_address = address});
    EXPECT_EQ(folded("--data-addresses"),
              "demo;hot;[anon] 1\ndemo;hot;[stack] 1\ndemo;hot;seeded 1\ndemo;hot;zeroed 1\n");
}

#ifdef __x86_64__
TEST_F(perf_input, a_real_stack_is_unwound_by_eh_frame_or_debug_frame) {
    // It prints its registers and its stack as a sample would hold them.
    const std::string source = R"(
        #include <unistd.h>
        #define APART __attribute__((noinline, optimize("no-optimize-sibling-calls")))
        unsigned long registers[3];
        APART void leaf(void) {
            __asm__ volatile("mov %%rbp, %0; mov %%rsp, %1; lea (%%rip), %2"
                             : "=r"(registers[0]), "=r"(registers[1]), "=r"(registers[2]));
            if (write(1, registers, 24) != 24 || write(1, (void*)registers[1], 512) != 512) _exit(1);
        }
        APART void middle(int size) { volatile char room[size]; room[0] = 0; leaf(); room[0] = 1; }
        static inline __attribute__((always_inline)) void wrapper(int size) { middle(size); __asm__(""); }
        APART int main(int count, char** words) { wrapper(count); return 0; })";
    for (const char* tables : {"", " -fno-asynchronous-unwind-tables"}) {
        const test_program real(folder, "real", source, std::string("-O2 -no-pie") + tables);
        const std::string state = output_of(folder, "./real");
        std::vector<u64> registers(3);
        state.copy(reinterpret_cast<char*>(registers.data()), 24);
        data =
            perf_builder({{.fields = usual_fields | with_registers | with_stack, .register_mask = 7 << 6}});
        data.map({.start = real.address_of("leaf") - real.offset_of("leaf"), .path = "/real"});
        data.sample({.ip = registers[2], .registers = registers, .stack = state.substr(24)});
        EXPECT_EQ(folded(), "real;(no symbols);main;middle;leaf 1\n") << tables;
        EXPECT_EQ(folded("--inline"), "real;(no symbols);main;wrapper;middle;leaf 1\n") << tables;
    }
}

TEST_F(perf_input, a_plt_entry_without_unwind_rules_has_its_caller) {
    const test_program real(folder, "real", "int puts(const char*);\nint main(void) { puts(\"\"); }\n",
                            "-no-pie -Wl,--no-ld-generated-unwind-info");
    const u64 stub = std::stoull(output_of(folder, "objdump -d real | grep '<puts@plt>:'"), nullptr, 16);
    data = perf_builder({{.fields = usual_fields | with_registers | with_stack, .register_mask = 3 << 7}});
    data.map({.start = real.address_of("main") - real.offset_of("main"), .path = "/real"});
    data.sample({.ip = stub,
                 .registers = {0x7000, stub},
                 .stack = byte_writer().put(real.address_of("main") + 1).str()});
    EXPECT_EQ(folded(), "real;main;puts@plt 1\n");
}
#endif

TEST_F(perf_input, advice_on_missing_names_goes_to_a_terminal_only) {
    data.sample({.ip = jit_base}).sample({.ip = at("hot")});
    EXPECT_EQ(opreport("-l").err, "");
    EXPECT_THAT(
        output_of(folder, "python3 -c 'import pty; pty.spawn(\"opreport -l --root .\".split())' </dev/null"),
        ::testing::AllOf(HasSubstr("50% of the samples have no name"), HasSubstr("--perf-basic-prof")));
}

TEST_F(perf_input, a_slow_pipe_draws_a_bar_that_is_gone_before_the_report) {
    folder.write("piped", data.sample({.ip = at("hot")}).pipe());
    // The samples are sent once the bar has been seen.
    folder.write("terminal.py", R"(
import os, pty, subprocess, sys
ours, theirs = pty.openpty()
child = subprocess.Popen("opreport -ln --color=never --root . --input -".split(), stdin=subprocess.PIPE, stdout=theirs, stderr=theirs)
shown = os.read(ours, 999)
child.communicate(open("piped", "rb").read())
while not shown.endswith(b"\n"):
    shown += os.read(ours, 999)
sys.stdout.buffer.write(shown)
)");
    EXPECT_THAT(output_of(folder, "python3 terminal.py"),
                ::testing::AllOf(HasSubstr("Working [#"), HasSubstr("\r\033[K1        100.000  hot\r\n")));
}

} // namespace
} // namespace opsift::testing
