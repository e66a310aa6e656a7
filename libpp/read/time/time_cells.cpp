#include "libpp/read/time/time_cells.h"

#include "libpp/read/common/facts.h"

#include <algorithm>

namespace opsift {
namespace {

// What came before the first sample belongs to the first window, so that windows add up to the whole.
time_span window_of(const history& recorded, const read_request& request) {
    const time_window asked = request.time.value_or(time_window());
    const auto on_clock = [&](u64 time) {
        return recorded.first_sample + std::min(time, ~recorded.first_sample);
    };
    return {asked.from == 0 ? 0 : on_clock(asked.from), on_clock(asked.to)};
}

} // namespace

time_cells::time_cells(const history& recorded, const read_request& request, profile_builder& builder)
    : recorded_(recorded), request_(request), builder_(builder), window_(window_of(recorded, request)),
      sites_(builder, request.symbols), known_sites_(recorded.spots.size()),
      sample_slices_(recorded.spots.size(), no<slice_id>) {}

spell time_cells::clipped(spell whole) const {
    whole.from = std::max(whole.from, window_.from);
    whole.to = std::max(whole.from, std::min(whole.to, window_.to));
    return whole;
}

std::span<const timed_sample> time_cells::clipped(std::span<const timed_sample> samples) const {
    return samples_between(samples, window_.from, window_.to);
}

void time_cells::start(time_event made) {
    const std::string name(name_of(made));
    event_ = builder_.add_event(
        with_facts(event{.name = name, .period_varies = true, .unit = "nanoseconds", .made_as = made}));
    builder_.current().inputs.begin()->events.push_back({name});
    waits_ = builder_.add_image(with_facts(
        image{.name = std::string(wait_image), .offsets = addressing::named, .archive = request_.archive}));
    sample_slices_ = wait_slices_ = id_vector<spot_id, slice_id>(recorded_.spots.size(), no<slice_id>);
    thread_ = {};
}

void time_cells::add_as_recorded(const timed_sample& taken) {
    const spot& at = recorded_.spots[taken.at];
    if (at.is_left_out())
        return;
    slice_id& target = sample_slices_[taken.at];
    if (target == no<slice_id>)
        target = builder_.add_slice(at.key);
    builder_.add_cell(target, {at.offset,
                               {1, taken.period},
                               request_.wants_stacks ? at.callers : no<stack_id>,
                               taken.time <= recorded_.end ? span_of(taken.time, taken.time) : no<span_id>});
}

void time_cells::add(const timed_sample& taken, u64 nanoseconds) {
    const spot& at = recorded_.spots[taken.at];
    if (at.is_left_out())
        return add(at.key.tgid, at.key.tid, {taken.time, taken.time, thread_state::running}, nanoseconds);
    slice_id& target = sample_slices_[taken.at];
    if (target == no<slice_id>)
        target = slice_of(at.key, at.key.image);
    add_cell(target, {at.offset, {1, nanoseconds}, at.callers, span_of(taken.time, taken.time)});
}

void time_cells::add(i32 tgid, i32 tid, const spell& part, u64 nanoseconds) {
    cell entry{place_of(part), {1, nanoseconds}, no<stack_id>, span_of(part.from, part.to)};
    if (part.at != no<spot_id>) {
        entry.callers = site_of(part.at).stack;
        return add_cell(wait_slice_of(part.at), entry);
    }
    if (thread_.tid != tid || part.from < thread_.since || part.from >= thread_.until) {
        const thread_identity known = recorded_.identify(tgid, tid, part.from);
        thread_ = {tid, part.from, known.until, slice_of(known.key, waits_)};
    }
    add_cell(thread_.target, entry);
}

void time_cells::add_untimed(spot_id at, u64 nanoseconds) {
    add_cell(wait_slice_of(at),
             {place_of(blocked_name(site_of(at).reason)), {1, nanoseconds}, site_of(at).stack});
}

void time_cells::share(const life& thread, const spell& whole, u64 nanoseconds,
                       std::span<const timed_sample> samples,
                       const std::function<double(const timed_sample&)>& weight_of) {
    double sum = 0;
    for (const timed_sample& taken : samples)
        sum += weight_of(taken);
    if (nanoseconds == 0)
        return;
    if (sum == 0)
        return add(thread.tgid, thread.tid, whole, nanoseconds);

    // Rounding the running sum, and not each share, loses nothing.
    double so_far = 0;
    u64 given = 0;
    for (const timed_sample& taken : samples) {
        so_far += weight_of(taken);
        const double exact = static_cast<double>(nanoseconds) * (so_far / sum) + 0.5;
        const bool is_all = &taken == &samples.back() || exact >= static_cast<double>(nanoseconds);
        const u64 due = is_all ? nanoseconds : static_cast<u64>(exact);
        add(taken, due - given);
        given = due;
    }
}

wait_reason time_cells::reason_of(const spell& wait) {
    return wait.at == no<spot_id> ? wait_reason::unknown : site_of(wait.at).reason;
}

const wait_site& time_cells::site_of(spot_id at) {
    std::optional<wait_site>& known = known_sites_[at];
    if (!known)
        known = sites_.of(recorded_.spots[at]);
    return *known;
}

slice_id time_cells::slice_of(slice_key key, image_id image) {
    key.event = event_;
    key.image = image;
    return builder_.add_slice(key);
}

slice_id time_cells::wait_slice_of(spot_id at) {
    slice_id& target = wait_slices_[at];
    if (target == no<slice_id>)
        target = slice_of(recorded_.spots[at].key, waits_);
    return target;
}

u64 time_cells::place_of(std::string_view state) {
    const auto [known, is_new] = places_.try_emplace(state.data());
    if (is_new)
        known->second = builder_.add_name({.name = builder_.add_string(state)});
    return known->second;
}

u64 time_cells::place_of(const spell& part) {
    return place_of(part.state == thread_state::blocked    ? blocked_name(reason_of(part))
                    : part.state == thread_state::runnable ? runnable_state
                    : part.state == thread_state::running  ? running_state
                                                           : unknown_state);
}

span_id time_cells::span_of(u64 from, u64 to) {
    return request_.timing.keeps_times ? builder_.current().spans.add({from, to}) : no<span_id>;
}

void time_cells::add_cell(slice_id target, const cell& entry) {
    ++builder_.current().inputs.begin()->events.back().samples;
    builder_.add_cell(target, {entry.offset, entry.value,
                               request_.wants_stacks ? entry.callers : no<stack_id>, entry.when});
}

} // namespace opsift
