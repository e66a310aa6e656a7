#include "testsuite/support/go_program.h"
#include "testsuite/support/image_fixture.h"

namespace opsift::testing {
namespace {

class go_table_test : public image_fixture {
protected:
    // Out of order, as lines are found fastest in order.
    std::string places_in(const std::string& bytes) {
        folder.write("go", bytes);
        const symbol_source& source = open("go");
        const std::vector<u64> addresses = {0x100c, 0x1018, 0x1014, 0x102f, 0x1030, 0x1040, 0x1050};
        std::vector<source_line> lines(addresses.size());
        source.find_lines(addresses, lines, {});
        std::string text;
        for (size_t at = 0; at < addresses.size(); ++at)
            text += name_at(source, addresses[at]) + (lines[at].file ? " " + spelt(lines[at]) : "") + ", ";
        return text;
    }
};

TEST_F(go_table_test, gives_names_and_lines_in_every_layout) {
    for (const int version : {116, 118, 120, 126})
        for (const unsigned bits : {0, 1, 2, 3, 4, 5, 6, 7}) {
            const go_program program{version, (bits & 1) != 0,
                                     (bits & 2) != 0 ? std::endian::big : std::endian::little,
                                     (bits & 4) != 0};
            EXPECT_EQ(places_in(program.bytes()), "?, main.main mix.go:3, main.main main.go:10, main.main "
                                                  "mix.go:3, ?, main.(*T).f.1 main.go:200, ?, ")
                << version << ' ' << bits;
            EXPECT_EQ(messages(), "");
        }
}

TEST_F(go_table_test, gives_no_names_if_the_code_has_moved) {
    EXPECT_EQ(places_in(go_program{.moved_by = 0x10}.bytes()), "?, ?, ?, ?, ?, ?, ?, ");
    EXPECT_THAT(messages(), HasSubstr("/go: Go's table of names and lines is not used: it does not agree"));
}

TEST_F(go_table_test, survives_damage_to_any_byte_of_the_table) {
    const std::string sound = go_program{}.bytes();
    const size_t start = sound.find("\xf1\xff\xff\xff");
    size_t refused = 0;
    for (size_t at = start; at < start + 256; ++at) {
        std::string bytes = sound;
        bytes[at] = static_cast<char>(~bytes[at]);
        const std::string places = places_in(bytes);
        if (!messages().empty()) {
            EXPECT_EQ(places, "?, ?, ?, ?, ?, ?, ?, ") << at;
            ++refused;
        }
    }
    EXPECT_GT(refused, 40U);
}

} // namespace
} // namespace opsift::testing
