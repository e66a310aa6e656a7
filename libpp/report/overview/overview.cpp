#include "libpp/report/overview/overview.h"

#include "libpp/model/cpu_clock.h"
#include "libpp/name/compact_names.h"
#include "libpp/report/build/build_report.h"
#include "libpp/report/build/passes.h"
#include "libpp/report/costs.h"
#include "libpp/report/leading_measure.h"
#include "libpp/report/overview/hot_paths.h"
#include "libpp/report/overview/own_lines.h"
#include "libpp/report/selection.h"
#include "libpp/report/stacks/group_costs.h"
#include "libutil++/error.h"
#include "libutil++/formatting.h"
#include "libutil++/numbering.h"
#include "libutil++/strings.h"

#include <functional>

namespace opsift {
namespace {

constexpr size_t most_entries = 8;
constexpr double least_percent = 0.5;   // of a path or a line that is worth its row
constexpr u64 shortest_ns = 10'000'000; // from which to tell how many CPUs were busy

// A class for each measure. Few names are shown, so only a filter needs them all demangled.
query query_of_symbols(const named_profile& named, query asked) {
    const bool has_stacks = !named.samples.frames.empty();
    asked.parts = part_set{report_part::symbols}
                      .add(report_part::inclusive, has_stacks)
                      .add(report_part::stacks, has_stacks);
    asked.arranging.kept = {};
    asked.arranging.merges_libraries = true;
    asked.demangle = asked.filters.any() ? asked.demangle : demangling::none;
    asked.threshold = 100; // no row is to be sorted
    return asked;
}

std::vector<named_ratio> find_ratios(const report& built) {
    constexpr std::pair<std::string_view, std::string_view> known[] = {
        {"instructions/cycles", "instructions per cycle"},
        {"instructions/cpu-cycles", "instructions per cycle"},
        {"branch-misses/branches", "of branches miss"},
        {"branch-misses/branch-instructions", "of branches miss"},
        {"cache-misses/cache-references", "of cache references miss"},
        {"L1-dcache-load-misses/L1-dcache-loads", "of L1 loads miss"},
        {"LLC-load-misses/LLC-loads", "of LLC loads miss"}};
    std::vector<named_ratio> ratios;
    for (const auto& [name, meaning] : known) {
        try {
            for (const ratio_pair& pair : find_ratio(built, std::string(name)).pairs)
                if (const std::optional<ratio_estimate> estimate = estimate_total_ratio(built, pair))
                    ratios.push_back(
                        {pair.title, std::string(meaning), meaning.starts_with("of"), *estimate});
        } catch (const error&) {
            continue; // These events were not recorded, or do not pair.
        }
    }
    return ratios;
}

class overview_builder {
public:
    overview_builder(const named_profile& named, const overview_query& wanted)
        : named_(named), wanted_(wanted), built_(build_report(named, query_of_symbols(named, wanted.asked))),
          roles_(built_), leading_(leading_measure(built_, wanted.is_time_offered)),
          of_(built_.measures[leading_].classes.front()) {
        built_.filters = wanted.filters;
        if (wanted.on_symbols)
            wanted.on_symbols(built_);
        if (wanted.asked.filters.any())
            selected_ = select_samples(named, built_.symbols, wanted.asked);
        const measure_table measured =
            find_measures(*named.source, samples().slices, wanted.asked.arranging.measures);
        for (u32 index = 0; index < samples().slices.size(); ++index)
            if (measured.of_event[samples().slices[index].key.event] == leading_)
                slices_.push_back(index);
    }

    overview build() && {
        describe_recording();
        made_.ratios = find_ratios(built_);
        made_.has_callers = built_.stacks && built_.stacks->has_callers();
        own_costs own;
        id_vector<symbol_id, u64> calls;
        std::vector<hot_path> paths;
        // Each is a pass over all cells or stacks. The longest come first.
        const std::function<void()> passes[] = {
            [&] { own = find_own_lines(named_, samples(), slices_, roles_, made_.leading, most_entries); },
            [&] { list_tasks(); },
            [&] { made_.judged = judge_trust(named_, built_, roles_, wanted_.is_time_offered); },
            [&] {
                if (made_.has_callers) {
                    calls = heaviest_calls(built_, roles_, of_);
                    paths = find_hot_paths(built_, roles_, of_, most_entries);
                }
            }};
        parallel_for(wanted_.asked.pool, std::size(passes), [&](size_t pass) { passes[pass](); });
        list_self();
        if (made_.has_callers)
            list_inclusive(calls);
        list_paths(paths);
        list_lines(own);
        list_waits();
        name_functions();
        place_namesakes();
        std::erase_if(made_.lists, [](const top_list& list) { return list.entries.empty(); });
        return std::move(made_);
    }

private:
    const named_samples& samples() const { return selected_ ? *selected_ : named_.samples; }

    top_entry entry_of(const cost& value) const {
        return {value, percent_of(built_.weight(of_, value), built_.total_weight(of_))};
    }

    void add_entry(const cost& value, std::span<const symbol_id> symbols) {
        top_entry& entry = made_.lists.back().entries.emplace_back(entry_of(value));
        for (const symbol_id id : symbols)
            entry.functions.push_back(functions_.add(id));
    }

    void describe_recording() {
        const profile& source = *named_.source;
        made_.command = source.inputs.begin()->command;
        for (const input& each : source.inputs) {
            made_.inputs.push_back(each.name);
            made_.duration_ns += each.duration_within(wanted_.within);
            if (each.command != made_.command)
                made_.command.clear();
        }
        made_.leading = built_.measures[leading_];
        made_.total = built_.totals[of_];
        id_vector<measure_id, std::optional<cost>> left(built_.measures.size());
        for (const measure_id id : built_.measures.ids()) {
            if (id != leading_ && wanted_.is_time_offered && built_.measures[id].counted.made_as)
                continue;
            left[id] = built_.total_of(built_.measures[id]);
            if (id != leading_)
                made_.other_events.push_back(built_.measures[id].name);
        }
        made_.selection = describe_selection(built_, left);
        made_.busy_cpus = busy_cpus();
    }

    std::optional<double> busy_cpus() const {
        if (made_.duration_ns < shortest_ns ||
            !std::ranges::all_of(named_.source->inputs, &input::duration_ns))
            return std::nullopt;
        const cpu_clock clock(*named_.source, samples().slices);
        std::optional<double> busy;
        for (const slice& part : samples().slices) {
            if (!clock.counts(part.key))
                continue;
            cost sum;
            for (const cell& entry : part.cells)
                sum += entry.value;
            busy =
                busy.value_or(0) + clock.nanoseconds(part.key, sum) / static_cast<double>(made_.duration_ns);
        }
        return busy;
    }

    void list_waits() {
        const std::optional<wait_level> level = level_recorded(*named_.source);
        made_.waited = find_waiting(built_, roles_, made_.duration_ns);
        // Samples that were filtered out or lost would pass for waiting.
        const bool seems_idle = level == wait_level::none && made_.busy_cpus.value_or(1) < few_cpus &&
                                wanted_.filters.empty() && !made_.judged.has(doubt_kind::lost_samples);
        if ((made_.waited || seems_idle) && level && *level != wait_level::wakers)
            made_.to_record = static_cast<wait_level>(static_cast<u8>(*level) + 1);
        if (!made_.waited)
            return;
        top_list list{list_kind::waits};
        for (const wait_cause& cause : made_.waited->causes) {
            const double percent = percent_of(cause.value.period, made_.waited->total_ns);
            if (list.entries.size() == most_entries || percent < least_percent)
                break;
            list.entries.push_back({cause.value, percent, std::string(built_.symbols[cause.state].raw_name)});
            if (cause.function != no<symbol_id>)
                list.entries.back().functions.push_back(functions_.add(cause.function));
        }
        made_.lists.insert(made_.lists.begin(), std::move(list));
    }

    top_list tasks_by(group_key key, list_kind kind) const {
        query asked = grouped_by(wanted_.asked, {{key}});
        asked.weight = made_.leading.by_period ? weighting::period : weighting::samples;
        asked.pool = {1};
        const report tasks = build_report(named_, asked);
        top_list list{kind};
        for (const u32 index : tasks.shown) {
            const row& task = tasks.rows[index];
            const group_values& values = tasks.keys_of(task);
            top_entry entry = entry_of(tasks.cost_in(task.costs, tasks.measures[leading_].classes.front()));
            entry.id = key == group_key::app ? all : values.id(key);
            entry.name = key == group_key::app   ? tasks.image_of(task.app).name
                         : key == group_key::tid ? values.thread_name
                                                 : values.process_name;
            if (!entry.value.is_zero() && (key == group_key::app || entry.id != all))
                list.entries.push_back(std::move(entry));
        }
        std::ranges::stable_sort(list.entries, std::greater(), &top_entry::percent);
        list.count = list.entries.size();
        list.entries.resize(std::min(list.count, most_entries));
        return list;
    }

    // A list is left out if it would say what another does.
    void list_tasks() {
        top_list programs = tasks_by(group_key::app, list_kind::programs);
        top_list processes = tasks_by(group_key::tgid, list_kind::processes);
        top_list threads = tasks_by(group_key::tid, list_kind::threads);
        const bool has_threads = threads.count > processes.count;
        if (programs.count > 1 && (processes.count == 0 || processes.count > programs.count))
            made_.lists.push_back(std::move(programs));
        if (processes.count > 1 || !has_threads)
            made_.lists.push_back(std::move(processes));
        if (has_threads)
            made_.lists.push_back(std::move(threads));
    }

    template <class CostsOf>
    std::pair<id_vector<symbol_id, cost>, id_vector<symbol_id, u64>> by_symbol(CostsOf costs_of) const {
        id_vector<symbol_id, cost> costs(built_.symbols.size());
        id_vector<symbol_id, u64> weights(built_.symbols.size());
        for (const row& entry : built_.rows)
            weights[entry.symbol] =
                built_.weight(of_, costs[entry.symbol] += built_.cost_in(costs_of(entry), of_));
        return {std::move(costs), std::move(weights)};
    }

    void list_self() {
        const auto [costs, weights] = by_symbol([](const row& entry) { return entry.costs; });
        made_.lists.push_back({list_kind::self});
        for (const symbol_id id : heaviest_symbols(weights, most_entries))
            add_entry(costs[id], {&id, 1});
    }

    // Without this choice, the dozen functions through which a runtime starts would be all of the list.
    void list_inclusive(const id_vector<symbol_id, u64>& calls) {
        auto [costs, weights] = by_symbol([&](const row& entry) { return built_.inclusive_of(entry); });
        const bool is_crowded = heaviest_symbols(weights, most_entries + 1).size() > most_entries;
        for (const symbol_id id : weights.ids()) {
            const bool only_passes_on = roles_[id] == frame_role::starter
                                            ? !roles_.is_own(id)
                                            : share(calls[id], weights[id]) >= 0.95;
            if (!roles_.is_shown(id) || (is_crowded && only_passes_on))
                weights[id] = 0;
        }
        made_.lists.push_back({list_kind::inclusive});
        for (const symbol_id id : heaviest_symbols(weights, most_entries))
            add_entry(costs[id], {&id, 1});
    }

    void list_paths(std::span<const hot_path> paths) {
        made_.lists.push_back({list_kind::paths});
        for (const hot_path& path : paths) {
            if (entry_of(path.value).percent < least_percent)
                break;
            add_entry(path.value, path.frames);
            made_.lists.back().entries.back().has_callers = path.has_callers;
        }
    }

    void list_lines(const own_costs& found) {
        if (found.function != no<symbol_id>)
            made_.own_function = functions_.add(found.function);
        made_.lists.push_back({list_kind::lines});
        for (const own_line& each : found.lines) {
            if (entry_of(each.value).percent < least_percent)
                break;
            add_entry(each.value, {&each.symbol, 1});
            made_.lists.back().entries.back().file = each.file;
            made_.lists.back().entries.back().line = each.line;
        }
    }

    void name_functions() {
        id_vector<symbol_id, symbol> symbols;
        for (const symbol_id id : functions_.keys())
            symbols[symbols.add(built_.symbols[id])].name = {};
        const auto storage = demangle_symbols(
            *named_.source, symbols, std::vector<bool>(symbols.size(), true),
            wanted_.compacts_names ? demangling::normal : wanted_.asked.demangle, *named_.files, {1});
        for (const symbol_id id : symbols.ids()) {
            const std::string name = frame_name(*named_.source, symbols[id]);
            made_.functions.push_back({name, name, built_.image_of(symbols[id].image).name,
                                       roles_.is_own(functions_.keys()[index_of(id)])});
        }
        if (!wanted_.compacts_names)
            return;
        std::vector<std::string_view> names;
        names.reserve(made_.functions.size());
        for (const top_function& each : made_.functions)
            names.emplace_back(each.name);
        std::vector<std::string> compact = compact_names(names, {1});
        for (size_t at = 0; at < compact.size(); ++at) {
            const std::string_view method = java_method(names[at]);
            const bool is_alone = std::ranges::all_of(names, [&](std::string_view other) {
                return other == names[at] || java_method(other) != method;
            });
            made_.functions[at].short_name = !method.empty() && is_alone ? method : compact[at];
        }
    }

    // Only their lines tell a script's anonymous functions apart, or Java's overloads.
    void place_namesakes() {
        std::optional<id_vector<symbol_id, symbol>> with_lines;
        for (size_t at = 0; at < made_.functions.size(); ++at) {
            top_function& own = made_.functions[at];
            const symbol_id id = functions_.keys()[at];
            const auto is_alike = [&](const top_function& other) {
                return other.name == own.name && other.image == own.image;
            };
            if (built_.symbols[id].source != nullptr || index_of(id) >= named_.symbols.slots.size() ||
                std::ranges::count_if(made_.functions, is_alike) == 1)
                continue;
            if (!with_lines)
                with_lines = named_.symbols.describe(true, wanted_.asked.pool);
            if (const source_line& start = (*with_lines)[id].start; start.line != 0)
                own.short_name += fmt::format(" [{}:{}]", base_name(start.file_name()), start.line);
        }
    }

    const named_profile& named_;
    const overview_query& wanted_;
    report built_;
    symbol_roles roles_;
    measure_id leading_;
    class_id of_; // its only class
    std::optional<named_samples> selected_;
    std::vector<u32> slices_; // of the leading measure
    numbering<symbol_id> functions_;
    overview made_;
};

} // namespace

overview build_overview(const named_profile& named, const overview_query& wanted) {
    return overview_builder(named, wanted).build();
}

} // namespace opsift
