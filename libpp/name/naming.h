// Gives each sampled place and each frame its symbol. Each binary is asked once for each stretch of offsets.
#pragma once

#include "libpp/arrange/image_identity.h"
#include "libpp/model/frame_offset.h"
#include "libpp/report/report.h"

namespace opsift {

// Where a cell or a frame is, as reports show it.
struct shown_place {
    u64 address = 0;
    const named_place* given = nullptr; // if the input named it
};

struct naming {
    // Only those that are sampled or on a stack, in an order that depends on content alone: by image, and
    // within a binary as it numbers them. Their printed names and lines are not filled in.
    id_vector<symbol_id, symbol> symbols;
    std::vector<symbol_id> of_cells;                   // slice after slice
    std::vector<size_t> first_cells;                   // of each slice, and the end
    id_vector<stack_id, symbol_id> of_frames;          // `no` for a frame that no cell leads to
    id_vector<image_id, const symbol_source*> sources; // null where the input has the names
    std::vector<const named_place*> first_places;      // by symbol; null unless the input alone named it

    std::span<const symbol_id> of_slice(size_t index) const {
        return std::span(of_cells).subspan(first_cells[index], first_cells[index + 1] - first_cells[index]);
    }

    shown_place place_of(const profile& samples, image_id where, u64 offset) const {
        if (sources[where] == nullptr)
            return {samples.names[offset].address, &samples.names[offset]};
        // Without symbols the offset is shown as it is, only to match OProfile.
        return {sources[where]->symbol_count() == 0 ? offset : sources[where]->address_of(offset)};
    }
};

inline source_line line_of(const profile& samples, const named_place& given) {
    return given.file == string_id::empty
               ? source_line{}
               : source_line{&samples.strings[given.file], static_cast<u32>(given.line)};
}

naming name_places(const profile& samples, const image_identity& identity, symbol_finder& files,
                   workers pool);

} // namespace opsift
