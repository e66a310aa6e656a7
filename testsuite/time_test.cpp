// Waits, elapsed time, the critical path and timelines, on histories that are composed by hand and by chance.
#include "libutil++/error.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"
#include "testsuite/support/in_process.h"
#include "testsuite/support/random_history.h"

#include <gmock/gmock.h>

#include <random>

namespace opsift::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr u64 start = 1000 * ms;
constexpr u64 false_time = 0xffffffff00000000;
constexpr u64 user_code = 0x7e0000000000;
constexpr u64 kernel_code = 0xffffffff81000000;
constexpr std::string_view user_names = "main setup work flush scan join";
constexpr std::string_view kernel_names =
    "_text __schedule schedule io_schedule do_nanosleep futex_wait do_wait ep_poll pipe_read tcp_recvmsg "
    "handle_mm_fault do_wait_intr_irq timerfd_read do_wait.isra.0 _etext";
constexpr std::string_view states = "tid,running_ns,runnable_ns,blocked_ns,unknown_ns";

using csv_row = std::map<std::string, std::string>;
using sums = std::map<std::string, u64>;

std::optional<u64> address_among(std::string_view names, u64 first, std::string_view name) {
    for (; !names.empty(); first += 0x100)
        if (take_until(names, ' ') == name)
            return first + 0x10;
    return std::nullopt;
}

// A sample with a stack like "main;flush;futex_wait".
perf_sample in(std::string_view stack, perf_task task = {}) {
    perf_sample taken{.pid = task.pid, .tid = task.tid};
    std::vector<u64> chain;
    for (const std::string_view name : split(stack, ';')) {
        const std::optional<u64> address = address_among(kernel_names, kernel_code, name);
        if (address && !std::exchange(taken.is_kernel, true))
            chain.push_back(user_context);
        chain.push_back(address ? *address : address_among(user_names, user_code, name).value());
    }
    taken.ip = chain.back();
    taken.callers.assign(chain.rbegin() + 1, chain.rend());
    return taken;
}

u64 total_of(const sums& parts) {
    u64 total = 0;
    for (const auto& [name, value] : parts)
        total += value;
    return total;
}

class times : public ::testing::Test {
protected:
    times() {
        std::string map;
        std::string kallsyms;
        for (const std::string_view name : split(user_names, ' '))
            map +=
                fmt::format("{:x} 100 {}\n", address_among(user_names, user_code, name).value() - 0x10, name);
        for (const std::string_view name : split(kernel_names, ' '))
            kallsyms += fmt::format("{:x} T {}\n",
                                    address_among(kernel_names, kernel_code, name).value() - 0x10, name);
        folder.write("tmp/perf-1.map", map);
        folder.write("tmp/perf-9.map", map);
        folder.write("proc/kallsyms", kallsyms);
        begin(events_of_level(3));
    }

    // Thread 1 is there, and running unless its first record says otherwise.
    void begin(std::vector<perf_event> events, std::endian order = std::endian::little) {
        data = perf_builder(std::move(events), order);
        data.at(0).exec(1, "app").kernel(kernel_code).map({.start = 0x1000, .path = "/app"});
        data.map({.start = user_code, .path = "//anon"});
        at(0).rename(1, 1, "app");
    }

    perf_builder& at(u64 milliseconds) { return data.at(start + milliseconds * ms); }

    void block(u64 when, std::string_view stack, perf_task task = {}) {
        data.at(start + when * ms - 2000).switch_sample(in(stack, task));
        at(when).switch_out(task);
    }

    // With a sample for each millisecond.
    void work(u64 from, u64 to, std::string_view stack, perf_task task = {}) {
        for (; from < to; ++from)
            at(from).sample(in(stack, task));
    }

    // The main thread sets up, waits for the lock that thread 2 holds while it works and sleeps, and goes
    // on. Thread 3 scans all the while, and holds nothing up.
    void hold_a_lock() {
        at(0).thread(1, 3);
        at(0).switch_in({1, 3});
        at(0).rename(1, 3, "scanner");
        work(0, 100, "scan", {1, 3});
        work(0, 10, "main;setup");
        at(8).thread(1, 2);
        block(10, "main;flush;futex_wait;schedule;__schedule");
        at(12).switch_in({1, 2});
        work(12, 30, "work", {1, 2});
        block(30, "work;do_nanosleep;schedule", {1, 2});
        at(70).waking(in("scan", {1, 3}), 2, 8);
        at(71).switch_in({1, 2});
        work(71, 80, "work", {1, 2});
        at(80).waking(in("work", {1, 2}), 1);
        block(80, "work;ep_poll", {1, 2});
        at(85).switch_in({1});
        work(85, 100, "main;flush");
        at(100).exit({1});
    }

    void save(const std::string& name = "perf.data") const { folder.write(name, data.file()); }

    outcome opreport(const std::string& words) const {
        return run_here(folder, "opreport --root . " + words);
    }

    std::string refusal(const std::string& words) const {
        try {
            return "accepted: " + opreport(words).out;
        } catch (const std::exception& refused) {
            return refused.what();
        }
    }

    // No cell here has a comma.
    std::vector<csv_row> csv(const std::string& words) const {
        const std::string text = opreport("--format=csv " + words).out;
        std::string_view rest = text;
        const std::vector<std::string_view> titles = split(take_until(rest, '\n'), ',');
        std::vector<csv_row> rows;
        while (!rest.empty()) {
            std::string_view line = take_until(rest, '\n');
            csv_row& cells = rows.emplace_back();
            for (const std::string_view title : titles)
                cells[std::string(title)] = take_until(line, ',');
        }
        return rows;
    }

    // Those columns of each row, sorted, with nanoseconds as milliseconds.
    std::string table(const std::string& words, std::string_view columns) const {
        std::vector<std::string> lines;
        for (const csv_row& cells : csv(words)) {
            std::vector<std::string> shown;
            for (const std::string_view column : split(columns, ',')) {
                const std::string& cell = cells.at(std::string(column));
                const bool is_time = !cell.empty() && (column.ends_with("_ns") || column.ends_with("period"));
                shown.push_back(is_time ? fmt::format("{}", std::stod(cell) / ms) : cell);
            }
            lines.push_back(join(shown, " "));
        }
        std::ranges::sort(lines);
        return join(lines, ", ");
    }

    std::string spent(const std::string& words) const { return table("-l " + words, "symbol,period"); }
    std::string lives(const std::string& words = "") const { return table("--threads " + words, states); }

    // The sum of some columns for each value of another.
    sums sum_by(const std::string& words, const std::string& key, std::string_view columns = "period") const {
        sums found;
        for (const csv_row& cells : csv(words))
            for (const std::string_view column : split(columns, ','))
                if (const u64 value = std::stoull(cells.at(std::string(column))); value != 0)
                    found[cells.at(key)] += value;
        return found;
    }

    void expect_a_held_lock(const std::string& input) const {
        EXPECT_EQ(lives(input), "1 25 5 70 0, 2 27 5 60 0, 3 100 0 0 0");
        EXPECT_EQ(spent(input + " event:critical-path"),
                  "(blocked: sleep) 40, (runnable) 8, flush 15, setup 10, work 27");
    }

    // Of the sides "old" and "new", each run a little longer than the one before.
    int gate(int runs, u64 old_sleep, u64 new_sleep, const std::string& words = "event:wall") {
        std::string inputs;
        for (int number = 0; number < 2 * runs; ++number) {
            const u64 end = 20 + (number < runs ? old_sleep : new_sleep) + number % runs;
            begin(events_of_level(2));
            work(0, 20, "main;work");
            block(20, "main;flush;do_nanosleep");
            at(end).switch_in({1});
            at(end).exit({1});
            save(std::to_string(number));
            inputs += fmt::format(" --{}={}", number < runs ? "baseline" : "input", number);
        }
        return opreport("--fail-above=10 " + words + inputs).status;
    }

    const scratch folder;
    perf_builder data;
};

TEST_F(times, each_event_answers_its_question) {
    hold_a_lock();
    save();
    expect_a_held_lock("");
    const std::string waits = "(blocked: futex) 70, (blocked: poll) 20, (blocked: sleep) 40, (runnable) 10";
    EXPECT_EQ(spent("event:off-cpu"), waits);
    EXPECT_EQ(spent("event:wall"), waits + ", flush 15, scan 100, setup 10, work 27");
    EXPECT_EQ(spent("event:latency"), "flush 7.5, scan 74, setup 5, work 13.5");
    EXPECT_EQ(spent("event:off-cpu --ignore='blocked: (poll|sleep)' --time=0.05-0.082"),
              "(blocked: futex) 30, (runnable) 3");
    EXPECT_THAT(opreport("--format=folded event:off-cpu").out,
                AllOf(HasSubstr("main;flush;futex_wait;(blocked: futex) 70000000\n"),
                      HasSubstr("main;flush;futex_wait;(runnable) 5000000\n"), Not(HasSubstr("schedule"))));
    EXPECT_THAT(table("", "event"), Not(HasSubstr("wall")));
}

TEST_F(times, are_the_same_in_any_container_byte_order_and_layout_of_fields) {
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        std::vector<perf_event> events = events_of_level(3);
        events[1].first_field = 16;
        events[2].first_field = 12;
        begin(events, order);
        hold_a_lock();
        save("file");
        folder.write("pipe", data.pipe());
        folder.write("zstd", perf_builder(data).compress().file());
        folder.write("threads/data.0", data.take_records());
        folder.write("threads/data", data.finish_round().file());
        for (const char* input : {"file", "pipe", "zstd", "threads"}) {
            SCOPED_TRACE(input);
            expect_a_held_lock(fmt::format("--input={}", input));
        }
    }
}

TEST_F(times, kernel_frames_tell_the_reason) {
    const std::pair<const char*, const char*> cases[] = {
        {"do_nanosleep", "(blocked: sleep)"},
        {"futex_wait", "(blocked: futex)"},
        {"do_wait", "(blocked: child)"},
        {"do_wait.isra.0", "(blocked: child)"},
        {"ep_poll", "(blocked: poll)"},
        {"pipe_read", "(blocked: pipe)"},
        {"tcp_recvmsg", "(blocked: socket)"},
        {"io_schedule", "(blocked: disk)"},
        {"pipe_read;handle_mm_fault;io_schedule", "(blocked: page fault)"},
        {"timerfd_read;do_wait_intr_irq", "(blocked)"}};
    for (const auto& [frames, reason] : cases) {
        begin(events_of_level(2));
        block(1, fmt::format("main;{};schedule;__schedule", frames));
        at(8).switch_in({1});
        save();
        EXPECT_EQ(spent("event:off-cpu"), fmt::format("{} 7", reason)) << frames;
    }
}

TEST_F(times, a_wait_never_takes_the_stack_of_a_cpu_sample_or_of_an_earlier_wait) {
    block(1, "main;pipe_read");
    at(2).switch_in({1});
    work(2, 3, "main;work");
    at(3).switch_out({1});
    at(9).switch_in({1});
    save();
    EXPECT_EQ(table("--inclusive event:off-cpu", "symbol,inclusive_period"),
              "(blocked) 6, (blocked: pipe) 1, main 1, pipe_read 1");
}

TEST_F(times, an_interrupt_is_no_waker) {
    for (const u8 flags : {0, 1, 8, 16}) {
        begin(events_of_level(3));
        block(1, "main;tcp_recvmsg");
        work(0, 10, "scan", {1, 2});
        at(10).waking(in("scan", {1, 2}), 1, flags);
        at(11).switch_in({1});
        save();
        EXPECT_EQ(spent("event:critical-path"), flags < 8 ? "(runnable) 1, (running) 1, scan 9"
                                                          : "(blocked: socket) 9, (runnable) 1, (running) 1");
    }
}

TEST_F(times, an_exit_ends_the_wait_of_its_process_or_parent_within_20_ms_unless_that_is_a_sleep) {
    const auto path = [&](const char* stack, perf_task other, u64 back, bool is_kin = true) {
        begin(events_of_level(2));
        if (is_kin) {
            other.pid == 1 ? at(1).thread(1, other.tid) : at(1).fork(1, other.pid);
            at(1).switch_in(other);
        }
        block(2, stack);
        work(2, 30, "work", other);
        at(30).exit(other);
        at(back).switch_in({1});
        save();
        return spent("event:critical-path");
    };
    EXPECT_EQ(path("join;futex_wait", {1, 2}, 50), "(blocked: futex) 20, (running) 2, work 28");
    EXPECT_EQ(path("join;futex_wait", {1, 2}, 51), "(blocked: futex) 49, (running) 2");
    EXPECT_EQ(path("join;do_wait", {9}, 31), "(blocked: child) 1, (running) 2, work 28");
    EXPECT_EQ(path("join;do_wait", {9}, 31, false), "(blocked: child) 29, (running) 2");
    EXPECT_EQ(path("join;do_nanosleep", {1, 2}, 31), "(blocked: sleep) 29, (running) 2");
}

TEST_F(times, before_its_fork_a_waker_is_replaced_by_its_parent) {
    block(1, "main;futex_wait");
    work(0, 20, "setup", {1, 2});
    constexpr u32 fork_type = 7;
    at(20).record(fork_type, 0, data.writer().put32(1).put32(1).put32(3).put32(2).put(0).str());
    at(22).switch_in({1, 3});
    work(22, 30, "work", {1, 3});
    at(30).waking(in("work", {1, 3}), 1);
    at(30).switch_in({1});
    save();
    EXPECT_EQ(spent("event:critical-path"), "(runnable) 2, (running) 1, setup 19, work 8");
}

TEST_F(times, tid_or_tgid_names_the_thread_of_the_critical_path) {
    hold_a_lock();
    save();
    EXPECT_EQ(spent("event:critical-path tid:3"), "scan 100");
    EXPECT_EQ(spent("event:critical-path tid:2"),
              "(blocked: poll) 20, (blocked: sleep) 40, (runnable) 5, work 27");
    expect_a_held_lock("tgid:1");
    EXPECT_EQ(spent("event:critical-path tid:1"), spent("event:critical-path"));
    EXPECT_THAT(refusal("event:critical-path tid:1,2"), HasSubstr("just one"));
    EXPECT_THAT(refusal("event:critical-path tgid:5"), HasSubstr("no process 5"));
}

TEST_F(times, sched_switch_stands_in_for_switch_records) {
    std::vector<perf_event> events = events_of_level(3);
    events.erase(events.begin());
    begin(events);
    at(5).switch_sample(in("main;pipe_read"), false, 9);
    at(20).waking(in("work", {9}), 1);
    at(25).switch_sample(in("work", {9}), true, 1);
    at(30).switch_sample(in("main;ep_poll"), false, 0);
    at(32).switch_sample(in("work", {0}), true, 9);
    at(40).exit({9});
    save();
    EXPECT_EQ(lives(), "1 10 5 25 0, 9 28 7 5 0");
    EXPECT_EQ(spent("event:critical-path"), "(blocked: poll) 10, (runnable) 5, (running) 10, (running) 15");
}

TEST_F(times, one_odd_sched_switch_does_not_lose_the_wakers) {
    hold_a_lock();
    perf_sample odd = in("scan", {1, 3});
    odd.event = 1;
    odd.raw = std::string(68, '\1');
    at(50).sample(odd);
    save();
    expect_a_held_lock("");
}

TEST_F(times, in_a_pid_namespace_tracepoints_have_other_ids) {
    perf_sample leaving = in("main;pipe_read");
    leaving.event = 1;
    leaving.raw = data.writer().bytes(std::string(24, '\0')).put32(501).bytes(std::string(40, '\0')).str();
    at(1).sample(leaving);
    at(1).switch_out({1});
    at(3).waking(in("work", {1, 2}), 1); // a thread outside
    at(8).waking(in("work", {1, 2}), 501);
    at(10).switch_in({1});
    save();
    EXPECT_EQ(lives("tid:1"), "1 1 2 7 0");
}

TEST_F(times, switches_of_whole_cpus_leave_the_idle_task_out) {
    begin(events_of_level(1));
    at(4).switch_out({1}, true, perf_task{0}).switch_in({0}, perf_task{1});
    work(5, 9, "scan", {0});
    at(10).switch_in({1}, perf_task{0});
    at(12).exit({1});
    save();
    EXPECT_EQ(lives(), "1 6 6 0 0");
    EXPECT_EQ(spent("event:wall"), "(runnable) 6, (running) 6");
}

TEST_F(times, the_habits_of_the_kernel_leave_nothing_unknown) {
    block(2, "main;ep_poll");
    at(3).switch_out({1});
    for (const perf_task task : {perf_task{1}, perf_task{1, 2}}) {
        data.at(start + 10 * ms - 3000).sample(in("work", task));
        at(10).switch_in(task);
    }
    at(12).exit({1});
    save();
    EXPECT_EQ(lives(), "1 4 0 8 0, 2 2 0 10 0");
}

TEST_F(times, a_thread_that_is_woken_just_before_it_would_wait_was_running) {
    at(5).waking(in("main"), 2);
    block(6, "work;futex_wait", {1, 2});
    at(10).exit({1});
    save();
    EXPECT_EQ(lives("tid:2"), "2 6 0 4 0");
}

TEST_F(times, lost_and_missing_records_give_a_stated_unknown_share) {
    block(2, "main;ep_poll");
    at(6).lost({1});
    at(7).switch_in({1});
    at(10).exit({1});
    save();
    EXPECT_EQ(lives(), "1 5 0 0 5");
    EXPECT_THAT(opreport("event:wall").err, HasSubstr("unknown for 50.00%"));

    // It ran in the midst of what looks like one wait.
    begin(events_of_level(3));
    block(2, "main;ep_poll");
    work(4, 7, "work");
    at(9).switch_in({1});
    at(10).exit({1});
    save();
    EXPECT_EQ(lives(), "1 5 0 0 5");
}

TEST_F(times, a_reused_id_is_another_thread) {
    for (const u64 when : {10, 30}) {
        at(when).thread(1, 2);
        at(when + 1).switch_in({1, 2});
        at(when + when / 2).exit({1, 2});
    }
    save();
    EXPECT_EQ(lives("tid:2"), "2 14 1 0 0, 2 4 1 0 0");
}

TEST_F(times, threads_that_wake_each_other_leave_the_path_unknown) {
    block(1, "main;futex_wait");
    block(1, "work;futex_wait", {1, 2});
    at(9).waking(in("main"), 2);
    at(9).waking(in("work", {1, 2}), 1);
    at(10).switch_in({1});
    save();
    EXPECT_EQ(spent("event:critical-path"), "(runnable) 1, (running) 1, (unknown) 8");
}

TEST_F(times, off_cpu_files_have_summed_waits_that_are_in_no_window) {
    for (const bool is_raw : {false, true}) {
        const u64 fields = is_raw ? (usual_fields & ~u64{with_chain}) | with_raw : u64{usual_fields};
        begin({{.period = ms}, {.name = "offcpu-time", .fields = fields, .period = 1, .config = 10}});
        const auto wait = [&](const char* stack, u64 length) {
            perf_sample taken = in(stack);
            byte_writer raw = data.writer().put32(1).put32(1).put(length).put(3).put(user_context);
            raw.put(taken.ip).put(taken.callers[0]).put(0).put32(0);
            taken.event = 1;
            taken.period = length;
            data.sample(is_raw ? perf_sample{.pid = 0, .event = 1, .raw = raw.str()} : taken);
        };
        work(0, 5, "main;work");
        at(20);
        wait("main;join", 15 * ms);
        data.at(false_time);
        wait("main;flush", 7 * ms);
        save();
        EXPECT_EQ(table("--inclusive event:wall", "symbol,inclusive_period"),
                  "(blocked) 22, flush 7, join 15, main 27, work 5");
        EXPECT_EQ(spent("event:off-cpu --time=0-0.01"), "(blocked) 5");
        EXPECT_EQ(table("--timeline=0.01 event:off-cpu", "from,period"), "0 5, 0.01 10");
        EXPECT_THAT(opreport("--timeline event:off-cpu").err, HasSubstr("have no times"));
        EXPECT_THAT(refusal("event:latency"), HasSubstr("--switch-events"));
    }
}

TEST_F(times, each_level_says_how_to_record_what_it_lacks) {
    const auto record = [&](int level) {
        begin(events_of_level(level));
        level == 0 ? work(0, 5, "main") : hold_a_lock();
        save();
    };
    record(0);
    folder.write("folded", "main;work 3\n");
    for (const std::string event : {"off-cpu", "wall", "latency", "critical-path"})
        for (const char* input : {" perf.data", " --input=folded"})
            EXPECT_THAT(refusal("event:" + event + input),
                        HasSubstr("perf record -e cpu-clock:u -g --user-callchains --switch-events"));
    record(1);
    EXPECT_EQ(spent("event:off-cpu"), "(blocked) 136, (runnable) 4");
    EXPECT_THAT(opreport("--inclusive event:wall").err, HasSubstr("-e context-switches/period=1/"));
    record(2);
    EXPECT_EQ(opreport("--inclusive event:wall").err, "");
    EXPECT_THAT(opreport("-l event:critical-path").err, HasSubstr("-e sched:sched_waking"));
    record(3);
    EXPECT_EQ(opreport("-l event:critical-path").err, "");
}

TEST_F(times, the_list_of_threads_can_be_cut_and_merged) {
    hold_a_lock();
    save();
    EXPECT_EQ(opreport("--threads -t 17").out,
              "running ms  runnable ms  blocked ms  waits  tgid  tid  name\n"
              "     100.0          0.0         0.0      0     1    3  scanner\n"
              "      27.0          5.0        60.0      2     1    2  app\n"
              "      25.0          5.0        70.0      1             (1 thread below the threshold)\n"
              "1.52 threads were running on average, over 100.0 ms.\n");
    const std::string_view columns = "tgid,tid,comm,running_ns,waits,threads";
    EXPECT_EQ(table("--threads --merge=tid", columns), "1 all app 152 3 3");
    EXPECT_EQ(table("--threads --merge=tgid", columns), "all all app 52 3 2, all all scanner 100 0 1");
    EXPECT_EQ(table("--threads comm:scanner", columns), "1 3 scanner 100 0 1");
    EXPECT_EQ(lives("--time=0.05-0.09"), "1 5 5 30 0, 2 9 1 30 0, 3 40 0 0 0");
    EXPECT_THAT(opreport("--threads --format=json tid:2").out,
                HasSubstr(R"({"tgid":1,"tid":2,"comm":"app","running_ns":27000000,"runnable_ns":5000000,)"
                          R"("blocked_ns":60000000,"unknown_ns":0,"waits":2,"threads":1,)"));
}

TEST_F(times, without_switches_threads_have_only_their_cpu_time) {
    begin(events_of_level(0));
    work(0, 5, "main");
    work(0, 3, "work", {1, 2});
    save();
    EXPECT_EQ(table("--threads", "tid,running_ns,blocked_ns"), "1 5 , 2 3 ");
    EXPECT_THAT(opreport("--threads").err,
                AllOf(HasSubstr("only the CPU time"), HasSubstr("--switch-events")));
}

TEST_F(times, a_timeline_cuts_waits_and_heeds_filters_and_keys) {
    hold_a_lock();
    save();
    EXPECT_EQ(opreport("--timeline=0.05 -n event:critical-path").out,
              "  0-0.05  1.56  50.0  40% (blocked: sleep), 36% work, 20% setup\n"
              "0.05-0.1  1.48  50.0  40% (blocked: sleep), 30% flush, 18% work\n");
    EXPECT_EQ(table("--timeline=0.04 --focus=flush event:wall", "from,to,symbol,period"),
              "0 0.04 (blocked: futex) 30, 0.04 0.08 (blocked: futex) 40, "
              "0.08 0.12 (runnable) 5, 0.08 0.12 flush 15");
    EXPECT_EQ(table("--timeline=0.05 --by=tid --time=0.02-0.09 event:cpu-clock", "from,to,tid,samples"),
              "0.02 0.05 2 10, 0.02 0.05 3 30, 0.05 0.09 1 5, 0.05 0.09 2 9, 0.05 0.09 3 40");
    EXPECT_EQ(sum_by("--timeline event:cpu-clock", "from").size(), 20);
    EXPECT_EQ(opreport("--timeline -n").out, opreport("--timeline -n event:cpu-clock").out);
    EXPECT_THAT(opreport("--timeline event:cpu-clock,off-cpu").out, HasSubstr("top shares of off-cpu"));
    EXPECT_THAT(refusal("--timeline=0.0000001"), HasSubstr("more than 100000 windows"));
}

TEST_F(times, every_input_with_times_has_a_timeline_from_its_own_start) {
    std::string dump;
    for (const u64 time : {5000, 5500, 7200})
        dump += fmt::format(
            "1 {} 0x5f8 [0x30]: PERF_RECORD_SAMPLE(IP, 0x2): 8/8: 0x401438 period: 10 addr: 0\n", time * ms);
    folder.write("dump", dump);
    folder.write(
        "script",
        "p 1/1 5.000000: 1000000 cpu-clock: 10 a (/p)\np 1/1 5.500000: 1000000 cpu-clock: 10 a (/p)\n"
        "p 1/1 7.200000: 1000000 cpu-clock: 10 b (/p)\n");
    folder.write("later", "p 1/1 90.000000: 1000000 cpu-clock: 10 a (/p)\n");
    folder.write("atp",
                 "TraceFileVersion=3.2\nApplication=app\n=====ocl Timestamp Output=====\n1\n3\n"
                 "7 clA 5000000000 5000000100\n7 clA 5500000000 5500000100\n7 clB 7200000000 7200000100\n");
    folder.write("folded", "main 3\n");
    for (const std::string input : {"dump", "script", "atp"})
        EXPECT_EQ(table("--timeline=1 --input=" + input, "from,to,samples"), "0 1 2, 2 3 1") << input;
    EXPECT_EQ(table("--timeline=1 --input=script --input=later", "from,symbol,samples"), "0 a 3, 2 b 1");
    EXPECT_THAT(opreport("--timeline=1 -n --input=script").out, HasSubstr("\n1-2  0.00  0"));
    EXPECT_THAT(refusal("--timeline --input=folded"), HasSubstr("needs the time of each sample"));
}

TEST_F(times, the_gate_sees_a_longer_wait_however_few_the_samples) {
    for (const int runs : {1, 3}) {
        SCOPED_TRACE(runs);
        EXPECT_EQ(gate(runs, 200, 200), 0);
        EXPECT_EQ(gate(runs, 200, 210), 0);
        EXPECT_EQ(gate(runs, 1000, 200), 0);
        for (const char* event : {"event:wall", "event:off-cpu", "event:critical-path"})
            EXPECT_EQ(gate(runs, 200, 1000, event), 3) << event;
        EXPECT_EQ(gate(runs, 200, 1000, "event:cpu-clock"), 0);
    }
    EXPECT_EQ(gate(3, 200, 260), 3);
}

TEST_F(times, json_follows_its_schemas) {
    hold_a_lock();
    save();
    opreport("--format=json -o report.json --timeline event:wall");
    opreport("--format=json -o threads.json --threads --label a=b");
    opreport("--format=json -o merged.json --threads --merge=all");
    folder.write("check.py", R"(
import json, sys, jsonschema
for name, schema in ("report", "report"), ("threads", "threads"), ("merged", "threads"):
    jsonschema.validate(json.load(open(name + ".json")), json.load(open(f"{sys.argv[1]}/{schema}.schema.json")))
print(json.load(open("threads.json"))["mean_running"])
)");
    // Debian's jsonschema is for its own Python, which need not be the first on PATH.
    EXPECT_EQ(output_of(folder, "PATH=/usr/bin:$PATH python3 check.py '" + source_dir() + "/doc'"), "1.52\n");
}

// Prints each thread's samples, their weight, and its markers' number and length.
constexpr std::string_view firefox_checker = R"(
import gzip, json
text = open("plain.json", "rb").read()
assert gzip.open("packed.json.gz").read() == text and text.startswith(b'{"meta"')
p = json.loads(text)
assert p["meta"]["preprocessedProfileVersion"] == 55 and p["meta"]["symbolicated"]
assert all(len(lib["breakpadId"]) == 33 for lib in p["libs"])
for t in p["threads"]:
    tables = {name: table for name, table in t.items() if isinstance(table, dict)}
    assert all(len(c) == table["length"] for table in tables.values() for c in table.values() if isinstance(c, list))
    sizes = {name: table["length"] for name, table in tables.items()}
    sizes.update(strings=len(t["stringArray"]), libs=len(p["libs"]), categories=len(p["meta"]["categories"]))
    for link in ("samples stack stackTable, stackTable frame frameTable, frameTable func funcTable, "
                 "frameTable category categories, funcTable name strings, funcTable resource resourceTable, "
                 "resourceTable lib libs, resourceTable name strings, markers name strings").split(", "):
        table, column, target = link.split()
        assert all(0 <= index < sizes[target] for index in t[table][column]), link
    assert all(prefix is None or prefix < at for at, prefix in enumerate(t["stackTable"]["prefix"]))
    samples, markers = t["samples"], t["markers"]
    assert all(m["cause"]["stack"] < sizes["stackTable"] for m in markers["data"] if "cause" in m)
    assert samples["time"] == sorted(samples["time"]) and samples["time"][0] >= 1000
    print(t["tid"], t["name"], samples["length"], round(sum(samples["weight"] or [])), markers["length"],
          round(sum(markers["endTime"]) - sum(markers["startTime"])))
)";

TEST_F(times, firefox_gets_sound_tables_and_the_waits_as_markers) {
    hold_a_lock();
    save();
    folder.write("check.py", firefox_checker);
    const auto tracks = [&](const std::string& words) {
        for (const char* name : {" -o plain.json", " -o packed.json.gz"})
            opreport("--format=firefox " + words + name);
        return output_of(folder, "python3 check.py");
    };
    EXPECT_EQ(tracks(""), "1 app 25 0 2 75\n2 app 27 0 4 65\n3 scanner 100 0 0 0\n");
    EXPECT_EQ(tracks("event:wall"), "1 app 27 100 2 75\n2 app 31 92 4 65\n3 scanner 100 100 0 0\n");
}

class random_times : public times {
protected:
    static history_plan plan_of(u32 seed, history_damage damage) {
        return {.seed = seed, .damage = damage, .events = events_of_level(static_cast<int>(1 + seed % 3))};
    }

    random_history record(const history_plan& plan) {
        random_history made = compose_history(plan);
        folder.write("perf.data", made.data.file());
        return made;
    }

    sums each_thread(std::string_view columns) const { return sum_by("--threads", "tid", columns); }
};

TEST_F(random_times, states_are_what_the_threads_did) {
    for (u32 seed = 1; seed <= 30; ++seed) {
        sums expected;
        sums found;
        for (const auto& [tid, truth] : record(plan_of(seed, history_damage::none)).threads)
            for (const auto& [column, time] : {std::pair("running_ns", truth.running),
                                               {"runnable_ns", truth.runnable},
                                               {"blocked_ns", truth.blocked},
                                               {"unknown_ns", 0}})
                expected[fmt::format("{} {}", tid, column)] = time;
        for (const csv_row& cells : csv("--threads"))
            for (const auto& [column, cell] : cells)
                if (column.ends_with("_ns"))
                    found[cells.at("tid") + " " + column] += std::stoull(cell);
        EXPECT_EQ(found, expected) << "seed " << seed;
    }
}

TEST_F(random_times, everything_adds_up_whatever_the_damage) {
    using enum history_damage;
    for (u32 seed = 1; seed <= 12; ++seed)
        for (const history_damage damage : {none, switches, everything}) {
            SCOPED_TRACE(fmt::format("seed {}, damage {}", seed, static_cast<int>(damage)));
            const random_history made = record(plan_of(seed, damage));
            const sums lived = each_thread(states.substr(4));
            for (const auto& [tid, time] : lived) {
                const true_times& truth = made.threads.at(std::stoi(tid));
                EXPECT_LE(time, made.duration);
                EXPECT_TRUE(damage == everything || time == truth.running + truth.runnable + truth.blocked)
                    << tid;
            }
            EXPECT_EQ(sum_by("--by=tid event:wall", "tid"), lived);
            EXPECT_EQ(sum_by("--by=tid event:off-cpu", "tid"),
                      each_thread("runnable_ns,blocked_ns,unknown_ns"));
            EXPECT_EQ(total_of(sum_by("event:critical-path", "event")), made.duration);
            // Each thread's share is rounded.
            EXPECT_LE(total_of(sum_by("event:latency", "event")), made.duration + 100);
        }
}

TEST_F(random_times, windows_add_up_to_the_whole_and_agree_with_time) {
    for (u32 seed = 1; seed <= 6; ++seed) {
        record(plan_of(seed, seed <= 3 ? history_damage::none : history_damage::everything));
        for (const std::string event : {"cpu-clock", "off-cpu", "wall", "latency", "critical-path"}) {
            SCOPED_TRACE(fmt::format("seed {}, {}", seed, event));
            const std::string timeline = "--timeline=0.07 event:" + event;
            EXPECT_EQ(sum_by(timeline, "symbol"), sum_by("-l event:" + event, "symbol"));
            sums asked;
            for (const auto& [from, to] : {std::pair("0", "0.07"), {"0.07", "0.14"}, {"0.14", "9"}})
                asked[from] =
                    total_of(sum_by(fmt::format("--time={}-{} event:{}", from, to, event), "event"));
            const sums cut = sum_by(timeline, "from");
            EXPECT_NEAR(total_of(asked), total_of(cut), event == "latency" ? 100 : 0);
            // A timeline puts running time at the samples that share it, while --time cuts it.
            if (event == "cpu-clock" || event == "off-cpu") {
                EXPECT_EQ(std::pair(cut.at("0"), cut.at("0.07")), std::pair(asked["0"], asked["0.07"]));
            }
        }
    }
}

TEST_F(random_times, are_the_same_on_any_number_of_threads) {
    record({.seed = 3, .steps = 15'000, .damage = history_damage::everything});
    for (const std::string words : {"--threads", "-l --format=csv event:wall,latency,critical-path",
                                    "--timeline --format=csv event:wall", "--format=firefox"})
        EXPECT_TRUE(opreport("--jobs=1 " + words).out == opreport("--jobs=4 " + words).out) << words;
}

// OPSIFT_MUTATIONS asks for more.
TEST_F(random_times, damaged_bytes_give_a_report_or_a_refusal) {
    const char* const asked = std::getenv("OPSIFT_MUTATIONS"); // NOLINT(concurrency-mt-unsafe)
    const char* const views[] = {"--threads",
                                 "--inclusive event:wall",
                                 "-l event:latency",
                                 "-l event:critical-path",
                                 "--timeline event:off-cpu",
                                 "--timeline=0.01 --time=0.01-1",
                                 "--format=firefox"};
    const u32 count = asked == nullptr ? 140 : static_cast<u32>(std::stoul(asked));
    u32 reports = 0;
    for (u32 seed = 0; seed < count; ++seed) {
        std::mt19937 random(seed);
        history_plan plan = plan_of(seed, history_damage::none);
        plan.steps = 40;
        plan.events[0].records_switches = seed % 5 != 0;
        const perf_builder sound = compose_history(plan).data;
        std::string bytes = seed % 2 == 0 ? sound.file() : sound.pipe();
        for (u32 changes = 1 + random() % 8; changes > 0; --changes)
            bytes[random() % bytes.size()] =
                static_cast<char>(random() % 2 == 0 ? random() : random() % 4 - 1);
        folder.write("perf.data", bytes);
        try {
            reports +=
                opreport(fmt::format("--jobs=1 {}", views[seed % std::size(views)])).status == 0 ? 1 : 0;
        } catch (const error& refused) {
            EXPECT_STRNE(refused.what(), "") << "seed " << seed;
        }
    }
    EXPECT_GT(reports, count / 3);
}

} // namespace
} // namespace opsift::testing
