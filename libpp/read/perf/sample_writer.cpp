#include "libpp/read/perf/sample_writer.h"

#include "libpp/read/perf/file_writer.h"
#include "libpp/read/perf/tracing_data.h"

#include <algorithm>
#include <bit>

namespace opsift::perf {
namespace {

// A word each, straight after the stack: the weight in either form, the data source and the transaction.
constexpr u64 weight_fields = 1 << 14 | 1 << 24;
constexpr u64 other_late_fields = 1 << 15 | 1 << 17;
constexpr u64 early_fields = (field::user_registers - 1) | field::identifier;

size_t size_of_late_fields(const attribute& event) {
    return word_size * ((event.has(weight_fields) ? 1 : 0) + std::popcount(event.fields & other_late_fields));
}

} // namespace

std::string attribute_for_excerpt(std::string attribute, std::endian order) {
    constexpr size_t fields_at = 24;
    constexpr size_t flags_at = 40;
    constexpr unsigned excludes_user_chain = 22;
    u64 fields = load<u64>(attribute.data() + fields_at, order);
    if ((fields & field::user_registers) != 0) {
        fields |= field::chain;
        const u64 flag =
            u64{1} << (order == std::endian::little ? excludes_user_chain : 63 - excludes_user_chain);
        store(attribute.data() + flags_at, load<u64>(attribute.data() + flags_at, order) & ~flag, order);
    }
    store(attribute.data() + fields_at, fields & (early_fields | weight_fields | other_late_fields), order);

    // Which user registers, how much stack, which registers at the interrupt, and how much of a trace.
    constexpr std::pair<size_t, size_t> settings[] = {{80, 8}, {88, 4}, {96, 8}, {112, 4}};
    for (const auto& [at, size] : settings)
        if (at + size <= attribute.size())
            attribute.replace(at, size, size, '\0');

    // perf refuses a file whose attributes are longer than those it knows, even if by zeros alone.
    constexpr u32 usual_size = 128;
    if (attribute.size() > usual_size && attribute.find_first_not_of('\0', usual_size) == std::string::npos) {
        attribute.resize(usual_size);
        store(attribute.data() + sizeof(u32), usual_size, order);
    }
    return attribute;
}

void sample_writer::learn_formats(std::string_view tracing_data) {
    for (const auto& [config, format] : read_tracepoints(tracing_data).formats)
        task_names_.emplace(config, format);
}

std::string_view sample_writer::write(const record& entry, const decoded_record& decoded,
                                      std::span<const decoded_sample> kept, std::span<const u64> chain) {
    const attribute& event = events_[events_.event_of_sample(entry.body)];
    const std::endian order = events_.order();
    const std::string_view body = entry.body;
    const bool has_new_chain = event.has(field::chain | field::user_registers);
    const size_t rest_at = has_new_chain ? decoded.chain_end : decoded.chain_start;
    std::string rest(body.substr(rest_at, decoded.registers_start - rest_at));
    rest += body.substr(decoded.stack_end, size_of_late_fields(event));
    if (const auto names = task_names_.find(event.config);
        names != task_names_.end() && event.type == tracepoint_event && event.has(field::raw))
        names->second.blot_out_others(
            std::span(rest).subspan(decoded.chain_end - rest_at + sizeof(u32),
                                    load<u32>(body.data() + decoded.chain_end, order)),
            kept.front().taken.tid, order);

    bytes_.clear();
    append(bytes_, static_cast<u32>(entry.type), order);
    append(bytes_, entry.misc, order);
    append(bytes_, u16{0}, order);
    bytes_ += body.substr(0, decoded.chain_start);
    if (event.has(field::read))
        write_totals(event, kept);
    if (has_new_chain) {
        chain = chain.first(
            std::min(chain.size(), (largest_record - bytes_.size() - rest.size() - word_size) / word_size));
        append<u64>(bytes_, chain.size(), order);
        for (const u64 address : chain)
            append(bytes_, address, order);
    }
    bytes_ += rest;
    store(bytes_.data() + record_header_size - sizeof(u16), static_cast<u16>(bytes_.size()), order);
    return bytes_;
}

// Readers take differences, so the totals must rise by the kept samples alone.
void sample_writer::write_totals(const attribute& event, std::span<const decoded_sample> kept) {
    const std::string_view body = std::string_view(bytes_).substr(record_header_size);
    const counter_values values = counter_values_in(body, event, events_.order());
    for (size_t member = 0; member < values.count; ++member) {
        const auto own = std::ranges::find(kept, member, &decoded_sample::member);
        const u64 rise = own == kept.end() ? 0 : own->taken.period;
        const counter_key counter = counter_of(member, values, body, event, events_);
        if (event.is_backward)
            backward_.push_back({kept.front().taken.clock, counter, rise});
        else
            store(bytes_.data() + record_header_size + values.first_at + member * values.stride,
                  totals_[counter] += rise, events_.order());
    }
}

void sample_writer::add_up_backward_values() {
    std::vector<backward_value*> by_time;
    by_time.reserve(backward_.size());
    for (backward_value& value : backward_)
        by_time.push_back(&value);
    std::ranges::stable_sort(by_time, {}, &backward_value::clock);
    for (backward_value* value : by_time)
        value->amount = totals_[value->counter] += value->amount;
}

void sample_writer::complete(std::string& whole_record) {
    const std::string_view body = std::string_view(whole_record).substr(record_header_size);
    const attribute& event = events_[events_.event_of_sample(body)];
    if (!event.is_backward || !event.has(field::read))
        return;
    if (completed_ == 0)
        add_up_backward_values();
    const counter_values values = counter_values_in(body, event, events_.order());
    for (size_t member = 0; member < values.count; ++member)
        store(whole_record.data() + record_header_size + values.first_at + member * values.stride,
              backward_.at(completed_++).amount, events_.order());
}

} // namespace opsift::perf
