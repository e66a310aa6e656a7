// Which inlined functions share a row, and what the rows are called.
#include "testsuite/support/image_fixture.h"

namespace opsift::testing {
namespace {

using ::testing::MatchesRegex;

struct toolchain {
    const char* name;
    const char* tools;
    const char* compiler;
    const char* afterwards = "true";

    friend std::ostream& operator<<(std::ostream& out, const toolchain& shown) {
        return out << shown.compiler;
    }
};

class inlined_rows : public image_fixture, public ::testing::WithParamInterface<toolchain> {
protected:
    void SetUp() override {
        if (!has_tools(GetParam().tools))
            GTEST_SKIP() << "needs " << GetParam().tools;
        // Each copy of MARK is a nop with a label of its own, which is no symbol in the end.
        folder.write("mark.h", "#define INLINE __attribute__((always_inline))\n"
                               "#define MARK(n) __asm__ volatile(\"mark\" #n \"_%=: nop\" ::)\n");
    }

    // "SAMPLES PLACE NAME" for each row, where every copy of MARK(N) has N samples.
    std::string rows_of(const std::string& files) const {
        sh(fmt::format("{0} -g -O2 -fPIC -c {1} && {0} -shared -nostdlib *.o -o full.so && objcopy -w -N "
                       "'mark*' full.so lib.so && {2}",
                       GetParam().compiler, files, GetParam().afterwards));
        folder.write("sample.sh",
                     R"(read -r address offset _ < <(readelf -SW lib.so | sed -n 's/.* .text *PROGBITS *//p')
            echo "p 1/1 1.0: PERF_RECORD_MMAP2 1/1: [0x$address(0x10000) @ 0x$offset 00:00 0 0]: r-xp $PWD/lib.so"
            nm full.so | sed -n 's/ t mark\([0-9]*\)_.*/ \1/p' | while read -r at count; do
                for _ in $(seq $count); do echo "p 1/1 2.0: 1 cpu-clock:u: $at"; done
            done
        )");
        return sh("bash sample.sh >samples.txt && "
                  "opreport -lgn --inline --root / samples.txt | awk '{$2 = $4 = \"\"; print}' | tr -s ' '");
    }
};

TEST_P(inlined_rows, lambdas_are_named_after_the_functions_that_hold_them) {
    folder.write("l.cpp", "#include \"mark.h\"\n"
                          "template <class F> INLINE inline void call(F f) { f(); }\n"
                          "void parse() { auto f = []() INLINE { MARK(4); }; call(f); call(f); }\n"
                          "namespace gl { void draw(int) { call([]() INLINE { MARK(3); });\n"
                          "    call([]() INLINE { MARK(2); }); } }\n");
    EXPECT_THAT(rows_of("l.cpp"), MatchesRegex("8 l.cpp:3 parse\\(\\)::[^\n]*::operator\\(\\)[^\n]*\n"
                                               "3 l.cpp:4 gl::draw\\(int\\)::[^\n]*::operator\\(\\)[^\n]*\n"
                                               "2 l.cpp:5 gl::draw\\(int\\)::[^\n]*::operator\\(\\)[^\n]*"));
}

TEST_P(inlined_rows, namesakes_stay_apart_and_copies_come_together) {
    folder.write("shared.h", "#include \"mark.h\"\nINLINE static inline void common(void) { MARK(1); }\n");
    folder.write("one.c", "#include \"shared.h\"\n"
                          "INLINE static inline void helper(void) { MARK(9); }\n"
                          "void one(void) { helper(); common(); }\n");
    folder.write("sub/two.c", "#include \"../shared.h\"\n"
                              "INLINE static inline void helper(void) { MARK(4); }\n"
                              "void (*two(void))(void) { helper(); common(); return helper; }\n");
    folder.write("three.c", "#include \"mark.h\"\nvoid helper(void) { MARK(5); }\n");
    EXPECT_EQ(rows_of("three.c one.c sub/two.c"),
              "9 one.c:2 helper\n8 two.c:2 helper\n5 three.c:2 helper\n2 shared.h:2 common");
}

TEST_P(inlined_rows, a_static_cxx_function_is_one_row_inlined_or_not) {
    folder.write("l.cpp",
                 "#include \"mark.h\"\n"
                 "INLINE static inline void helper(int) { MARK(4); }\n"
                 "INLINE static inline void helper(char) { MARK(3); }\n"
                 "auto use() { helper(1); helper('a'); return static_cast<void (*)(int)>(helper); }\n");
    EXPECT_THAT(rows_of("l.cpp"), MatchesRegex("8 l.cpp:2 helper\\(int\\)\n3 l.cpp:3 helper(\\(char\\))?"));
}

TEST_P(inlined_rows, lambdas_stay_apart_with_line_tables_only) {
    if (GetParam().name == std::string("dwz"))
        GTEST_SKIP() << "dwz makes one of two entries that have nothing but a name";
    folder.write("l.cpp", "#include \"mark.h\"\n"
                          "void parse() { []() INLINE { MARK(4); }(); }\n"
                          "void draw() { []() INLINE { MARK(3); }(); }\n");
    EXPECT_THAT(rows_of("-g1 l.cpp"), MatchesRegex("4 l.cpp:2 [^\n]*\n3 l.cpp:3 [^\n]*"));
}

INSTANTIATE_TEST_SUITE_P(
    all, inlined_rows,
    ::testing::Values(toolchain{"gcc", "gcc", "gcc"}, toolchain{"gcc4", "gcc", "gcc -gdwarf-4"},
                      toolchain{"split", "gcc", "gcc -gsplit-dwarf"},
                      toolchain{"dwz", "gcc dwz", "gcc", "cp lib.so twin.so && dwz -m common lib.so twin.so"},
                      toolchain{"clang", "clang", "clang"}),
    [](const auto& each) { return each.param.name; });

} // namespace
} // namespace opsift::testing
