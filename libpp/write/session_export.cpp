#include "libpp/write/session_export.h"

#include "libpp/write/folders.h"
#include "libpp/write/session_layout.h"
#include "libpp/write/session_writer.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/strings.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstdio>

namespace opsift {
namespace {

// Beyond this, one count would repeat its key more than a million times.
constexpr u64 largest_count = u64{1} << 52;

struct session_event {
    sample_path name; // the fields that come from the event
    bool is_scaled = false;
};

std::vector<session_event> name_events(const profile& samples, diagnostics& messages) {
    id_vector<event_id, cost> totals(samples.events.size());
    for (const slice& part : samples.slices)
        for (const cell& entry : part.cells)
            totals[part.key.event] += entry.value;

    std::vector<session_event> names;
    std::map<std::tuple<std::string, u32, u32>, std::string_view> taken;
    for (const event_id id : samples.events.ids()) {
        const event& counted = samples.events[id];
        const u64 mean =
            counted.made_as ? nanoseconds_of_count : totals[id].period / std::max<u64>(totals[id].samples, 1);
        auto& [name, is_scaled] = names.emplace_back(session_event{
            {.event = counted.name,
             .count = static_cast<u32>(std::clamp<u64>(counted.count.value_or(mean), 1, ~u32{0})),
             .unit_mask = counted.unit_mask.value_or(0)}});
        std::ranges::replace_if(name.event, [](char letter) { return letter == '.' || letter == '/'; }, '_');
        if (totals[id].samples == 0)
            continue;
        is_scaled = totals[id].period != 0 && (counted.period_varies || !has_period(totals[id], name.count));
        if (counted.made_as)
            messages.tell(fmt::format("note: In the session, a sample of {} stands for {} ns.", counted.name,
                                      name.count));
        else if (is_scaled)
            messages.warn(
                fmt::format("warning: the periods of {} vary or are too large, and a session cannot hold "
                            "them; the counts are scaled so that every sample now stands for {} events",
                            counted.name, name.count));
        const std::string_view first =
            taken.try_emplace({name.event, name.count, name.unit_mask}, counted.name).first->second;
        if (first != counted.name)
            fail("the events {} and {} would have one name in a session; choose one with event:", first,
                 counted.name);
    }
    return names;
}

// Sorts, and adds up the counts of equal keys.
std::vector<sample_table::entry> add_up(std::vector<std::pair<u64, cost>>& counts, sample_scale& scale) {
    std::ranges::sort(counts, {}, &std::pair<u64, cost>::first);
    sample_table table;
    for (auto next = counts.begin(); next != counts.end();) {
        const u64 key = next->first;
        cost value;
        for (; next != counts.end() && next->first == key; ++next)
            value += next->second;
        const u64 sum = scale.count_of(value);
        if (sum > largest_count)
            fail("a count of {} is more than a session can hold", sum);
        if (sum != 0)
            table.add(key, sum);
    }
    return std::move(table.entries);
}

class session_exporter {
public:
    session_exporter(const profile& samples, image_library& images, workers pool, diagnostics& messages)
        : samples_(samples), pool_(pool), layout_(samples, images, pool),
          events_(name_events(samples, messages)) {
        // A program may have been found under another name, which shows only once its samples are placed.
        for (const slice& part : samples.slices)
            if (!part.cells.empty())
                layout_.place({part.key.image, part.cells.front().offset});
        for (const edge_slice& part : samples.edges)
            if (!part.edges.empty())
                layout_.place({part.key.image, part.edges.front().to});

        std::map<class_key, profile_part> classes;
        const auto class_of = [&](const slice_key& key) -> profile_part& {
            const sample_path& name = events_[index_of(key.event)].name;
            return classes[{layout_.app_part(key.app), name.event, name.count, name.unit_mask, key.tgid,
                            key.tid, key.cpu}];
        };
        for (const slice& part : samples.slices)
            class_of(part.key).slices.push_back(&part);
        for (const edge_slice& part : samples.edges)
            class_of(part.key).edges.push_back(&part);
        for (const auto& [key, members] : classes)
            add_class(key, members);
        count_files();
        if (far_calls_ > 0)
            messages.warn(fmt::format(
                "warning: {} calls are left out: a session has 32 bits for their offsets", far_calls_));
    }

    void write(const session_writer& writer) {
        std::map<std::string, const std::string*> jit_objects;
        for (const planned_file& file : files_)
            for (const part_id id : {file.sampled, file.callee})
                if (id != no<part_id> && layout_[id].jit_object != nullptr)
                    jit_objects[file.path.app + "/{dep}/" + layout_[id].jit_path] = layout_[id].jit_object;
        for (const auto& [path, bytes] : jit_objects)
            writer.write(path, *bytes);
        parallel_for(pool_, files_.size(), [&](size_t at) { write_file(files_[at], writer); });
    }

private:
    // The app, event, count, unit mask, tgid, tid and cpu.
    using class_key = std::tuple<std::string, std::string, u32, u32, i32, i32, i32>;

    struct planned_file {
        sample_path path;
        part_id sampled;
        part_id callee;
        bool is_scaled;
        std::vector<std::pair<u64, cost>> costs;
        std::vector<sample_table::entry> entries;
    };

    void add_class(const class_key& key, const profile_part& members) {
        std::map<std::pair<part_id, part_id>, std::vector<std::pair<u64, cost>>> counts;
        for (const slice* part : members.slices)
            for (const cell& entry : part->cells) {
                const session_place at = layout_.place({part->key.image, entry.offset});
                counts[{at.part, no<part_id>}].emplace_back(at.key, entry.value);
            }
        for_each_call(samples_, members, [&](code_place caller, code_place callee, cost value) {
            const session_place from = layout_.place(caller);
            const session_place to = layout_.place(callee);
            if ((from.key | to.key) >> 32 != 0)
                far_calls_ += value.samples;
            else
                counts[{from.part, to.part}].emplace_back(arc_key(from.key, to.key), value);
        });

        const auto& [app, event_name, count, unit_mask, tgid, tid, cpu] = key;
        const bool is_scaled = std::ranges::any_of(
            members.slices, [&](const slice* part) { return events_[index_of(part->key.event)].is_scaled; });
        for (auto& [parts, entries] : counts) {
            const auto [sampled, callee] = parts;
            files_.push_back({{app, layout_[sampled].text, callee == no<part_id> ? "" : layout_[callee].text,
                               event_name, count, unit_mask, tgid, tid, cpu},
                              sampled,
                              callee,
                              is_scaled,
                              std::move(entries)});
        }
    }

    void count_files() {
        std::vector<std::pair<std::string, planned_file*>> scaled;
        for (planned_file& file : files_)
            if (file.is_scaled)
                scaled.emplace_back(file.path.text(), &file);
        // What rounding leaves is carried from file to file, so that the totals stay.
        std::ranges::sort(scaled);
        std::map<std::tuple<std::string, u32, bool>, sample_scale> scales;
        for (const auto& [name, file] : scaled) {
            const sample_path& path = file->path;
            const auto scale =
                scales.try_emplace({path.event, path.count, path.callee.empty()}, path.count).first;
            file->entries = add_up(file->costs, scale->second);
        }
        parallel_for(pool_, files_.size(), [&](size_t at) {
            if (sample_scale as_they_are; !files_[at].is_scaled)
                files_[at].entries = add_up(files_[at].costs, as_they_are);
        });
        std::erase_if(files_, [](const planned_file& file) { return file.entries.empty(); });
    }

    void write_file(planned_file& file, const session_writer& writer) const {
        const session_part& sampled = layout_[file.sampled];
        sample_table table{.unit_mask = file.path.unit_mask,
                           .count = file.path.count,
                           .is_kernel = sampled.is_kernel,
                           .mtime = sampled.mtime,
                           .anon_start = sampled.anon_start,
                           .entries = std::move(file.entries)};
        if (file.callee != no<part_id>) {
            table.callee_is_kernel = layout_[file.callee].is_kernel;
            table.callee_anon_start = layout_[file.callee].anon_start;
        }
        writer.write(file.path, table);
    }

    const profile& samples_;
    workers pool_;
    session_layout layout_;
    std::vector<session_event> events_;
    std::vector<planned_file> files_;
    u64 far_calls_ = 0;
};

// A link counts, even one that leads nowhere.
bool is_taken(const std::string& path) {
    struct stat facts{};
    return ::lstat(path.c_str(), &facts) == 0;
}

void rename_session(const std::string& folder, std::string_view from, std::string_view to) {
    const std::string old_path = fmt::format("{}/{}", folder, from);
    if (std::rename(old_path.c_str(), fmt::format("{}/{}", folder, to).c_str()) != 0)
        fail_errno(old_path);
}

void retire_current_session(const std::string& folder, diagnostics& messages) {
    if (is_taken(folder + "/previous")) {
        u64 last = 0;
        for (const std::string& name : names_in(folder))
            if (std::string_view number = name; take_until(number, '-') == "previous")
                last = std::max<u64>(last, parse_number<u32>(number).value_or(0));
        const std::string name = fmt::format("previous-{}", last + 1);
        rename_session(folder, "previous", name);
        messages.note(fmt::format("note: the session that was called previous is now session:{}", name));
    }
    rename_session(folder, "current", "previous");
}

// It is all that tells how the sessions that are there were written.
void check_abi(const std::string& old_file, const std::string& /*new_file*/) {
    if (machine_abi(read_file(old_file), old_file) != machine_abi::native())
        fail("{} is of another kind of machine, and would be lost; choose another --session-dir", old_file);
}

} // namespace

void export_session(const profile& samples, image_library& images, const std::string& session_dir,
                    workers pool, diagnostics& messages) {
    session_exporter exporter(samples, images, pool, messages);
    staged_folder staged(session_dir);
    exporter.write(session_writer(staged.path()));

    const std::string folder = session_dir + "/samples";
    if (is_regular_file(session_dir + "/abi"))
        check_abi(session_dir + "/abi", {});
    if (is_taken(folder + "/current")) {
        if (real_path(folder) != real_path(session_dir).value_or("") + "/samples")
            fail("{}: {} is a link", outside_message(session_dir, "samples/current"), folder);
        retire_current_session(folder, messages);
    }
    staged.commit(check_abi);
}

} // namespace opsift
