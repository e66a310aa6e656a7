#include "libpp/write/sample_table.h"

#include "libpp/write/session_writer.h"
#include "libutil++/byte_cursor.h"
#include "libutil++/files/file.h"
#include "testsuite/support/session_builder.h"

#include <gtest/gtest.h>

#include <random>

namespace opsift {
namespace {

constexpr std::endian little = std::endian::little;
constexpr std::endian big = std::endian::big;

sample_table full_table(size_t entries) {
    sample_table table{.cpu_type = 69,
                       .event_code = 0x76,
                       .unit_mask = 3,
                       .count = 250000,
                       .is_kernel = 1,
                       .mhz = 2596.12,
                       .mtime = 0x1'0000'0005,
                       .callee_is_kernel = 1,
                       .anon_start = 0x7f644ccf4000,
                       .callee_anon_start = 0x7f644ccf5000};
    std::mt19937_64 random(1);
    for (size_t at = 0; at < entries; ++at)
        table.add(random() >> (at % 60), random() % 1000);
    return table;
}

template <class Action>
std::string message_of(Action action) {
    try {
        action();
    } catch (const error& problem) {
        return problem.what();
    }
    return "nothing was thrown";
}

TEST(sample_table, has_the_sizes_and_offsets_of_operf) {
    const machine_abi wide(little, 8);
    EXPECT_EQ(encode_sample_table(full_table(127), wide).size(), 2664U);
    EXPECT_EQ(encode_sample_table(full_table(128), wide).size(), 72U + 32 + 20 * 256);

    const std::string bytes = encode_sample_table(full_table(2), machine_abi(big, 4));
    EXPECT_EQ(bytes.substr(0, 8), std::string("DAE\n\0\0\0\x13", 8));
    EXPECT_EQ(load<u64>(&bytes[36], big), 0x1'0000'0005U);
    EXPECT_EQ(load<u64>(&bytes[48], big), 0x7f644ccf4000U);
    EXPECT_EQ(load<u32>(&bytes[64], big), 128U);
    EXPECT_EQ(load<u32>(&bytes[68], big), 3U);
}

TEST(sample_table, every_key_is_found_through_its_chain) {
    const sample_table table = full_table(1000);
    const std::string bytes = encode_sample_table(table, machine_abi(little, 8));
    const char* slots = &bytes[72 + 32];
    for (const sample_table::entry& entry : table.entries) {
        const u32 folded = static_cast<u32>(entry.key) ^ static_cast<u32>(entry.key >> 32);
        u32 slot = load<u32>(slots + 16 * 1024 + 4 * ((folded ^ folded >> 8) % 1024), little);
        while (slot != 0 && load<u64>(slots + 16 * slot, little) != entry.key)
            slot = load<u32>(slots + 16 * slot + 12, little);
        ASSERT_NE(slot, 0U) << entry.key;
    }
}

TEST(sample_table, comes_back_whole_from_every_layout) {
    const sample_table table = full_table(300);
    for (const std::endian order : {little, big})
        for (const u32 alignment : {4U, 8U}) {
            const machine_abi abi(order, alignment);
            const machine_abi parsed(abi.text(), "abi");
            EXPECT_TRUE(decode_sample_table(encode_sample_table(table, abi), parsed, "file") == table);
        }
}

TEST(sample_table, a_large_count_repeats_its_key) {
    sample_table table;
    table.add(7, 0x1'0000'0001);
    EXPECT_TRUE((table.entries == std::vector<sample_table::entry>{{7, 0xffffffff}, {7, 2}}));
}

TEST(sample_table, refuses_what_does_not_fit_the_abi) {
    const machine_abi abi(little, 8);
    const std::string bytes = encode_sample_table(full_table(100), abi);
    const auto refusal = [](std::string_view file, const machine_abi& layout) {
        return message_of([&] { decode_sample_table(file, layout, "f"); });
    };
    EXPECT_EQ(refusal(std::string(2664, '\0'), abi), "f: not a sample file: its magic number is wrong");
    EXPECT_EQ(refusal(bytes, {big, 8}), "f: its byte order is not the one that the built-in abi gives");
    EXPECT_EQ(refusal(bytes, {little, 4}),
              "f: it is damaged, or its layout is not the one that the built-in abi gives");
    for (size_t size = 0; size < 72 + 32 + 16 * 101; size += 7)
        EXPECT_TRUE(refusal(bytes.substr(0, size), abi).starts_with("f: offset ")) << size;

    const auto changed = [&](const std::string& from, const std::string& to) {
        std::string text = abi.text();
        return machine_abi(text.replace(text.find(from), from.size(), to), "abi");
    };
    EXPECT_EQ(refusal(bytes, changed("offsetof_node_key 0", "")), "abi: missing ABI key: offsetof_node_key");
    EXPECT_EQ(refusal(bytes, changed("sizeof_u32 4", "sizeof_u32 3")), "abi: sizeof_u32 is 3, not 4 or 8");
    EXPECT_EQ(refusal(bytes, changed("header_mtime 40", "header_mtime 65")),
              "abi: offsetof_header_mtime lies beyond sizeof_struct_opd_header");
}

TEST(machine_abi, is_read_in_any_order_and_spacing) {
    const machine_abi abi("a 1\nb 2\n", "x");
    EXPECT_TRUE(abi == machine_abi("\xef\xbb\xbf"
                                   "b\t2\r\n\r\n a 1 a 1",
                                   "y"));
    EXPECT_FALSE(abi == machine_abi("a 1 b 3", "y"));
    EXPECT_FALSE(abi == machine_abi("a 1", "y"));
    EXPECT_EQ(message_of([] { machine_abi("a 1\nb two", "x").text(); }),
              "x: line 2: b is not followed by a number");
    EXPECT_EQ(message_of([] { machine_abi("a 1\na 2", "x").text(); }), "x: line 2: a has two values");
}

TEST(session_writer, spells_names_as_operf_does) {
    EXPECT_EQ((sample_path{file_part("/bin/a"), module_part("ext4"), anonymous_part("[vdso]", 7, 0x10, 0xff),
                           "E", 0xffffffff, 2, 7, 8}
                   .text()),
              "{root}/bin/a/{dep}/{kern}/ext4/{cg}/{anon:[vdso]}/7.0x10.0xff/E.-1.2.7.8.all");
}

TEST(session_writer, writes_the_abi_and_stays_inside_its_folder) {
    const testing::scratch folder;
    const testing::session_builder session(folder);
    const std::string path = session.add({.app = "/bin/a", .cpu = 1, .entries = {{0x10, 3}}});
    EXPECT_EQ(path,
              folder /
                  "oprofile_data/samples/current/{root}/bin/a/{dep}/{root}/bin/a/CYCLES.1000.0.all.all.1");
    const machine_abi abi(read_file(folder / "oprofile_data/abi"), "abi");
    EXPECT_EQ(decode_sample_table(read_file(path), abi, path).entries.at(0).count, 3U);
    EXPECT_THROW(session.add({.app = "/../../a"}), error);
}

TEST(test_program, gives_the_file_offset_of_a_symbol) {
    const testing::scratch folder;
    const testing::test_program program(folder, "demo", "const char word[] = \"found\";\nint main(void) {}\n",
                                        "-no-pie");
    EXPECT_EQ(read_file(program.path()).substr(program.offset_of("word"), 5), "found");
    EXPECT_NE(program.address_of("word"), program.offset_of("word"));
    EXPECT_THROW(program.offset_of("absent"), error);
}

} // namespace
} // namespace opsift
