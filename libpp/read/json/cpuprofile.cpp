#include "libpp/read/json/cpuprofile.h"

#include "libutil++/error.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <algorithm>
#include <utility>

namespace opsift::json {
namespace {

constexpr double nanoseconds_a_unit = 1000;

// -1 becomes the largest.
u32 as_id(double value) {
    return static_cast<u32>(static_cast<i64>(value));
}

u32 as_count(double value) {
    return static_cast<u32>(std::max(value, 0.0));
}

std::string without_escapes(std::string_view url) {
    std::string path;
    for (; !url.empty(); url.remove_prefix(1)) {
        const std::optional<u8> escaped =
            url.size() > 2 && url[0] == '%' ? parse_number<u8>(url.substr(1, 2), 16) : std::nullopt;
        path += escaped ? static_cast<char>(*escaped) : url[0];
        url.remove_prefix(escaped ? 2 : 0);
    }
    return path;
}

} // namespace

shape cpuprofile::node_shape() {
    shape function =
        object("callFrame",
               {string("functionName",
                       [this](std::string_view name) { next_.start.name = tree_.names().string_of(name); }),
                string("url", [this](std::string_view url) { next_.start.file = file_of(url); }),
                integer("lineNumber", [this](double line) { next_.start.line = as_id(line) + 1; }),
                integer("columnNumber", [this](double column) { next_.start.column = as_id(column) + 1; })});
    shape ticks = object({},
                         {integer("line", [this](double line) { next_ticks_.line = as_count(line); }),
                          integer("ticks", [this](double count) { next_ticks_.ticks = as_count(count); })},
                         [this] {
                             tree_.entries().add(1);
                             ticks_.push_back(std::exchange(next_ticks_, {}));
                         });
    shape child = integer({}, [this](double id) {
        tree_.entries().add(1);
        children_.push_back(as_id(id));
    });
    return object({},
                  {required(integer("id", [this](double id) { next_.id = as_id(id); })),
                   required(std::move(function)),
                   integer("hitCount", [this](double count) { next_.hits = as_count(count); }),
                   array("children", std::move(child)), array("positionTicks", std::move(ticks)),
                   integer("parent", [this](double id) { next_.parent = as_id(id); })},
                  [this] {
                      tree_.entries().add(1);
                      next_.ticks_end = static_cast<u32>(ticks_.size());
                      next_.children_end = static_cast<u32>(children_.size());
                      nodes_.push_back(std::exchange(next_, {}));
                  });
}

std::vector<shape> cpuprofile::members() {
    return {array("nodes", node_shape()),
            array("samples", integer({}, [this](double id) { samples_.add(id, tree_.entries()); })),
            array("timeDeltas", number({}, [this](double delta) { deltas_.add(delta, tree_.entries()); }),
                  [this] { has_deltas_ = true; }),
            number("startTime", [this](double time) { start_time_ = time; }),
            number("endTime", [this](double time) { end_time_ = time; })};
}

string_id cpuprofile::file_of(std::string_view url) {
    if (text::skip(url, "file://") && url.find('%') != text::nowhere)
        return tree_.names().string_of(without_escapes(url));
    return tree_.names().string_of(url);
}

void cpuprofile::index_nodes() {
    u32 expected = 0;
    if (std::ranges::all_of(nodes_, [&](const node& each) { return each.id == ++expected; }))
        return;
    indexes_.reserve(nodes_.size());
    for (const node& each : nodes_)
        if (!indexes_.emplace(each.id, static_cast<u32>(indexes_.size())).second)
            fail("{}: two nodes have the id {}", tree_.input_name(), each.id);
}

u32 cpuprofile::find_node(u32 id) const {
    if (indexes_.empty())
        return id - 1 < nodes_.size() ? id - 1 : none;
    const auto found = indexes_.find(id);
    return found == indexes_.end() ? none : found->second;
}

// A node may list its children, or name its parent.
void cpuprofile::link_nodes() {
    const auto related = [&](const node& own, u32 id) {
        const u32 index = find_node(id);
        if (index == none)
            fail("{}: node {} refers to node {}, which is not there", tree_.input_name(), own.id, id);
        return index;
    };
    for (node& each : nodes_)
        if (each.parent != none)
            each.parent = related(each, each.parent);
    for (u32 index = 0, at = 0; index < nodes_.size(); ++index)
        for (; at < nodes_[index].children_end; ++at) {
            node& child = nodes_[related(nodes_[index], children_[at])];
            if (child.parent != none && child.parent != index)
                fail("{}: node {} has two parents", tree_.input_name(), child.id);
            child.parent = index;
        }
}

std::span<line_ticks> cpuprofile::ticks_of(u32 index) {
    return std::span(ticks_)
        .first(nodes_[index].ticks_end)
        .subspan(index == 0 ? 0 : nodes_[index - 1].ticks_end);
}

call_id cpuprofile::add_call(u32 index, call_id caller) {
    script_place start = nodes_[index].start;
    const std::string_view name = tree_.text_of(start.name);
    const bool has_script = start.file != string_id::empty || start.line != 0;
    if (!has_script && name == "(root)")
        return caller;
    if (name.empty())
        start.name = tree_.names().string_of("(anonymous)");
    start.column = start.line == 0 ? 0 : std::max(start.column, 1U);
    // The engine's states, such as "(garbage collector)", stand in parentheses. The rest are its built-ins.
    const std::string_view label = has_script ? "" : name.starts_with('(') ? "[engine]" : "[built-in]";
    const call_id call = tree_.add_call(caller, tree_.place_of(start, label));

    // A built-in has the lines of its caller, and so may a function that was inlined.
    if (start.file == string_id::empty || ticks_of(index).empty())
        return call;
    std::vector<line_ticks> lines;
    u32 without_line = nodes_[index].hits;
    for (const line_ticks& each : ticks_of(index)) {
        lines.push_back({std::max(each.line, start.line), each.ticks});
        without_line -= std::min(without_line, each.ticks);
    }
    if (without_line != 0)
        lines.push_back({start.line, without_line});
    tree_.set_lines(call, lines);
    return call;
}

void cpuprofile::add_calls() {
    calls_.assign(nodes_.size(), no<call_id>);
    std::vector<u32> path;
    for (u32 index = 0; index < nodes_.size(); ++index) {
        u32 known = index;
        for (; known != none && calls_[known] == no<call_id>; known = nodes_[known].parent) {
            if (path.size() == nodes_.size())
                fail("{}: node {} is among its own callers", tree_.input_name(), nodes_[known].id);
            path.push_back(known);
        }
        for (call_id caller = known == none ? sample_tree::root : calls_[known]; !path.empty();
             path.pop_back())
            caller = calls_[path.back()] = add_call(path.back(), caller);
    }
    for (u32 index = 0; index < nodes_.size(); ++index)
        if (const script_place& start = nodes_[index].start;
            start.file == string_id::empty && tree_.text_of(start.name) == "(idle)")
            calls_[index] = no<call_id>;
}

// A sample stands for the time since the latest one before it. So one that is out of order, with a negative
// delta, takes none, and the periods still add up to the time that passed.
input cpuprofile::add_samples() {
    const std::string& name = tree_.input_name();
    const event_id cpu = tree_.names().event_named("cpu");
    tree_.names().tables().current().events[cpu].unit = "nanoseconds";
    const u64 start = whole_amount(start_time_ * nanoseconds_a_unit, name);
    number_list::cursor ids(samples_);
    number_list::cursor deltas(deltas_);
    input facts{.format = "V8 CPU profile"};
    double passed = 0;
    u64 latest = start;
    for (size_t at = 0; at < samples_.size(); ++at) {
        const u32 id = as_id(ids.next());
        const u32 index = find_node(id);
        if (index == none)
            fail("{}: samples[{}] is node {}, which is not there", name, at, id);
        passed += deltas.next();
        const u64 time = start + whole_amount(std::max(passed, 0.0) * nanoseconds_a_unit, name);
        if (at == 0)
            tree_.start_thread({.event = cpu}, facts.first_sample_ns = time);
        if (calls_[index] != no<call_id>)
            tree_.add(calls_[index], time - std::min(time, latest), {time, time});
        latest = std::max(latest, time);
    }
    facts.last_record_ns = std::max(latest, whole_amount(end_time_ * nanoseconds_a_unit, name));
    facts.duration_ns = facts.last_record_ns - start;
    return facts;
}

void cpuprofile::write_node(output& out, u32 index, bool is_selected) {
    const node& own = nodes_[index];
    out.write(fmt::format(
        R"({{"id":{},"callFrame":{{"functionName":{},"url":{},"lineNumber":{},"columnNumber":{}}})",
        index + 1, spelt(tree_.text_of(own.start.name)), spelt(tree_.text_of(own.start.file)),
        i64{own.start.line} - 1, i64{own.start.column} - 1));
    if (own.parent != none)
        out.write(fmt::format(R"(,"parent":{})", own.parent + 1));
    if (is_selected) {
        out.write(fmt::format(R"(,"hitCount":{},"positionTicks":[)", own.hits));
        std::string_view separator;
        for (const line_ticks& each : ticks_of(index))
            out.write(fmt::format(R"({}{{"line":{},"ticks":{}}})", std::exchange(separator, ","), each.line,
                                  each.ticks));
        out.write("]");
    }
    out.write("},\n");
}

// The samples that are not selected become idle ones, so the others keep their times and periods.
void cpuprofile::write_excerpt(output& out) {
    const size_t idle = nodes_.size() + 1;
    std::vector<bool> is_selected(nodes_.size());
    std::vector<bool> is_needed(nodes_.size());
    out.write(fmt::format(R"({{"startTime":{},"endTime":{},"samples":[)", start_time_, end_time_));
    number_list::cursor ids(samples_);
    for (size_t at = 0; at < samples_.size(); ++at) {
        const u32 index = find_node(as_id(ids.next()));
        is_selected[index] = calls_[index] != no<call_id> && tree_.is_selected(calls_[index]);
        for (u32 up = index; is_selected[index] && up != none && !is_needed[up]; up = nodes_[up].parent)
            is_needed[up] = true;
        out.write(fmt::format("{}{}", at == 0 ? "" : ",", is_selected[index] ? index + 1 : idle));
    }
    out.write("],\n\"timeDeltas\":[");
    number_list::cursor deltas(deltas_);
    for (size_t at = 0; at < deltas_.size(); ++at)
        out.write(fmt::format("{}{}", at == 0 ? "" : ",", deltas.next()));
    out.write("],\n\"nodes\":[");
    for (u32 index = 0; index < nodes_.size(); ++index)
        if (is_needed[index])
            write_node(out, index, is_selected[index]);
    out.write(fmt::format(R"x({{"id":{},"callFrame":{{"functionName":"(idle)"}}}}]}})x"
                          "\n",
                          idle));
}

profile cpuprofile::finish() && {
    if (samples_.size() != deltas_.size())
        fail("{}: it has {} samples, but {} timeDeltas", tree_.input_name(), samples_.size(), deltas_.size());
    if (samples_.size() == 0 && std::ranges::any_of(nodes_, [](const node& each) { return each.hits != 0; }))
        fail("{}: its nodes have hit counts, but it lacks the samples and timeDeltas", tree_.input_name());
    index_nodes();
    link_nodes();
    add_calls();
    input facts = add_samples();
    if (tree_.request().excerpt)
        write_excerpt(tree_.request().excerpt->out);
    profile built = std::move(tree_).finish(std::move(facts));
    built.events.begin()->period_varies = true;
    return built;
}

} // namespace opsift::json
