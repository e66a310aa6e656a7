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

TEST(real_recording_by, has_the_thread_names_of_perf_report) {
    const scratch folder;
    const std::string record = "perf record -q -N --no-bpf-event -m 32 -e cpu-clock:u -c 250000 ";
    if (run(folder, record + "-o trial.data true").status != 0)
        GTEST_SKIP() << "perf cannot record here";
    output_of(folder, record + "sh -c 'seq 200000 | sort -r | gzip >/dev/null'");
    const std::string expected = output_of(
        folder,
        "perf report -i perf.data --stdio -q --sort comm -F sample,comm | awk 'NF {print $2, $1}' | sort");
    EXPECT_NE(expected.find("gzip"), std::string::npos);
    EXPECT_EQ(output_of(folder, "opreport -n --by=comm perf.data | awk '{print $3, $1}' | sort"), expected);
}

constexpr std::string_view inlining_program = R"(static volatile unsigned long sink;
__attribute__((noinline)) void leaf(long n) { while (n--) sink += n; }
static inline __attribute__((always_inline)) void twice(long n) {
    leaf(n);
    leaf(2 * n);
}
__attribute__((noinline)) void down(int depth) {
    twice(5000);
    if (depth > 0) down(depth - 1);
}
int main(void) {
    for (int i = 0; i < 1000; ++i)
        down(3);
    twice(10000000);
}
)";

// perf script prints offsets in the file, and a caller's is just after its call. The program's code is linked
// at 0x400000 plus its offset.
constexpr std::string_view count_by_addr2line = R"(
perf script -i perf.data --no-inline -F event,ip,dso |
awk '!/^\t/ {sample += NF > 0; depth = 0; next} {depth++} /\/work\)$/ {print sample, $1, (depth > 1)}' |
while read -r sample offset is_caller; do printf '%d %x\n' $sample $((0x400000 + 0x$offset - is_caller)); done >frames
cut -d' ' -f2 frames | addr2line -i -a -e work |
awk '/^0x/ {getline frame <"frames"; split(frame, field); next}
     sub(/.*work.c:/, "") && $1 + 0 && !seen[field[1], $1]++ {count[$1]++}
     END {for (line in count) print line "," count[line]}' | sort -n)";

TEST(real_recording_by, has_the_inclusive_lines_of_perf_script_and_addr2line) {
    const scratch folder;
    const std::string record =
        "perf record -q -N --no-bpf-event -m 32 -e cpu-clock:u -c 250000 -g --user-callchains ";
    if (run(folder, record + "-o trial.data true").status != 0)
        GTEST_SKIP() << "perf cannot record here";
    folder.write("work.c", inlining_program);
    output_of(folder,
              "gcc -g -O0 -fno-omit-frame-pointer -no-pie -Wl,-Ttext-segment=0x400000 work.c -o work && " +
                  record + "./work");
    const std::string expected = output_of(folder, std::string(count_by_addr2line));
    EXPECT_NE(expected.find("\n8,"), std::string::npos) << "the site of an inlined call";
    for (const std::string options : {"", "--inline"})
        EXPECT_EQ(output_of(folder, "opreport --by=line --inclusive --format=csv perf.data " + options +
                                        " | grep /work.c, | cut -d, -f13,17 | sort -n"),
                  expected);
}

} // namespace
} // namespace opsift::testing
