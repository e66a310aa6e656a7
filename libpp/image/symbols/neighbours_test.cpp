// No function gets a neighbour's name or line.
#include "testsuite/support/image_fixture.h"

#include <array>

namespace opsift::testing {
namespace {

class neighbours : public image_fixture {
protected:
    neighbours() {
        folder.write("three.c", "volatile int sink;\n"
                                "void tiny(void) {}\n"
                                "static void busy(void) { while (sink) sink = sink - 1; }\n"
                                "void last(void) { busy(); }\n");
    }

    void build(const std::string& flags) const {
        sh("gcc -O0 -fPIC -shared -nostdlib -fasynchronous-unwind-tables three.c -o full.so " + flags);
    }
};

TEST_F(neighbours, a_symbol_stops_at_a_function_that_has_lost_its_own) {
    for (const char* flags : {"-Wl,--eh-frame-hdr", "-Wl,--no-eh-frame-hdr"}) {
        build(flags);
        sh("strip -x full.so -o lib.so");
        const u64 busy = address_in("full.so", "busy");
        search.find_functions = false;
        const symbol_source& source = open("lib.so");
        EXPECT_EQ(name_at(source, busy - 1), "tiny") << flags;
        EXPECT_EQ(name_at(source, busy), "?") << flags;
        EXPECT_EQ(name_at(source, address_in("full.so", "last")), "last") << flags;
        search.find_functions = true;
        EXPECT_EQ(name_at(open("lib.so"), busy + 4), fmt::format("sub_{:x}", busy)) << flags;
    }
}

TEST_F(neighbours, a_symbol_takes_in_all_unwind_entries_within_the_size_of_any_alias) {
    folder.write("a.s", ".text\n.globl best\nbest:\n.type whole, %function\nwhole:\n"
                        ".cfi_startproc\n.zero 16\n.cfi_endproc\n.cfi_startproc\n.zero 16\n.cfi_endproc\n"
                        ".size whole, 32\n.zero 16\n.cfi_startproc\n.zero 16\n.cfi_endproc\n");
    sh("gcc -shared -nostdlib a.s -o lib.so");
    const u64 start = address_in("lib.so", "best");
    const symbol_source& source = open("lib.so");
    EXPECT_EQ(name_at(source, start + 20), "best");
    EXPECT_EQ(name_at(source, start + 47), "best");
    EXPECT_EQ(name_at(source, start + 48), "?");
}

TEST_F(neighbours, exports_count_beside_a_partial_symbol_table) {
    build("");
    // The second leaves as many global symbols as there are exports.
    for (const char* command :
         {"strip -K busy full.so -o lib.so", "objcopy -N last --globalize-symbol busy full.so lib.so"}) {
        sh(command);
        const symbol_source& source = open("lib.so");
        for (const char* name : {"tiny", "busy", "last"})
            EXPECT_EQ(name_at(source, address_in("full.so", name) + 1), name) << command;
    }
}

TEST_F(neighbours, a_line_ends_at_a_function_without_lines) {
    folder.write("a.s",
                 ".text\n.file 1 \"a.c\"\n"
                 ".type one, %function\none:\n.loc 1 1\nnop\n.loc 1 0\nnop\n.loc 1 2\nnop\nlabel:\nnop\n"
                 ".type bare, %function\nbare:\nnop\n"
                 ".type two, %function\ntwo:\n.loc 1 7\nnop\n");
    sh("gcc -shared -nostdlib -Wa,--gdwarf-4 a.s -o lib.so");
    const symbol_source& source = open("lib.so");
    EXPECT_EQ(line_at(source, address_in("lib.so", "label")), "a.c:2");
    EXPECT_THAT(line_at(source, address_in("lib.so", "bare")), ::testing::EndsWith(":0"));
    EXPECT_EQ(line_at(source, address_in("lib.so", "two")), "a.c:7");
}

// Only Clang's assembler writes rows of line 0.
TEST_F(neighbours, line_zero_borrows_only_within_one_function_or_inlined_call) {
    if (!has_tools("clang"))
        GTEST_SKIP() << "needs clang";
    folder.write(
        "zero.c",
        R"(#define AT(name, line) __asm__ volatile(".loc 1 " #line "\n.globl " #name "\n" #name ": nop")
        static inline __attribute__((always_inline)) void inner(void) { AT(in_inner, 50); AT(ends_inner, 0); }
        void outer(void) { AT(before_own, 0); AT(own, 40); AT(before_inner, 0); inner(); AT(after, 41);
            AT(ends_outer, 0); __builtin_unreachable(); }
        void next(void) { AT(in_next, 60); }
    )");
    sh("clang -O1 -gdwarf-4 -falign-functions=1 -fPIC -c zero.c && gcc -shared -nostdlib zero.o -o lib.so");
    const symbol_source& source = open("lib.so");
    EXPECT_EQ(line_at(source, address_in("lib.so", "before_own")), "zero.c:40");
    for (const char* label : {"before_inner", "ends_inner", "ends_outer"})
        EXPECT_EQ(line_at(source, address_in("lib.so", label)), "zero.c:0") << label;
}

TEST_F(neighbours, a_relative_directory_of_compilation_is_in_a_path_once) {
    for (const char* flags : {"-gdwarf-4", "-gdwarf-5", "-gdwarf-5 -gz"}) {
        sh(fmt::format("gcc -g {} -O2 -fdebug-prefix-map=$PWD=src -fPIC -shared a.c -o lib.so", flags));
        const std::array addresses{address_in("lib.so", "outer"), address_in("lib.so", "mark")};
        std::array<source_line, 2> lines;
        open("lib.so").find_lines(addresses, lines, {1});
        EXPECT_EQ(lines[0].file_name(), "src/a.c") << flags;
        EXPECT_EQ(lines[1].file_name(), "src/sub/inner.h") << flags;
    }
}

} // namespace
} // namespace opsift::testing
