// What a user at a terminal sees. script(1) gives the programs a pseudo-terminal.
#include "libutil++/formatting.h"
#include "libutil++/nearest.h"
#include "libutil++/strings.h"
#include "libutil++/width.h"
#include "testsuite/support/in_process.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace opsift::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

constexpr std::string_view strings =
    "std::vector<std::basic_string<char, std::char_traits<char>, std::allocator<char> > >";

class Terminal : public ::testing::Test {
protected:
    Terminal() {
        std::string tall;
        for (int at = 0; at < 5000; ++at)
            tall += fmt::format("function_{} 1\n", at);
        folder.write("tall.folded", tall);
        folder.write("short.folded", "main;parse 900\nmain;print 90\nmain 10\n");
    }

    // The screen has 24 lines. Both streams go to it.
    outcome on_screen(const std::string& command, size_t columns = 80) const {
        folder.write("typed", fmt::format("stty rows 24 cols {}\n{}\n", columns, command));
        outcome seen = run(folder, "script -qec 'bash typed' /dev/null");
        // On a slow machine a progress bar comes and goes.
        constexpr std::string_view clear_line = "\r\033[K";
        for (size_t at = 0; (at = seen.out.find(clear_line)) != std::string::npos;) {
            const size_t start = seen.out.rfind('\n', at) + 1;
            seen.out.erase(start, at + clear_line.size() - start);
        }
        std::erase(seen.out, '\r');
        return seen;
    }

    // Long names of every kind, on a deep stack.
    void write_wide(const std::string& name, int count) const {
        std::string sample;
        for (const std::string_view task : {"a-thread-named-so 1/1", "worker 2/2"}) {
            sample += fmt::format("{} 1.0: 1000 cpu-clock:\n", task);
            for (int depth = 0; depth < 40; ++depth)
                sample += fmt::format(
                    "\t{:x} void shop::step{}<{}>({}&) (/lib/lib{}-日本語.so)\n  /src/{}.cpp:7\n",
                    0x100 + depth, depth, strings, strings, std::string(50, 'x'), std::string(50, 'y'));
            sample += '\n';
        }
        std::string text;
        for (int at = 0; at < count; ++at)
            text += sample;
        folder.write(name, text);
    }

    scratch folder;
};

size_t lines_in(std::string_view text) {
    return std::ranges::count(text, '\n');
}

TEST_F(Terminal, PagesOnlyWhatIsTallerThanTheScreen) {
    const std::string pager = "export NO_COLOR=1 PAGER='sed s/^/paged:/'; ";
    const std::string paged = on_screen(pager + "opreport -ln tall.folded").out;
    EXPECT_THAT(paged, StartsWith("paged:1 "));
    EXPECT_EQ(lines_in(paged), 5000U);
    for (const char* command :
         {"opreport -l short.folded", "opreport -l --no-pager tall.folded", "PAGER= opreport -l tall.folded",
          "opreport -l tall.folded | cat", "opreport -l tall.folded -o out; cat out"})
        EXPECT_THAT(on_screen(pager + command).out, AllOf(HasSubstr("symbol name"), Not(HasSubstr("paged:"))))
            << command;
    // The prompt takes the last line.
    EXPECT_THAT(on_screen(pager + "head -23 tall.folded | opreport -ln -").out, StartsWith("1 "));
    EXPECT_THAT(on_screen(pager + "head -24 tall.folded | opreport -ln -").out, StartsWith("paged:"));
}

TEST_F(Terminal, TheDefaultPagerIsLess) {
    folder.write("bin/less", "#!/bin/sh\necho less \"$@\"; wc -l\n");
    EXPECT_EQ(on_screen("chmod +x bin/less; PATH=$PWD/bin:$PATH opreport -ln tall.folded").out,
              "less -FRX\n5000\n");
}

TEST_F(Terminal, AMissingPagerLosesNothing) {
    for (const char* setting : {"PAGER=/no/such/pager", "PAGER=false", "PATH=/no/such/folder"}) {
        const outcome seen =
            on_screen(fmt::format("p=$(command -v opreport); {} $p -ln tall.folded 2>/dev/null", setting));
        EXPECT_EQ(seen.status, 0);
        EXPECT_EQ(lines_in(seen.out), 5000U) << setting;
    }
}

TEST_F(Terminal, WarningsFollowAPagerThatIsLeftEarly) {
    const outcome seen = on_screen("PAGER='head -1' opreport -ln --skip-damaged tall.folded");
    EXPECT_EQ(seen.status, 0);
    EXPECT_THAT(split(seen.out, '\n'),
                ElementsAre(StartsWith("1 "), StartsWith("warning: --skip-damaged"), ""));
}

TEST_F(Terminal, AnInterruptIsThePagersAlone) {
    // Once the pager has read something, its parent is past starting it.
    const outcome seen =
        on_screen("PAGER='read -r first; kill -INT $PPID $$; wc -l' opreport -ln tall.folded");
    EXPECT_EQ(seen.status, 0);
    EXPECT_EQ(seen.out, "4999\n");
}

TEST_F(Terminal, ARowIsALineInEveryReport) {
    write_wide("a.txt", 20);
    write_wide("b.txt", 60);
    for (const size_t columns : {80, 100})
        for (const std::string options :
             {"-f", "-l", "-lf", "-lg", "-l --inclusive", "-c", "-lw", "--tree", "--tree -g",
              "--tree=callers", "--by=comm,image,symbol", "--by=symbol,line --inclusive", "--by=app,line -f",
              "--baseline b.txt", "--baseline b.txt --by=comm,symbol", "--function=step1"}) {
            const outcome seen = on_screen("opreport --no-pager a.txt " + options, columns);
            EXPECT_EQ(seen.status, 0) << options << seen.out;
            for (const std::string_view line : split(seen.out, '\n'))
                EXPECT_LE(width_of(line), columns) << options << '\n' << line;
            EXPECT_EQ(lines_in(on_screen("opreport 2>notes --no-pager -n a.txt " + options, columns).out),
                      lines_in(output_of(folder, "opreport -n a.txt " + options)))
                << options;
        }
}

TEST_F(Terminal, NamesAreMadeCompactAndThenCut) {
    const std::string report = fmt::format("void shop::report<{0}>({0}&)", strings);
    folder.write("p.folded", fmt::format("{} 5\nshop::tax(double) 4\nstart_{}_end 3\n"
                                         "shop::add(int, {}) 2\nshop::add(long, {}) 1\n",
                                         report, std::string(90, 'x'), strings, strings));
    const std::string seen = on_screen("opreport -ln --color=never p.folded 2>notes").out;
    EXPECT_THAT(split(seen, '\n'),
                ElementsAre(EndsWith(" shop::report"), EndsWith(" shop::tax(double)"),
                            AllOf(HasSubstr(" start_x"), HasSubstr("x…x"), EndsWith("x_end")),
                            HasSubstr(" shop::add(int"), HasSubstr(" shop::add(long"), ""));
    for (const std::string options : {"-l", "--tree", "--by=symbol"})
        for (const char* whole : {" -D normal", " | cat", " -o out; cat out"})
            EXPECT_THAT(on_screen("opreport p.folded " + options + whole).out, HasSubstr(report));
}

TEST_F(Terminal, ColourIsForTheScreenUnlessAskedFor) {
    const std::string painted =
        "900      \033[31m90.0000\033[m  parse\n90       \033[1m 9.0000\033[m  print\n"
        "10        1.0000  main\n";
    const std::string plain = "900      90.0000  parse\n90        9.0000  print\n10        1.0000  main\n";
    EXPECT_EQ(on_screen("opreport -ln short.folded").out, painted);
    EXPECT_EQ(on_screen("NO_COLOR= opreport -ln short.folded").out, painted);
    EXPECT_EQ(on_screen("NO_COLOR=1 opreport -ln short.folded").out, plain);
    EXPECT_EQ(on_screen("TERM=dumb opreport -ln short.folded").out, plain);
    EXPECT_EQ(on_screen("opreport -ln --color=never short.folded").out, plain);
    EXPECT_EQ(output_of(folder, "opreport -ln short.folded"), plain);
    EXPECT_EQ(output_of(folder, "NO_COLOR=1 opreport -ln --color short.folded"), painted);
    EXPECT_THAT(output_of(folder, "opreport -l --color=always --format=csv short.folded"),
                Not(HasSubstr("\033")));

    write_wide("a.txt", 20);
    write_wide("b.txt", 600);
    EXPECT_THAT(output_of(folder, "opreport --color --baseline a.txt b.txt"),
                HasSubstr("\033[31mslower\033[m"));
    for (const std::string options :
         {"", "-l", "--tree", "--by=comm,symbol", "--breakdown", "--baseline b.txt"})
        EXPECT_EQ(output_of(folder, "opreport --color a.txt " + options + R"( | sed 's/\x1b\[[0-9]*m//g')"),
                  output_of(folder, "opreport a.txt " + options));
}

TEST_F(Terminal, AnEventNeedsNoModifiersIfOnlyOneFits) {
    const auto write = [&](const std::string& name, std::initializer_list<std::string_view> events) {
        std::string text;
        for (const std::string_view event : events)
            text += fmt::format("p 1/1 1.0: 1 {0}: 1 in_{0} (/p)\n", event);
        folder.write(name, text);
    };
    const auto names = [&](const std::string& words) {
        return output_of(folder, "opreport -ln " + words + " | awk '{print $NF}'");
    };
    write("a.txt", {"cpu-clock:pppH", "task-clock/freq=999/u", "cycles:u", "cycles:k"});
    write("b.txt", {"cpu-clock"});
    EXPECT_EQ(names("a.txt event:cpu-clock"), "in_cpu-clock:pppH\n");
    EXPECT_EQ(names("a.txt event:task-clock"), "in_task-clock/freq=999/u\n");
    EXPECT_EQ(names("a.txt b.txt event:cpu-clock"), "in_cpu-clock\n");
    EXPECT_THAT(run(folder, "opreport a.txt event:cycles").err,
                HasSubstr("name one of them: cycles:k, cycles:u"));
    EXPECT_THAT(run(folder, "opreport a.txt event:cpu").err, HasSubstr("event: cpu-clock:pppH, cycles:k"));
    output_of(folder, "oparchive -o one a.txt event:cpu-clock; oparchive -o two a.txt b.txt event:cpu-clock");
    EXPECT_EQ(names("archive:one"), "in_cpu-clock:pppH\n");
    EXPECT_EQ(names("archive:two"), "in_cpu-clock\n");
}

TEST_F(Terminal, AnErrorNamesTheWordAndWhatWouldDo) {
    const std::pair<std::string, std::string> mistakes[] = {
        {"-i short.folded", "--input=short.folded"},
        {"--stdio", "--no-pager"},
        {"--no-children", "-l (--symbols)"},
        {"--percent-limit 1", "--threshold"},
        {"--sort comm,dso", "--by=comm,image"},
        {"--symbls", "Did you mean --symbols?"},
        {"-lz", "no option -z"},
        {"-symbols", "write --symbols"},
        {"--tree callers short.folded", "--tree=callers"},
        {"short.folded pid:3", "tgid:3"},
        {"shrot.folded", "no file shrot.folded"},
        {"--color=yes", "auto, always, never"},
        {"--focus=prase short.folded", "--focus=prase matches no symbol\nThe nearest name is:\n  parse"}};
    for (const auto& [words, advice] : mistakes) {
        const outcome seen = run(folder, "opreport " + words);
        EXPECT_EQ(seen.status, 1) << words;
        EXPECT_THAT(seen.err, HasSubstr(advice)) << words;
    }
    for (const std::string program : {"opreport", "opannotate", "oparchive", "opgprof", "opimport"})
        for (const char* letter : {" -h", " '-?'"})
            EXPECT_EQ(output_of(folder, program + letter), output_of(folder, program + " --help"));
}

TEST_F(Terminal, AFilterThatMatchesNothingSaysSo) {
    for (const std::string option :
         {"--include-symbols", "--exclude-symbols", "--ignore", "--hide", "--show"}) {
        const outcome seen = run(folder, "opreport -l short.folded " + option + "=prase");
        EXPECT_EQ(seen.status, 0);
        EXPECT_EQ(seen.err,
                  "warning: " + option + "=prase matches no symbol\nThe nearest name is:\n  parse\n");
    }
    EXPECT_THAT(run(folder, "opreport -l short.folded -i short.folded").err,
                HasSubstr("--input=short.folded"));

    folder.write("cpp.folded", "main;_ZN4shop3taxEd 7\n");
    for (const std::string words :
         {"-l cpp.folded -i 'shop::tax,shop::tax(double),_ZN4shop3taxEd'",
          "-l cpp.folded -D none -i shop::tax",
          "-l '{' short.folded '}' '{' cpp.folded '}' -i parse,shop::tax",
          "--baseline short.folded cpp.folded -D short -i tax,parse", "-l cpp.folded --hide='tax$'"})
        EXPECT_THAT(run(folder, "opreport " + words).err, IsEmpty()) << words;
}

TEST_F(Terminal, AFileNamedForAFormatSaysThatItHasText) {
    EXPECT_EQ(run(folder, "opreport short.folded -o x.html").err,
              "note: wrote text to x.html; for html, add --format=html\n");
    for (const std::string words : {"-o x.html --format=html", "-o x.html --format=text", "-o x.txt"})
        EXPECT_THAT(run(folder, "opreport short.folded " + words).err, IsEmpty());
}

TEST(Width, CountsColumnsAndCutsBetweenCharacters) {
    EXPECT_EQ(width_of("\t\033[31m日本\033[m\xff"), 13U);
    EXPECT_EQ(cut_middle("abcdefghij", 6), "ab…hij");
    const std::string text = "a日本語e\u0301é本xyz";
    for (size_t width = 0; width <= width_of(text); ++width) {
        const std::string cut = cut_middle(text, width);
        EXPECT_LE(width_of(cut), width);
        EXPECT_EQ(printable_utf8(cut), cut);
    }
}

TEST(NearestNames, AreThoseWithTheFewestSlips) {
    const std::vector<std::string> names = {"shop::Parser::parse", "main", "parse", "pause"};
    EXPECT_THAT(nearest_names("PRASE", names), ElementsAre("parse", "shop::Parser::parse"));
    EXPECT_THAT(nearest_names("zebra", names), IsEmpty());
}

TEST(programs, are_told_by_their_names_through_any_links) {
    const scratch folder;
    if (run(folder, "test -L \"$(command -v opgprof)\"").status != 0)
        GTEST_SKIP() << "the programs are run through an emulator";
    output_of(folder, "ln -s \"$(command -v opgprof)\" for-opreport && ln -s for-opreport plain && "
                      "ln -s \"$(command -v opreport)\" my-opimport-2");
    EXPECT_EQ(output_of(folder, "for name in ./for-opreport ./plain ./my-opimport-2 opannotate; do "
                                "$name --version | sed -n 's/: opsift.*//p'; done"),
              "opgprof\nopgprof\nopimport\nopannotate\n");
    EXPECT_EQ(output_of(folder, "PATH=.:$PATH; plain --version | sed -n 's/: opsift.*//p'"), "opgprof\n");
}

} // namespace
} // namespace opsift::testing
