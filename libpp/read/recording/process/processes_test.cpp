// Where samples are placed, through forks, execs and changing mappings.
#include "libpp/read/perf/perf_reader.h"
#include "libpp/read/recording/process/address_map.h"
#include "libutil++/formatting.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/read_bytes.h"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace opsift::testing {
namespace {

constexpr u64 kernel_text = 0xffffffff81000000;
const perf_event brief{.name = "e", .fields = usual_fields & ~with_cpu, .period = 1};

class perf_processes : public ::testing::Test {
protected:
    perf_processes() { data.kernel(kernel_text).exec(1, "a").map({.start = 0x1000, .path = "/a"}); }

    std::string placed() const { return outcome_of(read_perf_data, data.file()); }

    perf_builder data{{brief}};
};

TEST_F(perf_processes, a_fork_copies_and_a_thread_shares) {
    data.fork(1, 2).thread(1, 3).map({.start = 0x1000, .path = "/lib"});
    data.sample({.pid = 2, .ip = 0x1010}).sample({.ip = 0x1010, .tid = 3});
    EXPECT_EQ(placed(), "e /a 1/3 0x10@/lib 1 1\ne /a 2/2 0x10@/a 1 1");
}

TEST_F(perf_processes, an_exec_starts_the_new_program_before_it_is_mapped) {
    data.sample({.ip = kernel_text + 1, .is_kernel = true}).exec(1, "b");
    data.sample({.ip = kernel_text + 2, .is_kernel = true}).sample({.ip = 0x1010});
    data.finish_round().finish_round().map({.start = 0x800000, .path = "/data", .is_executable = false});
    data.map({.start = 0x400000, .path = "/b"}).map({.start = 0x600000, .path = "/ld.so"});
    data.sample({.pid = 0, .ip = kernel_text + 3, .is_kernel = true});
    EXPECT_EQ(placed(), "e /a 1/1 0x1@/proc/kallsyms 1 1\ne /b 1/1 0x1010 1 1\n"
                        "e /b 1/1 0x2@/proc/kallsyms 1 1\ne /proc/kallsyms 0/0 0x3@/proc/kallsyms 1 1");
}

TEST_F(perf_processes, old_kernels_execs_are_told_by_the_name) {
    perf_event old = brief;
    old.flags_execs = false;
    data = perf_builder({old});
    data.exec(1, "a").map({.start = 0x1000, .path = "/a"}).rename(1, 1, "worker");
    data.map({.start = 0x400000, .path = "/plugin"}).sample({.ip = 0x400001});
    data.exec(1, "b").map({.start = 0x600000, .path = "/bin/b"}).sample({.ip = 0x1002});
    EXPECT_EQ(placed(), "e /a 1/1 0x1@/plugin 1 1\ne /bin/b 1/1 0x2@/a 1 1");
}

TEST_F(perf_processes, a_reused_number_is_a_new_process) {
    data.fork(1, 2).exec(2, "b").map({.pid = 2, .start = 0x1000, .path = "/b"});
    data.sample({.pid = 2, .ip = 0x1001}).fork(1, 2).sample({.pid = 2, .ip = 0x1001});
    EXPECT_EQ(placed(), "e /a 2/2 0x1@/a 1 1\ne /b 2/2 0x1@/b 1 1");
}

TEST_F(perf_processes, a_mapping_cuts_a_hole_in_an_older_one) {
    data.sample({.ip = 0x2001}).map({.start = 0x2000, .length = 0x1000, .offset = 0x500, .path = "/b"});
    data.sample({.ip = 0x1fff}).sample({.ip = 0x2001}).sample({.ip = 0x3000});
    EXPECT_EQ(placed(), "e /a 1/1 0x1001@/a 1 1\ne /a 1/1 0x2000@/a 1 1\n"
                        "e /a 1/1 0x501@/b 1 1\ne /a 1/1 0xfff@/a 1 1");
}

TEST_F(perf_processes, a_change_may_come_a_round_after_the_samples_that_see_it) {
    data.at(3'000'000'000).sample({.pid = 2, .ip = 0x1010}, 100'000).finish_round();
    data.at(2'000'000'000).fork(1, 2).finish_round();
    EXPECT_EQ(placed(), "e /a 2/2 0x10@/a 100000 100000");
}

TEST_F(perf_processes, memory_that_is_no_file_keeps_its_addresses) {
    const std::pair<const char*, const char*> names[] = {{"//anon", "[anon]"},
                                                         {"/memfd:jit (deleted)", "[anon]"},
                                                         {"/dev/zero", "[anon]"},
                                                         {"[heap]", "[heap]"}};
    for (const auto& [path, name] : names) {
        data.take_records();
        data.map({.start = 0x1000, .path = "/a"}).map({.start = 0x500000, .offset = 77, .path = path});
        data.sample({.ip = 0x500010});
        EXPECT_EQ(placed(), fmt::format("e /a 1/1 0x500010@{} 1 1", name));
    }
}

TEST_F(perf_processes, the_mode_and_not_the_address_chooses_the_address_space) {
    data.map({.pid = -1, .start = 0xffffffffc0000000, .path = "/lib/modules/x.ko"});
    data.record(17, 0, data.writer().put(0xffffffffd0000000).put32(64).put32(0).padded("bpf_prog_f").str());
    data.sample({.ip = 0xffffffffc0000010, .is_kernel = true}).sample({.ip = kernel_text});
    data.sample({.ip = 0xffffffffd0000010, .is_kernel = true});
    EXPECT_EQ(placed(), "e /a 1/1 0x10@/lib/modules/x.ko 1 1\ne /a 1/1 0xffffffff81000000 1 1\n"
                        "e /a 1/1 bpf_prog_f@bpf_prog_f 1 1");
}

TEST_F(perf_processes, markers_in_a_chain_switch_the_address_space) {
    data.sample({.ip = kernel_text + 1,
                 .callers = {kernel_text + 2, user_context, 0x1003, 0x101000, 0},
                 .is_kernel = true});
    EXPECT_EQ(placed(), "e /a 1/1 0x0;0x100000@/a;0x3@/a;0x2@/proc/kallsyms;0x1@/proc/kallsyms 1 1");
}

TEST_F(perf_processes, a_deferred_chain_gets_its_user_half_if_that_comes) {
    constexpr u64 deferred = -u64{640};
    data.sample({.ip = kernel_text + 1, .callers = {deferred, 55}, .is_kernel = true}, 2);
    data.sample({.ip = kernel_text + 2, .callers = {deferred, 56}, .is_kernel = true});
    data.record(22, 0, data.writer().put(55).put(2).put(0x1003).put(0x1004).str());
    EXPECT_EQ(placed(), "e /a 1/1 0x2@/proc/kallsyms 1 1\ne /a 1/1 0x4@/a;0x3@/a;0x1@/proc/kallsyms 2 2");
}

TEST_F(perf_processes, branches_are_callers_only_in_a_call_stack) {
    for (const bool is_stack : {false, true}) {
        perf_event event = brief;
        event.fields |= with_branches;
        event.branch_type = is_stack ? 1 << 11 : 0;
        data = perf_builder({event});
        data.kernel(kernel_text).map({.start = 0x1000, .path = "/a"});
        data.sample({.ip = 0x1001, .branches = {{0x1002, 0x1000}, {0x1003, 0}}});
        data.sample({.ip = kernel_text, .is_kernel = true, .branches = {{0x1005, 0x1004}}});
        EXPECT_EQ(placed(), is_stack ? "e /a 1/1 0x3@/a;0x2@/a;0x1@/a 1 1\n"
                                       "e /a 1/1 0x5@/a;0x4@/a;0x0@/proc/kallsyms 1 1"
                                     : "e /a 1/1 0x0@/proc/kallsyms 1 1\ne /a 1/1 0x1@/a 1 1");
    }
}

TEST_F(perf_processes, every_sample_counts_on_any_number_of_threads) {
    std::mt19937 random(1);
    std::map<std::string, u64> counts;
    data.map({.start = 0x1000, .length = 1 << 30, .path = "/a"});
    for (int count = 1; count <= 30'000; ++count) {
        const u64 offset = (random() % 40) << 19 | random() % 100;
        const u64 caller = 1 + random() % 3;
        data.sample({.ip = 0x1000 + offset, .callers = {0x1000 + caller}});
        ++counts[fmt::format("e /a 1/1 {:#x}@/a;{:#x}@/a", caller, offset)];
        if (count % 1000 == 0)
            data.finish_round();
    }
    std::string expected;
    for (const auto& [line, count] : counts)
        expected += fmt::format("{}{} {} {}", expected.empty() ? "" : "\n", line, count, count);
    for (const unsigned threads : {1, 4})
        EXPECT_TRUE(outcome_of(read_perf_data, data.file(), full_request(threads)) == expected) << threads;
}

TEST(address_map, every_version_equals_a_plain_array) {
    constexpr u64 size = 64;
    std::mt19937 random(2);
    perf::address_map maps;
    std::vector<std::pair<perf::map_version, std::array<perf::map_content, size>>> versions(1);
    for (u32 change = 0; change < 300; ++change) {
        auto [version, plain] = versions[random() % versions.size()];
        const u64 start = random() % size;
        const u64 length = random() % (size - start);
        const perf::map_content content{.object = change % 7};
        std::fill_n(plain.begin() + start, length, content);
        maps.keep_versions();
        versions.emplace_back(maps.assign(version, start, length, content), plain);
    }
    for (const auto& [version, plain] : versions)
        for (u64 address = 0; address < size; ++address) {
            const perf::map_range found = maps.find(version, address);
            ASSERT_TRUE(found.start <= address && address < found.end);
            ASSERT_EQ(found.content, plain[address]);
        }
}

} // namespace
} // namespace opsift::testing
