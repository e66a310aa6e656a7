#include "libpp/read/excerpt/task_names.h"

#include "libpp/read/text/tracepoint_format.h"
#include "libutil++/byte_cursor.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <algorithm>
#include <map>

namespace opsift {
namespace {

using namespace text;

std::optional<i32> number_at(std::string_view line, size_t at) {
    return parse_number<i32>(line.substr(at, line.find(' ', at) - at));
}

// "next_comm=NAME next_pid=7"
void blot_out_fields(std::string& line, size_t from, i32 own_tid) {
    constexpr std::string_view key = "comm=";
    for (size_t at = line.find(key, from); at != nowhere; at = line.find(key, at + 1)) {
        const size_t word = line.rfind(' ', at) + 1;
        const std::string tid_key = " " + line.substr(word, at - word) + "pid=";
        const size_t name = at + key.size();
        const size_t end = line.find(tid_key, name);
        if (end == nowhere)
            return;
        if (number_at(line, end + tid_key.size()) != own_tid)
            line.replace(name, end - name, "?");
    }
}

// "NAME:7 [120]", as libtraceevent's plugin has it, starting at `name`.
void blot_out_pair(std::string& line, size_t name, i32 own_tid) {
    const size_t priority = line.find(" [", name);
    const size_t colon = line.rfind(':', priority);
    if (priority != nowhere && colon != nowhere && colon > name &&
        number_at(line, colon + 1).value_or(own_tid) != own_tid)
        line.replace(name, colon - name, "?");
}

} // namespace

task_name_fields::task_name_fields(std::string_view format) {
    const std::map<std::string, tracepoint_field> fields = tracepoint_fields(format);
    for (const auto& [name, place] : fields) {
        std::string_view prefix = name;
        if (!skip_last(prefix, "comm"))
            continue;
        if (const auto tid = fields.find(std::string(prefix) + "pid"); tid != fields.end())
            tasks_.push_back({tid->second.offset, place.offset, place.size, place.is_reference});
    }
}

void task_name_fields::blot_out_others(std::span<char> raw, i32 own_tid, std::endian order) const {
    for (const named_task& task : tasks_) {
        if (std::max(task.tid_at, task.name_at) + sizeof(u32) > raw.size() ||
            load<i32>(raw.data() + task.tid_at, order) == own_tid)
            continue;
        const u32 reference = load<u32>(raw.data() + task.name_at, order);
        const size_t at = task.is_reference ? reference & 0xffff : task.name_at;
        const size_t size = task.is_reference ? reference >> 16 : task.name_size;
        if (size < 2 || at + size > raw.size())
            continue;
        std::ranges::fill(raw.subspan(at, size), '\0');
        raw[at] = '?';
    }
}

void blot_out_other_tasks(std::string& line, size_t from, i32 own_tid) {
    if (line.find("comm=", from) != nowhere)
        return blot_out_fields(line, from, own_tid);
    constexpr std::string_view arrow = " ==> ";
    const size_t next = line.find(arrow, from);
    blot_out_pair(line,
                  next != nowhere ? next + arrow.size()
                                  : std::min(line.find_first_not_of(' ', from), line.size()),
                  own_tid);
}

} // namespace opsift
