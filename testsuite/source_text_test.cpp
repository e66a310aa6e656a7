// Whose source text a listing or a page shows, and whether it is the text that was compiled.
#include "libutil++/formatting.h"
#include "testsuite/support/run.h"
#include "testsuite/support/session_builder.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class source_text_of : public ::testing::Test {
protected:
    static constexpr const char* code = "void hot(void) {} // SECRET\nint main(void) { return 0; }\n";

    // With one sample, in the session.
    void build(const std::string& flags = "-O0 -gdwarf-4") const {
        const test_program program(folder, "demo", code, flags);
        session_builder(folder).add({.app = program.path(), .entries = {{program.offset_of("hot"), 1}}});
    }

    // The assembler is told the sum, since not every compiler works it out.
    void build_with_checksum(const std::string& compiler) const {
        folder.write("hot.c", code);
        const std::string sum = output_of(folder, "md5sum hot.c").substr(0, 32);
        folder.write(
            "hot.s",
            fmt::format(".text\n.file 0 \"{0}\" \"hot.c\" md5 0x{1}\n.file 1 \"{0}\" \"hot.c\" md5 0x{1}\n"
                        ".type hot, %function\nhot:\n.loc 1 1\nnop\n.size hot, .-hot\n",
                        folder.path(), sum));
        output_of(folder, compiler + " -o hot.o");
        const test_program program(folder, "demo", "", "-g0 -shared -nostdlib " + folder / "hot.o");
        session_builder(folder).add({.app = program.path(), .entries = {{program.offset_of("hot"), 1}}});
    }

    void expect_checksum_to_decide() const {
        for (const char* command : {"opannotate -s", "opreport --format=html"}) {
            folder.write("hot.c", "\xef\xbb\xbf"
                                  "void hot(void) {} // SECRET\r\nint main(void) { return 0; }\r\n");
            const outcome same =
                run(folder, fmt::format("touch -d tomorrow hot.c && {} oprofile_data", command));
            EXPECT_THAT(same.out, HasSubstr("SECRET")) << command;
            EXPECT_EQ(same.err, "") << command;
        }
        folder.write("hot.c", "// SECRET\nvoid hot(void) {}\n");
        for (const char* command : {"opannotate -s", "opannotate -as", "opreport --format=html"}) {
            const outcome changed = run(folder, fmt::format("touch -d 2000-01-01 hot.c && {}", command));
            EXPECT_EQ(changed.status, 0) << command;
            EXPECT_THAT(changed.out, HasSubstr("hot")) << command;
            EXPECT_THAT(changed.out, Not(HasSubstr("SECRET"))) << command;
            EXPECT_THAT(changed.err, HasSubstr("hot.c has changed since " + folder / "demo")) << command;
        }
    }

    bool page_has_text(const std::string& words) const {
        return output_of(folder, "opreport --format=html " + words).find("SECRET") != std::string::npos;
    }

    // A profile that only says where its sample is.
    std::string naming(const std::string& path) const {
        return folder.write("s.txt", "p 1 1.0: 1 cpu-clock:u: 401000 main+0x1 (/opt/p)\n  " + path + ":1\n");
    }

    const scratch folder;
};

TEST_F(source_text_of, gnu_as_is_shown_only_if_it_has_its_checksum) {
    build_with_checksum("as --gdwarf-5 hot.s");
    expect_checksum_to_decide();
}

TEST_F(source_text_of, clang_is_shown_only_if_it_has_its_checksum) {
    if (run(folder, "command -v clang").status != 0)
        GTEST_SKIP() << "needs clang";
    build_with_checksum("clang -gdwarf-5 -c hot.c");
    expect_checksum_to_decide();
}

TEST_F(source_text_of, a_file_newer_than_its_binary_draws_a_warning) {
    build();
    for (const std::string command :
         {"opannotate -s oprofile_data", "opreport --format=html oprofile_data"}) {
        EXPECT_EQ(run(folder, "touch -r demo demo.c && " + command).err, "") << command;
        const outcome newer = run(folder, "touch -d tomorrow demo.c && " + command);
        EXPECT_THAT(newer.out, HasSubstr("SECRET")) << command;
        EXPECT_THAT(newer.err, HasSubstr("demo.c is newer than " + folder / "demo")) << command;
    }
}

TEST_F(source_text_of, a_file_is_no_newer_than_the_archived_binary_of_the_same_second) {
    build();
    output_of(folder, "now=$(stat -c %Y demo) && touch -d @$now.2 demo.c && touch -d @$now.7 demo && "
                      "oparchive -o copy");
    const outcome result = run(folder, "opannotate -s archive:copy");
    EXPECT_THAT(result.out, HasSubstr("SECRET"));
    EXPECT_EQ(result.err, "");
}

TEST_F(source_text_of, a_binary_is_in_a_page_only_if_that_is_at_its_recorded_path) {
    build();
    EXPECT_THAT(output_of(folder, "opreport --format=html"),
                ::testing::ContainsRegex("Source text.{1,30}of:.{1,8}/[^\"]*demo.c\""));
    EXPECT_TRUE(page_has_text("--inline"));
    EXPECT_FALSE(page_has_text("--no-source"));
    output_of(folder, "oparchive -o copy && mkdir elsewhere && cp -p demo elsewhere");
    EXPECT_FALSE(page_has_text("archive:copy"));
    EXPECT_FALSE(page_has_text("--root copy"));
    EXPECT_TRUE(page_has_text("archive:copy --source-dirs ."));
    output_of(folder, "rm demo");
    EXPECT_FALSE(page_has_text("-p elsewhere"));
}

TEST_F(source_text_of, a_path_in_a_profile_is_in_a_page_only_from_beneath_a_given_folder) {
    const std::string secret = folder.write("src-private/a.c", code);
    output_of(folder, "mkdir src && ln -s ../src-private/a.c src/link.c && ln -s $PWD/src-private src/sub");
    EXPECT_FALSE(page_has_text(naming(secret)));
    EXPECT_TRUE(page_has_text(naming(secret) + " --source-dirs src,src-private"));
    EXPECT_TRUE(page_has_text(naming("a.c") + " --source-dirs src-private"));
    EXPECT_TRUE(page_has_text(naming("/a.c") + " --root src-private"));
    for (const char* option : {" --source-dirs src", " --root src"})
        for (const std::string& path :
             {secret, folder / "src/../src-private/a.c", folder / "src/link.c", std::string("link.c"),
              std::string("/sub/a.c"), std::string("../src-private/a.c")})
            EXPECT_FALSE(page_has_text(naming(path) + option)) << path << option;
    EXPECT_THAT(run(folder, "opreport --format=html --source-dirs nowhere s.txt").err,
                HasSubstr("nowhere isn't a valid directory"));
}

TEST_F(source_text_of, a_changed_file_is_not_replaced_by_the_page) {
    build_with_checksum("as --gdwarf-5 hot.s");
    folder.write("hot.c", "changed\n");
    EXPECT_EQ(run(folder, "opreport --format=html -o hot.c").status, 1);
    EXPECT_EQ(output_of(folder, "head -n 1 hot.c"), "changed\n");
}

TEST_F(source_text_of, a_private_file_makes_its_copies_private) {
    build();
    EXPECT_EQ(
        output_of(
            folder,
            "umask 022 && chmod 600 demo.c && opannotate -s -o out && opreport --format=html -o page && "
            "stat -c %a out$PWD/demo.c page"),
        "600\n600\n");
}

} // namespace
} // namespace opsift::testing
