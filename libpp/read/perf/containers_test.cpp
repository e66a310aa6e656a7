// The ways in which perf.data can hold the same samples, and what is left of them in a damaged file.
#include "libpp/read/perf/perf_reader.h"
#include "libutil++/error.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/read_bytes.h"
#include "testsuite/support/run.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <random>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view usual_profile = "cpu-clock /app 1/1 [0] 0x10@/app 3 3000\n"
                                           "cpu-clock /app 1/1 [0] 0x200@/app;0x20@/app 2 2000";

perf_builder with_program(std::vector<perf_event> events = {perf_event()},
                          std::endian order = std::endian::little) {
    perf_builder data(std::move(events), order);
    data.exec(1, "app").map({.start = 0x1000, .path = "/app"});
    return data;
}

perf_builder usual(const perf_event& event = {}, std::endian order = std::endian::little) {
    perf_builder data = with_program({event}, order);
    data.sample({.ip = 0x1010, .branches = {{1, 2}}}, 3).finish_round();
    data.sample({.ip = 0x1020, .callers = {0x1200}}, 2);
    return data;
}

// The profile, or the error, and then each warning on a line.
std::string read(std::string_view bytes, unsigned threads = 1) {
    diagnostics messages;
    read_request request = full_request(threads);
    request.messages = &messages;
    std::string text = outcome_of(read_perf_data, bytes, request);
    for (const message& next : messages.messages())
        text += "\n" + next.text;
    return text;
}

TEST(perf_containers, files_and_pipes_of_either_byte_order_agree) {
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        EXPECT_EQ(read(usual({}, order).file()), usual_profile);
        EXPECT_EQ(read(usual({}, order).pipe()), usual_profile);
    }
}

TEST(perf_containers, a_file_that_shrinks_is_refused) {
    const scratch folder;
    const std::string bytes = usual().sample({.ip = 0x1010}, 5000).file();
    const std::string path = folder.write("in", bytes);
    input_stream source(path);
    ASSERT_EQ(::truncate(path.c_str(), static_cast<off_t>(bytes.size() / 2)), 0);
    diagnostics messages;
    read_request request = full_request();
    request.messages = &messages;
    EXPECT_THAT([&] { read_perf_data(source, request); },
                ::testing::ThrowsMessage<error>(HasSubstr("in: the file shrank")));
}

TEST(perf_containers, attributes_may_have_any_size) {
    for (const u32 size : {64, 80, 96, 112, 136, 400}) {
        EXPECT_EQ(read(usual({.attribute_size = size}).file()), usual_profile) << size;
        EXPECT_EQ(read(usual({.attribute_size = size}).pipe()), usual_profile) << size;
    }
}

TEST(perf_containers, records_may_straddle_compressed_payloads) {
    for (const u32 type : {81, 83})
        for (const size_t piece : {1, 7, 1000})
            EXPECT_EQ(read(usual().compress(piece, type).file()), usual_profile) << type << " " << piece;
}

TEST(perf_containers, fields_that_are_not_needed_are_stepped_over) {
    for (const u64 branch_type : {0, 1 << 17, 1 << 19, 1 << 17 | 1 << 19}) {
        const u64 fields = usual_fields | with_id | with_raw | with_branches | with_registers;
        EXPECT_EQ(read(usual({.fields = fields, .branch_type = branch_type}).file()), usual_profile);
    }
}

TEST(perf_containers, unknown_records_and_trailing_payloads_are_skipped) {
    perf_builder data = usual();
    data.record(32768, 0, "odd").record(66, 0, data.writer().put32(5).str()).raw("12345");
    data.record(71, 0, data.writer().put(300'000).bytes(std::string(32, '\0')).str());
    data.raw(std::string(300'000, '\0')).sample({.ip = 0x1010});
    EXPECT_THAT(read(data.pipe()), HasSubstr("0x10@/app 4 4000"));
    EXPECT_THAT(read(data.pipe()), HasSubstr("hardware traces are not decoded"));
}

TEST(perf_containers, the_files_of_a_directory_are_merged_by_time) {
    const scratch folder;
    perf_builder data;
    folder.write("run/data", data.at(0).rename(9, 9, "other").file());
    data.take_records();
    folder.write("run/data.0", data.at(5000).sample({.ip = 0x1010}, 2).compress().take_records());
    folder.write("run/data.1", "");
    folder.write("run/data.10", data.at(10).map({.start = 0x1000, .path = "/app"}).take_records());
    diagnostics messages;
    read_request request = full_request();
    request.messages = &messages;
    ASSERT_TRUE(is_perf_directory(folder / "run"));
    EXPECT_EQ(spell(read_perf_directory(folder / "run", request)), "cpu-clock /app 1/1 [0] 0x10@/app 2 2000");
}

TEST(perf_containers, a_file_without_rounds_that_is_too_large_to_hold_is_read_twice) {
    perf_builder data({perf_event{.fields = usual_fields | with_stack}});
    data.at(5000).sample({.ip = 0x1010, .stack = std::string(60'000, 's')}, 500);
    data.at(10).map({.start = 0x1000, .path = "/app"});
    EXPECT_EQ(read(data.file(), 3), "cpu-clock /app 1/1 [0] 0x10@/app 500 500000");
}

// Its stacks are full of what looks like records, so that the threads guess wrongly where theirs start.
perf_builder with_misleading_stacks(std::endian order) {
    perf_builder data = with_program({{.fields = usual_fields | with_raw | with_registers | with_stack,
                                       .register_mask = 1,
                                       .stack_size = 8192}},
                                     order);
    const std::string decoy = usual({}, order).take_records();
    std::mt19937 random(1);
    for (u64 number = 0; number < 1500; ++number) {
        std::string stack;
        for (u64 size = random() % 4 * 4000; stack.size() < size;)
            stack += number % 2 == 0 ? decoy : std::string(8, '\0');
        data.sample({.ip = 0x1000 + number % 7,
                     .registers = {0},
                     .stack = stack,
                     .raw = std::string(random() % 200 * 8 + 4, 'r')});
        if (number % 100 == 0)
            data.finish_round().record(200, 0, "odd");
    }
    return data;
}

TEST(perf_containers, threads_find_the_records_that_one_reader_would) {
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        const perf_builder data = with_misleading_stacks(order);
        const scratch folder;
        for (const size_t cut : {size_t{0}, size_t{1'000'001}}) {
            const std::string whole = data.file();
            folder.write("in", whole.substr(0, whole.size() - cut));
            for (const char* report : {"-ld", "--format=folded"}) {
                const auto from = [&](const char* command) {
                    return output_of(folder,
                                     fmt::format("{} {} --no-header --demangle=none", command, report));
                };
                const std::string expected = from("cat in | opreport --input -");
                EXPECT_THAT(expected, HasSubstr(cut == 0 && report[1] == 'l' ? " 1500 " : "app"));
                EXPECT_EQ(from("opreport --jobs=1 in"), expected) << report;
                EXPECT_EQ(from("opreport --jobs=5 in"), expected) << report;
            }
        }
    }
}

TEST(perf_events, each_may_have_its_own_layout) {
    perf_builder data = with_program(
        {{},
         {.name = "faults", .fields = with_identifier | with_ip | with_tid | with_time, .period = 7},
         {.name = "dummy"}});
    data.sample({.ip = 0x1010, .period = 5}).sample({.ip = 0x1020, .event = 1}, 2).sample({.event = 9});
    const std::string text = read(data.file());
    EXPECT_THAT(text, ::testing::StartsWith("cpu-clock /app 1/1 [0] 0x10@/app 1 5\n"
                                            "faults /app 1/1 0x20@/app 2 14\nwarning"));
    EXPECT_THAT(text, HasSubstr("unknown event id: 1"));
}

TEST(perf_events, group_reads_count_the_differences_of_their_totals) {
    const perf_event member{.name = "b", .fields = usual_fields | with_read};
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        perf_builder data = with_program({{.name = "a", .fields = member.fields}, member}, order);
        data.sample({.ip = 0x1010, .totals = {10, 4}}).sample({.ip = 0x1020, .totals = {25, 4}});
        EXPECT_EQ(read(data.file()), "a /app 1/1 [0] 0x10@/app 1 10\na /app 1/1 [0] 0x20@/app 1 15\n"
                                     "b /app 1/1 [0] 0x10@/app 1 4");
    }
}

TEST(perf_events, inherited_totals_are_each_threads_own) {
    perf_builder data =
        with_program({{.name = "a", .fields = usual_fields | with_read, .is_inherited = true}});
    data.sample({.ip = 0x1010, .totals = {10}}).sample({.ip = 0x1010, .tid = 2, .totals = {30}});
    data.sample({.ip = 0x1010, .totals = {11}});
    EXPECT_EQ(read(data.file()), "a /app 1/1 [0] 0x10@/app 2 11\na /app 1/2 [0] 0x10@/app 1 30");
}

TEST(perf_events, those_without_a_recorded_name_get_perfs) {
    const auto name_of = [](u32 type, u64 config) {
        const std::string text = read(usual({.name = "", .type = type, .config = config}).file());
        return text.substr(0, text.find(' '));
    };
    EXPECT_EQ(name_of(0, 1), "instructions");
    EXPECT_EQ(name_of(0, u64{8} << 32), "cycles");
    EXPECT_EQ(name_of(1, 2), "page-faults");
    EXPECT_EQ(name_of(4, 0xc0), "type4:0xc0");

    perf_builder data = usual({.name = ""});
    data.record(78, 0, data.writer().put(2).put(100).padded("renamed:u").str());
    EXPECT_THAT(read(data.pipe()), ::testing::StartsWith("renamed:u "));
}

TEST(perf_damage, closing_counts_of_lost_samples_repeat_the_others) {
    perf_builder data = usual();
    data.record(2, 0, data.writer().put(100).put(40).str()).record(2, 0, data.writer().put(100).put(2).str());
    EXPECT_THAT(read(data.file()), HasSubstr(" 42 samples or other records were lost"));
    EXPECT_THAT(read(data.record(13, 0, data.writer().put(45).str()).file()), HasSubstr(" 45 samples"));
}

TEST(perf_damage, a_killed_recording_gives_every_sample) {
    std::string bytes = usual().file();
    bytes.resize(bytes.find("host") - 4 - 2 * 16); // the features and their table
    bytes.replace(48, 8, 8, '\0');
    EXPECT_THAT(read(bytes), ::testing::StartsWith(std::string(usual_profile)));
    EXPECT_THAT(read(bytes), HasSubstr("incomplete"));
}

TEST(perf_damage, a_cut_gives_the_whole_samples_before_it_and_a_warning) {
    const std::string whole = usual().file();
    u64 before = 0;
    for (size_t size = 8; size < whole.size(); size += 3) {
        const std::string text = read(whole.substr(0, size));
        if (!text.starts_with("cpu-clock")) {
            EXPECT_THAT(text, ::testing::StartsWith("in: ")) << size;
            EXPECT_EQ(before, 0U) << size;
            continue;
        }
        EXPECT_THAT(text, HasSubstr("truncated")) << size;
        u64 count = 0;
        for (const slice& part : read_bytes(read_perf_data, whole.substr(0, size)).slices)
            for (const cell& entry : part.cells)
                count += entry.value.samples;
        EXPECT_THAT(count - std::exchange(before, count), ::testing::AnyOf(0, 1)) << size;
    }
    EXPECT_EQ(before, 5U);
}

TEST(perf_damage, a_short_record_is_skipped_and_an_impossible_one_ends_the_input) {
    perf_builder data = usual();
    data.raw(data.writer().put32(9).put(2, 2).put(16, 2).put(100).str()).sample({.ip = 0x1010});
    data.raw("[ perf record: Captured and wrote 0.1 MB - ]\n").sample({.ip = 0x1010});
    EXPECT_THAT(read(data.pipe()), ::testing::AllOf(HasSubstr("0x10@/app 4 4000"), HasSubstr("truncated"),
                                                    HasSubstr("too short for their layout: 1")));
}

TEST(perf_damage, what_cannot_be_read_is_refused_by_name) {
    EXPECT_THAT(read("PERFFILE" + std::string(200, '\0')), HasSubstr("in: the PERFFILE format"));
    EXPECT_THAT(read(usual().file().replace(8, 1, "!")), HasSubstr("in: offset 8"));
    EXPECT_EQ(read(with_program().file()), "in: it holds no samples");
}

TEST(perf_damage, changed_bytes_never_add_samples) {
    std::mt19937 random(3);
    const std::string inputs[] = {usual().file(), usual().pipe(), usual().compress(50).file(),
                                  usual({.fields = usual_fields | with_raw | with_stack}).file()};
    for (size_t round = 0; round < 1000; ++round) {
        std::string bytes = inputs[round % std::size(inputs)];
        for (int count = 0; count < 3; ++count)
            bytes[random() % bytes.size()] = static_cast<char>(random() % 2 == 0 ? 0xff : random());
        const std::string text = read(bytes);
        EXPECT_THAT(text, ::testing::Not(::testing::ContainsRegex("@/app ([6-9]|[0-9]{2,}) "))) << round;
        EXPECT_NE(text, "") << round;
    }
}

} // namespace
} // namespace opsift::testing
