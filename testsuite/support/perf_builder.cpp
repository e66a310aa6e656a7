#include "testsuite/support/perf_builder.h"

#include "libutil++/formatting.h"

#include <sys/sysmacros.h>
#include <zstd.h>

#include <memory>
#include <utility>

namespace opsift::testing {
namespace {

constexpr u64 first_id = 100;
constexpr u16 kernel_mode = 1;
constexpr u16 user_mode = 2;
constexpr u64 magic = 0x32454c4946524550; // PERFILE2

// The 20 bytes of a build id, padded with zeros.
std::string build_id_bytes(const std::string& hex) {
    std::string bytes(20, '\0');
    for (size_t at = 0; at < hex.size() / 2; ++at)
        bytes.at(at) = static_cast<char>(std::stoi(hex.substr(2 * at, 2), nullptr, 16));
    return bytes;
}

// What tracefs says of sched_switch or sched_waking.
std::string format_of(const perf_event& event) {
    std::string text = fmt::format("name: {}\nID: {}\nformat:\n", event.name.substr(6), event.config);
    u32 offset = 0;
    const auto add = [&](std::initializer_list<std::pair<const char*, u32>> fields) {
        for (const auto& [declaration, size] : fields)
            text += fmt::format("\tfield:{};\toffset:{};\tsize:{};\tsigned:0;\n", declaration,
                                std::exchange(offset, offset + size), size);
        text += '\n';
    };
    add({{"unsigned short common_type", 2},
         {"unsigned char common_flags", 1},
         {"unsigned char common_preempt_count", 1},
         {"int common_pid", 4}});
    offset = event.first_field;
    if (event.name == "sched:sched_switch")
        add({{"char prev_comm[16]", 16},
             {"pid_t prev_pid", 4},
             {"int prev_prio", 4},
             {"long prev_state", 8},
             {"char next_comm[16]", 16},
             {"pid_t next_pid", 4},
             {"int next_prio", 4}});
    else
        add({{"char comm[16]", 16}, {"pid_t pid", 4}, {"int prio", 4}, {"int target_cpu", 4}});
    return text + "print fmt: \"\"\n";
}

std::string as_raw(const byte_writer& fields) {
    return fields.str() + std::string((12 - fields.str().size() % 8) % 8, '\0');
}

} // namespace

std::vector<perf_event> events_of_level(int level) {
    std::vector<perf_event> events{{.period = 1'000'000, .records_switches = level > 0}};
    if (level == 2)
        events.push_back({.name = "context-switches", .period = 1, .config = 3});
    if (level == 3)
        for (const char* name : {"sched:sched_switch", "sched:sched_waking"})
            events.push_back({.name = name,
                              .fields = usual_fields | with_raw,
                              .period = 1,
                              .type = 2,
                              .config = 300 + events.size()});
    return events;
}

byte_writer& byte_writer::put(u64 value, size_t size) {
    for (size_t at = 0; at < size; ++at)
        bytes_ += static_cast<char>(value >> 8 * (order_ == std::endian::little ? at : size - 1 - at));
    return *this;
}

byte_writer& byte_writer::bytes(std::string_view raw) {
    bytes_ += raw;
    return *this;
}

byte_writer& byte_writer::padded(std::string_view text) {
    return bytes(text).bytes(std::string(8 - text.size() % 8, '\0'));
}

perf_builder::perf_builder(std::vector<perf_event> events, std::endian order)
    : events_(std::move(events)), order_(order) {
    text_feature(3, "host");
}

perf_builder& perf_builder::at(u64 time) {
    time_ = time;
    return *this;
}

u64 perf_builder::tick() {
    return std::exchange(time_, time_ == 0 ? 0 : time_ + 1000);
}

perf_builder& perf_builder::exec(i32 pid, const std::string& name) {
    return record(3, events_[0].flags_execs ? 1 << 13 : 0, writer().put32(pid).put32(pid).padded(name).str());
}

perf_builder& perf_builder::rename(i32 pid, i32 tid, const std::string& name) {
    return record(3, 0, writer().put32(pid).put32(tid).padded(name).str());
}

perf_builder& perf_builder::fork(i32 parent, i32 child) {
    return record(7, 0, writer().put32(child).put32(parent).put32(child).put32(parent).put(time_).str());
}

perf_builder& perf_builder::thread(i32 pid, i32 tid) {
    return record(7, 0, writer().put32(pid).put32(pid).put32(tid).put32(pid).put(time_).str());
}

perf_builder& perf_builder::map(const perf_mapping& mapping) {
    byte_writer body = writer();
    body.put32(mapping.pid).put32(mapping.pid).put(mapping.start).put(mapping.length).put(mapping.offset);
    const file_identity& file = mapping.file;
    if (mapping.build_id.empty())
        body.put32(major(file.device)).put32(minor(file.device)).put(file.inode).put(file.generation);
    else
        body.put(mapping.build_id.size() / 2, 1).put(0, 3).bytes(build_id_bytes(mapping.build_id));
    body.put32(mapping.is_executable ? 5 : 3).put32(2).padded(mapping.path);
    const int flags = (mapping.is_executable ? 0 : 1 << 13) | (mapping.build_id.empty() ? 0 : 1 << 14);
    return record(10, static_cast<u16>(flags | (mapping.pid == -1 ? kernel_mode : user_mode)), body.str());
}

perf_builder& perf_builder::kernel(u64 address, const std::string& anchor) {
    byte_writer body = writer();
    body.put32(-1).put32(0).put(address).put(0x1000000).put(address).padded("[kernel.kallsyms]" + anchor);
    return record(1, kernel_mode, body.str());
}

perf_builder& perf_builder::sample(const perf_sample& taken, size_t times) {
    const perf_event& event = taken.event < events_.size() ? events_[taken.event] : events_[0];
    for (; times > 0; --times) {
        byte_writer body = writer();
        const auto put = [&](perf_field field, u64 value, size_t size = 8) {
            body.put(value, (event.fields & field) != 0 ? size : 0);
        };
        put(with_identifier, first_id + taken.event);
        put(with_ip, taken.ip);
        put(with_tid, taken.pid, 4);
        put(with_tid, taken.tid.value_or(taken.pid), 4);
        put(with_time, tick());
        put(with_address, taken.data_address);
        put(with_id, first_id + taken.event);
        put(with_cpu, taken.cpu, 4);
        put(with_cpu, 0, 4);
        put(with_period, taken.period.value_or(event.period));
        put_tail(body, event, taken);
        records_ += framed(9, taken.is_kernel ? kernel_mode : user_mode, body.str());
    }
    return *this;
}

void perf_builder::put_tail(byte_writer& body, const perf_event& event, const perf_sample& taken) {
    if ((event.fields & with_read) != 0) {
        body.put(taken.totals.size());
        for (size_t member = 0; member < taken.totals.size(); ++member)
            body.put(taken.totals[member]).put(first_id + member).put(0);
    }
    if ((event.fields & with_chain) != 0) {
        const bool is_left_out = (event.fields & with_stack) != 0 && !taken.is_kernel;
        body.put(is_left_out ? 0 : taken.callers.size() + 2);
        if (!is_left_out)
            body.put(taken.is_kernel ? kernel_context : user_context).put(taken.ip);
        for (const u64 address : taken.callers)
            body.put(address);
    }
    if ((event.fields & with_raw) != 0)
        body.put32(taken.raw.size()).bytes(taken.raw);
    if ((event.fields & with_branches) != 0) {
        body.put(taken.branches.size()).put(7, (event.branch_type >> 17 & 1) * 8);
        for (const auto& [from, to] : taken.branches)
            body.put(from).put(to).put(0);
        body.bytes(std::string((event.branch_type >> 19 & 1) * 8 * taken.branches.size(), '\x77'));
    }
    if ((event.fields & with_registers) != 0) {
        body.put(taken.registers.empty() ? 0 : 2);
        for (const u64 value : taken.registers)
            body.put(value);
    }
    if ((event.fields & with_stack) != 0 && taken.stack.empty())
        body.put(0);
    else if ((event.fields & with_stack) != 0) // The kernel leaves garbage after the valid bytes.
        body.put(taken.stack.size() + 16)
            .bytes(taken.stack)
            .bytes(std::string(16, '\x11'))
            .put(taken.stack.size());
}

perf_builder& perf_builder::finish_round() {
    return record(68, 0, "");
}

perf_builder& perf_builder::exit(perf_task task) {
    return record(4, 0,
                  writer().put32(task.pid).put32(task.pid).put32(task.tid).put32(task.tid).put(time_).str(),
                  task);
}

perf_builder& perf_builder::lost(perf_task task, u64 count) {
    return record(2, 0, writer().put(first_id).put(count).str(), task);
}

perf_builder& perf_builder::switch_record(perf_task task, u16 misc, std::optional<perf_task> other) {
    return other ? record(15, misc, writer().put32(other->pid).put32(other->tid).str(), task)
                 : record(14, misc, "", task);
}

perf_builder& perf_builder::switch_in(perf_task task, std::optional<perf_task> previous) {
    return switch_record(task, 0, previous);
}

perf_builder& perf_builder::switch_out(perf_task task, bool is_runnable, std::optional<perf_task> next) {
    return switch_record(task, is_runnable ? 3 << 13 : 1 << 13, next);
}

std::optional<u32> perf_builder::event_named(std::string_view name) const {
    for (u32 number = 0; number < events_.size(); ++number)
        if (events_[number].name == name)
            return number;
    return std::nullopt;
}

byte_writer perf_builder::common_fields(const perf_sample& taken, u8 flags) const {
    const perf_event& event = events_[taken.event];
    byte_writer fields =
        writer().put(event.config, 2).put(flags, 1).put(0, 1).put32(taken.tid.value_or(taken.pid));
    return fields.bytes(std::string(event.first_field - 8, '\x55'));
}

perf_builder& perf_builder::switch_sample(perf_sample taken, bool is_runnable, i32 next_tid) {
    const std::optional<u32> traced = event_named("sched:sched_switch");
    const std::optional<u32> event = traced ? traced : event_named("context-switches");
    if (!event)
        return *this;
    taken.event = *event;
    byte_writer fields = common_fields(taken, 0).padded("a thread").put32(taken.tid.value_or(taken.pid));
    fields.put32(120).put(is_runnable ? 0x100 : 1).padded("the next").put32(next_tid).put32(120);
    taken.raw = as_raw(fields);
    return sample(taken);
}

perf_builder& perf_builder::waking(perf_sample waker, i32 woken_tid, u8 flags) {
    const std::optional<u32> event = event_named("sched:sched_waking");
    if (!event)
        return *this;
    waker.event = *event;
    waker.raw = as_raw(common_fields(waker, flags).padded("a thread").put32(woken_tid).put32(120).put32(0));
    return sample(waker);
}

perf_builder& perf_builder::record(u32 type, u16 misc, std::string_view body, perf_task task) {
    byte_writer whole = writer().bytes(body);
    const u64 fields = type < 64 ? events_[0].fields : 0;
    const u64 id = time_ == 0 ? 0 : first_id;
    if ((fields & with_tid) != 0)
        whole.put32(task.pid).put32(task.tid);
    for (const perf_field field : {with_time, with_id, with_cpu, with_identifier})
        if ((fields & field) != 0)
            whole.put(field == with_time ? tick() : field == with_id || field == with_identifier ? id : 0);
    return raw(framed(type, misc, whole.str()));
}

perf_builder& perf_builder::raw(std::string_view bytes) {
    records_ += bytes;
    return *this;
}

perf_builder& perf_builder::compress(size_t piece, u32 type) {
    const std::string plain = take_records();
    std::string packed(ZSTD_compressBound(plain.size()) + 64, '\0');
    const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    ZSTD_inBuffer in{plain.data(), plain.size(), 0};
    ZSTD_outBuffer out{packed.data(), packed.size(), 0};
    ZSTD_compressStream2(context.get(), &out, &in, ZSTD_e_flush); // Like perf, it never closes the frame.
    packed.resize(out.pos);
    for (size_t start = 0; start < packed.size(); start += piece) {
        const std::string part = packed.substr(start, piece);
        record(type, 0, type == 81 ? part : writer().put(part.size()).padded(part).str());
    }
    return *this;
}

perf_builder& perf_builder::build_id(const std::string& path, const std::string& hex) {
    const bool is_kernel = path.starts_with("[kernel") || path.ends_with("vmlinux") || path.ends_with(".ko");
    features_[2] += framed(0, is_kernel ? kernel_mode : user_mode,
                           writer().put32(-1).bytes(build_id_bytes(hex)).put32(0).padded(path).str());
    return *this;
}

perf_builder& perf_builder::text_feature(unsigned bit, const std::string& text) {
    features_[bit] = counted_string(text);
    return *this;
}

std::string perf_builder::counted_string(const std::string& text) const {
    return writer().put32(text.size() / 8 * 8 + 8).padded(text).str();
}

std::string perf_builder::framed(u32 type, u16 misc, std::string_view body) const {
    return writer().put32(type).put(misc, 2).put(8 + body.size(), 2).bytes(body).str();
}

std::string perf_builder::attribute(const perf_event& event) const {
    u64 flags = 0;
    for (const auto& [bit, is_set] : {std::pair(1, event.is_inherited),
                                      {10, event.is_frequency},
                                      {18, true},
                                      {24, event.flags_execs},
                                      {25, event.has_monotonic_clock},
                                      {26, event.records_switches},
                                      {27, event.is_backward}})
        flags |= u64{is_set} << (order_ == std::endian::little ? bit : 63 - bit);
    constexpr u64 ids_group_and_losses = 4 | 8 | 16;
    byte_writer out = writer();
    out.put32(event.type).put32(event.attribute_size).put(event.config).put(event.period).put(event.fields);
    out.put(ids_group_and_losses).put(flags).put(0).put(0).put(0).put(event.branch_type);
    std::string bytes = out.put(event.register_mask).put32(event.stack_size).put32(1).str();
    bytes.resize(event.attribute_size);
    return bytes;
}

std::map<unsigned, std::string> perf_builder::features() const {
    std::map<unsigned, std::string> all = features_;
    byte_writer names = writer().put32(events_.size()).put32(events_[0].attribute_size);
    for (size_t number = 0; number < events_.size(); ++number)
        names.bytes(attribute(events_[number]))
            .put32(1)
            .bytes(counted_string(events_[number].name))
            .put(first_id + number);
    if (!events_[0].name.empty())
        all[12] = names.str();
    return all;
}

// Empty without the scheduler's tracepoints.
std::string perf_builder::tracing_data() const {
    byte_writer formats = writer();
    u32 count = 0;
    for (const perf_event& event : events_)
        if (event.name == "sched:sched_switch" || event.name == "sched:sched_waking") {
            formats.put(format_of(event).size()).bytes(format_of(event));
            ++count;
        }
    byte_writer out = writer().bytes("\027\010Dtracing0.6").put(0, 1);
    out.put(order_ == std::endian::big ? 1 : 0, 1).put(8, 1).put32(4096);
    for (const char* name : {"header_page", "header_event"})
        out.bytes(name).put(0, 1).put(0);
    out.put32(0).put32(1).bytes("sched").put(0, 1).put32(count).bytes(formats.str());
    // No symbols, printk formats or command lines.
    return count == 0 ? "" : writer().padded(out.put32(0).put32(0).put(0).str()).str();
}

std::string perf_builder::file() const {
    constexpr u64 header_size = 104;
    byte_writer ids = writer();
    byte_writer entries = writer();
    for (size_t number = 0; number < events_.size(); ++number) {
        entries.bytes(attribute(events_[number])).put(header_size + ids.str().size()).put(8);
        ids.put(first_id + number);
    }
    const u64 entries_at = header_size + ids.str().size();
    const u64 data_at = entries_at + entries.str().size();

    std::map<unsigned, std::string> all = features();
    if (const std::string tracing = tracing_data(); !tracing.empty())
        all.emplace(1, tracing);
    byte_writer table = writer();
    std::string contents;
    u64 bits = 0;
    for (const auto& [bit, content] : all) {
        table.put(data_at + records_.size() + 16 * all.size() + contents.size()).put(content.size());
        contents += content;
        bits |= u64{1} << bit;
    }

    byte_writer out = writer();
    out.put(magic)
        .put(header_size)
        .put(events_[0].attribute_size + 16)
        .put(entries_at)
        .put(entries.str().size());
    out.put(data_at).put(records_.size()).put(0).put(0).put(bits).put(0).put(0).put(0);
    return out.bytes(ids.str()).bytes(entries.str()).bytes(records_).bytes(table.str()).bytes(contents).str();
}

std::string perf_builder::pipe() const {
    byte_writer out = writer().put(magic).put(16);
    for (size_t number = 0; number < events_.size(); ++number)
        out.bytes(framed(64, 0, writer().bytes(attribute(events_[number])).put(first_id + number).str()));
    for (const auto& [bit, content] : features())
        out.bytes(framed(80, 0, writer().put(bit).bytes(content).str()));
    if (const std::string tracing = tracing_data(); !tracing.empty())
        out.bytes(framed(66, 0, writer().put32(tracing.size()).put32(0).str())).bytes(tracing);
    return out.bytes(records_).str();
}

std::string perf_builder::take_records() {
    return std::exchange(records_, {});
}

} // namespace opsift::testing
