#include "libpp/read/perf/metadata.h"

#include "libpp/read/common/facts.h"
#include "libpp/read/perf/tracing_data.h"
#include "libpp/read/time/kept_history.h"
#include "libutil++/strings.h"

#include <array>

namespace opsift::perf {
namespace {

constexpr std::array<std::string_view, 10> hardware_names{
    "cycles",        "instructions", "cache-references",        "cache-misses",           "branches",
    "branch-misses", "bus-cycles",   "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"};
constexpr std::array<std::string_view, 11> software_names{
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output"};

std::string read_string(byte_cursor& content) {
    return std::string(content.take_string(content.read<u32>()));
}

bool is_module(std::string_view path) {
    return (path.starts_with('[') && !path.starts_with(perf_kernel_name)) ||
           has_extension(base_name(path), ".ko") || base_name(path).starts_with("bpf_");
}

stack_facts stacks_of(const attribute& event) {
    stack_facts found;
    if (event.has(field::user_stack))
        return {stack_method::stack_copy, event.stack_size};
    if (event.has(field::chain) && !event.excludes_user_chain &&
        (event.branch_type & branches_of_call_stack) == 0)
        found.method = stack_method::frame_pointers;
    found.limit = event.most_frames != 0 ? event.most_frames : found.limit;
    return found;
}

} // namespace

metadata::metadata(std::string input_name, std::endian order)
    : facts_{.name = std::move(input_name), .format = "perf.data"}, events_(order) {}

bool metadata::is_wanted_feature(u64 bit) const {
    return copy_ != nullptr || bit == feature::tracing_data || bit == feature::build_ids ||
           bit == feature::host_name || bit == feature::kernel_release || bit == feature::machine_name ||
           bit == feature::cpu_name || bit == feature::command_line || bit == feature::event_names ||
           bit == kept_history_feature;
}

void metadata::add_feature(u64 bit, std::string_view bytes) {
    byte_cursor content = cursor_on(bytes);
    if (copy_)
        copy_->features[bit] = bytes;
    if (bytes.empty())
        return;
    if (bit == feature::tracing_data) {
        add_tracing_data(bytes);
    } else if (bit == kept_history_feature) {
        kept_history_ = bytes;
    } else if (bit == feature::host_name) {
        host_.name = read_string(content);
    } else if (bit == feature::kernel_release) {
        host_.kernel_release = read_string(content);
    } else if (bit == feature::machine_name) {
        facts_.machine = read_string(content);
    } else if (bit == feature::cpu_name) {
        facts_.cpu = read_string(content);
    } else if (bit == feature::event_names) {
        add_event_names(content);
    } else if (bit == feature::command_line) {
        std::vector<std::string> words;
        for (u32 count = content.read<u32>(); count > 0; --count)
            words.push_back(read_string(content));
        facts_.command = join(words, " ");
    } else if (bit == feature::build_ids) {
        while (content.left() > 0) {
            content.skip(sizeof(u32));
            const u16 misc = content.read<u16>();
            add_build_id(
                {record_type::build_id, misc, content.take(u64{content.read<u16>()} - record_header_size)});
        }
    }
}

void metadata::add_tracing_data(std::string_view bytes) {
    if (copy_)
        copy_->features[feature::tracing_data] = bytes;
    tracepoints found = read_tracepoints(bytes);
    for (const auto& [config, name] : found.names)
        tracepoint_roles_.emplace(config, role_of_tracepoint(name, found.formats[config]));
    tracepoint_names_.merge(found.names);
    published_events_ = 0;
}

void metadata::add_event_names(byte_cursor content) {
    const u32 count = content.read<u32>();
    const u32 attribute_size = content.read<u32>();
    for (u32 event = 0; event < count; ++event) {
        content.skip(attribute_size);
        const u32 ids = content.read<u32>();
        names_[event] = read_string(content);
        content.take(ids, sizeof(u64));
    }
}

void metadata::add_build_id(const record& entry) {
    constexpr size_t longest = 20;
    const u16 misc = entry.misc;
    byte_cursor body = cursor_on(entry.body);
    body.skip(sizeof(i32));
    const std::string_view field = body.take(longest + 4);
    const std::string_view path = body.take_string(body.left());

    const std::string name(mode_of(misc) == cpu_mode::kernel && !is_module(path) ? kallsyms_image : path);
    std::string_view id = field.substr(0, longest);
    if (copy_)
        copy_->build_ids.push_back(
            {path == "[vdso32]" ? std::string(vdso_image) : name, to_hex(id), std::string(entry.whole())});
    if ((misc & build_id_size_flag) != 0)
        id = id.substr(0, static_cast<u8>(field[longest]));
    else // A shorter id is padded, and its length is a multiple of four.
        while (id.ends_with(std::string_view("\0\0\0\0", 4)))
            id.remove_suffix(4);

    constexpr u16 first_guest_mode = 4;
    if ((misc & mode_mask) < first_guest_mode)
        build_ids_[name] = to_hex(id);
}

void metadata::add_event(std::string_view attribute_bytes, std::string_view ids) {
    constexpr size_t most_events = 65536;
    if (events_.size() == most_events)
        fail("{}: more than the limit of {} events", input_name(), most_events);
    events_.add(parse_attribute(attribute_bytes, events_.order()), ids);
    if (copy_)
        copy_->events.push_back({std::string(attribute_bytes), std::string(ids)});
}

void metadata::add(const record& entry) {
    byte_cursor body = cursor_on(entry.body);
    if (entry.type == record_type::attribute) {
        constexpr u32 first_attribute_size = 64; // which said 0
        body.skip(sizeof(u32));
        const u32 size = std::max(body.read<u32>(), first_attribute_size);
        body.seek(size);
        add_event(entry.body.substr(0, size), body.rest());
    } else if (entry.type == record_type::event_type) {
        const u64 config = body.read<u64>();
        names_by_config_[config] = body.take_string(body.left());
    } else if (entry.type == record_type::event_update) {
        constexpr u64 name_kind = 2;
        if (body.read<u64>() == name_kind) {
            const u32 event = events_.event_of_id(body.read<u64>());
            names_[event] = body.take_string(body.left());
        }
    } else if (entry.type == record_type::feature) {
        const u64 bit = body.read<u64>();
        add_feature(bit, body.rest());
    } else if (entry.type == record_type::build_id) {
        add_build_id(entry);
    } else if (entry.type == record_type::lost || entry.type == record_type::lost_samples) {
        add_losses(entry);
    }
}

void metadata::add_losses(const record& entry) {
    byte_cursor body = cursor_on(entry.body);
    if (entry.type == record_type::lost) {
        const u32 event = events_.event_of_id(body.read<u64>());
        losses_.add_of_buffer(event, body.read<u64>());
    } else if ((entry.misc & filtered_by_bpf_flag) == 0) {
        losses_.add_of_counter(events_.trailer_of(entry.body).event, body.read<u64>());
    }
}

std::string metadata::name_of(u32 event) const {
    if (const auto recorded = names_.find(event); recorded != names_.end() && !recorded->second.empty())
        return recorded->second;
    const attribute& counted = events_[event];
    const auto code = static_cast<u32>(counted.config); // The top half names a hybrid CPU's PMU.
    if (counted.type == hardware_event && code < hardware_names.size())
        return std::string(hardware_names[code]);
    if (counted.type == software_event && counted.config < software_names.size())
        return std::string(software_names[code]);
    if (const auto traced = tracepoint_names_.find(counted.config);
        counted.type == tracepoint_event && traced != tracepoint_names_.end())
        return traced->second;
    if (const auto old = names_by_config_.find(counted.config); old != names_by_config_.end())
        return old->second;
    return fmt::format("type{}:0x{:x}", counted.type, counted.config);
}

void metadata::publish(recording& target) {
    for (const auto& [path, build_id] : std::exchange(build_ids_, {}))
        target.expect_build_id(path, build_id);
    if (!kept_history_.empty()) {
        const kept_clock clock = clock_of(kept_history_, input_name());
        target.add_time(clock.begin);
        target.add_time(clock.end);
        target.start_at(clock.first_sample);
    }
    target.expect_host(host_);
    target.expect_machine(facts_.machine);
    if (std::exchange(published_events_, events_.size()) != events_.size())
        target.expect_history(expected());
}

expected_history metadata::expected() const {
    using enum event_role::kind;
    expected_history found;
    bool has_waking = false;
    for (u32 event = 0; event < events_.size(); ++event)
        has_waking |= events_[event].type == tracepoint_event && name_of(event) == "sched:sched_waking";
    for (u32 event = 0; event < events_.size(); ++event) {
        const attribute& counted = events_[event];
        event_role& role = found.roles.emplace_back();
        if (counted.type == tracepoint_event) {
            const auto known = tracepoint_roles_.find(counted.config);
            // sched_wakeup may be sampled later and on another CPU, so it only stands in.
            const bool is_spare = has_waking && name_of(event) == "sched:sched_wakeup";
            role =
                known == tracepoint_roles_.end() || is_spare ? event_role{other_tracepoint} : known->second;
        } else if (counted.type == software_event && counted.config == context_switches) {
            role.what = switch_sample;
        }
        found.has_switch_records |= counted.records_switches;
        found.may_sum_waits |= counted.type == software_event && counted.config == bpf_output;
    }
    return found;
}

description metadata::describe() const {
    description result{
        .facts = facts_, .kept_history = kept_history_, .is_overwritten = events_.has_backward_event()};
    for (u32 event = 0; event < events_.size(); ++event) {
        const attribute& counted = events_[event];
        event_description& entry = result.events.emplace_back(event_description{name_of(event)});
        const bool is_wait = entry.name == off_cpu_event;
        if (counted.is_frequency) {
            entry.rate = fmt::format("{} Hz", counted.rate);
        } else if (counted.rate != 0 && !is_wait) {
            entry.rate = fmt::format("period {}", counted.rate);
            entry.count = counted.rate;
        }
        const bool is_clock = counted.type == software_event && counted.config <= 1;
        entry.unit = is_clock || is_wait ? "nanoseconds" : "";
        entry.stacks = stacks_of(counted);
        entry.has_times = counted.has(field::time);
    }
    for (const auto& [event, count] : losses_.by_owner())
        (event < result.events.size() ? result.events[event].lost : result.lost_of_no_event) += count;
    return result;
}

} // namespace opsift::perf
