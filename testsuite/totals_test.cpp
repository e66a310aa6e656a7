// Properties of any profile: no report loses a sample, and none depends on the number of threads.
#include "libutil++/formatting.h"
#include "testsuite/support/demo_session.h"
#include "testsuite/support/in_process.h"

#include <map>
#include <random>
#include <set>

namespace opsift::testing {
namespace {

using totals = demo_session;

TEST_F(totals, agree_in_every_report_under_every_merge) {
    std::mt19937 random(3);
    const std::array<std::string, 5> images{app.path(), library.path(), "/missing", "{kern}/no-vmlinux",
                                            "{anon:anon}/7.0x1000.0x2000"};
    u64 total = 0;
    for (i32 file = 0; file < 60; ++file) {
        test_samples next{.app = images[random() % 2],
                          .image = images[random() % 5],
                          .mask = static_cast<u32>(random() % 2),
                          .tgid = file / 20,
                          .tid = file / 4,
                          .cpu = file % 4};
        for (int left = 0; left < 30; ++left) {
            next.entries.push_back(
                {app.offset_of("hot") - 500 + random() % 700, static_cast<u32>(1 + random() % 1000)});
            total += next.entries.back().count;
        }
        session.add(next);
    }
    const auto expect_total = [&](const std::string& words, const char* sum) {
        EXPECT_EQ(opreport(fmt::format("{0} --jobs 1 >1 && opreport {0} --jobs 5 >5 && cmp <(grep -v title= "
                                       "1) <(grep -v title= 5) && {1} 1",
                                       words, sum)),
                  fmt::format("{}\n", total))
            << words;
    };
    for (const std::string merge : {"", "-m tid", "-m cpu,lib", "-m tgid,unitmask"}) {
        for (const char* kind : {" ", " -l ", " -d "})
            expect_total(merge + kind + "--format=csv", "awk -F, '{n += $14} END {print n}'");
        expect_total(merge + " -Xd", "xmllint --xpath 'string(sum(//symbol/count))'");
        expect_total(
            merge + " -l --format=json",
            R"(python3 -c 'import json; print(sum(r["samples"] for r in json.load(open("1"))["rows"]))')");
        expect_total(merge + " --format=callgrind",
                     "awk '/^summary:/ {for (i = 2; i <= NF; ++i) n += $i} END {print n}'");
    }

    // Written and read back, a profile keeps all that the format can hold.
    const std::string ids = " --separate=cpu,tid,tgid";
    const std::string columns = " --format=csv | cut -d, -f1-6,8-15 | sort";
    output_of(folder, "opimport --input oprofile_data --session-dir copy" + ids);
    EXPECT_EQ(opreport("-d copy" + columns), opreport("-d oprofile_data" + columns));
    const std::string sums =
        " --format=csv | awk -F, '{n[$4 $5 $6 $9 $10] += $14} END {for (k in n) print k, n[k]}' | sort";
    EXPECT_EQ(opreport("--format=pprof | opreport - -l" + ids + sums), opreport("-l" + sums));

    expect_total("-n -m tgid,cpu,unitmask", "awk '!/^\\t/ {n += $1} END {print n}'");
    expect_total("-dn -m all", "awk '/^ / {n += $2} END {print n}'");
}

// Stacks with recursion, and names that sort around the separators of folded lines.
std::map<std::vector<std::string>, u64> random_stacks() {
    std::mt19937 random(4);
    const std::array<std::string, 6> names{"a", "a 1x", "a &", "a b", "a0", "b"};
    std::map<std::vector<std::string>, u64> stacks;
    for (int left = 0; left < 400; ++left) {
        std::vector<std::string> stack(1 + random() % 6);
        for (std::string& name : stack)
            name = names[random() % names.size()];
        stacks[stack] += 1 + random() % 30;
    }
    return stacks;
}

TEST(stack_totals, agree_with_a_count_over_the_stacks) {
    std::set<std::string> lines;
    std::map<std::string, u64> inclusive;
    std::map<std::string, u64> callers_of_b;
    for (const auto& [stack, count] : random_stacks()) {
        std::string line;
        std::set<std::string> callers;
        for (size_t at = 0; at < stack.size(); ++at) {
            line += (at == 0 ? "" : ";") + stack[at];
            if (at > 0 && stack[at] == "b")
                callers.insert(stack[at - 1]);
        }
        lines.insert(fmt::format("{} {}\n", line, count));
        for (const std::string& name : std::set(stack.begin(), stack.end()))
            inclusive[name] += count;
        for (const std::string& name : callers)
            callers_of_b[name] += count;
    }
    const scratch folder;
    std::string folded;
    for (const std::string& line : lines)
        folded += line;
    folder.write("stacks", folded);

    EXPECT_EQ(output_of(folder, "tac stacks | opreport - --format=folded"), folded);
    EXPECT_EQ(output_of(folder, "opreport stacks --format=pprof | opreport - --format=folded"), folded);

    std::map<std::string, u64> shown;
    for (const shown_row& entry : rows_of(folder, "stacks --inclusive"))
        shown[entry.name] = entry.inclusive;
    EXPECT_EQ(shown, inclusive);

    std::map<std::string, u64> callers;
    run_here(folder, "opreport stacks -c -i b", [&](const report& built) {
        for (const arc& call : built[built.calls_of(built.rows[built.shown.at(0)]).callers])
            callers[frame_name(built, built.rows[call.row].symbol)] = built.cost_in(call.costs, {}).samples;
    });
    EXPECT_EQ(callers, callers_of_b);
}

} // namespace
} // namespace opsift::testing
