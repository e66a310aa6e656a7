#include "libpp/read/script/address_resolver.h"

#include "libpp/read/common/facts.h"

namespace opsift::script {
namespace {

read_request for_recording(read_request request) {
    request.time.reset();
    request.kept.comm = true;
    return request;
}

} // namespace

address_resolver::address_resolver(const read_request& request, const size_limit& limit,
                                   const perf::recorded_host& host)
    : request_(for_recording(request)), kept_(request.kept), input_name_(limit.input_name()),
      built_(request, limit), frames_(built_, request_), run_(request_, limit) {
    run_.expect_host(host);
}

void address_resolver::add(const printed_record& record) {
    if (const auto* mapped = std::get_if<perf::mapping_record>(&record)) {
        if (!mapped->is_kernel)
            mapped_.insert(mapped->pid);
        run_.add(*mapped);
    } else if (const auto* named = std::get_if<perf::comm_record>(&record)) {
        processes_[named->tid] = named->pid;
        comms_.erase(named->tid);
        run_.add(*named);
    } else if (const auto* forked = std::get_if<perf::fork_record>(&record)) {
        processes_[forked->tid] = forked->pid;
        comms_.erase(forked->tid);
        run_.add(*forked);
    } else if (const auto* symbol = std::get_if<perf::kernel_symbol_record>(&record)) {
        run_.add(*symbol);
    } else if (const auto* more = std::get_if<losses>(&record)) {
        lost_ += *more;
    }
}

// A lone id is usually the thread's. With none at all, there is no doubt only if there is one process.
i32 address_resolver::process_of(const sample_line& fields) const {
    if (fields.tid == all)
        return mapped_.size() == 1 && processes_.size() <= 1 ? *mapped_.begin() : all;
    const auto known = processes_.find(fields.tid);
    return fields.tgid == fields.tid && known != processes_.end() ? known->second : fields.tgid;
}

std::optional<perf::sample> address_resolver::add(const sample_line& fields, const location& found) {
    const cost value{1, fields.period.value_or(1)};
    const i32 pid = mapped_.empty() ? all : process_of(fields);
    if (pid == all) {
        built_.add(key_of(fields, built_, kept_), frames_.place_of(found), no<stack_id>, value,
                   fields.true_time());
        return std::nullopt;
    }
    const i32 tid = fields.tid == all ? pid : fields.tid;
    if (!fields.comm.empty() && comms_[tid] != fields.comm) {
        has_comms_ = true;
        comms_[tid] = fields.comm;
        run_.add(perf::comm_record{pid, tid, fields.comm});
    }
    // The text does not say whose address it is. A 64-bit kernel has the upper half.
    const bool is_kernel = found.address >> 63 != 0 || found.image == kallsyms_image;
    const event_id event = built_.event_named(fields.event);
    built_.tally(event, value);
    const perf::sample taken{.event = index_of(event),
                             .mode = is_kernel ? perf::cpu_mode::kernel : perf::cpu_mode::user,
                             .pid = pid,
                             .tid = tid,
                             .cpu = fields.cpu,
                             .ip = found.address,
                             .period = value.period,
                             .time = fields.time.value_or(0)};
    run_.add(taken);
    has_resolved_ = true;
    return taken;
}

std::vector<event> address_resolver::events() {
    const auto& all_of_them = built_.tables().current().events;
    return {all_of_them.begin(), all_of_them.end()};
}

// Where the text has a comm, that is the app, as it is for samples that come with a symbol.
void address_resolver::name_apps_by_comm(profile& resolved) const {
    hash_map<string_id, image_id> apps;
    for (slice& part : resolved.slices) {
        if (has_comms_ && part.key.comm != no<string_id>) {
            const auto [app, is_new] = apps.try_emplace(part.key.comm);
            if (is_new)
                app->second =
                    resolved.images.add(with_facts(image{.name = std::string(resolved.strings[part.key.comm]),
                                                         .offsets = addressing::named,
                                                         .archive = request_.archive}));
            part.key.app = app->second;
        }
        part.key.comm = kept_.comm ? part.key.comm : no<string_id>;
    }
}

void address_resolver::finish(named_builder& whole, input& facts) && {
    if (has_resolved_) {
        perf::description described{.facts = {.name = input_name_}};
        for (const event& counted : built_.tables().current().events)
            described.events.push_back({counted.name});
        profile resolved = std::move(run_).finish(std::move(described));
        name_apps_by_comm(resolved);
        facts.side_files = resolved.inputs[input_id{}].side_files;
        facts.side_file_sources = resolved.inputs[input_id{}].side_file_sources;
        facts.thread_names.merge(resolved.inputs[input_id{}].thread_names);
        built_.tables().absorb(resolved);
    }
    whole.absorb(std::move(built_));
    warn_of(lost_, input_name_, *request_.messages);
}

} // namespace opsift::script
