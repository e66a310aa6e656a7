// The first look at a profile: what was recorded, how far to trust it, and the top of each kind of report.
#pragma once

#include "libpp/report/overview/doubts.h"
#include "libpp/report/overview/waits.h"
#include "libpp/report/query.h"
#include "libpp/report/ratio.h"

#include <functional>

namespace opsift {

// In the order in which they are shown, but that waits come first.
enum class list_kind : u8 { programs, processes, threads, self, inclusive, paths, lines, waits };

// As CSV and JSON have them.
inline constexpr std::array<std::string_view, 8> list_names = {"programs",  "processes", "threads", "self",
                                                               "inclusive", "paths",     "lines",   "waits"};

// A function of the overview, which has far fewer than the profile.
struct top_function {
    std::string name;       // as --demangle asks
    std::string short_name; // compact unless --demangle was given
    std::string image;
    bool is_own = false; // see symbol_roles
};

// What does not apply to its list is empty.
struct top_entry {
    cost value;
    double percent = 0;
    std::string name; // of a program, process or thread; the state of a wait
    i32 id = all;
    std::vector<u32> functions; // one, or those of a path from the outermost; none for a wait without a stack
    bool has_callers = false;   // a path does not start where its stacks do
    std::string file;
    u32 line = 0;
    std::optional<std::string> text; // of that line; the driver fills it in
};

struct top_list {
    list_kind kind{};
    size_t count = 0;               // of all the programs, processes or threads
    std::vector<top_entry> entries; // one at least, the heaviest first
};

struct named_ratio {
    std::string name;     // "instructions/cycles", after the kind of core if there are several
    std::string meaning;  // "instructions per cycle"
    bool is_rate = false; // it reads best as a percentage
    ratio_estimate estimate;
};

struct next_command {
    std::string purpose;
    std::string command; // for a shell
};

// It owns all that it has.
struct overview {
    std::vector<std::string> inputs;
    std::string command; // that was recorded, if all inputs say the same
    u64 duration_ns = 0;
    measure leading; // the event that all shares are of
    cost total;
    std::vector<std::string> other_events;
    std::string selection; // see describe_selection()
    std::optional<double> busy_cpus;
    std::optional<waiting> waited;       // if that is much; the shares in the list of waits are of its event
    std::optional<wait_level> to_record; // what would tell more of the waiting
    std::vector<named_ratio> ratios;
    trust judged;
    bool has_callers = false;

    std::vector<top_function> functions;
    std::vector<top_list> lists;
    std::optional<u32>
        own_function; // the costliest outside the system's libraries, with what it calls in them
    std::vector<next_command> next; // the driver fills them in

    const top_list* list(list_kind kind) const {
        const auto found = std::ranges::find(lists, kind, &top_list::kind);
        return found == lists.end() ? nullptr : &*found;
    }
};

struct overview_query {
    query asked; // only its filters on stacks, its weight, its demangling and its pool count
    std::vector<std::string> filters; // as of a report
    time_window within;               // of --time
    bool compacts_names = true;
    bool is_time_offered = false; // its events were not asked for, and are there to find the waits
    std::function<void(const report&)> on_symbols = {}; // sees the report from which functions are taken
};

// `named` needs its addresses, stacks, threads and processes.
overview build_overview(const named_profile& named, const overview_query& wanted);

} // namespace opsift
