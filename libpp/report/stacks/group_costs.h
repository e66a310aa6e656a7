// Costs by any combination of keys. A group is one combination of their values.
#pragma once

#include "libpp/report/query.h"
#include "libpp/report/report.h"

#include <functional>

namespace opsift {

// Which values count as one. Where a member is empty, each value is only itself.
struct group_pairing {
    id_vector<symbol_id, symbol_id> same_symbol; // `no` for a symbol that -i or -e leaves out
    id_vector<image_id, image_id> same_image;    // for apps too
    std::function<std::string(std::string_view path)> file_identity;
};

// What is no key is `no` or null. So is a line that is not known.
struct group {
    class_id of = no<class_id>; // one that has its thread, CPU and input, whichever of those are keys
    image_id app = no<image_id>;
    image_id image = no<image_id>;
    symbol_id symbol = no<symbol_id>;
    source_line line; // its number is 0 unless lines are a key
};

struct group_cost {
    u32 group = 0;
    class_id of{};
    cost self;
    cost inclusive; // once a sample, if it was asked for
};

struct group_table {
    std::vector<group> groups;
    std::vector<group_cost> costs; // by group and class
};

// `built` needs classes that keep the axes among the keys, and the parts that grouped_by() asks for. Its
// threshold does not apply.
group_table cost_groups(const report& built, const group_query& by, const group_pairing& pairing,
                        workers pool);

// `asked`, with the parts and the classes from which its rows are to be grouped.
query grouped_by(query asked, group_query by);

} // namespace opsift
