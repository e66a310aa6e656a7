#include "libpp/read/pprof/pprof_reader.h"

#include "testsuite/support/read_bytes.h"

#include <gtest/gtest.h>

#include <random>
#include <regex>

namespace opsift::testing {
namespace {

std::string varint(u64 value) {
    std::string bytes;
    for (; value >= 0x80; value >>= 7)
        bytes += static_cast<char>(value | 0x80);
    return bytes + static_cast<char>(value);
}

std::string number(u64 field, u64 value) {
    return varint(field << 3) + varint(value);
}

std::string nested(u64 field, const std::string& bytes) {
    return varint(field << 3 | 2) + varint(bytes.size()) + bytes;
}

// A message whose fields 1, 2 and so on are these numbers.
std::string numbers(std::initializer_list<u64> values) {
    std::string bytes;
    u64 field = 0;
    for (const u64 value : values)
        bytes += number(++field, value);
    return bytes;
}

// Two mappings; location 10 is "step" inlined into "work", 20 is "main", and 30 has only an address.
class composed {
public:
    explicit composed(std::initializer_list<const char*> types) {
        string("");
        for (const char* type : types)
            add(nested(1, numbers({string(type), string("count")})));
        add(nested(3, numbers({7, 0x1000, 0x2000, 0, string("/bin/app"), string("AB12")})));
        add(nested(3, numbers({3, 0x5000, 0x6000, 0x100, string("/lib/c.so")})));
        add(nested(5, numbers({1, string("step"), string("_Z4stepv"), string("a.c")})));
        add(nested(5, numbers({2, 0, string("work"), string("a.c")})));
        add(nested(5, numbers({3, string("main")})));
        add(nested(4, numbers({10, 7, 0x1010}) + nested(4, numbers({1, 5})) + nested(4, numbers({2, 9}))));
        add(nested(4, numbers({20, 7}) + nested(4, numbers({3}))));
        add(nested(4, numbers({30, 3, 0x5020})));
    }

    u64 string(const std::string& text) {
        strings_ += nested(6, text);
        return count_++;
    }

    composed& add(const std::string& fields) {
        bytes_ += fields;
        return *this;
    }

    // Locations are packed and values are not. Samples come before the tables that they refer to.
    composed& sample(std::initializer_list<u64> locations, std::initializer_list<u64> values,
                     const std::string& more = "") {
        std::string packed;
        for (const u64 id : locations)
            packed += varint(id);
        std::string fields = nested(1, packed) + more;
        for (const u64 value : values)
            fields += number(2, value);
        bytes_.insert(0, nested(2, fields));
        return *this;
    }

    std::string bytes() const { return bytes_ + strings_; }
    std::string outcome() const { return outcome_of(read_pprof, bytes()); }

private:
    std::string bytes_;
    std::string strings_;
    u64 count_ = 0;
};

TEST(pprof_reader, makes_frames_of_lines_and_offsets_of_bare_addresses) {
    composed file({"samples", "cpu"});
    file.sample({10, 20}, {2, 50}).sample({30, 10}, {1, 7}).sample({}, {1, 1}).add(nested(99, "unknown"));
    EXPECT_TRUE(is_pprof(file.bytes()));
    EXPECT_EQ(file.outcome(), "cpu /bin/app ? 1 1\n"
                              "cpu /bin/app main@/bin/app;work@/bin/app(a.c:9);step@/bin/app(a.c:5) 2 50\n"
                              "cpu /bin/app work@/bin/app(a.c:9);step@/bin/app(a.c:5);0x120@/lib/c.so 1 7");
    const profile read = read_bytes(read_pprof, file.bytes());
    EXPECT_EQ(read.images[image_id{}].build_id, "ab12");
    EXPECT_TRUE(read.events[event_id{}].period_varies);
}

std::string without_frames(const std::string& drop, const std::string& keep,
                           std::initializer_list<u64> locations) {
    composed file({"n"});
    file.add(nested(5, numbers({4, file.string(".(anonymous namespace)::A::operator()(int) const")})));
    file.add(nested(4, numbers({40, 7}) + nested(4, numbers({4}))));
    file.add(number(7, file.string(drop))).add(number(8, file.string(keep))).sample(locations, {1});
    return std::regex_replace(file.outcome(), std::regex(R"(^n /bin/app |@/[a-z/.]*|\(a\.c:.\)| 1 1$)"), "");
}

TEST(pprof_reader, drops_frames_with_all_that_they_call) {
    EXPECT_EQ(without_frames("work", "", {30, 10, 20}), "main");
    EXPECT_EQ(without_frames("step", "", {30, 10, 20}), "main;work");
    EXPECT_EQ(without_frames("work|step", "w.*", {30, 10, 20}), "main;work");
    EXPECT_EQ(without_frames("wor|ork", "", {10, 20}), "main;work;step");
    EXPECT_EQ(without_frames("main|work", "", {10, 20}), "main;work;step");
    EXPECT_EQ(without_frames("main", "", {20, 10, 20}), "main;work;step");
    EXPECT_EQ(without_frames(R"(\(anonymous namespace\)::\w+::operator\(\))", "", {10, 40, 20}), "main");
    for (const char* pattern : {R"((?:x|w)\D[\w\]]{1,2}?)", "(?i)WORK", "[[:lower:]]+k"})
        EXPECT_EQ(without_frames(pattern, "", {10, 20}), "main") << pattern;
}

TEST(pprof_reader, keeps_all_frames_if_a_pattern_cannot_be_used) {
    for (const char* pattern :
         {"work|(", "work|a)", R"(work|(a)\1)", "work|((a{99}){99}){99}", "work|a+++", "work|[a"}) {
        composed file({"n"});
        file.add(number(7, file.string(pattern))).sample({10, 20}, {1});
        diagnostics messages;
        EXPECT_EQ(outcome_of(read_pprof, file.bytes(), {.messages = &messages}),
                  "n /bin/app step@/bin/app(a.c:5) 1 1");
        EXPECT_EQ(messages.messages().size(), 1U) << pattern;
    }
}

TEST(pprof_reader, takes_addresses_in_a_mapping_of_everything_as_link_time) {
    for (const u64 limit : {u64{0}, ~u64{0}, u64{0x9000}}) {
        composed file({"n"});
        file.add(nested(3, numbers({9, 0, limit, 0, file.string("/p")})))
            .add(nested(4, numbers({40, 9, 0x4010})));
        const profile read = read_bytes(read_pprof, file.sample({40}, {1}).bytes());
        EXPECT_EQ(read.images[read.slices.at(0).key.image].offsets,
                  limit == 0x9000 ? addressing::file_offset : addressing::link_address);
    }
}

TEST(pprof_reader, leaves_out_the_sample_types_that_have_negative_values) {
    const std::string bytes =
        composed({"made", "held"}).sample({20}, {5, 3}).sample({20}, {2, ~u64{0}}).bytes();
    diagnostics messages;
    EXPECT_EQ(outcome_of(read_pprof, bytes, {.messages = &messages}), "made /bin/app main@/bin/app 7 7");
    ASSERT_EQ(messages.messages().size(), 1U);
    EXPECT_TRUE(messages.messages()[0].text.ends_with("are left out: held"));
    EXPECT_EQ(outcome_of(read_pprof, bytes, {.named_events = {"made", "held"}}),
              "in: cannot read the pprof profile: the sample type held has negative values, as in a "
              "difference of two profiles");
}

TEST(pprof_reader, pairs_sample_types) {
    EXPECT_EQ(composed({"cpu", "samples"}).sample({20}, {30, 3}).outcome(),
              "cpu /bin/app main@/bin/app 3 30");
    EXPECT_EQ(composed({"a_event", "samples", "a_sample", "b_sample"}).sample({20}, {30, 2, 3, 4}).outcome(),
              "a /bin/app main@/bin/app 3 30\nb_sample /bin/app main@/bin/app 4 4\n"
              "samples /bin/app main@/bin/app 2 2");
    EXPECT_EQ(composed({"objects", "space"}).sample({20}, {0, 8}).outcome(),
              "space /bin/app main@/bin/app 8 8");
}

TEST(pprof_reader, takes_the_period_for_a_count_only_if_samples_bear_it_out) {
    composed file({"samples", "cpu"});
    file.add(nested(11, numbers({file.string("cpu")}))).add(number(12, 10)).sample({20}, {3, 30});
    EXPECT_EQ(read_bytes(read_pprof, file.bytes()).events[event_id{}].count, 10U);
    EXPECT_EQ(read_bytes(read_pprof, file.sample({20}, {1, 11}).bytes()).events[event_id{}].count,
              std::nullopt);
}

TEST(pprof_reader, takes_ids_from_numeric_labels) {
    composed file({"n"});
    file.sample({20}, {1},
                nested(3, numbers({file.string("pid"), 0, 4})) +
                    nested(3, numbers({file.string("tid"), 0, 5})) +
                    nested(3, numbers({file.string("cpu")})));
    file.sample({20}, {2}, nested(3, numbers({file.string("cpu"), file.string("text")})));
    EXPECT_EQ(file.outcome(), "n /bin/app 4/5 [0] main@/bin/app 1 1\nn /bin/app main@/bin/app 2 2");
}

TEST(pprof_reader, shares_many_samples_among_threads) {
    composed file({"n"});
    const auto add_sample = [&](u64 location) { file.add(nested(2, number(1, location) + number(2, 1))); };
    for (int round = 0; round < 30'000; ++round) {
        add_sample(20);
        add_sample(30);
        file.add(nested(99, "between the samples"));
    }
    for (const unsigned threads : {1U, 4U})
        EXPECT_EQ(outcome_of(read_pprof, file.bytes(), full_request(threads)),
                  "n /bin/app 0x120@/lib/c.so 30000 30000\nn /bin/app main@/bin/app 30000 30000");

    for (u64 location = 100; location < 50'000; ++location)
        add_sample(location);
    EXPECT_EQ(outcome_of(read_pprof, file.bytes(), full_request(4)),
              "in: cannot read the pprof profile: there is no location with the id 100");
}

TEST(pprof_reader, says_what_is_damaged) {
    const auto with = [](const std::string& fields) {
        return composed({"n"}).sample({20}, {1}).add(fields).outcome();
    };
    const std::pair<std::string, const char*> cases[] = {
        {composed({"n"}).sample({20, 21}, {1}).outcome(), "there is no location with the id 21"},
        {composed({"n"}).sample({20}, {1, 2}).outcome(), "a sample has 2 values for 1 sample types"},
        {composed({"n"}).sample({20}, {~u64{0}}).outcome(),
         "the sample type n has negative values, as in a difference of two profiles"},
        {with(nested(4, numbers({40, 8}))), "there is no mapping with the id 8"},
        {with(nested(4, numbers({40}) + nested(4, numbers({4})))), "there is no function with the id 4"},
        {with(nested(4, numbers({20}))), "two locations have the id 20"},
        {with(nested(5, numbers({4, 500}))), "there is no string with the index 500"},
        {with(number(4, 1)), "field 4 has the wrong wire type"},
        {with("\x22\xff\x7f"), "a message is cut short"},
    };
    for (const auto& [outcome, reason] : cases)
        EXPECT_EQ(outcome, std::string("in: cannot read the pprof profile: ") + reason);
}

TEST(pprof_reader, reads_or_refuses_any_change_of_a_byte) {
    const std::string whole =
        composed({"samples", "cpu"}).sample({10, 20}, {2, 50}).sample({30}, {1, 7}).bytes();
    std::mt19937 random(3);
    for (size_t at = 0; at < whole.size(); ++at) {
        std::string changed = whole;
        changed[at] = static_cast<char>(random());
        EXPECT_NE(outcome_of(read_pprof, changed), "");
    }
}

TEST(pprof_reader, is_not_taken_for_text) {
    EXPECT_FALSE(is_pprof("\n\t  401138 fib\n"));
    EXPECT_FALSE(is_pprof(std::string_view("\177ELF\2\1\1\0", 8)));
}

} // namespace
} // namespace opsift::testing
