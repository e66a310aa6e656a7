// The one model that every reader fills: interned tables and a flat vector of slices.
// Handles depend on the order of reading, so order anything that is printed by content, never by handle.
#pragma once

#include "libpp/model/image.h"
#include "libpp/model/time.h"
#include "libutil++/ids.h"
#include "libutil++/string_pool.h"

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

enum class string_id : u32 { empty };
enum class input_id : u32 {};
enum class event_id : u32 {};
enum class counter_id : u32 {};
enum class image_id : u32 {};
enum class stack_id : u32 {};

// A tgid, tid or cpu that was not recorded or was merged away. It sorts last. (-1 is a task that is exiting.)
inline constexpr i32 all = 0x7fffffff;

inline std::string id_text(i32 id) {
    return id == all ? "all" : std::to_string(id);
}

struct cost {
    u64 samples = 0;
    u64 period = 0; // the events that those samples stand for

    cost& operator+=(const cost& other) {
        samples += other.samples;
        period += other.period;
        return *this;
    }
    bool is_zero() const { return samples == 0 && period == 0; }
    bool operator==(const cost&) const = default;
};

inline constexpr std::string_view unnamed_event = "samples";

// What an input counted. Which events of a profile add up, and how, is for libpp/arrange/measure.h to say.
struct event {
    std::string name;
    std::optional<u64> count; // the sampling period, if it was fixed
    std::optional<u32> unit_mask;
    bool period_varies = false; // the reader saw two samples with different periods
    std::string unit;           // of the period, if known: "nanoseconds", "bytes"
    bool has_periods = true;    // false if the input left them out, so that each is taken for 1
    bool counts_samples = true; // false if the input has one weight, in which the number of samples is lost
    // Its input counted the same thing at another rate too, so a sum of the two would count it twice.
    bool has_twin = false;
    u8 decimals = 0; // costs are in units of 10^-decimals, as the input had fractional weights
    // It was worked out from the threads' history. Its total is measured, and so is what lies in wait_image.
    std::optional<time_event> made_as;

    // What its reader says of it, so that nothing else has to know how a format spells its names.
    std::string family = name; // what it is called at any rate
    bool is_cpu_time = false;  // it advances only while a thread runs: a clock of the CPU, or its cycles
    bool counts_work = false;  // such as instructions, which are the same on a slow or a busy machine
    bool is_exact = false;     // every occurrence was counted, and is the same in each run of a program
    bool sums_waits = false;   // its periods are waits, as perf record --off-cpu writes them
};

// The family of an event that has several unit masks.
inline std::string with_unit_mask(std::string_view event, u32 mask) {
    return std::string(event) + " (unit mask " + std::to_string(mask) + ')';
}

// How a hardware counter was programmed, in inputs that record it.
struct counter {
    std::string cpu_name;  // "AMD64 generic"
    std::string cpu_model; // "x86-64/generic", which is also the folder of its event tables
    double mhz = 0;
    u32 event_code = 0;
    u32 unit_mask = 0;
    u32 count = 0;

    bool operator==(const counter&) const = default;
};

enum class stack_method : u8 {
    unknown, // or none were recorded, or read
    frame_pointers,
    stack_copy, // we unwind it, as for perf record --call-graph dwarf
    printed,    // perf has done either
};

// How an event's stacks were found, by which to judge whether they are whole.
struct stack_facts {
    stack_method method = stack_method::unknown;
    u32 limit = 127; // the bytes of a copy; else the frames that the kernel follows
    // The copies that were unwound; those that ended before their stack did; and those that led to code which
    // could not be unwound.
    u64 unwound = 0;
    u64 cut = 0;
    u64 stuck = 0;
};

// What an input says of one of its events, before any filter.
struct event_facts {
    std::string name;
    std::string rate; // "4000 Hz", "period 250000"; empty if unknown
    u64 samples = 0;
    u64 lost = 0;
    std::string family; // as of an event
    stack_facts stacks;
};

// One thing that was read. Whatever it does not record is empty or 0.
struct input {
    std::string name;    // as the user gave it
    std::string format;  // "perf.data"
    std::string archive; // the archive that it lies in, if any
    std::string command;
    std::string cpu;     // the model's name
    std::string machine; // as by uname -m
    u64 duration_ns = 0;
    std::vector<event_facts> events;
    std::map<i32, std::string> thread_names; // the last name of each tid
    // False if the samples come without the stack they were taken on, even one of a single frame.
    bool has_stacks = true;
    bool has_branches = false; // and the request wants them
    // Recorded paths of files that gave names while reading, such as JIT maps: an archive needs them.
    std::vector<std::string> side_files;
    // Where those of them were found that do not lie at that path, such as a container's.
    std::map<std::string, std::string> side_file_sources;

    u64 first_sample_ns = 0; // these two by its own clock
    u64 last_record_ns = 0;
    // These two only if the request follows threads.
    wait_level waits = wait_level::none;
    std::vector<thread_times> threads; // by tid and then by time; none without switches

    // What came before the first sample belongs to a window that starts there.
    u64 duration_within(const time_window& window) const {
        const u64 after = std::min(duration_ns, last_record_ns - std::min(last_record_ns, first_sample_ns));
        return std::min(after, window.to) - std::min(after, window.from) +
               (window.from == 0 ? duration_ns - after : 0);
    }
};

// A place in an image that the input itself names. Places with one name and `start` are one symbol.
struct named_place {
    u64 address = 0;
    u64 start = 0;                     // of the symbol; 0 unless it tells two of one name apart
    string_id name = string_id::empty; // empty for (no symbols); may be mangled
    string_id file = string_id::empty;
    u64 line = 0;

    bool operator==(const named_place&) const = default;
};

// A stack is its innermost frame and the stack that called it. A parent comes before its children.
struct frame {
    u64 offset = 0;
    image_id image{};
    stack_id parent = no<stack_id>;
    // The offset is just after a call. It is stored as recorded, and named as the byte before it.
    bool is_return_address = false;
};

struct cell {
    u64 offset = 0; // in the slice's image
    cost value;
    stack_id callers = no<stack_id>;
    span_id when = no<span_id>; // only if the request keeps times
};

struct slice_key {
    input_id input{};
    event_id event{};
    i32 tgid = all;
    i32 tid = all;
    i32 cpu = all;
    string_id comm = no<string_id>; // the thread's name at the time
    image_id app{};                 // the program that was running; only its name matters
    image_id image{};
    u32 window = 0; // in profile::windows, if there are any

    auto operator<=>(const slice_key&) const = default;
};

// Keys may repeat among slices, and places among the cells of one: everything adds up.
struct slice {
    slice_key key;
    counter_id counter = no<counter_id>;
    std::vector<cell> cells;
};

// All but calls come from branch records, and only if the request wants those.
enum class edge_kind : u8 {
    call, // it was counted on its own, without the stack that it was made on
    branch,
    mispredicted_branch,
    run, // the code from a branch's target to the next branch ran straight through
};

// It adds to no self cost.
struct edge {
    u64 from = 0;
    u64 to = 0;
    cost value;
};

struct edge_slice {
    slice_key key; // its image is where the edges end
    counter_id counter = no<counter_id>;
    image_id from_image{};
    std::vector<edge> edges;
    edge_kind kind = edge_kind::call;
};

struct profile {
    id_vector<input_id, input> inputs;
    id_vector<event_id, event> events;
    id_vector<counter_id, counter> counters;
    id_vector<image_id, image> images;
    id_vector<string_id, std::string_view> strings; // each followed by a NUL
    std::vector<named_place> names;
    id_vector<stack_id, frame> stacks;
    id_vector<span_id, time_span> spans;
    std::vector<timeline_window> windows;
    std::vector<slice> slices;
    std::vector<edge_slice> edges;
    string_pool string_bytes;

    bool is_empty() const { return slices.empty() && edges.empty(); }
};

// Of the slices and the edges. The profile may be const.
template <class Profile, class Visit>
void for_each_key(Profile& samples, Visit visit) {
    for (auto& part : samples.slices)
        visit(part.key);
    for (auto& part : samples.edges)
        visit(part.key);
}

// A set of the fields of slice_key by which samples can be kept apart, besides the event.
struct axes {
    bool tgid = false;
    bool tid = false;
    bool cpu = false;
    bool comm = false;
    bool input = false;
};

// `key` without the fields that are not among `kept`.
inline slice_key keep_only(slice_key key, axes kept) {
    key.tgid = kept.tgid ? key.tgid : all;
    key.tid = kept.tid ? key.tid : all;
    key.cpu = kept.cpu ? key.cpu : all;
    key.comm = kept.comm ? key.comm : no<string_id>;
    key.input = kept.input ? key.input : input_id{};
    return key;
}

} // namespace opsift
