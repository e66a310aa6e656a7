#include "libpp/read/readers.h"

#include "libpp/read/atp/atp_reader.h"
#include "libpp/read/callgrind/callgrind_reader.h"
#include "libpp/read/common/facts.h"
#include "libpp/read/dump/dump_reader.h"
#include "libpp/read/folded/folded_reader.h"
#include "libpp/read/jfr/jfr_reader.h"
#include "libpp/read/json/json_reader.h"
#include "libpp/read/ordered_sum.h"
#include "libpp/read/perf/perf_reader.h"
#include "libpp/read/pprof/pprof_reader.h"
#include "libpp/read/script/script_reader.h"
#include "libpp/read/session/session_reader.h"
#include "libpp/read/text/lines.h"
#include "libpp/read/whole_input.h"
#include "libutil++/error.h"
#include "libutil++/files/decompress.h"
#include "libutil++/files/file_status.h"
#include "libutil++/files/input_stream.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <atomic>
#include <map>

namespace opsift {
namespace {

struct input_format {
    std::string_view name;
    bool (*matches)(std::string_view head);
    profile (*read)(input_stream&, const read_request&);
    bool has_times = false;
    bool has_data_addresses = false;
    bool has_printed_stacks = false;
    bool has_switches = false;
    // For a report without addresses and lines, if those would be most of the work.
    profile (*read_functions)(input_stream&, const read_request&) = nullptr;
};

// In the order in which they are tried: the loosest comes last.
constexpr input_format input_formats[] = {
    {"perf.data", is_perf_data, read_perf_data, true, true, false, true},
    {"JFR recordings", is_jfr, read_jfr, true},
    {".cpuprofile and speedscope files", is_json, read_json, true},
    {"pprof", is_pprof, read_pprof},
    {"AMD API traces (.atp, .st)", is_atp, read_atp, true},
    {.name = "callgrind and cachegrind files",
     .matches = is_callgrind,
     .read = read_callgrind,
     .read_functions = read_callgrind_functions},
    {"perf script -D and perf report -D dumps", is_dump, read_dump, true, true, true},
    {"perf script text", is_script, read_script, true, true, true},
    {"folded stacks", is_folded, read_folded},
};

using namespace std::literals;

// Kinds of file that are often given in place of a profile, told by marks that no profile has.
struct foreign_kind {
    std::string_view magic;
    std::string_view description;
    size_t offset = 0;
};

constexpr std::string_view of_cprofile = "it is from Python's cProfile, which is not read; convert it to "
                                         "callgrind's format, as with pyprof2calltree";
constexpr std::string_view of_gperftools =
    "it is from gperftools, which is not read; convert it with go tool pprof -proto PROGRAM FILE";

constexpr foreign_kind foreign_kinds[] = {
    {"1AY&SY", "it is compressed with bzip2; unpack it, or use gzip, xz or zstd", 4},
    {"\x04\x22\x4d\x18", "it is compressed with lz4; unpack it, or use gzip, xz or zstd"},
    {"\x02\x21\x4c\x18", "it is compressed with lz4; unpack it, or use gzip, xz or zstd"},
    {"LZIP\1", "it is compressed with lzip; unpack it, or use gzip, xz or zstd"},
    {"\x89LZO\0"sv, "it is compressed with lzop; unpack it, or use gzip, xz or zstd"},
    {"\x5d\0\0"sv, "it is compressed with lzma; unpack it, or use gzip, xz or zstd"},
    {"\x1f\x9d", "it is packed with compress; unpack it, or use gzip, xz or zstd"},
    {"ustar\00000"sv, "it is a tar archive; unpack it, and name the profile that it holds", 257},
    {"ustar  \0"sv, "it is a tar archive; unpack it, and name the profile that it holds", 257},
    {"PK\3\4", "it is a zip archive; unpack it, and name the profile that it holds"},
    {"7z\xbc\xaf\x27\x1c", "it is a 7z archive; unpack it, and name the profile that it holds"},
    {"Rar!\x1a\7", "it is a rar archive; unpack it, and name the profile that it holds"},
    {"\177ELF", "not a profile, but an ELF file, such as a program or a core dump"},
    {"gmon\1\0"sv, "it is a gmon.out, which gprof reads"},
    // A dictionary of triples, as marshal writes it with and without references.
    {"\xfb\xa9\3", of_cprofile},
    {"\xfb)\3", of_cprofile},
    {"{\xa9\3", of_cprofile},
    {"{)\3", of_cprofile},
    {"{(\3\0\0\0"sv, of_cprofile},
    // The words 0, 3 and 0, of 64 or 32 bits.
    {"\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"sv, of_gperftools},
    {"\0\0\0\0\3\0\0\0\0\0\0\0"sv, of_gperftools},
    {"heap profile: ", of_gperftools},
    {"v8-version,", "it is a log of node --prof, which is not read; record with node --cpu-prof"},
    {"\xff\xfe", "the text is in UTF-16; save it as UTF-8"},
    {"\xfe\xff", "the text is in UTF-16; save it as UTF-8"},
};

// What such a file is, and what would help; empty if it is of none of those kinds.
std::string_view describe_foreign_file(std::string_view head) {
    for (const foreign_kind& kind : foreign_kinds)
        if (head.size() > kind.offset && head.substr(kind.offset).starts_with(kind.magic))
            return kind.description;
    return decompressor::open(head, {}) ? "it is compressed twice; unpack it once" : "";
}

bool is_text(std::string_view head) {
    return head.find('\0') == std::string_view::npos;
}

const input_format* format_of(input_stream& source) {
    // Text is told by whole lines, which may be long or come after many comments. JSON may be one line.
    constexpr size_t longest_head = size_t{128} << 20;
    std::string_view head = source.head();
    if (!describe_foreign_file(head).empty())
        return nullptr;
    for (bool has_more = true; has_more && head.size() < longest_head && is_text(head) && !is_json(head) &&
                               text::first_content_line(head.substr(0, head.rfind('\n') + 1)) == 0;) {
        has_more = source.widen_head();
        head = source.head();
    }
    const auto* found =
        std::ranges::find_if(input_formats, [&](const input_format& next) { return next.matches(head); });
    return found == std::end(input_formats) ? nullptr : found;
}

void check_request(const input_format& format, const std::string& name, const read_request& request) {
    if (const std::string_view timed = request.what_needs_times(); !timed.empty() && !format.has_times)
        fail("{}: {} needs the time of each sample, which {} do not have", name, timed, format.name);
    if (request.data_addresses && !format.has_data_addresses)
        fail("{}: --data-addresses needs a recording made with perf record -d; {} have none", name,
             format.name);
}

[[noreturn]] void refuse_unknown_format(const input_stream& source) {
    const std::string_view head = source.head();
    std::string where = source.name();
    if (const std::string_view kind = describe_foreign_file(head); !kind.empty())
        fail("{}: {}", where, kind);
    if (is_text(head)) {
        text::check_line_endings(where, head);
        const u64 line = text::first_content_line(head);
        if (line == 0)
            fail("{}: the file {}, so it has no samples", where,
                 trim(without_bom(head)).empty() ? "is empty" : "holds only comments");
        where += fmt::format(":{}", line);
    }
    std::string known = "OProfile sessions and archives";
    for (const input_format& next : input_formats)
        known += ", " + std::string(next.name);
    fail("{}: not a profile of a known format\nThese are read: {}.", where, known);
}

profile read_file_of_any_format(const std::string& path, const read_request& request, granularity finest) {
    if (path != "-" && is_directory(path))
        return read_perf_directory(path, request);
    input_stream source(path);
    const input_format* format = format_of(source);
    if (format == nullptr)
        refuse_unknown_format(source);
    check_request(*format, source.name(), request);
    // The others may have an event of their own by the name of one of time.
    read_request suited = request;
    if (!format->has_switches)
        suited.timing = {.keeps_times = request.timing.keeps_times,
                         .allows_untimed = request.timing.allows_untimed};
    const bool is_coarse = finest != granularity::address && format->read_functions != nullptr;
    profile samples = (is_coarse ? format->read_functions : format->read)(source, suited);
    if (format->has_printed_stacks && !samples.stacks.empty())
        for (event_facts& facts : samples.inputs.begin()->events)
            facts.stacks.method = stack_method::printed;
    return samples;
}

profile read_session_at(const found_input& place, const selector& wanted, const read_request& request) {
    check_request({.name = "OProfile sessions"}, place.name, request);
    if (place.session.empty())
        return read_session(place.path, wanted, request);
    profile_spec spec = wanted.spec();
    spec.sessions = {place.session};
    return read_session(place.path, selector(spec, wanted.files()), request);
}

struct selection {
    profile samples;
    std::string why_empty; // if nothing was selected
};

// Of the events of one input that are left after the selection.
void mark_twins(profile& samples) {
    if (samples.events.size() < 2)
        return;
    id_vector<event_id, u8> is_used(samples.events.size());
    for_each_key(samples, [&](const slice_key& key) { is_used[key.event] = 1; });
    std::map<std::pair<std::string, std::optional<u32>>, event_id> firsts;
    for (const event_id id : samples.events.ids()) {
        event& next = samples.events[id];
        if (is_used[id] == 0)
            continue;
        const auto [first, is_new] = firsts.try_emplace({next.family, next.unit_mask}, id);
        if (!is_new)
            samples.events[first->second].has_twin = next.has_twin = true;
    }
}

void demand_time_events(const profile_spec& spec, time_request& timing) {
    for (const std::string& name : spec.events)
        if (const std::optional<time_event> named = time_event_named(name))
            timing.demanded.push_back(*named);
    timing.wants_recorded = spec.events.empty() || timing.demanded.size() < spec.events.size();
    timing.tids = spec.tids;
    timing.tgids = spec.tgids;
}

void check_time_events(const profile& samples, const time_request& timing) {
    const input& source = *samples.inputs.begin();
    for (const time_event named : timing.demanded)
        if (std::ranges::count(samples.events, name_of(named), &event::family) == 0 &&
            std::ranges::count(source.events, name_of(named), &event_facts::family) == 0)
            fail("{}: event:{} needs the switches between threads, which are read only from perf.data.\n"
                 "Record them with {}",
                 source.name, name_of(named), recipe_for(wait_level::switches));
}

// What was stored of an event of time, as in a pprof file, is still one. Other profilers sample a "wall" or
// an "off-cpu" of their own, which has no states.
void recognize_time_events(profile& samples) {
    const bool has_states = std::ranges::count(samples.images, image_kind::wait, &image::kind) != 0;
    for (event& counted : samples.events) {
        const std::optional<time_event> named = time_event_named(counted.name);
        if (named && counted.unit == "nanoseconds" &&
            (has_states || (*named > time_event::wall && counted.counts_samples))) {
            counted.made_as = named;
            counted.period_varies = true;
        }
    }
}

// Its records may be those of some threads only, or lack some of their samples.
bool has_doubtful_history(const std::optional<whole_input>& whole) {
    return whole && !whole->filters.empty() && !whole->length_ns;
}

selection read_and_select(const found_input& place, const selector& wanted, read_request request,
                          granularity finest) {
    const axes separated = request.kept;
    const axes filtered = wanted.filtered_axes();
    request.kept = {separated.tgid || filtered.tgid, separated.tid || filtered.tid,
                    separated.cpu || filtered.cpu, separated.comm || filtered.comm};
    request.archive = place.archive;
    request.input_times = times_of(place.path == "-"          ? "/dev/stdin"
                                   : is_directory(place.path) ? place.path + "/data"
                                                              : place.path);
    request.symbols = &wanted.files();
    request.named_events = wanted.spec().events;
    demand_time_events(wanted.spec(), request.timing);
    const std::optional<whole_input> whole = find_whole(place);
    if (whole && request.time)
        request.time = window_in_excerpt(*request.time, *whole);
    if (has_doubtful_history(whole))
        request.timing.offered.clear();
    selection result{place.is_session ? read_session_at(place, wanted, request)
                                      : read_file_of_any_format(place.path, request, finest)};
    profile& samples = result.samples;
    samples.inputs.begin()->name = place.name;
    if (has_doubtful_history(whole) && request.timing.follows_threads() &&
        samples.inputs.begin()->waits != wait_level::none)
        fail("{}: this archive holds part of a recording, without the history of its threads; archive the "
             "recording again",
             place.name);
    if (whole)
        restore(*whole, samples);
    for (event_facts& facts : samples.inputs.begin()->events)
        facts.family = event_family(facts.name);
    check_time_events(samples, request.timing);
    const bool lists_threads = request.timing.lists_threads && !samples.inputs.begin()->threads.empty();
    if (!place.is_session && !lists_threads &&
        std::ranges::all_of(samples.slices, [](const slice& part) { return part.cells.empty(); })) {
        const std::string name = place.path == "-" ? "standard input" : place.path;
        if (!request.time)
            fail("{}: there are no samples in it", name);
        return {{.inputs = samples.inputs}, on_one_line(name) + ": there are no samples in that time window"};
    }

    if (!wanted.apply(samples, request.timing.offered, lists_threads))
        result.why_empty = fmt::format(
            "no sample files found: profile specification too strict ?\n{} holds:{}", on_one_line(place.name),
            wanted.describe_choices(std::exchange(samples, {.inputs = samples.inputs})));
    mark_twins(samples);
    recognize_time_events(samples);
    if (!place.is_session)
        for (slice& part : samples.slices)
            part.key = keep_only(part.key, separated);
    return result;
}

} // namespace

bool names_a_profile(const std::string& word, bool is_lenient) {
    if (is_directory(word))
        return is_profile_folder(word);
    // A pipe cannot be looked at without being used up.
    if (word == "-" || !is_regular_file(word))
        return word == "-" || exists(word);
    if (word == kallsyms_image)
        return false;
    try {
        input_stream source(word);
        return !source.head().starts_with("\177ELF") && (is_lenient || format_of(source) != nullptr);
    } catch (const error&) {
        return is_lenient;
    }
}

profile read_inputs(std::span<const found_input> places, const selector& wanted, const read_request& request,
                    const sum_options& summing) {
    if (places.size() == 1) {
        selection only = read_and_select(places.front(), wanted, request, summing.finest);
        if (!only.why_empty.empty() || (only.samples.is_empty() && !request.timing.lists_threads))
            throw nothing_selected(only.why_empty);
        return std::move(only.samples);
    }

    // Many inputs get a thread each; a few get all threads, one after the other.
    const bool is_side_by_side = places.size() >= size_t{2} * request.pool.count;
    diagnostics passing([&](const message& next) { request.messages->add(next); },
                        [](std::string_view, u64, u64) {});
    read_request each = request;
    if (is_side_by_side) {
        each.pool = workers{1};
        each.messages = &passing; // without their progress, which would flicker
    }
    coarsener merging(summing.finest, summing.files);
    std::atomic<size_t> done = 0;
    std::string why_empty;
    const auto read_one = [&](size_t index) {
        selection next = read_and_select(places[index], wanted, each, summing.finest);
        if (index + 1 == places.size())
            why_empty = std::move(next.why_empty);
        for_each_key(next.samples, [&](slice_key& key) { key = keep_only(key, summing.kept); });
        if (!request.kept.tid && !request.kept.tgid)
            next.samples.inputs.begin()->thread_names.clear();
        merging.apply(next.samples);
        if (is_side_by_side)
            request.messages->progress("Reading the inputs", ++done, places.size());
        return std::move(next.samples);
    };
    profile sum = sum_in_order(is_side_by_side ? request.pool : workers{1}, places.size(), request, read_one);
    const auto lists_threads = [&](const input& source) {
        return request.timing.lists_threads && !source.threads.empty();
    };
    if (sum.is_empty() && std::ranges::none_of(sum.inputs, lists_threads))
        throw nothing_selected(why_empty);
    return sum;
}

} // namespace opsift
