// The functions and inlined calls at the addresses of a report's frames, with their declarations.
#pragma once

#include "libpp/model/code_map.h"
#include "libpp/report/report.h"

namespace opsift {

// Borrows a report with places.
class frame_scopes {
public:
    frame_scopes(const report& built, workers pool);

    // Null without debug information.
    const code_scope* innermost(const stack_node& node) const;
    // Of the function that the node's symbol stands for; 0 if it is not known.
    u32 declaration_line(const stack_node& node) const;

private:
    const report& built_;
    id_vector<image_id, code_map> maps_;
};

} // namespace opsift
