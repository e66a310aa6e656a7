#include "libpp/report/time/threads.h"

#include "libpp/model/cpu_clock.h"
#include "libpp/report/costs.h"
#include "libutil++/error.h"

#include <cmath>
#include <map>
#include <tuple>

namespace opsift {
namespace {

std::string name_in(const input& source, i32 task) {
    const auto found = source.thread_names.find(task);
    return found == source.thread_names.end() ? "" : found->second;
}

std::string remedy_for(const input& source) {
    if (source.format == "JFR")
        return "\nCPU time takes the events jdk.ExecutionSample and jdk.ActiveSetting, which "
               "-XX:StartFlightRecording=settings=profile records.";
    if (source.format == "speedscope" || source.format == "callgrind")
        return "";
    return fmt::format("\nRecord with {}", recipe_for(wait_level::switches));
}

std::vector<thread_row> each_thread(const profile& samples) {
    const cpu_clock clock(samples, samples.slices);
    std::map<std::tuple<input_id, i32, i32>, double> sampled;
    for (const slice& part : samples.slices)
        if (clock.counts(part.key) && samples.inputs[part.key.input].waits == wait_level::none)
            for (const cell& entry : part.cells)
                sampled[{part.key.input, part.key.tgid, part.key.tid}] +=
                    clock.nanoseconds(part.key, entry.value);

    std::vector<thread_row> rows;
    id_vector<input_id, u8> has_cpu_time(samples.inputs.size());
    for (const auto& [key, time] : sampled) {
        const auto& [id, tgid, tid] = key;
        has_cpu_time[id] = 1;
        rows.push_back({{.tgid = tgid,
                         .tid = tid,
                         .name = name_in(samples.inputs[id], tid),
                         .running = static_cast<u64>(std::llround(std::min(time, 0x1p62)))},
                        id});
    }
    for (const slice& part : samples.slices)
        if (const input& source = samples.inputs[part.key.input];
            source.waits == wait_level::none && has_cpu_time[part.key.input] == 0)
            fail(
                "{}: --threads needs switches or CPU time, and its events tell neither; --by=tid lists their "
                "samples.{}",
                source.name, remedy_for(source));
    for (const input_id id : samples.inputs.ids())
        for (const thread_times& times : samples.inputs[id].threads)
            rows.push_back({times, id, 1, true});
    return rows;
}

void add_to(thread_row& sum, const thread_row& more) {
    for (u64 thread_times::* field : {&thread_times::running, &thread_times::runnable, &thread_times::blocked,
                                      &thread_times::unknown, &thread_times::waits})
        sum.times.*field += more.times.*field;
    sum.has_states = more.has_states && (sum.has_states || sum.threads == 0);
    sum.threads += more.threads;
}

std::vector<thread_row> merged(const profile& samples, const std::vector<thread_row>& each,
                               thread_query::rows by) {
    using enum thread_query::rows;
    std::map<std::tuple<input_id, i32, std::string>, thread_row> sums;
    for (const thread_row& next : each) {
        const i32 tgid = by == processes ? next.times.tgid : all;
        const std::string name = by == names       ? next.times.name
                                 : by == processes ? name_in(samples.inputs[next.input], tgid)
                                                   : "all";
        const thread_row empty{{.tgid = tgid, .tid = all, .name = name}, next.input, 0};
        add_to(sums.try_emplace({next.input, tgid, name}, empty).first->second, next);
    }
    std::vector<thread_row> rows;
    rows.reserve(sums.size());
    for (auto& entry : sums)
        rows.push_back(std::move(entry.second));
    return rows;
}

} // namespace

thread_list list_threads(const profile& samples, const thread_query& asked) {
    thread_list list{.rows = each_thread(samples)};
    if (asked.by != thread_query::rows::threads)
        list.rows = merged(samples, list.rows, asked.by);
    for (const input& source : samples.inputs) {
        list.inputs.push_back(source.name);
        list.duration_ns += source.duration_within(asked.within);
    }
    u64 running = 0;
    for (const thread_row& next : list.rows)
        running += next.times.running;
    if (std::ranges::all_of(samples.inputs, &input::duration_ns))
        list.mean_running = share(running, list.duration_ns);
    else
        list.duration_ns = 0;

    std::ranges::stable_sort(list.rows, std::greater(),
                             [](const thread_row& next) { return next.times.running; });
    while (!list.rows.empty() && percent_of(list.rows.back().times.running, running) < asked.threshold) {
        add_to(list.below_threshold, list.rows.back());
        list.rows.pop_back();
    }
    return list;
}

} // namespace opsift
