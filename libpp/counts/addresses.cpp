// The counts of addresses, of branches and of the runs of code between those.
#include "libpp/counts/code_parts.h"
#include "libutil++/clone_suffix.h"

namespace opsift {

std::string_view code_input::function_entered_at(u64 address) const {
    const u32 index = symbol_at(address);
    if (index == symbol_source::uncovered)
        return {};
    const symbol_entry entry = symbols.symbol(index);
    return entry.address != address || is_part_of_function(entry.name) ? std::string_view() : entry.name;
}

void count_addresses(const code_input& in, code_profile& counted) {
    std::vector<std::pair<u64, cost>> places;
    for (const slice* part : in.chosen.samples)
        for (const cell& entry : part->cells)
            places.emplace_back(in.address_of(part->key.image, entry.offset), entry.value);
    std::ranges::sort(places, {}, &std::pair<u64, cost>::first);

    sample_scale scale = in.scale;
    for (auto next = places.begin(); next != places.end();) {
        const u64 address = next->first;
        cost sum;
        for (; next != places.end() && next->first == address; ++next)
            sum += next->second;
        counted.sampled.push_back({address, scale.count_of(sum), sum.samples});
    }
}

// Each record counts once: where periods vary, they are longest while nothing much happens.
void count_branches(const code_input& in, code_profile& counted) {
    std::map<std::pair<u64, u64>, branch_count> branches;
    std::map<std::pair<u64, u64>, u64> runs;
    for (const edge_slice* part : in.chosen.calls.edges) {
        if (part->kind == edge_kind::call || (!in.sources[part->from_image] && !in.sources[part->key.image]))
            continue;
        for (const edge& entry : part->edges) {
            const u64 from = in.address_of(part->from_image, entry.from);
            const u64 to = in.address_of(part->key.image, entry.to);
            if (part->kind != edge_kind::run) {
                branch_count& sum = branches.try_emplace({from, to}, branch_count{from, to}).first->second;
                sum.count += entry.value.samples;
                sum.mispredicted += part->kind == edge_kind::mispredicted_branch ? entry.value.samples : 0;
            } else if (from <= to && in.symbol_at(from) == in.symbol_at(to)) {
                // Otherwise a record between the two is missing, as after a signal or a switch of threads.
                runs[{from, to}] += entry.value.samples;
            }
        }
    }
    for (const auto& [ends, sum] : branches)
        counted.branches.push_back(sum);
    for (const auto& [ends, count] : runs)
        counted.runs.push_back({ends.first, ends.second, count});
}

} // namespace opsift
