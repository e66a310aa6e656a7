// A place with inlined calls becomes a chain of named places: the function that holds them at its call
// site, each inlined function at the next call site, and the innermost at the place's own line.
#include "libpp/model/profile_builder.h"
#include "libpp/name/inlined_functions.h"
#include "libpp/name/naming.h"
#include "libpp/report/rewrite.h"
#include "libutil++/hash.h"

namespace opsift {
namespace {

struct image_chains {
    hash_map<u64, symbol_id> places;        // by offset
    hash_map<u64, std::vector<u64>> chains; // by offset: named places, outermost first
    image_id named_twin = no<image_id>;
};

class expander {
public:
    expander(const profile& samples, bool keeps_stacks, symbol_finder& files, workers pool)
        : samples_(samples), keeps_stacks_(keeps_stacks), pool_(pool),
          names_(name_places(samples, identify_images(samples), files, pool)),
          builder_(profile_builder::with_tables_of(samples)), images_(samples.images.size()) {}

    profile run() && {
        collect_places();
        for (const image_id id : samples_.images.ids())
            if (names_.sources[id] != nullptr && names_.sources[id]->has_lines())
                find_chains(id);

        id_vector<stack_id, stack_id> expanded(samples_.stacks.size(), no<stack_id>);
        const auto expanded_of = [&](stack_id id) { return id == no<stack_id> ? id : expanded[id]; };
        for (const stack_id id : samples_.stacks.ids())
            if (frame entry = samples_.stacks[id]; names_.of_frames[id] != no<symbol_id>) {
                entry.parent = expanded_of(entry.parent);
                expanded[id] = builder_.add_frame(expand(entry));
            }
        for (const slice& part : samples_.slices)
            for (const cell& entry : part.cells)
                add_cell(part, {entry.offset, part.key.image, expanded_of(entry.callers)}, entry.value);
        return std::move(builder_).finish();
    }

private:
    void collect_places() {
        for (size_t index = 0; index < samples_.slices.size(); ++index) {
            const slice& part = samples_.slices[index];
            for (size_t at = 0; at < part.cells.size(); ++at)
                images_[part.key.image].places.try_emplace(part.cells[at].offset, names_.of_slice(index)[at]);
        }
        for (const stack_id id : samples_.stacks.ids())
            if (const frame& entry = samples_.stacks[id]; names_.of_frames[id] != no<symbol_id>)
                images_[entry.image].places.try_emplace(offset_to_name(samples_, entry),
                                                        names_.of_frames[id]);
    }

    void find_chains(image_id id) {
        const symbol_source& source = *names_.sources[id];
        image_chains& found = images_[id];
        std::vector<std::pair<u64, symbol_id>> places(found.places.begin(), found.places.end());
        std::ranges::sort(places);
        std::vector<u64> addresses;
        addresses.reserve(places.size());
        for (const auto& [offset, owner] : places)
            addresses.push_back(source.address_of(offset));
        const auto calls = source.find_inlined(addresses, pool_);
        if (calls.empty())
            return;
        std::vector<source_line> lines(addresses.size());
        source.find_lines(addresses, lines, pool_);
        inlined_functions functions(source, addresses, calls, pool_);

        image twin = samples_.images[id];
        twin.offsets = addressing::named;
        found.named_twin = builder_.add_image(twin);
        for (size_t at = 0; at < places.size(); ++at)
            if (!calls[at].empty())
                found.chains[places[at].first] = chain_of(addresses[at], names_.symbols[places[at].second],
                                                          calls[at], lines[at], functions);
    }

    std::vector<u64> chain_of(u64 address, const symbol& holder, std::span<const inlined_call> calls,
                              const source_line& innermost, inlined_functions& functions) {
        std::vector<u64> chain;
        named_place next{address, holder.address,
                         holder.kind == symbol_kind::named ? builder_.add_string(holder.raw_name)
                                                           : string_id::empty};
        for (size_t at = 0; at <= calls.size(); ++at) {
            const source_line& line = at < calls.size() ? calls[at].call_site : innermost;
            next.file = builder_.add_string(line.file_name());
            next.line = line.line;
            chain.push_back(builder_.add_name(next));
            if (at < calls.size())
                next = {address, functions.start_of(calls[at]), builder_.add_string(calls[at].name)};
        }
        return chain;
    }

    // The innermost frame of the place, with the others among its callers if they are wanted.
    frame expand(const frame& entry) {
        const image_chains& known = images_[entry.image];
        const auto chain = known.chains.find(offset_to_name(samples_, entry));
        if (chain == known.chains.end())
            return entry;
        stack_id parent = entry.parent;
        for (size_t at = 0; keeps_stacks_ && at + 1 < chain->second.size(); ++at)
            parent = builder_.add_frame({chain->second[at], known.named_twin, parent});
        return {chain->second.back(), known.named_twin, parent};
    }

    void add_cell(const slice& part, const frame& sampled, const cost& value) {
        const frame leaf = expand(sampled);
        slice_key key = part.key;
        key.image = leaf.image;
        builder_.add_cell(builder_.add_slice(key, part.is_arcs, part.counter),
                          {leaf.offset, value, leaf.parent});
    }

    const profile& samples_;
    bool keeps_stacks_;
    workers pool_;
    naming names_;
    profile_builder builder_;
    id_vector<image_id, image_chains> images_;
};

} // namespace

profile expand_inlined_calls(const profile& samples, bool keeps_stacks, symbol_finder& files, workers pool) {
    return expander(samples, keeps_stacks, files, pool).run();
}

} // namespace opsift
