#include "libpp/read/time/time_events.h"

#include "libpp/model/cpu_clock.h"
#include "libpp/read/time/critical_path.h"
#include "libpp/read/time/latency.h"
#include "libpp/read/time/main_thread.h"
#include "libpp/read/time/time_cells.h"
#include "libutil++/error.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace opsift {
namespace {

class time_adder {
public:
    time_adder(history recorded, const read_request& request, profile_builder& builder)
        : recorded_(std::move(recorded)), request_(request), samples_(builder.current()),
          source_(*samples_.inputs.begin()), cells_(recorded_, request, builder), clock_(samples_) {}

    void run() {
        sort_samples(recorded_, request_.pool);
        if (request_.timing.keeps_times && request_.timing.wants_recorded)
            for (const thread_log& log : recorded_.threads)
                for (const timed_sample& taken : cells_.clipped(log.samples))
                    cells_.add_as_recorded(taken);

        const bool has_switches = source_.waits != wait_level::none;
        // Those of perf record --off-cpu have stacks, which switch records alone do not.
        const bool uses_sums =
            source_.waits < wait_level::stacks && std::ranges::any_of(samples_.events, &event::sums_waits);
        std::vector<time_event> later;
        for (const time_event made : request_.timing.events()) {
            if (recorded_.lacks_threads && made > time_event::wall) {
                if (is_demanded(made))
                    fail("{}: event:{} depends on all threads, and this archive holds only some. Use "
                         "event:wall, or the recording itself.",
                         source_.name, name_of(made));
                continue;
            }
            if (uses_sums && made <= time_event::wall && (made == time_event::off_cpu || has_cpu_time()))
                add_from_sums(made);
            else if (has_switches)
                later.push_back(made);
            else if (is_demanded(made))
                fail("{}: event:{} needs the switches between threads, which it does not have.\n"
                     "Record them with {}",
                     source_.name, name_of(made), recipe_for(wait_level::switches));
        }
        if (has_switches && (!later.empty() || request_.timing.lists_threads))
            follow_threads(later);
    }

private:
    bool is_demanded(time_event made) const {
        return std::ranges::count(request_.timing.demanded, made) != 0;
    }
    const slice_key& key_of(const timed_sample& taken) const { return recorded_.spots[taken.at].key; }

    // Without switches, running time is only what the samples stand for.
    bool has_cpu_time() const {
        for (const event_id id : samples_.events.ids())
            if (clock_.goes_by({.event = id}) && !clock_.counts({.event = id}))
                return false;
        return true;
    }

    void add_from_sums(time_event made) {
        cells_.start(made);
        for (const thread_log& log : recorded_.threads) {
            for (const timed_sample& taken : log.samples) {
                if (!samples_.events[key_of(taken).event].sums_waits)
                    continue;
                const spell wait = cells_.clipped({taken.time - std::min(taken.time, taken.period),
                                                   taken.time, thread_state::blocked, taken.at});
                if (taken.time <= recorded_.end && wait.from < wait.to)
                    cells_.add(log.tgid, log.tid, wait, wait.to - wait.from);
                else if (taken.time > recorded_.end && !request_.time)
                    cells_.add_untimed(taken.at, taken.period);
            }
            if (made != time_event::wall || log.tid == 0)
                continue;
            for (const timed_sample& taken : cells_.clipped(log.samples))
                if (clock_.counts(key_of(taken)))
                    cells_.add(taken, static_cast<u64>(clock_.nanoseconds(key_of(taken), {1, taken.period})));
        }
    }

    void follow_threads(const std::vector<time_event>& events) {
        for (thread_log& log : recorded_.threads)
            std::erase_if(log.samples,
                          [&](const timed_sample& taken) { return !clock_.goes_by(key_of(taken)); });
        lives_ = find_lives(recorded_, request_.pool);
        list_threads();
        for (const time_event made : events) {
            cells_.start(made);
            if (made == time_event::latency)
                add_latency();
            else if (made == time_event::critical_path)
                add_critical_path();
            else
                add_lives(made == time_event::wall);
            if (is_demanded(made))
                say_what_is_missing(made);
        }
    }

    // Those that are not empty within the time window.
    template <class Visit>
    void for_each_spell(const life& thread, Visit visit) const {
        constexpr size_t lead = 64; // The steps lie in small pieces, which the processor does not follow.
        for (size_t index = 0; index < thread.steps.size(); ++index) {
            if (index % 4 == 0 && index + lead < thread.steps.size())
                __builtin_prefetch(&thread.steps[index + lead]);
            if (const spell part = cells_.clipped(thread.spell_at(index)); part.from < part.to)
                visit(part);
        }
    }

    // Without its name.
    thread_times times_of(const life& thread) const {
        thread_times times{thread.tgid, thread.tid};
        for_each_spell(thread, [&](const spell& part) {
            if (part.state == thread_state::running && request_.timing.keeps_times)
                times.spells_running.push_back({part.from, part.to});
            (part.state == thread_state::running    ? times.running
             : part.state == thread_state::runnable ? times.runnable
             : part.state == thread_state::blocked  ? times.blocked
                                                    : times.unknown) += part.to - part.from;
        });
        const spell whole = cells_.clipped({thread.begin, thread.end});
        times.waits = thread.switches_between(whole.from, whole.to);
        return times;
    }

    void list_threads() {
        std::vector<thread_times> listed(lives_.size());
        parallel_for(request_.pool, lives_.size(), [&](size_t at) { listed[at] = times_of(lives_[at]); });
        double lived = 0;
        double unknown = 0;
        for (size_t at = 0; at < lives_.size(); ++at) {
            const life& thread = lives_[at];
            const spell whole = cells_.clipped({thread.begin, thread.end});
            thread_times& times = listed[at];
            times.name = recorded_.identify(thread.tgid, thread.tid, thread.end).name;
            lived += static_cast<double>(whole.to - whole.from);
            unknown += static_cast<double>(times.unknown);
            running_ += static_cast<double>(times.running);
            if (whole.from < whole.to)
                source_.threads.push_back(std::move(times));
        }
        // Costs are sums of 64 bits.
        if (lived >= 0x1p63)
            fail("{}: its times are damaged: the lives of its threads add up to centuries", source_.name);
        if (unknown > 0 && unknown >= lived / 10'000 &&
            (!request_.timing.demanded.empty() || request_.timing.lists_threads))
            request_.messages->warn(fmt::format(
                "warning: {}: the threads' state is unknown for {:.2f}% of their time, as records {}.",
                source_.name, 100 * unknown / lived,
                recorded_.has_switch_records || recorded_.is_machine_wide
                    ? "were lost or are missing"
                    : "are missing; perf record --switch-events has them all"));
    }

    // A thread's running time goes to its samples or, if it has none, stays with its spells.
    void add_running(const life& thread, const std::function<double(const spell&)>& time_of,
                     const std::function<double(const timed_sample&)>& weight_of) {
        const std::span<const timed_sample> samples = cells_.clipped(thread.samples);
        double sum = 0;
        u64 given = 0;
        for_each_spell(thread, [&](const spell& part) {
            if (part.state != thread_state::running)
                return;
            sum += time_of(part);
            if (const auto due = static_cast<u64>(std::llround(sum)); samples.empty() && due > given)
                cells_.add(thread.tgid, thread.tid, part, due - std::exchange(given, due));
        });
        cells_.share(thread, cells_.clipped({thread.begin, thread.end}),
                     static_cast<u64>(std::llround(sum)) - given, samples, weight_of);
    }

    void add_lives(bool with_running) {
        for (const life& thread : lives_) {
            for_each_spell(thread, [&](const spell& part) {
                if (part.state != thread_state::running)
                    cells_.add(thread.tgid, thread.tid, part, part.to - part.from);
            });
            if (with_running)
                add_running(
                    thread, [](const spell& part) { return static_cast<double>(part.to - part.from); },
                    &timed_sample::period);
        }
    }

    void add_latency() {
        std::vector<u64> starts;
        std::vector<u64> ends;
        for (const life& thread : lives_)
            for_each_spell(thread, [&](const spell& part) {
                if (part.state == thread_state::running) {
                    starts.push_back(part.from);
                    ends.push_back(part.to);
                }
            });
        const running_count running(std::move(starts), std::move(ends), request_.pool);
        for (const life& thread : lives_)
            add_running(
                thread, [&](const spell& part) { return running.share_of(part.from, part.to); },
                [&](const timed_sample& taken) {
                    return static_cast<double>(taken.period) / static_cast<double>(running.at(taken.time));
                });
    }

    // The running time between two CPU samples.
    double sampling_interval() const {
        double count = 0;
        double sampled = 0;
        for (const life& thread : lives_)
            for (const timed_sample& taken : cells_.clipped(thread.samples)) {
                ++count;
                if (clock_.counts(key_of(taken)))
                    sampled += clock_.nanoseconds(key_of(taken), {1, taken.period});
            }
        return count == 0 ? 0 : (sampled > 0 ? std::min(sampled, running_) : running_) / count;
    }

    // Most spells that are shorter than the sampling interval have no sample, and the others too much of one.
    // So all those of a thread share their samples.
    void add_critical_path() {
        struct short_spells {
            spell hull;
            u64 time = 0;
            std::vector<timed_sample> samples;
        };
        const life* main = main_thread(recorded_, lives_, request_);
        if (main == nullptr)
            return;
        std::map<const life*, short_spells> pooled;
        const double interval = sampling_interval();
        const critical_path path(
            lives_, [&](const spell& wait) { return cells_.reason_of(wait) == wait_reason::sleep; });
        path.follow(*main, [&](const life& thread, const spell& whole) {
            const spell part = cells_.clipped(whole);
            const u64 time = part.to - part.from;
            if (time == 0)
                return;
            if (part.state != thread_state::running)
                return cells_.add(thread.tgid, thread.tid, part, time);
            const auto samples = samples_between(thread.samples, part.from, part.to);
            if (static_cast<double>(time) >= interval || thread.samples.empty())
                return cells_.share(thread, part, time, samples);
            short_spells& pool = pooled.try_emplace(&thread, short_spells{part}).first->second;
            pool.hull.to = part.to;
            pool.time += time;
            pool.samples.insert(pool.samples.end(), samples.begin(), samples.end());
        });
        for (const auto& [thread, pool] : pooled)
            cells_.share(*thread, pool.hull, pool.time, pool.samples);
    }

    void say_what_is_missing(time_event made) const {
        if (made == time_event::critical_path && source_.waits < wait_level::wakers)
            request_.messages->tell(fmt::format("note: Without a record of who woke whom, the critical path "
                                                "follows only the exits of threads "
                                                "and children.\nFor locks, pipes and sockets too: {}",
                                                recipe_for(wait_level::wakers)));
        else if (made != time_event::latency && !recorded_.has_switch_samples)
            request_.messages->add(
                {request_.wants_stacks ? severity::notice : severity::note,
                 fmt::format(
                     "note: The waits have no stacks, so they do not say where or why.\nTo see that: {}",
                     recipe_for(wait_level::stacks))});
    }

    history recorded_;
    const read_request& request_;
    profile& samples_;
    input& source_;
    time_cells cells_;
    cpu_clock clock_;
    std::vector<life> lives_;
    double running_ = 0; // the time of all threads
};

} // namespace

void add_time_events(history recorded, const read_request& request, profile_builder& builder) {
    time_adder(std::move(recorded), request, builder).run();
}

} // namespace opsift
