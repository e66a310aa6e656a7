// Where each row goes in the XML report, and the numbers by which its elements refer to each other.
#pragma once

#include "libpp/report/report.h"

namespace opsift {

// The classes of one thread, which are consecutive, or all of them.
struct class_range {
    class_id first{};
    class_id end{};

    std::span<const class_cost> select(std::span<const class_cost> costs) const;
};

// A `symbol` element.
struct xml_symbol {
    u32 row = 0;
    stretch<class_cost> costs; // those of its thread
    u32 first_detail = 0;      // the numbers of its `detaildata` elements
    u32 detail_count = 0;
};

// The symbols of one app and image.
struct xml_module {
    image_id image{};
    bool is_own = false; // its symbols stand directly in the `binary`
    stretch<xml_symbol> symbols;
    std::vector<class_cost> counts;
};

// A `binary` or a `thread`.
struct xml_branch {
    image_id app{};
    class_range classes;
    std::vector<xml_symbol> symbols;
    std::vector<xml_module> modules;
    std::vector<class_cost> counts; // of a thread
};

struct xml_tree {
    struct place {
        const xml_branch* branch;
        const xml_symbol* element;
    };

    bool has_threads = false;
    std::vector<xml_branch> branches;
    id_vector<symbol_id, u32> ids;
    std::vector<symbol_id> by_id;
    std::vector<symbol_id> listed;          // in the order of the symbol table
    std::vector<std::vector<place>> places; // with details: by id, in document order
};

xml_tree lay_out_tree(const report& built, workers pool);

} // namespace opsift
