// A finished report: named, filtered, totalled and sorted. Formats only print it.
#pragma once

#include "libpp/arrange/measure.h"
#include "libpp/name/symbol_list.h"
#include "libpp/report/group_query.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

enum class node_id : u32 {};

// Neighbouring entries of one of the report's flat vectors.
template <class T>
struct stretch {
    u32 first = 0;
    u32 count = 0;
};

// Stretches of these are sparse: in class order, with no entry for a class that has nothing.
struct class_cost {
    cost value;
    class_id of{};
};

// One sampled address of a row; for places that the input named, one address and line.
struct detail {
    u64 address = 0;
    source_line line; // if the report has lines
    stretch<class_cost> costs;
};

// A caller or callee of a row.
struct arc {
    u32 row = 0;          // the other end, in report::rows
    bool is_self = false; // the "[self]" line among the callees
    stretch<class_cost> costs;
};

// Samples of one symbol, or in a summary of one image, while one program was running.
struct row {
    image_id app{};
    image_id image{};
    symbol_id symbol = no<symbol_id>;
    stretch<class_cost> costs;
};

struct detail_table {
    std::vector<stretch<detail>> of_rows; // by rising address; empty for a row that is not shown
    std::vector<detail> entries;
};

struct row_calls {
    stretch<arc> callers; // as they are printed
    stretch<arc> callees;
    stretch<class_cost> callers_total; // before the threshold
    stretch<class_cost> callees_total;
};

struct call_graph {
    std::vector<row_calls> of_rows;
    std::vector<arc> arcs;
};

// In a summary, a program and its images.
struct app_summary {
    image_id app{};
    stretch<class_cost> costs;
    std::vector<u32> rows;
};

// A stack of symbols: its innermost frame, and the stack that called it. Parents come first.
struct stack_node {
    node_id parent = no<node_id>;
    symbol_id symbol{};
    // With report_part::places, frames at different addresses or lines are different nodes.
    u64 address = 0;
    source_line line;
};

struct stack_sample {
    node_id stack{};
    image_id app{};
    class_id of{};
    span_id when = no<span_id>; // if the profile keeps times
    cost value;
};

// A call of an input that has edges and no stacks.
struct call_sample {
    stack_node caller; // it has no parent
    symbol_id callee{};
    image_id app{};
    class_id of{};
    cost value;
};

// Their order does not depend on the number of threads. Samples and calls that end in a symbol that is
// filtered out are gone; the threshold does not apply.
struct stack_table {
    id_vector<node_id, stack_node> nodes;
    std::vector<stack_sample> samples;
    std::vector<call_sample> calls;

    bool has_callers() const {
        return std::ranges::any_of(
            samples, [&](const stack_sample& sample) { return nodes[sample.stack].parent != no<node_id>; });
    }
};

// The fewest symbols that make up a share of an event.
struct cover_set {
    measure_id of{};
    std::string percent; // as the user typed it
    size_t symbols = 0;
    size_t all_symbols = 0;
    u64 weight = 0;
    u64 total = 0;
};

// What a row of --by has besides an app, an image and a symbol. What is no key is `all`, `no` or empty.
struct group_values {
    i32 tgid = all;
    i32 tid = all;
    i32 cpu = all;
    string_id comm = no<string_id>;
    input_id input = no<input_id>;
    u32 window = 0;
    source_line line;
    std::string_view thread_name, process_name; // of the tid and the tgid

    i32 id(group_key key) const { return key == group_key::tid ? tid : key == group_key::tgid ? tgid : cpu; }
};

// With it, there is a class for each measure, and a row's app, image and symbol are `no` unless they are
// keys.
struct row_grouping {
    group_query by;
    std::vector<group_values> of_rows;
    // If the profile has windows, which are then one more key: what the shares in each are of.
    std::vector<id_vector<class_id, cost>> window_totals;
};

// Two classes that differ only in their events. One is `no` if it has no samples.
struct ratio_pair {
    std::string title; // the ratio's name, after the kind of core if there are several
    class_id numerator = no<class_id>;
    class_id denominator = no<class_id>;
};

// Of two events; ratio.h has its values.
struct ratio {
    std::string name; // as the user typed it
    std::vector<ratio_pair> pairs;
    id_vector<class_id, std::optional<u32>> of_class; // the pair of the same threads and cores
};

// Borrows the profile's tables and the symbol sources. Image handles are those of image_identity::same_image,
// and apps those of image_identity::same_name, so equal handles mean the same image or app.
struct report {
    const profile* source = nullptr;
    id_vector<class_id, profile_class> classes;
    id_vector<measure_id, measure> measures;
    std::vector<std::string> filters; // that chose its samples, as the user gave them
    // What shares are of: before the threshold, and after the symbol filters unless costs are inclusive.
    id_vector<class_id, cost> totals;
    id_vector<image_id, std::string> found_paths; // the recorded name if no file was found or sought
    bool has_several_apps = false;                // in any one class
    bool images_are_apps = false;                 // --merge=lib

    std::vector<row> rows;                            // all of them, in no order that matters
    std::vector<u32> shown;                           // the rows to print, in order
    std::vector<class_cost> costs;                    // of all the parts
    id_vector<symbol_id, symbol> symbols;             // none in a summary
    std::vector<std::shared_ptr<const void>> storage; // behind names that no source owns
    bool has_lines = false;                           // in its symbols, details and stacks
    bool has_inlined_frames = false;                  // --inline found some

    // The optional parts.
    std::optional<std::vector<app_summary>> summary;           // the programs, in order
    std::optional<std::vector<stretch<class_cost>>> inclusive; // by row
    std::optional<row_grouping> grouping;
    std::optional<detail_table> details;
    std::optional<call_graph> graph;
    std::optional<stack_table> stacks;
    std::optional<id_vector<symbol_id, std::string>> code;
    std::vector<cover_set> covers; // by the names of their events
    std::vector<ratio> ratios;

    std::span<const class_cost> operator[](stretch<class_cost> at) const {
        return {costs.data() + at.first, at.count};
    }
    std::span<const arc> operator[](stretch<arc> at) const {
        return graph ? std::span(graph->arcs).subspan(at.first, at.count) : std::span<const arc>();
    }

    // What an optional part has for one of `rows`: nothing, if the report lacks it.
    stretch<class_cost> inclusive_of(const row& entry) const {
        return inclusive ? (*inclusive)[number_of(entry)] : stretch<class_cost>{};
    }
    row_calls calls_of(const row& entry) const {
        return graph ? graph->of_rows[number_of(entry)] : row_calls{};
    }
    std::span<const detail> details_of(const row& entry) const {
        if (!details)
            return {};
        const stretch<detail> at = details->of_rows[number_of(entry)];
        return {details->entries.data() + at.first, at.count};
    }

    const group_values& keys_of(const row& entry) const { return grouping->of_rows[number_of(entry)]; }

    // What order, thresholds and diffs go by.
    stretch<class_cost> ranked_costs(const row& entry) const {
        return inclusive ? inclusive_of(entry) : entry.costs;
    }

    size_t number_of(const row& entry) const { return static_cast<size_t>(&entry - rows.data()); }
    const image& image_of(image_id id) const { return source->images[id]; }
    const measure& measure_of(class_id id) const { return measures[classes[id].measure]; }

    // Samples or period, whichever shares in that class go by.
    u64 weight(class_id of, const cost& value) const { return measure_of(of).weight(value); }
    u64 weight(const class_cost& entry) const { return weight(entry.of, entry.value); }
    u64 total_weight(class_id of) const { return weight(of, totals[of]); }

    cost total_of(const measure& summed) const {
        cost sum;
        for (const class_id of : summed.classes)
            sum += totals[of];
        return sum;
    }

    cost cost_in(stretch<class_cost> at, class_id of) const {
        for (const class_cost& entry : (*this)[at])
            if (entry.of >= of)
                return entry.of == of ? entry.value : cost{};
        return {};
    }
};

inline std::string frame_name(const report& built, symbol_id id) {
    return frame_name(*built.source, built.symbols[id]);
}

// The order of analyses.
inline std::vector<measure_id> measures_by_name(const report& built) {
    std::vector<measure_id> ids;
    for (const measure_id id : built.measures.ids())
        ids.push_back(id);
    std::ranges::sort(ids, {}, [&](measure_id id) { return std::string_view(built.measures[id].name); });
    return ids;
}

} // namespace opsift
