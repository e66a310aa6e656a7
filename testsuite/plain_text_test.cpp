// Whatever bytes a profile's names have, they stay text in every output.
#include "libutil++/formatting.h"
#include "libutil++/strings.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/run.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;

// An escape sequence, a bell, DEL, the CSI of UTF-8 and of 8-bit terminals, and half a letter.
constexpr std::string_view odd = "x\033[2J\a\x7f\xc2\x9b\x9by\xc3";

bool has_controls(std::string_view text) {
    return text.find_first_of("\033\a\x7f\x9b") != std::string_view::npos;
}

class plain_text : public ::testing::Test {
protected:
    plain_text() {
        const std::string name(odd);
        folder.write("script",
                     name + " 1/1 1.0: 1 cycles: 10 f" + name + " (/i" + name + ")\n  s" + name + ".c:3\n");
        perf_builder data({{.name = name}});
        data.exec(7, name).map({.pid = 7, .start = 0x1000, .path = "/missing" + name});
        folder.write("data", data.sample({.pid = 7, .ip = 0x1010}).text_feature(8, name).file());
    }

    scratch folder;
};

TEST_F(plain_text, no_report_or_message_holds_a_control_character) {
    for (const char* input : {"script", "data"})
        for (const std::string_view report :
             {"", "-ldgf", "-c --separate=comm", "--separate=comm", "--tree --separate=tid", "--breakdown",
              "--cover-set=50", "--format=folded", "--format=callgrind", "-X", "-l --format=json",
              "--format=html", "comm:none event:none", "--baseline $p", "--format=markdown --baseline $p"}) {
            const outcome result = run(folder, fmt::format("p={}; opreport {} $p", input, report));
            EXPECT_EQ(result.status, report.starts_with("comm:") ? 1 : 0) << report << result.err;
            EXPECT_FALSE(has_controls(result.out + result.err)) << report << input;
        }
    EXPECT_EQ(output_of(folder, "opreport --format=folded script"), "x?[2J?????y\xc3;fx?[2J?????y\xc3 1\n");
}

TEST_F(plain_text, a_name_starts_no_line_in_a_message) {
    perf_builder data({{.name = "e\nforged"}});
    data.exec(7, "c\nforged").map({.pid = 7, .start = 0x1000, .path = "/p\nforged"});
    folder.write("lines", data.sample({.pid = 7, .ip = 0x1010}).file());
    for (const char* command : {"opreport -l lines", "opreport lines comm:none image:none", "opgprof lines",
                                "opreport --baseline script lines"}) {
        const std::string said = run(folder, command).err;
        EXPECT_THAT(said, HasSubstr(" forged")) << command;
        EXPECT_EQ(said.find("\nforged"), std::string::npos) << command;
    }
    EXPECT_THAT(run(folder, "opreport --baseline script lines").err, HasSubstr("\nRecord the same event"));
}

TEST_F(plain_text, csv_and_pprof_are_utf8) {
    const std::string cleaned = "fx\uFFFD[2J\uFFFD\uFFFD\uFFFD\uFFFDy\uFFFD";
    const std::string table = output_of(folder, "opreport -lg --format=csv --separate=comm script");
    EXPECT_THAT(table, HasSubstr(',' + cleaned + ','));
    EXPECT_EQ(printable_utf8(table), table);
    const std::string stored = output_of(folder, "opreport --format=pprof --separate=comm script | gzip -d");
    EXPECT_THAT(stored, HasSubstr(cleaned));
    EXPECT_EQ(stored.find("y\xc3"), std::string::npos);
}

TEST_F(plain_text, an_event_has_a_name_that_xml_allows_and_is_found_by_it) {
    folder.write("pmu", "a 1/1 1.0: 1 cpu/event=0x3c,umask=0/u: 1 f (/a)\na 1/1 1.1: 1 cycles:u: 2 g (/a)\n");
    EXPECT_EQ(output_of(folder, "opreport -X pmu | grep -o 'eventname=[^ ]*'"),
              "eventname=\"cpu_event_0x3c_umask_0_u\"\neventname=\"cycles:u\"\n");
    EXPECT_EQ(output_of(folder, "opreport --format=folded pmu event:cpu_event_0x3c_umask_0_u"), "a;f 1\n");
    EXPECT_EQ(as_xml_name("9p:é-1 \xff"), "_p:é-1__");
}

TEST(plain_ascii, is_told_at_any_place_in_a_name) {
    for (size_t size = 1; size < 20; ++size)
        for (size_t at = 0; at < size; ++at)
            for (int byte = 0; byte < 256; ++byte) {
                std::string name(size, at % 2 == 0 ? ' ' : '~');
                name[at] = static_cast<char>(byte);
                ASSERT_EQ(is_plain_ascii(name), byte >= ' ' && byte <= '~')
                    << size << ' ' << at << ' ' << byte;
            }
}

} // namespace
} // namespace opsift::testing
