#include "libpp/report/page/strips.h"

#include "libpp/model/cpu_clock.h"
#include "libpp/report/leading_measure.h"
#include "libpp/report/task_names.h"

#include <algorithm>
#include <map>

namespace opsift {
namespace {

constexpr u32 no_strip = ~u32{0};
constexpr size_t most_strips = 12;
// Threads, and else processes, are the strips if those that get one do this much of the work.
constexpr double most_work = 0.8;

struct known_thread {
    i32 tgid = all;
    std::string_view name;
    std::string_view process_name;
    double work = 0;
    bool is_seen = false;
    u32 strip = no_strip;
};

enum class grouping : u8 { threads, processes, programs };

struct thread_group {
    std::string_view name;
    i32 id = all;
    double work = 0;
    std::vector<known_thread*> members = {};
};

class strip_finder {
public:
    explicit strip_finder(const report& built)
        : built_(built), samples_(*built.source), source_(*samples_.inputs.begin()),
          clock_(samples_, samples_.slices), leading_(built.measures[leading_measure(built, true)]) {
        using enum strip_list::knowledge;
        const auto has_slice = [&](auto test) {
            return std::ranges::any_of(samples_.slices, test, &slice::key);
        };
        made_.known =
            !source_.threads.empty() || has_slice([&](const slice_key& key) { return is_wait(key); }) ? states
            : has_slice([&](const slice_key& key) { return clock_.counts(key); }) ? running
                                                                                  : events;
    }

    strip_list run() && {
        list_threads();
        add_strips(choose_groups());
        add_loads();
        for (const profile_class& of : built_.classes)
            made_.of_class.add(threads_.at(of.tid).strip);
        return std::move(made_);
    }

private:
    bool is_wait(const slice_key& key) const {
        return samples_.events[key.event].made_as == time_event::off_cpu &&
               samples_.images[key.image].kind == image_kind::wait;
    }

    // What came before the first sample goes to the first window, as costs do.
    template <class Visit>
    void for_each_spell(const thread_times& thread, Visit visit) const {
        const std::span<const time_span> windows = samples_.spans;
        for (auto [from, to] : thread.spells_running)
            for (auto window = std::ranges::upper_bound(windows, from, {}, &time_span::to);
                 window != windows.end() && from < to; ++window) {
                const u64 end = std::min(to, window->to);
                visit(strip_state::running, static_cast<size_t>(window - windows.begin()),
                      static_cast<double>(end - std::exchange(from, end)));
            }
    }

    template <class Visit>
    void for_each_cell(const slice& part, Visit visit) const {
        const bool is_waiting = is_wait(part.key);
        const bool is_clock = source_.threads.empty() && clock_.counts(part.key);
        if (!is_waiting && !is_clock &&
            (made_.known != strip_list::knowledge::events ||
             samples_.events[part.key.event].name != leading_.counted.name))
            return;
        for (const cell& entry : part.cells) {
            if (entry.when == no<span_id>)
                continue;
            if (!is_waiting)
                visit(strip_state::running, index_of(entry.when),
                      is_clock ? clock_.nanoseconds(part.key, entry.value)
                               : static_cast<double>(leading_.weight(entry.value)));
            else if (const std::string_view state = samples_.strings[samples_.names[entry.offset].name];
                     state != unknown_state)
                visit(state == runnable_state ? strip_state::runnable : strip_state::blocked,
                      index_of(entry.when), static_cast<double>(entry.value.period));
        }
    }

    // Calls visit(thread, state, window, amount). The amount is nanoseconds, unless only events are known.
    template <class Visit>
    void for_each_activity(Visit visit) {
        const auto of = [&](known_thread& thread) {
            return [&](strip_state state, size_t window, double amount) {
                visit(thread, state, window, amount);
            };
        };
        for (const thread_times& times : source_.threads)
            if (const auto thread = threads_.find(times.tid); thread != threads_.end())
                for_each_spell(times, of(thread->second));
        for (const slice& part : samples_.slices)
            if (const auto thread = threads_.find(part.key.tid); thread != threads_.end())
                for_each_cell(part, of(thread->second));
    }

    void list_threads() {
        const task_names names(built_);
        for (const class_id id : built_.classes.ids()) {
            const profile_class& of = built_.classes[id];
            threads_.try_emplace(of.tid, known_thread{of.tgid, names.of(id, of.tid), names.of(id, of.tgid)});
        }
        for_each_activity([](known_thread& thread, strip_state state, size_t, double amount) {
            thread.is_seen = true;
            thread.work += state == strip_state::running ? amount : 0;
        });
    }

    // The busiest first.
    std::vector<thread_group> groups_by(grouping level) {
        std::map<std::pair<i32, std::string_view>, thread_group> groups;
        for (auto& [tid, thread] : threads_) {
            if (!thread.is_seen)
                continue;
            const bool is_alone = level == grouping::threads || thread.tgid == all;
            const i32 id = level == grouping::programs ? all : is_alone ? tid : thread.tgid;
            const std::string_view name = is_alone ? thread.name : thread.process_name;
            thread_group& group =
                groups.try_emplace({id, id == all ? name : ""}, thread_group{name, id}).first->second;
            group.work += thread.work;
            group.members.push_back(&thread);
        }
        std::vector<thread_group> listed;
        listed.reserve(groups.size());
        for (auto& [key, group] : groups)
            listed.push_back(std::move(group));
        std::ranges::stable_sort(listed, std::greater(), &thread_group::work);
        return listed;
    }

    static bool shows_most_work(std::span<const thread_group> groups) {
        double shown = 0;
        double total = 0;
        for (size_t at = 0; at < groups.size(); ++at) {
            shown += at < most_strips ? groups[at].work : 0;
            total += groups[at].work;
        }
        return shown >= most_work * total;
    }

    // One strip for all would say less than a dozen threads and the rest.
    std::vector<thread_group> choose_groups() {
        std::vector<thread_group> groups = groups_by(grouping::threads);
        for (const grouping level : {grouping::processes, grouping::programs})
            if (!shows_most_work(groups))
                if (std::vector<thread_group> wider = groups_by(level); wider.size() > 1)
                    groups = std::move(wider);
        return groups;
    }

    void add_strips(std::vector<thread_group> groups) {
        // The strip of the others is for two at least.
        const size_t own = groups.size() <= most_strips + 1 ? groups.size() : most_strips;
        std::ranges::stable_sort(std::span(groups).first(own), {}, [](const thread_group& group) {
            return std::pair(group.id == all ? all : group.members.front()->tgid, group.id);
        });
        for (size_t at = 0; at < groups.size(); ++at) {
            const thread_group& group = groups[at];
            if (at < own)
                made_.strips.push_back({group.name.empty() ? "all" : std::string(group.name), group.id});
            else if (at == own)
                made_.strips.emplace_back();
            made_.strips.back().threads += group.members.size();
            for (known_thread* member : group.members)
                member->strip = static_cast<u32>(made_.strips.size() - 1);
        }
    }

    void add_loads() {
        for (strip& row : made_.strips)
            row.loads.fill(std::vector<double>(samples_.windows.size()));
        double greatest = 1;
        for_each_activity([&](const known_thread& thread, strip_state state, size_t window, double amount) {
            double& load = made_.strips[thread.strip].loads.at(index_of(state))[window];
            load += amount;
            greatest = std::max(greatest, load);
        });
        for (strip& row : made_.strips)
            for (std::vector<double>& loads : row.loads)
                for (size_t at = 0; at < loads.size(); ++at) {
                    const time_window& span = samples_.windows[at].span;
                    loads[at] /= made_.known == strip_list::knowledge::events
                                     ? greatest
                                     : static_cast<double>(span.to - span.from);
                }
    }

    const report& built_;
    const profile& samples_;
    const input& source_;
    cpu_clock clock_;
    const measure& leading_;
    std::map<i32, known_thread> threads_; // by tid
    strip_list made_;
};

} // namespace

strip_list find_strips(const report& built) {
    if (built.source->windows.size() < 2)
        return {.of_class = id_vector<class_id, u32>(built.classes.size(), no_strip)};
    return strip_finder(built).run();
}

} // namespace opsift
