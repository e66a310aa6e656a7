// Fills a profile, interning its tables and adding up equal cells, so that memory follows what is distinct.
// One thread a builder: a parallel reader gives each thread its own and absorbs the results.
#pragma once

#include "libpp/model/profile.h"

#include <memory>
#include <span>

namespace opsift {

// Names the slice that cells are added to, so that a key is looked up once for many cells.
enum class slice_id : u32 {};

class profile_builder {
public:
    profile_builder();
    profile_builder(profile_builder&&) noexcept;
    profile_builder& operator=(profile_builder&&) noexcept;
    ~profile_builder();

    // Each returns the handle of an equal entry if there is one.
    string_id add_string(std::string_view text);
    event_id add_event(const event& entry);
    counter_id add_counter(const counter& entry);
    image_id add_image(const image& entry);
    u64 add_name(const named_place& entry); // the offset to use in an image with addressing::named
    stack_id add_frame(const frame& entry);
    slice_id add_slice(const slice_key& key, counter_id counted = no<counter_id>);

    // A cell that says when it was stays apart.
    void add_cell(slice_id target, const cell& entry);
    // The same for about so many, whose cache misses then overlap.
    static constexpr size_t cells_a_batch = 32;
    void add_cells(std::span<const std::pair<slice_id, cell>> batch);

    // The edges of one slice. Those that are known already add up.
    void add_edges(edge_slice part);

    // Adds everything in `other` but its list of inputs; slices keep their input handle.
    void absorb(const profile& other);

    // What has been built so far. A reader may fill in its input, set facts about events, and append
    // whole slices whose cells it has added up itself.
    profile& current();

    profile finish() &&;

private:
    struct state;
    std::unique_ptr<state> state_;
};

} // namespace opsift
