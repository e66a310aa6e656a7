// The format's readers take a function's inclusive cost to be the sum of the calls to it, as cost_lines()
// does. Samples do not tell how often a call was made: the number of calls is the number of samples in them.

#include "libpp/format/stacks/stack_formats.h"

#include "libpp/format/common/amount.h"
#include "libpp/format/common/class_labels.h"
#include "libpp/report/stacks/line_costs.h"
#include "libutil++/error.h"
#include "libutil++/formatting.h"
#include "libutil++/hash.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>
#include <tuple>

namespace opsift {
namespace {

constexpr std::string_view unknown_file = "???";
// A line has a figure for every class up to its last, so the zeros grow as the square of the classes.
constexpr u64 most_zeros = u64{1} << 27;

struct function_names {
    std::string name;
    std::string_view object;
    std::string_view file;
};

function_names names_of(const report& shown, const listed_function& function) {
    if (function.symbol == no<symbol_id>)
        return {"(all)", unknown_file, unknown_file};
    const symbol& each = shown.symbols[function.symbol];
    const std::string& object = shown.image_of(each.image).name;
    const std::string_view file = function.start.file_name();
    // callgrind_annotate tells functions apart by file and name alone.
    return {each.kind == symbol_kind::named ? std::string(each.name)
                                            : fmt::format("{} in {}", no_symbols, base_name(object)),
            object, file.empty() ? unknown_file : file};
}

// The readers would add up a script's anonymous functions, or Java's overloads, and see recursion among them.
void tell_namesakes_apart(const report& shown, const line_costs_table& table,
                          std::vector<function_names>& names) {
    std::map<std::tuple<std::string_view, std::string_view, std::string_view>, std::vector<size_t>> alike;
    for (size_t at = 0; at < names.size(); ++at)
        if (const listed_function& each = table.functions[at]; each.symbol != no<symbol_id> &&
                                                               shown.symbols[each.symbol].source == nullptr &&
                                                               each.start.line != 0)
            alike[{shown.symbols[each.symbol].name, names[at].object, names[at].file}].push_back(at);
    const auto line_of = [&](size_t at) { return table.functions[at].start.line; };
    for (const auto& entry : alike)
        if (const auto [low, high] = std::ranges::minmax(entry.second, {}, line_of);
            line_of(low) != line_of(high))
            for (const size_t at : entry.second)
                names[at].name += fmt::format(" ({}:{})", base_name(names[at].file), line_of(at));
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
    body_writer(const report& shown, const line_costs_table& table) : table_(table) {
        for (const listed_function& function : table.functions)
            functions_.push_back(names_of(shown, function));
        tell_namesakes_apart(shown, table, functions_);
    }

    void write(std::span<const line_entry> line, output& out) {
        const line_entry& first = line.front();
        move_to(first.function, first.where.file_name());
        if (first.callee != root_function) {
            write_names(first.callee, {"cob", "cfi", "cfn"});
            u64 samples = 0;
            for (const line_entry& entry : line)
                samples += entry.samples;
            // After "calls=0" the readers would take the cost for the caller's own.
            text_ << fmt::format("calls={} {}\n", std::max<u64>(samples, 1),
                                 table_.functions[first.callee].start.line);
        }
        text_.decimal(first.where.line);
        auto next = line.begin();
        for (u32 column = 0; next != line.end(); ++column)
            (text_ << ' ').decimal(index_of(next->of) == column ? next++->weight : 0);
        out.write((text_ << '\n').view());
        text_.clear();
    }

private:
    void write_names(u32 function, const std::array<std::string_view, 3>& keys) {
        objects_.write(text_, keys[0], functions_[function].object);
        files_.write(text_, keys[1], functions_[function].file);
        names_.write(text_, keys[2], functions_[function].name);
    }

    void move_to(u32 function, std::string_view inlined_file) {
        if (function != function_) {
            text_ << '\n';
            write_names(function, {"ob", "fl", "fn"});
            function_ = function;
            inlined_file_ = {};
        }
        if (inlined_file != inlined_file_)
            files_.write(text_, "fi", inlined_file);
        inlined_file_ = inlined_file;
    }

    const line_costs_table& table_;
    std::vector<function_names> functions_;
    text_buffer text_;
    name_table objects_;
    name_table files_;
    name_table names_;
    std::optional<u32> function_;
    std::string_view inlined_file_;
};

void check_size(const line_costs_table& table, size_t classes) {
    u64 zeros = 0;
    for (const auto [first, count] : table.lines)
        zeros += index_of(table.costs[first + count - 1].of) + 1 - count;
    if (zeros > most_zeros)
        fail("a callgrind file has a column for each class, and with these {} it would hold {} zeros; the "
             "limit is {}\nSeparate less, choose threads with tid: or comm:, or use --format=pprof or csv.",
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

    std::set<std::string> taken;
    std::string events = "events:";
    std::string summary = "summary:";
    for (const class_id of : shown.classes.ids()) {
        const std::string name = column_name(titles[of], taken);
        const event& counted = shown.measure_of(of).counted;
        const u8 decimals = counted.decimals;
        // Our reader goes by these words.
        out.write(fmt::format("event: {} : {} ({}{})\n", name, on_one_line(titles[of]),
                              decimals == 0 ? "" : amount_string(1, decimals) + " ",
                              counted.is_exact ? "exact count" : on_one_line(weight_unit(shown, of))));
        events += " " + name;
        summary += fmt::format(" {}", shown.total_weight(of));
    }
    out.write(fmt::format("positions: line\n{}\n{}\n", events, summary));
}

} // namespace

void write_callgrind(const report& shown, const format_options& options, output& out) {
    const line_costs_table table = cost_lines(shown, options.pool);
    check_size(table, shown.classes.size());
    write_header(shown, options, out);
    body_writer body(shown, table);
    for (const auto [first, count] : table.lines)
        body.write(std::span(table.costs).subspan(first, count), out);
}

} // namespace opsift
