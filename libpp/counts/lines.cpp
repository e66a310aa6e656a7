// Counts by function, inlined call and line, as llvm-profgen has them.
//
// A sample is taken for a run of one byte. The functions that ran are cut wherever a run starts or ends, so
// each piece has one count. A line gets the largest count of its pieces, and a total gets that of every byte:
// with samples, that is their sum.
#include "libpp/counts/code_parts.h"
#include "libpp/model/code_map.h"
#include "libutil++/clone_suffix.h"
#include "libutil++/hash.h"

namespace opsift {
namespace {

std::string_view function_of_symbol(std::string_view name) {
    return without_suffixes(name, unique_suffix);
}

// Those in which something ran, and their other parts.
std::vector<address_range> functions_that_ran(const code_input& in, std::span<const code_run> runs) {
    hash_set<u32> indexes;
    for (const code_run& run : runs)
        indexes.insert(in.symbol_at(run.first));
    indexes.erase(symbol_source::uncovered);
    hash_set<std::string_view, hash_text> names;
    for (const u32 index : indexes)
        names.insert(function_of_symbol(in.symbols.symbol(index).name));

    std::vector<address_range> ranges;
    for (u32 index = 0; index < in.symbols.symbol_count(); ++index)
        if (const symbol_entry entry = in.symbols.symbol(index);
            indexes.contains(index) ||
            (is_part_of_function(entry.name) && names.contains(function_of_symbol(entry.name))))
            ranges.push_back({entry.address, entry.address + entry.size});
    return ranges;
}

struct code_pieces {
    std::vector<address_range> ranges;
    std::vector<u64> counts;
};

code_pieces cut_by_count(std::span<const address_range> functions, std::span<const code_run> runs) {
    struct step {
        u64 address;
        u64 count;  // these two are added,
        u64 layers; // modulo 2^64
    };
    std::vector<step> steps;
    const auto add = [&](u64 begin, u64 end, u64 count) {
        steps.push_back({begin, count, 1});
        steps.push_back({end, -count, -u64{1}});
    };
    for (const address_range& function : functions)
        add(function.begin, function.end, 0);
    for (const code_run& run : runs)
        add(run.first, run.last + 1, run.count);
    std::ranges::sort(steps, {}, &step::address);

    code_pieces pieces;
    step level{};
    for (const step& next : steps) {
        if (level.layers != 0 && level.address < next.address) {
            pieces.ranges.push_back({level.address, next.address});
            pieces.counts.push_back(level.count);
        }
        level = {next.address, level.count + next.count, level.layers + next.layers};
    }
    return pieces;
}

// LLVM packs a base, a factor and the number of a copy into a discriminator, from the low bits up.
u32 take_packed_number(u32& bits) {
    const u32 packed = bits;
    const bool is_long = (packed & 0x40) != 0;
    bits >>= (packed & 1) != 0 ? 1 : is_long ? 14 : 7;
    return (packed & 1) != 0 ? 0 : (packed >> 1 & 0x1f) | (is_long ? packed >> 2 & 0xfe0 : 0);
}

// Clang's -gline-tables-only has none of them, unless the build is for profiling.
hash_set<const code_scope*> scopes_without_declarations(const code_map& map) {
    hash_set<const code_scope*> lacking;
    for (const std::deque<code_scope>& unit : map.scopes)
        if (std::ranges::all_of(unit, [](const code_scope& scope) { return scope.declared_at == 0; }))
            for (const code_scope& scope : unit)
                lacking.insert(&scope);
    return lacking;
}

class line_counter {
public:
    line_counter(bool has_plain_discriminators, code_profile& counted)
        : has_plain_discriminators_(has_plain_discriminators), counted_(counted) {}

    // Null if a function on the way has no name.
    line_count* add(const code_stretch& stretch, u64 count) {
        const node* own = node_of(*stretch.scope);
        if (!own)
            return nullptr;
        for (const node* around = count == 0 ? nullptr : own; around; around = around->parent)
            around->counts->total += count * (stretch.end - stretch.begin);
        const auto [position, factor] = decode(stretch.line, *stretch.scope);
        line_count& line = own->counts->lines[position];
        line.count = std::max(line.count, count * factor);
        return &line;
    }

private:
    struct node {
        function_counts* counts = nullptr;
        const node* parent = nullptr;
    };

    // With how many times the source's line runs each time that this code does, as in an unrolled loop.
    std::pair<line_position, u32> decode(const code_line& line, const code_scope& in) const {
        const auto offset = static_cast<u16>(line.source.line - in.declared_at);
        u32 bits = line.discriminator;
        if (in.is_by_gcc)
            return {{offset, bits}, 1};
        // The bits above a byte are those that later passes have added.
        if (has_plain_discriminators_)
            return {{offset, bits & 0xff}, 1};
        const u32 base = take_packed_number(bits);
        return {{offset, base}, std::max(take_packed_number(bits), 1U)};
    }

    const node* node_of(const code_scope& scope) {
        if (const auto known = nodes_.find(&scope); known != nodes_.end())
            return known->second;
        const node* made = make_node(scope);
        return nodes_[&scope] = made;
    }

    const node* make_node(const code_scope& scope) {
        const std::string_view name = function_of_symbol(scope.name);
        if (name.empty())
            return nullptr;
        if (!scope.parent)
            return &storage_.emplace_back(node{&counted_.functions[name]});
        const node* parent = node_of(*scope.parent);
        if (!parent)
            return nullptr;
        const line_position call = decode(scope.call, *scope.parent).first;
        // GCC has split a part off the function, and inlined it again.
        if (scope.is_by_gcc && call.offset == 0 && name == function_of_symbol(scope.parent->name))
            return parent;
        std::unique_ptr<function_counts>& counts = parent->counts->inlined[{call, name}];
        if (!counts)
            counts = std::make_unique<function_counts>();
        return &storage_.emplace_back(node{counts.get(), parent});
    }

    bool has_plain_discriminators_;
    code_profile& counted_;
    hash_map<const code_scope*, const node*> nodes_;
    std::deque<node> storage_;
};

// A line ran at least as often as it called.
void add_calls(const code_input& in, const code_map& map, std::span<line_count* const> lines,
               code_profile& counted) {
    for (const branch_count& taken : counted.branches) {
        const code_stretch* start = range_at(map.stretches, taken.to);
        if (!start || !lines[start - map.stretches.data()] || in.function_entered_at(taken.to).empty())
            continue;
        const code_scope* callee = start->scope;
        while (callee->parent)
            callee = callee->parent;
        const std::string_view name = function_of_symbol(callee->name);
        counted.functions[name].entries += taken.count;

        const code_stretch* site = range_at(map.stretches, taken.from);
        if (line_count* line = site ? lines[site - map.stretches.data()] : nullptr) {
            line->callees[name] += taken.count;
            u64 calls = 0;
            for (const auto& [other, count] : line->callees)
                calls += count;
            line->count = std::max(line->count, calls);
        }
    }
}

} // namespace

void count_lines(const code_input& in, bool has_plain_discriminators, code_profile& counted) {
    const bool has_runs = !counted.runs.empty();
    std::vector<code_run> runs = counted.runs;
    if (has_runs) {
        // The newest branch of a sample has no run after it.
        for (const branch_count& taken : counted.branches)
            if (!in.function_entered_at(taken.to).empty())
                runs.push_back({taken.to, taken.to, 0});
    } else {
        for (const address_count& place : counted.sampled)
            runs.push_back({place.address, place.address, place.count});
    }
    const code_pieces pieces = cut_by_count(functions_that_ran(in, runs), runs);
    code_map map;
    in.symbols.map_code(pieces.ranges, map, in.pool);

    const hash_set<const code_scope*> unusable = scopes_without_declarations(map);
    line_counter counter(has_plain_discriminators, counted);
    std::vector<line_count*> lines;
    lines.reserve(map.stretches.size());
    for (const code_stretch& stretch : map.stretches)
        lines.push_back(
            unusable.contains(stretch.scope) ? nullptr : counter.add(stretch, pieces.counts[stretch.range]));
    if (has_runs)
        add_calls(in, map, lines, counted);

    u64 of_gcc = 0;
    for (const address_count& place : counted.sampled)
        if (const code_stretch* stretch = range_at(map.stretches, place.address);
            stretch && lines[stretch - map.stretches.data()]) {
            counted.used_samples += place.samples;
            of_gcc += stretch->scope->is_by_gcc ? place.samples : 0;
        }
    counted.is_by_gcc = of_gcc > counted.used_samples / 2;
}

} // namespace opsift
