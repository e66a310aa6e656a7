#include "libpp/read/jfr/jfr_reader.h"

#include "libpp/read/excerpt/key_selection.h"
#include "libpp/read/jfr/jfr_excerpt.h"
#include "libpp/read/jfr/places.h"

#include <algorithm>
#include <iterator>
#include <set>

namespace opsift {
namespace {

using jfr::quantity;

class sample_counter {
public:
    sample_counter(const input_stream& source, const read_request& request)
        : request_(request), name_(source.name()), built_(request, size_limit(source)),
          app_(built_.image_named({})) {
        events_.fill(no<event_id>);
        if (request.excerpt)
            selection_.emplace(request.excerpt->wanted, built_.tables().current());
    }

    void add(jfr::chunk& next) {
        const jfr::chunk_facts found = jfr::survey(next, !has_first_sample_);
        take_in(found, next.clock());
        jfr::stack_placer stacks(next, built_, request_);
        hash_map<jfr::value, slice_key> threads;
        std::optional<jfr::excerpt_writer> excerpt;
        if (selection_)
            excerpt.emplace(next, found);

        jfr::for_each_sample(next, [&](const jfr::sample& taken) {
            const jfr::placed_stack stack = stacks.place_stack(taken.stack);
            slice_key key = jfr::remembered(threads, taken.thread,
                                            [&] { return key_of(jfr::thread_of(next, taken.thread)); });
            key.event = event_of(*taken.kind);
            key.image = stack.leaf.image;
            count(key, stack, taken, next.clock());
            if (excerpt && selection_->accepts(key))
                excerpt->add(taken);
        });

        if (excerpt)
            request_.excerpt->out.write(excerpt->finish());
        if (found.has_lost_data)
            warn("the JVM dropped events when its buffers were full; raise "
                 "-XX:FlightRecorderOptions:memorysize");
        if (next.has_unknown_events())
            warn("events of types that its metadata lacks are left out");
        if (next.has_unknown_keys())
            warn("it lacks some of the stacks, methods or threads that its samples refer to");
    }

    profile finish() && {
        if (samples_ == 0)
            fail("{}: the recording has no samples, allocations or waits\n"
                 "Record for longer, with -XX:StartFlightRecording=settings=profile.",
                 name_);
        constexpr u64 few = 100; // one in so many is not worth a warning
        if (request_.wants_stacks && cut_stacks_ > samples_ / few)
            warn(fmt::format("{} of {} stacks lack their outer frames; record with "
                             "-XX:FlightRecorderOptions:stackdepth=2048",
                             cut_stacks_, samples_));
        const u64 period = !lacks_periods_ && all_periods_.size() == 1 ? *all_periods_.begin() : 0;
        facts_.events = {{.name = std::string(jfr::execution_sample.event),
                          .rate = period == 0 ? "" : fmt::format("period {}", period)},
                         {.name = std::string(jfr::cpu_time_sample.event), .lost = lost_cpu_time_samples_}};
        profile whole = std::move(built_).finish(std::move(facts_));
        for (size_t at = 0; at < events_.size(); ++at)
            if (events_[at] != no<event_id>)
                describe(jfr::sample_kinds[at].weighs, period, whole.events[events_[at]]);
        if (lacks_periods_)
            drop_periods(event_of(jfr::execution_sample), whole);
        return whole;
    }

private:
    void warn(std::string_view what) const {
        request_.messages->warn(fmt::format("warning: {}: {}", name_, what));
    }

    // What a chunk does not say stays as it was in the one before.
    void take_in(const jfr::chunk_facts& found, const jfr::chunk_clock& clock) {
        if (found.first_ticks) {
            has_first_sample_ = true;
            facts_.first_sample_ns = clock.time_at(*found.first_ticks);
        }
        facts_.duration_ns = std::min(facts_.duration_ns + clock.duration_ns, jfr::chunk_clock::longest);
        facts_.last_record_ns = std::max(facts_.last_record_ns, clock.start_ns + clock.duration_ns);
        lost_cpu_time_samples_ += found.lost_cpu_time_samples;
        pid_ = found.pid.value_or(pid_);
        if (!found.periods.empty())
            periods_ = found.periods;
        else if (!periods_.empty())
            periods_.erase(periods_.begin(), std::prev(periods_.end()));
        for (const auto& [ticks, period] : periods_)
            all_periods_.insert(period);
    }

    slice_key key_of(const jfr::java_thread& thread) {
        if (thread.tid && !thread.name.empty())
            facts_.thread_names[*thread.tid] = thread.name;
        return {.tgid = pid_,
                .tid = thread.tid.value_or(all),
                .comm = request_.kept.comm && !thread.name.empty() ? built_.string_of(thread.name)
                                                                   : no<string_id>,
                .app = app_};
    }

    event_id event_of(const jfr::sample_kind& kind) {
        event_id& known = events_[static_cast<size_t>(&kind - jfr::sample_kinds)];
        if (known == no<event_id>)
            known = built_.event_named(kind.event);
        return known;
    }

    u64 weight_of(const jfr::sample& taken, const jfr::chunk_clock& clock) {
        if (taken.kind->weighs != quantity::period)
            return taken.kind->weighs == quantity::bytes ? taken.amount : clock.nanoseconds(taken.amount);
        if (periods_.empty()) {
            lacks_periods_ = true;
            return 1;
        }
        // The JVM starts to sample before it writes down its settings.
        const auto later = periods_.upper_bound(taken.ticks);
        return (later == periods_.begin() ? later : std::prev(later))->second;
    }

    // The part that lies in the window of --time. What came before the first sample is at its very start.
    std::optional<time_span> within_window(time_span whole) const {
        if (!request_.time)
            return whole;
        const u64 first = facts_.first_sample_ns;
        const auto after = [&](u64 span) { return span == 0 ? 0 : first + std::min(span, ~first); };
        const u64 from = std::max(whole.from, after(request_.time->from));
        const u64 end = after(request_.time->to);
        if (from >= end || (from != whole.from && from >= whole.to))
            return std::nullopt;
        return time_span{from, std::min(whole.to, end)};
    }

    void count(const slice_key& key, const jfr::placed_stack& stack, const jfr::sample& taken,
               const jfr::chunk_clock& clock) {
        ++samples_;
        cut_stacks_ += stack.is_cut ? 1 : 0;
        const u64 weight = weight_of(taken, clock);
        const bool is_wait = taken.kind->weighs == quantity::wait_ticks;
        const u64 start = clock.time_at(taken.ticks);
        const time_span whole{start, is_wait ? start + weight : start};
        facts_.last_record_ns = std::max(facts_.last_record_ns, whole.to);
        const std::optional<time_span> part = within_window(whole);
        if (!part) {
            built_.tally(key.event, {1, weight});
            return;
        }
        built_.add(key, stack.leaf, stack.callers, {1, is_wait ? part->to - part->from : weight}, part->from);
        // A wait lasts, so that a timeline shares it among its windows.
        if (request_.timing.keeps_times)
            *std::prev(built_.tables().current().spans.end()) = *part;
    }

    static void describe(quantity weighs, u64 period, event& counted) {
        counted.unit = weighs == quantity::bytes ? "bytes" : "nanoseconds";
        counted.is_cpu_time = weighs == quantity::period || weighs == quantity::cpu_ticks;
        counted.period_varies |= !counted.is_cpu_time;
        if (weighs == quantity::period && period != 0)
            counted.count = period;
    }

    // The recording does not say at what period some of its samples were taken, so all weigh the same.
    static void drop_periods(event_id of, profile& whole) {
        event& counted = whole.events[of];
        counted.unit.clear();
        counted.has_periods = counted.period_varies = false;
        for (slice& part : whole.slices)
            if (part.key.event == of)
                for (cell& entry : part.cells)
                    entry.value.period = entry.value.samples;
    }

    const read_request& request_;
    const std::string& name_;
    named_builder built_;
    image_id app_; // unknown, since only the JVM's arguments name it
    std::optional<key_selection> selection_;
    std::array<event_id, std::size(jfr::sample_kinds)> events_{};
    input facts_{.format = "JFR"};
    bool has_first_sample_ = false;
    i32 pid_ = all;
    std::map<u64, u64> periods_; // as in chunk_facts
    std::set<u64> all_periods_;
    bool lacks_periods_ = false;
    u64 samples_ = 0;
    u64 cut_stacks_ = 0;
    u64 lost_cpu_time_samples_ = 0;
};

} // namespace

bool is_jfr(std::string_view head) {
    return head.starts_with(jfr::magic);
}

profile read_jfr(input_stream& source, const read_request& request) {
    sample_counter counter(source, request);
    jfr::for_each_chunk(source, *request.messages, [&](jfr::chunk& next) { counter.add(next); });
    return std::move(counter).finish();
}

} // namespace opsift
