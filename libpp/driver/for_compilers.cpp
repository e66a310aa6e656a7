// opreport's formats for compilers and linkers, which need addresses and no report.
#include "libpp/counts/code_parts.h"
#include "libpp/driver/charged_waits.h"
#include "libpp/driver/destination.h"
#include "libpp/driver/one_binary.h"
#include "libpp/image/symbols/elf_symbols.h"
#include "libutil++/error.h"

#include <set>

namespace opsift {
namespace {

// With fewer, most lines that ran have no sample, and a compiler takes those for cold.
constexpr u64 enough_samples = 10'000;

[[noreturn]] void refuse_choice(const profile& samples, std::string_view option) {
    std::map<std::string_view, std::set<std::string_view>> builds;
    std::set<std::string> images;
    std::set<std::string> events;
    for (const slice* part : candidate_slices(samples)) {
        const image& sampled = samples.images[part->key.image];
        builds[sampled.name].insert(sampled.build_id);
        images.insert((sampled.name == samples.images[part->key.app].name ? "image:" : "lib-image:") +
                      sampled.name);
        const event& counted = samples.events[part->key.event];
        events.insert(counted.has_twin && counted.count
                          ? fmt::format("event:{} count:{}", counted.name, *counted.count)
                          : "event:" + counted.name);
    }
    if (builds.empty())
        throw nothing_selected("no sample files found: profile specification too strict ?");
    if (builds.size() == 1 && (builds.begin()->second.size() > 1 || events.size() == 1))
        fail("{} is of one build, and the samples are of several builds of {}; give only the recordings of "
             "one",
             option, builds.begin()->first);
    std::string message = fmt::format("{} is of one {}. Add one of these to the command:", option,
                                      builds.size() == 1 ? "event" : "binary");
    for (const std::string& choice : builds.size() == 1 ? events : images)
        message += "\n  " + on_one_line(choice);
    throw error(message);
}

// A fleet's recordings may have one build at several paths, of which only one is here.
const image& copy_to_open(const profile& samples, const image_selection& chosen, image_library& images) {
    for (const slice* part : chosen.samples)
        if (const image& copy = samples.images[part->key.image];
            images.find_recorded(copy.path(), copy.archive))
            return copy;
    return samples.images[chosen.image];
}

code_input open_input(tool_run& steps, const profile& samples, const image_selection& chosen, image found) {
    const auto symbols_by = [&](addressing offsets) {
        found.offsets = offsets;
        return &steps.images().symbols_of(found, steps.pool());
    };
    const bool is_data = found.offsets == addressing::data_address;
    id_vector<image_id, const symbol_source*> sources(samples.images.size());
    for (const image_id id : samples.images.ids())
        if (const addressing offsets = samples.images[id].offsets;
            chosen.is_own[id] != 0 && offsets != addressing::no_symbol_table &&
            (offsets == addressing::data_address) == is_data)
            sources[id] = symbols_by(offsets);
    const bool is_by_samples = steps.given().weight.value() == weighting::samples;
    return {samples,
            chosen,
            std::move(sources),
            *symbols_by(is_data ? addressing::data_address : addressing::link_address),
            sample_scale(is_by_samples ? 0 : period_of_count(samples, chosen)),
            steps.pool()};
}

// Executions and samples do not add up, and every input has samples.
bool can_use_branches(const profile& samples, diagnostics& messages) {
    const auto without = std::ranges::find(samples.inputs, false, &input::has_branches);
    if (without != samples.inputs.end() && std::ranges::any_of(samples.inputs, &input::has_branches))
        messages.warn(
            fmt::format("warning: {} has no branch records, so only the samples of the other inputs "
                        "are used too, and not their branches.",
                        without->name));
    return without == samples.inputs.end();
}

// Returns why the part may be empty.
std::string_view count_part(code_part part, const code_input& in, const elf_file& binary,
                            code_profile& counted) {
    constexpr std::string_view no_names = "none of its samples is in a function that has a symbol";
    switch (part) {
    case code_part::lines:
        count_lines(in, find_symbol_address(binary, "__llvm_fs_discriminator__").has_value(), counted);
        return in.symbols.has_lines()
                   ? "its debug information has no lines for the samples, or does not say where functions "
                     "are "
                     "declared.\nBuild it with -g, or with Clang's -gline-tables-only "
                     "-fdebug-info-for-profiling, and record again"
                   : "it has no debug information, and so no lines.\nBuild it with -g, or with Clang's "
                     "-gline-tables-only -fdebug-info-for-profiling, and record again";
    case code_part::functions:
        count_functions(in, counted);
        return no_names;
    case code_part::calls:
        count_calls(in, counted);
        return in.symbols.symbol_count() == 0
                   ? no_names
                   : "no call from one of its functions to another was recorded.\nRecord with perf record "
                     "--call-graph dwarf --user-callchains, or with -b";
    case code_part::variables:
        count_variables(in, [&](u64 address) { return binary.code_section_at(address) != nullptr; }, counted);
        return "none of its samples is in a variable that has a symbol";
    default:
        for (const address_count& place : counted.sampled)
            counted.used_samples += place.samples;
        return "it has no samples";
    }
}

void advise(const output_format& format, const code_input& in, const code_profile& counted,
            diagnostics& messages) {
    u64 total = 0;
    for (const slice* part : in.chosen.calls.slices)
        for (const cell& entry : part->cells)
            total += entry.value.samples;
    const std::string& name = in.samples.images[in.chosen.image].name;
    messages.note(format_message("note: the profile of {} is made from {} of {} samples ({:.0f}%){}.", name,
                                 counted.used_samples, total,
                                 100.0 * static_cast<double>(counted.used_samples) /
                                     static_cast<double>(std::max<u64>(total, 1)),
                                 counted.runs.empty() ? "" : ", with their branch records"));
    if (counted.used_samples < (counted.runs.empty() ? enough_samples : enough_samples / 10) &&
        format.code != code_part::variables)
        messages.note(fmt::format("warning: that is too few samples to help much. Record for longer, or at a "
                                  "higher rate, to get {} or more.",
                                  enough_samples));
    if (format.code == code_part::lines && counted.is_by_gcc != format.is_for_gcc)
        messages.note(format_message(
            "warning: {} was {}built by GCC. A profile suits the compiler that built "
            "the program best: see --format={}.",
            name, counted.is_by_gcc ? "" : "not ", counted.is_by_gcc ? "gcc-afdo" : "llvm-sample"));
}

} // namespace

void write_for_compiler(tool_run& steps, const chosen_inputs& inputs, const output_format& format) {
    const std::string option = "--format=" + std::string(format.name);
    const bool charges_waits = names_time_event(inputs.spec);
    read_request how = steps.reading(format.code == code_part::calls || charges_waits);
    how.wants_addresses = true;
    how.data_addresses = format.code == code_part::variables;
    how.wants_branches = !how.data_addresses;
    profile samples = steps.read(inputs, how);
    if (charges_waits)
        charge_waits_to_callers(samples, steps.images());
    const std::optional<image_selection> chosen = select_one_image(samples, likeness::loose);
    if (!chosen)
        refuse_choice(samples, option);

    const image& sampled = copy_to_open(samples, *chosen, steps.images());
    const elf_file& binary = binary_of(sampled, steps.images(), option);
    const code_input in = open_input(steps, samples, *chosen, sampled);
    code_profile counted{.event = samples.events[chosen->samples.front()->key.event].name};
    if (binary.is_position_independent() && !binary.segments().empty())
        counted.load_base = binary.segments().front().address;
    count_addresses(in, counted);
    if (can_use_branches(samples, steps.messages()))
        count_branches(in, counted);
    const std::string_view why_empty = count_part(format.code, in, binary, counted);
    if (counted.used_samples == 0)
        throw error(format_message("{} would be empty for {}: ", option, sampled.name) +
                    std::string(why_empty) + '.');
    steps.log("counted");
    write_report(steps, [&](output& out) { format.write_code(counted, out); });
    advise(format, in, counted, steps.messages());
}

} // namespace opsift
