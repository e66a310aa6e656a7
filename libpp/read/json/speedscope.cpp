#include "libpp/read/json/speedscope.h"

#include "libpp/read/text/lines.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <span>
#include <utility>

namespace opsift::json {
namespace {

using text::bad_line;

// In an excerpt, a sample with an empty stack only lets its time pass.
constexpr std::string_view excerpt_exporter = "oparchive";
constexpr u32 unnamed_frame = ~u32{0};
constexpr u8 most_decimals = 9;

double scale_of(u8 decimals) {
    return std::pow(10.0, decimals);
}

// The number after a word, as in py-spy's "Process 7 Thread 9 "main"".
std::optional<i32> id_after(std::string_view name, std::string_view word) {
    const std::optional<i32> id = parse_number<i32>(text::first_word(text::after(name, word)));
    return id && *id > 0 && *id != all ? id : std::nullopt;
}

} // namespace

speedscope::speedscope(sample_tree& tree)
    : tree_(tree), keeps_stacks_(tree.request().wants_stacks || tree.request().excerpt != nullptr),
      stacks_(1) {}

shape speedscope::frame_shape() {
    return object(
        {},
        {string("name", [this](std::string_view name) { frame_.name = tree_.names().string_of(name); }),
         string("file", [this](std::string_view file) { frame_.file = tree_.names().string_of(file); }),
         integer("line", [this](double line) { frame_.line = static_cast<u32>(std::max(line, 0.0)); }),
         // Samplers that write a frame for each line of a function give no column.
         integer("col", [this](double column) { frame_.column = static_cast<u32>(column + 1); })},
        [this] {
            tree_.entries().add(1);
            frames_.push_back(std::exchange(frame_, {}));
        });
}

shape speedscope::event_shape() {
    return object({},
                  {required(string("type",
                                   [this](std::string_view type) {
                                       if (type != "O" && type != "C")
                                           throw bad_line("the type of an event must be O or C");
                                       event_.opens = type == "O";
                                   })),
                   required(number("at", [this](double time) { event_.at = time; })),
                   required(integer("frame", [this](double frame) { event_.frame = frame_index(frame); }))},
                  [this] { add_event(); });
}

shape speedscope::thread_shape() {
    shape frame = integer({}, [this](double index) {
        if (sample_.size() == deepest_stack)
            throw bad_line(too_deep_reason());
        sample_.push_back(frame_index(index));
    });
    shape weight = number({}, [this](double value) {
        if (value < 0)
            throw bad_line("a weight is negative, as in a difference of two profiles");
        thread_.weights.add(value, tree_.entries());
    });
    shape type = string("type", [this](std::string_view name) {
        if (name != "sampled" && name != "evented")
            throw bad_line("the type of a profile must be sampled or evented");
        thread_.is_evented = name == "evented";
    });
    return object({},
                  {required(std::move(type)),
                   string("name", [this](std::string_view name) { thread_.name = name; }),
                   string("unit", [this](std::string_view name) { set_unit(name); }),
                   number("startValue", [this](double value) { thread_.start = value; }),
                   number("endValue", [this](double value) { thread_.end = value; }),
                   array("samples", array({}, std::move(frame), [this] { add_sample(); })),
                   array("weights", std::move(weight)), array("events", event_shape())},
                  [this] { end_thread(); });
}

std::vector<shape> speedscope::members() {
    return {array("profiles", thread_shape(), [this] { has_profiles_ = true; }),
            object("shared", {array("frames", frame_shape())}),
            string("exporter", [this](std::string_view name) { is_excerpt_ = name == excerpt_exporter; })};
}

void speedscope::set_unit(std::string_view name) {
    static constexpr unit units[] = {{"none", 0},           {"bytes", 0},          {"nanoseconds", 1},
                                     {"microseconds", 1e3}, {"milliseconds", 1e6}, {"seconds", 1e9}};
    const auto* found = std::ranges::find(units, name, &unit::name);
    if (found == std::end(units))
        throw bad_line(fmt::format("speedscope has no unit {}", text::quoted(name)));
    thread_.weighed_in = *found;
}

u32 speedscope::frame_index(double value) {
    if (value < 0)
        throw bad_line("the index of a frame is negative");
    const auto index = static_cast<u32>(value);
    thread_.frames_needed = std::max(thread_.frames_needed, u64{index} + 1);
    return index;
}

u32 speedscope::stack_of(u32 parent, u32 frame) {
    const auto [known, is_new] =
        stack_indexes_.try_emplace(pair_key(parent, frame), static_cast<u32>(stacks_.size()));
    if (is_new) {
        tree_.entries().add(1);
        stacks_.push_back({parent, frame});
    }
    return known->second;
}

// Most of a stack is that of the sample before.
void speedscope::add_sample() {
    const std::span<const u32> kept =
        std::span(sample_).last(keeps_stacks_ ? sample_.size() : std::min<size_t>(sample_.size(), 1));
    size_t depth = 0;
    while (depth < std::min(path_.size(), kept.size()) && stacks_[path_[depth]].frame == kept[depth])
        ++depth;
    path_.resize(depth);
    for (const u32 frame : kept.subspan(depth))
        path_.push_back(stack_of(path_.empty() ? 0 : path_.back(), frame));
    thread_.stacks.add(path_.empty() ? 0 : path_.back(), tree_.entries());
    sample_.clear();
}

void speedscope::add_event() {
    if (thread_.times.size() != 0 && event_.at < last_time_)
        throw bad_line(fmt::format("an event at {} follows one at {}", event_.at, last_time_));
    if (!event_.opens && (open_stack_ == 0 || stacks_[open_stack_].frame != event_.frame))
        throw bad_line(
            fmt::format("an event closes frame {}, which is not the innermost that is open", event_.frame));
    open_stack_ = event_.opens ? stack_of(open_stack_, event_.frame) : stacks_[open_stack_].parent;
    last_time_ = event_.at;
    thread_.stacks.add(open_stack_, tree_.entries());
    thread_.times.add(event_.at, tree_.entries());
}

void speedscope::end_thread() {
    if (open_stack_ != 0)
        throw bad_line(
            fmt::format("a profile ends while frame {} is still open", stacks_[open_stack_].frame));
    const size_t events = thread_.times.size();
    const size_t samples = thread_.stacks.size() - events;
    if (thread_.is_evented ? samples != 0 : events != 0)
        throw bad_line(thread_.is_evented ? "an evented profile has samples"
                                          : "a sampled profile has events");
    if (samples != thread_.weights.size())
        throw bad_line(
            fmt::format("a profile has {} samples, but {} weights", samples, thread_.weights.size()));
    if (events != 0)
        thread_.start = std::min(thread_.start, number_list::cursor(thread_.times).next());
    tree_.entries().add(3 + entries_in(thread_.name));
    threads_.push_back(std::exchange(thread_, {}));
}

// The file does not say what it measured. Samplers take a thread's samples while it runs, and events are
// stamped by a clock.
event_id speedscope::event_of(const thread& own) {
    const bool is_time = own.weighed_in.nanoseconds != 0;
    const std::string_view others = own.weighed_in.name == "bytes" ? "bytes" : "";
    const event_id id = tree_.names().event_named(!is_time ? others : own.is_evented ? "time" : "cpu");
    tree_.names().tables().current().events[id].unit = is_time ? "nanoseconds" : others;
    return id;
}

void speedscope::weigh(const thread& own, weighing& sum) {
    const double nanoseconds = own.weighed_in.nanoseconds;
    const number_list& values = own.is_evented ? own.times : own.weights;
    sum.varies |= own.is_evented;
    sum.total += static_cast<double>(values.size());
    number_list::cursor each(values);
    for (size_t left = values.size(); left > 0 && (nanoseconds == 0 || !sum.varies); --left) {
        const double value = each.next() * std::max(nanoseconds, 1.0);
        sum.varies |= sum.weight >= 0 && sum.weight != value;
        sum.total += own.is_evented ? std::abs(value - sum.weight) : value;
        if (std::exchange(sum.weight, value) == value || nanoseconds != 0 || value == std::floor(value))
            continue;
        for (; sum.decimals < most_decimals; ++sum.decimals)
            if (const double scaled = value * scale_of(sum.decimals);
                std::abs(scaled - std::round(scaled)) <= std::abs(scaled) * 1e-14)
                break;
    }
    // As in decimals_for().
    while (sum.decimals > 0 && sum.total * scale_of(sum.decimals) >= 1e15)
        --sum.decimals;
}

// A thread whose name has no id is numbered by its place in the file.
slice_key speedscope::key_of(size_t index, input& facts) {
    std::string_view name = threads_[index].name;
    const std::string_view ids = name.substr(0, name.find('"'));
    const bool is_of_py_spy = ids.starts_with("Thread ") || ids.starts_with("Process ");
    slice_key key{.event = event_of(threads_[index]), .tid = static_cast<i32>(index + 1)};
    if (is_of_py_spy && name.size() > ids.size() + 1 && name.ends_with('"')) {
        key.tgid = id_after(ids, "Process ").value_or(all);
        key.tid = id_after(ids, "Thread ").value_or(key.tid);
        name = name.substr(ids.size() + 1, name.size() - ids.size() - 2);
    }
    if (!name.empty()) {
        key.comm = tree_.names().string_of(name);
        facts.thread_names[key.tid] = name;
    }
    return key;
}

void speedscope::add(const thread& own, u32 stack_index, u64 weight, time_span when) {
    if (own.weighed_in.nanoseconds != 0)
        tree_.add(call_id{stack_index}, weight, when);
    else
        tree_.add(call_id{stack_index}, weight);
}

// Each sample starts where the weight of the one before ends. Returns where the last one does.
u64 speedscope::add_samples(const thread& own, u64 start, u8 decimals) {
    const double scale = std::max(own.weighed_in.nanoseconds, scale_of(decimals));
    number_list::cursor stacks(own.stacks);
    number_list::cursor weights(own.weights);
    u64 time = start;
    for (size_t left = own.stacks.size(); left > 0; --left) {
        const auto index = static_cast<u32>(stacks.next());
        const u64 weight = whole_amount(weights.next() * scale, tree_.input_name());
        if (index != 0 || !is_excerpt_)
            add(own, index, weight, {time, time});
        time = std::min(time + weight, u64{1} << 63);
    }
    return time;
}

// The stretch from one event to the next is a sample, if a frame is open and any time passes.
u64 speedscope::add_events(const thread& own, u64 start, u8 decimals) {
    const double scale = std::max(own.weighed_in.nanoseconds, scale_of(decimals));
    number_list::cursor stacks(own.stacks);
    number_list::cursor times(own.times);
    u64 time = start;
    u32 open = 0;
    for (size_t left = own.stacks.size(); left > 0; --left) {
        const u64 next = start + whole_amount((times.next() - own.start) * scale, tree_.input_name());
        if (open != 0 && next != time)
            add(own, open, next - time, {time, next});
        open = static_cast<u32>(stacks.next());
        time = next;
    }
    return time;
}

u32 speedscope::written_frame(u32 frame) {
    return written_frames_.try_emplace(frame, static_cast<u32>(written_frames_.size())).first->second;
}

void speedscope::write_samples(output& out, const thread& own) {
    out.write(R"("samples":[)");
    number_list::cursor stacks(own.stacks);
    for (size_t at = 0; at < own.stacks.size(); ++at) {
        const auto index = static_cast<u32>(stacks.next());
        std::vector<u32> frames;
        if ((index != 0 || !is_excerpt_) && tree_.is_selected(call_id{index})) {
            for (u32 up = index; up != 0; up = stacks_[up].parent)
                frames.push_back(stacks_[up].frame);
            if (frames.empty())
                frames.push_back(unnamed_frame);
        }
        out.write(at == 0 ? "[" : ",[");
        for (; !frames.empty(); frames.pop_back())
            out.write(fmt::format("{}{}", written_frame(frames.back()), frames.size() > 1 ? "," : ""));
        out.write("]");
    }
    out.write("],\n\"weights\":[");
    number_list::cursor weights(own.weights);
    for (size_t at = 0; at < own.weights.size(); ++at)
        out.write(fmt::format("{}{}", at == 0 ? "" : ",", weights.next()));
    out.write("]");
}

void speedscope::write_events(output& out, const thread& own) {
    out.write(R"("events":[)");
    number_list::cursor stacks(own.stacks);
    number_list::cursor times(own.times);
    std::string_view separator;
    u32 open = 0;
    for (size_t left = own.stacks.size(); left > 0; --left) {
        const double time = times.next();
        const auto write = [&](char type, u32 index) {
            out.write(fmt::format(R"({}{{"type":"{}","at":{},"frame":{}}})", std::exchange(separator, ","),
                                  type, time, written_frame(stacks_[index].frame)));
        };
        auto wanted = static_cast<u32>(stacks.next());
        // What is open for no time at all is no sample.
        if (left > 1 && number_list::cursor(times).next() == time) {
            // It does end the one before.
            if (open != 0) {
                write('C', open);
                open = stacks_[open].parent;
            }
            continue;
        }
        wanted = tree_.is_selected(call_id{wanted}) ? wanted : 0;
        // A parent has a lower index than its children.
        std::vector<u32> entered;
        while (open != wanted)
            if (open > wanted) {
                write('C', open);
                open = stacks_[open].parent;
            } else {
                entered.push_back(std::exchange(wanted, stacks_[wanted].parent));
            }
        for (; !entered.empty(); entered.pop_back())
            write('O', open = entered.back());
    }
    out.write("]");
}

// A thread of which nothing is selected holds its place and its start, and has no name.
void speedscope::write_thread(output& out, const thread& own) {
    bool is_selected = false;
    number_list::cursor stacks(own.stacks);
    for (size_t left = own.stacks.size(); left > 0 && !is_selected; --left) {
        const auto index = static_cast<u32>(stacks.next());
        is_selected = (index != 0 || !(own.is_evented || is_excerpt_)) && tree_.is_selected(call_id{index});
    }
    out.write(fmt::format(R"({{"type":"{}","name":{},"unit":"{}","startValue":{},"endValue":{},)",
                          own.is_evented ? "evented" : "sampled", spelt(is_selected ? own.name : ""),
                          own.weighed_in.name, own.start, own.end));
    const thread nothing;
    if (own.is_evented)
        write_events(out, is_selected ? own : nothing);
    else
        write_samples(out, is_selected ? own : nothing);
    out.write("}");
}

void speedscope::write_frames(output& out) {
    std::vector<script_place> frames(written_frames_.size());
    for (const auto& [index, written] : written_frames_)
        if (index != unnamed_frame)
            frames[written] = frames_[index];
    std::string_view separator;
    for (const script_place& each : frames)
        out.write(fmt::format(R"({}{{"name":{},"file":{},"line":{},"col":{}}})",
                              std::exchange(separator, ",\n"), spelt(tree_.text_of(each.name)),
                              spelt(tree_.text_of(each.file)), each.line,
                              each.column == 0 ? "null" : std::to_string(each.column - 1)));
}

profile speedscope::finish() && {
    const std::string& name = tree_.input_name();
    std::map<event_id, weighing> events;
    double first_start = HUGE_VAL; // in nanoseconds
    for (const thread& own : threads_) {
        if (own.frames_needed > frames_.size())
            fail("{}: profiles[{}] refers to frame {}, but shared.frames has only {}", name,
                 &own - threads_.data(), own.frames_needed - 1, frames_.size());
        if (own.weighed_in.nanoseconds != 0)
            first_start = std::min(first_start, own.start * own.weighed_in.nanoseconds);
        else if (const std::string_view timed = tree_.request().what_needs_times(); !timed.empty())
            fail("{}: {} needs the time of each sample, and the unit of profiles[{}] is {}", name, timed,
                 &own - threads_.data(), own.weighed_in.name);
        weigh(own, events[event_of(own)]);
    }
    std::vector<place> places;
    places.reserve(frames_.size());
    for (const script_place& each : frames_)
        places.push_back(tree_.place_of(each));
    for (const stack& each : std::span(stacks_).subspan(1))
        tree_.add_call(call_id{each.parent}, places[each.frame]);

    output* excerpt = tree_.request().excerpt ? &tree_.request().excerpt->out : nullptr;
    if (excerpt)
        excerpt->write(fmt::format(R"({{"$schema":"https://www.speedscope.app/file-format-schema.json",)"
                                   R"("exporter":"{}","profiles":[)",
                                   excerpt_exporter));
    input facts{.format = "speedscope"};
    for (size_t index = 0; index < threads_.size(); ++index) {
        const thread& own = threads_[index];
        const double scale = own.weighed_in.nanoseconds;
        const slice_key key = key_of(index, facts);
        const u8 decimals = events[key.event].decimals;
        const auto time_of = [&](double value) {
            return scale == 0 ? 0 : whole_amount(std::max(value * scale - first_start, 0.0), name);
        };
        tree_.start_thread(key, 0, static_cast<u64>(scale_of(decimals)));
        const u64 end = own.is_evented ? add_events(own, time_of(own.start), decimals)
                                       : add_samples(own, time_of(own.start), decimals);
        if (scale != 0)
            facts.duration_ns = facts.last_record_ns =
                std::max({facts.last_record_ns, end, time_of(own.end)});
        if (excerpt) {
            excerpt->write(index == 0 ? "\n" : ",\n");
            write_thread(*excerpt, own);
        }
    }
    if (excerpt) {
        excerpt->write("],\n\"shared\":{\"frames\":[");
        write_frames(*excerpt);
        excerpt->write("]}}\n");
    }

    profile built = std::move(tree_).finish(std::move(facts));
    for (const auto& [id, sum] : events) {
        built.events[id].decimals = sum.decimals;
        // Another run may have had another rate, so only weights of 1 are as good as samples.
        built.events[id].period_varies = sum.varies || sum.weight != 1;
    }
    return built;
}

} // namespace opsift::json
