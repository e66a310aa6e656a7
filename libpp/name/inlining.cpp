#include "libpp/name/inlining.h"

#include "libpp/name/inlined_functions.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace opsift {
namespace {

id_vector<image_id, std::vector<u64>> list_offsets(const named_profile& named) {
    const profile& samples = *named.source;
    id_vector<image_id, hash_set<u64>> seen(samples.images.size());
    for (const slice& part : samples.slices)
        for (const cell& entry : part.cells)
            seen[part.key.image].insert(entry.offset);
    for (const edge_slice& part : samples.edges)
        for (const edge& entry : part.edges) {
            seen[part.from_image].insert(entry.from);
            seen[part.key.image].insert(entry.to);
        }
    for (const stack_id id : samples.stacks.ids())
        if (named.samples.of_frames[id] != no<symbol_id>)
            seen[samples.stacks[id].image].insert(offset_to_name(samples, samples.stacks[id]));
    id_vector<image_id, std::vector<u64>> offsets;
    for (const hash_set<u64>& distinct : seen)
        offsets.add({distinct.begin(), distinct.end()});
    return offsets;
}

} // namespace

inlined_places::inlined_places(named_profile& named, bool keeps_callers, workers pool)
    : named_(named), keeps_callers_(keeps_callers), images_(named.source->images.size()) {
    auto offsets = list_offsets(named);
    for (const image_id id : offsets.ids())
        if (named.sources[id] != nullptr && named.sources[id]->has_lines())
            find_chains(id, std::move(offsets[id]), pool);
}

void inlined_places::find_chains(image_id where, std::vector<u64> offsets, workers pool) {
    const symbol_source& source = *named_.sources[where];
    std::ranges::sort(offsets);
    std::vector<u64> addresses(offsets.size());
    std::ranges::transform(offsets, addresses.begin(), [&](u64 offset) { return source.address_of(offset); });
    const auto calls = source.find_inlined(addresses, pool);
    if (calls.empty())
        return;
    std::vector<source_line> lines(addresses.size());
    source.find_lines(addresses, lines, pool);
    inlined_functions namesakes(source, addresses, calls, pool);

    struct first_place {
        std::tuple<u64, bool, u32, std::string_view> rank; // the address, and then the line
        source_line line;
        std::vector<u32> links;
    };
    std::map<std::pair<std::string_view, u64>, first_place> functions;
    image_chains& found = images_[where];
    for (size_t at = 0; at < calls.size(); ++at) {
        const size_t depth = calls[at].size();
        if (depth == 0)
            continue;
        const size_t outermost = keeps_callers_ ? 0 : depth;
        found.chains[offsets[at]] = {found.links.size(), depth + 1 - outermost};
        for (size_t level = outermost; level <= depth; ++level) {
            const source_line& line = level < depth ? calls[at][level].call_site : lines[at];
            if (level > 0) {
                const inlined_call& call = calls[at][level - 1];
                first_place& first = functions[{call.name, namesakes.start_of(call)}];
                const std::tuple rank(addresses[at], line.file == nullptr, line.line, line.file_name());
                if (first.links.empty() || rank < first.rank)
                    std::tie(first.rank, first.line) = std::tie(rank, line);
                first.links.push_back(static_cast<u32>(found.links.size()));
            }
            found.links.push_back(
                {.line = static_cast<line_id>(named_.source->names.size() + named_.inlined_lines.size())});
            named_.inlined_lines.push_back(line);
        }
    }
    for (const auto& [key, first] : functions) {
        for (const u32 index : first.links)
            found.links[index].function = static_cast<u32>(found.functions.size());
        found.functions.push_back({{key.first, key.second, first.line}});
    }
}

named_samples inlined_places::expand(const named_samples& plain) const {
    named_samples expanded;
    id_vector<stack_id, stack_id> innermost(plain.frames.size(), no<stack_id>);
    // Adds all its frames but the last, which it returns.
    const auto add_outer_frames = [&](const named_frame& place) {
        stack_id parent = place.at.parent == no<stack_id> ? no<stack_id> : innermost[place.at.parent];
        std::optional<named_frame> last;
        for_each_frame(place, [&](const named_frame& next) {
            if (last)
                parent = expanded.add_frame(*last);
            last = next;
            last->at.parent = parent;
        });
        return *last;
    };
    for (const stack_id id : innermost.ids())
        if (plain.of_frames[id] != no<symbol_id>)
            innermost[id] = expanded.add_frame(add_outer_frames(plain.frame_at(id)));
    std::vector<named_cell> leaves;
    for (size_t index = 0; index < plain.slices.size(); ++index) {
        const slice& part = plain.slices[index];
        leaves.clear();
        for (size_t at = 0; at < part.cells.size(); ++at)
            leaves.push_back(
                {add_outer_frames(plain.cell_at(index, at)), part.cells[at].value, part.cells[at].when});
        expanded.add_slices(part, leaves);
    }
    return expanded;
}

} // namespace opsift
