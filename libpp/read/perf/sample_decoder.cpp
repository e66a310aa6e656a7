#include "libpp/read/perf/sample_decoder.h"

#include "libpp/read/recording/off_cpu.h"

#include <bit>

namespace opsift::perf {
namespace {

constexpr u64 fields_of_varying_size =
    field::read | field::chain | field::raw | field::branches | field::user_registers | field::user_stack;

} // namespace

void sample_decoder::count(const record_block& block, const regular_file* file, sample_counter& counter) {
    std::span<const unread_stack> unread =
        std::span(block.unread_stacks).first(file ? block.unread_stacks.size() : 0);
    block.for_each(events_.order(), [&](const record& entry) {
        // Another core read the block, some time ago.
        __builtin_prefetch(entry.body.data() + 1024);
        if (entry.type != record_type::sample) [[unlikely]] {
            if (counter.is_logging())
                counter.log_record(entry, events_);
            return;
        }
        fetched_stack_ = {};
        if (!unread.empty() && entry.whole().data() == block.bytes.get() + unread.front().record_at) {
            fetched_stack_ = fetch(unread.front(), *file);
            unread = unread.subspan(1);
        }
        if (!read_fixed_fields(entry, block)) [[unlikely]]
            return;
        const u64 varying = events_[taken_.event].fields & fields_of_varying_size;
        if (varying == 0)
            counter.add(taken_);
        else if (varying == field::chain)
            count_with_chain(entry.body, counter);
        else
            count_with_tail(entry.body, taken_, counter);
    });
}

// Just before it is unwound, so that it is in the cache then.
std::string_view sample_decoder::fetch(const unread_stack& stack, const regular_file& file) {
    stack_.resize(stack.size + word_size);
    file.read_all_at(stack.offset, stack_);
    const u64 used = load<u64>(stack_.data() + stack.size, events_.order());
    return {stack_.data(), static_cast<size_t>(std::min<u64>(stack.size, used))};
}

const decoded_record& sample_decoder::decode(const record& entry, const record_block& block,
                                             sample_counter& counter) {
    decoded_.samples.clear();
    only_decodes_ = true;
    if (read_fixed_fields(entry, block))
        count_with_tail(entry.body, taken_, counter);
    only_decodes_ = false;
    return decoded_;
}

[[gnu::always_inline]] inline bool sample_decoder::read_fixed_fields(const record& entry,
                                                                     const record_block& block) {
    const u32 number = events_.event_of_sample(entry.body);
    if (number == no_event || entry.body.size() < events_[number].fixed_size) [[unlikely]] {
        ++(number == no_event ? unknown_ids_ : short_records_);
        return false;
    }
    const attribute& event = events_[number];
    const char* const body = entry.body.data();
    const std::endian order = events_.order();
    const auto word = [&](u64 bit, size_t at) { return event.has(bit) ? load<u64>(body + at, order) : 0; };
    const auto id = [&](u64 bit, size_t at) { return event.has(bit) ? load<i32>(body + at, order) : all; };

    sample& taken = taken_;
    taken.event = number;
    taken.mode = mode_of(entry.misc);
    taken.pid = id(field::tid, event.tid_at);
    taken.tid = id(field::tid, event.tid_at + sizeof(i32));
    taken.cpu = id(field::cpu, event.cpu_at);
    taken.ip = word(field::ip, event.ip_at);
    taken.period = event.has(field::period) ? word(field::period, event.period_at) : event.rate;
    taken.data_address = word(field::address, event.address_at);
    taken.time = word(field::time, event.time_at);
    taken.clock = {events_.is_timed() && taken.time != 0 ? taken.time : block.settled_before,
                   event.order_at(block.position_of(entry))};
    taken.chain = {};
    taken.call_sites = {};
    taken.user = nullptr;
    return true;
}

// What count_with_tail() does for perf record -g, in a quarter of the instructions.
[[gnu::always_inline]] inline void sample_decoder::count_with_chain(std::string_view body,
                                                                    sample_counter& counter) {
    body.remove_prefix(events_[taken_.event].fixed_size);
    const u64 count = body.size() < word_size ? ~u64{0} : load<u64>(body.data(), events_.order());
    if (count >= body.size() / word_size) [[unlikely]] {
        ++short_records_;
        return;
    }
    if (wants_stacks_)
        taken_.chain = copy_chain(body.substr(word_size, static_cast<size_t>(count) * word_size));
    if (is_deferred(taken_.chain)) [[unlikely]]
        deferred_.count(taken_, counter);
    else
        counter.add(taken_);
}

inline std::span<const u64> sample_decoder::copy_chain(std::string_view bytes) {
    const size_t count = bytes.size() / word_size;
    if (chain_.size() < count)
        chain_.resize(count);
    if (count > 0)
        std::memcpy(chain_.data(), bytes.data(), bytes.size());
    if (events_.order() != std::endian::native) [[unlikely]]
        std::transform(chain_.data(), chain_.data() + count, chain_.data(), swap_bytes<u64>);
    return {chain_.data(), count};
}

void sample_decoder::count_with_tail(std::string_view body, sample& taken, sample_counter& counter) {
    const attribute& event = events_[taken.event];
    counter_values values{.end = event.fixed_size};
    if (event.has(field::read))
        values = counter_values_in(body, event, events_.order());
    try {
        byte_cursor tail(body, events_.order(), {});
        tail.skip(values.end);
        read_stack(tail, event, taken);
    } catch (const too_short&) {
        ++short_records_;
        return;
    }
    if (event.type == tracepoint_event && event.has(field::raw) && counter.is_logging() && !only_decodes_)
        counter.log_tracepoint(taken, raw_, events_.order());
    if (event.has(field::read))
        count_members(body, values, taken, counter);
    else if (event.has(field::raw) && event.type == software_event && event.config == bpf_output &&
             read_wait(raw_, events_.order(), taken, chain_))
        add(counter.with_ids_in_order(taken), counter);
    else
        add(taken, counter);
}

void sample_decoder::count_members(std::string_view body, const counter_values& values, sample& taken,
                                   sample_counter& counter) {
    const u32 leader = taken.event;
    const bool is_backward = events_[leader].is_backward;
    const std::span<const u64> rises = is_backward ? backward_.rises_at(taken.clock) : std::span<const u64>();
    for (size_t member = 0; member < values.count; ++member) {
        const char* const value = body.data() + values.first_at + member * values.stride;
        if (is_backward)
            taken.period = member < rises.size() ? rises[member] : 0;
        else
            taken.period = load<u64>(value, std::endian::native); // as the scanner left it
        taken.event = values.id_after != 0
                          ? events_.event_of_id(load<u64>(value + values.id_after, events_.order()))
                          : leader + static_cast<u32>(member);
        if (taken.period != 0 && taken.event < events_.size())
            add(taken, counter, member);
        else if (taken.period != 0)
            ++unknown_ids_;
    }
}

// It checks the lengths even for a flat profile, so that every report has the same samples.
[[gnu::always_inline]] inline void sample_decoder::read_stack(byte_cursor& tail, const attribute& event,
                                                              sample& taken) {
    decoded_.chain_start = tail.position();
    const sample_tail parts = read_up_to_stack(tail, event);
    decoded_.chain_end = parts.chain_end;
    decoded_.registers_start = parts.registers_start;
    if (wants_stacks_)
        taken.chain = copy_chain(parts.chain);
    raw_ = parts.raw;
    branches_.clear();
    if (!parts.branches.empty())
        read_branches(parts.branches, event.branch_type, taken);

    constexpr u64 abi_of_64_bits = 2;
    if (parts.register_abi != 0) {
        user_ = {.is_64_bit = parts.register_abi == abi_of_64_bits,
                 .has_stack = event.has(field::user_stack),
                 .register_mask = event.register_mask,
                 .order = tail.order()};
        user_.registers = parts.registers;
        user_.stack = fetched_stack_;
    }
    if (const u64 size = event.has(field::user_stack) ? tail.read<u64>() : 0; size != 0) {
        const std::string_view copy = tail.take(size);
        user_.stack = copy.substr(0, static_cast<size_t>(std::min(size, tail.read<u64>())));
    }
    decoded_.stack_end = tail.position();
    if (parts.register_abi != 0)
        taken.user = &user_;
}

void sample_decoder::read_branches(std::string_view entries, u64 branch_type, sample& taken) {
    const std::endian order = events_.order();
    if (wants_branches_ && (branch_type & branches_of_call_stack) == 0) {
        // The flags are bit fields, which a big-endian machine fills from the top.
        const u64 mispredicted = order == std::endian::little ? 1 : u64{1} << 63;
        has_every_branch_ = (branch_type & branches_of_any_kind) != 0;
        for (byte_cursor in(entries, order, {}); in.left() > 0;)
            branches_.push_back({in.read<u64>(), in.read<u64>(), (in.read<u64>() & mispredicted) != 0});
    }
    if (!wants_stacks_ || (branch_type & branches_of_call_stack) == 0)
        return;

    call_sites_.clear();
    // Only the last call's target says which function entered the kernel.
    if (taken.mode == cpu_mode::kernel)
        call_sites_.push_back(load<u64>(entries.data() + sizeof(u64), order));
    for (size_t at = 0; at < entries.size(); at += sample_tail::branch_size)
        call_sites_.push_back(load<u64>(entries.data() + at, order));
    taken.call_sites = call_sites_;
}

inline void sample_decoder::add(const sample& taken, sample_counter& counter, size_t member) {
    if (!branches_.empty()) [[unlikely]]
        counter.add_branches(taken, {branches_, has_every_branch_});
    if (only_decodes_) [[unlikely]]
        decoded_.samples.push_back({taken, member});
    else if (is_deferred(taken.chain)) [[unlikely]]
        deferred_.count(taken, counter);
    else
        counter.add(taken);
}

} // namespace opsift::perf
