#include "libpp/read/pprof/pprof_reader.h"

#include "libpp/read/named_builder.h"
#include "libpp/read/pprof/messages.h"
#include "libutil++/words.h"

#include <algorithm>
#include <span>

namespace opsift {
namespace {

using pprof::damaged;

constexpr size_t largest_file = (size_t{1} << 31) - 2; // protobuf's own limit
constexpr size_t most_sample_types = 4096;
constexpr size_t most_inlined = 4096;
// Each use of a location repeats its inlined frames, and each use of a string its bytes, so the work can be
// far more than the file.
constexpr u64 steps_an_entry = 32;

bool is_negative(u64 value) {
    return static_cast<i64>(value) < 0;
}

// Finds the entries of a table by their ids, which nearly always count up from 1.
template <class T>
class id_index {
public:
    id_index(const std::vector<T>& table, std::string_view kind) : size_(table.size()), kind_(kind) {
        u64 expected = 0;
        if (std::ranges::all_of(table, [&](const T& entry) { return entry.id == ++expected; }))
            return;
        for (const T& entry : table)
            if (!sparse_.emplace(entry.id, static_cast<u32>(sparse_.size())).second)
                throw damaged(fmt::format("two {}s have the id {}", kind_, entry.id));
    }

    size_t operator[](u64 id) const {
        if (sparse_.empty() && id - 1 < size_)
            return static_cast<size_t>(id - 1);
        const auto found = sparse_.find(id);
        if (found == sparse_.end())
            throw damaged(fmt::format("there is no {} with the id {}", kind_, id));
        return found->second;
    }

private:
    size_t size_;
    std::string_view kind_;
    hash_map<u64, u32> sparse_;
};

// Which of a sample's values make up an event.
struct event_columns {
    event_id event{};
    size_t samples = 0;
    size_t period = 0;
};

bool is_file(std::string_view mapping_name) {
    return mapping_name == vdso_image ||
           !(mapping_name.empty() || mapping_name.starts_with('[') || mapping_name.starts_with("//anon") ||
             mapping_name == kallsyms_image);
}

class pprof_reader {
public:
    pprof_reader(std::string_view bytes, const read_request& request, const size_limit& limit)
        : request_(request), most_steps_(steps_an_entry * limit.most_entries()),
          tables_(pprof::decode_tables(bytes)), built_(request, limit),
          mappings_(tables_.mappings, "mapping"), locations_(tables_.locations, "location"),
          functions_(tables_.functions, "function") {}

    profile read() && {
        if (tables_.strings.empty() || !tables_.strings.front().empty())
            throw damaged("the string table does not start with an empty string");
        find_events();
        find_images();
        find_frames();
        add_samples();
        input facts{.format = "pprof",
                    .duration_ns = is_negative(tables_.duration_ns) ? 0 : tables_.duration_ns};
        describe_rate(facts);
        return std::move(built_).finish(std::move(facts));
    }

private:
    // The two images of a mapping: for locations with names, and for those with an address only.
    struct mapped_images {
        image_id named{};
        image_id file = no<image_id>;
    };

    void take_steps(u64 count) {
        steps_ += count;
        if (steps_ > most_steps_)
            throw damaged(fmt::format(
                "it repeats frames and names more than the limit of {} times for an input of its size",
                most_steps_));
    }

    std::string_view string_at(u64 index) {
        if (index >= tables_.strings.size())
            throw damaged(fmt::format("there is no string with the index {}", static_cast<i64>(index)));
        const std::string_view text = tables_.strings[static_cast<size_t>(index)];
        take_steps(entries_in(text));
        return text;
    }

    void add_event(std::string_view name, size_t samples, size_t period) {
        const event_id id = built_.event_named(name);
        const std::string_view unit = string_at(tables_.sample_types[period].unit);
        built_.tables().current().events[id].unit = unit == "count" ? "" : unit;
        events_.push_back({id, samples, period});
    }

    void find_events() {
        if (tables_.sample_types.size() > most_sample_types)
            throw damaged(fmt::format("it has more than the limit of {} sample types", most_sample_types));
        std::vector<std::string_view> types;
        types.reserve(tables_.sample_types.size());
        for (const pprof::value_type& type : tables_.sample_types)
            types.push_back(string_at(type.type));
        if (types.size() == 2 && (types[0] == "samples") != (types[1] == "samples")) {
            const size_t other = types[0] == "samples" ? 1 : 0;
            add_event(types[other], 1 - other, other);
            return;
        }
        std::vector<bool> is_paired(types.size());
        for (size_t first = 0; first < types.size(); ++first) {
            std::string_view name = types[first];
            if (!text::skip_last(name, "_sample"))
                continue;
            const std::string partner = std::string(name) + "_event";
            for (size_t second = 0; second < types.size() && !is_paired[first]; ++second)
                if (!is_paired[second] && types[second] == partner) {
                    is_paired[first] = is_paired[second] = true;
                    add_event(name, first, second);
                }
        }
        for (size_t column = 0; column < types.size(); ++column)
            if (!is_paired[column])
                add_event(types[column], column, column);
    }

    void find_images() {
        for (const pprof::mapping& mapped : tables_.mappings) {
            const std::string_view name = string_at(mapped.file);
            std::string build_id(string_at(mapped.build_id));
            // Go's own build ids are not those of an ELF note.
            if (!std::ranges::all_of(build_id, text::is_hex_digit))
                build_id.clear();
            for (char& digit : build_id)
                digit |= 0x20;
            images_.push_back({built_.image_named(name, build_id)});
        }
        app_ = built_.image_named(tables_.mappings.empty() ? "" : string_at(tables_.mappings.front().file));
        nowhere_ = built_.place_in(built_.image_named({}), {});
    }

    place place_of_address(const pprof::location& at) {
        if (at.mapping == 0)
            return built_.place_in(nowhere_.image, {}, {at.address});
        const pprof::mapping& mapped = tables_.mappings[mappings_[at.mapping]];
        mapped_images& images = images_[mappings_[at.mapping]];
        if (!is_file(string_at(mapped.file)))
            return built_.place_in(images.named, {}, {at.address});
        if (images.file == no<image_id>) {
            image file = built_.tables().current().images[images.named];
            file.offsets = addressing::file_offset;
            images.file = built_.tables().add_image(file);
        }
        return {images.file, at.address - mapped.start + mapped.file_offset};
    }

    void add_frames(const pprof::location& at) {
        if (at.line_count > most_inlined)
            throw damaged(fmt::format("a location has more than the limit of {} lines", most_inlined));
        if (at.line_count == 0)
            frames_.push_back(place_of_address(at));
        const image_id where = at.mapping == 0 ? nowhere_.image : images_[mappings_[at.mapping]].named;
        for (const pprof::line& source : std::span(tables_.lines).subspan(at.first_line, at.line_count)) {
            named_place named = function_names_[functions_[source.function]];
            named.address = at.address;
            named.line = is_negative(source.number) ? 0 : source.number;
            frames_.push_back({where, built_.tables().add_name(named)});
        }
    }

    void find_frames() {
        for (const pprof::function& entry : tables_.functions) {
            const std::string_view given = string_at(entry.name);
            const std::string_view raw = string_at(entry.system_name);
            const bool is_ours = entry.symbol_start != 0;
            const std::string_view name = given.empty() || (is_ours && raw.starts_with('_')) ? raw : given;
            function_names_.push_back({.start = is_ours ? entry.symbol_start - 1 : 0,
                                       .name = built_.string_of(name == no_symbols ? "" : name),
                                       .file = built_.string_of(string_at(entry.file))});
        }
        for (const pprof::location& at : tables_.locations) {
            first_frames_.push_back(static_cast<u32>(frames_.size()));
            add_frames(at);
        }
        first_frames_.push_back(static_cast<u32>(frames_.size()));
    }

    std::span<const place> frames_of(u64 location_id) const {
        const size_t index = locations_[location_id];
        return {frames_.data() + first_frames_[index], frames_.data() + first_frames_[index + 1]};
    }

    stack_id callers_of(std::span<const u64> locations) {
        stack_id stack = no<stack_id>;
        for (size_t depth = locations.size(); depth-- > 0;) {
            const std::span<const place> frames = frames_of(locations[depth]).subspan(depth == 0 ? 1 : 0);
            for (size_t index = frames.size(); index-- > 0;)
                stack = built_.push(stack, frames[index]);
        }
        return stack;
    }

    void apply(const pprof::label& given, slice_key& key) {
        const std::string_view name = string_at(given.key);
        const std::string_view value = string_at(given.text);
        if (name == "comm" && !value.empty() && request_.kept.comm)
            key.comm = built_.string_of(value);
        // Our own profiles of several programs.
        if (name == "opsift::app")
            key.app = built_.image_named(value);
        i32* const id = name == "pid"   ? &key.tgid
                        : name == "tid" ? &key.tid
                        : name == "cpu" ? &key.cpu
                                        : nullptr;
        if (!id || given.text != 0)
            return;
        // Converters from perf.data write an exiting task's -1 as an unsigned number.
        if (static_cast<i64>(given.number) < -1 || static_cast<i64>(given.number) > i64{0xffffffff})
            throw damaged(fmt::format("the label {} is out of range", name));
        *id = static_cast<i32>(given.number);
    }

    // Returns the number of frames that adding it takes. Any thread may call it.
    u64 check(const pprof::sample& taken) const {
        if (taken.values.size() != tables_.sample_types.size())
            throw damaged(fmt::format("a sample has {} values for {} sample types", taken.values.size(),
                                      tables_.sample_types.size()));
        if (std::ranges::any_of(taken.values, is_negative))
            throw damaged("a sample has a negative value, as in a difference of two profiles");
        u64 depth = 0;
        for (const u64 id : taken.locations)
            // Every id is checked, but its frames are fetched only if they are used.
            if (const size_t index = locations_[id]; request_.wants_stacks)
                depth += first_frames_[index + 1] - first_frames_[index];
        if (depth > deepest_stack)
            throw damaged(too_deep_reason());
        return depth;
    }

    void add(const pprof::sample& taken) {
        slice_key key{.app = app_};
        for (const pprof::label& given : taken.labels)
            apply(given, key);

        const place leaf = taken.locations.empty() ? nowhere_ : frames_of(taken.locations.front()).front();
        const stack_id callers = request_.wants_stacks ? callers_of(taken.locations) : no<stack_id>;
        for (const event_columns& columns : events_) {
            key.event = columns.event;
            if (const cost value{taken.values[columns.samples], taken.values[columns.period]};
                !value.is_zero())
                built_.add(key, leaf, callers, value);
        }
    }

    void add_samples() {
        struct alignas(64) slot {
            pprof::sample_batch samples;
            u64 frames = 0;
        };
        // Adding is serial, and cannot keep up with more threads.
        const workers pool{std::min(request_.pool.count, 3U)};
        std::vector<slot> slots(2 * pool.count - 1);
        parallel_in_order(
            pool, tables_.sample_runs.size(), slots.size(),
            [&](size_t run) {
                auto& [samples, frames] = slots[run % slots.size()];
                samples.decode(tables_.sample_runs[run]);
                frames = 0;
                for (size_t at = 0; at < samples.size(); ++at)
                    frames += check(samples[at]);
            },
            [&](size_t run) {
                const auto& [samples, frames] = slots[run % slots.size()];
                take_steps(frames);
                for (size_t at = 0; at < samples.size(); ++at)
                    add(samples[at]);
            });
    }

    // The profile's period is an event's count if it says so, and every sample bears it out.
    void describe_rate(input& facts) {
        const std::string_view type = string_at(tables_.period_type.type);
        for (const event_columns& columns : events_) {
            event& counted = built_.tables().current().events[columns.event];
            const bool is_meant = type == counted.name || type == counted.name + "_event";
            if (is_meant && columns.samples != columns.period &&
                built_.fixed_period(columns.event) == tables_.period) {
                counted.count = tables_.period;
                facts.events.push_back({counted.name, fmt::format("period {}", tables_.period)});
            }
        }
    }

    const read_request& request_;
    u64 most_steps_;
    u64 steps_ = 0;
    pprof::tables tables_;
    named_builder built_;
    id_index<pprof::mapping> mappings_;
    id_index<pprof::location> locations_;
    id_index<pprof::function> functions_;

    std::vector<event_columns> events_;
    std::vector<mapped_images> images_;
    std::vector<named_place> function_names_;
    std::vector<place> frames_;     // of all locations, each innermost first
    std::vector<u32> first_frames_; // of each location, and the end of the last
    image_id app_{};
    place nowhere_;
};

} // namespace

bool is_pprof(std::string_view head) {
    return pprof::starts_like_profile(head);
}

profile read_pprof(input_stream& source, const read_request& request) {
    const std::string bytes = source.read_rest(largest_file);
    try {
        return pprof_reader(bytes, request, size_limit(source)).read();
    } catch (const damaged& problem) {
        fail("{}: cannot read the pprof profile: {}", source.name(), problem.what());
    }
}

} // namespace opsift
