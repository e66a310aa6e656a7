// A profile whose every place has its symbol. It is made once, never changes, and answers any number of
// queries.
#pragma once

#include "libpp/arrange/image_identity.h"
#include "libpp/model/frame_offset.h"
#include "libpp/name/symbol_list.h"

#include <memory>
#include <span>

namespace opsift {

// A line that is known without asking a binary: the input gave it, or it is that of an inlined call.
enum class line_id : u32 {};

// Where a cell or a frame is, as reports show it.
struct shown_place {
    u64 address = 0;
    line_id line = no<line_id>;
};

// A place with its symbol, as a step of a stack that is being put together.
struct named_frame {
    frame at;
    symbol_id symbol{};
    line_id line = no<line_id>; // only that of an inlined call
};

struct named_cell {
    named_frame leaf;
    cost value;
    span_id when = no<span_id>;
};

// Samples and the symbols of their cells and frames. The slices and frames are the profile's own, unless
// inlined calls have added frames or a filter has left samples out. It can be moved, but not copied.
class named_samples {
public:
    std::span<const slice> slices;
    std::span<const frame> frames;
    std::vector<symbol_id> of_cells;          // slice after slice
    std::vector<size_t> first_cells{0};       // of each slice, and the end
    id_vector<stack_id, symbol_id> of_frames; // `no` for a frame that no cell leads to

    std::span<const symbol_id> of_slice(size_t index) const {
        return std::span(of_cells).subspan(first_cells[index], first_cells[index + 1] - first_cells[index]);
    }

    named_frame frame_at(stack_id id) const {
        return {frames[index_of(id)], of_frames[id], frame_lines_.empty() ? no<line_id> : frame_lines_[id]};
    }

    named_frame cell_at(size_t index, size_t at) const {
        const cell& entry = slices[index].cells[at];
        const size_t number = first_cells[index] + at;
        return {{entry.offset, slices[index].key.image, entry.callers},
                of_cells[number],
                cell_lines_.empty() ? no<line_id> : cell_lines_[number]};
    }

    // These put other samples together. A frame's parent must have been added before it.
    stack_id add_frame(const named_frame& entry);
    // Sorts the leaves by image, and adds a slice like `like` for each image. Their offsets are taken as they
    // are.
    void add_slices(const slice& like, std::span<named_cell> leaves);
    // Takes the symbol from each frame that no cell leads to.
    void drop_unused_frames();

private:
    struct own_tables {
        std::vector<slice> slices;
        std::vector<frame> frames;
    };

    std::unique_ptr<own_tables> own_ = std::make_unique<own_tables>();
    id_vector<stack_id, line_id> frame_lines_;
    std::vector<line_id> cell_lines_;
};

struct named_edge {
    u32 slice = 0; // in profile::edges
    symbol_id caller{};
    symbol_id callee{};
    shown_place site; // in the caller
    cost value;
};

// It borrows the symbol sources of `files`.
struct named_profile {
    std::unique_ptr<const profile> source;
    symbol_finder* files = nullptr;
    image_identity identity;
    named_samples samples;
    // The rest is empty if no names were asked for.
    std::vector<named_edge> edges;
    symbol_list symbols;
    id_vector<image_id, const symbol_source*> sources; // null where the input has the names
    std::vector<source_line> inlined_lines;            // as line_id counts, they follow profile::names
    named_frame hidden; // stands for a stack of which a filter has left nothing

    shown_place place_of(const named_frame& entry) const {
        const u64 offset = offset_to_name(*source, entry.at);
        const symbol_source* binary = sources[entry.at.image];
        if (binary == nullptr)
            return {source->names[offset].address, static_cast<line_id>(offset)};
        // Without symbols the offset is shown as it is, only to match OProfile.
        const bool is_as_it_is = entry.line == no<line_id> && binary->symbol_count() == 0;
        return {is_as_it_is ? offset : binary->address_of(offset), entry.line};
    }

    source_line line_of(line_id id) const;
};

enum class naming_depth {
    images, // all that a summary needs: no binary is opened
    symbols,
    inlined_leaves, // a sample belongs to the innermost inlined function
    inlined_stacks, // and each inlined call is a frame
};

// Each binary is opened once, and asked once for each stretch of offsets.
named_profile name_profile(profile samples, naming_depth depth, symbol_finder& files, workers pool);

} // namespace opsift
