#include "libpp/read/recording/sample_selection.h"

#include "libpp/read/recording/deferred_chains.h"
#include "libpp/read/recording/process/jit_files.h"
#include "libutil++/strings.h"

namespace opsift::perf {

sample_selection::sample_selection(const excerpt_request& asked, recording& run)
    : wanted_(asked.wanted), run_(run), read_(run.context()), places_(read_.history, read_.sites) {
    for (const image* entry : asked.images) {
        used_.insert(entry->name);
        // Its mapping says where the kernel was loaded.
        if (entry->is_kernel)
            keep_kernel_mapping();
    }
    run.log_changes_to(changes_);
}

u32 sample_selection::key_of(const sample& taken) {
    const thread_view& view = places_.enter(taken);
    const sample_key key{.event = taken.event,
                         .pid = taken.pid,
                         .tid = taken.tid,
                         .cpu = taken.cpu,
                         .comm = view.comm,
                         .executing = view.process.executing,
                         .life = changes_.life_at(taken.pid, taken.clock),
                         .code = places_.code_at(taken.mode, taken.ip).site,
                         .data = taken.data_address == 0 ? site_id::unknown
                                                         : places_.data_at(taken.data_address).site};
    return numbered_.add(key);
}

std::span<const u64> sample_selection::chain_of(const sample& taken) {
    if (is_deferred(taken.chain))
        return taken.chain;
    const std::span<const u64> whole = run_.counter(0).whole_chain(taken);
    chain_.assign(whole.begin(), whole.end());
    places_.enter(taken);
    const auto is_mapped = [&](u64 address) {
        return places_.code_at(cpu_mode::user, address).site != site_id::unknown;
    };
    bool is_user = taken.mode == cpu_mode::user;
    for (u64& address : chain_) {
        if (address >= first_marker) {
            is_user = address == user_marker;
        } else if (is_user && address != 0 && address != taken.ip) {
            const u64 plain = without_signature(places_, address);
            address = is_mapped(plain) || is_mapped(plain - 1) ? address : 1;
        }
    }
    return chain_;
}

const image& sample_selection::image_of(site_id site) {
    const auto known = images_.find(site);
    return known != images_.end() ? known->second : images_[site] = read_.sites.image_of(site);
}

bool sample_selection::accepts_thread(const sample_key& of, const image& sampled, bool is_comm_app) {
    const std::optional<std::string> comm =
        of.comm == comm_id::unknown ? std::nullopt : std::optional(read_.history.name_of(of.comm));
    if (!wanted_.accepts_ids(of.pid, of.tid, of.cpu) || !wanted_.accepts_comm(comm))
        return false;
    const image app = is_comm_app && comm
                          ? image{.name = *comm, .offsets = addressing::named}
                          : image_of(of.pid == all ? site_id::unknown : read_.history.app_of(of.executing));
    return wanted_.accepts_images(app, sampled);
}

bool sample_selection::decide(u32 key, const event& counted, bool is_comm_app) {
    verdicts_.resize(key_count());
    if (const std::optional<bool> known = verdicts_[key])
        return *known;
    const sample_key& of = numbered_.keys()[key];
    const bool is_kept = wanted_.accepts_event(counted) && accepts_thread(of, image_of(of.code), is_comm_app);
    if (is_kept) {
        changes_.keep(of.life);
        used_.insert(read_.sites[of.data].name);
    }
    verdicts_[key] = is_kept;
    return is_kept;
}

bool sample_selection::decide_waits(i32 pid, i32 tid, i32 cpu, moment clock) {
    const thread_view view = read_.history.view(pid, tid, clock);
    const sample_key of{.pid = pid,
                        .tid = tid,
                        .cpu = cpu,
                        .comm = view.comm,
                        .executing = view.process.executing,
                        .life = changes_.life_at(pid, clock)};
    const auto [verdict, is_new] = verdicts_on_waits_.try_emplace(of);
    if (is_new)
        verdict->second =
            accepts_thread(of, {.name = std::string(wait_image), .offsets = addressing::named}, false);
    if (is_new && verdict->second)
        changes_.keep(of.life);
    return verdict->second;
}

bool sample_selection::keeps(u64 tag, const change_log::needs& needed) const {
    const piece_kind kind = kind_of(tag);
    const u32 number = number_of(tag);
    if (kind == piece_kind::change)
        return needed.changes[number];
    if (kind == piece_kind::of_life)
        return changes_.has_kept_samples(static_cast<life_id>(number));
    return kind == piece_kind::wanted || verdicts_[number].value_or(false);
}

std::vector<std::string> side_files_of(const change_log::needs& kept,
                                       const std::vector<std::string>& places) {
    name_set names;
    for (const i32 pid : kept.pids)
        names.emplace(base_name(map_name(pid)));
    for (const std::string& path : kept.paths)
        names.emplace(base_name(path));
    std::vector<std::string> needed;
    std::ranges::copy_if(places, std::back_inserter(needed),
                         [&](const std::string& place) { return names.contains(base_name(place)); });
    return needed;
}

} // namespace opsift::perf
