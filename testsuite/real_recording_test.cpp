// Recordings that perf makes here and now, against what perf script reads in the same file. How many samples
// there are and where they fall differs from run to run, so no test expects a number.
#include "libutil++/strings.h"
#include "testsuite/support/run.h"

#include <gtest/gtest.h>

#include <map>

namespace opsift::testing {
namespace {

constexpr std::string_view program = R"(
static volatile unsigned long sink;
__attribute__((noinline)) void leaf(long n) { while (n--) sink += n; }
__attribute__((noinline)) void left(void) { leaf(20000); for (int i = 0; i < 10000; ++i) sink += i; }
__attribute__((noinline)) void right(void) { leaf(10000); ++sink; }
int main(void) { for (int i = 0; i < 2000; ++i) { left(); right(); } }
)";

using counts = std::map<std::string, u64>;

// Code of the loader and of libc has aliases, among which the two tools may choose differently.
std::string own_name(std::string_view symbol) {
    return std::string(is_among(symbol, {"main", "left", "right", "leaf"}) ? symbol : "");
}

// "main;left;leaf;" of frames from the outermost on.
std::string own_stack(const std::vector<std::string_view>& frames) {
    std::string stack;
    for (const std::string_view symbol : frames)
        if (!own_name(symbol).empty())
            stack += own_name(symbol) + ';';
    return stack;
}

std::string_view last_word(std::string_view line) {
    return line.substr(line.rfind(' ') + 1);
}

std::vector<std::string_view> lines_of(std::string_view text) {
    std::vector<std::string_view> lines = split(text, '\n');
    std::erase(lines, "");
    return lines;
}

struct recording_mode {
    const char* name;
    const char* compiler_options;
    const char* perf_options;
    const char* hottest_stack;
};

class real_recording : public ::testing::TestWithParam<recording_mode> {
protected:
    void SetUp() override {
        const std::string record =
            std::string("perf record -q -N --no-bpf-event -m 32 -e cpu-clock:u -c 250000 ") +
            GetParam().perf_options;
        if (run(folder, record + " -o trial.data true").status != 0)
            GTEST_SKIP() << "perf cannot record here";
        folder.write("work.c", program);
        output_of(folder, std::string("gcc -g work.c -o work ") + GetParam().compiler_options + " && " +
                              record + " ./work");
    }

    std::vector<std::string> leaves_by_perf() const {
        const std::string text = output_of(folder, "perf script -i perf.data -G -F ip,sym");
        std::vector<std::string> leaves;
        for (const std::string_view line : lines_of(text))
            leaves.push_back(own_name(last_word(line)));
        return leaves;
    }

    // Each sample starts with its event, and each of its frames with a tab.
    counts stacks_by_perf() const {
        const std::string text = output_of(folder, "perf script -i perf.data --no-inline -F event,ip,sym");
        std::vector<std::vector<std::string_view>> chains;
        for (const std::string_view line : lines_of(text)) {
            if (line.starts_with('\t'))
                chains.at(chains.size() - 1).insert(chains.back().begin(), last_word(line));
            else
                chains.emplace_back();
        }
        // perf prints no frame at all for a sample whose stack the kernel could not copy.
        const std::vector<std::string> leaves = leaves_by_perf();
        counts stacks;
        for (size_t at = 0; at < chains.size(); ++at)
            ++stacks[chains[at].empty() ? own_stack({leaves.at(at)}) : own_stack(chains[at])];
        return stacks;
    }

    scratch folder;
};

TEST_P(real_recording, has_the_symbols_and_stacks_of_perf_script) {
    counts expected;
    for (const std::string& symbol : leaves_by_perf())
        ++expected[symbol];
    counts symbols;
    const std::string table =
        output_of(folder, "opreport -l --format=csv perf.data | tail -n +2 | cut -d, -f10,14");
    for (std::string_view line : lines_of(table)) {
        const std::string symbol = own_name(take_until(line, ','));
        symbols[symbol] += parse_number(line).value_or(0);
    }
    EXPECT_EQ(symbols, expected);

    counts stacks;
    const std::string folded = output_of(folder, "opreport --format=folded perf.data");
    for (const std::string_view line : lines_of(folded))
        stacks[own_stack(split(line.substr(0, line.rfind(' ')), ';'))] +=
            parse_number(last_word(line)).value_or(0);
    EXPECT_EQ(stacks, stacks_by_perf());
    EXPECT_TRUE(stacks.contains(GetParam().hottest_stack)) << folded;
}

INSTANTIATE_TEST_SUITE_P(, real_recording,
                         ::testing::Values(recording_mode{"flat", "-O1", "", "leaf;"},
                                           recording_mode{"frame_pointers", "-O0 -fno-omit-frame-pointer",
                                                          "-g --user-callchains", "main;left;leaf;"},
                                           recording_mode{"dwarf", "-O1 -fomit-frame-pointer",
                                                          "--call-graph dwarf,1024 --user-callchains",
                                                          "main;left;leaf;"}),
                         [](const auto& mode) { return mode.param.name; });

} // namespace
} // namespace opsift::testing
