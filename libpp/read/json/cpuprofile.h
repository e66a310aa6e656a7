// V8's .cpuprofile, as Node, Deno, Bun and Chrome write it: a tree of nodes, the node of each sample, and the
// time since the sample before.
#pragma once

#include "libpp/read/json/document.h"
#include "libpp/read/json/sample_tree.h"

#include <span>
#include <vector>

namespace opsift::json {

class cpuprofile {
public:
    // Borrows the tree.
    explicit cpuprofile(sample_tree& tree) : tree_(tree) {}

    // The members of the document, which fill this object as they are read.
    std::vector<shape> members();
    // Whether what has been read so far is of this format.
    bool is_there() const { return !nodes_.empty() || has_deltas_; }

    profile finish() &&;

private:
    static constexpr u32 none = ~u32{0};

    struct node {
        u32 id = 0;
        u32 parent = none; // an id while the file is read, and then an index
        script_place start;
        u32 hits = 0;
        u32 ticks_end = 0;
        u32 children_end = 0;
    };

    shape node_shape();
    string_id file_of(std::string_view url);
    void index_nodes();
    u32 find_node(u32 id) const;
    void link_nodes();
    void add_calls();
    call_id add_call(u32 index, call_id caller);
    std::span<line_ticks> ticks_of(u32 index);
    input add_samples();
    void write_excerpt(output& out);
    void write_node(output& out, u32 index, bool is_selected);

    sample_tree& tree_;
    std::vector<node> nodes_;
    std::vector<line_ticks> ticks_;
    std::vector<u32> children_;
    number_list samples_;
    number_list deltas_;
    bool has_deltas_ = false;
    double start_time_ = 0; // microseconds
    double end_time_ = 0;

    node next_;
    line_ticks next_ticks_;
    hash_map<u32, u32> indexes_; // by id; empty if the ids count up from 1
    std::vector<call_id> calls_; // of each node; none for (idle)
};

} // namespace opsift::json
