#include "libpp/read/perf/sample_counter.h"

namespace opsift::perf {
namespace {

constexpr size_t batch_size = 64;

cpu_mode mode_after(u64 marker) {
    return marker == kernel_marker ? cpu_mode::kernel
           : marker == user_marker ? cpu_mode::user
                                   : cpu_mode::other;
}

} // namespace

void sample_totals::add(const sample_totals& other) {
    events.resize(std::max(events.size(), other.events.size()));
    for (size_t event = 0; event < other.events.size(); ++event) {
        events[event].samples += other.events[event].samples;
        events[event].periods.add(other.events[event].periods);
    }
    times.add(other.times);
    has_data_addresses |= other.has_data_addresses;
}

sample_counter::sample_counter(counting_context& shared)
    : shared_(shared), request_(shared.request), places_(shared.history, shared.sites),
      unwinder_(shared.request, shared.sites, places_) {}

void sample_counter::add(const sample& taken) {
    if (taken.event >= totals_.events.size()) [[unlikely]]
        totals_.events.resize(size_t{taken.event} + 1);
    ++totals_.events[taken.event].samples;
    totals_.events[taken.event].periods.add(taken.period);
    totals_.times.add(taken.time);
    totals_.has_data_addresses |= taken.data_address != 0;
    if (!is_wanted(taken))
        return;

    const thread_view& view = places_.enter(taken);
    const place leaf =
        request_.data_addresses ? places_.data_at(taken.data_address) : places_.code_at(taken.mode, taken.ip);
    const cell_table::one_sample entry{{leaf.offset, bucket_of(taken, view, leaf.site)}, taken.period};
    if (request_.wants_stacks)
        add_with_stack(taken, entry);
    else
        add_cell(entry);
}

bool sample_counter::is_wanted(const sample& taken) const {
    if (request_.data_addresses && taken.data_address == 0)
        return false;
    if (!request_.time)
        return true;
    const u64 since_start = taken.time - std::min(taken.time, shared_.start_time.value_or(0));
    return since_start >= request_.time->from && since_start < request_.time->to;
}

bucket_id sample_counter::bucket_of(const sample& taken, const thread_view& view, site_id site) {
    const axes& kept = request_.kept;
    const run_id run = view.process.run;
    const bucket_key key{.event = taken.event,
                         .tgid = kept.tgid ? taken.pid : all,
                         .tid = kept.tid ? taken.tid : all,
                         .cpu = kept.cpu ? taken.cpu : all,
                         .comm = kept.comm ? view.comm : comm_id::unknown,
                         .site = site,
                         .app = taken.pid == all ? site_id::unknown : shared_.history.app_of(run),
                         .run = shared_.history.is_settled(run) ? run_id::none : run};
    if (const auto known = buckets_.find(key); known != buckets_.end()) [[likely]]
        return known->second;
    return buckets_[key] = shared_.counted.buckets.add(key);
}

void sample_counter::add_with_stack(const sample& taken, const cell_table::one_sample& entry) {
    const size_t first = callers_.size();
    append_callers(taken);
    stack_digest digest;
    for (size_t at = callers_.size(); at-- > first;)
        digest = digest.with(callers_[at]);
    queries_.push_back({digest, static_cast<u32>(first), static_cast<u32>(callers_.size() - first)});
    stacked_.push_back(entry);
    if (stacked_.size() == batch_size)
        flush_stacks();
}

void sample_counter::append_callers(const sample& taken) {
    // Data is "called" by the instruction that touched it.
    if (request_.data_addresses)
        callers_.push_back(caller_at(places_, taken.mode, taken.ip, false));

    cpu_mode mode = taken.mode;
    bool is_exact = true;
    bool is_first = true;
    bool has_user_part = false;
    for (const u64 address : taken.chain) {
        if (address >= first_marker) [[unlikely]] {
            if (address == deferred_marker)
                break; // A cookie follows, of a user part that never came.
            mode = mode_after(address);
            is_exact = true;
            has_user_part |= mode == cpu_mode::user;
            continue;
        }
        // The first address is the sample's own, unless its half of the chain was not recorded.
        if (!is_first || mode != taken.mode) [[likely]]
            callers_.push_back(caller_at(places_, mode, address, !is_exact));
        is_first = is_exact = false;
    }

    if (taken.user && !has_user_part && taken.mode != cpu_mode::other) {
        const size_t own = callers_.size();
        unwinder_.unwind(*taken.user, callers_);
        if (taken.mode == cpu_mode::user && callers_.size() > own)
            callers_.erase(callers_.begin() + static_cast<std::ptrdiff_t>(own));
    }
}

void sample_counter::flush_stacks() {
    shared_.counted.stacks.add(queries_, callers_);
    for (size_t index = 0; index < stacked_.size(); ++index) {
        stacked_[index].key.callers = queries_[index].answer;
        add_cell(stacked_[index]);
    }
    stacked_.clear();
    queries_.clear();
    callers_.clear();
}

void sample_counter::add_cell(const cell_table::one_sample& entry) {
    const size_t shard = cell_table::shard_of(entry.key);
    cells_[shard].push_back(entry);
    if (cells_[shard].size() == batch_size) {
        shared_.counted.cells.add(shard, cells_[shard]);
        cells_[shard].clear();
    }
}

void sample_counter::flush() {
    flush_stacks();
    for (size_t shard = 0; shard < cells_.size(); ++shard)
        shared_.counted.cells.add(shard, std::exchange(cells_[shard], {}));
}

} // namespace opsift::perf
