// opannotate, from sessions of small programs to its listings.
#include "libutil++/files/file.h"
#include "libutil++/formatting.h"
#include "testsuite/support/demo_session.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

// Its lines and instructions are the same for any compiler and processor.
std::string assembly_of(const std::vector<std::string>& functions, const std::string& file) {
    std::string text = ".text\n.file 1 \"" + file + "\"\n";
    unsigned line = 0;
    for (const std::string& name : functions) {
        text += fmt::format(".type {0}, %function\n{0}:\n", name);
        for (int instruction = 0; instruction < 8; ++instruction)
            text += fmt::format(".loc 1 {}\nnop\n", ++line);
        text += fmt::format(".size {0}, .-{0}\n", name);
    }
    return text;
}

class annotate : public demo_session {
protected:
    std::string listing(const std::string& words) const { return output_of(folder, "opannotate " + words); }

    // What the margins of a listing of one column add up to.
    std::string sum_of(const std::string& words) const {
        return listing(words + " | awk '/^ *[0-9]+ +[0-9.]+ :/ {n += $1} END {print n}'");
    }

    test_program library_of(const std::string& name, const std::vector<std::string>& functions,
                            const std::string& file) const {
        return {folder, name, assembly_of(functions, file),
                "-g0 -shared -nostdlib -Wa,--gdwarf-4 -x assembler"};
    }

    static u64 line_offset(const test_program& code, const std::string& function, u64 index) {
        return code.offset_of(function) + index * code.size_of(function) / 8;
    }
};

TEST_F(annotate, prints_source_as_oprofile_does) {
    add_usual_samples();
    EXPECT_EQ(listing("-s -t 50"),
              "/* \n * Command line: opannotate -s -t 50 \n * \n * Interpretation of command line:\n"
              " * Output annotated source file with samples\n"
              " * Output files where samples count reach 50% of the samples\n * \n"
              " * CPU: CPU with timer interrupt\n * Profiling through timer interrupt\n */\n"
              "/* \n * Total samples for file : \"" +
                  app.path() +
                  ".c\"\n * \n *     70 70.0000\n */\n\n\n"
                  "    60 60.0000 :void hot(void) {} /* hot total:     60 60.0000 */\n"
                  "    10 10.0000 :void cold(void) {} /* cold total:     10 10.0000 */\n"
                  "               :int main(void) { return 0; }\n");
}

TEST_F(annotate, has_a_column_for_each_class) {
    add_usual_samples({.cpu = 0});
    session.add({.app = app.path(), .cpu = 1, .entries = {{app.offset_of("cold"), 4000000000}}});
    EXPECT_THAT(listing("-s -x"),
                EndsWith("    10 14.28574000000000 100.000   :void cold(void) {} /* cold total:     10 "
                         "14.28574000000000 100.000 */\n"
                         "                               :int main(void) { return 0; }\n"));
    EXPECT_THAT(
        listing("-s -x --context 0"),
        EndsWith("        10 14.2857 4000000000 100.000      2 :void cold(void) {} /* cold total:     10 "
                 "14.2857 4000000000 100.000 */\n"));
    EXPECT_EQ(sum_of("-s -m cpu -i hot,mix"), "90\n");
}

TEST_F(annotate, finds_and_filters_source_files) {
    add_usual_samples();
    output_of(folder, "mkdir -p moved deep/$PWD && mv demo.c moved && mv libmix.so.c deep/$PWD");
    for (const auto& [words, sum] : {std::pair("-d deep", "30\n"),
                                     {"-d nowhere,moved -b /nowhere,.", "70\n"},
                                     {"-d moved,deep/$PWD -b $PWD", "100\n"},
                                     {"-d moved,deep/$PWD -b $PWD --include-file 'mov*'", "70\n"},
                                     {"-d moved,deep/$PWD -b $PWD --include-file moved/demo.c", "\n"},
                                     {"-d moved,deep/$PWD -b $PWD --exclude-file demo.c", "30\n"}})
        EXPECT_EQ(sum_of(std::string("-s ") + words), sum) << words;

    const outcome result = run(folder, "opannotate -s -x");
    EXPECT_THAT(result.out,
                EndsWith("\n /* hot total:     60 85.7143 */\n /* cold total:     10 14.2857 */\n"));
    EXPECT_THAT(result.err, HasSubstr("unable to open for reading: " + app.path() + ".c\n"));
}

TEST_F(annotate, keeps_the_bytes_of_a_changed_source_and_warns_if_it_is_short) {
    add_usual_samples();
    folder.write("demo.c", "\xef\xbb\xbf\tone\r");
    const outcome result = run(folder, "opannotate -s -x");
    EXPECT_THAT(result.out,
                EndsWith("    60 85.7143 :\xef\xbb\xbf\tone\r /* hot total:     60 85.7143 */\n"));
    EXPECT_THAT(result.err, HasSubstr("has 1 lines, but there are samples up to line 2"));
}

TEST_F(annotate, context_shows_the_lines_near_samples) {
    const test_program code = library_of("two.so", {"first", "second"}, "two.txt");
    output_of(folder, "seq -f 'line %g' 20 > two.txt");
    session.add({.app = code.path(),
                 .entries = {{line_offset(code, "first", 3), 1},
                             {line_offset(code, "first", 5), 1},
                             {line_offset(code, "second", 7), 2}}});
    EXPECT_THAT(listing("-s --context=1"),
                EndsWith("            CYCLES\n"
                         "   samples       %   line\n"
                         "                      ... : /* first total:      2 50.0000 */\n"
                         "                        3 :line 3\n"
                         "         1 25.0000      4 :line 4\n"
                         "                        5 :line 5\n"
                         "         1 25.0000      6 :line 6\n"
                         "                        7 :line 7\n"
                         "                      ... : /* second total:      2 50.0000 */\n"
                         "                       15 :line 15\n"
                         "         2 50.0000     16 :line 16\n"
                         "                       17 :line 17\n"));
    EXPECT_EQ(listing("-a --context=0 | grep -c nop"), "3\n");
    EXPECT_EQ(listing("-a --context=1 | grep -c nop"), "7\n");
}

TEST_F(annotate, charges_inlined_code_to_its_caller_on_request) {
    const test_program code(folder, "inlined",
                            "static inline __attribute__((always_inline)) void inner(void) {\n"
                            "    __asm__ volatile(\"nop\\n.globl spot\\nspot: nop\");\n"
                            "}\n"
                            "int main(void) {\n"
                            "    inner();\n"
                            "}\n");
    session.add({.app = code.path(), .entries = {{code.offset_of("spot") - 1, 5}}});
    EXPECT_THAT(listing("-s"), HasSubstr("     5 100.000 :    __asm__"));
    EXPECT_THAT(listing("-s --charge-caller"), HasSubstr("     5 100.000 :    inner();\n"));
}

TEST_F(annotate, writes_files_whose_lines_keep_their_numbers) {
    add_usual_samples();
    folder.write("out" + app.path() + ".c", "old");
    EXPECT_EQ(listing("-s -o out"), "");
    const std::string text = read_file(folder / "out" + app.path() + ".c");
    EXPECT_TRUE(text.starts_with("    60 60.0000 :void hot(void) {}")) << text;
    EXPECT_THAT(text, ContainsRegex("Total samples for file.*Command line"));
    EXPECT_EQ(output_of(folder, "find out -type f | wc -l"), "2\n");
}

TEST_F(annotate, never_writes_over_a_source_or_outside_its_folder) {
    add_usual_samples();
    const std::string source = read_file(app.path() + ".c");
    for (const auto& [command, reason] :
         {std::pair("ln -s / top && opannotate -s -o top", "would over-write the source files"),
          {"mkdir -p a/$PWD && ln demo.c a/$PWD && opannotate -s -o a",
           "input and output files are identical"},
          {"mkdir -p b/${PWD%/*} && ln -s $PWD b/$PWD && opannotate -s -o b",
           "outside of output directory"}}) {
        const outcome result = run(folder, command);
        EXPECT_EQ(result.status, 1) << command;
        EXPECT_THAT(result.err, HasSubstr(reason));
    }
    EXPECT_EQ(read_file(app.path() + ".c"), source);
    EXPECT_EQ(output_of(folder, "find a b -type f -o -name '.opsift*' | wc -l"), "1\n");

    output_of(folder, "mkdir sub");
    folder.write("up.s", assembly_of({"up"}, "../up.c"));
    output_of(folder, "cc -shared -nostdlib -Wa,--gdwarf-4 -fdebug-prefix-map=$PWD=. -o up.so up.s");
    const test_program twin = library_of("twin.so", {"up"}, "twin.c");
    session.add({.app = folder / "up.so", .entries = {{twin.offset_of("up"), 1}}});
    const outcome result = run(folder, "opannotate -s -o sub/out");
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("outside of output directory sub/out/"));
    EXPECT_EQ(output_of(folder, "ls -A sub"), "out\n");
}

TEST_F(annotate, assembly_shows_every_sample) {
    // Most of these addresses are inside an instruction.
    test_samples everywhere{.app = app.path()};
    for (u64 at = 0; at < app.size_of("main"); ++at)
        everywhere.entries.push_back({app.offset_of("main") + at, 1});
    session.add(everywhere);
    const std::string all = std::to_string(everywhere.entries.size()) + "\n";
    for (const char* words : {"", "-s", "--objdump-params=--show-raw-insn,-l", "--objdump-params '-C -w'",
                              "--objdump-params=--prefix-addresses", "--context=0", "--jobs=1"})
        EXPECT_EQ(sum_of(std::string("-a ") + words), all) << words;
    EXPECT_THAT(listing("-a"), ContainsRegex("\n[0-9a-f]+ <main>: /\\* main total: +[0-9]+ 100.000 \\*/\n"));

    output_of(folder, "objcopy --only-keep-debug demo demo.debug && strip -p demo");
    EXPECT_EQ(sum_of("-a"), all);
    EXPECT_THAT(run(folder, "opannotate -s").err, HasSubstr("no debug information available"));
    output_of(folder, "objcopy -p --add-gnu-debuglink=demo.debug demo");
    EXPECT_EQ(sum_of("-a"), all);
    EXPECT_EQ(sum_of("-s"), all);
}

TEST_F(annotate, many_symbols_come_by_address_from_one_run) {
    std::vector<std::string> names;
    names.reserve(60);
    for (int at = 0; at < 60; ++at)
        names.push_back(fmt::format("f{}", at));
    const test_program code = library_of("many.so", names, "many.txt");
    test_samples samples{.app = code.path()};
    for (u32 at = 1; at <= 51; ++at)
        samples.entries.push_back({code.offset_of(names[at]), at});
    session.add(samples);

    const std::string labels = " | grep -o '<f[0-9]*>:\\|file format' | sed -n 1,3p";
    EXPECT_EQ(listing("-a" + labels), "file format\n<f1>:\n<f2>:\n");
    EXPECT_EQ(listing("-a -e f1" + labels), "file format\n<f51>:\nfile format\n");
    EXPECT_THAT(listing("-a"), Not(HasSubstr("<f52>")));
    output_of(folder, "objcopy --only-keep-debug many.so many.debug && strip -p many.so && "
                      "objcopy -p --add-gnu-debuglink=many.debug many.so");
    EXPECT_EQ(sum_of("-a"), "1326\n");
}

TEST_F(annotate, many_symbols_of_a_large_binary_cost_no_disassembly_of_the_rest) {
    std::string text;
    for (int at = 0; at < 60; ++at)
        text += fmt::format(".type f{0}, %function\nf{0}:\nnop\nnop\n.size f{0}, .-f{0}\n"
                            "rest{0}:\n.rept 20000\nnop\n.endr\n",
                            at);
    const test_program code(folder, "large.so", ".text\n" + text, "-g0 -shared -nostdlib -x assembler");
    test_samples samples{.app = code.path()};
    for (u32 at = 1; at <= 51; ++at)
        samples.entries.push_back({code.offset_of(fmt::format("f{}", at)), at});
    session.add(samples);
    folder.write("counting", "#!/bin/sh\nobjdump \"$@\" | tee printed\n");
    output_of(folder, "chmod +x counting && mkdir tmp");
    const auto lines_printed = [&] { return std::stoi(output_of(folder, "wc -l <printed")); };

    // With nowhere to put a copy, objdump gets the original.
    const std::string whole = output_of(folder, "TMPDIR=$PWD/none OBJDUMP=./counting opannotate -a");
    EXPECT_GT(lines_printed(), 1'200'000);
    EXPECT_THAT(whole, HasSubstr(code.path() + ":     file format"));
    EXPECT_EQ(output_of(folder, "TMPDIR=$PWD/tmp OBJDUMP=./counting opannotate -a"), whole);
    EXPECT_LT(lines_printed(), 40'000);
    EXPECT_EQ(output_of(folder, "ls -A tmp"), "");
}

TEST_F(annotate, prints_no_control_bytes_from_a_profile_or_a_binary) {
    const test_program code = library_of("a\033[2J.so", {"only"}, "b\\033[2J.c");
    output_of(folder, "objcopy -p --redefine-sym only=$'c\\033[2J' a*.so");
    session.add({.app = code.path(), .entries = {{code.offset_of("only"), 1}}});
    for (const char* words :
         {"-s", "-a --objdump-params=-l", "-a --context=1", "-s -o out && grep -r '' out"}) {
        const std::string text = listing(words);
        EXPECT_THAT(text, HasSubstr("c?[2J total:")) << words;
        EXPECT_THAT(text, Not(HasSubstr("\033"))) << words;
    }
}

TEST_F(annotate, says_that_assembly_has_no_use_for_search_dirs) {
    add_usual_samples();
    EXPECT_THAT(run(folder, "opannotate -as -d .").err, HasSubstr("have no effect with --assembly"));
}

TEST_F(annotate, source_that_looks_like_assembly_takes_no_samples) {
    const test_program code = library_of("one.so", {"only"}, "one.txt");
    folder.write("one.txt", "face += a;\nffff:\tnop\ndeadbeef <b> c\nadd:\n0\n1:\tx\ncafe\nf00d\n");
    session.add({.app = code.path(),
                 .entries = {{line_offset(code, "only", 0), 1}, {line_offset(code, "only", 6), 3}}});
    const std::string text = output_of(folder, "touch -d 2000-01-01 one.txt && opannotate -as");
    EXPECT_THAT(text, ContainsRegex("               :face \\+= a;\n     1 25.0000 : +[0-9a-f]+:\tnop"));
    EXPECT_THAT(text, ContainsRegex("               :cafe\n     3 75.0000 : +[0-9a-f]+:\tnop"));
}

TEST_F(annotate, starts_the_chosen_objdump_without_a_shell) {
    const std::string name = "a b;$(touch made)";
    output_of(folder, "cp -p demo '" + name + "'");
    session.add({.app = folder / name, .entries = {{app.offset_of("hot"), 1}}});
    session.add({.app = folder / name, .image = "{anon:anon}/7.0x1000.0x1fff", .entries = {{0, 1}}});
    folder.write("fake", "#!/bin/sh\nprintf '%s\\n' \"$@\" > words\nexec objdump \"$@\"\n");
    const outcome result =
        run(folder, "chmod +x fake && OBJDUMP=./fake opannotate -a --objdump-params '-C -w,-z'");
    EXPECT_EQ(result.status, 0);
    EXPECT_THAT(result.err, HasSubstr("no code to disassemble for anon (tgid:7"));
    EXPECT_THAT(read_file(folder / "words"), EndsWith("\n-C\n-w\n-z\n" + (folder / name) + "\n"));
    EXPECT_FALSE(exists(folder / "made"));
}

TEST_F(annotate, fails_with_the_reason) {
    add_usual_samples();
    for (const auto& [command, reason] :
         {std::pair("opannotate", "you must specify at least --source or --assembly"),
          {"opannotate -s --objdump-params=-C", "--objdump-params is meaningless without --assembly"},
          {"opannotate -s -b x", "--base-dirs is useless"},
          {"opannotate -a -o out", "--output-dir is meaningless with --assembly"},
          {"opannotate -a --include-file=x", "options not supported with --assembly"},
          {"opannotate -s -m lib", "unknown merge option: lib"},
          {"opannotate -s --context=-1", "give a number of lines"},
          {"opannotate -s { cpu:0 } { cpu:1 }", "differential profiles not allowed"},
          {"opannotate -s event:NONE", "error: no sample files found"},
          {"opannotate -s > /dev/full", "No space left"},
          {"OBJDUMP=./none opannotate -a", "during the execution of objdump:\n\n./none"},
          {"OBJDUMP=false opannotate -a", "false exited with status 1"}}) {
        const outcome result = run(folder, command);
        EXPECT_EQ(result.status, 1) << command;
        EXPECT_THAT(result.err, HasSubstr(reason)) << command;
    }
}

} // namespace
} // namespace opsift::testing
