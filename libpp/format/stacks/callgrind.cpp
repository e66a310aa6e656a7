// The format's readers take a function's inclusive cost to be the sum of the calls to it. Two things make
// that the figure of --inclusive. A call to a function that is already on the stack costs nothing, and every
// stack starts with a call from a function "(all)", since a cut-off stack may start anywhere.
// Samples do not tell how often a call was made: the number of calls is the number of samples in them.

#include "libpp/format/stacks/callgrind.h"

#include "libpp/format/common/amount.h"
#include "libpp/format/common/class_labels.h"
#include "libpp/report/stacks/stack_frames.h"
#include "libpp/report/stacks/subtree_sums.h"
#include "libutil++/error.h"
#include "libutil++/hash.h"
#include "libutil++/strings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

namespace opsift {
namespace {

constexpr std::string_view unknown_file = "???";
constexpr u32 no_callee = 0;
// A line has a figure for every class up to its last, so the zeros grow as the square of the classes.
constexpr u64 most_zeros = u64{1} << 27;

// A cost of one class at one line: a function's own, or that of a call.
struct cost_entry {
    u32 function; // in the list of functions, from 1
    u32 callee;
    source_line where;
    class_id of;
    u64 weight;
    u64 samples;
};

struct function_entry {
    std::string name;
    std::string_view object;
    source_line start;
};

// Functions are sorted by content; 0 is unused, and 1 is "(all)".
struct function_list {
    static constexpr u32 root = 1;
    std::vector<function_entry> entries;
    id_vector<symbol_id, u32> numbers;
};

function_list list_functions(const report& shown) {
    std::vector<symbol_id> order;
    for (const symbol_id id : shown.symbols.ids())
        order.push_back(id);
    std::ranges::sort(order, {}, [&](symbol_id id) {
        const symbol& each = shown.symbols[id];
        const image& place = shown.image_of(each.image);
        return std::tie(each.address, each.raw_name, place.name, place.build_id, each.kind);
    });

    function_list list{{{}, {"(all)", unknown_file}}, id_vector<symbol_id, u32>(order.size())};
    for (const symbol_id id : order) {
        const symbol& each = shown.symbols[id];
        const std::string& object = shown.image_of(each.image).name;
        list.numbers[id] = list.entries.size();
        // callgrind_annotate tells functions apart by file and name alone.
        list.entries.push_back({each.kind == symbol_kind::named
                                    ? std::string(each.name)
                                    : fmt::format("{} in {}", no_symbols, base_name(object)),
                                object, each.start});
    }
    // Inputs that bring their own names know the lines of samples, but not where functions start.
    for (const stack_node& node : shown.stacks->nodes)
        if (source_line& start = list.entries[list.numbers[node.symbol]].start; start.file_name().empty())
            start.file = node.line.file;
    return list;
}

std::vector<cost_entry> collect_costs(const report& shown, const function_list& functions) {
    std::vector<cost_entry> entries;
    const auto add_call = [&](const stack_node& callee, class_id of, u64 weight, u64 samples) {
        cost_entry entry{function_list::root, functions.numbers[callee.symbol], {}, of, weight, samples};
        if (callee.parent != no<node_id>) {
            entry.function = functions.numbers[shown.stacks->nodes[callee.parent].symbol];
            entry.where = shown.stacks->nodes[callee.parent].line;
        }
        entries.push_back(entry);
    };

    for (const call_sample& call : shown.stacks->calls)
        entries.push_back({functions.numbers[call.caller.symbol], functions.numbers[call.callee],
                           call.caller.line, call.of, shown.weight(call.of, call.value), call.value.samples});

    const stack_frames frames(shown);
    const std::vector<bool> is_outermost = find_outermost(*shown.stacks, shown.symbols.size());
    subtree_sums sums(*shown.stacks);
    for (const class_id of : shown.classes.ids()) {
        for (const stack_sample* sample : frames.samples_of(of)) {
            const stack_node& leaf = shown.stacks->nodes[sample->stack];
            const u64 weight = shown.weight(of, sample->value);
            entries.push_back({functions.numbers[leaf.symbol], no_callee, leaf.line, of, weight, 0});
            if (!frames.is_flat())
                sums.add(*sample);
        }
        sums.drain([&](node_id id, const cost& sum) {
            add_call(shown.stacks->nodes[id], of, is_outermost[index_of(id)] ? shown.weight(of, sum) : 0,
                     sum.samples);
        });
    }
    return entries;
}

// The format's name compression: "(7) name" the first time, and "(7)" from then on. With it, a name may
// start with a parenthesis.
class name_table {
public:
    void write(text_buffer& text, std::string_view key, std::string_view name) {
        const auto [found, is_new] = numbers_.try_emplace(name, numbers_.size() + 1);
        text << key << "=(";
        text.decimal(found->second);
        text << ')';
        if (is_new)
            text << ' ' << on_one_line(name);
        text << '\n';
    }

private:
    text_map<std::string_view, size_t> numbers_;
};

class body_writer {
public:
    explicit body_writer(const function_list& functions) : functions_(functions.entries) {}

    // Sorts the entries, and returns those of each line.
    std::vector<std::span<const cost_entry>> cut_into_lines(std::vector<cost_entry>& entries,
                                                            workers pool) const {
        parallel_sort(pool, entries, [&](const cost_entry& left, const cost_entry& right) {
            if (left.function != right.function)
                return left.function < right.function;
            return std::pair(place(left), left.of) < std::pair(place(right), right.of);
        });
        std::vector<std::span<const cost_entry>> lines;
        for (auto first = entries.begin(); first != entries.end();) {
            const auto end = std::find_if(first, entries.end(), [&](const cost_entry& entry) {
                return entry.function != first->function || place(entry) != place(*first);
            });
            lines.emplace_back(first, end);
            first = end;
        }
        return lines;
    }

    void write(std::span<const cost_entry> line, output& out) {
        write_line(line);
        out.write(text_.view());
        text_.clear();
    }

private:
    std::string_view file_of(u32 function) const {
        const std::string_view file = functions_[function].start.file_name();
        return file.empty() ? unknown_file : file;
    }

    // The file is empty if it is the function's own, so that those lines come first.
    std::tuple<std::string_view, u32, u32> place(const cost_entry& entry) const {
        const std::string_view file = entry.where.file_name();
        return {file == file_of(entry.function) ? std::string_view() : file, entry.where.line, entry.callee};
    }

    void move_to(u32 function, std::string_view inlined_file) {
        if (function != function_) {
            text_ << '\n';
            objects_.write(text_, "ob", functions_[function].object);
            files_.write(text_, "fl", file_of(function));
            names_.write(text_, "fn", functions_[function].name);
            function_ = function;
            inlined_file_ = {};
        }
        if (inlined_file != inlined_file_)
            files_.write(text_, "fi", inlined_file);
        inlined_file_ = inlined_file;
    }

    // The entries differ only in class.
    void write_line(std::span<const cost_entry> entries) {
        const auto [file, line, callee] = place(entries[0]);
        move_to(entries[0].function, file);
        if (callee != no_callee) {
            objects_.write(text_, "cob", functions_[callee].object);
            files_.write(text_, "cfi", file_of(callee));
            names_.write(text_, "cfn", functions_[callee].name);
            u64 samples = 0;
            for (const cost_entry& entry : entries)
                samples += entry.samples;
            // After "calls=0" the readers would take the cost for the caller's own.
            text_ << fmt::format("calls={} {}\n", std::max<u64>(samples, 1), functions_[callee].start.line);
        }
        text_.decimal(line);
        auto next = entries.begin();
        for (u32 column = 0; next != entries.end(); ++column) {
            u64 weight = 0;
            for (; next != entries.end() && index_of(next->of) == column; ++next)
                weight += next->weight;
            (text_ << ' ').decimal(weight);
        }
        text_ << '\n';
    }

    const std::vector<function_entry>& functions_;
    text_buffer text_;
    name_table objects_;
    name_table files_;
    name_table names_;
    u32 function_ = 0;
    std::string_view inlined_file_;
};

void check_size(std::span<const std::span<const cost_entry>> lines, size_t classes) {
    u64 zeros = 0;
    for (const std::span<const cost_entry> line : lines) {
        const size_t figures = index_of(line.back().of) + 1;
        zeros += figures - std::min(figures, line.size());
    }
    if (zeros > most_zeros)
        fail("a callgrind file has a column for each class, and with these {} it would hold {} zeros; the "
             "limit is "
             "{}\nSeparate less, choose threads with tid: or comm:, or use --format=pprof or csv.",
             classes, zeros, most_zeros);
}

// Readers split the list of events at blanks, and their options at commas and colons.
std::string column_name(std::string_view title, std::set<std::string>& taken) {
    std::string name;
    for (const unsigned char letter : title) {
        if (std::isalnum(letter) || letter == '-' || letter == '.')
            name += letter;
        else if (!name.ends_with('_'))
            name += '_';
    }
    if (name.size() > 1 && name.ends_with('_'))
        name.pop_back();
    if (name.empty() || taken.contains(name))
        name += fmt::format("_{}_", taken.size());
    return *taken.insert(name).first;
}

void write_header(const report& shown, const format_options& options, output& out) {
    out.write("# callgrind format\nversion: 1\ncreator: opsift\n");
    const input& first = shown.source->inputs[input_id{}];
    out.write(fmt::format("cmd: {}\n", on_one_line(first.command.empty() ? first.name : first.command)));
    for (const auto& [key, value] : options.labels)
        out.write(fmt::format("desc: {}: {}\n", on_one_line(key), on_one_line(value)));

    id_vector<class_id, std::string> titles(shown.classes.size());
    for (const measure& group : shown.measures)
        for (const class_id of : group.classes)
            titles[of] = group.classes.size() > 1 ? group.name + ", " + class_label(shown, of) : group.name;
    id_vector<class_id, u64> sums(shown.classes.size());
    for (const stack_sample& sample : shown.stacks->samples)
        sums[sample.of] += shown.weight(sample.of, sample.value);

    std::set<std::string> taken;
    std::string events = "events:";
    std::string summary = "summary:";
    for (const class_id of : shown.classes.ids()) {
        const std::string name = column_name(titles[of], taken);
        const u8 decimals = shown.measure_of(of).counted.decimals;
        out.write(fmt::format("event: {} : {} ({}{})\n", name, on_one_line(titles[of]),
                              decimals == 0 ? "" : amount_string(1, decimals) + " ",
                              on_one_line(weight_unit(shown, of))));
        events += " " + name;
        summary += fmt::format(" {}", sums[of]);
    }
    out.write(fmt::format("positions: line\n{}\n{}\n", events, summary));
}

} // namespace

void write_callgrind(const report& shown, const format_options& options, output& out) {
    const function_list functions = list_functions(shown);
    std::vector<cost_entry> entries = collect_costs(shown, functions);
    body_writer body(functions);
    const auto lines = body.cut_into_lines(entries, options.pool);
    check_size(lines, shown.classes.size());
    write_header(shown, options, out);
    for (const std::span<const cost_entry> line : lines)
        body.write(line, out);
}

} // namespace opsift
