// Turns the frames of samples, as text, into places and stacks. One thread a table.
#pragma once

#include "libpp/read/common/named_builder.h"
#include "libpp/read/printed/location.h"
#include "libpp/read/printed/sample_line.h"
#include "libpp/read/text/digest.h"

#include <span>
#include <string_view>

namespace opsift::script {

// The key of a sample, but for its image. The comm is the app.
slice_key key_of(const sample_line& fields, named_builder& built, axes kept);

class frame_table {
public:
    struct chain {
        place leaf;
        stack_id callers = no<stack_id>;
    };

    // Borrows both.
    frame_table(named_builder& built, const read_request& request) : built_(built), request_(request) {}

    place place_of(const location& found);

    // The place of a sample that has no call chain. Nothing if it was printed without a symbol.
    std::optional<place> place_with_symbol(std::string_view printed);

    // `frames` are innermost first and parts of one text, and there is at least one.
    chain chain_of(std::span<const std::string_view> frames);

private:
    struct caller {
        u64 address = 0;
        place named;
        bool is_inlined = false;
    };

    struct leaf {
        place named;
        bool has_symbol = false;
        bool is_inlined = false;
    };

    leaf leaf_of(std::string_view printed);
    place holder_of(std::span<const std::string_view>& frames);
    stack_id stack_of(std::span<const std::string_view> callers);

    named_builder& built_;
    const read_request& request_;
    text::digest_memo<leaf> leaves_;
    text::digest_memo<caller> callers_;
    text::digest_memo<stack_id> stacks_;
    std::vector<text::digest> digests_;
};

} // namespace opsift::script
