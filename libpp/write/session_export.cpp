#include "libpp/write/session_export.h"

#include "libpp/write/folders.h"
#include "libpp/write/session_layout.h"
#include "libpp/write/session_writer.h"
#include "libutil++/error.h"
#include "libutil++/file.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>

namespace opsift {
namespace {

// Beyond this, one count would repeat its key more than a million times.
constexpr u64 largest_count = u64{1} << 52;

// The fields of a sample file's name that come from its event.
std::vector<sample_path> name_events(const profile& samples, diagnostics& messages) {
    id_vector<event_id, cost> totals(samples.events.size());
    for (const slice& part : samples.slices)
        for (const cell& entry : part.cells)
            totals[part.key.event] += part.is_arcs ? cost{} : entry.value;

    std::vector<sample_path> names;
    std::map<std::tuple<std::string, u32, u32>, std::string_view> taken;
    for (const event_id id : samples.events.ids()) {
        const event& counted = samples.events[id];
        const u64 mean = totals[id].period / std::max<u64>(totals[id].samples, 1);
        sample_path& name = names.emplace_back(
            sample_path{.event = counted.name,
                        .count = static_cast<u32>(std::clamp<u64>(counted.count.value_or(mean), 1, ~u32{0})),
                        .unit_mask = counted.unit_mask.value_or(0)});
        std::ranges::replace_if(name.event, [](char letter) { return letter == '.' || letter == '/'; }, '_');
        if (totals[id].samples == 0)
            continue;
        if (counted.period_varies || totals[id].period != totals[id].samples * name.count)
            messages.warn(
                fmt::format("warning: the periods of {} vary or are too large, and a session cannot hold "
                            "them; every sample now stands for {} events",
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
std::vector<sample_table::entry> add_up(std::vector<std::pair<u64, u64>>& counts) {
    std::ranges::sort(counts);
    sample_table table;
    for (auto next = counts.begin(); next != counts.end();) {
        const u64 key = next->first;
        u64 sum = 0;
        for (; next != counts.end() && next->first == key; ++next)
            sum += next->second;
        if (sum > largest_count)
            fail("a count of {} is more than a session can hold", sum);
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

        std::map<class_key, std::vector<const slice*>> classes;
        for (const slice& part : samples.slices) {
            const slice_key& key = part.key;
            const sample_path& name = events_[index_of(key.event)];
            classes[{layout_.app_part(key.app), name.event, name.count, name.unit_mask, key.tgid, key.tid,
                     key.cpu}]
                .push_back(&part);
        }
        for (const auto& [key, slices] : classes)
            add_class(key, slices);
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
        std::vector<std::pair<u64, u64>> counts;
    };

    void add_class(const class_key& key, std::span<const slice* const> slices) {
        std::map<std::pair<part_id, part_id>, std::vector<std::pair<u64, u64>>> counts;
        for (const slice* part : slices)
            for (const cell& entry : part->is_arcs ? std::span<const cell>() : part->cells) {
                const session_place at = layout_.place({part->key.image, entry.offset});
                counts[{at.part, no<part_id>}].emplace_back(at.key, entry.value.samples);
            }
        for_each_call(samples_, slices, [&](code_place caller, code_place callee, u64 count) {
            const session_place from = layout_.place(caller);
            const session_place to = layout_.place(callee);
            if ((from.key | to.key) >> 32 != 0)
                far_calls_ += count;
            else
                counts[{from.part, to.part}].emplace_back(arc_key(from.key, to.key), count);
        });

        const auto& [app, event_name, count, unit_mask, tgid, tid, cpu] = key;
        for (auto& [parts, entries] : counts) {
            const auto [sampled, callee] = parts;
            files_.push_back({{app, layout_[sampled].text, callee == no<part_id> ? "" : layout_[callee].text,
                               event_name, count, unit_mask, tgid, tid, cpu},
                              sampled,
                              callee,
                              std::move(entries)});
        }
    }

    void write_file(planned_file& file, const session_writer& writer) const {
        const session_part& sampled = layout_[file.sampled];
        sample_table table{.unit_mask = file.path.unit_mask,
                           .count = file.path.count,
                           .is_kernel = sampled.is_kernel,
                           .mtime = sampled.mtime,
                           .anon_start = sampled.anon_start,
                           .entries = add_up(file.counts)};
        if (file.callee != no<part_id>) {
            table.callee_is_kernel = layout_[file.callee].is_kernel;
            table.callee_anon_start = layout_[file.callee].anon_start;
        }
        writer.write(file.path, table);
    }

    const profile& samples_;
    workers pool_;
    session_layout layout_;
    std::vector<sample_path> events_;
    std::vector<planned_file> files_;
    u64 far_calls_ = 0;
};

void move_if_there(const std::string& from, const std::string& to) {
    if (std::rename(from.c_str(), to.c_str()) != 0 && errno != ENOENT)
        fail_errno(from);
}

} // namespace

void export_session(const profile& samples, image_library& images, const std::string& session_dir,
                    workers pool, diagnostics& messages) {
    session_exporter exporter(samples, images, pool, messages);
    staged_folder staged(session_dir);
    exporter.write(session_writer(staged.path()));

    const std::string folder = session_dir + "/samples";
    if (exists(folder + "/current")) {
        if (real_path(folder) != real_path(session_dir).value_or("") + "/samples")
            fail("{}: {} is a link", outside_message(session_dir, "samples/current"), folder);
        move_if_there(folder + "/previous", staged.scratch_path("previous"));
        move_if_there(folder + "/current", folder + "/previous");
    }
    staged.commit();
}

} // namespace opsift
