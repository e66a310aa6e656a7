#include "libpp/format/common/percent.h"

#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <random>

namespace opsift {
namespace {

std::string text_of(void (*write)(text_buffer&, double), double percent) {
    text_buffer text;
    write(text, percent);
    return std::string(text.view());
}

TEST(percent, has_the_forms_that_oprofile_prints) {
    for (const auto& [value, expected] : {std::pair(0.0, "      0"),
                                          {9.0625, " 9.0625"},
                                          {100, "100.000"},
                                          {99.99996, "100.000"},
                                          {470.75471, "470.7547"},
                                          {0.001, "1.0e-03"},
                                          {5e-8, "5.0e-08"},
                                          {9.97e-5, "1.0e-04"},
                                          {2e-14, "2.0e-14"}})
        EXPECT_EQ(text_of(write_percent, value), expected);
    EXPECT_EQ(text_of(write_signed_percent, 5), "+5.0000");
    EXPECT_EQ(text_of(write_signed_percent, -100), "-100.0000");
    EXPECT_EQ(text_of(write_signed_percent, 0), "      0");
}

TEST(percent, rounds_as_printf_does) {
    std::mt19937_64 random(2);
    for (int round = 0; round < 50000; ++round) {
        // Totals such as 1280 and 8,000,000 give exact ties.
        const u64 total =
            round % 2 == 0 ? u64{128} * (1 + random() % 100000) : 2 + (random() >> (24 + random() % 36));
        const u64 part = 1 + (random() % (total - 1) >> random() % 24);
        const double value = static_cast<double>(part) / static_cast<double>(total) * 100;
        std::array<char, 32> expected{};
        std::snprintf(expected.data(), expected.size(), value > 0.001 ? "%7.4f" : "%7.1e", value);
        ASSERT_EQ(text_of(write_percent, value), std::string_view(expected.data(), 7))
            << part << '/' << total;
    }
}

} // namespace
} // namespace opsift
