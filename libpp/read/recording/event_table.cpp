#include "libpp/read/recording/event_table.h"

#include <array>
#include <bit>

namespace opsift::perf {
namespace {

// The bytes that those of `fields` take which `present` has, a word each.
size_t size_of(u64 present, u64 fields) {
    return word_size * static_cast<size_t>(std::popcount(present & fields));
}

void place_fields(attribute& event) {
    u8 at = 0;
    const auto place = [&](u64 bit) { return std::exchange(at, at + size_of(event.fields, bit)); };
    place(field::identifier);
    event.ip_at = place(field::ip);
    event.tid_at = place(field::tid);
    event.time_at = place(field::time);
    event.address_at = place(field::address);
    event.id_at = event.has(field::identifier) ? 0 : at;
    place(field::id | field::stream_id);
    event.cpu_at = place(field::cpu);
    event.period_at = place(field::period);
    event.fixed_size = at;
}

} // namespace

attribute parse_attribute(std::string_view bytes, std::endian order) {
    std::array<char, 112> whole{};
    bytes.copy(whole.data(), whole.size());
    const auto word_at = [&](size_t at) { return load<u64>(whole.data() + at, order); };
    // The flags are a C bit-field, which big-endian compilers fill from the top.
    const auto flag = [&](unsigned bit) {
        return (word_at(40) >> (order == std::endian::little ? bit : 63 - bit) & 1) != 0;
    };
    constexpr i32 linux_monotonic_clock = 1;

    attribute event{.type = load<u32>(whole.data(), order),
                    .config = word_at(8),
                    .rate = word_at(16),
                    .fields = word_at(24),
                    .read_format = word_at(32),
                    .branch_type = word_at(72),
                    .register_mask = word_at(80),
                    .stack_size = load<u32>(whole.data() + 88, order),
                    .most_frames = load<u16>(whole.data() + 108, order),
                    .is_frequency = flag(10),
                    .is_inherited = flag(1),
                    .has_trailers = flag(18),
                    .flags_execs = flag(24),
                    .excludes_user_chain = flag(22),
                    .records_switches = flag(26),
                    .has_monotonic_clock =
                        flag(25) && load<i32>(whole.data() + 92, order) == linux_monotonic_clock,
                    .is_backward = flag(27)};
    place_fields(event);
    return event;
}

counter_values counter_values_in(std::string_view body, const attribute& event, std::endian order) {
    const size_t times = size_of(event.read_format, reads::time_enabled | reads::time_running);
    const size_t stride = word_size + size_of(event.read_format, reads::id | reads::lost);
    const bool has_ids = (event.read_format & reads::id) != 0;
    if ((event.read_format & reads::group) == 0)
        return {1, event.fixed_size, stride, has_ids ? word_size + times : 0,
                event.fixed_size + times + stride};

    const size_t first_at = event.fixed_size + word_size + times;
    const u64 claimed = body.size() < first_at ? 0 : load<u64>(body.data() + event.fixed_size, order);
    const auto count = static_cast<size_t>(std::min<u64>(claimed, body.size()));
    return {count, first_at, stride, has_ids ? word_size : 0, first_at + count * stride};
}

void event_table::add(const attribute& event, std::string_view ids) {
    for (; ids.size() >= word_size; ids.remove_prefix(word_size))
        ids_.try_emplace(load<u64>(ids.data(), order_), static_cast<u32>(events_.size()));
    events_.push_back(event);
    is_timed_ = is_timed_ && event.has_trailers && event.has(field::time);
    flags_execs_ = flags_execs_ || event.flags_execs;
    has_backward_event_ = has_backward_event_ || event.is_backward;
}

trailer event_table::trailer_of(std::string_view body) const {
    if (events_.empty() || !events_.front().has_trailers)
        return {};
    const auto from_end = [&](size_t back) {
        return body.size() < back ? 0 : load<u64>(body.data() + body.size() - back, order_);
    };

    const attribute& first = events_.front();
    u32 number = 0;
    if (first.has(field::identifier))
        number = event_of_id(from_end(word_size));
    else if (first.has(field::id))
        number = event_of_id(from_end(size_of(first.fields, field::id | field::stream_id | field::cpu)));
    number = number == no_event ? 0 : number;

    const attribute& event = events_[number];
    constexpr u64 from_time = field::time | field::id | field::stream_id | field::cpu | field::identifier;
    return {number, event.has(field::time) ? from_end(size_of(event.fields, from_time)) : 0,
            size_of(event.fields, field::tid | from_time)};
}

} // namespace opsift::perf
