// What perf record writes with --overwrite, --off-cpu and tracepoints, and when it loses records.
#include "libpp/read/perf/perf_reader.h"
#include "libutil++/formatting.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/read_bytes.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;

constexpr u64 mapped_code = 0x10000;
constexpr u64 second = 1'000'000'000;
constexpr u64 false_time = 0xffffffff00000000;

std::string spelt(const std::string& bytes, std::optional<time_window> window = {}) {
    return outcome_of(
        read_perf_data, bytes,
        {.kept = {.tgid = true, .tid = true}, .wants_stacks = true, .time = window, .pool = {2}});
}

const input& facts_of(const profile& samples) {
    return samples.inputs[input_id{}];
}

perf_builder backward_group(u64 fields = usual_fields) {
    return perf_builder({{.name = "clock", .fields = fields | with_read, .is_backward = true},
                         {.name = "faults", .fields = fields | with_read}});
}

TEST(overwrite, group_reads_are_measured_from_the_sample_before_in_time) {
    for (const u64 fields : {u64{usual_fields}, usual_fields & ~u64{with_time}}) {
        perf_builder data = backward_group(fields);
        data.at(3 * second).sample({.ip = mapped_code + 3, .totals = {3500, 17}});
        data.at(2 * second).sample({.ip = mapped_code + 2, .totals = {2100, 10}});
        data.at(2 * second).sample({.ip = mapped_code + 1, .totals = {1000, 10}});
        data.at(second).map({.start = mapped_code, .path = "/a"}).at(second - 1).exec(1, "a");
        for (const std::string& bytes : {data.file(), data.pipe()})
            EXPECT_EQ(spelt(bytes), "clock /a 1/1 0x1@/a 1 1000\nclock /a 1/1 0x2@/a 1 1100\n"
                                    "clock /a 1/1 0x3@/a 1 1400\nfaults /a 1/1 0x1@/a 1 10\n"
                                    "faults /a 1/1 0x3@/a 1 7");
    }
}

TEST(overwrite, the_oldest_sample_does_not_stand_for_those_that_are_gone) {
    perf_builder data = backward_group();
    data.at(2 * second).sample({.ip = 2, .totals = {901'000, 1803}});
    data.at(second).sample({.ip = 1, .totals = {900'000, 1800}});
    EXPECT_EQ(spelt(data.file()), "clock /proc/kallsyms 1/1 0x1 1 1000\nclock /proc/kallsyms 1/1 0x2 1 1000\n"
                                  "faults /proc/kallsyms 1/1 0x1 1 2\nfaults /proc/kallsyms 1/1 0x2 1 3");
}

TEST(overwrite, round_markers_do_not_hide_older_samples_or_the_closing_mappings) {
    perf_builder data({perf_event{.is_backward = true}}, std::endian::little);
    data.at(9 * second).sample({.ip = mapped_code + 9}).finish_round().finish_round();
    // More than is read at a time.
    for (int count = 0; count < 80; ++count)
        data.record(99, 0, std::string(60'000, '\0'));
    data.at(5 * second).sample({.ip = mapped_code + 5}).finish_round();
    data.at(0).map({.start = mapped_code, .path = "/a"});
    for (const std::string& bytes : {data.file(), data.pipe()}) {
        EXPECT_EQ(spelt(bytes, time_window{0, second}), "cpu-clock /a 1/1 0x5@/a 1 1000");
        EXPECT_EQ(spelt(bytes, time_window{second}), "cpu-clock /a 1/1 0x9@/a 1 1000");
    }
}

perf_builder with_waits(u64 wait_fields) {
    perf_builder data({{}, {.name = "offcpu-time", .fields = wait_fields, .period = 1, .config = 10}});
    data.map({.start = mapped_code, .path = "/a"}).at(3 * second).sample({.ip = mapped_code + 1});
    return data;
}

TEST(off_cpu, summed_waits_count_but_are_in_no_duration_or_window) {
    perf_builder data = with_waits(usual_fields);
    data.at(false_time)
        .sample({.ip = mapped_code + 2, .callers = {mapped_code + 9}, .event = 1, .period = 500});
    EXPECT_EQ(spelt(data.file()), "cpu-clock /a 1/1 0x1@/a 1 1000\noffcpu-time /a 1/1 0x9@/a;0x2@/a 1 500");
    EXPECT_EQ(spelt(data.file(), time_window{}), "cpu-clock /a 1/1 0x1@/a 1 1000");
    const profile samples = read_bytes(read_perf_data, data.file());
    EXPECT_EQ(facts_of(samples).duration_ns, 2 * second);
    EXPECT_EQ(samples.events[event_id{1}].unit, "nanoseconds");
}

TEST(off_cpu, newer_perf_has_the_wait_in_raw_data_with_the_ids_in_either_order) {
    perf_builder data = with_waits((usual_fields & ~u64{with_chain}) | with_raw);
    const auto wait = [&](i32 first_id, i32 second_id, u64 length) {
        byte_writer raw = data.writer().put32(first_id).put32(second_id).put(700).put(length);
        raw.put(user_context).put(mapped_code + 2).put(mapped_code + 9).put(0).put32(0);
        data.sample({.pid = 0, .ip = 5, .event = 1, .is_kernel = true, .raw = raw.str()});
    };
    wait(2, 1, 3);
    wait(1, 2, u64{1} << 61); // not a wait
    data.at(false_time);
    wait(1, 2, 3);
    EXPECT_EQ(spelt(data.file()), "cpu-clock /a 1/1 0x1@/a 1 1000\noffcpu-time /a 1/2 0x9@/a;0x2@/a 2 1400\n"
                                  "offcpu-time /proc/kallsyms 0/0 0x5@/proc/kallsyms 1 1");
}

TEST(duration, runs_from_the_first_record_to_the_last) {
    constexpr u32 exit_type = 4;
    perf_builder data;
    data.at(0).rename(1, 1, "perf-exec").at(second).exec(1, "a").at(2 * second).sample({});
    data.at(7 * second).record(exit_type, 0, std::string(24, '\0'));
    EXPECT_EQ(facts_of(read_bytes(read_perf_data, data.file())).duration_ns, 6 * second);
}

TEST(tracepoints, are_named_by_the_tracing_data_of_a_pipe) {
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        byte_writer tracing(order);
        const auto text = [&](std::string_view word) -> byte_writer& {
            return tracing.bytes(word).put(0, 1);
        };
        const auto file = [&](std::string_view content) { tracing.put(content.size()).bytes(content); };
        text("\027\010Dtracing0.6").put(order == std::endian::big ? 1 : 0, 1).put(8, 1).put32(4096);
        for (const char* name : {"header_page", "header_event"}) {
            text(name);
            file("ID: 7\n");
        }
        tracing.put32(0).put32(1);
        text("sched").put32(2);
        file("name: sched_waking\nID: 6\nformat:\n");
        file("name: sched_switch\nID: 7\nformat:\n");
        const auto event_with = [&](std::string_view bytes) {
            perf_builder data({{.name = "", .type = 2, .config = 7}}, order);
            data.record(66, 0, data.writer().put32(bytes.size()).put32(0).str()).raw(bytes).sample({});
            return read_bytes(read_perf_data, data.pipe()).events[event_id{}].name;
        };
        EXPECT_EQ(event_with(tracing.str()), "sched:sched_switch");
        EXPECT_EQ(event_with(tracing.str().substr(0, tracing.str().size() - 30)), "type2:0x7");
    }
}

TEST(losses, the_events_add_up_to_the_warning) {
    constexpr u32 of_buffer = 2;
    constexpr u32 of_counter = 13;
    perf_builder data({{.name = "one"}, {.name = "two"}, {.name = "dummy"}});
    data.sample({}).sample({.event = 1});
    const auto lose = [&](u64 id, u64 count) {
        data.record(of_buffer, 0, data.writer().put(id).put(count).str());
    };
    const auto outcome = [&] {
        diagnostics messages;
        const profile samples = read_bytes(read_perf_data, data.file(), {.messages = &messages});
        return fmt::format("{} {} {}", facts_of(samples).events.at(0).lost,
                           facts_of(samples).events.at(1).lost, messages.messages().at(0).text);
    };
    // The buffer names the event that wrote next, and the counter the one that lost.
    lose(100, 11);
    lose(101, 19);
    data.record(of_counter, 0, data.writer().put(30).str());
    EXPECT_THAT(outcome(), ::testing::ContainsRegex("^30 0 .*: 30 samples or other records were lost"));
    lose(102, 4);
    EXPECT_THAT(outcome(), ::testing::ContainsRegex("^11 19 .*: 34 samples"));
    EXPECT_THAT(outcome(), HasSubstr("4 of them"));
}

} // namespace
} // namespace opsift::testing
