#include "libutil++/byte_cursor.h"
#include "libutil++/files/cpu_quota.h"
#include "libutil++/files/input_stream.h"
#include "libutil++/files/output.h"
#include "libutil++/key_sort.h"
#include "libutil++/strings.h"
#include "testsuite/support/run.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <numeric>
#include <random>

namespace opsift::testing {
namespace {

TEST(key_sort, agrees_with_a_stable_sort_for_any_number_of_threads) {
    std::mt19937 random(1);
    std::vector<std::pair<u64, std::string>> items(20000);
    for (auto& [number, text] : items) {
        number = u64{random() % 2} << 40;
        // Long common prefixes, NULs, high bytes, and texts that are prefixes of others.
        text = std::string(random() % 2 * 13, 'p');
        for (size_t left = random() % 10; left > 0; --left)
            text += std::string_view("a\0\xff", 3)[random() % 3];
    }
    for (const bool is_falling : {false, true}) {
        std::vector<u32> expected(items.size());
        std::iota(expected.begin(), expected.end(), 0);
        std::ranges::stable_sort(expected, [&](u32 left, u32 right) {
            return is_falling ? items[right] < items[left] : items[left] < items[right];
        });
        const std::vector<sort_key> keys{
            {.number = [&](u32 at) { return items[at].first; }, .is_falling = is_falling},
            {.text = [&](u32 at) { return std::string_view(items[at].second); }, .is_falling = is_falling}};
        EXPECT_EQ(sort_by_keys({is_falling ? 1U : 3U}, items.size(), keys), expected);
    }
}

TEST(parallel_for, rethrows_the_failure_of_the_lowest_task) {
    try {
        parallel_for({4}, 100, [](size_t task) {
            if (task >= 7)
                fail("task {}", task);
        });
        FAIL();
    } catch (const error& problem) {
        EXPECT_STREQ(problem.what(), "task 7");
    }
}

TEST(parallel_for, keeps_its_threads_and_may_be_nested) {
    constexpr unsigned count = 3;
    for (int round = 0; round < 100; ++round) {
        std::latch all_here(count);
        std::atomic<size_t> sum = 0;
        parallel_for({count}, count, [&](size_t) {
            all_here.arrive_and_wait();
            parallel_for({2}, 10, [&](size_t task) { sum += task; });
        });
        ASSERT_EQ(sum, 45 * count);
    }
    std::atomic<bool> has_served_before = false;
    for (int round = 0; round < 1000 && !has_served_before; ++round) {
        std::latch both_here(2);
        parallel_for_workers({2}, 2, [&](size_t, unsigned worker) {
            thread_local bool has_served = false;
            if (worker != 0 && std::exchange(has_served, true))
                has_served_before = true;
            both_here.arrive_and_wait();
        });
    }
    EXPECT_TRUE(has_served_before);
}

TEST(cpu_quota, is_the_least_of_the_groups_above_in_either_version) {
    const scratch root;
    EXPECT_EQ(cpu_quota(root.path()), std::nullopt);
    root.write("proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/old\n0::/pods/one\n");
    root.write("sys/fs/cgroup/pods/one/cpu.max", "max 100000\n");
    root.write("sys/fs/cgroup/cpu/old/cpu.cfs_quota_us", "-1\n");
    root.write("sys/fs/cgroup/cpu/old/cpu.cfs_period_us", "100000\n");
    EXPECT_EQ(cpu_quota(root.path()), std::nullopt);
    root.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
    EXPECT_EQ(cpu_quota(root.path()), 8U);
    root.write("sys/fs/cgroup/pods/cpu.max", "250000 100000\n");
    EXPECT_EQ(cpu_quota(root.path()), 3U);
    root.write("sys/fs/cgroup/cpu/old/cpu.cfs_quota_us", "1000\n");
    EXPECT_EQ(cpu_quota(root.path()), 1U);
}

TEST(parallel_in_order, uses_each_slot_before_it_is_filled_again_and_stops_at_a_failure) {
    std::vector<size_t> slots(3);
    std::vector<size_t> used;
    const auto make = [&](size_t task) {
        if (task >= 700)
            fail("task {}", task);
        slots[task % slots.size()] = task;
    };
    const auto use = [&](size_t task) { used.push_back(slots[task % slots.size()]); };
    EXPECT_THROW(parallel_in_order({4}, 1000, slots.size(), make, use), error);
    std::vector<size_t> expected(700);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(used, expected);
}

TEST(input_stream, follows_a_file_that_grows_and_refuses_one_that_shrinks) {
    const scratch folder;
    const std::string text = output_of(folder, "seq 100000 | tee a b");
    input_stream growing(folder / "a");
    input_stream shrinking(folder / "b");
    output_of(folder, "echo more >>a; truncate -s -7 b");
    EXPECT_EQ(growing.read_rest(1 << 20), text + "more\n");
    EXPECT_THROW(shrinking.read_rest(1 << 20), error);
}

TEST(output, leaves_the_old_file_unless_it_is_committed) {
    const scratch folder;
    const std::string path = folder.write("report", "old");
    output(path).write(std::string(200000, 'x'));
    EXPECT_EQ(output_of(folder, "ls -A; cat report"), "report\nold");
    write_file(path, "new");
    EXPECT_EQ(output_of(folder, "ls -A; cat report"), "report\nnew");
}

TEST(output, writes_chunks_in_order) {
    const scratch folder;
    output out(folder / "report");
    out.write_chunks({4}, 500, [](size_t chunk, text_buffer& text) { (text << '\n').decimal(chunk); });
    out.commit();
    EXPECT_EQ(read_file(folder / "report") + '\n', '\n' + output_of(folder, "seq 0 499"));
}

TEST(input_stream, reads_gzip_and_refuses_it_when_it_is_cut) {
    const scratch folder;
    const std::string text = output_of(folder, "seq 50000; seq 50000 | gzip >a; head -c 90000 a >b");
    EXPECT_EQ(input_stream(folder / "a").read_rest(1 << 20), text);
    EXPECT_THROW(input_stream(folder / "b").read_rest(1 << 20), error);
}

TEST(byte_cursor, reads_either_order_and_refuses_a_product_that_overflows) {
    byte_cursor cursor("\1\2\3\4", std::endian::big, "file");
    EXPECT_EQ(cursor.read<u16>(), 0x102);
    EXPECT_THROW(cursor.take(u64{1} << 63, 2), too_short);
    EXPECT_THROW(cursor.read<u32>(), too_short);
}

TEST(strings, a_list_keeps_escaped_commas_and_other_backslashes) {
    EXPECT_EQ(split_list(R"(a\,b,c\d)"), (std::vector<std::string>{"a,b", R"(c\d)"}));
}

TEST(strings, bytes_that_are_no_text_become_replacement_characters) {
    EXPECT_EQ(printable_utf8("é\t\1\xff\xed\xa0\x80"), "é\t\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD");
}

} // namespace
} // namespace opsift::testing
