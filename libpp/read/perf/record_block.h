// Whole records in a buffer: the unit of work in reading perf.data.
#pragma once

#include "libpp/read/recording/event_table.h"
#include "libpp/read/recording/process/records.h"

#include <memory>
#include <tuple>
#include <vector>

namespace opsift::perf {

// A sample's copy of the stack that was left in the file. The size of the part that is in use follows it
// there.
struct unread_stack {
    u32 record_at = 0; // in the block
    u32 size = 0;
    u64 offset = 0;
};

struct record_block {
    // Small enough to stay in a core's cache; twice the largest record.
    static constexpr size_t usual_size = size_t{128} << 10;
    static constexpr size_t most_room = size_t{2} << 20;

    explicit record_block(size_t room) : bytes(std::make_unique_for_overwrite<char[]>(room)) {}

    std::unique_ptr<char[]> bytes;
    size_t begin = 0;
    size_t end = 0;
    std::vector<unread_stack> unread_stacks;
    int filled_on = -1; // a CPU, whose cache may still have it

    // The surveyor's: where the records are that the scanner must see, as long as there are that many events.
    std::vector<u32> notable;
    std::optional<size_t> surveyed_events;

    // The scanner's.
    u64 number = 0;
    u64 settled_before = 0; // the time up to which all records had been seen before it
    u64 latest = 0;         // the greatest time in it or before it

    size_t size() const { return end - begin; }
    u64 position_of(const record& entry) const {
        return number * most_room + (entry.body.data() - bytes.get());
    }

    template <class Visit>
    void for_each(std::endian order, Visit visit) const {
        const char* const stop = bytes.get() + end;
        for (const char* at = bytes.get() + begin; at < stop;) {
            const record entry = record_at(at, order);
            at += entry.size();
            visit(entry);
        }
    }
};

// Picks out a block's notable records, so that the one thread that scans has little to do. Of samples and
// switches it needs only the times, so only the earliest and the latest of each round are notable.
class surveyor {
public:
    // Borrows both.
    surveyor(const event_table& events, record_block& block) : events_(events), block_(block) {
        block.notable.clear();
        block.surveyed_events = events.size();
    }

    // The record at that offset of the block.
    [[gnu::always_inline]] void add(size_t offset) {
        const auto at = static_cast<u32>(offset);
        const record entry = record_at(block_.bytes.get() + at, events_.order());
        if (entry.type != record_type::sample) [[unlikely]]
            return add_other(entry, at);
        const u32 number = events_.event_of_sample(entry.body);
        if (number == no_event || entry.body.size() < events_[number].fixed_size) [[unlikely]]
            return;
        const attribute& event = events_[number];
        if (event.has(field::read)) [[unlikely]]
            block_.notable.push_back(at);
        else if (event.has(field::time))
            add_time(samples_, load<u64>(entry.body.data() + event.time_at, events_.order()), at);
    }

    // Also at the end of the block.
    void end_round() {
        for (time_range* times : {&samples_, &switches_})
            if (const time_range found = std::exchange(*times, {}); found.most != 0)
                block_.notable.insert(block_.notable.end(), {found.least_at, found.most_at});
    }

private:
    struct time_range {
        u64 least = ~u64{0};
        u64 most = 0;
        u32 least_at = 0;
        u32 most_at = 0;
    };

    void add_time(time_range& times, u64 time, u32 at) {
        if (time == 0 || is_false_time(time)) [[unlikely]]
            return block_.notable.push_back(at);
        if (time < times.least)
            std::tie(times.least, times.least_at) = std::pair(time, at);
        if (time > times.most)
            std::tie(times.most, times.most_at) = std::pair(time, at);
    }

    void add_other(const record& entry, u32 at) {
        if (entry.type == record_type::task_switch || entry.type == record_type::cpu_switch) {
            if (const trailer last = events_.trailer_of(entry.body); last.size <= entry.body.size())
                add_time(switches_, last.time, at);
            return;
        }
        if (entry.type == record_type::finished_round)
            end_round();
        if (entry.type == record_type::attribute)
            block_.surveyed_events.reset();
        block_.notable.push_back(at);
    }

    const event_table& events_;
    record_block& block_;
    time_range samples_;
    time_range switches_;
};

} // namespace opsift::perf
