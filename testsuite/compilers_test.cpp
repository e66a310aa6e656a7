// The formats for compilers and linkers, from composed recordings. testsuite/consumers has the real
// consumers.
#include "libutil++/byte_cursor.h"
#include "libutil++/files/file.h"
#include "testsuite/support/image_fixture.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/session_builder.h"

namespace opsift::testing {
namespace {

using ::testing::AllOf;
using ::testing::Not;

constexpr u64 load_address = 0x400000;
constexpr const char* flags = "-O0 -fPIC -fvisibility=hidden -shared -nostdlib -Wl,--build-id";

class for_compilers : public image_fixture {
protected:
    // As LLVM packs them, 0x302 is the base 1 with the factor 3, and 0xc4 is the base 34.
    static constexpr const char* source = "#define MARK(name) __asm__ volatile(\"mark_\" #name \": nop\")\n"
                                          "#define BLOCK(name, id) __asm__ volatile(\".loc 1 10 0 "
                                          "discriminator \" #id \"\\nmark_\" #name \": nop\")\n"
                                          "__attribute__((always_inline)) static inline void inner(void) {\n"
                                          "    MARK(inner); }\n"
                                          "void leaf(void) { MARK(leaf); }\n"
                                          "void idle(void) { MARK(idle); }\n"
                                          "void top(void) {\n"
                                          "    MARK(a); MARK(b);\n"
                                          "    inner();\n"
                                          "    BLOCK(c, 0x302); BLOCK(d, 0xc4);\n"
                                          "    MARK(call); leaf(); MARK(back);\n"
                                          "}\n"
                                          "long busy = 1, still = 1;\n";

    u64 at(const std::string& mark) const { return load_address + code.offset_of("mark_" + mark); }
    u64 address(const std::string& mark) const { return code.address_of("mark_" + mark); }

    perf_builder recording(const perf_event& event = {}) const {
        perf_builder data({event});
        data.exec(1, "l").map({.start = load_address, .path = code.path(), .build_id = build_id_of("l")});
        return data;
    }

    void write_samples(const char* name = "perf.data") const {
        perf_builder data = recording();
        data.sample({.ip = at("a")}, 5).sample({.ip = at("b")}, 7).sample({.ip = at("inner")}, 2);
        data.sample({.ip = at("c")}, 4).sample({.ip = at("d")}, 1);
        data.sample({.ip = at("leaf"), .callers = {at("back"), at("leaf") + 1, at("back")}}, 3);
        folder.write(name, data.file());
    }

    void write_branches(u64 branch_type) const {
        perf_builder data = recording({.fields = usual_fields | with_branches, .branch_type = branch_type});
        const u64 leaf = load_address + code.offset_of("leaf");
        const u64 outside = 0x900000;
        data.sample({.ip = at("back"),
                     .branches = {{at("leaf"), at("back")}, {at("call"), leaf}, {outside, at("b")}}},
                    6);
        folder.write("branches.data", data.file());
    }

    std::string error_of(const std::string& options) const {
        const outcome result = run(folder, "opreport -o out " + options);
        EXPECT_EQ(result.status, 1);
        EXPECT_FALSE(exists(folder / "out"));
        return result.err;
    }

    const test_program code{folder, "l", source, flags};
    const std::string stripped = sh("objcopy -w -N 'mark_*' l");
};

TEST_F(for_compilers, a_line_has_its_largest_count_and_a_total_has_all) {
    write_samples();
    EXPECT_EQ(sh("opreport --format=llvm-sample"),
              "top:19:0\n 0: 0\n 1: 7\n 3.196: 1\n 3.770: 4\n 4: 0\n 5: 0\n"
              " 2: inner:2\n  1: 2\n"
              "leaf:3:0\n 0: 3");
}

TEST_F(for_compilers, llvms_discriminators_hold_a_base_and_a_factor) {
    write_samples();
    sh("sed -i 's/GNU C/LLVM /' l");
    EXPECT_THAT(sh("opreport --format=llvm-sample"), HasSubstr("\n 3.1: 12\n 3.34: 1\n"));
}

TEST_F(for_compilers, gccs_file_has_the_largest_count_of_a_line_last) {
    write_samples();
    sh("opreport --format=gcc-afdo -o p");
    const std::string bytes = read_file(folder / "p");
    byte_cursor in(bytes, std::endian::native, "p");
    const auto words = [&](size_t count) {
        std::vector<u32> read;
        while (read.size() < count)
            read.push_back(in.read<u32>());
        return read;
    };
    using list = std::vector<u32>;
    EXPECT_EQ(words(6), (list{0x67636461, 2, 0, 0xaa000000, 9, 4}));
    for (const std::string name : {"", "leaf", "top", "inner"})
        EXPECT_EQ(in.take(in.read<u32>()), name + '\0');
    EXPECT_EQ(words(3), (list{0xac000000, 47, 2}));
    EXPECT_EQ(words(9), (list{3, 0, 1, 1, 0, 0, 0, 3, 0}));
    EXPECT_EQ(words(13), (list{7, 0, 2, 6, 1, 0, 0, 0, 0, 1 << 16, 0, 7, 0}));
    EXPECT_EQ(words(8), (list{3 << 16 | 0xc4, 0, 1, 0, 3 << 16 | 0x302, 0, 4, 0}));
    words(8);
    EXPECT_EQ(words(11), (list{2 << 16, 3, 1, 0, 1 << 16, 0, 2, 0, 0xae000000, 0, 0}));
    EXPECT_EQ(in.left(), 0U);
}

TEST_F(for_compilers, parts_fold_into_their_function_and_a_constructor_has_its_base_name) {
    const test_program parts(
        folder, "m",
        "struct C4 { int x; __attribute__((always_inline)) C4() { asm volatile(\"m_a:nop\"); } };\n"
        "void f() asm(\"f.__uniq.12.llvm.34\");\n"
        "void f() { C4(); }\n",
        std::string(flags) + " -x c++");
    perf_builder data;
    data.exec(1, "m")
        .map({.start = load_address, .path = parts.path()})
        .sample({.ip = load_address + parts.offset_of("m_a")});
    sh("objcopy -N m_a m");
    folder.write("perf.data", data.file());
    EXPECT_EQ(sh("opreport --format=llvm-sample"), "f.__uniq.12:1:0\n 0: 0\n 0: _ZN2C4C2Ev:1\n  0: 1");
    EXPECT_EQ(sh("opreport --format=symbol-order"), "f.__uniq.12.llvm.34");
}

TEST_F(for_compilers, linkers_and_bolt_get_symbols_calls_and_addresses) {
    write_samples();
    EXPECT_EQ(sh("opreport --format=symbol-order"), "top\nleaf");
    EXPECT_EQ(sh("opreport --format=call-graph-order"), "leaf top 3\ntop leaf 3");
    EXPECT_EQ(sh("opreport --format=bolt | sed -n 1,3p"),
              fmt::format("E cpu-clock\nS {:x} 3\nS {:x} 5", address("leaf"), address("a")));
}

TEST_F(for_compilers, branch_records_count_executions_entries_and_calls) {
    write_branches(1 << 3);
    EXPECT_THAT(
        sh("opreport --format=llvm-sample branches.data"),
        ::testing::MatchesRegex("top:[0-9]+:0\n 0: 0\n 1: 6\n 3.196: 6\n 3.770: 6\n 4: 6 leaf:6\n 5: 0\n"
                                " 2: inner:[0-9]+\n  1: 6\nleaf:[0-9]+:6\n 0: 6"));
    EXPECT_EQ(sh("opreport --format=call-graph-order branches.data"), "top leaf 6");
    EXPECT_EQ(sh("opreport --format=bolt branches.data"),
              fmt::format("E cpu-clock\nB {1:x} {4:x} 6 0\nB {3:x} {0:x} 6 0\nB X:0 {2:x} 6 0\n"
                          "F {0:x} {1:x} 6\nF {2:x} {3:x} 6",
                          code.address_of("leaf"), address("leaf"), address("b"), address("call"),
                          address("back")));
    EXPECT_EQ(sh("cp branches.data b && opreport --format=call-graph-order branches.data b"), "top leaf 12");
    EXPECT_EQ(sh("oparchive -o kept branches.data && opreport --format=call-graph-order archive:kept"),
              "top leaf 6");
}

TEST_F(for_compilers, some_kinds_of_branch_say_nothing_of_the_code_between_them) {
    write_branches(1 << 4);
    EXPECT_EQ(sh("opreport --format=bolt branches.data"),
              fmt::format("E cpu-clock\nS {:x} 6", address("back")));
    EXPECT_EQ(sh("opreport --format=call-graph-order branches.data"), "top leaf 6");
}

TEST_F(for_compilers, executions_are_not_added_to_samples) {
    write_samples();
    write_branches(1 << 3);
    const outcome both = run(folder, "opreport --format=llvm-sample perf.data branches.data");
    EXPECT_THAT(both.out, AllOf(HasSubstr("top:25:0\n"), HasSubstr("\n 4: 6\n")));
    EXPECT_THAT(both.err, HasSubstr("perf.data has no branch records"));
}

TEST_F(for_compilers, inputs_of_any_kind_and_rate_add_up) {
    write_samples();
    EXPECT_EQ(sh("opreport --format=pprof -o p && opreport --format=llvm-sample perf.data p | grep '^[a-z]'"),
              "top:38:0\nleaf:6:0");
    folder.write("slow.data", recording({.period = 23000}).sample({.ip = at("idle")}, 2).file());
    EXPECT_EQ(sh("opreport --format=symbol-order perf.data slow.data"), "idle\ntop\nleaf");
    EXPECT_EQ(sh("opreport --format=symbol-order --weight=samples perf.data slow.data"), "top\nleaf\nidle");

    session_builder(folder).add({.app = code.path(), .entries = {{code.offset_of("mark_leaf"), 30}}});
    EXPECT_EQ(sh("opreport --format=llvm-sample"), "leaf:30:0\n 0: 30");
}

TEST_F(for_compilers, it_is_of_the_program_unless_a_library_is_named) {
    const test_program library(folder, "lib.so", "void shared(void) {}\n", flags);
    perf_builder data = recording();
    data.map({.start = 2 * load_address, .path = library.path()});
    data.sample({.ip = at("leaf")}).sample({.ip = 2 * load_address + library.offset_of("shared")}, 9);
    folder.write("perf.data", data.file());
    EXPECT_EQ(sh("opreport --format=symbol-order"), "leaf");
    EXPECT_EQ(sh("opreport --format=symbol-order lib-image:lib.so"), "shared");

    data.exec(2, "other").map({.pid = 2, .start = load_address, .path = library.path()});
    folder.write("perf.data",
                 data.sample({.pid = 2, .ip = load_address + library.offset_of("shared")}).file());
    EXPECT_THAT(error_of("--format=bolt"),
                AllOf(HasSubstr("one binary"), HasSubstr("image:" + library.path())));
}

TEST_F(for_compilers, variables_without_samples_are_known_to_be_cold) {
    perf_builder data = recording();
    const u64 page = code.address_of("busy") & ~u64{0xfff};
    data.map({.start = load_address + page,
              .length = 0x1000,
              .offset = code.offset_of("busy") & ~u64{0xfff},
              .path = code.path(),
              .is_executable = false,
              .build_id = build_id_of("l")});
    folder.write(
        "perf.data",
        data.sample({.ip = load_address + 8, .data_address = load_address + code.address_of("busy")}, 4)
            .file());
    const std::string yaml = sh("opreport --format=llvm-data");
    EXPECT_THAT(
        yaml,
        HasSubstr("  SampledRecords:\n    - Symbol: 'busy'\n      AccessCount: 4\n  KnownColdSymbols:"));
    EXPECT_THAT(yaml, AllOf(HasSubstr("    - 'still'\n"), Not(HasSubstr("leaf"))));
}

TEST_F(for_compilers, an_empty_profile_is_an_error_that_says_why) {
    folder.write("perf.data", recording().sample({.ip = at("leaf")}).file());
    EXPECT_THAT(error_of("--format=call-graph-order"), HasSubstr("no call from one of its functions"));
    EXPECT_THAT(error_of("--format=llvm-data"), HasSubstr("perf record -d"));
    EXPECT_THAT(error_of("--format=bolt --focus=leaf"), HasSubstr("--focus is incompatible"));
    EXPECT_THAT(error_of("--format=bolt " + folder.write("f", "main;leaf 3\n")),
                HasSubstr("needs the addresses"));
    sh("strip -g l");
    EXPECT_THAT(error_of("--format=gcc-afdo"), HasSubstr("no debug information"));
    sh("strip l");
    EXPECT_THAT(error_of("--format=symbol-order"), HasSubstr("that has a symbol"));
    const test_program rebuilt(folder, "l", std::string(source) + "int more;\n", flags);
    EXPECT_THAT(error_of("--format=bolt"),
                HasSubstr("needs the build of " + code.path() + " that was recorded"));
    folder.write("new.data", recording().sample({.ip = at("leaf")}).file());
    EXPECT_THAT(error_of("--format=bolt perf.data new.data"), HasSubstr("several builds"));
}

} // namespace
} // namespace opsift::testing
