// A finished report: named, filtered, totalled and sorted. Formats only print it.
#pragma once

#include "libpp/arrange/measure.h"
#include "libpp/model/profile.h"
#include "libpp/model/symbols.h"

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

enum class symbol_id : u32 {};
enum class node_id : u32 {};

enum class symbol_kind : u8 {
    named,
    uncovered,   // what is left of an image that has symbols, or that the input did not name
    whole_image, // symbols were sought, and the image has none
};

struct symbol {
    std::string_view raw_name; // as in the binary or the input; no_symbols unless kind is named
    std::string_view name;     // as --demangle prints it
    u64 address = 0;
    u64 size = 0;
    source_line start; // with report_needs::lines
    image_id image{};
    symbol_kind kind = symbol_kind::named;
    // Where it came from, for its code, lines and inlined calls. Null if the input named it.
    u32 source_index = 0;
    const symbol_source* source = nullptr;
};

// A stretch of one of the report's flat vectors.
template <class T>
struct run {
    u32 first = 0;
    u32 count = 0;
};

// Runs of these are sparse: in class order, with no entry for a class that has nothing.
struct class_cost {
    cost value;
    class_id of{};
};

// One sampled address of a row; for places that the input named, one address and line.
struct detail {
    u64 address = 0;
    source_line line; // with report_needs::lines
    run<class_cost> costs;
};

// A caller or callee of a row.
struct arc {
    u32 row = 0;          // the other end, in report::rows
    bool is_self = false; // the "[self]" line among the callees
    run<class_cost> costs;
};

// Samples of one symbol, or in a summary of one image, while one program was running.
struct row {
    image_id app{};
    image_id image{};
    symbol_id symbol = no<symbol_id>;
    run<class_cost> costs;
    run<class_cost> inclusive; // with report_needs::inclusive
    run<detail> details;       // with report_needs::details; by rising address
    run<arc> callers;          // with report_needs::graph; as they are printed
    run<arc> callees;
    run<class_cost> callers_total; // before the threshold
    run<class_cost> callees_total;
};

// In a summary, a program and its images.
struct app_summary {
    image_id app{};
    run<class_cost> costs;
    std::vector<u32> rows;
};

// A stack of symbols: its innermost frame, and the stack that called it. Parents come first.
struct stack_node {
    node_id parent = no<node_id>;
    symbol_id symbol{};
    // With report_needs::places, frames at different addresses or lines are different nodes.
    u64 address = 0;
    source_line line;
};

struct stack_sample {
    node_id stack{};
    image_id app{};
    class_id of{};
    bool is_arc = false; // a call of two frames from an input without stacks; it adds to no self count
    cost value;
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

// What a format wants built.
struct report_needs {
    bool symbols = false; // rows are symbols, not images
    bool lines = false;
    bool details = false;
    bool code = false;
    bool graph = false;
    bool inclusive = false;
    bool stacks = false;
    bool places = false;  // in stacks; implies lines
    bool inlined = false; // frames that the input marks as inlined stay, even as the innermost
    // Classes go by thread first, and rows by app and image, so that each is one stretch of a tree.
    bool nested = false;
};

// Borrows the profile's tables and the symbol sources. Image handles are those of image_identity::same_image,
// and apps those of image_identity::same_name, so equal handles mean the same image or app.
struct report {
    const profile* source = nullptr;
    report_needs has;
    id_vector<class_id, profile_class> classes;
    id_vector<measure_id, measure> measures;
    std::vector<std::string> filters; // that chose its samples, as the user gave them
    // What shares are of: before the threshold, and after the symbol filters unless costs are inclusive.
    id_vector<class_id, cost> totals;
    id_vector<image_id, std::string> found_paths; // the recorded name if no file was found or sought
    bool has_several_apps = false;                // in any one class
    bool images_are_apps = false;                 // --merge=lib

    id_vector<symbol_id, symbol> symbols;
    std::vector<row> rows;         // all of them, in no order that matters
    std::vector<u32> shown;        // the rows to print, in order
    std::vector<app_summary> apps; // a summary's programs, in order
    std::vector<cover_set> covers; // if they were asked for, by the names of their events
    std::vector<class_cost> costs;
    std::vector<detail> details;
    std::vector<arc> arcs;
    id_vector<symbol_id, std::string> code; // with report_needs::code

    // With report_needs::stacks. Their order does not depend on the number of threads. Samples whose
    // innermost symbol is filtered out are gone; the threshold does not apply.
    id_vector<node_id, stack_node> nodes;
    std::vector<stack_sample> stacks;

    std::vector<std::shared_ptr<const void>> storage; // behind names that no source owns

    std::span<const class_cost> operator[](run<class_cost> at) const {
        return {costs.data() + at.first, at.count};
    }
    std::span<const detail> operator[](run<detail> at) const { return {details.data() + at.first, at.count}; }
    std::span<const arc> operator[](run<arc> at) const { return {arcs.data() + at.first, at.count}; }

    const image& image_of(image_id id) const { return source->images[id]; }
    const measure& measure_of(class_id id) const { return measures[classes[id].measure]; }

    // Samples or period, whichever shares in that class go by.
    u64 weight(class_id of, const cost& value) const { return measure_of(of).weight(value); }
    u64 weight(const class_cost& entry) const { return weight(entry.of, entry.value); }

    cost total_of(const measure& summed) const {
        cost sum;
        for (const class_id of : summed.classes)
            sum += totals[of];
        return sum;
    }

    // Whether any sample has a caller. Arcs do not count.
    bool has_callers() const {
        return std::ranges::any_of(stacks, [&](const stack_sample& sample) {
            return !sample.is_arc && nodes[sample.stack].parent != no<node_id>;
        });
    }

    cost cost_in(run<class_cost> at, class_id of) const {
        for (const class_cost& entry : (*this)[at])
            if (entry.of >= of)
                return entry.of == of ? entry.value : cost{};
        return {};
    }
};

// The order of analyses.
inline std::vector<measure_id> measures_by_name(const report& built) {
    std::vector<measure_id> ids;
    for (const measure_id id : built.measures.ids())
        ids.push_back(id);
    std::ranges::sort(ids, {}, [&](measure_id id) { return std::string_view(built.measures[id].name); });
    return ids;
}

} // namespace opsift
