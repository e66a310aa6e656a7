// Profiles large enough for the passes to share their work among threads, and very wide ones.
#include "libutil++/files/file.h"
#include "libutil++/formatting.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/run.h"
#include "testsuite/support/session_builder.h"

#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <random>

namespace opsift::testing {
namespace {

TEST(scale, many_places_add_up_alike_on_any_number_of_threads) {
    std::mt19937 random(1);
    std::string text;
    std::map<std::string, unsigned> counts;
    for (unsigned place = 0; place < 140'000; ++place) {
        const std::string name = fmt::format("f{}", random() % 5000);
        text += fmt::format("app 7 1.000000: 1 cycles: {:16x} {} (/bin/app)\n", 0x1000 + place, name);
        ++counts[name];
    }
    std::string expected;
    for (const auto& [name, count] : counts)
        expected += fmt::format("app;{} {}\n", name, count);

    const scratch folder;
    folder.write("p", text);
    EXPECT_EQ(output_of(folder, "opreport p --jobs=3 --format=folded"), expected);
    const std::string details = output_of(folder, "opreport p --jobs=3 -nd | tee details");
    EXPECT_EQ(output_of(folder, R"(awk '/^[^ ]/ { print "app;" $NF, $2 }' details | LC_ALL=C sort)"),
              expected);
    EXPECT_EQ(output_of(folder, "grep -c '^ ' details"), "140000\n");
    EXPECT_TRUE(details == output_of(folder, "opreport p --jobs=1 -nd"));
}

TEST(scale, many_sample_files_add_up_alike_on_any_number_of_threads) {
    const scratch folder;
    session_builder session(folder);
    for (i32 tid = 1; tid <= 600; ++tid)
        session.add({.app = fmt::format("/app{}", std::max(tid, 500) / 2), .tid = tid, .entries = {{0, 2}}});
    const std::string report = output_of(folder, "opreport -n --jobs=2 | tee report");
    EXPECT_EQ(report, output_of(folder, "opreport -n --jobs=1"));
    EXPECT_EQ(output_of(folder,
                        "awk '{ for (at = 1; at < 1200; at += 2) sum += $at } END { print NR, sum }' report"),
              "51 1200\n");
}

TEST(scale, four_thousand_classes_keep_their_samples_in_every_format) {
    perf_builder data;
    data.exec(1, "app").map({.start = 0x1000, .path = "/no/app"});
    for (i32 tid = 1; tid <= 4000; ++tid)
        data.sample({.ip = 0x1010, .callers = {0x1020}, .tid = tid}, 1 + tid % 2);
    const scratch folder;
    folder.write("perf.data", data.file());
    const auto report = [&](const std::string& rest) {
        return output_of(folder, "opreport --separate=tid " + rest);
    };

    EXPECT_EQ(report("-nl | awk '{ for (at = 1; at < 8000; at += 2) sum += $at } END { print sum }'"),
              "6000\n");
    EXPECT_EQ(report("-l --format=csv | awk -F, '{ sum += $14 } END { print NR, sum }'"), "4001 6000\n");
    EXPECT_EQ(report("-lX | grep -c '<thread '"), "4000\n");
    EXPECT_EQ(report("--format=folded"), "app;[app];[app] 6000\n");
    EXPECT_EQ(report("--format=pprof | opreport --input - --separate=tid --format=csv | wc -l"), "4001\n");
    EXPECT_EQ(report("--format=callgrind | awk '/^summary:/ { print NF }'"), "4001\n");
}

// The peak of a run, less that of a run on almost nothing: sanitizers and emulators have their own.
u64 extra_mebibytes(const scratch& folder, const std::string& options) {
    const auto peak = [&](const char* input) {
        return std::stoull(output_of(
            folder, fmt::format("ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=1 python3 -c \"import os; "
                                "os.system('opreport --jobs=2 {} {} >report') and exit(1); import resource; "
                                "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)\"",
                                options, input)));
    };
    const u64 least = peak("small");
    return (std::max<u64>(peak("large"), least) - least) >> 10;
}

TEST(scale, memory_follows_what_is_distinct_and_not_the_input) {
    perf_builder data;
    data.exec(1, "app").map({.start = 0x1000, .path = "/no/app"}).sample({.ip = 0x1010});
    const scratch folder;
    folder.write("small", data.pipe());
    data.take_records();
    std::ofstream large(folder / "large", std::ios::binary);
    large << read_file(folder / "small");
    // 160 MB, in 150,000 samples that have 1,000 stacks.
    for (int round = 0; round < 150; ++round) {
        for (u64 place = 0; place < 1000; ++place)
            data.sample({.ip = 0x1000 + place, .callers = std::vector<u64>(125, 0x2000 + place % 10)});
        large << data.finish_round().take_records();
    }
    large.close();

    EXPECT_LT(extra_mebibytes(folder, "-l"), 50);
    EXPECT_LT(extra_mebibytes(folder, "--format=folded"), 50);
    EXPECT_EQ(output_of(folder, "awk '{ sum += $NF } END { print sum }' report"), "150001\n");
}

} // namespace
} // namespace opsift::testing
