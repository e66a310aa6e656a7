#include "libpp/read/script/frame_table.h"

namespace opsift::script {

slice_key key_of(const sample_line& fields, named_builder& built, axes kept) {
    return {.event = built.event_named(fields.event),
            .tgid = fields.tgid,
            .tid = fields.tid,
            .cpu = fields.cpu,
            .comm = kept.comm && !fields.comm.empty() ? built.string_of(fields.comm) : no<string_id>,
            .app = built.image_named(fields.comm)};
}

place frame_table::place_of(const location& found) {
    return built_.place_in(built_.image_named(found.image), found.symbol,
                           {found.address, found.file, found.line});
}

frame_table::leaf frame_table::leaf_of(std::string_view printed) {
    return leaves_.get(text::digest_of(printed), [&] {
        const location found = parse_location(printed);
        return leaf{place_of(found), found.has_symbol, found.is_inlined};
    });
}

std::optional<place> frame_table::place_with_symbol(std::string_view printed) {
    const leaf found = leaf_of(printed);
    return found.has_symbol ? std::optional(found.named) : std::nullopt;
}

// Inlined frames share their address with the function that holds them, which comes last. Leaves the callers
// in `frames`.
place frame_table::holder_of(std::span<const std::string_view>& frames) {
    const location innermost = parse_location(frames.front());
    location holder = innermost;
    size_t depth = 0;
    for (; holder.is_inlined && depth + 1 < frames.size(); ++depth) {
        const location next = parse_location(frames[depth + 1]);
        if (next.address != holder.address)
            break;
        holder = next;
    }
    location owner = request_.wants_inlined ? innermost : holder;
    owner.image = holder.image;
    owner.file = innermost.file;
    owner.line = innermost.line;
    frames = frames.subspan(request_.wants_inlined ? 1 : depth + 1);
    return place_of(owner);
}

frame_table::chain frame_table::chain_of(std::span<const std::string_view> frames) {
    const leaf innermost = leaf_of(frames.front());
    chain found{innermost.named};
    if (innermost.is_inlined)
        found.leaf = holder_of(frames);
    else
        frames = frames.subspan(1);
    if (request_.wants_stacks && !frames.empty()) {
        const std::string_view whole(frames.front().data(), frames.back().data() + frames.back().size());
        found.callers = stacks_.get(text::digest_of(whole), [&] { return stack_of(frames); });
    }
    return found;
}

stack_id frame_table::stack_of(std::span<const std::string_view> callers) {
    digests_.clear();
    for (const std::string_view frame : callers)
        callers_.prefetch(digests_.emplace_back(text::digest_of(frame)));

    stack_id stack = no<stack_id>;
    caller outer;
    for (size_t depth = callers.size(); depth-- > 0;) {
        caller current = callers_.get(digests_[depth], [&] {
            // A caller's address is left out of its place: there is no binary to look it up in, and stacks
            // that differ in nothing else are then one.
            location found = parse_location(callers[depth]);
            const u64 address = std::exchange(found.address, 0);
            return caller{address, place_of(found), found.is_inlined};
        });
        if (current.is_inlined && stack != no<stack_id> && current.address == outer.address)
            current.named.image = outer.named.image;
        stack = built_.push(stack, current.named);
        outer = current;
    }
    return stack;
}

} // namespace opsift::script
