// A report's samples, regrouped by source file and line.
#pragma once

#include "libpp/image/find/source_catalog.h"
#include "libpp/report/report.h"

#include <string>
#include <string_view>
#include <vector>

namespace opsift {

struct line_cost {
    u32 line = 0;
    class_id of{};
    cost value;
};

struct symbol_start {
    u32 line = 0;
    const row* entry = nullptr;
};

// Borrows from the report.
struct source_file {
    std::string_view name;                // as in the debug information
    std::string path;                     // where it was found, or else the name
    std::vector<source_mention> mentions; // what binaries say of it
    std::vector<line_cost> lines;         // by line and column, each pair once
    std::vector<symbol_start> symbols;    // by line, image and address
    std::vector<class_cost> total;        // by column
    double best_share = 0;                // from 0 to 1, in the column where it is largest
};

// `samples` needs symbols, lines and details, and places if it has inclusive costs. With `charges_caller`,
// inlined code counts for the line that called it in the function that it ended up in. The files have no path
// yet, and come by falling share.
std::vector<source_file> group_by_source(const report& samples, bool charges_caller, workers pool);

// Makes one file of those that have the same path, as "src/./a.h" and "src/a.h" do.
void merge_same_paths(const report& samples, std::vector<source_file>& files);

// Whether any of the report's images has line information, even if none of its samples has.
bool has_line_information(const report& samples);

} // namespace opsift
