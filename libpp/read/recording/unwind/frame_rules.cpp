#include "libpp/read/recording/unwind/frame_rules.h"

namespace opsift::perf {

frame_rules::site_facts frame_rules::facts_of(site_id site) {
    const auto [slot, is_new] = known_sites_.try_emplace(site);
    known_site& known = slot->second;
    if (is_new) {
        const auto& entry = sites_[site];
        known.keeps_frames = entry.kind == site_kind::memory || entry.name == vdso_image;
        known.jitdump = entry.jitdump;
        if (entry.kind == site_kind::file && programs_)
            known.binary = programs_->program_of(sites_.image_of(site));
    }
    const jitdump_file* dump = history_.jitdump(known.jitdump);
    return {known.binary, dump ? &dump->code : nullptr, known.keeps_frames};
}

const unwind_rule* frame_rules::rule_for(const caller& frame, processor machine) {
    const u64 offset = frame.offset - (frame.is_return_address ? 1 : 0);
    const auto [known, is_new] = by_place_.try_emplace({offset, index_of(frame.site)});
    if (is_new)
        if (std::optional<unwind_rule> rule = look_up(frame.site, offset, machine))
            known->second = &rules_.emplace_back(std::move(*rule));
    return known->second;
}

std::optional<unwind_rule> frame_rules::look_up(site_id site, u64 offset, processor machine) {
    const site_facts facts = facts_of(site);
    if (facts.binary)
        return facts.binary->rule_at(offset);
    const std::optional<jit_frames> frames =
        facts.compiled ? facts.compiled->frames_at(offset) : std::nullopt;
    if (!frames)
        return std::nullopt;
    return programs_->rule_in({frames->eh_frame, frames->eh_frame_at, machine}, frames->within);
}

} // namespace opsift::perf
