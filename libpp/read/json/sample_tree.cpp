#include "libpp/read/json/sample_tree.h"

#include "libutil++/error.h"

#include <absl/numeric/int128.h>

#include <algorithm>
#include <utility>

namespace opsift::json {
namespace {

u64 share_of(u64 amount, u64 part, u64 whole) {
    return part == whole ? amount : static_cast<u64>(absl::uint128(amount) * part / whole);
}

} // namespace

sample_tree::sample_tree(const read_request& request, const input_stream& source)
    : request_(request), input_name_(source.name()), entries_(size_limit(source)),
      built_(request, size_limit(source)), app_(built_.image_named({})) {
    calls_.add({built_.place_in(app_, {})});
    if (request.excerpt)
        selection_.emplace(request.excerpt->wanted, built_.tables().current());
}

place sample_tree::place_of(const script_place& at, std::string_view label) {
    if (at.file != string_id::empty && !scripts_.contains(at.file))
        scripts_[at.file] = built_.image_named(text_of(at.file));
    const u64 start = at.column == 0 ? 0 : pair_key(at.line, at.column);
    return {at.file == string_id::empty ? built_.image_named(label) : scripts_[at.file],
            built_.tables().add_name({start, start, at.name, at.file, at.line})};
}

call_id sample_tree::add_call(call_id caller, place called) {
    call& outer = calls_[caller];
    if (request_.wants_stacks && caller != root && outer.stack == no<stack_id>) {
        if (outer.depth >= deepest_stack)
            fail("{}: {}", input_name_, too_deep_reason());
        outer.stack = built_.push(calls_[outer.caller].stack, outer.at);
    }
    return calls_.add({.at = called, .caller = caller, .depth = outer.depth + 1});
}

void sample_tree::set_lines(call_id id, std::span<const line_ticks> lines) {
    calls_[id].first_line = static_cast<u32>(lines_.size());
    u64 ticks = 0;
    for (const line_ticks& each : lines)
        if (each.ticks != 0)
            lines_.push_back({ticks += each.ticks, each.line});
    calls_[id].line_count = static_cast<u32>(lines_.size()) - calls_[id].first_line;
}

void sample_tree::start_thread(slice_key key, u64 first_time, u64 one) {
    add_sums();
    sums_.resize(calls_.size());
    key_ = key;
    key_.app = app_;
    first_time_ = first_time;
    one_ = one;
}

void sample_tree::add_timed(call_id id, u64 period, time_span when) {
    if (const std::optional<time_window>& window = request_.time) {
        const u64 from = when.from - std::min(when.from, first_time_);
        const u64 to = when.to - std::min(when.to, first_time_);
        if (from >= window->to || (from == to ? to < window->from : to <= window->from)) {
            outside_ += {1, period};
            return;
        }
        if (from != to) {
            when = {first_time_ + std::max(from, window->from), first_time_ + std::min(to, window->to)};
            outside_.period += period - (when.to - when.from);
            period = when.to - when.from;
        }
    }
    if (!request_.timing.keeps_times)
        return add_to_sum(id, period);

    call& entry = calls_[id];
    place leaf = entry.at;
    if (const std::span<const line_share> lines = lines_of(entry); !lines.empty()) {
        // Steps of a prime visit each tick once, and spread a line's samples over the run.
        constexpr u64 step = 2654435761;
        const u64 tick = entry.timed_samples++ * step % lines.back().ticks_so_far;
        leaf = at_line(leaf, std::ranges::upper_bound(lines, tick, {}, &line_share::ticks_so_far)->line);
    }
    entries_.add(1);
    built_.tally(key_.event, {1, period});
    key_.image = leaf.image;
    profile_builder& tables = built_.tables();
    tables.add_cell(tables.add_slice(keep_only(key_, request_.kept)),
                    {leaf.offset, {1, period}, calls_[entry.caller].stack, tables.current().spans.add(when)});
}

void sample_tree::add_sums() {
    for (const call_id id : std::exchange(summed_, {})) {
        const call& entry = calls_[id];
        const stack_id callers = calls_[entry.caller].stack;
        const cost sum = std::exchange(sums_[id], {});
        const std::span<const line_share> lines = lines_of(entry);
        if (lines.empty())
            built_.add(key_, entry.at, callers, {sum.samples * one_, sum.period});
        cost given;
        for (const line_share& each : lines) {
            const u64 samples = share_of(sum.samples, each.ticks_so_far, lines.back().ticks_so_far);
            const u64 period = share_of(sum.period, samples, sum.samples);
            if (samples != given.samples)
                built_.add(key_, at_line(entry.at, each.line), callers,
                           {samples - given.samples, period - given.period});
            given = {samples, period};
        }
    }
    if (!outside_.is_zero())
        built_.tally(key_.event, std::exchange(outside_, {}));
}

place sample_tree::at_line(place function, u32 line) {
    named_place named = built_.tables().current().names[function.offset];
    named.line = line;
    return {function.image, built_.tables().add_name(named)};
}

std::span<const sample_tree::line_share> sample_tree::lines_of(const call& entry) const {
    return std::span(lines_).subspan(entry.first_line, entry.line_count);
}

bool sample_tree::is_selected(call_id id) {
    key_.image = calls_[id].at.image;
    return selection_ && selection_->accepts(key_);
}

void sample_tree::refuse_sum() const {
    fail("{}: the weights add up to more than 64 bits can hold", input_name_);
}

profile sample_tree::finish(input facts) && {
    add_sums();
    return std::move(built_).finish(std::move(facts));
}

u64 whole_amount(double value, const std::string& input_name) {
    if (value >= 0 && value < 0x1p62) {
        const auto whole = static_cast<i64>(value);
        return static_cast<u64>(whole) + (value - static_cast<double>(whole) >= 0.5 ? 1 : 0);
    }
    fail("{}: a time or a weight is negative, or does not fit 62 bits", input_name);
}

} // namespace opsift::json
