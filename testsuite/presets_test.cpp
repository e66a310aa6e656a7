// Config files and presets.
#include "testsuite/support/in_process.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;

class presets : public ::testing::Test {
protected:
    presets() { folder.write("p", "main;a 60\nmain;b#1 30\nmain;c 10\n"); }

    std::string names(const std::string& options) const {
        std::vector<std::string> shown;
        for (const shown_row& entry : rows_of(folder, "--input p " + options))
            shown.push_back(entry.name);
        return join(shown, " ");
    }

    scratch folder;
};

TEST_F(presets, the_command_line_beats_the_preset_which_beats_the_defaults) {
    folder.write(".config/opsift/config", "symbols = true\nno-header = yes\nthreshold = 20\n"
                                          "[top]\nthreshold = 50\nreverse-sort = true\n"
                                          "[all]\nthreshold =\n"
                                          "[images]\nsymbols = false\n"
                                          "[plain]\n");
    folder.write("more", "threshold = 5\n[top]\nreverse-sort = false\n");
    EXPECT_EQ(names(""), "a b#1");
    EXPECT_EQ(names("--preset plain"), "a b#1");
    EXPECT_EQ(names("--preset top"), "a");
    EXPECT_EQ(names("--preset all"), "a b#1 c");
    EXPECT_EQ(names("--preset images"), "[unknown]");
    EXPECT_EQ(names("--preset top -t 1"), "c b#1 a");
    EXPECT_EQ(names("--config more"), "a b#1 c");
    EXPECT_EQ(names("--config more --preset top"), "a");
    EXPECT_EQ(names("--config more --preset top -t 20"), "a b#1");
    EXPECT_EQ(names("--no-config -ln"), "a b#1 c");
}

TEST_F(presets, the_folder_follows_xdg) {
    folder.write(".config/opsift/config", "threshold = 20\n");
    folder.write("xdg/opsift/config", "threshold = 50\n");
    const auto rows_with = [&](const std::string& path) {
        return std::ranges::count(output_of(folder, "XDG_CONFIG_HOME=" + path + " opreport -ln p"), '\n');
    };
    EXPECT_EQ(rows_with("$PWD/xdg"), 1);
    EXPECT_EQ(rows_with("xdg"), 2);
    EXPECT_EQ(rows_with("$PWD/none"), 3);
}

TEST_F(presets, a_file_may_come_from_any_editor) {
    folder.write("c", "\xef\xbb\xbf# mine\r\n\r\n; also mine\r\n [ my.set ] # lambdas\r\n\tfocus=b#1|c  # "
                      "not a\r\nsymbols=on");
    EXPECT_EQ(names("-n --config c --preset my.set"), "b#1 c");
}

TEST_F(presets, the_command_line_overrules_rival_options) {
    folder.write("q", "other 1\n");
    folder.write("c", "tree = true\ninput = q\nlabel = host=a\nlabel = os=b\n");
    EXPECT_EQ(run_here(folder, "opreport --input p -n --config c").out,
              run_here(folder, "opreport p -n --tree").out);
    EXPECT_EQ(names("-ln --config c"), "a b#1 c");
    EXPECT_EQ(output_of(folder, "opreport --config c -n"), "      1  100.00%  100.00%  other\n");
    EXPECT_EQ(output_of(folder, "opreport --config c --format=csv --label host=c p | cut -d, -f14,17-"),
              "samples,os,host\n100,b,c\n");
}

TEST_F(presets, errors_name_the_place_and_the_cause) {
    const std::pair<std::string, const char*> cases[] = {
        {"symbols = true\ntreshold = 1\n", "c:2: unknown key \"treshold\""},
        {"[unused]\nthresh = 1\n", "c:2: unknown key \"thresh\""},
        {"config = c\n", "c:1: unknown key \"config\""},
        {"symbols = maybe\n", "c:1: symbols is true or false"},
        {"\nsymbols\n", "c:2: expected KEY = VALUE"},
        {"# mine\r[top]\r", "c:1: lines must end in LF"},
        {"[top\n", "c:1: expected KEY = VALUE"},
        {"[top]\nthreshold = lots\n", "c:2: illegal threshold value: lots"},
        {"[top]\nformat = pdf\n", "c:2: unknown format: pdf"},
        {"[a]\n[b]\n", "unknown preset: top\nThe choices are: a, b."},
        {std::string("\xff\xfex\0", 4), "UTF-16"},
    };
    for (const auto& [text, reason] : cases) {
        folder.write("c", text);
        const outcome result = run(folder, "opreport --input p --config c --preset top");
        EXPECT_EQ(result.status, 1) << text;
        EXPECT_THAT(result.err, HasSubstr(reason));
    }
    EXPECT_THAT(run(folder, "opreport --input p --config absent").err, HasSubstr("absent: No such file"));
}

} // namespace
} // namespace opsift::testing
