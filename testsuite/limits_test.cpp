// The limits of doc/limits.md: each is a refusal that names it, and what lies within them works.
#include "libpp/read/common/named_builder.h"
#include "libpp/read/recording/recording.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/read_bytes.h"
#include "testsuite/support/run.h"

#include <gmock/gmock.h>

#include <numeric>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string repeated(std::string_view piece, size_t times) {
    std::string text(piece);
    while (text.size() < piece.size() * times)
        text += text;
    text.resize(piece.size() * times);
    return text;
}

// A length-delimited field of a protocol buffer.
std::string field(char number, std::string_view bytes) {
    std::string start(1, static_cast<char>(number << 3 | 2));
    size_t size = bytes.size();
    for (; size >= 0x80; size >>= 7)
        start += static_cast<char>(size | 0x80);
    return (start += static_cast<char>(size)).append(bytes);
}

// A pprof file with one sample, whose location 1 is `inlined` frames of the function `name`.
std::string pprof_with(std::string_view name, size_t inlined, const std::string& sample) {
    return field(1, "\x08\x01") + field(5, "\x08\x01\x10\x02") + field(6, "") + field(6, "cpu") +
           field(6, name) + field(4, "\x08\x01" + repeated(field(4, "\x08\x01"), inlined)) +
           field(2, "\x10\x01" + sample);
}

class limits : public ::testing::Test {
protected:
    void expect_refusal(const std::string& options, const std::string& reason) const {
        const outcome result = run(folder, "opreport --input p " + options);
        EXPECT_EQ(result.status, 1) << reason;
        EXPECT_EQ(result.out, "") << reason;
        EXPECT_THAT(result.err, HasSubstr(reason));
    }

    // Gzip members can be joined, so a vast file takes no time to make.
    void write_gzipped(std::string_view start, std::string_view piece, size_t times) const {
        folder.write("start", start);
        folder.write("piece", piece);
        folder.write("p",
                     output_of(folder, "gzip <start") + repeated(output_of(folder, "gzip <piece"), times));
    }

    const scratch folder;
    const std::string mebibyte = std::string(size_t{1} << 20, 'f');
};

TEST_F(limits, deep_recursion_works_in_every_report_and_format) {
    const std::string stacks = "main" + repeated(";f;g", 50'000) + " 7\n";
    folder.write("p", stacks);
    // A pass that recursed would need several MiB.
    const auto report = [&](const std::string& options) {
        return output_of(folder, "ulimit -s 1024; opreport --input p " + options);
    };
    const std::pair<const char*, const char*> cases[] = {
        {"-c", "g [self]"},
        {"--inclusive --inline --hide=main --format=csv", ",f,"},
        {"--tree | tail -1", " g\n"},
        {"--tree=callers | tail -1", " main\n"},
        {"-c --xml", "<callers>"},
        {"-c --format=json", "\"main\""},
        {"--format=callgrind", "main"},
        {"--format=html", "\"main\""},
        {"--baseline p --format=html", "\"main\""},
    };
    for (const auto& [options, expected] : cases)
        EXPECT_THAT(report(options), HasSubstr(expected)) << options;
    EXPECT_TRUE(report("--format=pprof | opreport --input - --format=folded") == stacks);
}

TEST_F(limits, a_stack_may_not_be_too_deep) {
    const std::string reason = "a stack has more than the limit of 8388608 frames";
    folder.write("p", "a 1\n" + repeated("f;", deepest_stack) + "g 1\n");
    expect_refusal("-c", "p:2: " + reason);
    EXPECT_THAT(output_of(folder, "opreport --input p -l"), HasSubstr(" g\n"));
    folder.write("p", pprof_with("f", 4096, field(1, repeated("\x01", 2049))));
    expect_refusal("-c", reason);
}

TEST_F(limits, a_line_may_not_be_too_long) {
    write_gzipped(repeated("a 1\n", 20'000), mebibyte, 257);
    expect_refusal("", "p:20001: a line or a sample is longer than 256 MiB");
    folder.write("p", pprof_with(mebibyte, 1, field(1, repeated("\x01", 257))));
    expect_refusal("--format=folded", "longer than the limit of 256 MiB");
}

TEST_F(limits, pprof_may_not_repeat_a_name_without_end) {
    folder.write("p", pprof_with(mebibyte, 1, repeated(field(3, "\x08\x02"), 20'000)));
    expect_refusal("",
                   "p: cannot read the pprof profile: it repeats frames and names more than the limit of");
}

TEST_F(limits, a_recording_may_not_have_too_many_events) {
    const std::string attribute =
        byte_writer().put32(64).put(0, 2).put(72, 2).bytes(std::string(64, '\0')).str();
    folder.write("p", perf_builder().raw(repeated(attribute, 65'536)).pipe());
    expect_refusal("", "p: more than the limit of 65536 events");
}

TEST_F(limits, compressed_records_may_not_swell_without_end) {
    // A zstd frame of blocks that each repeat one byte 128 Ki times, which reads as records of no known type.
    using namespace std::string_view_literals;
    const std::string frame = std::string("\x28\xb5\x2f\xfd\0\x38"sv) + repeated("\x02\0\x10\x7f"sv, 4096);
    folder.write("p", perf_builder().record(81, 0, frame).pipe());
    expect_refusal("", "p: its records unpack to more than the limit of 10000 times their size");
}

TEST_F(limits, a_sparse_side_file_is_not_read) {
    output_of(folder, "truncate -s 2G map");
    EXPECT_THAT([&] { read_file(folder / "map"); },
                ThrowsMessage<error>(HasSubstr("map: more than the limit of 1073741824 bytes")));
}

TEST_F(limits, the_size_limit_follows_the_bytes_as_stored) {
    write_gzipped("", mebibyte, 2);
    EXPECT_EQ(size_limit(input_stream(folder / "p")).most_entries(),
              4'194'304 + 4 * regular_file(folder / "p").size());
}

TEST(size_limit, holds_for_all_that_a_named_input_adds) {
    const read_request request = full_request();
    using addition = void (*)(named_builder&, u32);
    const addition additions[] = {
        [](named_builder& built, u32 n) { built.push(no<stack_id>, {{}, n}); },
        [](named_builder& built, u32 n) { built.place_in({}, "f", {n}); },
        [](named_builder& built, u32 n) { built.string_of(std::to_string(n)); },
        [](named_builder& built, u32 n) { built.image_named(std::to_string(n)); },
        [](named_builder& built, u32 n) { built.event_named(std::to_string(n)); },
        [](named_builder& built, u32 n) {
            built.add({.event = built.event_named("e")}, {{}, n}, no<stack_id>, {1, 1});
        },
    };
    for (const addition add : additions) {
        named_builder built(request, {"in", 100});
        for (u32 round = 0; round < 1000; ++round)
            add(built, round % 45);
        const auto add_more = [&] {
            for (u32 n = 0; n < 120; ++n)
                add(built, n);
        };
        EXPECT_THAT(add_more, ThrowsMessage<error>(HasSubstr("in: it holds more than the limit of 100 ")));
    }
}

TEST(size_limit, holds_for_the_frames_and_the_mappings_of_a_recording) {
    diagnostics messages;
    read_request request = full_request();
    request.messages = &messages;
    const auto is_refused = ThrowsMessage<error>(HasSubstr("in: it holds more than the limit of 100 "));
    const auto record = [&](size_t depth, const std::string& path) {
        std::vector<u64> chain(depth);
        std::iota(chain.begin(), chain.end(), 1);
        perf::recording recorded(request, {"in", 100});
        recorded.add(perf::mapping_record{.length = 1000, .path = path});
        recorded.add(perf::sample{.chain = chain});
        return std::move(recorded).finish({.events = {{"e"}}});
    };
    EXPECT_EQ(record(101, "/a").stacks.size(), 100U);
    EXPECT_THAT([&] { record(102, "/a"); }, is_refused);
    EXPECT_THAT([&] { record(1, std::string(6400, '/')); }, is_refused);
}

} // namespace
} // namespace opsift::testing
