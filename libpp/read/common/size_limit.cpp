#include "libpp/read/common/size_limit.h"

#include "libutil++/error.h"

namespace opsift {
namespace {

constexpr u64 entries_of_any_input = u64{1} << 22;
constexpr u64 entries_a_byte = 4;
constexpr u64 assumed_pipe_size = u64{64} << 20;

} // namespace

std::string too_deep_reason() {
    return fmt::format("a stack has more than the limit of {} frames", deepest_stack);
}

u64 entries_allowed(std::optional<u64> stored_size) {
    return entries_of_any_input + entries_a_byte * stored_size.value_or(assumed_pipe_size);
}

void size_limit::check(u64 entries) const {
    if (entries > most_entries_)
        fail("{}: it holds more than the limit of {} frames, places and names for an input of its size\n"
             "The limit is higher for a file that is not compressed.",
             input_name_, most_entries_);
}

} // namespace opsift
