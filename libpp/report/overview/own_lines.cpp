// Debug information is slow to decode, so samples are first counted for functions. Only the heaviest
// of those are then looked into.
#include "libpp/report/overview/own_lines.h"

#include "libutil++/hash.h"

#include <boost/filesystem/path.hpp>

#include <map>
#include <tuple>

namespace opsift {
namespace {

constexpr size_t most_functions = 128;

// In one binary. The input may have given its line.
struct code_place {
    u64 address = 0;
    line_id given{};
    symbol_id symbol{};

    bool operator==(const code_place&) const = default;
};

using place_costs = hash_map<code_place, cost, hash_bytes>;
using line_costs = std::map<std::tuple<std::string, u32, symbol_id>, cost>;

// Calls visit(symbol that the samples count for, their cost, what gives its frame).
template <class Visit>
void charge(const named_samples& samples, std::span<const u32> slices, const symbol_roles& roles,
            const id_vector<stack_id, stack_id>& own_frames, Visit visit) {
    for (const u32 index : slices) {
        const std::vector<cell>& cells = samples.slices[index].cells;
        const std::span<const symbol_id> leaves = samples.of_slice(index);
        for (size_t at = 0; at < cells.size(); ++at) {
            const stack_id caller = cells[at].callers == no<stack_id> || roles.is_own(leaves[at])
                                        ? no<stack_id>
                                        : own_frames[cells[at].callers];
            visit(caller == no<stack_id> ? leaves[at] : samples.of_frames[caller], cells[at].value, [&] {
                return caller == no<stack_id> ? samples.cell_at(index, at) : samples.frame_at(caller);
            });
        }
    }
}

// For each frame, the innermost of the user's among it and its callers.
id_vector<stack_id, stack_id> find_own_frames(const named_samples& samples, const symbol_roles& roles) {
    id_vector<stack_id, stack_id> own;
    own.reserve(samples.of_frames.size());
    for (const stack_id id : samples.of_frames.ids()) {
        const stack_id parent = samples.frames[index_of(id)].parent;
        const bool is_own = samples.of_frames[id] != no<symbol_id> && roles.is_own(samples.of_frames[id]);
        own.add(is_own ? id : parent == no<stack_id> ? parent : own[parent]);
    }
    return own;
}

// Code that was inlined from the system's headers counts for the line that called it.
source_line own_line_among(source_line innermost, std::span<const inlined_call> calls) {
    if (!is_system_path(innermost.file_name()))
        return innermost;
    for (size_t at = calls.size(); at-- > 0;)
        if (calls[at].call_site.file && !is_system_path(calls[at].call_site.file_name()))
            return calls[at].call_site;
    return innermost;
}

void add_lines(const named_profile& named, const symbol_source* binary, const place_costs& costs,
               line_costs& sums) {
    std::vector<std::pair<code_place, cost>> places(costs.begin(), costs.end());
    std::ranges::sort(places, {}, [](const auto& entry) { return entry.first.address; });
    std::vector<u64> addresses;
    addresses.reserve(places.size());
    for (const auto& [place, value] : places)
        addresses.push_back(place.address);
    std::vector<source_line> lines(addresses.size());
    std::vector<std::vector<inlined_call>> calls;
    if (binary != nullptr && binary->has_lines()) {
        binary->find_lines(addresses, lines, {1});
        if (std::ranges::any_of(lines, is_system_path, &source_line::file_name))
            calls = binary->find_inlined(addresses, {1});
    }
    calls.resize(addresses.size());
    size_t at = 0;
    for (const auto& [place, value] : places) {
        const auto& [address, given, symbol] = place;
        const source_line line =
            given != no<line_id> ? named.line_of(given) : own_line_among(lines[at], calls[at]);
        if (!line.file_name().empty() && line.line != 0)
            sums[{boost::filesystem::path(std::string(*line.file)).lexically_normal().string(), line.line,
                  symbol}] += value;
        ++at;
    }
}

} // namespace

own_costs find_own_lines(const named_profile& named, const named_samples& samples,
                         std::span<const u32> slices, const symbol_roles& roles, const measure& summed,
                         size_t most) {
    const id_vector<stack_id, stack_id> own_frames = find_own_frames(samples, roles);
    id_vector<symbol_id, u64> weights(named.symbols.slots.size());
    charge(samples, slices, roles, own_frames,
           [&](symbol_id id, const cost& value, auto) { weights[id] += summed.weight(value); });

    own_costs found;
    id_vector<symbol_id, u8> is_heavy(weights.size());
    for (const symbol_id id : heaviest_symbols(weights, most_functions)) {
        is_heavy[id] = 1;
        if (found.function == no<symbol_id> && roles.is_own(id))
            found.function = id;
    }
    std::map<const symbol_source*, place_costs> binaries;
    charge(samples, slices, roles, own_frames, [&](symbol_id id, const cost& value, auto frame) {
        if (is_heavy[id] == 0)
            return;
        const named_frame charged = frame();
        const shown_place where = named.place_of(charged);
        binaries[named.sources[charged.at.image]][{where.address, where.line, id}] += value;
    });

    line_costs sums;
    for (const auto& [binary, places] : binaries)
        add_lines(named, binary, places, sums);
    u64 heaviest_part = 0;
    for (const auto& [key, value] : sums) {
        const auto& [file, line, symbol] = key;
        if (found.lines.empty() || found.lines.back().line != line || found.lines.back().file != file) {
            found.lines.push_back({symbol, file, line});
            heaviest_part = 0;
        }
        found.lines.back().value += value;
        if (summed.weight(value) > heaviest_part) {
            heaviest_part = summed.weight(value);
            found.lines.back().symbol = symbol;
        }
    }
    std::ranges::stable_sort(found.lines, std::greater(),
                             [&](const own_line& entry) { return summed.weight(entry.value); });
    found.lines.resize(std::min(found.lines.size(), most));
    return found;
}

} // namespace opsift
