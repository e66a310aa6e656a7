// A Profile is a series of repeated fields in any order, so stretches of its tables can be encoded and
// compressed side by side, once everything has its number.

#include "libpp/format/stacks/stack_formats.h"

#include "libpp/format/common/amount.h"
#include "libpp/report/leading_measure.h"
#include "libpp/report/stacks/frame_scopes.h"
#include "libutil++/error.h"
#include "libutil++/files/gzip.h"
#include "libutil++/numbering.h"
#include "libutil++/strings.h"

#include <protozero/pbf_writer.hpp>

#include <algorithm>
#include <limits>

namespace opsift {
namespace {

using protozero::pbf_writer;

// The fields of profile.proto.
namespace of_profile {
enum : u32 { sample_type = 1, sample, mapping, location, function, string_table };
enum : u32 { duration_nanos = 10, period_type, period, default_sample_type = 14 };
} // namespace of_profile
namespace of_value_type {
enum : u32 { type = 1, unit };
}
namespace of_sample {
enum : u32 { location_id = 1, value, label };
}
namespace of_label {
enum : u32 { key = 1, str, num, num_unit };
}
namespace of_mapping {
enum : u32 {
    id = 1,
    memory_limit = 3,
    filename = 5,
    build_id,
    has_functions,
    has_filenames,
    has_line_numbers
};
}
namespace of_location {
enum : u32 { id = 1, mapping_id, address, line };
}
namespace of_line {
enum : u32 { function_id = 1, line };
}
namespace of_function {
enum : u32 { id = 1, name, system_name, filename, start_line };
// Ours, which other readers skip: 1 + the symbol's address, if it has one. It keeps two static functions of
// one name apart, and says that system_name is what --demangle should work on.
constexpr u32 symbol_start = 1000;
} // namespace of_function

constexpr size_t entries_a_chunk = 8192;

// Adds a message of numbers. Zero is what a reader assumes of a field that is left out.
void add_numbers(pbf_writer& parent, u32 field, std::initializer_list<std::pair<u32, u64>> numbers) {
    pbf_writer message(parent, field);
    for (const auto& [tag, number] : numbers)
        if (number != 0)
            message.add_uint64(tag, number);
}

u64 signed_value(u64 value) {
    if (value > std::numeric_limits<i64>::max())
        fail("the count {} is too large for a pprof profile", value);
    return value;
}

// A function is a symbol in one source file: the format has no other place for the file of a line.
struct function_key {
    symbol_id symbol;
    u32 file;
    u64 inlined_name = 0; // if it is a function that was inlined into the symbol
    bool operator==(const function_key&) const = default;
};

struct line_key {
    u32 function;
    u32 line;
    u64 caller = 0; // 1 + the number of the line that it was inlined at
    bool operator==(const line_key&) const = default;
};

struct location_key {
    u64 address;
    u64 line;
    bool operator==(const location_key&) const = default;
};

class pprof_writer {
public:
    pprof_writer(const report& shown, const format_options& options)
        : shown_(shown), options_(options), columns_(shown.classes.size()),
          mappings_(shown.source->images.size()), app_labels_(shown.source->images.size()) {
        strings_.add({});
        add_sample_types();
        add_locations();
        add_mappings();
        for (const class_id of : shown.classes.ids())
            class_labels_.add(labels_of(shown.classes[of]));
    }

    void write(output& out) {
        std::vector<std::function<std::string()>> chunks{[&] { return head_; }};
        const auto add_table = [&](size_t count, void (pprof_writer::*encode)(pbf_writer&, size_t) const) {
            for (size_t first = 0; first < count; first += entries_a_chunk)
                chunks.emplace_back([this, first, count, encode] {
                    std::string bytes;
                    pbf_writer profile(bytes);
                    for (size_t at = first; at < std::min(count, first + entries_a_chunk); ++at)
                        (this->*encode)(profile, at);
                    return bytes;
                });
        };
        add_table(shown_.stacks->samples.size(), &pprof_writer::encode_sample);
        add_table(locations_.keys().size(), &pprof_writer::encode_location);
        add_table(functions_.keys().size(), &pprof_writer::encode_function);
        add_table(strings_.keys().size(), &pprof_writer::encode_string);
        write_gzip(out, options_.pool, chunks.size(), [&](size_t at) { return chunks[at](); });
    }

private:
    u32 add_made_string(const std::string& text) { return strings_.add(made_strings_.keep(text)); }

    void add_sample_types() {
        pbf_writer profile(head_);
        for (u32 at = 0; at < shown_.measures.size(); ++at) {
            const measure& group = shown_.measures[measure_id{at}];
            const event& counted = group.counted;
            const u32 samples = add_made_string(group.name + "_sample");
            const u32 period = add_made_string(group.name + "_event");
            // Values are integers, so fractional weights get a unit such as "0.01 count".
            const u32 count = counted.decimals == 0
                                  ? strings_.add("count")
                                  : add_made_string(amount_string(1, counted.decimals) + " count");
            const u32 unit = counted.unit.empty() ? count : strings_.add(counted.unit);
            add_numbers(profile, of_profile::sample_type,
                        {{of_value_type::type, samples}, {of_value_type::unit, count}});
            add_numbers(profile, of_profile::sample_type,
                        {{of_value_type::type, period}, {of_value_type::unit, unit}});
            for (const class_id of : group.classes)
                columns_[of] = 2 * at;
            if (at > 0)
                continue;
            add_numbers(profile, of_profile::period_type,
                        {{of_value_type::type, period}, {of_value_type::unit, unit}});
            profile.add_uint64(of_profile::period, signed_value(counted.count.value_or(0)));
            profile.add_uint64(of_profile::default_sample_type, group.by_period ? period : samples);
        }
        // What go build -pgo looks for. It comes last, so that the others keep their places.
        if (!shown_.measures.empty()) {
            leading_ = leading_measure(shown_, true);
            const event& counted = shown_.measures[leading_].counted;
            leads_by_period_ =
                counted.is_cpu_time && counted.unit == "nanoseconds" && shown_.measures[leading_].by_period;
            add_numbers(profile, of_profile::sample_type,
                        {{of_value_type::type, strings_.add(leads_by_period_ ? "cpu" : "samples")},
                         {of_value_type::unit, strings_.add(leads_by_period_ ? "nanoseconds" : "count")}});
        }
        u64 duration = 0;
        for (const input& each : shown_.source->inputs)
            duration += each.duration_ns;
        profile.add_uint64(of_profile::duration_nanos, duration);
    }

    u32 add_line(const function_key& function, u32 start, u32 line, u64 caller) {
        const u32 number = functions_.add(function);
        if (number == start_lines_.size())
            start_lines_.push_back(start);
        return lines_.add({number, line, caller});
    }

    // Returns the innermost line.
    u32 add_inlined_lines(symbol_id owner, const code_scope& scope, source_line line) {
        const u64 caller = scope.parent ? 1 + add_inlined_lines(owner, *scope.parent, scope.call.source) : 0;
        return add_line({owner, strings_.add(line.file_name()), scope.parent ? strings_.add(scope.name) : 0},
                        scope.declared_at, line.line, caller);
    }

    u32 add_lines(const stack_node& node, const frame_scopes& scopes) {
        const symbol& entry = shown_.symbols[node.symbol];
        const code_scope* scope = scopes.innermost(node);
        // Go's compiler finds a call by the function in whose text it is, as Go's own profiles have it.
        if (scope && !shown_.has_inlined_frames && entry.source && entry.source->is_written_in_go())
            return add_inlined_lines(node.symbol, *scope, node.line);
        const bool is_own_file = entry.start.file_name() == node.line.file_name();
        const u32 declared = scopes.declaration_line(node);
        const u32 start = declared != 0 && (is_own_file || shown_.has_inlined_frames) ? declared
                          : is_own_file                                               ? entry.start.line
                                                                                      : 0;
        const u32 number =
            add_line({node.symbol, strings_.add(node.line.file_name())}, start, node.line.line, 0);
        // pprof -list leaves out whatever is above a function's start, as inlined code may be.
        if (u32& least = start_lines_[lines_.keys()[number].function]; node.line.line != 0)
            least = std::min(least, node.line.line);
        return number;
    }

    // Only of the frames that some sample has: filters leave nodes behind.
    void add_locations() {
        const frame_scopes scopes(shown_, options_.pool);
        location_ids_.resize(shown_.stacks->nodes.size());
        for (const stack_sample& sample : shown_.stacks->samples)
            for (node_id at = sample.stack; at != no<node_id> && location_ids_[at] == 0;
                 at = shown_.stacks->nodes[at].parent) {
                const stack_node& node = shown_.stacks->nodes[at];
                location_ids_[at] = 1 + locations_.add({node.address, add_lines(node, scopes)});
            }
        // Without a name, pprof calls a function after its image.
        for (const function_key& function : functions_.keys()) {
            const symbol& entry = shown_.symbols[function.symbol];
            const bool is_named = entry.kind == symbol_kind::named;
            if (function.inlined_name != 0)
                function_names_.emplace_back(function.inlined_name, function.inlined_name);
            else
                function_names_.emplace_back(strings_.add(is_named ? entry.name : ""),
                                             strings_.add(is_named ? entry.raw_name : ""));
        }
    }

    // The first mapping is the program. If there are several, it is the busiest, and a label names each
    // sample's.
    image_id label_apps() {
        id_vector<image_id, u64> samples(mappings_.size());
        std::vector<image_id> apps;
        for (const stack_sample& sample : shown_.stacks->samples) {
            if (samples[sample.app] == 0)
                apps.push_back(sample.app);
            samples[sample.app] += std::max<u64>(sample.value.samples, 1);
        }
        if (apps.size() > 1)
            for (const image_id app : apps)
                app_labels_[app] = text_label("opsift::app", shown_.image_of(app).name);
        return apps.empty() ? no<image_id>
                            : std::ranges::max(apps, {}, [&](image_id app) { return samples[app]; });
    }

    void add_mappings() {
        std::vector<image_id> images;
        for (const function_key& function : functions_.keys())
            if (const image_id id = shown_.symbols[function.symbol].image;
                std::exchange(mappings_[id], 1) == 0)
                images.push_back(id);
        if (const image_id app = label_apps(); app != no<image_id>) {
            const auto name_of = [&](image_id id) -> const std::string& { return shown_.image_of(id).name; };
            if (const auto own = std::ranges::find(images, name_of(app), name_of); own == images.end())
                images.insert(images.begin(), app);
            else
                std::rotate(images.begin(), own, own + 1);
        }

        pbf_writer profile(head_);
        for (u32 at = 0; at < images.size(); ++at) {
            const image& mapped = shown_.image_of(images[at]);
            mappings_[images[at]] = at + 1;
            // Addresses are link-time. To pprof, a mapping of all memory says just that.
            add_numbers(profile, of_profile::mapping,
                        {{of_mapping::id, at + 1},
                         {of_mapping::memory_limit, ~u64{0}},
                         {of_mapping::filename, mapped.name == unknown_image ? 0 : strings_.add(mapped.name)},
                         {of_mapping::build_id, strings_.add(mapped.build_id)},
                         {of_mapping::has_functions, 1},
                         {of_mapping::has_filenames, 1},
                         {of_mapping::has_line_numbers, 1}});
        }
    }

    // Labels are encoded once, as fields of a Sample.
    std::string text_label(std::string_view key, std::string_view text) {
        std::string bytes;
        pbf_writer sample(bytes);
        add_numbers(sample, of_sample::label,
                    {{of_label::key, strings_.add(key)}, {of_label::str, strings_.add(text)}});
        return bytes;
    }

    std::string labels_of(const profile_class& of) {
        std::string bytes;
        pbf_writer sample(bytes);
        // pprof drops a label of 0 that has no unit. The key is what it takes for the unit anyway.
        for (const auto& [key, number] : {std::pair("pid", of.tgid), {"tid", of.tid}, {"cpu", of.cpu}})
            if (number != all)
                add_numbers(sample, of_sample::label,
                            {{of_label::key, strings_.add(key)},
                             {of_label::num, static_cast<u64>(i64{number})},
                             {of_label::num_unit, strings_.add(key)}});
        if (of.comm != no<string_id>)
            bytes += text_label("comm", shown_.source->strings[of.comm]);
        if (of.input != no<input_id>)
            bytes += text_label("input", shown_.source->inputs[of.input].name);
        for (const auto& [key, text] : options_.labels)
            bytes += text_label(key, text);
        return bytes;
    }

    void encode_sample(pbf_writer& profile, size_t at) const {
        const stack_sample& sample = shown_.stacks->samples[at];
        std::string bytes = class_labels_[sample.of] + app_labels_[sample.app];
        pbf_writer message(bytes);
        {
            protozero::packed_field_uint64 ids(message, of_sample::location_id);
            for (node_id node = sample.stack; node != no<node_id>; node = shown_.stacks->nodes[node].parent)
                ids.add_element(location_ids_[node]);
        }
        {
            protozero::packed_field_uint64 values(message, of_sample::value);
            for (u32 column = 0; column < 2 * shown_.measures.size(); column += 2) {
                const cost value = column == columns_[sample.of] ? sample.value : cost{};
                values.add_element(signed_value(value.samples));
                values.add_element(signed_value(value.period));
            }
            const cost led = shown_.classes[sample.of].measure == leading_ ? sample.value : cost{};
            values.add_element(leads_by_period_ ? led.period : led.samples);
        }
        profile.add_message(of_profile::sample, bytes);
    }

    void encode_location(pbf_writer& profile, size_t at) const {
        const location_key& location = locations_.keys()[at];
        pbf_writer message(profile, of_profile::location);
        message.add_uint64(of_location::id, at + 1);
        const function_key& innermost = functions_.keys()[lines_.keys()[location.line].function];
        message.add_uint64(of_location::mapping_id, mappings_[shown_.symbols[innermost.symbol].image]);
        message.add_uint64(of_location::address, location.address);
        for (u64 next = location.line + 1; next != 0;) {
            const line_key& line = lines_.keys()[next - 1];
            add_numbers(message, of_location::line,
                        {{of_line::function_id, line.function + 1}, {of_line::line, line.line}});
            next = line.caller;
        }
    }

    void encode_function(pbf_writer& profile, size_t at) const {
        const function_key& function = functions_.keys()[at];
        const symbol& entry = shown_.symbols[function.symbol];
        add_numbers(
            profile, of_profile::function,
            {{of_function::id, at + 1},
             {of_function::name, function_names_[at].first},
             {of_function::system_name, function_names_[at].second},
             {of_function::filename, function.file},
             {of_function::start_line, start_lines_[at]},
             {of_function::symbol_start,
              entry.kind == symbol_kind::named && function.inlined_name == 0 ? entry.address + 1 : 1}});
    }

    void encode_string(pbf_writer& profile, size_t at) const {
        profile.add_string(of_profile::string_table, printable_utf8(strings_.keys()[at]));
    }

    const report& shown_;
    const format_options& options_;
    std::string head_; // the encoded fields that are not in the four large tables
    string_pool made_strings_;
    text_numbering strings_;
    numbering<function_key, hash_map<function_key, u32, hash_bytes>> functions_;
    numbering<line_key, hash_map<line_key, u32, hash_bytes>> lines_;
    numbering<location_key, hash_map<location_key, u32, hash_bytes>> locations_;
    std::vector<std::pair<u32, u32>> function_names_; // as printed, and as in the binary
    std::vector<u32> start_lines_;
    id_vector<node_id, u32> location_ids_;
    id_vector<class_id, u32> columns_; // of the class's first value
    measure_id leading_{};
    bool leads_by_period_ = false;
    id_vector<class_id, std::string> class_labels_;
    id_vector<image_id, u32> mappings_;
    id_vector<image_id, std::string> app_labels_;
};

} // namespace

void write_pprof(const report& shown, const format_options& options, output& out) {
    if (out.is_terminal())
        fail("--format=pprof is binary, so it is not written to a terminal: use -o FILE or a pipe");
    pprof_writer(shown, options).write(out);
}

} // namespace opsift
