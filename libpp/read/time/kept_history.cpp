// The bytes are numbers of seven bits a byte, in the order in which encode_history() writes them.
#include "libpp/read/time/kept_history.h"

#include "libutil++/error.h"

#include <algorithm>
#include <array>
#include <map>

namespace opsift {
namespace {

constexpr u64 version = 1;
constexpr std::array facts{&history::has_switch_records, &history::has_traced_switches, &history::has_wakings,
                           &history::is_machine_wide, &history::lacks_threads};

void put(std::string& bytes, std::initializer_list<u64> numbers) {
    for (u64 number : numbers) {
        for (; number >= 0x80; number >>= 7)
            bytes += static_cast<char>(number | 0x80);
        bytes += static_cast<char>(number);
    }
}

u64 of_id(i32 id) {
    return static_cast<u32>(id);
}

class number_reader {
public:
    number_reader(std::string_view bytes, const std::string& name) : bytes_(bytes), name_(name) {}

    u64 next(u64 most = ~u64{0}) {
        u64 number = 0;
        for (unsigned shift = 0; shift < 64 && !bytes_.empty(); shift += 7) {
            const auto byte = static_cast<u8>(bytes_.front());
            bytes_.remove_prefix(1);
            number |= u64{byte & 0x7fU} << shift;
            if (byte < 0x80 && number <= most)
                return number;
            if (byte < 0x80)
                break;
        }
        fail("{}: the history of its threads is damaged, or of a later version", name_);
    }

    i32 id() { return static_cast<i32>(next(~u32{0})); }

    kept_clock clock() {
        next(version);
        kept_clock read;
        read.end = next();
        read.begin = next(read.end);
        read.first_sample = next(read.end);
        return read;
    }

private:
    std::string_view bytes_;
    const std::string& name_;
};

void read_thread(number_reader& in, thread_log& log,
                 const std::function<spot_id(u32 event, i32 tgid, i32 tid)>& spot_of) {
    log.tgid = in.id();
    log.first_time = in.next();
    u64 time = 0;
    for (u64 left = in.next(); left > 0; --left) {
        time += in.next();
        const u64 code = in.next(2 * static_cast<u64>(mark_kind::runs) + 1);
        const auto kind = static_cast<mark_kind>(code / 2);
        const u64 value = kind == mark_kind::woken ? in.next(mark::no_value) : mark::no_value;
        log.marks.emplace_back(time, kind, static_cast<u32>(value), code % 2 != 0);
    }
    std::map<u32, spot_id> spots;
    for (u64 left = in.next(); left > 0; --left) {
        timed_sample taken{time += in.next(), in.next()};
        const auto [known, is_new] = spots.try_emplace(static_cast<u32>(in.next(~u32{0})));
        if (is_new)
            known->second = spot_of(known->first, log.tgid, log.tid);
        taken.at = known->second;
        if (taken.at != no<spot_id>)
            log.samples.push_back(taken);
    }
}

} // namespace

std::string encode_history(const history& kept, bool with_threads) {
    std::string bytes;
    put(bytes, {version, kept.end, kept.begin, kept.first_sample});
    for (const auto fact : facts)
        put(bytes, {kept.*fact ? 1U : 0U});
    put(bytes, {with_threads ? 1U : 0U});
    if (!with_threads)
        return bytes;

    put(bytes, {kept.changes.size()});
    for (const life_change& change : kept.changes)
        put(bytes, {of_id(change.tid), change.time, static_cast<u64>(change.what), of_id(change.tgid),
                    of_id(change.parent_tid)});
    put(bytes, {kept.threads.size()});
    for (const thread_log& log : kept.threads) {
        put(bytes, {of_id(log.tid), of_id(log.tgid), log.first_time, log.marks.size()});
        // Each time is counted from the one before, and wraps around if it is earlier.
        u64 time = 0;
        for (const mark& step : log.marks) {
            put(bytes, {step.time() - time, 2 * static_cast<u64>(step.kind()) + (step.is_traced() ? 1 : 0)});
            if (step.kind() == mark_kind::woken)
                put(bytes, {step.value()});
            time = step.time();
        }
        put(bytes, {log.samples.size()});
        for (const timed_sample& taken : log.samples) {
            put(bytes, {taken.time - time, taken.period, index_of(taken.at)});
            time = taken.time;
        }
    }
    return bytes;
}

kept_clock clock_of(std::string_view bytes, const std::string& input_name) {
    return number_reader(bytes, input_name).clock();
}

void restore_history(std::string_view bytes, history& recorded,
                     const std::function<spot_id(u32 event, i32 tgid, i32 tid)>& spot_of) {
    number_reader in(bytes, recorded.name);
    const kept_clock clock = in.clock();
    recorded.begin = clock.begin;
    recorded.end = clock.end;
    for (const auto fact : facts)
        recorded.*fact = in.next(1) != 0;
    if (in.next(1) == 0)
        return;

    recorded.changes.clear();
    for (u64 left = in.next(); left > 0; --left)
        recorded.changes.push_back(
            {in.id(), in.next(),
             static_cast<life_change::kind>(in.next(static_cast<u64>(life_change::kind::exit))), in.id(),
             in.id()});
    // Only the records have stacks. A thread that is not stored is left without a process, and so has no
    // life.
    std::map<i32, thread_log> threads;
    for (thread_log& log : recorded.threads) {
        std::erase_if(log.marks, [](const mark& step) { return step.kind() != mark_kind::switch_sample; });
        log.tgid = all;
        threads[log.tid] = std::move(log);
    }
    for (u64 left = in.next(); left > 0; --left) {
        const i32 tid = in.id();
        threads[tid].tid = tid;
        read_thread(in, threads[tid], spot_of);
    }
    recorded.threads.clear();
    recorded.threads.reserve(threads.size());
    for (auto& [tid, log] : threads)
        recorded.threads.push_back(std::move(log));
}

} // namespace opsift
