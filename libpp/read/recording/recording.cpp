#include "libpp/read/recording/recording.h"

#include "libpp/read/common/facts.h"
#include "libpp/read/recording/site_images.h"
#include "libpp/read/time/kept_history.h"
#include "libpp/read/time/time_events.h"
#include "libutil++/error.h"

namespace opsift::perf {
namespace {

// Adds the events that have samples, to the profile and to `facts`.
std::vector<event_id> add_events(const std::vector<event_description>& described, const sample_totals& totals,
                                 input& facts, profile_builder& builder) {
    std::vector<event_id> ids(totals.events.size(), no<event_id>);
    id_vector<event_id, extent> periods;
    for (size_t number = 0; number < ids.size(); ++number) {
        const auto& [samples, own_periods, ends] = totals.events[number];
        if (samples == 0)
            continue;
        const event_description& source = described.at(number);
        const event_id id = builder.add_event(
            with_facts(event{.name = source.name, .count = source.count, .unit = source.unit}));
        if (index_of(id) == periods.size()) {
            periods.add({});
            facts.events.push_back({.name = source.name, .rate = source.rate, .stacks = source.stacks});
        }
        event_facts& sum = facts.events[index_of(id)];
        sum.samples += samples;
        sum.lost += source.lost;
        const auto [not_unwound, whole, cut, stuck] = ends;
        sum.stacks.unwound += whole + cut + stuck;
        sum.stacks.cut += cut;
        sum.stacks.stuck += stuck;
        periods[id].add(own_periods);
        builder.current().events[id].period_varies = periods[id].least != periods[id].most;
        ids[number] = id;
    }
    return ids;
}

// It accounts for the losses that the events of the header leave out.
void warn_of_losses(const description& described, diagnostics& messages) {
    u64 lost = described.lost_of_no_event;
    for (const event_description& event : described.events)
        lost += event.lost;
    u64 unlisted = lost;
    for (const event_facts& event : described.facts.events)
        unlisted -= event.lost;
    if (lost != 0)
        messages.warn(fmt::format(
            "warning: {}: {} samples or other records were lost while recording{}. A larger buffer (perf "
            "record -m) or a lower rate would help.",
            described.facts.name, lost,
            unlisted == 0 ? "" : fmt::format(", {} of them not of a sampled event", unlisted)));
}

void add_slices(std::deque<bucket>& buckets, const std::vector<event_id>& events, site_images& images,
                profile_builder& builder) {
    for (bucket& counted : buckets) {
        if (counted.cells.empty())
            continue;
        images.translate(counted.key.site, counted.cells);
        builder.current().slices.push_back({.key = images.key_of(counted.key, events[counted.key.event]),
                                            .cells = std::move(counted.cells)});
    }
}

void add_edges(const branch_sums& branches, const std::vector<event_id>& events, site_images& images,
               profile_builder& builder) {
    std::map<std::tuple<const bucket*, site_id, edge_kind>, std::vector<edge>> parts;
    for (const auto& [counted, value] : branches) {
        cell from{counted.from};
        cell to{counted.to};
        images.translate(counted.from_site, {&from, 1});
        images.translate(counted.target->key.site, {&to, 1});
        parts[{counted.target, counted.from_site, counted.kind}].push_back({from.offset, to.offset, value});
    }
    for (auto& [key, edges] : parts) {
        const auto& [target, from_site, kind] = key;
        builder.add_edges({images.key_of(target->key, events[target->key.event]), no<counter_id>,
                           images.image_of(from_site), std::move(edges), kind});
    }
}

void check_request(const read_request& request, const description& described, const sample_totals& totals,
                   const history& threads) {
    const std::string& name = described.facts.name;
    // A program that only sleeps has waits all the same.
    if (totals.events.empty() && !(threads.has_switch_records && request.timing.follows_threads()))
        fail("{}: it holds no samples", name);
    if (request.data_addresses && !totals.has_data_addresses)
        fail("{}: no sample has a data address. Record with perf record -d.", name);
    const std::string_view timed =
        request.timing.demanded.empty() || request.time ? request.what_needs_times() : "an event of time";
    for (size_t event = 0; event < totals.events.size(); ++event)
        if (!timed.empty() && totals.events[event].samples > 0 && !described.events.at(event).has_times)
            fail("{}: {} needs samples with times. Record with perf record -T.", name, timed);
    if (!request.what_needs_times().empty() && totals.has_false_times)
        request.messages->warn(fmt::format("warning: {}: {} leaves out the waits that perf record "
                                           "--off-cpu summed up, which have no times.",
                                           name, timed));
}

// A sample without a time has been taken for one at 0, so no time of its recording can be trusted.
void drop_partial_times(const description& described, const sample_totals& totals, profile& samples) {
    bool has_times = true;
    for (size_t event = 0; event < totals.events.size(); ++event)
        has_times &= totals.events[event].samples == 0 || described.events.at(event).has_times;
    if (has_times)
        return;
    samples.spans = {};
    for (slice& part : samples.slices)
        for (cell& entry : part.cells)
            entry.when = no<span_id>;
}

wait_level level_of(const history& threads) {
    return !threads.has_switch_records && !threads.has_traced_switches ? wait_level::none
           : threads.has_wakings                                       ? wait_level::wakers
           : threads.has_switch_samples                                ? wait_level::stacks
                                                                       : wait_level::switches;
}

// Gives the history the handles of the profile.
void translate(const counting_context& read, const std::vector<event_id>& events, site_images& images,
               history& threads) {
    threads.spots.reserve(read.spots.size());
    for (const counted_spot& at : read.spots) {
        const bucket_key& key = at.target->key;
        cell place{.offset = at.offset, .callers = at.callers};
        images.translate(key.site, {&place, 1});
        threads.spots.add({images.key_of(key, events[key.event]), place.offset, place.callers});
    }
    threads.identify = [&](i32 tgid, i32 tid, u64 time) {
        const thread_view view = read.history.view(tgid, tid, {time, ~u64{0} - 1});
        const slice_key key = images.key_of(
            {.tgid = tgid, .tid = tid, .comm = view.comm, .app = view.app, .executing = view.unsettled}, {});
        return thread_identity{keep_only(key, read.request.kept), read.history.name_of(view.comm),
                               view.valid.to.time};
    };
}

} // namespace

recording::recording(const read_request& request, const size_limit& limit)
    : shared_(request, limit), limit_(limit), counters_(std::max(1U, request.pool.count)) {}

void recording::add(const sample& taken) {
    start_at(taken.time);
    counter(0).add(taken);
}

sample_counter& recording::counter(unsigned worker) {
    std::unique_ptr<sample_counter>& own = counters_[worker];
    if (!own)
        own = std::make_unique<sample_counter>(shared_);
    return *own;
}

void recording::start_at(u64 time) {
    if (!shared_.start_time)
        shared_.start_time = time;
}

void recording::expect_build_id(const std::string& path, const std::string& id) {
    shared_.sites.set_build_id(path, id);
    if (path == kallsyms_image && shared_.request.programs)
        shared_.request.programs->expect_kernel(id, shared_.request.archive);
}

void recording::expect_host(const recorded_host& host) {
    if (std::exchange(shared_.host, host) == host)
        return;
    const read_request& request = shared_.request;
    const std::optional<std::string> own_name = kernel_setting(request, "hostname");
    if (own_name && !host.name.empty())
        shared_.sites.files().set_machine(own_name == host.name ? recorded_on::this_machine
                                                                : recorded_on::other_machine);
    if (own_name == host.name && kernel_setting(request, "osrelease") == host.kernel_release)
        shared_.sites.presume_own_vdso(request.programs->own_vdso_build_id());
}

void recording::expect_machine(std::string_view name) {
    if (!name.empty())
        shared_.machine = name == "aarch64" || name == "arm64" ? processor::arm64
                          : name.starts_with("ppc")            ? processor::power
                          : name == "x86_64"                   ? processor::x86_64
                                                               : processor::other;
}

void recording::expect_history(expected_history expected) {
    const std::vector<event_role>& before = shared_.expected.roles;
    const bool is_useful =
        expected.has_switch_records || expected.may_sum_waits ||
        std::ranges::count(expected.roles, event_role::kind::sched_switch, &event_role::what) != 0;
    const bool starts_log = is_useful && !shared_.is_logging && shared_.request.timing.follows_threads();
    const auto same_kind = [](const event_role& one, const event_role& other) {
        return one.what == other.what;
    };
    const bool has_counted = std::ranges::any_of(counters_, [](const std::unique_ptr<sample_counter>& own) {
        return own && !own->totals().events.empty();
    });
    was_told_late_ |=
        has_counted &&
        (starts_log || std::ranges::mismatch(before, expected.roles, same_kind).in1 != before.end());
    shared_.is_logging |= starts_log && !has_counted;
    shared_.expected = std::move(expected);
}

profile recording::finish(description described) && {
    counting_context& read = shared_;
    const time_request& timing = read.request.timing;
    input& facts = described.facts;
    sample_totals totals;
    std::vector<history_log> logs;
    std::vector<branch_sums> branches;
    std::erase(counters_, nullptr);
    parallel_for(read.request.pool, counters_.size(), [&](size_t task) {
        counters_[task]->flush(task * cell_table::shard_count / counters_.size());
    });
    for (std::unique_ptr<sample_counter>& own : counters_) {
        totals.add(own->totals());
        logs.push_back(own->take_log());
        branches.push_back(own->take_branches());
        own.reset();
    }
    history threads = history_log::join(std::move(logs));
    threads.has_switch_records |= read.is_logging && read.expected.has_switch_records;
    check_request(read.request, described, totals, threads);
    if (was_told_late_ && (!timing.demanded.empty() || timing.lists_threads))
        fail("{}: its tracepoints are described after its samples; save it as a plain file first",
             facts.name);
    add_time(totals.times.least);
    add_time(totals.times.most);
    const extent sampled = totals.events.empty() ? times_ : totals.times;
    read.sites.finish(sampled.least, sampled.most, described.is_perfs_file);

    profile_builder builder;
    site_images images(read, described, builder);
    builder.current().stacks = read.stacks.take_frames();
    for (frame& entry : builder.current().stacks)
        images.translate(entry);
    if (!read.request.wants_stacks)
        for (event_description& event : described.events)
            event.stacks = {};
    std::deque<bucket> buckets = read.cells.take_buckets();
    const std::vector<event_id> events = add_events(described.events, totals, facts, builder);
    add_slices(buckets, events, images, builder);
    for (const branch_sums& some : branches)
        add_edges(some, events, images, builder);
    facts.has_branches = !builder.current().edges.empty();

    warn_of_losses(described, *read.request.messages);
    facts.archive = read.request.archive;
    facts.duration_ns = times_.width();
    facts.thread_names = read.history.last_thread_names();
    facts.first_sample_ns = std::min(read.start_time.value_or(sampled.least), times_.most);
    facts.last_record_ns = times_.most;
    facts.waits = was_told_late_ ? wait_level::none : level_of(threads);
    input& added = builder.current().inputs[builder.current().inputs.add(facts)];
    if (read.is_logging) {
        threads.name = facts.name;
        threads.end = times_.most;
        threads.begin =
            described.is_overwritten ? threads.start_of_overwritten() : std::min(times_.least, times_.most);
        threads.first_sample = facts.first_sample_ns;
        translate(read, events, images, threads);
        if (!described.kept_history.empty()) {
            restore_history(described.kept_history, threads, [&](u32 number, i32 tgid, i32 tid) {
                return number < events.size() && events[number] != no<event_id>
                           ? threads.spots.add(
                                 {{.event = events[number], .tgid = tgid, .tid = tid, .image = no<image_id>}})
                           : no<spot_id>;
            });
            added.waits = level_of(threads);
        }
        add_time_events(std::move(threads), read.request, builder);
        drop_partial_times(described, totals, builder.current());
    }
    for (const auto& [place, found] : images.side_files())
        added.side_files.push_back(place);
    added.side_file_sources = images.side_files();
    return std::move(builder).finish();
}

} // namespace opsift::perf
