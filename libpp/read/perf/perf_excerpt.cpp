#include "libpp/read/perf/perf_excerpt.h"

#include "libpp/read/common/facts.h"
#include "libpp/read/perf/changes.h"
#include "libpp/read/perf/file_writer.h"

namespace opsift::perf {
namespace {

// It names nothing of any process.
bool is_about_the_recording(record_type type) {
    return type == record_type::lost || type == record_type::lost_samples || type == record_type::throttle ||
           type == record_type::unthrottle || type == record_type::event_type ||
           type == record_type::id_index || type == record_type::cpu_map ||
           type == record_type::event_update || type == record_type::time_conversion ||
           type == record_type::finished_start;
}

bool starts_with_pid(record_type type) {
    return type == record_type::exit || type == record_type::read || type == record_type::namespaces;
}

bool has_pid_in_trailer(record_type type) {
    return type == record_type::task_switch || type == record_type::cpu_switch ||
           type == record_type::deferred_chain;
}

// The ids say which threads were recorded. The names may be those of processes that are not selected.
std::string without_names(const record& thread_map) {
    std::string bytes(thread_map.whole());
    const size_t first = bytes.size() - thread_map.body.size() + 8;
    for (size_t at = first; at + thread_map_entry_size <= bytes.size(); at += thread_map_entry_size)
        bytes.replace(at + 8, thread_map_name_size, thread_map_name_size, '\0');
    return bytes;
}

} // namespace

excerpt_writer::excerpt_writer(const excerpt_request& asked, metadata& facts, recording& run)
    : asked_(asked), facts_(facts), run_(run), selection_(asked, run), samples_(facts.events()),
      records_(asked.scratch + "records") {
    facts.copy_sections_to(sections_);
    // Without its mapping, perf report warns that kernel addresses were hidden.
    selection_.keep_kernel_mapping();
}

// An event of time selects those that it is made from. Wakings go into the history without their stacks.
void excerpt_writer::choose_events() {
    const std::vector<time_event>& named = run_.context().request.timing.demanded;
    for (const event_description& each : facts_.describe().events) {
        event& counted = events_.emplace_back(with_facts(event{each.name, each.count}));
        if (!named.empty() && (counted.is_cpu_time || counted.sums_waits))
            counted.family = name_of(named.front());
    }
    if (history_excerpt::is_needed(facts_))
        history_.emplace(facts_, selection_, !named.empty());
}

void excerpt_writer::add_samples(const record& entry, const decoded_record& decoded) {
    kept_.clear();
    for (const decoded_sample& each : decoded.samples) {
        const sample& taken = each.taken;
        bool is_wanted = selection_.decide(selection_.key_of(taken), events_[taken.event]);
        if (history_) {
            is_wanted = is_wanted || history_->is_of_wanted_wait(taken);
            history_->add_sample(entry, decoded, taken, events_[taken.event].is_cpu_time, is_wanted);
        }
        if (is_wanted)
            kept_.push_back(each);
        if (facts_.events()[each.taken.event].has(field::time) && !is_false_time(each.taken.time))
            times_.add(each.taken.time, is_wanted);
    }
    if (kept_.empty())
        return;
    const sample& taken = kept_.front().taken;
    if (is_deferred(taken.chain))
        cookies_.insert(taken.chain.back());
    records_.add(tag_of(piece_kind::wanted),
                 samples_.write(entry, decoded, kept_, selection_.chain_of(taken)));
}

std::optional<u64> excerpt_writer::tag_by_process(const record& entry, u64 position) {
    const event_table& events = facts_.events();
    const trailer end = events.trailer_of(entry.body);
    const bool has_trailer = end.size != 0 && events[end.event].has(field::tid);
    if (entry.body.size() < std::max(end.size, sizeof(u64)) || !(starts_with_pid(entry.type) || has_trailer))
        return std::nullopt;
    const size_t pid_at = starts_with_pid(entry.type) ? 0 : entry.body.size() - end.size;
    const life_id life = selection_.changes().life_at(load<i32>(entry.body.data() + pid_at, events.order()),
                                                      {events.is_timed() ? end.time : 0, position});
    return tag_of(piece_kind::of_life, index_of(life));
}

void excerpt_writer::add_other(const record& entry, u64 position) {
    if (history_)
        history_->add_other(entry);
    if (entry.type == record_type::thread_map)
        return records_.add(tag_of(piece_kind::wanted), without_names(entry));
    std::optional<u64> tag;
    if (change_size(entry.type) != 0) {
        // The clocks of a backward ring buffer count the other way.
        for (const u64 order : {position, ~position})
            if (const std::optional<size_t> number = selection_.changes().number_at(order))
                tag = tag_of(piece_kind::change, *number);
    } else if (starts_with_pid(entry.type) || has_pid_in_trailer(entry.type)) {
        tag = tag_by_process(entry, position);
    } else if (is_about_the_recording(entry.type) ||
               (entry.type == record_type::finished_round && has_rounds_)) {
        tag = tag_of(piece_kind::wanted);
    }
    if (tag)
        records_.add(*tag, entry.whole());
}

bool excerpt_writer::is_kept(u64 tag, std::string_view bytes, const change_log::needs& needed) {
    const std::endian order = facts_.events().order();
    if (const record entry = record_at(bytes.data(), order); entry.type == record_type::deferred_chain)
        return cookies_.contains(load<u64>(entry.body.data(), order));
    return selection_.keeps(tag, needed);
}

excerpt_facts excerpt_writer::write(const record_inputs& inputs, const input& whole) {
    const std::endian order = facts_.events().order();
    choose_events();
    samples_.learn_formats(sections_.features[feature::tracing_data]);
    // The files of a directory overlap in time.
    has_rounds_ = inputs.parts.size() == 1;
    decode_records(inputs, facts_, run_,
                   [&](const record& entry, u64 position, const decoded_record* decoded) {
                       if (decoded)
                           add_samples(entry, *decoded);
                       else
                           add_other(entry, position);
                   });

    const history_excerpt::result threads = history_ ? history_->finish(whole) : history_excerpt::result();
    const change_log::needs needed = selection_.needed();
    u64 size = 0;
    records_.replay(
        [&](u64 tag, std::string_view bytes) { size += is_kept(tag, bytes, needed) ? bytes.size() : 0; });
    raw_sections kept = sections_for_excerpt(sections_, asked_.images, order);
    if (history_)
        kept.features[kept_history_feature] = threads.bytes;
    const std::string start = file_start(kept, size, order);
    asked_.out.write(start);
    std::string copy;
    records_.replay([&](u64 tag, std::string_view bytes) {
        if (!is_kept(tag, bytes, needed))
            return;
        copy = bytes;
        if (record_at(bytes.data(), order).type == record_type::sample)
            samples_.complete(copy);
        asked_.out.write(copy);
    });
    asked_.out.write(file_end(kept, start.size() + size, order));
    // Branches and tracepoints can hold them anywhere. perf too keeps its files to their owner.
    return {.delay_ns = history_ ? 0 : times_.delay(), // A kept history has the clock.
            .has_kernel_addresses = true,
            .lacks_threads = threads.lacks_threads,
            .side_files = side_files_of(needed, whole.side_files)};
}

} // namespace opsift::perf
