#include "libpp/read/recording/recording.h"

#include "libpp/read/common/facts.h"
#include "libpp/read/recording/site_images.h"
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

void add_slices(counting_context& read, const std::vector<event_id>& events, site_images& images,
                profile_builder& builder) {
    for (bucket& counted : read.cells.take_buckets()) {
        const bucket_key& key = counted.key;
        images.translate(key.site, counted.cells);
        const slice_key made{
            .event = events[key.event],
            .tgid = key.tgid,
            .tid = key.tid,
            .cpu = key.cpu,
            .comm = key.comm == comm_id::unknown ? no<string_id>
                                                 : builder.add_string(read.history.name_of(key.comm)),
            .app = images.image_of(key.executing == execution_id::none ? key.app
                                                                       : read.history.app_of(key.executing)),
            .image = images.image_of(key.site)};
        builder.current().slices.push_back({.key = made, .cells = std::move(counted.cells)});
    }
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

profile recording::finish(description described) && {
    counting_context& read = shared_;
    input& facts = described.facts;
    sample_totals totals;
    for (std::unique_ptr<sample_counter>& own : counters_) {
        if (own) {
            own->flush();
            totals.add(own->totals());
            own.reset();
        }
    }
    if (totals.events.empty())
        fail("{}: it holds no samples", facts.name);
    if (read.request.data_addresses && !totals.has_data_addresses)
        fail("{}: no sample has a data address. Record with perf record -d.", facts.name);
    for (size_t event = 0; event < totals.events.size(); ++event)
        if (read.request.time && totals.events[event].samples > 0 && !described.events.at(event).has_times)
            fail("{}: --time needs samples with times. Record with perf record -T.", facts.name);
    if (read.request.time && totals.has_false_times)
        read.request.messages->warn(fmt::format("warning: {}: --time leaves out the waits that perf record "
                                                "--off-cpu summed up, which have no times.",
                                                facts.name));
    read.sites.finish(totals.times.least, totals.times.most, described.is_perfs_file);

    profile_builder builder;
    site_images images(read, described, builder);
    builder.current().stacks = read.stacks.take_frames();
    for (frame& entry : builder.current().stacks)
        images.translate(entry);
    if (!read.request.wants_stacks)
        for (event_description& event : described.events)
            event.stacks = {};
    add_slices(read, add_events(described.events, totals, facts, builder), images, builder);

    warn_of_losses(described, *read.request.messages);
    facts.archive = read.request.archive;
    add_time(totals.times.least);
    add_time(totals.times.most);
    facts.duration_ns = times_.width();
    facts.thread_names = read.history.last_thread_names();
    for (const auto& [place, found] : images.side_files())
        facts.side_files.push_back(place);
    facts.side_file_sources = images.side_files();
    builder.current().inputs.add(std::move(facts));
    return std::move(builder).finish();
}

} // namespace opsift::perf
