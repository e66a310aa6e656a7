#include "libpp/read/recording/process/processes.h"

#include "libpp/model/programs.h"
#include "libpp/read/common/facts.h"
#include "libpp/read/recording/process/jit_files.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/strings.h"

#include <tuple>

namespace opsift::perf {
namespace {

map_content content_of(site_id site, site_kind kind, u64 shift) {
    return {shift, index_of(site), static_cast<u32>(kind)};
}

} // namespace

bool is_module_mapping(std::string_view path) {
    return (path.starts_with('/') || path.starts_with('[')) && !path.starts_with(perf_kernel_name);
}

processes::processes(const read_request& request, site_table& sites) : request_(request), sites_(sites) {
    add(comm_record{.pid = 0, .tid = 0, .name = "swapper"}); // No record names the idle task.
}

map_version processes::assigned(map_version old, u64 start, u64 length, const map_content& content) {
    maps_.keep_versions();
    return maps_.assign(old, start, length, content);
}

void processes::add(const mapping_record& record) {
    ++generation_;
    if (record.is_kernel)
        return add_to_kernel(record);

    const process_state before = processes_[record.pid].last();
    process_state state = before;
    map_content content;
    if (const std::string_view name = memory_name(record.path); !name.empty()) {
        const site entry{.kind = site_kind::memory, .name = std::string(name), .mapped_by = record.pid};
        content = content_of(sites_.add(entry), entry.kind, 0);
    } else {
        const bool is_vdso = record.path == vdso_image;
        const site_id file = sites_.add_file(record);
        content = content_of(file, site_kind::file, (is_vdso ? 0 : record.file_offset) - record.start);
        if (record.is_executable && is_jitdump(record.path))
            state.jitdump = read_jitdump(file);
        else if (record.is_executable && !is_vdso)
            add_program(state, record, file);
    }
    state.mappings = assigned(state.mappings, record.start, record.length, content);
    if (state != before)
        processes_[record.pid].set(record.clock, state);
}

void processes::add_program(process_state& state, const mapping_record& record, site_id file) {
    if (request_.data_addresses && request_.programs)
        add_segments(state, record, file);
    if (execution& own = executions_[state.executing]; own.is_settled) {
        if (own.likelihood && own.pid == record.pid && likelihood_as_program(record) > own.likelihood)
            std::tie(own.app, own.app_address, own.likelihood) =
                std::tuple(file, record.start, likelihood_as_program(record));
        return;
    }
    // An execution that was inherited without a program stays so for the parent.
    if (executions_[state.executing].pid != record.pid)
        state.executing = executions_.add({.app = executions_[state.executing].app, .pid = record.pid});
    execution& own = executions_[state.executing];
    if (own.app == site_id::kernel && !own.is_from_exec)
        own.likelihood = likelihood_as_program(record);
    if (own.app == site_id::kernel ||
        (own.awaited != comm_id::unknown && base_name(record.path).starts_with(comms_[own.awaited]))) {
        own.app = file;
        own.app_address = record.start;
    }
    own.is_settled = true;
}

// perf lists the mappings of a running process by address, so a library may come before the program.
int processes::likelihood_as_program(const mapping_record& record) {
    const std::string_view name = base_name(record.path);
    const auto thread = threads_.find(record.pid);
    const std::string& comm = comms_[thread == threads_.end() ? comm_id::unknown : thread->second.last()];
    constexpr size_t longest_comm = 15;
    if (!comm.empty() && name.substr(0, std::min(longest_comm, name.rfind(" (deleted)"))) == comm)
        return 3;
    if (has_extension(name, ".so") || name.ends_with(".so (deleted)"))
        return 0;
    // python3 is a link to python3.11.
    return !comm.empty() && name.starts_with(comm) ? 2 : 1;
}

void processes::add_segments(process_state& state, const mapping_record& record, site_id file) {
    const program* binary = request_.programs->program_of(sites_.image_of(file));
    if (!binary)
        return;
    const auto segments = binary->segments();
    const auto code = std::ranges::find_if(segments, [&](const program_segment& segment) {
        return segment.is_executable && segment.offset < record.file_offset + record.length &&
               record.file_offset < segment.offset + segment.file_size;
    });
    if (code == segments.end())
        return;

    // All of the file's pages; then, with the kind `memory`, the .bss, most of which is mapped anonymously.
    constexpr u64 page = 4096;
    const u64 bias = record.start - record.file_offset + code->offset - code->address;
    const u64 first = segments.front().address & -page;
    const u64 end = (segments.back().address + segments.back().memory_size + page - 1) & -page;
    state.loaded =
        assigned(state.loaded, bias + first, end - first, content_of(file, site_kind::file, -bias));
    for (const program_segment& segment : segments)
        if (segment.memory_size > segment.file_size)
            state.loaded =
                assigned(state.loaded, bias + segment.address + segment.file_size,
                         segment.memory_size - segment.file_size, content_of(file, site_kind::memory, -bias));
}

u32 processes::read_jitdump(site_id mapped) {
    const auto [known, is_new] = jitdump_numbers_.try_emplace(mapped, 0);
    if (!is_new || !request_.programs || request_.data_addresses)
        return known->second;
    if (const std::optional<side_file> dump = find_jitdump(mapped, sites_, request_)) {
        jitdumps_.push_back({*dump, regular_file(dump->found).size(),
                             jit_code::read_dump(dump->found, has_monotonic_clock_, *request_.messages)});
        known->second = static_cast<u32>(jitdumps_.size());
    }
    return known->second;
}

void processes::add_to_kernel(const mapping_record& record) {
    if (record.path.starts_with(perf_kernel_name)) {
        // Its start and length are often nonsense: the kernel has whatever no module covers.
        if (record.file_offset != 0)
            anchor_ = {std::string(record.path.substr(perf_kernel_name.size())), record.file_offset};
        if (!record.build_id.empty())
            sites_.set_build_id(std::string(kallsyms_image), std::string(record.build_id));
    } else if (is_module_mapping(record.path)) {
        const site_id module =
            sites_.add({site_kind::module, std::string(record.path), std::string(record.build_id)});
        assign_in_kernel(record.clock, record.start, record.length,
                         content_of(module, site_kind::module, -record.start));
    } else if (record.file_offset != 0) {
        // x86's entry trampolines: kernel code at a second address.
        assign_in_kernel(record.clock, record.start, record.length,
                         content_of(site_id::kernel, site_kind::kernel, record.file_offset - record.start));
    }

    // In old files the last module has no end, and on ARM the kernel lies above it.
    if (anchor_) {
        const map_range covering = maps_.find(kernel_.last(), anchor_->address);
        assign_in_kernel(record.clock, anchor_->address, covering.end - anchor_->address, {});
    }
}

void processes::assign_in_kernel(moment when, u64 start, u64 length, const map_content& content) {
    kernel_.set(when, assigned(kernel_.last(), start, length, content));
}

void processes::add(const kernel_symbol_record& record) {
    ++generation_;
    map_content content;
    if (!record.is_removed)
        content = content_of(sites_.add({site_kind::kernel_symbol, std::string(record.name)}),
                             site_kind::kernel_symbol, 0);
    assign_in_kernel(record.clock, record.start, record.length, content);
}

void processes::add(const comm_record& record) {
    ++generation_;
    const auto [known, is_new] = comm_ids_.try_emplace(std::string(record.name));
    if (is_new)
        known->second = comms_.add(known->first);
    threads_[record.tid].set(record.clock, known->second);

    if (record.is_exec) {
        sites_.files().add_process(record.pid, record.clock.time);
        note_beginning(record.pid, record.clock);
        processes_[record.pid].set(record.clock,
                                   {.executing = executions_.add({.pid = record.pid, .is_from_exec = true})});
    } else if (record.may_be_exec && record.pid == record.tid) {
        process_state state = processes_[record.pid].last();
        const execution& before = executions_[state.executing];
        state.executing = executions_.add({.app = before.app,
                                           .pid = record.pid,
                                           .awaited = known->second,
                                           .app_address = before.app_address});
        processes_[record.pid].set(record.clock, state);
    }
}

void processes::add(const fork_record& record) {
    ++generation_;
    // Some versions of perf name a running thread before they make up its FORK.
    if (!record.is_synthesized || !threads_.contains(record.tid)) {
        const comm_id inherited = threads_[record.parent_tid].last();
        threads_[record.tid].set(record.clock, inherited);
    }
    if (record.pid != record.parent_pid) {
        sites_.files().add_process(record.pid, record.clock.time);
        if (!record.is_synthesized)
            note_beginning(record.pid, record.clock);
        const process_state copy =
            record.is_synthesized ? process_state() : processes_[record.parent_pid].last();
        processes_[record.pid].set(record.clock, copy);
    }
}

// Only the first counts: whatever ran under that pid since may have written its map.
void processes::note_beginning(i32 pid, moment when) {
    const auto known = processes_.find(pid);
    if (when.time != 0 && (known == processes_.end() || known->second.last().mappings == map_version::empty))
        beginnings_.try_emplace(pid, when.time);
}

process_origin processes::origin_of(i32 pid) const {
    const auto process = processes_.find(pid);
    const execution& own =
        executions_[process == processes_.end() ? execution_id::none : process->second.last().executing];
    const auto began = beginnings_.find(pid);
    return {began == beginnings_.end() ? std::nullopt : std::optional(began->second), own.app,
            own.app_address};
}

thread_view processes::view(i32 pid, i32 tid, moment when) const {
    thread_view seen;
    seen.kernel = kernel_.at(when, seen.valid);
    if (const auto process = processes_.find(pid); process != processes_.end())
        seen.process = process->second.at(when, seen.valid);
    const execution& own = executions_[seen.process.executing];
    seen.app = pid == all ? site_id::unknown : own.app;
    seen.unsettled = own.is_settled ? execution_id::none : seen.process.executing;
    // A thread whose FORK was lost most likely has the name of its process.
    for (const i32 id : {tid, pid})
        if (const auto thread = threads_.find(id); thread != threads_.end() && seen.comm == comm_id::unknown)
            seen.comm = thread->second.at(when, seen.valid);
    return seen;
}

std::map<i32, std::string> processes::last_thread_names() const {
    std::map<i32, std::string> names;
    for (const auto& [tid, history] : threads_)
        if (history.last() != comm_id::unknown)
            names[tid] = comms_[history.last()];
    return names;
}

} // namespace opsift::perf
