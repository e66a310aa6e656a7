// The data of a profile's page, which stacks.js, costs.js and timeline.js read.
#pragma once

#include "libpp/format/common/format.h"
#include "libpp/format/common/json_writer.h"
#include "libpp/report/page/event_costs.h"

#include <set>

namespace opsift {

// What is the same however much room there is. It borrows the report.
struct page_source {
    page_source(const report& built, workers pool);

    const report& shown;
    report_trees trees;
    line_tree whole;
    strip_list strips;
    std::vector<code_kind> kinds; // of each key
};

struct page_room {
    tree_room tree;
    size_t choices = 0;
    size_t calls = 0; // of each event
    size_t bucket_width = 1;
};

// What a page has taken of its room.
struct page_usage {
    struct section {
        size_t count = 0;
        size_t bytes = 0;
    };

    section keys, nodes, costs, calls;
    size_t lines = 0; // with their text, they take the other bytes
    size_t choices = 0;
    size_t buckets = 0;
    size_t choices_left_out = 0;
    std::set<std::string> quoted; // the files whose text it holds
};

// As members of the current object.
page_usage write_profile_data(json_writer& json, const page_source& source, const page_room& room,
                              const format_options& options);

} // namespace opsift
