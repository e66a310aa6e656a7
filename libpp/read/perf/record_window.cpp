#include "libpp/read/perf/record_window.h"

#include "libpp/read/perf/record_stream.h"
#include "libpp/read/perf/sample_tail.h"

#include <fcntl.h>
#include <sys/uio.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace opsift::perf {
namespace {

// Copying this much takes as long as asking the system for less.
constexpr size_t least_skipped = 4096;
// It holds what most samples have before their stack.
constexpr size_t least_read = 320;

size_t largest_stack(const event_table& events) {
    size_t largest = 0;
    for (u32 event = 0; event < events.size(); ++event)
        if (events[event].has(field::user_stack))
            largest = std::max<size_t>(largest, events[event].stack_size);
    return std::min(largest, largest_record);
}

bool is_likely_header(const char* header, std::endian order) {
    constexpr u32 room_for_types = 96;
    const size_t size = record_size_at(header, order);
    return load<u32>(header, order) - 1 < room_for_types && size >= record_header_size && size % 4 == 0;
}

// The size of the bytes if there is none.
size_t guess_first_record(std::string_view bytes, std::endian order) {
    constexpr int least_headers = 2;
    constexpr int enough_headers = 6;
    for (size_t first = 0; first + record_header_size <= bytes.size(); first += word_size) {
        int headers = 0;
        size_t at = first;
        for (; at + record_header_size <= bytes.size() && is_likely_header(&bytes[at], order); ++headers) {
            if (headers == enough_headers)
                return first;
            at += record_size_at(&bytes[at], order);
        }
        if (at + record_header_size > bytes.size() && headers >= least_headers)
            return first;
    }
    return bytes.size();
}

// Reads that skip would keep the system from reading ahead. It takes advice only in small pieces, and looks
// at each page even if it has them all.
void read_ahead(const regular_file& file, u64 begin, u64 end) {
    char byte = 0;
    const iovec middle{&byte, 1};
    if (::preadv2(file.fd(), &middle, 1, static_cast<off_t>(std::midpoint(begin, end)), RWF_NOWAIT) == 1)
        return;
    constexpr u64 piece = u64{256} << 10;
    for (u64 at = begin; at < end; at += piece)
        ::posix_fadvise(file.fd(), static_cast<off_t>(at), piece, POSIX_FADV_WILLNEED);
}

} // namespace

// The byte at offset N of the block, from `at_` on, is the one at `origin_` + N of the file.
class window_reader::filler {
public:
    filler(const window_reader& reader, u64 origin, record_block& block)
        : reader_(reader), events_(reader.events_), block_(block), bytes_(block.bytes.get()),
          origin_(origin) {}

    window_result read(const record_window& window) {
        const std::endian order = events_.order();
        read_up_to(reader_.drops_stacks_ ? 2 * largest_stack(events_) + least_skipped
                                         : static_cast<size_t>(window.end - window.begin) + least_read);
        at_ = window.starts_with_record ? 0 : guess_first_record({bytes_, filled_}, order);
        block_.begin = at_;
        block_.unread_stacks.clear();
        window_result found{.begin = origin_ + at_};
        surveyor survey(events_, block_);
        while (origin_ + at_ < window.end) {
            const size_t size = take_record(order);
            if (size == 0) [[unlikely]] {
                found.is_last = true;
                break;
            }
            survey.add(at_);
            at_ += size;
        }
        survey.end_round();
        block_.end = at_;
        found.end = origin_ + at_;
        return found;
    }

private:
    // Brings the next record into the block, and returns its size there. 0 if it is no plain and whole one.
    size_t take_record(std::endian order) {
        if (!has(record_header_size)) [[unlikely]]
            return 0;
        const size_t size = record_size_at(bytes_ + at_, order);
        const auto type = static_cast<record_type>(load<u32>(bytes_ + at_, order));
        if (size < record_header_size || is_wrapper(type)) [[unlikely]]
            return 0;
        if (reader_.drops_stacks_ && size >= least_skipped && type == record_type::sample) [[unlikely]]
            return take_without_stack(size);
        return has(size) ? size : 0;
    }

    size_t take_without_stack(size_t size) {
        if (size > reader_.limit_ - origin_ - at_)
            return 0;
        has(std::min(size, head_size_));
        std::optional<size_t> kept = size_without_stack(size);
        for (size_t head = 2 * head_size_; !kept && head / 2 < size && has(std::min(head, size)); head *= 2)
            kept = size_without_stack(size);
        if (!kept)
            return size;

        char* const start = bytes_ + at_;
        const size_t beyond = filled_ - std::min(filled_, at_ + size);
        std::memmove(start + *kept, start + size, beyond);
        const auto copied = static_cast<u32>(load<u64>(start + *kept - word_size, events_.order()));
        if (copied != 0)
            block_.unread_stacks.push_back({static_cast<u32>(at_), copied, origin_ + at_ + *kept});
        std::memset(start + *kept - word_size, 0, word_size);
        const auto short_size = static_cast<u16>(*kept);
        const u16 stored = events_.order() == std::endian::native ? short_size : swap_bytes(short_size);
        std::memcpy(start + record_header_size - sizeof stored, &stored, sizeof stored);
        filled_ = at_ + *kept + beyond;
        origin_ += size - *kept;
        head_size_ = std::max(head_size_, *kept);
        ahead_ = head_size_;
        return *kept;
    }

    // Up to and with the size of its stack. Nothing if it has none, is damaged, or has not been read so far.
    std::optional<size_t> size_without_stack(size_t size) const {
        const std::string_view body(bytes_ + at_ + record_header_size,
                                    std::min(size, filled_ - at_) - record_header_size);
        const u32 number = events_.event_of_sample(body);
        if (number == no_event || !events_[number].has(field::user_stack))
            return std::nullopt;
        const attribute& event = events_[number];
        try {
            byte_cursor in(body, events_.order(), {});
            in.skip(event.has(field::read) ? counter_values_in(body, event, events_.order()).end
                                           : event.fixed_size);
            read_up_to_stack(in, event);
            const u64 copied = in.read<u64>();
            const size_t kept = record_header_size + in.position();
            // The size of the part that is in use follows it.
            return copied < size && kept + copied + word_size <= size ? std::optional(kept) : std::nullopt;
        } catch (const too_short&) {
            return std::nullopt;
        }
    }

    // Whether so many bytes from `at_` on are there, once they have been read if need be.
    bool has(size_t count) {
        if (at_ + count > filled_) [[unlikely]] {
            read_up_to(std::max(at_ + count, filled_ + ahead_));
            ahead_ = std::min(2 * ahead_, largest_record);
        }
        return at_ + count <= filled_;
    }

    void read_up_to(size_t end) {
        const u64 from = origin_ + filled_;
        const auto count = static_cast<size_t>(std::min<u64>(end - filled_, reader_.limit_ - from));
        reader_.file_->read_all_at(from, {bytes_ + filled_, count});
        filled_ += count;
    }

    const window_reader& reader_;
    const event_table& events_;
    record_block& block_;
    char* bytes_;
    u64 origin_;
    size_t at_ = 0;
    size_t filled_ = 0;
    size_t ahead_ = least_read;
    size_t head_size_ = least_read; // the most that a sample has had before its stack
};

window_reader::window_reader(std::shared_ptr<const regular_file> file, u64 limit, const event_table& events,
                             bool drops_stacks)
    : file_(std::move(file)), limit_(limit), events_(events), drops_stacks_(drops_stacks) {}

bool window_reader::has_large_stacks(const event_table& events) {
    return largest_stack(events) >= least_skipped;
}

size_t window_reader::window_size(bool drops_stacks) {
    return drops_stacks ? record_block::most_room / 2 : record_block::usual_size;
}

window_result window_reader::read(const record_window& window, record_block& block) const {
    if (drops_stacks_)
        read_ahead(*file_, window.begin, std::min(window.end, limit_));
    return filler(*this, window.begin, block).read(window);
}

} // namespace opsift::perf
