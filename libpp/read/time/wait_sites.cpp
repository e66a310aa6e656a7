#include "libpp/read/time/wait_sites.h"

#include "libpp/model/frame_offset.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <array>

namespace opsift {
namespace {

struct known_reason {
    std::string_view name;
    // How the kernel's functions start, less any underscores. Several of a call are listed, since each
    // version and compiler inlines other ones. A dot ends a name, or starts what a compiler adds to it.
    std::string_view functions;
};

// In the order of wait_reason.
constexpr std::array<known_reason, 9> reasons{{
    {"(blocked: page fault)", "handle_mm_fault do_user_addr_fault exc_page_fault asm_exc_page_fault "
                              "do_page_fault do_mem_abort handle_userfault"},
    {"(blocked: disk)", "io_schedule wait_for_completion_io folio_wait_ folio_lock wait_on_page lock_page "
                        "wait_on_buffer submit_bio_wait blk_io_schedule blk_mq_get_tag blk_wait_io "
                        "balance_dirty_pages jbd2_ xlog_ vfs_fsync do_fsync x64_sys_fsync x64_sys_fdatasync "
                        "ext4_sync_file xfs_file_fsync btrfs_sync_file file_write_and_wait ksys_sync "
                        "iomap_dio_rw"},
    {"(blocked: futex)", "futex_ do_futex"},
    {"(blocked: sleep)", "do_nanosleep hrtimer_nanosleep common_nsleep do_cpu_nanosleep alarmtimer_do_nsleep "
                         "x64_sys_nanosleep x64_sys_clock_nanosleep"},
    {"(blocked: child)", "do_wait. kernel_wait wait_for_vfork_done do_sys_vfork x64_sys_vfork"},
    {"(blocked: poll)", "ep_poll do_epoll_ do_poll do_sys_poll poll_schedule_timeout do_select "
                        "core_sys_select io_cqring_wait"},
    {"(blocked: pipe)", "pipe_read pipe_write pipe_wait anon_pipe_ fifo_ wait_for_partner"},
    {"(blocked: socket)", "sock_recvmsg sock_sendmsg sock_read_iter sock_write_iter sock_alloc_send "
                          "sk_wait_data sk_stream_wait skb_wait_for_more inet_csk_accept inet_stream_connect "
                          "inet_recvmsg tcp_recvmsg tcp_sendmsg unix_stream_ unix_dgram_ unix_accept "
                          "sys_accept sys_connect sys_recv sys_send"},
    {"(blocked)", ""},
}};

// They do the switch, or record it.
constexpr std::string_view scheduler_functions =
    "schedule preempt_schedule io_schedule cond_resched dynamic_cond_resched raw_irqentry_exit_cond_resched "
    "context_switch prepare_task_switch finish_task_switch switch_to perf_ traceiter_ trace_sched_";

bool starts_with_any(std::string_view name, std::string_view starts) {
    while (!starts.empty())
        if (name.starts_with(take_until(starts, ' ')))
            return true;
    return false;
}

} // namespace

std::string_view blocked_name(wait_reason reason) {
    return reasons.at(static_cast<size_t>(reason)).name;
}

wait_sites::function_role wait_sites::role_of(const frame& entry) {
    const profile& samples = builder_.current();
    const u64 offset = offset_to_name(samples, entry);
    const auto [known, is_new] = roles_.try_emplace({entry.image, offset});
    const image& code = samples.images[entry.image];
    if (!is_new || files_ == nullptr || code.offsets == addressing::named)
        return known->second;

    const symbol_source& symbols = files_->symbols_of(code, workers{1});
    u32 index = symbol_source::uncovered;
    symbols.find({&offset, 1}, {&index, 1});
    if (index == symbol_source::uncovered)
        return known->second;
    const std::string ended = std::string(symbols.symbol(index).name) + '.';
    std::string_view name = ended;
    name.remove_prefix(std::min(name.size(), name.find_first_not_of('_')));
    const auto* found = std::find_if(reasons.begin(), reasons.end() - 1, [&](const known_reason& reason) {
        return starts_with_any(name, reason.functions);
    });
    return known->second = {static_cast<wait_reason>(found - reasons.begin()),
                            starts_with_any(name, scheduler_functions)};
}

wait_site wait_sites::of(const spot& sampled) {
    const profile& samples = builder_.current();
    wait_site site{builder_.add_frame({sampled.offset, sampled.key.image, sampled.callers})};
    for (stack_id at = site.stack; at != no<stack_id>; at = samples.stacks[at].parent) {
        const frame& entry = samples.stacks[at];
        if (samples.images[entry.image].kind != image_kind::kernel)
            break;
        const function_role role = role_of(entry);
        site.reason = std::min(site.reason, role.reason);
        if (role.is_scheduler && at == site.stack)
            site.stack = entry.parent;
    }
    return site;
}

} // namespace opsift
