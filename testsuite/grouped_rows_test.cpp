// --by.
#include "libpp/report/short_paths.h"
#include "libutil++/formatting.h"
#include "testsuite/support/in_process.h"
#include "testsuite/support/session_builder.h"

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

namespace opsift::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

struct scripted_frame {
    std::string symbol;
    std::string image = "/p";
    std::string line = {}; // "/src/a.c:3"
};

// As perf script prints them, with the innermost frame first.
std::string samples(int count, std::string_view task, const std::vector<scripted_frame>& frames,
                    std::string_view event = "cpu-clock") {
    std::string one = fmt::format("{} 1.000000: 1000 {}:\n", task, event);
    for (const auto& [symbol, image, line] : frames)
        one += fmt::format("\t{:x} {} ({})\n{}", 1 + std::hash<std::string>()(symbol + line) % 0xffffff,
                           symbol, image, line.empty() ? "" : "  " + line + "\n");
    std::string text;
    while (count-- > 0)
        text += one + '\n';
    return text;
}

class grouped_rows : public ::testing::Test {
protected:
    grouped_rows() {
        const scripted_frame main{"main", "/p", "/src/main.c:5"};
        const scripted_frame walk{"walk", "/p", "/src/walk.c:9"};
        folder.write(
            "s.txt",
            samples(1, "boss 1/1 [000]", {main}) +
                samples(2, "pool 1/2 [000]", {{"walk", "/p", "/src/walk.c:7"}, walk, walk, main}) +
                samples(4, "pool 1/3 [001]", {{"find", "/p", "/usr/include/map.h:70"}, walk, main}) +
                samples(8, "other 4/4 [001]", {{"copy", "/libc.so"}, {"main", "/q", "/lib/main.c:5"}}));
    }

    // With single blanks.
    std::string text(const std::string& options) const {
        std::string squeezed;
        for (const char letter : run_here(folder, "opreport -n " + options).out)
            if (letter != ' ' || !squeezed.ends_with(' '))
                squeezed += letter;
        return squeezed;
    }

    scratch folder;
};

TEST_F(grouped_rows, threads_and_processes_have_names_and_shares_of_the_whole) {
    EXPECT_EQ(text("--by=comm s.txt"), "8 53.3333 other\n6 40.0000 pool\n1 6.6667 boss\n");
    EXPECT_EQ(text("--by=tgid s.txt"), "8 53.3333 4 other\n7 46.6667 1 boss\n");
    EXPECT_EQ(text("--by=cpu,tid -t 20 s.txt"), "8 53.3333 1 4 other\n4 26.6667 1 3 pool\n");
    EXPECT_EQ(text("--by=cpu -r -a s.txt"), "3 20.0000 3 20.0000 0\n12 80.0000 15 100.000 1\n");
}

TEST_F(grouped_rows, a_row_counts_once_a_sample_however_often_it_is_on_the_stack) {
    EXPECT_EQ(text("--by=image --inclusive s.txt"),
              "8 53.3333 8 53.3333 libc.so\n0 0 8 53.3333 q\n7 46.6667 7 46.6667 p\n");
    EXPECT_EQ(text("--by=symbol --inclusive -t 100 s.txt"), "1 6.6667 15 100.000 main\n");
    EXPECT_THAT(text("--by=line --inclusive s.txt"), HasSubstr("0 0 6 40.0000 walk.c:9\n"));
    EXPECT_THAT(text("--by=file --inclusive s.txt"),
                HasSubstr("1 6.6667 7 46.6667 src/main.c\n2 13.3333 6 40.0000 walk.c\n"));
}

TEST_F(grouped_rows, files_that_are_left_out_count_for_their_callers) {
    EXPECT_EQ(text("--by=line --exclude-file=/usr s.txt"),
              "8 53.3333 lib/main.c:5\n4 26.6667 walk.c:9\n2 13.3333 walk.c:7\n1 6.6667 src/main.c:5\n");
    EXPECT_EQ(text("--by=file --include-file=walk.* s.txt"),
              "9 60.0000 (outside the chosen files)\n6 40.0000 walk.c\n");
}

TEST_F(grouped_rows, filters_work_as_in_a_list_of_symbols) {
    EXPECT_EQ(text("--by=tid -i walk,find s.txt"), "4 66.6667 3 pool\n2 33.3333 2 pool\n");
    EXPECT_EQ(text("--by=comm --inclusive -i walk s.txt"), "2 13.3333 6 40.0000 pool\n");
    EXPECT_EQ(text("--by=symbol --focus=walk --hide=find s.txt"), "6 100.000 walk\n");
    EXPECT_EQ(text("--by=symbol --sort=symbol s.txt tgid:1"),
              "4 57.1429 find\n1 14.2857 main\n2 28.5714 walk\n");
}

TEST_F(grouped_rows, what_is_no_key_is_all_or_empty) {
    EXPECT_THAT(text("--by=tid,file --format=csv s.txt"),
                HasSubstr(",all,3,all,all,,,,,/usr/include/map.h,,4,4000,\n"));
    EXPECT_THAT(
        text("--by=comm,symbol --format=json s.txt"),
        HasSubstr(R"("tgid":"all","tid":"all","cpu":"all","input":"all","comm":"pool","app":"","image":"",)"
                  R"("symbol":"find","vma":null,"file":null,"line":null,"samples":4,)"));
}

TEST_F(grouped_rows, inputs_are_rows_and_events_are_columns) {
    folder.write("t.txt", samples(5, "pool 7/7", {{"f"}}) + samples(2, "pool 7/7", {{"f"}}, "faults"));
    EXPECT_EQ(text("--by=input s.txt t.txt"), "15 75.0000 0 0 s.txt\n5 25.0000 2 100.000 t.txt\n");
    EXPECT_EQ(text("--by=comm -t 50 s.txt t.txt"), "11 55.0000 2 100.000 pool\n");
}

TEST_F(grouped_rows, a_session_has_them_too) {
    const session_builder session(folder);
    session.add({.app = "/absent/make", .cpu = 0, .entries = {{1, 30}}});
    session.add({.app = "/absent/make", .cpu = 1, .entries = {{1, 5}}});
    session.add({.app = "/absent/cc", .cpu = 1, .entries = {{1, 15}}});
    EXPECT_EQ(text("--by=cpu"), "30 60.0000 0\n20 40.0000 1\n");
    EXPECT_EQ(text("--by=app"), "35 70.0000 make\n15 30.0000 cc\n");
    EXPECT_THAT([&] { text("--by=cpu --inclusive"); },
                ThrowsMessage<std::exception>(HasSubstr("needs call stacks")));
}

TEST_F(grouped_rows, say_what_was_not_recorded) {
    folder.write("p.folded", "main;f 3\n");
    const outcome cpus = run(folder, "opreport -n --by=cpu,line p.folded");
    EXPECT_THAT(cpus.out, HasSubstr("(not recorded)  (no location information)"));
    EXPECT_THAT(cpus.err, HasSubstr("--sample-cpu"));
    EXPECT_THAT(cpus.err, HasSubstr("compile with -g"));
}

TEST_F(grouped_rows, refusals_say_what_would_do) {
    const std::map<std::string, std::string> reasons{
        {"--by=thread", "comm, tid, tgid, cpu, input, app, image, symbol, file, line"},
        {"--by=", "a key is missing"},
        {"--by=tid --baseline s.txt", "ids differ between runs"},
        {"--by=comm --format=folded", "use text, csv or json"},
        {"--by=comm --separate=cpu", "add its words to the keys"},
        {"--by=comm --sort=symbol", "among the keys"},
        {"--exclude-file=/usr", "needs --by=line"}};
    for (const auto& entry : reasons)
        EXPECT_THAT([&] { text(entry.first + " s.txt"); },
                    ThrowsMessage<std::exception>(HasSubstr(entry.second)));
}

TEST_F(grouped_rows, a_comparison_pairs_files_across_folders_and_gates_on_its_rows) {
    const auto write_run = [&](const std::string& side, int count) {
        folder.write(side + ".txt",
                     samples(2000, "boss 1/1", {{"f", "/p", "/" + side + "/io/mod.rs:3"}}) +
                         samples(count, "pool 1/2", {{"g", "/p", "/" + side + "/net/mod.rs:3"}}));
    };
    write_run("old", 100);
    write_run("new", 2000);
    const std::string runs = " --fail-above=5 --baseline old.txt new.txt";
    const outcome lines = run_here(folder, "opreport --by=comm,line --format=csv" + runs);
    EXPECT_EQ(lines.status, 3);
    EXPECT_THAT(lines.out, HasSubstr(",slower,nanoseconds,true,1,1,pool,net/mod.rs,3\n"));
    EXPECT_THAT(lines.out, HasSubstr(",same,nanoseconds,false,1,1,boss,io/mod.rs,3\n"));
    EXPECT_THAT(text("--by=comm" + runs), ::testing::ContainsRegex("slower ![^\n]* pool\n"));
}

using values = std::tuple<i32, i32, std::string, std::string, u32>; // tid, cpu, image, symbol, line

// Self and inclusive samples.
std::map<values, std::pair<u64, u64>> costs_of(const scratch& folder, const std::string& command) {
    std::map<values, std::pair<u64, u64>> found;
    run_here(folder, command, [&](const report& built) {
        for (const row& entry : built.rows) {
            const group_values& keys = built.keys_of(entry);
            const values key{
                keys.tid, keys.cpu, entry.image == no<image_id> ? "" : built.image_of(entry.image).name,
                entry.symbol == no<symbol_id> ? "" : built.symbols[entry.symbol].name, keys.line.line};
            const std::pair costs(built.cost_in(entry.costs, {}).samples,
                                  built.cost_in(built.inclusive_of(entry), {}).samples);
            EXPECT_TRUE(found.emplace(key, costs).second);
        }
    });
    return found;
}

TEST_F(grouped_rows, any_keys_agree_with_a_count_over_the_samples) {
    std::mt19937 random(15); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::vector<std::vector<values>> stacks(300);
    std::string script;
    for (std::vector<values>& stack : stacks) {
        const auto tid = static_cast<i32>(1 + random() % 5);
        const auto cpu = static_cast<i32>(random() % 3);
        std::vector<scripted_frame> frames;
        for (u32 depth = 1 + random() % 6; depth-- > 0;) {
            const auto line = static_cast<u32>(1 + random() % 4);
            frames.push_back({fmt::format("f{}", random() % 4), fmt::format("/p{}", random() % 2),
                              fmt::format("/a.c:{}", line)});
            stack.emplace_back(tid, cpu, frames.back().image, frames.back().symbol, line);
        }
        script += samples(1, fmt::format("t 1/{} [00{}]", tid, cpu), frames);
    }
    folder.write("r.txt", script);

    const std::array<std::string, 5> names{"tid", "cpu", "image", "symbol", "line"};
    for (u32 mask = 1; mask < 32; ++mask) {
        const auto has = [&](u32 bit) { return (mask >> bit & 1) != 0; };
        const auto masked = [&](const values& whole) {
            const auto& [tid, cpu, image, symbol, line] = whole;
            return values{has(0) ? tid : all, has(1) ? cpu : all, has(2) ? image : "", has(3) ? symbol : "",
                          has(4) ? line : 0};
        };
        std::map<values, std::pair<u64, u64>> expected;
        for (const std::vector<values>& stack : stacks) {
            ++expected[masked(stack.front())].first;
            std::set<values> distinct;
            std::ranges::transform(stack, std::inserter(distinct, distinct.end()), masked);
            for (const values& each : distinct)
                ++expected[each].second;
        }
        std::vector<std::string> keys;
        std::ranges::copy_if(names, std::back_inserter(keys),
                             [&, bit = 0U](const std::string&) mutable { return has(bit++); });
        EXPECT_EQ(costs_of(folder, "opreport --inclusive r.txt --by=" + join(keys, ",")), expected)
            << join(keys, ",");
    }
}

TEST(short_paths, namesakes_keep_as_many_folders_as_tell_them_apart) {
    std::map<std::string_view, size_t> needed;
    count_components({"/a/io/mod.rs", "/b/io/mod.rs", "/a/main.rs", "x.c", "/x.c", ""}, needed);
    EXPECT_EQ(needed,
              (std::map<std::string_view, size_t>{{"mod.rs", 3}, {"main.rs", 1}, {"x.c", 2}, {"", 1}}));
    EXPECT_EQ(path_ending("/a/io/mod.rs", 3), "a/io/mod.rs");
}

} // namespace
} // namespace opsift::testing
