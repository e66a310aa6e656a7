#include "libpp/read/recording/sample_counter.h"

namespace opsift::perf {
namespace {

constexpr size_t stacks_a_batch = 64;
constexpr size_t stacks_a_retry = 16;
constexpr size_t most_stacks_kept = 512;
constexpr size_t batch_lead = 3;
constexpr unsigned region_shift = 20;
constexpr u64 most_regions = 32;

cpu_mode mode_after(u64 marker) {
    return marker == kernel_marker ? cpu_mode::kernel
           : marker == user_marker ? cpu_mode::user
                                   : cpu_mode::other;
}

stack_digest digest_of(std::span<const caller> callers) {
    stack_digest digest;
    for (size_t at = callers.size(); at-- > 0;)
        digest = digest.with(callers[at]);
    return digest;
}

} // namespace

void sample_totals::add(const sample_totals& other) {
    events.resize(std::max(events.size(), other.events.size()));
    for (size_t event = 0; event < other.events.size(); ++event) {
        events[event].samples += other.events[event].samples;
        events[event].periods.add(other.events[event].periods);
        std::ranges::transform(events[event].ends, other.events[event].ends, events[event].ends.begin(),
                               std::plus());
    }
    times.add(other.times);
    has_false_times |= other.has_false_times;
    has_data_addresses |= other.has_data_addresses;
}

sample_counter::sample_counter(counting_context& shared)
    : shared_(shared), request_(shared.request), places_(shared.history, shared.sites),
      chains_(shared.request, shared.history, shared.sites, places_, shared.machine),
      // Threads and CPUs make enough buckets by themselves.
      region_mask_(request_.kept.tid || request_.kept.cpu ? 0 : most_regions - 1),
      recent_(size_t{1} << recent_bits),
      // A long batch meets each page of its shard many times. All of them together take a few MiB.
      batch_size_(std::clamp<size_t>(4096 / std::max(1U, request_.pool.count), 256, 2048)) {}

void sample_counter::add(const sample& taken) {
    if (taken.event >= totals_.events.size()) [[unlikely]]
        totals_.events.resize(size_t{taken.event} + 1);
    ++totals_.events[taken.event].samples;
    totals_.events[taken.event].periods.add(taken.period);
    if (is_false_time(taken.time)) [[unlikely]]
        totals_.has_false_times = true;
    else
        totals_.times.add(taken.time);
    totals_.has_data_addresses |= taken.data_address != 0;
    if (shared_.is_logging) [[unlikely]]
        return add_to_log(taken);
    if (!is_wanted(taken))
        return;

    const thread_view& view = places_.enter(taken);
    const place leaf = leaf_of(taken);
    const recent_bucket& into = bucket_of(taken, view, leaf);
    if (request_.wants_stacks)
        add_with_stack(taken, into, leaf.offset);
    else
        add_cell(into.shard, {into.target, leaf.offset, taken.period, no<stack_id>});
}

void sample_counter::add_branches(const sample& taken, const branch_stack& branches) {
    if (!is_wanted(taken) || taken.mode == cpu_mode::other)
        return;
    const thread_view& view = places_.enter(taken);
    // A record does not say whose its addresses are. A 64-bit kernel has the upper half.
    const auto place_of = [&](u64 address) {
        return places_.code_at(address >> 63 != 0 ? cpu_mode::kernel : cpu_mode::user, address);
    };
    const auto add_edge = [&](place from, place to, edge_kind kind) {
        branches_[{bucket_of(taken, view, to).target, from.offset, to.offset, from.site, kind}] +=
            {1, taken.period};
    };
    place next_source;
    bool has_next = false;
    for (const branch& entry : branches.taken) {
        if (entry.from == 0 && entry.to == 0) {
            has_next = false;
            continue;
        }
        const place from = place_of(entry.from);
        const place to = place_of(entry.to);
        add_edge(from, to, entry.is_mispredicted ? edge_kind::mispredicted_branch : edge_kind::branch);
        if (branches.is_whole && has_next && next_source.site == to.site)
            add_edge(to, next_source, edge_kind::run);
        next_source = from;
        has_next = true;
    }
}

[[gnu::always_inline]] inline place sample_counter::leaf_of(const sample& taken) {
    return request_.data_addresses ? places_.data_at(taken.data_address)
                                   : places_.code_at(taken.mode, taken.ip);
}

const event_role& sample_counter::role_of(const sample& taken) const {
    static constexpr event_role plain;
    return taken.event < shared_.expected.roles.size() ? shared_.expected.roles[taken.event] : plain;
}

void sample_counter::log_tracepoint(const sample& taken, std::string_view raw, std::endian order) {
    if (!is_false_time(taken.time))
        log_.add_tracepoint(taken, role_of(taken), raw, order, !shared_.expected.has_switch_records);
}

// The time window is left to those who read the log: a wait that reaches into it may start anywhere.
[[gnu::noinline]] void sample_counter::add_to_log(const sample& taken) {
    const time_request& timing = request_.timing;
    const event_role& role = role_of(taken);
    const bool is_counted = timing.wants_recorded && is_wanted(taken);
    const bool is_switch = role.is_switch() && timing.follows_threads() && !is_false_time(taken.time);
    const bool is_logged = (is_counted && timing.keeps_times) ||
                           (role.what == event_role::kind::plain && timing.follows_threads());
    if (!is_counted && !is_switch && !is_logged)
        return;

    const thread_view& view = places_.enter(taken);
    const place leaf = leaf_of(taken);
    const recent_bucket& into = bucket_of(taken, view, leaf);
    if (request_.wants_stacks) {
        append_callers(taken);
    } else if (is_switch) {
        // The kernel's frames say why it waits.
        sample in_kernel = taken;
        in_kernel.chain = {taken.chain.begin(), std::ranges::find(taken.chain, user_marker)};
        in_kernel.call_sites = {};
        in_kernel.user = nullptr;
        append_callers(in_kernel);
    }
    const known_spot at = spot_of(into, leaf.offset);
    if (is_counted && !timing.keeps_times)
        add_cell(into.shard,
                 {into.target, leaf.offset, taken.period, request_.wants_stacks ? at.callers : no<stack_id>});
    if (is_logged)
        log_.add_sample(taken, at.id);
    if (is_switch)
        log_.add_switch_sample(taken, at.id);
}

// Takes the callers that have been appended.
sample_counter::known_spot sample_counter::spot_of(const recent_bucket& into, u64 offset) {
    stack_query query{digest_of(callers_), 0, static_cast<u32>(callers_.size())};
    const auto [known, is_new] =
        spots_.try_emplace({reinterpret_cast<std::uintptr_t>(into.target), offset, query.digest});
    if (is_new) {
        shared_.stacks.add({&query, 1}, callers_, true);
        const std::lock_guard lock(shared_.spots_mutex);
        known->second = {shared_.spots.add({into.target, offset, query.answer}), query.answer};
    }
    callers_.clear();
    return known->second;
}

sample sample_counter::with_ids_in_order(sample taken) const {
    const auto is_process = [&](i32 id) {
        return shared_.history.view(id, id, taken.clock).process.mappings != map_version::empty;
    };
    if (taken.pid != taken.tid && !is_process(taken.pid) && is_process(taken.tid))
        std::swap(taken.pid, taken.tid);
    return taken;
}

std::span<const u64> sample_counter::whole_chain(const sample& taken) {
    places_.enter(taken);
    return chains_.whole_chain(taken);
}

[[gnu::always_inline]] inline bool sample_counter::is_wanted(const sample& taken) const {
    if (request_.data_addresses && taken.data_address == 0)
        return false;
    if (!request_.time)
        return true;
    const u64 since_start = taken.time - std::min(taken.time, shared_.start_time.value_or(0));
    return since_start >= request_.time->from && since_start < request_.time->to &&
           !is_false_time(taken.time);
}

// Inlined, like add_cell(), so that the key and the cell are put together in registers.
[[gnu::always_inline]] inline const sample_counter::recent_bucket&
sample_counter::bucket_of(const sample& taken, const thread_view& view, place leaf) {
    u32& task = places_.view_label();
    if (task == 0) [[unlikely]]
        task = number_task(taken, view);
    const u64 region = leaf.offset >> region_shift & region_mask_;
    const u64 task_and_site = pair_key(task, leaf.site);
    // With --separate=cpu there are no regions.
    const u64 rest =
        pair_key(taken.event, request_.kept.cpu ? static_cast<u32>(taken.cpu) : static_cast<u32>(region));
    recent_bucket& known =
        recent_[(task_and_site * 67 + rest * 0x1003) * 0x9e3779b97f4a7c15 >> (64 - recent_bits)];
    if (known.task_and_site != task_and_site || known.rest != rest) [[unlikely]] {
        bucket& found = find_bucket(taken, view, leaf.site, region);
        known = {task_and_site, rest, &found, found.shard};
    }
    return known;
}

bucket_key sample_counter::key_of(const sample& taken, const thread_view& view) const {
    const axes& kept = request_.kept;
    return {.tgid = kept.tgid ? taken.pid : all,
            .tid = kept.tid ? taken.tid : all,
            .comm = kept.comm ? view.comm : comm_id::unknown,
            .app = view.app,
            .executing = view.unsettled};
}

[[gnu::noinline]] u32 sample_counter::number_task(const sample& taken, const thread_view& view) {
    return tasks_.try_emplace(key_of(taken, view), tasks_.size() + 1).first->second;
}

[[gnu::noinline]] bucket& sample_counter::find_bucket(const sample& taken, const thread_view& view,
                                                      site_id site, u64 region) {
    bucket_key key = key_of(taken, view);
    key.event = taken.event;
    key.cpu = request_.kept.cpu ? taken.cpu : all;
    key.site = site;
    key.region = region;
    return shared_.cells.bucket_of(key);
}

[[gnu::noinline]] void sample_counter::add_with_stack(const sample& taken, const recent_bucket& into,
                                                      u64 offset) {
    const size_t first = callers_.size();
    append_callers(taken);
    const stack_digest digest = digest_of(std::span(callers_).subspan(first));
    queries_.emplace_back() = {digest, static_cast<u32>(first), static_cast<u32>(callers_.size() - first)};
    stacked_.emplace_back() = {{into.target, offset, taken.period, no<stack_id>}, into.shard};
    if (stacked_.size() >= stacks_a_batch && stacked_.size() % stacks_a_retry == 0)
        flush_stacks(stacked_.size() >= most_stacks_kept);
}

void sample_counter::append_callers(const sample& taken) {
    // Data is "called" by the instruction that touched it.
    if (request_.data_addresses)
        callers_.push_back(caller_at(places_, taken.mode, taken.ip, false));

    cpu_mode mode = taken.mode;
    bool is_exact = true;
    bool is_first = true;
    for (const u64 address : chains_.cleaned(taken.user ? chains_.whole_chain(taken) : taken.chain)) {
        if (address >= first_marker) [[unlikely]] {
            if (address == deferred_marker)
                break; // A cookie follows, of a user part that never came.
            if (address == user_marker && !taken.call_sites.empty())
                break; // It would follow frame pointers that the code does not keep.
            mode = mode_after(address);
            is_exact = true;
            continue;
        }
        // The first address is the sample's own, unless its half of the chain was not recorded.
        if (!is_first || mode != taken.mode) [[likely]]
            callers_.emplace_back() = caller_at(places_, mode, address, !is_exact);
        is_first = is_exact = false;
    }

    if (taken.user)
        ++totals_.events[taken.event].ends[index_of(chains_.last_end())];
    for (const u64 address : taken.call_sites)
        callers_.push_back(caller_at(places_, cpu_mode::user, address, false));
}

void sample_counter::flush_stacks(bool waits) {
    if (!shared_.stacks.add(queries_, callers_, waits))
        return;
    for (size_t index = 0; index < stacked_.size(); ++index) {
        const auto& [placed, shard] = stacked_[index];
        add_cell(shard, {placed.target, placed.offset, placed.period, queries_[index].answer});
    }
    stacked_.clear();
    queries_.clear();
    callers_.clear();
}

[[gnu::always_inline]] inline void sample_counter::add_cell(size_t shard, const placed_sample& entry) {
    batch& own = batches_[shard];
    if (own.next == own.end) [[unlikely]]
        empty_batch(shard);
    *own.next++ = entry;
    // There are more batches than the processor follows by itself.
    __builtin_prefetch(own.next + batch_lead, 1);
}

[[gnu::noinline]] void sample_counter::empty_batch(size_t shard) {
    batch& own = batches_[shard];
    if (own.samples)
        shared_.cells.add(shard, {own.samples.get(), own.next});
    else
        own.samples = std::make_unique_for_overwrite<placed_sample[]>(batch_size_ + batch_lead);
    own.next = own.samples.get();
    own.end = own.next + batch_size_;
}

void sample_counter::flush(size_t first_shard) {
    flush_stacks(true);
    // Counters that do this at the same time start at different locks.
    for (size_t step = 0; step < batches_.size(); ++step) {
        const size_t shard = (step + first_shard) % batches_.size();
        const batch last = std::exchange(batches_[shard], {});
        shared_.cells.add(shard, {last.samples.get(), last.next});
    }
}

} // namespace opsift::perf
