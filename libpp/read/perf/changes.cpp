#include "libpp/read/perf/changes.h"

#include "libutil++/strings.h"

#include <sys/sysmacros.h>

#include <algorithm>
#include <functional>

namespace opsift::perf {
namespace {

void apply_mapping(record_type type, u16 misc, byte_cursor body, moment clock, recording& target) {
    // Guests have address spaces of their own, which we do not follow. Early perfs left the mode out.
    if (mode_of(misc) == cpu_mode::other && (misc & mode_mask) != 0)
        return;
    mapping_record mapping{.pid = body.read<i32>(),
                           .is_kernel = mode_of(misc) == cpu_mode::kernel,
                           .is_executable = (misc & data_mapping_flag) == 0,
                           .clock = clock};
    body.skip(sizeof(i32));
    mapping.start = body.read<u64>();
    mapping.length = body.read<u64>();
    mapping.file_offset = body.read<u64>();

    std::string build_id;
    if (type == record_type::mmap2) {
        if ((misc & mapping_build_id_flag) != 0) {
            const std::string_view identity = body.take(24);
            build_id = to_hex(identity.substr(4, static_cast<u8>(identity[0])));
        } else {
            const auto high = body.read<u32>();
            const auto low = body.read<u32>();
            mapping.file = {makedev(high, low), body.read<u64>(), body.read<u64>()};
        }
        body.skip(2 * sizeof(u32)); // protection and flags
    }
    mapping.build_id = build_id;
    mapping.path = body.take_string(body.left());
    target.add(mapping);
}

} // namespace

size_t change_size(record_type type) {
    // clang-format off
    switch (type) {
    case record_type::mmap: return 32;
    case record_type::mmap2: return 64;
    case record_type::comm: return 8;
    case record_type::fork:
    case record_type::kernel_symbol: return 16;
    default: return 0;
    }
    // clang-format on
}

void change_queue::add(const record& change, moment clock, bool is_made_up) {
    heap_.push_back({clock, change.type, change.misc, is_made_up, std::string(change.body)});
    std::ranges::push_heap(heap_, std::greater(), &entry::clock);
}

void change_queue::apply_until(u64 time, const event_table& events, recording& target) {
    while (!heap_.empty() && heap_.front().clock.time <= time) {
        apply(heap_.front(), events, target);
        std::ranges::pop_heap(heap_, std::greater(), &entry::clock);
        heap_.pop_back();
    }
}

void change_queue::apply(const entry& change, const event_table& events, recording& target) {
    byte_cursor body(change.body, events.order(), {});
    if (change.type == record_type::comm) {
        target.add(comm_record{.pid = body.read<i32>(),
                               .tid = body.read<i32>(),
                               .name = body.take_string(body.left()),
                               .is_exec = (change.misc & exec_flag) != 0,
                               .may_be_exec = !events.flags_execs(),
                               .clock = change.clock});
    } else if (change.type == record_type::fork) {
        fork_record fork{.clock = change.clock};
        for (i32* id : {&fork.pid, &fork.parent_pid, &fork.tid, &fork.parent_tid})
            *id = body.read<i32>();
        fork.is_synthesized = change.is_made_up || (change.misc & synthesized_fork_flag) != 0;
        target.add(fork);
    } else if (change.type == record_type::kernel_symbol) {
        constexpr u16 unregister_flag = 1;
        kernel_symbol_record symbol{
            .start = body.read<u64>(), .length = body.read<u32>(), .clock = change.clock};
        body.skip(sizeof(u16)); // its type
        symbol.is_removed = (body.read<u16>() & unregister_flag) != 0;
        symbol.name = body.take_string(body.left());
        target.add(symbol);
    } else {
        apply_mapping(change.type, change.misc, body, change.clock, target);
    }
}

} // namespace opsift::perf
