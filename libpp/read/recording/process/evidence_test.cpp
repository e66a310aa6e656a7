#include "libpp/read/recording/process/evidence.h"

#include <gtest/gtest.h>
#include <sys/sysmacros.h>

namespace opsift::perf {
namespace {

constexpr i64 second = 1'000'000'000;
constexpr i64 recorded = 1000;

const file_identity mapped{makedev(8, 1), 50000, 7};

file_status plain(file_times times, file_identity identity = mapped, u64 links = 1) {
    return {identity, times, links, true};
}

TEST(evidence, a_file_that_only_got_a_new_name_or_mode_is_the_same) {
    EXPECT_EQ(change_of(mapped, plain({10, 20, 20}), recorded), file_change::none);
    EXPECT_EQ(change_of(mapped, plain({10, 20, 2000}), recorded), file_change::none);
    EXPECT_EQ(change_of(mapped, plain({10, 5, 2000}, mapped, 2), recorded), file_change::none);
}

TEST(evidence, a_packaged_file_that_left_perfs_cache_is_the_same) {
    file_status found = plain({10, 5, 2000});
    found.is_packaged = true;
    EXPECT_EQ(change_of(mapped, found, recorded), file_change::none);
    found.times.modified = 2000;
    EXPECT_EQ(change_of(mapped, found, recorded), file_change::modified);
}

TEST(evidence, a_time_in_the_future_shows_nothing) {
    EXPECT_EQ(change_of(mapped, plain({10, 9000, 20}), recorded), file_change::none);
    EXPECT_EQ(change_of(mapped, plain({10, 9000, 2000}), recorded), file_change::none);
}

TEST(evidence, writing_over_a_file_shows_in_its_times) {
    EXPECT_EQ(change_of(mapped, plain({10, 2000, 2000}), recorded), file_change::modified);
    EXPECT_EQ(change_of(mapped, plain({10, 5, 2000}), recorded), file_change::modified);
    EXPECT_EQ(change_of(mapped, plain({10, 2000, 2000}), std::nullopt), file_change::none);
}

TEST(evidence, an_inode_number_that_is_used_again_is_another_file) {
    EXPECT_EQ(change_of(mapped, plain({10, 20, 20}, {mapped.device, mapped.inode, 8}), std::nullopt),
              file_change::replaced);
    EXPECT_EQ(change_of({mapped.device, mapped.inode}, plain({2000, 20, 2000}), recorded),
              file_change::replaced);
}

TEST(evidence, a_device_may_get_another_number) {
    EXPECT_EQ(change_of(mapped, plain({10, 20, 20}, {makedev(8, 17), mapped.inode, 7}), recorded),
              file_change::none);
    EXPECT_EQ(change_of({makedev(0, 40), 2}, plain({10, 20, 20}, {makedev(0, 41), 2}), recorded),
              file_change::replaced);
}

TEST(evidence, on_an_overlay_another_inode_counts_only_with_a_later_time) {
    file_status found{{makedev(0, 50), 123}, {10, 20, 20}, 1, false};
    EXPECT_EQ(change_of(mapped, found, recorded), file_change::none);
    found.times.changed = 2000;
    EXPECT_EQ(change_of(mapped, found, recorded), file_change::replaced);
}

TEST(evidence, a_recording_ends_when_it_was_written_unless_that_time_was_set) {
    EXPECT_EQ(recording_period(file_times{10, 20, 90}).end(), 20);
    EXPECT_EQ(recording_period(file_times{10, 5, 90}).end(), 90);
    EXPECT_EQ(recording_period(file_times{10, 500, 90}).end(), 90);
    EXPECT_EQ(recording_period(std::nullopt).end(), std::nullopt);
}

TEST(evidence, only_an_original_dates_its_records) {
    recording_period original(file_times{100 * second, 111 * second, 111 * second});
    original.set_span(50 * second, 60 * second, true);
    EXPECT_EQ(original.earliest(52 * second), 102 * second - second / 100);
    EXPECT_EQ(original.latest(52 * second), 103 * second + second / 100);
    EXPECT_TRUE(original.holds(105 * second));
    EXPECT_FALSE(original.holds(99 * second));

    recording_period copy(file_times{100 * second, 101 * second, 101 * second});
    copy.set_span(50 * second, 60 * second, true);
    EXPECT_EQ(copy.earliest(52 * second), std::nullopt);
    EXPECT_EQ(copy.latest(52 * second), 101 * second);

    recording_period touched(file_times{100 * second, 200 * second, 200 * second});
    touched.set_span(50 * second, 60 * second, true);
    EXPECT_FALSE(touched.holds(150 * second));
}

} // namespace
} // namespace opsift::perf
