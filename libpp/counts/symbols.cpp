// Counts by symbol, for those who lay symbols out.
#include "libpp/counts/code_parts.h"
#include "libpp/model/frame_offset.h"
#include "libutil++/hash.h"

#include <tuple>

namespace opsift {
namespace {

constexpr u32 uncovered = symbol_source::uncovered;

// Empty if a linker's input has no such symbol, or its lists have no way to spell it.
std::string_view linker_name(const code_input& in, u32 index) {
    const std::string_view name = index == uncovered ? "" : in.symbols.symbol(index).name;
    const auto is_blank = [](char letter) { return static_cast<u8>(letter) <= ' ' || letter == 0x7f; };
    if (name.starts_with('.') || name.starts_with('#') || name.ends_with("@plt") ||
        std::ranges::any_of(name, is_blank))
        return {};
    return name.substr(0, name.find('@'));
}

// Static symbols of one name add up, as a name is all that those lists have.
void list_by_count(const code_input& in, const hash_map<u32, u64>& counts, code_profile& counted) {
    std::map<std::string_view, u64> by_name;
    for (const auto& [index, count] : counts)
        by_name[linker_name(in, index)] += count;
    by_name.erase("");
    for (const auto& [name, count] : by_name)
        counted.symbols.push_back({name, count});
    std::ranges::stable_sort(counted.symbols, std::greater(), &symbol_count::count);
}

class call_counter {
public:
    explicit call_counter(const code_input& in) : in_(in), of_frames_(in.samples.stacks.size()) {}

    void add(u32 caller, u32 callee, cost value) {
        if (is_call(caller, callee))
            calls_[pair_key(caller, callee)] += value;
    }

    // As in a call graph, it counts once for a call that recursion repeats. False if it has none.
    bool add_stack(image_id where, const cell& entry) {
        seen_.clear();
        u32 callee = in_.symbol_at(in_.address_of(where, entry.offset));
        for (stack_id at = entry.callers; at != no<stack_id>; at = in_.samples.stacks[at].parent) {
            const u32 caller = symbol_of(at);
            if (is_call(caller, callee))
                seen_.push_back(pair_key(caller, callee));
            callee = caller;
        }
        std::ranges::sort(seen_);
        seen_.erase(std::ranges::unique(seen_).begin(), seen_.end());
        for (const u64 ends : seen_)
            calls_[ends] += entry.value;
        return !seen_.empty();
    }

    std::vector<call_count> list(sample_scale scale) const {
        std::map<std::pair<std::string_view, std::string_view>, cost> by_names;
        for (const auto& [ends, value] : calls_)
            by_names[{linker_name(in_, static_cast<u32>(ends >> 32)),
                      linker_name(in_, static_cast<u32>(ends))}] += value;
        std::vector<call_count> calls;
        for (const auto& [names, value] : by_names)
            if (const u64 count = scale.count_of(value); count != 0)
                calls.push_back({names.first, names.second, count});
        std::ranges::stable_sort(calls, std::greater(), &call_count::count);
        return calls;
    }

private:
    bool is_call(u32 caller, u32 callee) { return caller != callee && has_name(caller) && has_name(callee); }

    bool has_name(u32 index) {
        const auto [known, is_new] = has_name_.try_emplace(index);
        if (is_new)
            known->second = !linker_name(in_, index).empty();
        return known->second;
    }

    u32 symbol_of(stack_id id) {
        std::optional<u32>& known = of_frames_[id];
        const frame& entry = in_.samples.stacks[id];
        if (!known)
            known = in_.symbol_at(in_.address_of(entry.image, offset_to_name(in_.samples, entry)));
        return *known;
    }

    const code_input& in_;
    id_vector<stack_id, std::optional<u32>> of_frames_;
    hash_map<u32, bool> has_name_;
    hash_map<u64, cost> calls_;
    std::vector<u64> seen_;
};

} // namespace

void count_functions(const code_input& in, code_profile& counted) {
    hash_map<u32, u64> counts;
    for (const address_count& place : counted.sampled)
        if (const u32 index = in.symbol_at(place.address); !linker_name(in, index).empty()) {
            counts[index] += counted.runs.empty() ? place.count : 0;
            counted.used_samples += place.samples;
        }
    for (const code_run& run : counted.runs)
        counts[in.symbol_at(run.first)] += run.count * (run.last + 1 - run.first);
    list_by_count(in, counts, counted);
}

void count_calls(const code_input& in, code_profile& counted) {
    call_counter counter(in);
    for (const branch_count& taken : counted.branches)
        if (const u32 callee = in.symbol_at(taken.to);
            callee != uncovered && in.symbols.symbol(callee).address == taken.to)
            counter.add(in.symbol_at(taken.from), callee, {taken.count});
    counted.calls = counter.list(sample_scale());

    u64 with_calls = 0;
    if (counted.calls.empty()) {
        for (const slice* part : in.chosen.calls.slices)
            for (const cell& entry : part->cells)
                with_calls += counter.add_stack(part->key.image, entry) ? entry.value.samples : 0;
        for (const edge_slice* part : in.chosen.calls.edges)
            for (const edge& entry : part->kind == edge_kind::call ? part->edges : std::span<const edge>())
                counter.add(in.symbol_at(in.address_of(part->from_image, entry.from)),
                            in.symbol_at(in.address_of(part->key.image, entry.to)), entry.value);
        counted.calls = counter.list(in.scale);
    }
    // Branches and a session's arcs do not say which samples they are of.
    counted.used_samples = with_calls;
    if (with_calls == 0 && !counted.calls.empty())
        for (const address_count& place : counted.sampled)
            counted.used_samples += place.samples;
}

void count_variables(const code_input& in, const std::function<bool(u64 address)>& is_code,
                     code_profile& counted) {
    hash_map<u32, u64> counts;
    for (u32 index = 0; index < in.symbols.symbol_count(); ++index)
        if (!is_code(in.symbols.symbol(index).address) && !linker_name(in, index).empty())
            counts[index] = 0;
    for (const address_count& place : counted.sampled)
        if (const auto known = counts.find(in.symbol_at(place.address)); known != counts.end()) {
            // One that was touched is not to be called cold, however short its periods were.
            known->second += known->second == 0 ? std::max<u64>(place.count, 1) : place.count;
            counted.used_samples += place.samples;
        }
    list_by_count(in, counts, counted);
}

} // namespace opsift
