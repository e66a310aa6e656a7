// Finding sessions, and reading them in every layout and state of repair.
#include "libutil++/files/file.h"
#include "testsuite/support/demo_session.h"

namespace opsift::testing {
namespace {

using session_input = demo_session;

TEST_F(session_input, reads_every_byte_order_and_alignment) {
    for (const std::endian order : {std::endian::little, std::endian::big})
        for (const u32 alignment : {4, 8}) {
            const u64 hot = app.offset_of("hot");
            session_builder(folder, "foreign", "current", machine_abi(order, alignment))
                .add({.app = app.path(), .entries = {{hot, 0xffffffff}, {hot, 2}}});
            const outcome result = run(folder, "opreport -ln --session-dir foreign");
            EXPECT_EQ(result.out, "4294967297 100.000  hot\n");
            EXPECT_EQ(result.err, "");
        }
}

TEST_F(session_input, finds_a_session_by_any_of_its_names) {
    add_usual_samples();
    const std::string expected = opreport("-ln");
    output_of(
        folder,
        "mkdir -p a/var/lib a/$PWD && cp -a oprofile_data a/var/lib/oprofile && cp -p demo libmix.so a/$PWD");
    for (const char* words : {"oprofile_data", "--input oprofile_data/samples/current",
                              "session:./oprofile_data/samples/current", "archive:a", "a"})
        EXPECT_EQ(opreport(std::string("-ln ") + words), expected) << words;
    EXPECT_EQ(opreport("-ln -i hot a oprofile_data"), "120      100.000  hot\n");
    EXPECT_EQ(run(folder, "opreport").err, "Using " + session.path() + "/samples/ for samples directory.\n");
    expect_refusal("session:other", "The sessions there are: current");
}

TEST_F(session_input, names_a_damaged_file) {
    const std::string path = session.add({.app = app.path(), .entries = {{0, 1}}});
    const std::string good = read_file(path);
    const auto with = [&](size_t at, std::string_view bytes) {
        return std::string(good).replace(at, bytes.size(), bytes);
    };
    for (const auto& [bytes, reason] : {std::pair(good.substr(0, 50), "Can't read sample file header"),
                                        {with(0, "ELF"), "not a sample file: bad magic number"},
                                        {with(4, "\7\7\7\7"), "samples files version mismatch"},
                                        {good + "x", "Invalid argument"},
                                        {with(76, "\7\7\7\7"), "offset 76: Invalid argument"}}) {
        folder.write(path.substr(folder.path().size() + 1), bytes);
        expect_refusal("", path + ": " + reason);
    }
    output_of(folder, "rm '" + path + "' && mkfifo '" + path + "'");
    expect_refusal("", path + ": not a regular file");
}

TEST_F(session_input, steps_over_stray_files_and_link_loops) {
    add_usual_samples();
    const std::string stray = session.add_file("{root}/README", "");
    output_of(folder, "cd 'oprofile_data/samples/current/{root}' && ln -s . again && ln -s self self");
    const outcome result = run(folder, "opreport -nx");
    EXPECT_EQ(result.out, "       70 100.000 demo\n");
    EXPECT_NE(result.err.find(stray), std::string::npos);
}

TEST_F(session_input, refuses_to_name_two_builds_after_one) {
    add_usual_samples({.cpu = 0});
    add_usual_samples({.cpu = 1, .mtime = 5});
    expect_refusal("-l -m cpu --root /", "header timestamps are different");
}

TEST_F(session_input, warns_of_lost_samples) {
    add_usual_samples();
    session.add_file("stats/total_samples", "20000\n");
    session.add_file("stats/lost_kernel", "2\n");
    EXPECT_EQ(opreport("--session-dir oprofile_data 2>&1 >out"), "");
    session.add_file("stats/lost_no_mapping", "1\r\n");
    EXPECT_TRUE(run(folder, "opreport --session-dir oprofile_data")
                    .err.starts_with("WARNING: Lost samples detected!"));
}

TEST_F(session_input, describes_events_with_or_without_tables) {
    add_usual_samples({.mask = 2, .cpu_type = 69, .event_code = 0x41, .mhz = 2596.12});
    const std::string cpu = "CPU: AMD64 generic, speed 2596.12 MHz (estimated)\n";
    EXPECT_EQ(opreport("| sed -n 1,2p"),
              cpu + "Counted CYCLES events () with a unit mask of 0x02 () count 1000\n");
    folder.write("events/x86-64/generic/events", "# Comment\r\ninclude:common\r\n");
    folder.write("events/common/events",
                 "event:0x41 counters:0,1 um:kinds minimum:500 name:MISSES : Cache misses\n");
    folder.write("events/x86-64/generic/unit_masks", "name:kinds type:bitmask default:0x01\n\t0x02 extra:inv "
                                                     "other Inverted\n\t0x02 extra: second Of data\n");
    EXPECT_EQ(opreport("| sed -n 1,2p"),
              cpu + "Counted MISSES events (Cache misses) with a unit mask of 0x02 (Of data) count 1000\n");
}

} // namespace
} // namespace opsift::testing
