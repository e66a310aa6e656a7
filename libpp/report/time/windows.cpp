#include "libpp/report/time/windows.h"

#include "libpp/model/cpu_clock.h"
#include "libutil++/error.h"
#include "libutil++/hash.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace opsift {
namespace {

constexpr u64 most_windows = 100'000;
constexpr u64 most_pieces = 20'000'000; // that waits are cut into, beyond one each

// Where times are only rounded: more windows than a finger can pick, but fewer if each of very many threads
// may wait through all of them.
constexpr size_t usual_rounded_count = 200;
constexpr size_t most_thread_windows = 1'000'000;

// 1, 2 or 5 times a power of ten. The steps are so wide that the count may be off by half.
u64 round_length(u64 duration, size_t usual_count) {
    for (u64 power = 1;; power *= 10)
        for (const u64 factor : {1, 2, 5})
            if (duration / (power * factor) < usual_count * 3 / 2)
                return power * factor;
}

class window_cutter {
public:
    window_cutter(profile& samples, const window_plan& plan) : samples_(samples) {
        u64 end = 0;
        for (const slice& part : samples.slices)
            for (const cell& entry : part.cells)
                if (entry.when != no<span_id>)
                    end = std::max(end, last_moment(part.key.input, samples.spans[entry.when]));
        // A run may end in a stall.
        for (const input& source : samples.inputs)
            end = std::max(end, since_start(source, std::max<u64>(source.last_record_ns, 1) - 1));
        const u64 from = plan.within.from;
        end_ = std::clamp(end, from, plan.within.to - 1);
        length_ = plan.length != 0 ? plan.length : round_length(end_ - from, plan.usual_count);
        first_ = from / length_;
        if (end_ / length_ - first_ >= most_windows)
            fail("--timeline would have more than {} windows: give longer ones, or less time with --time",
                 most_windows);
        for (u64 index = first_; index <= end_ / length_; ++index) {
            const u64 start = index * length_;
            samples.windows.push_back(
                {{std::max(from, start), start + std::min(length_, plan.within.to - start)}});
        }
    }

    void run(axes kept) {
        count_busy_cpus();
        std::map<slice_key, hash_map<std::pair<u64, stack_id>, cost>> sums;
        for (slice& part : samples_.slices) {
            slice_key key = keep_only(part.key, kept);
            auto* target = static_cast<decltype(sums)::mapped_type*>(nullptr);
            const u64 pieces_before = pieces_;
            for (const cell& entry : std::exchange(part.cells, {}))
                for_each_piece(part.key.input, entry, [&](u32 window, const cost& value) {
                    if (std::exchange(key.window, window) != window || target == nullptr)
                        target = &sums[key];
                    (*target)[{entry.offset, entry.callers}] += value;
                });
            // A wait counts as a sample in each of its windows, so the total must too.
            for (event_facts& facts : samples_.inputs[key.input].events)
                if (facts.name == samples_.events[key.event].name)
                    facts.samples += pieces_ - pieces_before;
        }
        samples_.slices.clear();
        samples_.spans = {};
        for (const auto& [key, cells] : sums) {
            slice& part = samples_.slices.emplace_back(slice{key});
            for (const auto& [place, value] : cells)
                part.cells.push_back({place.first, value, place.second});
        }
    }

    void round_times(workers pool) {
        parallel_for(pool, samples_.slices.size(), [&](size_t at) { round_times(samples_.slices[at]); });
        const u64 start = samples_.inputs.begin()->first_sample_ns;
        samples_.spans = {};
        for (const timeline_window& window : samples_.windows)
            samples_.spans.add({start + window.span.from, start + window.span.to});
    }

private:
    void round_times(slice& part) const {
        hash_map<std::tuple<u64, stack_id, span_id>, size_t> positions;
        const auto add = [&](const cell& piece) {
            const auto [known, is_new] =
                positions.try_emplace({piece.offset, piece.callers, piece.when}, part.cells.size());
            if (is_new)
                part.cells.push_back(piece);
            else
                part.cells[known->second].value += piece.value;
        };
        for (cell entry : std::exchange(part.cells, {})) {
            if (entry.when == no<span_id>) {
                add(entry);
                continue;
            }
            u64 samples = entry.value.samples;
            divide(part.key.input, samples_.spans[entry.when], entry.value,
                   [&](u32 window, const cost& value) {
                       add({entry.offset,
                            {std::exchange(samples, 0), value.period},
                            entry.callers,
                            span_id{window}});
                   });
        }
    }

    static u64 since_start(const input& source, u64 time) {
        return time - std::min(time, source.first_sample_ns);
    }

    u64 last_moment(input_id of, const time_span& when) const {
        return since_start(samples_.inputs[of], when.to > when.from ? when.to - 1 : when.from);
    }

    u32 window_at(u64 time) const {
        return static_cast<u32>(std::clamp(time / length_, first_, end_ / length_) - first_);
    }

    // What came before the first sample goes to the first window, as it does with --time. Returns the number
    // of cuts.
    template <class Visit>
    u32 divide(input_id of, const time_span& when, const cost& whole, Visit visit) const {
        const input& source = samples_.inputs[of];
        const u32 first = window_at(since_start(source, when.from));
        const u32 last = window_at(last_moment(of, when));
        const double rate = static_cast<double>(whole.period) / static_cast<double>(when.to - when.from);
        u64 given = 0;
        for (u32 window = first; window < last; ++window) {
            const u64 passed = source.first_sample_ns + samples_.windows[window].span.to - when.from;
            const u64 due = std::min(whole.period, static_cast<u64>(static_cast<double>(passed) * rate));
            visit(window, cost{whole.samples, due - std::exchange(given, due)});
        }
        visit(last, cost{whole.samples, whole.period - given});
        return last - first;
    }

    template <class Visit>
    void for_each_piece(input_id of, const time_span& when, const cost& whole, Visit visit) {
        pieces_ += divide(of, when, whole, visit);
        if (pieces_ > most_pieces)
            fail("--timeline would cut the waits into too many pieces: give longer windows");
    }

    template <class Visit>
    void for_each_piece(input_id of, const cell& entry, Visit visit) {
        if (entry.when != no<span_id>)
            for_each_piece(of, samples_.spans[entry.when], entry.value, visit);
    }

    // Measured where the threads' spells are known, and else by the CPU samples.
    void count_busy_cpus() {
        std::vector<double> busy(samples_.windows.size());
        bool is_known = false;
        for (const input_id id : samples_.inputs.ids())
            for (thread_times& thread : samples_.inputs[id].threads) {
                is_known = true;
                for (const time_span& spell : std::exchange(thread.spells_running, {}))
                    for_each_piece(id, spell, {0, spell.to - spell.from}, [&](u32 window, const cost& value) {
                        busy[window] += static_cast<double>(value.period);
                    });
            }
        const cpu_clock clock(samples_, samples_.slices);
        double longest_sample = 1;
        for (const slice& part : samples_.slices) {
            if (!clock.counts(part.key) || !samples_.inputs[part.key.input].threads.empty())
                continue;
            is_known = true;
            for (const cell& entry : part.cells)
                for_each_piece(part.key.input, entry, [&](u32 window, const cost& value) {
                    const double time = clock.nanoseconds(part.key, value);
                    busy[window] += time;
                    longest_sample = std::max(longest_sample, time);
                });
        }
        for (size_t at = 0; is_known && at < busy.size(); ++at) {
            const time_window& span = samples_.windows[at].span;
            // The run ends inside the last window, though not before its last sample's time is up.
            const double length = std::min(static_cast<double>(span.to - span.from),
                                           static_cast<double>(end_ - span.from) + longest_sample);
            samples_.windows[at].busy_cpus = busy[at] / length;
        }
    }

    profile& samples_;
    u64 end_ = 0; // the last moment, from the first sample
    u64 length_ = 0;
    u64 first_ = 0; // the number of lengths before the first window
    u64 pieces_ = 0;
};

} // namespace

void cut_into_windows(profile& samples, const window_plan& plan, axes kept) {
    window_cutter(samples, plan).run(kept);
}

void round_times_to_windows(profile& samples, const time_window& within, workers pool) {
    if (samples.spans.empty())
        return;
    const size_t threads = std::max<size_t>(samples.inputs.begin()->threads.size(), 1);
    const size_t count = std::clamp<size_t>(most_thread_windows / threads, 2, usual_rounded_count);
    window_cutter(samples, {.within = within, .usual_count = count}).round_times(pool);
}

} // namespace opsift
