#include "libpp/format/html/profile_data.h"

#include "libpp/format/common/class_labels.h"
#include "libpp/format/html/packed_numbers.h"
#include "libpp/format/html/page.h"
#include "libpp/format/html/source_quotes.h"
#include "libpp/report/leading_measure.h"

#include <cmath>
#include <numeric>
#include <utility>

namespace opsift {
namespace {

// The scripts have 0 for nothing.
u64 from_one(u32 number) {
    return number == no_key ? 0 : u64{number} + 1;
}

class data_writer {
public:
    data_writer(json_writer& json, const page_source& source, const page_room& room,
                const format_options& options)
        : json_(json), source_(source), shown_(source.shown), room_(room), options_(options),
          tree_(prune_tree(source.whole, source.kinds, room.tree)),
          parts_(find_parts(shown_, source.strips, options.separated, room.choices)),
          buckets_{source.strips.strips.empty() ? 0 : shown_.source->windows.size(), room.bucket_width} {}

    page_usage write() && {
        json_.key("alphabet").value(packing_alphabet);
        json_.key("hasStacks").value(!source_.trees.is_flat());
        json_.key("threshold").value(options_.threshold);
        json_.key("kinds").column(code_kind_names, std::identity());
        json_.key("contextLines").value(context_lines);
        json_.key("classes").column(parts_.choices,
                                    [&](const profile_class& key) { return class_label(shown_, key); });
        json_.key("parts").object([&] { write_parts(); });
        json_.key("timeline");
        buckets_.count() == 0 ? json_.value(nullptr) : json_.object([&] { write_timeline(); });
        // Each of these numbers what the later ones list. The scripts know keys as "frames".
        json_.key("stacks").object([&] { write_stacks(); });
        json_.key("events").objects(events_in_order(), [&](measure_id id) { write_event(id); });
        json_.key("lines").object([&] { write_lines(); });
        json_.key("frames").object([&] { write_frames(); });
        json_.key("images").column(images_.keys(), [&](u32 id) {
            return counted(id == no_key ? std::string() : shown_.image_of(image_id{id}).name);
        });
        used_.quoted = quotes_.write(json_.key("files"), options_.read_source);

        used_.keys.count = keys_.keys().size();
        used_.nodes.count = tree_.nodes.size();
        used_.lines = lines_.keys().size();
        used_.choices = parts_.choices.size();
        used_.buckets = buckets_.count();
        used_.choices_left_out = parts_.choices_left_out;
        return std::move(used_);
    }

private:
    // Returns its bytes.
    size_t write_packed(std::string_view name, const auto& items, auto pick) {
        const std::string packed = pack_column(items, pick);
        json_.key(name).value(packed);
        return packed.size();
    }

    std::string counted(std::string name) {
        used_.keys.bytes += name.size();
        return name;
    }

    void write_parts() {
        write_packed("strip", parts_.parts,
                     [](const class_parts::part& part) { return from_one(part.strip); });
        write_packed("choice", parts_.parts,
                     [](const class_parts::part& part) { return from_one(part.choice); });
    }

    // In thousandths.
    std::string packed_loads(std::span<const double> loads) const {
        std::string packed;
        for (size_t first = 0; first < loads.size(); first += buckets_.width) {
            const auto joined = loads.subspan(first, std::min(buckets_.width, loads.size() - first));
            const double mean =
                std::accumulate(joined.begin(), joined.end(), 0.0) / static_cast<double>(joined.size());
            pack_number(static_cast<u64>(std::llround(std::min(1000 * mean, 1e15))), packed);
        }
        return packed;
    }

    void write_timeline() {
        static constexpr std::array<std::string_view, 3> knowledge_names{"events", "running", "states"};
        const std::vector<timeline_window>& windows = shown_.source->windows;
        json_.key("known").value(knowledge_names.at(index_of(source_.strips.known)));
        json_.key("bounds").array([&] {
            for (size_t first = 0; first < windows.size(); first += buckets_.width)
                json_.value(windows[first].span.from);
            json_.value(windows.back().span.to);
        });
        json_.key("strips").objects(source_.strips.strips, [&](const strip& row) {
            json_.key("name").value(row.name);
            json_.key("id").value(row.id == all ? std::nullopt : std::optional(row.id));
            json_.key("threads").value(row.threads);
            json_.key("loads").column(row.loads, [&](const auto& loads) { return packed_loads(loads); });
        });
    }

    // Without the root. A node's rise is how many levels it is above a child of the node before it.
    void write_stacks() {
        const auto nodes = std::span(tree_.nodes).subspan(1);
        size_t& bytes = used_.nodes.bytes;
        u32 depth = 0;
        bytes += write_packed("rise", nodes, [&](const pruned_tree::node& node) {
            return std::exchange(depth, node.depth) + 1 - node.depth;
        });
        bytes += write_packed("spot", nodes, std::mem_fn(&pruned_tree::node::spot));
        bytes += write_packed("spotFrame", tree_.spots,
                              [&](const code_spot& spot) { return keys_.add(spot.key); });
        bytes += write_packed("spotLineCount", tree_.spots,
                              [](const code_spot& spot) { return spot.lines.size(); });
        std::vector<u32> lines;
        for (const code_spot& spot : tree_.spots)
            for (const u32 line : spot.lines)
                lines.push_back(line == no_key ? no_key : lines_.add(line));
        write_packed("spotLines", lines, from_one);
        json_.key("gapFrame").value(tree_.has_gaps ? i64{keys_.add(tree_.stand_ins.gap())} : -1);
        json_.key("framesLeftOut").value(tree_.keys_left_out);
    }

    // The page opens with the first.
    std::vector<measure_id> events_in_order() const {
        std::vector<measure_id> ids;
        for (const measure_id id : shown_.measures.ids())
            ids.push_back(id);
        const measure_id leading = leading_measure(shown_, true);
        std::ranges::stable_sort(ids, {}, [&](measure_id id) {
            return std::pair(id != leading, !shown_.measures[id].counted.made_as);
        });
        return ids;
    }

    void write_event(measure_id id) {
        const measure& summed = shown_.measures[id];
        const cost total = shown_.total_of(summed);
        const u8 decimals = summed.counted.decimals;
        json_.key("name").value(summed.name);
        json_.key("unit").value(weight_unit(shown_, summed.classes.front()));
        json_.key("total").amount(summed.weight(total), decimals);
        json_.key("samples").amount(total.samples, decimals);
        json_.key("decimals").value(decimals);
        json_.key("isTime").value(summed.counted.made_as.has_value());

        const event_costs costs =
            cost_event({shown_, source_.whole, tree_, parts_, buckets_}, id, room_.calls, options_.pool);
        json_.key("costs").object([&] { write_costs(costs.stacks); });
        json_.key("calls").object([&] { write_calls(costs); });
        json_.key("inclusive").object([&] {
            used_.keys.bytes += write_packed("frame", costs.inclusive,
                                             [&](const auto& entry) { return keys_.add(entry.first); });
            used_.keys.bytes +=
                write_packed("weight", costs.inclusive, [](const auto& entry) { return entry.second; });
        });
    }

    // Positions as steps from the one before, and weights as multiples of a grain, such as a fixed period.
    void write_costs(std::span<const stack_cost> costs) {
        u64 grain = 0;
        for (const stack_cost& entry : costs)
            grain = std::gcd(grain, entry.weight);
        u64 position = 0;
        json_.key("grain").value(grain);
        used_.costs.count += costs.size();
        used_.costs.bytes += write_packed("step", costs, [&](const stack_cost& entry) {
            return entry.position - std::exchange(position, entry.position);
        });
        used_.costs.bytes +=
            write_packed("weight", costs, [&](const stack_cost& entry) { return entry.weight / grain; });
    }

    void write_calls(const event_costs& costs) {
        size_t& bytes = used_.calls.bytes;
        used_.calls.count = std::max(used_.calls.count, costs.calls.size());
        bytes += write_packed("caller", costs.calls,
                              [&](const call_cost& call) { return keys_.add(call.caller); });
        bytes += write_packed("callee", costs.calls,
                              [&](const call_cost& call) { return keys_.add(call.callee); });
        bytes += write_packed("part", costs.calls, std::mem_fn(&call_cost::part));
        bytes += write_packed("weight", costs.calls, std::mem_fn(&call_cost::weight));
        json_.key("leftOut").value(costs.calls_left_out);
    }

    void write_lines() {
        const std::vector<function_line>& lines = source_.whole.lines;
        write_packed("file", lines_.keys(),
                     [&](u32 at) { return quotes_.mention(lines[at].file, lines[at].number); });
        write_packed("number", lines_.keys(), [&](u32 at) { return lines[at].number; });
    }

    bool is_symbol(u32 key) const { return key < source_.trees.symbol_count(); }
    bool is_stand_in(u32 key) const { return key >= tree_.stand_ins.first; }

    std::string name_of_key(u32 key) const {
        return key == tree_.stand_ins.gap() ? "(frames left out)"
               : is_stand_in(key)           ? "(lesser functions)"
                                            : source_.trees.name(key);
    }

    // Applications and images only group the symbols, and have no kind. Nor has a gap.
    u32 kind_of_key(u32 key) const {
        return is_symbol(key)                                     ? index_of(source_.kinds[key])
               : is_stand_in(key) && key != tree_.stand_ins.gap() ? key - tree_.stand_ins.first
                                                                  : no_key;
    }

    // Where costs are inclusive, -i and -e have chosen rows and left the stacks alone.
    std::vector<bool> listed_symbols() const {
        std::vector<bool> is_listed(shown_.symbols.size(), !shown_.inclusive);
        for (const u32 at : shown_.shown)
            is_listed[index_of(shown_.rows[at].symbol)] = true;
        return is_listed;
    }

    void write_frames() {
        const std::span<const u32> keys = keys_.keys();
        const std::vector<bool> is_listed = listed_symbols();
        size_t& bytes = used_.keys.bytes;
        json_.key("name").column(keys, [&](u32 key) { return counted(name_of_key(key)); });
        bytes += write_packed("image", keys, [&](u32 key) {
            return images_.add(is_stand_in(key) ? no_key : index_of(source_.trees.image(key)));
        });
        bytes += write_packed("kind", keys, [&](u32 key) { return from_one(kind_of_key(key)); });
        bytes += write_packed("isNamed", keys, [&](u32 key) {
            return !is_symbol(key) || shown_.symbols[symbol_id{key}].kind == symbol_kind::named;
        });
        bytes += write_packed("isListed", keys, [&](u32 key) {
            return is_symbol(key) ? is_listed[key] : kind_of_key(key) != no_key;
        });
        bytes += write_packed("linesLeftOut", keys,
                              [&](u32 key) { return is_symbol(key) ? tree_.lines_left_out[key] : 0; });
    }

    json_writer& json_;
    const page_source& source_;
    const report& shown_;
    const page_room& room_;
    const format_options& options_;
    pruned_tree tree_;
    class_parts parts_;
    time_buckets buckets_;
    page_numbers keys_;
    page_numbers lines_;
    page_numbers images_;
    source_quotes quotes_;
    page_usage used_;
};

} // namespace

page_source::page_source(const report& built, workers pool)
    : shown(built), trees(built), whole(make_line_tree(built, trees, pool)), strips(find_strips(built)) {
    for (const symbol& entry : built.symbols)
        kinds.push_back(kind_of(built.image_of(entry.image), entry.raw_name));
    kinds.resize(trees.first_split(), code_kind::other);
}

page_usage write_profile_data(json_writer& json, const page_source& source, const page_room& room,
                              const format_options& options) {
    return data_writer(json, source, room, options).write();
}

} // namespace opsift
