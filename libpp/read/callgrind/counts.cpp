#include "libpp/read/callgrind/counts.h"

#include "libpp/read/excerpt/key_selection.h"
#include "libutil++/formatting.h"
#include "libutil++/numbering.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

namespace opsift::callgrind {
namespace {

// Returns for each function the one that stands for it. A callee may be given with another file than it is
// listed under, or without its object.
std::vector<u32> join_functions(const counts& read, const profile& tables) {
    const auto claim_of = [&](u32 index) {
        const function& each = read.functions[index];
        return std::pair(!tables.strings[each.file].starts_with("/usr/"), each.cost_lines);
    };
    hash_map<u64, u32> in_object;
    hash_map<u64, u32> in_file;
    std::vector<u32> same(read.functions.size());
    std::iota(same.begin(), same.end(), 0);
    for (const u32 index : same) {
        const function& each = read.functions[index];
        if (each.cost_lines == 0)
            continue;
        u32& best = in_object.try_emplace(pair_key(each.object, each.name), index).first->second;
        best = claim_of(index) > claim_of(best) ? index : best;
        in_file.try_emplace(pair_key(each.file, each.name), index);
    }
    for (u32& index : same) {
        const function& each = read.functions[index];
        if (each.cost_lines != 0 && read.files_tell_functions)
            continue;
        if (const auto known = in_object.find(pair_key(each.object, each.name)); known != in_object.end())
            index = known->second;
        else if (const auto other = in_file.find(pair_key(each.file, each.name)); other != in_file.end())
            index = other->second;
    }
    return same;
}

void point_rows_at(const std::vector<u32>& same, counts& read) {
    for (row& each : read.rows) {
        each.function = same[each.function];
        if (each.at.callee != no_function)
            each.at.callee = same[each.at.callee];
    }
}

slice_key key_of(const counts& read, const row& each, event_id counted) {
    const auto [tgid, tid] = read.tasks[each.at.task];
    return {.event = counted,
            .tgid = tgid,
            .tid = tid,
            .app = read.app,
            .image = read.functions[each.function].object};
}

// Writes the selected rows in the dialect of --format=callgrind, which says what each event is.
class excerpt_writer {
public:
    excerpt_writer(const counts& read, const profile& tables, excerpt_request& excerpt)
        : read_(read), tables_(tables), excerpt_(excerpt), selection_(excerpt.wanted, tables) {}

    void write() && {
        for (const column& each : read_.columns)
            if (excerpt_.wanted.accepts_event(tables_.events[each.event]))
                columns_.push_back(&each);
        std::map<u32, std::vector<size_t>> of_task;
        for (size_t index = 0; index < read_.rows.size(); ++index)
            if (std::ranges::any_of(columns_,
                                    [&](const column* each) { return each->cost_of(index) != 0; }) &&
                selection_.accepts(key_of(read_, read_.rows[index], columns_.front()->event)))
                of_task[read_.rows[index].at.task].push_back(index);

        put(fmt::format("# callgrind format\nversion: 1\ncreator: opsift\ncmd: {}\ndesc: {}{}\n",
                        read_.command, program_description, tables_.images[read_.app].name));
        for (const auto& [task, rows] : of_task) {
            write_header(task, rows);
            function_ = no_function;
            for (const size_t index : rows)
                write_row(index);
        }
    }

private:
    void put(std::string_view text) {
        excerpt_.out.write(text);
        excerpt_.result.has_kernel_addresses |= has_kernel_address(text);
    }

    void write_header(u32 task, const std::vector<size_t>& rows) {
        const auto [tgid, tid] = read_.tasks[task];
        put(fmt::format("part: {}\n", task + 1));
        put(tgid == all ? "" : fmt::format("pid: {}\n", tgid));
        put(tid == all ? "" : fmt::format("thread: {}\n", tid));
        std::string events;
        std::string summary;
        for (size_t at = 0; at < columns_.size(); ++at) {
            const column& each = *columns_[at];
            put(fmt::format("event: E{} : {} ({})\n", at, tables_.events[each.event].name, each.unit));
            u64 sum = 0;
            for (const size_t index : rows)
                sum += read_.rows[index].at.callee == no_function ? each.cost_of(index) : 0;
            events += fmt::format(" E{}", at);
            summary += fmt::format(" {}", sum);
        }
        put(fmt::format("positions: instr line\nevents:{}\nsummary:{}\n", events, summary));
    }

    void write_name(std::string_view key, text_numbering& known, std::string_view name) {
        const size_t count = known.keys().size();
        const u32 number = known.add(name);
        put(number < count ? fmt::format("{}=({})\n", key, number)
                           : fmt::format("{}=({}) {}\n", key, number, name.empty() ? unknown_name : name));
    }

    void write_function(u32 index, bool is_callee) {
        const function& each = read_.functions[index];
        write_name(is_callee ? "cob" : "ob", objects_, tables_.images[each.object].name);
        write_name(is_callee ? "cfi" : "fl", files_, tables_.strings[each.file]);
        write_name(is_callee ? "cfn" : "fn", names_, tables_.strings[each.name]);
    }

    void write_row(size_t index) {
        const row& each = read_.rows[index];
        if (std::exchange(function_, each.function) != each.function) {
            write_function(each.function, false);
            file_ = read_.functions[each.function].file;
        }
        if (std::exchange(file_, each.at.file) != each.at.file)
            write_name("fi", files_, tables_.strings[each.at.file]);
        if (each.at.callee != no_function) {
            write_function(each.at.callee, true);
            put(fmt::format("calls=1 0 {}\n", read_.functions[each.at.callee].first_line));
        }
        std::string line = fmt::format("{:#x} {}", each.at.address, each.at.line);
        for (const column* counted : columns_)
            line += fmt::format(" {}", counted->cost_of(index));
        put(line += '\n');
    }

    const counts& read_;
    const profile& tables_;
    excerpt_request& excerpt_;
    key_selection selection_;
    std::vector<const column*> columns_;
    text_numbering objects_;
    text_numbering files_;
    text_numbering names_;
    u32 function_ = no_function;
    string_id file_{};
};

// The rows are distinct already, so most places and all cells are appended without a search.
class profile_filler {
public:
    profile_filler(const counts& read, profile_builder& tables, axes kept)
        : read_(read), tables_(tables), kept_(kept), entries_(read.functions.size()) {}

    void fill() && {
        find_entries();
        tables_.current().names.reserve(read_.rows.size());
        places_.reserve(read_.rows.size());
        for (const row& each : read_.rows)
            places_.push_back(add_place(each));
        for (const column& each : read_.columns)
            add_costs(each);
    }

private:
    void find_entries() {
        hash_map<u64, u32> firsts; // the first function of each object and name
        std::vector<bool> is_seen(entries_.size());
        for (u32 index = 0; index < entries_.size(); ++index) {
            const function& each = read_.functions[index];
            entries_[index] = {.name = each.name, .file = each.file, .line = each.first_line};
            if (each.cost_lines == 0 || !read_.files_tell_functions)
                continue;
            // With no address to tell namesakes apart in every input alike, their files do.
            const auto [first, is_new] = firsts.try_emplace(pair_key(each.object, each.name), index);
            if (!is_new)
                for (named_place* entry : {&entries_[first->second], &entries_[index]})
                    entry->start = static_cast<u32>(
                        std::hash<std::string_view>()(tables_.current().strings[entry->file]));
        }
        for (const row& each : read_.rows) {
            u64& lowest = entries_[each.function].address;
            lowest = is_seen[each.function] ? std::min(lowest, each.at.address) : each.at.address;
            is_seen[each.function] = true;
        }
    }

    u32 add_place(const row& each) {
        const named_place& entry = entries_[each.function];
        // A symbol starts at its lowest line, of which only 32 bits are shown. Those above them keep inlined
        // code from passing for the start.
        const u64 rank = each.at.file != entry.file || each.at.line == 0 ? 2
                         : each.at.line != entry.line                    ? 1
                                                                         : 0;
        const named_place made{each.at.address, entry.start, entry.name, each.at.file,
                               rank << 32 | each.at.line};
        if (read_.tasks.size() > 1 || each.at.callee != no_function)
            return static_cast<u32>(tables_.add_name(made));
        tables_.current().names.push_back(made);
        return static_cast<u32>(tables_.current().names.size() - 1);
    }

    void add_costs(const column& counted) {
        std::map<std::pair<slice_key, image_id>, std::vector<edge>> calls;
        std::optional<slice_key> last_key;
        slice_id target{};
        for (size_t index = 0; index < counted.costs.size(); ++index) {
            const cost value{counted.costs[index], counted.costs[index]};
            if (value.is_zero())
                continue;
            const row& each = read_.rows[index];
            slice_key key = keep_only(key_of(read_, each, counted.event), kept_);
            if (const u32 callee = each.at.callee; callee != no_function) {
                const image_id from = std::exchange(key.image, read_.functions[callee].object);
                calls[{key, from}].push_back({places_[index], tables_.add_name(entries_[callee]), value});
                continue;
            }
            if (last_key != key)
                target = tables_.add_slice(last_key.emplace(key));
            tables_.current().slices[index_of(target)].cells.push_back({places_[index], value});
        }
        for (auto& [ends, edges] : calls)
            tables_.add_edges({ends.first, no<counter_id>, ends.second, std::move(edges)});
    }

    const counts& read_;
    profile_builder& tables_;
    axes kept_;
    std::vector<named_place> entries_; // of each function
    std::vector<u32> places_;          // of each row
};

} // namespace

profile make_profile(counts read, named_builder built, const read_request& request) {
    const profile& tables = built.tables().current();
    point_rows_at(join_functions(read, tables), read);
    if (request.excerpt)
        excerpt_writer(read, tables, *request.excerpt).write();
    for (const column& each : read.columns)
        built.tally(each.event, {each.total, each.total});
    profile_filler(read, built.tables(), request.kept).fill();
    profile made =
        std::move(built).finish({.format = "callgrind", .command = read.command, .has_stacks = false});
    // An event that never happened was counted all the same, so that the run compares with others.
    std::vector<event_facts>& facts = made.inputs.begin()->events;
    for (const column& each : read.columns)
        if (each.total == 0)
            facts.push_back({made.events[each.event].name});
    std::ranges::sort(facts, {}, &event_facts::name);
    return made;
}

} // namespace opsift::callgrind
