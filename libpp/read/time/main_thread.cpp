#include "libpp/read/time/main_thread.h"

#include "libutil++/error.h"

#include <algorithm>

namespace opsift {
namespace {

// Of the threads that pass, one that leads its process if there is any, and of those the earliest.
template <class Passes>
const life* first_of(std::span<const life> lives, Passes passes) {
    const auto rank = [](const life& each) { return std::pair(each.tid != each.tgid, each.begin); };
    const life* first = nullptr;
    for (const life& each : lives)
        if (passes(each) && (first == nullptr || rank(each) < rank(*first)))
            first = &each;
    return first;
}

// Among all that a machine runs, the command that perf was given is the first to exec without a fork.
std::optional<i32> recorded_command(const history& recorded, std::span<const life> lives) {
    const life_change* first = nullptr;
    for (const life_change& change : recorded.changes) {
        const auto own = std::ranges::lower_bound(lives, change.tid, {}, &life::tid);
        if (change.what == life_change::kind::exec && own != lives.end() && own->tid == change.tid &&
            !own->parent_tid && (first == nullptr || change.time < first->time))
            first = &change;
    }
    return first ? std::optional(first->tgid) : std::nullopt;
}

i32 first_process(const history& recorded, std::span<const life> lives) {
    const auto first_record = [&](const life& each) {
        const auto log = std::ranges::lower_bound(recorded.threads, each.tid, {}, &thread_log::tid);
        return std::pair(each.parent_tid.has_value(), log->first_time);
    };
    return std::ranges::min_element(lives, {}, first_record)->tgid;
}

} // namespace

const life* main_thread(const history& recorded, std::span<const life> lives, const read_request& request) {
    const std::vector<i32>& tids = request.timing.tids;
    const std::vector<i32>& tgids = request.timing.tgids;
    const bool is_demanded = std::ranges::count(request.timing.demanded, time_event::critical_path) != 0;
    if (!tids.empty() || !tgids.empty()) {
        const bool is_one = tids.size() == 1 || (tids.empty() && tgids.size() == 1);
        const life* named = first_of(lives, [&](const life& each) {
            return is_one && (tids.empty() || each.tid == tids.front()) &&
                   (tgids.empty() || std::ranges::count(tgids, each.tgid) != 0);
        });
        if (is_demanded && !is_one)
            fail("a critical path is that of one thread, so tid: or tgid: must name just one");
        if (is_demanded && named == nullptr)
            fail("{} has no {} {}; --threads lists those that it has", recorded.name,
                 tids.empty() ? "process" : "thread", tids.empty() ? tgids.front() : tids.front());
        return named;
    }
    if (lives.empty())
        return nullptr;

    const std::optional<i32> command =
        recorded.is_machine_wide ? recorded_command(recorded, lives) : std::nullopt;
    const i32 tgid = command ? *command : first_process(recorded, lives);
    const life* first = first_of(lives, [&](const life& each) { return each.tgid == tgid; });
    if (is_demanded && recorded.is_machine_wide)
        request.messages->tell(format_message(
            "note: This is the critical path of thread {} ({}); tid: or tgid: chooses another.", first->tid,
            recorded.identify(first->tgid, first->tid, first->end).name));
    return first;
}

} // namespace opsift
