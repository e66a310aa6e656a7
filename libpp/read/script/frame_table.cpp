#include "libpp/read/script/frame_table.h"

namespace opsift::script {
namespace {

// Code without frame pointers yields no end of different frames, so what is remembered has a bound.
constexpr size_t most_text_bytes = size_t{32} << 20;

} // namespace

slice_key key_of(const sample_line& fields, named_builder& built, axes kept) {
    return {.event = built.event_named(fields.event),
            .tgid = fields.tgid,
            .tid = fields.tid,
            .cpu = fields.cpu,
            .comm =
                kept.comm && !fields.comm.empty() ? built.tables().add_string(fields.comm) : no<string_id>,
            .app = built.image_named(fields.comm)};
}

place frame_table::place_of(const location& found) {
    return built_.place_in(built_.image_named(found.image), found.symbol,
                           {found.address, found.file, found.line});
}

frame_table::chain frame_table::chain_of(std::span<const std::string_view> frames) {
    // Inlined frames share their address with the function that holds them, which comes last.
    const location innermost = parse_location(frames.front());
    location holder = innermost;
    size_t depth = 0;
    for (; holder.is_inlined && depth + 1 < frames.size(); ++depth) {
        const location next = parse_location(frames[depth + 1]);
        if (next.address != holder.address)
            break;
        holder = next;
    }
    location leaf = request_.wants_inlined ? innermost : holder;
    leaf.image = holder.image;
    leaf.file = innermost.file;
    leaf.line = innermost.line;
    const size_t first_caller = request_.wants_inlined ? 1 : depth + 1;
    return {place_of(leaf), request_.wants_stacks ? stack_of(frames.subspan(first_caller)) : no<stack_id>};
}

// A caller's address is left out of its place: there is no binary to look it up in, and stacks that differ
// in nothing else are then one.
frame_table::caller frame_table::caller_of(std::string_view frame) {
    if (const auto known = callers_.find(frame); known != callers_.end())
        return known->second;
    if (text_bytes_ > most_text_bytes) {
        callers_.clear();
        texts_ = {};
        text_bytes_ = 0;
    }
    location found = parse_location(frame);
    const u64 address = std::exchange(found.address, 0);
    text_bytes_ += frame.size() + sizeof(caller);
    return callers_[texts_.keep(frame)] = {address, place_of(found), found.is_inlined};
}

stack_id frame_table::stack_of(std::span<const std::string_view> callers) {
    stack_id stack = no<stack_id>;
    caller outer;
    for (size_t depth = callers.size(); depth-- > 0;) {
        caller current = caller_of(callers[depth]);
        if (current.is_inlined && stack != no<stack_id> && current.address == outer.address)
            current.named.image = outer.named.image;
        stack = built_.push(stack, current.named);
        outer = current;
    }
    return stack;
}

} // namespace opsift::script
