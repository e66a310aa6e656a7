// The profile's stacks form a tree of places. Here the children of each node that have the same symbol
// become one node, level by level from the roots. Children are sorted by symbol, so the result does not
// depend on the order in which the frames were read, and nothing is hashed.
#include "libpp/report/build/passes.h"
#include "libutil++/key_sort.h"

#include <tuple>

namespace opsift {
namespace {

constexpr u32 is_frame = ~u32{0};
constexpr size_t nodes_a_task = 256;
constexpr size_t many_children = 4096;
constexpr size_t most_shares = 32;

// A frame, or a cell as the innermost frame of its stack.
struct child {
    symbol_id symbol;
    u32 member; // in arrangement::slices, or is_frame
    u32 index;  // of the cell in its slice, or of the frame
};

// The nodes that a stretch of one level's nodes have as children. Handles count from the first of these.
struct offspring {
    std::vector<stack_node> nodes;
    std::vector<stack_sample> samples;
    std::vector<u32> frames; // those that each node stands for
    std::vector<u32> frame_ends;
};

class stack_merger {
public:
    stack_merger(const report_input& in, size_t symbol_count)
        : in_(in), symbol_count_(symbol_count), has_places_(in.asked.parts.has(report_part::places)) {}

    stack_table run() && {
        list_children();
        merged_.nodes.reserve(children_.size());
        merged_.samples.reserve(in_.samples.of_cells.size());
        for (std::vector<offspring> parts = roots(); !parts.empty();) {
            const auto first = static_cast<node_id>(merged_.nodes.size());
            offspring level;
            for (const offspring& part : parts)
                append(part, level);
            std::vector<std::vector<offspring>> found(chunk_count(level.frame_ends.size(), nodes_a_task));
            parallel_ranges(in_.asked.pool, level.frame_ends.size(), nodes_a_task,
                            [&](size_t begin, size_t end) {
                                found[begin / nodes_a_task] = expand(level, first, begin, end);
                            });
            parts.clear();
            for (std::vector<offspring>& some : found)
                std::ranges::move(some, std::back_inserter(parts));
        }
        return std::move(merged_);
    }

private:
    template <class Visit>
    void for_each_child(Visit visit) const {
        const auto parent_index = [&](stack_id parent) {
            return parent == no<stack_id> ? in_.samples.frames.size() : index_of(parent);
        };
        for (const stack_id id : in_.samples.of_frames.ids())
            if (const symbol_id owner = in_.samples.of_frames[id]; owner != no<symbol_id>)
                visit(parent_index(in_.samples.frames[index_of(id)].parent),
                      child{owner, is_frame, index_of(id)});
        for (u32 member = 0; member < in_.arranged.slices.size(); ++member) {
            const u32 index = in_.arranged.slices[member].index;
            const std::span<const symbol_id> ids = in_.samples.of_slice(index);
            for (u32 at = 0; at < ids.size(); ++at)
                visit(parent_index(in_.samples.slices[index].cells[at].callers), child{ids[at], member, at});
        }
    }

    void list_children() {
        child_starts_.resize(in_.samples.frames.size() + 3);
        for_each_child([&](size_t parent, const child&) { ++child_starts_[parent + 2]; });
        for (size_t at = 1; at < child_starts_.size(); ++at)
            child_starts_[at] += child_starts_[at - 1];
        children_.resize(child_starts_.back());
        for_each_child(
            [&](size_t parent, const child& entry) { children_[child_starts_[parent + 1]++] = entry; });
    }

    stack_node node_of(const child& entry, node_id parent) const {
        if (!has_places_)
            return {parent, entry.symbol};
        const shown_place where = in_.named.place_of(
            entry.member == is_frame
                ? in_.samples.frame_at(stack_id{entry.index})
                : in_.samples.cell_at(in_.arranged.slices[entry.member].index, entry.index));
        return {parent, entry.symbol, where.address, in_.named.line_of(where.line)};
    }

    auto place_key(const child& entry) const {
        const stack_node node = node_of(entry, no<node_id>);
        return std::tuple(node.address, node.line.file_name(), node.line.line);
    }

    bool is_before(const child& left, const child& right) const {
        if (left.symbol != right.symbol)
            return left.symbol < right.symbol;
        return has_places_ && place_key(left) < place_key(right);
    }

    void sort(std::vector<child>& children) const {
        if (children.size() < many_children || has_places_) {
            std::ranges::sort(children,
                              [&](const child& left, const child& right) { return is_before(left, right); });
            return;
        }
        children = sorted_by_keys({1}, children,
                                  {{.number = [&](u32 at) { return index_of(children[at].symbol); }}});
    }

    // They are the children of a frame past the last. Without deep stacks that is most of them.
    std::vector<offspring> roots() const {
        return share_out(std::span(children_).subspan(child_starts_[in_.samples.frames.size()]), no<node_id>);
    }

    // For a node with many children: each task takes those of a range of symbols.
    std::vector<offspring> share_out(std::span<const child> all, node_id parent) const {
        const size_t tasks = std::clamp<size_t>(all.size() / many_children, 1, most_shares);
        const size_t symbols_a_task = chunk_count(symbol_count_, tasks);
        std::vector<std::vector<child>> shares(tasks);
        for (const child& entry : all)
            shares[index_of(entry.symbol) / symbols_a_task].push_back(entry);
        std::vector<offspring> parts(tasks);
        parallel_for(in_.asked.pool, tasks, [&](size_t task) {
            std::vector<child> own = std::move(shares[task]);
            add_nodes(own, parent, parts[task]);
        });
        return parts;
    }

    std::vector<offspring> expand(const offspring& level, node_id first, size_t begin, size_t end) const {
        std::vector<offspring> result(1);
        std::vector<child> gathered;
        for (size_t parent = begin; parent < end; ++parent) {
            gathered.clear();
            for (u32 at = parent == 0 ? 0 : level.frame_ends[parent - 1]; at < level.frame_ends[parent];
                 ++at) {
                prefetch_children(level.frames, at);
                const u32 caller = level.frames[at];
                for (u32 next = child_starts_[caller]; next < child_starts_[caller + 1]; ++next)
                    gathered.push_back(children_[next]);
            }
            const auto id = static_cast<node_id>(index_of(first) + parent);
            if (gathered.size() < 4 * many_children)
                add_nodes(gathered, id, result.back());
            else
                std::ranges::move(share_out(gathered, id), std::back_inserter(result));
        }
        return result;
    }

    [[gnu::always_inline]] void prefetch_children(const std::vector<u32>& frames, size_t at) const {
        if (at + 16 < frames.size()) {
            __builtin_prefetch(&child_starts_[frames[at + 16]]);
            __builtin_prefetch(children_.data() + child_starts_[frames[at + 8]]);
        }
    }

    void add_nodes(std::vector<child>& children, node_id parent, offspring& result) const {
        sort(children);
        for (auto from = children.begin(), to = from; from != children.end(); from = to) {
            to = std::find_if(from + 1, children.end(),
                              [&](const child& next) { return is_before(*from, next); });
            add_node({from, to}, parent, result);
        }
    }

    void add_node(std::span<const child> members, node_id parent, offspring& result) const {
        const auto id = static_cast<node_id>(result.nodes.size());
        result.nodes.push_back(node_of(members.front(), parent));
        std::vector<stack_sample>& samples = result.samples;
        const auto first_sample = static_cast<std::ptrdiff_t>(samples.size());
        for (const child& entry : members) {
            if (entry.member == is_frame) {
                result.frames.push_back(entry.index);
                continue;
            }
            const placed_slice& member = in_.arranged.slices[entry.member];
            const slice& part = in_.samples.slices[member.index];
            const image_id app = in_.named.identity.same_name[part.key.app];
            const cell& own = part.cells[entry.index];
            // Threads that are merged bring many cells of one class, which then need no sorting.
            if (std::ssize(samples) == first_sample || samples.back().app != app ||
                samples.back().of != member.of || samples.back().when != own.when)
                samples.push_back({id, app, member.of, own.when});
            samples.back().value += own.value;
        }
        result.frame_ends.push_back(static_cast<u32>(result.frames.size()));
        if (std::ssize(samples) - first_sample > 1)
            add_up(samples, first_sample);
    }

    void add_up(std::vector<stack_sample>& samples, std::ptrdiff_t first) const {
        const auto key = [&](const stack_sample& entry) {
            return std::tuple(in_.named.identity.rank[entry.app], entry.of, entry.when);
        };
        auto last = samples.begin() + first;
        std::ranges::sort(last, samples.end(), {}, key);
        for (auto next = last + 1; next != samples.end(); ++next) {
            if (key(*next) == key(*last))
                last->value += next->value;
            else
                *++last = *next;
        }
        samples.erase(last + 1, samples.end());
    }

    void append(const offspring& part, offspring& level) {
        const auto first_node = static_cast<u32>(merged_.nodes.size());
        for (const stack_node& node : part.nodes)
            merged_.nodes.add(node);
        for (stack_sample entry : part.samples) {
            entry.stack = static_cast<node_id>(first_node + index_of(entry.stack));
            merged_.samples.push_back(entry);
        }
        for (const u32 end : part.frame_ends)
            level.frame_ends.push_back(static_cast<u32>(level.frames.size()) + end);
        level.frames.insert(level.frames.end(), part.frames.begin(), part.frames.end());
    }

    const report_input& in_;
    size_t symbol_count_;
    bool has_places_;
    stack_table merged_;
    std::vector<u32> child_starts_; // of each frame, in children_
    std::vector<child> children_;
};

} // namespace

stack_table merge_by_symbol(const report_input& in, size_t symbol_count) {
    return stack_merger(in, symbol_count).run();
}

std::vector<call_sample> list_edges(const report_input& in) {
    std::vector<call_sample> calls;
    for (const named_edge& entry : in.named.edges) {
        const shown_place site = in.asked.parts.has(report_part::places) ? entry.site : shown_place{};
        calls.push_back({{no<node_id>, entry.caller, site.address, in.named.line_of(site.line)},
                         entry.callee,
                         in.named.identity.same_name[in.named.source->edges[entry.slice].key.app],
                         in.arranged.edges[entry.slice].of,
                         entry.value});
    }
    parallel_sort(in.asked.pool, calls, [&](const call_sample& left, const call_sample& right) {
        const auto key = [&](const call_sample& call) {
            return std::tuple(call.caller.symbol, call.caller.address, call.callee,
                              in.named.identity.rank[call.app], call.of);
        };
        return key(left) < key(right);
    });
    return calls;
}

} // namespace opsift
