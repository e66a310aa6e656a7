#include "libpp/read/pprof/pprof_reader.h"

#include "libpp/model/symbols.h"
#include "libpp/read/common/fractions.h"
#include "libpp/read/common/named_builder.h"
#include "libpp/read/excerpt/key_selection.h"
#include "libpp/read/pprof/frame_filter.h"
#include "libpp/read/pprof/messages.h"
#include "libpp/read/pprof/pprof_excerpt.h"
#include "libutil++/files/gzip.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <algorithm>
#include <functional>
#include <optional>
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

constexpr std::string_view app_label = "opsift::app";

bool is_negative(u64 value) {
    return static_cast<i64>(value) < 0;
}

// Thrown by the first pass over a profile that has one.
struct negative_value : std::exception {};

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

// We write fractional weights in a unit such as "0.01 count".
u8 decimals_of(std::string_view unit) {
    const std::optional<exact_weight> step =
        text::skip_last(unit, " count") ? parse_weight(unit) : std::nullopt;
    return step && *step == exact(1, decimals_in(*step)) ? decimals_in(*step) : 0;
}

// Tools that have link-time addresses say so with a mapping of all memory.
bool spans_everything(const pprof::mapping& mapped) {
    return mapped.start == 0 && mapped.file_offset == 0 && (mapped.limit == ~u64{0} || mapped.limit == 0);
}

class pprof_reader {
public:
    pprof_reader(std::string_view bytes, const read_request& request, const size_limit& limit)
        : request_(request), bytes_(bytes), input_name_(limit.input_name()),
          most_steps_(steps_an_entry * limit.most_entries()), tables_(pprof::decode_tables(bytes)),
          built_(request, limit), mappings_(tables_.mappings, "mapping"),
          locations_(tables_.locations, "location"), functions_(tables_.functions, "function") {}

    // Takes a pass over the samples. Without it, read() throws negative_value if there is one.
    void find_negative_types() {
        is_negative_type_.resize(tables_.sample_types.size());
        pprof::sample_batch samples;
        for (const std::string_view run : tables_.sample_runs) {
            samples.decode(run);
            for (size_t at = 0; at < samples.size(); ++at)
                for (size_t type = 0; type < std::min(samples[at].values.size(), is_negative_type_.size());
                     ++type)
                    if (is_negative(samples[at].values[type]))
                        is_negative_type_[type] = true;
        }
    }

    profile read() && {
        if (tables_.strings.empty() || !tables_.strings.front().empty())
            throw damaged("the string table does not start with an empty string");
        find_events();
        report_left_out_events();
        find_images();
        find_frames();
        find_dropped_frames();
        add_samples();
        input facts{.format = "pprof",
                    .duration_ns = is_negative(tables_.duration_ns) ? 0 : tables_.duration_ns};
        describe_rate(facts);
        if (request_.excerpt)
            write_excerpt(*request_.excerpt);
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
        if (!is_negative_type_.empty() && (is_negative_type_[samples] || is_negative_type_[period])) {
            left_out_.emplace_back(name);
            return;
        }
        const event_id id = built_.event_named(name);
        const std::string_view unit = string_at(tables_.sample_types[period].unit);
        event& counted = built_.tables().current().events[id];
        counted.decimals = decimals_of(string_at(tables_.sample_types[samples].unit));
        counted.unit = unit == "count" || decimals_of(unit) != 0 ? "" : unit;
        counted.counts_samples = samples != period || name == "samples";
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
        // After its pairs, a profile of ours has one event's samples again, under the name that Go looks for.
        if (types.size() > 2 && is_among(types.back(), {"samples", "cpu"}) && !is_paired.back() &&
            std::count(is_paired.begin(), is_paired.end(), false) == 1)
            return;
        for (size_t column = 0; column < types.size(); ++column)
            if (!is_paired[column])
                add_event(types[column], column, column);
    }

    void report_left_out_events() const {
        if (left_out_.empty())
            return;
        const auto asked = std::ranges::find_first_of(left_out_, request_.named_events);
        if (asked != left_out_.end() || events_.empty())
            throw damaged(
                fmt::format("the sample type {} has negative values, as in a difference of two profiles",
                            asked != left_out_.end() ? *asked : left_out_.front()));
        if (request_.named_events.empty())
            request_.messages->warn(
                fmt::format("warning: {}: sample types with negative values are left out: {}", input_name_,
                            join(left_out_, ", ")));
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
            file.offsets = spans_everything(mapped) ? addressing::link_address : addressing::file_offset;
            images.file = built_.tables().add_image(file);
        }
        return {images.file, at.address - mapped.start + mapped.file_offset};
    }

    void add_frames(const pprof::location& at) {
        if (at.line_count > most_inlined)
            throw damaged(fmt::format("a location has more than the limit of {} lines", most_inlined));
        const image_id where = at.mapping == 0 ? nowhere_.image : images_[mappings_[at.mapping]].named;
        // Without a build id, the addresses may be those of some process, as from perf script.
        if (at.line_count == 0 || (request_.wants_addresses && at.address != 0 &&
                                   !built_.tables().current().images[where].build_id.empty())) {
            frames_.push_back(place_of_address(at));
            return;
        }
        std::span<const pprof::line> lines = std::span(tables_.lines).subspan(at.first_line, at.line_count);
        // Inlined calls that we added for Go are frames only on request, as they were before it was written.
        const size_t holder = functions_[lines.back().function];
        const bool is_one_frame = !request_.wants_inlined && tables_.functions[holder].symbol_start != 0;
        for (const pprof::line& source : is_one_frame ? lines.first(1) : lines) {
            const named_place& own = function_names_[functions_[source.function]];
            named_place named = is_one_frame ? function_names_[holder] : own;
            named.address = at.address;
            named.file = own.file;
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

    // As pprof has it when it drops frames: from the binary if the profile has none, and demangled.
    std::string function_name(place at) {
        const profile& built = built_.tables().current();
        const image& where = built.images[at.image];
        std::string_view name;
        if (where.offsets == addressing::named) {
            name = built.strings[built.names[at.offset].name];
        } else if (request_.symbols != nullptr) {
            const symbol_source& symbols = request_.symbols->symbols_of(where, request_.pool);
            u32 index = symbol_source::uncovered;
            symbols.find({&at.offset, 1}, {&index, 1});
            name = index == symbol_source::uncovered ? "" : symbols.symbol(index).name;
        }
        take_steps(entries_in(name));
        std::string printed;
        if (request_.symbols == nullptr)
            printed = name;
        else
            request_.symbols->demangle(name, demangling::normal, false, false, printed);
        return printed;
    }

    void find_dropped_frames() {
        if (string_at(tables_.drop_frames).empty())
            return;
        std::optional<pprof::frame_filter> filter;
        try {
            filter.emplace(string_at(tables_.drop_frames), string_at(tables_.keep_frames));
        } catch (const damaged& problem) {
            request_.messages->warn(
                fmt::format("warning: {}: no frames are dropped, since {}", input_name_, problem.what()));
            return;
        }
        is_dropped_.reserve(frames_.size());
        for (const place at : frames_)
            is_dropped_.push_back(filter->drops(function_name(at)));
    }

    // A sample's locations, without so many of the innermost one's frames.
    struct kept_stack {
        std::span<const u64> locations;
        size_t dropped = 0;
    };

    // A frame that is dropped takes all that it called with it. As in pprof, that starts only below the first
    // location that has no such frame, so that something is left.
    kept_stack prune(std::span<const u64> locations) const {
        bool is_below_kept = false;
        for (size_t depth = locations.size(); depth-- > 0;) {
            const size_t index = locations_[locations[depth]];
            size_t end = first_frames_[index + 1];
            while (end > first_frames_[index] && !is_dropped_[end - 1])
                --end;
            if (end == first_frames_[index])
                is_below_kept = true;
            else if (is_below_kept && end == first_frames_[index + 1])
                return {locations.subspan(depth + 1)};
            else if (is_below_kept || (depth == 0 && end != first_frames_[index + 1]))
                return {locations.subspan(depth), end - first_frames_[index]};
        }
        return {locations};
    }

    std::span<const place> frames_of(u64 location_id) const {
        const size_t index = locations_[location_id];
        return {frames_.data() + first_frames_[index], frames_.data() + first_frames_[index + 1]};
    }

    stack_id callers_of(const kept_stack& kept) {
        stack_id stack = no<stack_id>;
        for (size_t depth = kept.locations.size(); depth-- > 0;) {
            const std::span<const place> frames =
                frames_of(kept.locations[depth]).subspan(depth == 0 ? kept.dropped + 1 : 0);
            for (size_t index = frames.size(); index-- > 0;)
                stack = built_.push(stack, frames[index]);
        }
        return stack;
    }

    // False if the label means nothing to us.
    bool apply(const pprof::label& given, slice_key& key) {
        const std::string_view name = string_at(given.key);
        const std::string_view value = string_at(given.text);
        if (name == "comm" && !value.empty() && request_.kept.comm)
            key.comm = built_.string_of(value);
        // Our own profiles of several programs.
        if (name == app_label)
            key.app = built_.image_named(value);
        i32* const id = name == "pid"   ? &key.tgid
                        : name == "tid" ? &key.tid
                        : name == "cpu" ? &key.cpu
                                        : nullptr;
        if (!id || given.text != 0)
            return name == "comm" || name == app_label;
        // Converters from perf.data write an exiting task's -1 as an unsigned number.
        if (static_cast<i64>(given.number) < -1 || static_cast<i64>(given.number) > i64{0xffffffff})
            throw damaged(fmt::format("the label {} is out of range", name));
        *id = static_cast<i32>(given.number);
        return true;
    }

    // Returns the number of frames that adding it takes. Any thread may call it.
    u64 check(const pprof::sample& taken) const {
        if (taken.values.size() != tables_.sample_types.size())
            throw damaged(fmt::format("a sample has {} values for {} sample types", taken.values.size(),
                                      tables_.sample_types.size()));
        if (is_negative_type_.empty() && std::ranges::any_of(taken.values, is_negative))
            throw negative_value();
        u64 depth = 0;
        for (const u64 id : taken.locations)
            // Every id is checked, but its frames are fetched only if they are used.
            if (const size_t index = locations_[id]; request_.wants_stacks || !is_dropped_.empty())
                depth += first_frames_[index + 1] - first_frames_[index];
        if (depth > deepest_stack)
            throw damaged(too_deep_reason());
        return depth;
    }

    kept_stack stack_of(const pprof::sample& taken) const {
        return is_dropped_.empty() ? kept_stack{taken.locations} : prune(taken.locations);
    }

    place leaf_of(const kept_stack& kept) const {
        return kept.locations.empty() ? nowhere_ : frames_of(kept.locations.front())[kept.dropped];
    }

    void add(const pprof::sample& taken) {
        slice_key key{.app = app_};
        for (const pprof::label& given : taken.labels)
            apply(given, key);

        const kept_stack kept = stack_of(taken);
        const place leaf = leaf_of(kept);
        const stack_id callers = request_.wants_stacks ? callers_of(kept) : no<stack_id>;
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

    void add_to_excerpt(const pprof::sample& taken, key_selection& selection, pprof::excerpt_writer& writer) {
        slice_key key{.app = app_, .image = leaf_of(stack_of(taken)).image};
        std::vector<pprof::label> labels;
        for (const pprof::label& given : taken.labels)
            if (apply(given, key))
                labels.push_back(given);
        std::vector<u64> values(taken.values.size());
        for (const event_columns& columns : events_) {
            key.event = columns.event;
            for (const size_t column : {columns.samples, columns.period})
                values[column] = selection.accepts(key) ? taken.values[column] : 0;
        }
        if (std::ranges::all_of(values, std::logical_not()))
            return;
        writer.add({taken.locations, values, labels});
        if (key.app == app_)
            writer.keep_first_mapping();
    }

    void write_excerpt(excerpt_request& asked) {
        most_steps_ *= 2; // The labels are gone through again.
        key_selection selection(asked.wanted, built_.tables().current());
        pprof::excerpt_writer writer(bytes_, tables_);
        pprof::sample_batch samples;
        for (const std::string_view run : tables_.sample_runs) {
            samples.decode(run);
            for (size_t at = 0; at < samples.size(); ++at)
                add_to_excerpt(samples[at], selection, writer);
        }
        write_gzip(asked.out, request_.pool, 1, [&](size_t) { return writer.finish(); });
        asked.result.has_kernel_addresses = writer.has_kernel_addresses();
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
    std::string_view bytes_;
    std::string input_name_;
    u64 most_steps_;
    u64 steps_ = 0;
    pprof::tables tables_;
    named_builder built_;
    id_index<pprof::mapping> mappings_;
    id_index<pprof::location> locations_;
    id_index<pprof::function> functions_;

    std::vector<bool> is_negative_type_; // empty unless they were looked for
    std::vector<std::string> left_out_;  // the events of those types
    std::vector<event_columns> events_;
    std::vector<mapped_images> images_;
    std::vector<named_place> function_names_;
    std::vector<place> frames_;     // of all locations, each innermost first
    std::vector<u32> first_frames_; // of each location, and the end of the last
    std::vector<bool> is_dropped_;  // of each frame; empty if the profile drops none
    image_id app_{};
    place nowhere_;
};

// Negative values are rare, so only a profile that has them is gone through again.
profile read_bytes(std::string_view bytes, const read_request& request, const size_limit& limit) {
    try {
        return pprof_reader(bytes, request, limit).read();
    } catch (const negative_value&) {
        pprof_reader again(bytes, request, limit);
        again.find_negative_types();
        return std::move(again).read();
    }
}

} // namespace

bool is_pprof(std::string_view head) {
    return pprof::starts_like_profile(head);
}

profile read_pprof(input_stream& source, const read_request& request) {
    const std::string bytes = source.read_rest(largest_file);
    try {
        return read_bytes(bytes, request, size_limit(source));
    } catch (const damaged& problem) {
        fail("{}: cannot read the pprof profile: {}", source.name(), problem.what());
    }
}

} // namespace opsift
