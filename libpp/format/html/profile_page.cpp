#include "libpp/format/html/html_formats.h"

#include "libpp/format/html/page.h"
#include "libpp/format/html/profile_data.h"
#include "libpp/report/costs.h"
#include "libpp/report/leading_measure.h"
#include "libpp/report/selection.h"
#include "libutil++/formatting.h"

#include <algorithm>
#include <set>
#include <utility>

namespace opsift {
namespace {

// A page should pass as a mail attachment, and open at once.
constexpr size_t most_page_bytes = 8'000'000;
// It adds up its costs, nodes and keys again at each step of a drag.
constexpr size_t most_costs = 2'000'000;
constexpr page_room usual_room{{.keys = 100'000, .lines = 20'000, .nodes = 500'000}, 500, 300'000};
constexpr size_t fewest_buckets = 30;
constexpr size_t fewest_choices = 32; // until all else has been given up
constexpr size_t most_listed_inputs = 8;

std::string inputs_in_short(const profile& source) {
    const std::string& first = source.inputs[input_id{}].name;
    if (source.inputs.size() > 1)
        return fmt::format("{} and {} more", first, source.inputs.size() - 1);
    return first == "-" ? "standard input" : first;
}

named_values facts_of(const profile& source, const format_options& options, size_t classes_left_out,
                      const std::set<std::string>& quoted) {
    std::vector<std::string> inputs;
    for (const input& each : source.inputs)
        if (inputs.size() < most_listed_inputs)
            inputs.push_back(fmt::format("{} ({})", each.name, each.format));
    if (source.inputs.size() > inputs.size())
        inputs.push_back(fmt::format("and {} more", source.inputs.size() - inputs.size()));

    named_values facts{{"Input", join(inputs, "\n")}};
    if (!options.header.empty())
        facts.emplace_back("Recorded", join(options.header, "\n"));
    facts.insert(facts.end(), options.labels.begin(), options.labels.end());
    if (classes_left_out > 0)
        facts.emplace_back("Classes",
                           fmt::format("The {} lightest are only part of \"all\".", classes_left_out));
    facts.emplace_back("Source text", quoted.empty()
                                          ? "None."
                                          : "This page holds lines of:\n" +
                                                join(std::vector(quoted.begin(), quoted.end()), "\n"));
    return facts;
}

// With the share that is left of the event that the page opens with. A session's header has no such line.
std::string selection_of(const report& shown) {
    id_vector<measure_id, std::optional<cost>> left(shown.measures.size());
    const measure_id leading = leading_measure(shown, true);
    left[leading] = shown.total_of(shown.measures[leading]);
    const std::string selection = describe_selection(shown, left);
    return selection.empty() && !shown.filters.empty() ? "Selected by " + join(shown.filters, " ")
                                                       : selection;
}

// Takes from the section that has the most bytes. Costs get fewer with wider buckets, and then with whatever
// tells them apart. Returns false if nothing is left to take.
bool make_room(const page_usage& used, size_t page_bytes, page_room& room) {
    const size_t known = used.keys.bytes + used.nodes.bytes + used.costs.bytes + used.calls.bytes;
    const size_t line_bytes = used.lines == 0 ? 0 : page_bytes - known;
    const size_t largest =
        std::max({used.keys.bytes, used.nodes.bytes, used.costs.bytes, used.calls.bytes, line_bytes});
    // Makes that fewer by as much as the page is too large, and by a tenth to a half.
    const auto reduce = [&](size_t& most, size_t count) {
        const double kept = 1 - 1.1 * share(page_bytes - std::min(page_bytes, most_page_bytes), largest);
        const auto fewer =
            static_cast<size_t>(static_cast<double>(std::min(most, count)) * std::clamp(kept, 0.5, 0.9));
        return std::exchange(most, fewer) != 0;
    };
    const auto halve = [](size_t& most, size_t count) {
        return std::exchange(most, std::min(most, count) / 2) != 0;
    };

    const bool has_many_costs = used.costs.count > most_costs || largest == used.costs.bytes;
    if (has_many_costs && used.buckets >= 2 * fewest_buckets) {
        room.bucket_width *= 2;
        return true;
    }
    if (!has_many_costs && ((largest == used.keys.bytes && reduce(room.tree.keys, used.keys.count)) ||
                            (largest == used.nodes.bytes && reduce(room.tree.nodes, used.nodes.count)) ||
                            (largest == used.calls.bytes && reduce(room.calls, used.calls.count)) ||
                            (largest == line_bytes && reduce(room.tree.lines, used.lines))))
        return true;
    if (used.choices > fewest_choices)
        return halve(room.choices, used.choices);
    halve(room.tree.lines, used.lines);
    return (used.nodes.count > 4 * used.keys.count && halve(room.tree.nodes, used.nodes.count)) ||
           halve(room.tree.keys, used.keys.count) || halve(room.choices, used.choices);
}

} // namespace

void write_html(const report& shown, const format_options& options, output& out) {
    const page_source source(shown, options.pool);
    // Only writing a page tells how large it is.
    for (page_room room = usual_room;;) {
        page_usage used;
        const std::string page = make_page(
            "report.html",
            {"unpack.js", "stacks.js", "costs.js", "inverted.js", "function.js", "listing.js", "symbol.js",
             "range.js", "strips.js", "timeline.js", "report.js"},
            [&](json_writer& json) {
                json.key("input").value(inputs_in_short(*shown.source));
                used = write_profile_data(json, source, room, options);
                write_notices(json, facts_of(*shown.source, options, used.choices_left_out, used.quoted),
                              selection_of(shown), options);
            });
        if ((page.size() <= most_page_bytes && used.costs.count <= most_costs) ||
            !make_room(used, page.size(), room)) {
            for (const std::string& path : used.quoted)
                out.limit_permissions_to(path);
            out.write(page);
            return;
        }
    }
}

} // namespace opsift
