#include "libpp/read/recording/unwind/frame_rules.h"

#include "libutil++/byte_cursor.h"

namespace opsift::perf {
namespace {

constexpr std::string_view endbr64 = "\xf3\x0f\x1e\xfa";
constexpr std::string_view push_rbp = "U"; // 0x55
constexpr std::string_view mov_rsp_rbp = "\x48\x89\xe5";
constexpr std::string_view ret = "\xc3";

// Where the direct call that returns to an offset goes.
std::optional<u64> callee_of(const program& binary, u64 returns_to) {
    const bool is_arm64 = binary.machine() == processor::arm64;
    const size_t size = is_arm64 ? 4 : 5;
    const std::string_view call = returns_to < size ? "" : binary.bytes_at(returns_to - size, size);
    if (call.size() != size)
        return std::nullopt;
    const u32 word = load<u32>(call.data() + size - sizeof(u32), std::endian::little);
    if (!is_arm64)
        return call.front() == '\xe8' ? std::optional(returns_to + static_cast<i32>(word)) : std::nullopt;
    constexpr u32 branch_with_link = 0x25; // above 26 bits of distance, in words
    const i32 distance = static_cast<i32>(word << 6) >> 4;
    return word >> 26 == branch_with_link ? std::optional(returns_to - size + distance) : std::nullopt;
}

bool sets_frame_pointer(std::string_view code, processor machine) {
    if (machine != processor::arm64)
        return code.find(mov_rsp_rbp) != std::string_view::npos;
    constexpr u32 add_to_sp_into_x29 = 0x910003fd;
    constexpr u32 addend = 0xfff << 10;
    for (size_t at = 0; at + sizeof(u32) <= code.size(); at += sizeof(u32))
        if ((load<u32>(code.data() + at, std::endian::little) & ~addend) == add_to_sp_into_x29)
            return true;
    return false;
}

// Compilers give leaves no frame even when they keep frame pointers. A stale return address does not pass
// for that: the prologue of the function at hand would lie between that call's target and here.
bool is_frameless(const program& binary, u64 at, u64 returns_to) {
    constexpr u64 longest_leaf = 4096;
    const std::optional<u64> start = callee_of(binary, returns_to);
    return start && at - *start <= longest_leaf &&
           !sets_frame_pointer(binary.bytes_at(*start, at - *start), binary.machine());
}

} // namespace

frame_stage stage_of_frame(const program& binary, u64 at, std::optional<u64> returns_to) {
    if (binary.machine() == processor::x86_64) {
        const std::string_view code = binary.bytes_at(at, endbr64.size());
        if (code == endbr64 || code.starts_with(push_rbp) || code.starts_with(ret))
            return frame_stage::entered;
        if (code.starts_with(mov_rsp_rbp))
            return frame_stage::pushed;
    }
    return returns_to && is_frameless(binary, at, *returns_to) ? frame_stage::entered : frame_stage::framed;
}

size_t frame_rules::hash_rule::operator()(const unwind_rule& rule) const {
    u64 hash = rule.cfa_register;
    const auto add = [&](u64 value) { hash = hash_bytes()(hash + value); };
    add(rule.cfa_offset);
    for (const auto& [number, offset] : rule.saved)
        add(number + 64 * static_cast<u64>(offset));
    for (const dwarf_operation& step : rule.cfa_expression)
        add(step.first);
    for (const unwind_rule::computed_register& other : rule.computed)
        for (const dwarf_operation& step : other.expression)
            add(step.first);
    return static_cast<size_t>(hash);
}

frame_rules::site_facts frame_rules::facts_of(site_id site) {
    const auto [slot, is_new] = known_sites_.try_emplace(site);
    site_facts& known = slot->second;
    if (is_new) {
        const auto& entry = sites_[site];
        known.keeps_frames = entry.kind == site_kind::memory || entry.name == vdso_image;
        if (const jitdump_file* dump = history_.jitdump(entry.jitdump))
            known.compiled = &dump->code;
        if (entry.kind == site_kind::file && programs_)
            known.binary = programs_->program_of(sites_.image_of(site));
    }
    return known;
}

const unwind_rule* frame_rules::rule_at(site_id site, u64 offset) {
    const auto [known, is_new] = by_place_.try_emplace({offset, site});
    if (is_new)
        if (std::optional<unwind_rule> rule = look_up(site, offset))
            known->second = &*rules_.insert(std::move(*rule)).first;
    return known->second;
}

std::optional<unwind_rule> frame_rules::look_up(site_id site, u64 offset) {
    const site_facts facts = facts_of(site);
    if (facts.binary)
        return facts.binary->rule_at(offset);
    const std::optional<jit_frames> frames =
        facts.compiled ? facts.compiled->frames_at(offset) : std::nullopt;
    if (!frames)
        return std::nullopt;
    return programs_->rule_in({frames->eh_frame, frames->eh_frame_at}, frames->within);
}

} // namespace opsift::perf
