#include "libpp/read/script/script_reader.h"

#include "libpp/read/excerpt/key_selection.h"
#include "libpp/read/excerpt/task_names.h"
#include "libpp/read/printed/header_comments.h"
#include "libpp/read/printed/printed_excerpt.h"
#include "libpp/read/script/address_resolver.h"
#include "libpp/read/script/layout.h"
#include "libpp/read/script/perf_messages.h"
#include "libpp/read/text/chunks.h"

namespace opsift {
namespace {

using namespace script;
using namespace text;

struct unnamed_sample {
    sample_line fields;
    location found;
};

// A sample or a record, for an excerpt.
struct printed_entry {
    std::string lines;
    sample_line fields;
    bool is_wanted = false; // by its own names
};

// What a chunk holds that counts only in the file's order.
struct ordered_part {
    std::vector<std::variant<printed_record, unnamed_sample>> entries;
    std::vector<printed_entry> printed; // for an excerpt, one for each of those
    hash_map<i32, std::string_view> thread_names;
    u64 last_time = 0;
    removed_messages messages;
};

// What the threads share. They use it only where they run one at a time.
struct script_file {
    script_file(const read_request& wanted, const input_stream& source)
        : request(wanted), limit(source), resolver(wanted, limit, read_recorded_host(source.head())) {
        if (wanted.excerpt)
            excerpt.emplace(*wanted.excerpt, resolver.run(), source.head());
    }

    void add(const ordered_part& part) {
        for (size_t at = 0; at < part.entries.size(); ++at) {
            const auto* record = std::get_if<printed_record>(&part.entries[at]);
            std::optional<perf::sample> placed;
            if (const auto* unnamed = std::get_if<unnamed_sample>(&part.entries[at]))
                placed = resolver.add(unnamed->fields, unnamed->found);
            else
                resolver.add(*record);
            if (excerpt)
                add_to(*excerpt, part.printed[at], record, placed);
        }
        if (excerpt)
            for (const std::string_view loss : part.messages.losses)
                excerpt->add_text(fmt::format("{}\n", loss));
        for (const auto& [tid, comm] : part.thread_names)
            thread_names[tid] = comm;
        last_time = std::max(last_time, part.last_time);
        for (const std::string_view loss : part.messages.losses)
            request.messages->warn(fmt::format("warning: {}: samples are missing; perf says {}",
                                               limit.input_name(), quoted(loss)));
    }

    void add_to(printed_excerpt& target, const printed_entry& entry, const printed_record* record,
                const std::optional<perf::sample>& placed) const {
        const sample_line& fields = entry.fields;
        const i32 pid = resolver.process_of(fields);
        if (placed)
            target.add_sample(entry.lines, *placed);
        else if (fields.record.empty())
            target.add_named_sample(entry.lines, pid, fields.true_time(), entry.is_wanted);
        else if (std::holds_alternative<losses>(*record)) // without the thread that happened to run
            target.add_text(fmt::format("{}\n", fields.record));
        else
            target.add_record(entry.lines, *record, pid);
    }

    const read_request& request;
    size_limit limit;
    std::optional<layout> found_layout;
    address_resolver resolver;
    std::optional<printed_excerpt> excerpt;
    std::map<i32, std::string> thread_names;
    u64 last_time = 0;
};

class script_parser : public chunk_parser {
public:
    explicit script_parser(script_file& file)
        : built(file.request, file.limit), file_(file), request_(file.request), table_(built, file.request) {
        if (request_.excerpt)
            selection_.emplace(request_.excerpt->wanted, built.tables().current());
    }

    size_t cut(std::string_view lines) override {
        if (!file_.found_layout)
            file_.found_layout = find_layout(lines);
        layout_ = file_.found_layout.value_or(layout{});
        const size_t whole = whole_samples(lines, layout_.kind);
        return file_.found_layout || whole != 0 ? whole : lines.size();
    }

    commit parse(line_cursor& lines) override {
        state_ = state::between_samples;
        is_scattered_ = false;
        message_filter filtered(lines, in_order_.messages);
        for (std::string_view line; filtered.next(line);) {
            is_scattered_ |= filtered.is_mended();
            if (state_ == state::in_sample && is_plain_frame(line))
                frames_.push_back(line);
            else
                read_line(line);
            if (selection_) [[unlikely]]
                keep_for_excerpt(line);
            if (frames_.size() > deepest_stack)
                throw bad_line(too_deep_reason());
        }
        end_sample();
        return [&file = file_, found = std::exchange(in_order_, {})] { file.add(found); };
    }

    named_builder built;

private:
    enum class state { between_samples, in_sample, past_chain, in_record, in_deferred_chain };

    void read_line(std::string_view line) {
        sample_line fields;
        switch (classify(line, layout_.kind, fields)) {
        case line_kind::comment:
            return;
        case line_kind::trailer:
            if (read_trailer(line))
                return;
            break;
        case line_kind::addition:
            if (state_ == state::between_samples)
                break;
            return;
        case line_kind::blank:
            if (state_ == state::in_sample)
                state_ = state::past_chain;
            return;
        case line_kind::sample:
            start_sample(fields);
            may_be_comment_ = is_plain_comment(line);
            return;
        case line_kind::record:
            end_sample();
            if (fields.record.starts_with(deferred_mark)) {
                start_deferred_chain();
                return;
            }
            in_order_.entries.emplace_back(parse_record(fields.record, fields.time));
            state_ = state::in_record;
            return;
        case line_kind::frame:
            read_frame(line);
            return;
        case line_kind::source:
            if (read_source(line))
                return;
            break;
        case line_kind::indented:
            if (state_ == state::in_record)
                return;
            break;
        case line_kind::unknown:
            break;
        }
        reject(line);
    }

    // After the line has been read. What follows a chain, such as registers and source text, is left out.
    void keep_for_excerpt(std::string_view line) {
        sample_line fields;
        const line_kind kind = classify(line, layout_.kind, fields);
        if (kind == line_kind::comment || kind == line_kind::blank || kind == line_kind::addition)
            return;
        if (state_ == state::in_record && kind == line_kind::record)
            in_order_.printed.push_back({.fields = fields});
        if (state_ == state::in_record)
            in_order_.printed.back().lines.append(line) += '\n';
        else if (state_ == state::in_sample || (state_ == state::past_chain && kind == line_kind::source))
            append_without_registers(sample_lines_, line);
    }

    void add_to_excerpt(place leaf, key_selection& selection) {
        slice_key key = key_of(sample_, built, request_.kept);
        key.image = leaf.image;
        if (const size_t event_at = sample_lines_.find(fmt::format("{}: ", sample_.event));
            sample_.event.starts_with("sched:") && event_at != nowhere)
            blot_out_other_tasks(sample_lines_, event_at + sample_.event.size() + 1, sample_.tid);
        in_order_.printed.push_back(
            {sample_lines_ + (frames_.empty() ? "" : "\n"), sample_, selection.accepts(key)});
        // A sample that has its names is no entry otherwise.
        in_order_.entries.resize(in_order_.printed.size());
    }

    bool is_in_payload() const {
        return state_ == state::in_sample && frames_.empty() && is_tracepoint(sample_.event);
    }

    [[noreturn]] void reject(std::string_view line) const {
        throw bad_line(fmt::format("{} is neither a sample nor a frame{}", quoted(line),
                                   is_in_payload()
                                       ? "; if a tracepoint's text has several lines, leave it out "
                                         "with perf script -F -trace"
                                       : ""));
    }

    void start_sample(const sample_line& fields) {
        end_sample();
        if (const std::string_view timed = request_.what_needs_times(); !timed.empty() && !fields.time)
            throw bad_line(fmt::format(
                "{} needs the time of each sample: add the field with perf script -F +time", timed));
        sample_ = fields;
        may_be_comment_ = false;
        state_ = state::in_sample;
    }

    void start_deferred_chain() {
        if (request_.wants_stacks)
            throw bad_line("the call chains come in two halves; print them without --no-merge-callchains");
        state_ = state::in_deferred_chain;
    }

    bool read_trailer(std::string_view line) {
        // The data address of -F +addr looks the same, but stands above a chain.
        const bool is_above_chain =
            layout_.kind == layout_kind::titled && (state_ != state::in_sample || frames_.empty());
        if (const std::optional<sample_line> title = is_above_chain ? parse_title_line(line) : std::nullopt)
            start_sample(*title);
        else if (state_ == state::in_sample)
            state_ = state::past_chain;
        return state_ != state::between_samples;
    }

    void read_frame(std::string_view line) {
        if (state_ == state::in_deferred_chain)
            return;
        if (state_ != state::in_sample && layout_.kind == layout_kind::bare_chains)
            start_sample({});
        if (state_ != state::in_sample)
            throw bad_line(fmt::format("the frame {} belongs to no sample", quoted(line)));
        // With -F +addr, a call chain follows a location. There, and after free text, a number is not enough.
        const bool is_doubtful =
            sample_.location.empty() ? is_in_payload() && !is_blank(line.front()) : !line.starts_with('\t');
        if (is_doubtful && !ends_in_image(line))
            reject(line);
        frames_.push_back(line);
    }

    // The line becomes part of the location before it.
    bool read_source(std::string_view line) {
        if (state_ == state::in_deferred_chain)
            return true;
        std::string_view& owner = frames_.empty() ? sample_.location : frames_.back();
        // Frames that were pasted can be indented the same way.
        const bool is_like_frames = frames_.empty() ? owner.empty() : owner.starts_with("  ");
        if (state_ == state::in_sample && is_like_frames && is_address(first_word(line))) {
            read_frame(line);
            return true;
        }
        if (owner.empty() || owner.find('\n') != nowhere || (state_ != state::in_sample && !frames_.empty()))
            return false;
        if (is_scattered_)
            owner = in_order_.messages.mended_lines.emplace_front(fmt::format("{}\n{}", owner, line));
        else
            owner = {owner.data(), line.data() + line.size()};
        return true;
    }

    // The frame table takes parts of one text.
    void gather_frames() {
        std::string& text = in_order_.messages.mended_lines.emplace_front();
        for (const std::string_view frame : frames_)
            text.append(frame) += '\n';
        size_t start = 0;
        for (std::string_view& frame : frames_) {
            frame = std::string_view(text).substr(start, frame.size());
            start += frame.size() + 1;
        }
    }

    void end_sample() {
        if (is_scattered_)
            gather_frames();
        // perf starts a line with the comm only above a call chain.
        if ((state_ == state::in_sample || state_ == state::past_chain) &&
            !(may_be_comment_ && frames_.empty()))
            count_sample();
        state_ = state::between_samples;
        sample_.location = {};
        sample_lines_.clear();
        frames_.clear();
    }

    bool is_in_window() const {
        const u64 since = *sample_.time - std::min(*sample_.time, layout_.first_time);
        return sample_.has_true_time() && since >= request_.time->from && since < request_.time->to;
    }

    void count_sample() {
        const cost value{1, sample_.period.value_or(1)};
        // A tracepoint's period is 1, and is not printed.
        if (!sample_.period && !is_tracepoint(sample_.event))
            built.tables().current().events[built.event_named(sample_.event)].has_periods = false;
        if (sample_.has_true_time())
            in_order_.last_time = std::max(in_order_.last_time, *sample_.time);
        // It stands for the frames that the kernel left for later.
        if (frames_.size() > 1 && frames_.back().ends_with(" (cookie) ([unknown])"))
            frames_.pop_back();
        if (sample_.tid != all && !sample_.comm.empty())
            in_order_.thread_names[sample_.tid] = sample_.comm;
        if (request_.time && !is_in_window()) {
            built.tally(built.event_named(sample_.event), value);
            return;
        }
        frame_table::chain stack;
        if (!frames_.empty()) {
            stack = table_.chain_of(frames_);
        } else if (sample_.location.empty()) {
            stack.leaf = table_.place_of({});
        } else if (const std::optional<place> named = table_.place_with_symbol(sample_.location)) {
            stack.leaf = *named;
        } else {
            in_order_.entries.emplace_back(unnamed_sample{sample_, parse_location(sample_.location)});
            if (selection_)
                add_to_excerpt(table_.place_of(parse_location(sample_.location)), *selection_);
            return;
        }
        if (selection_) [[unlikely]]
            add_to_excerpt(stack.leaf, *selection_);
        built.add(key_of(sample_, built, request_.kept), stack.leaf, stack.callers, value,
                  sample_.true_time());
    }

    script_file& file_;
    const read_request& request_;
    frame_table table_;
    layout layout_;

    state state_ = state::between_samples;
    sample_line sample_;
    bool may_be_comment_ = false; // its line starts with "# "
    std::vector<std::string_view> frames_;
    bool is_scattered_ = false; // some line of the chunk was mended, and lies elsewhere

    ordered_part in_order_;
    std::optional<key_selection> selection_; // for an excerpt
    std::string sample_lines_;
};

// A folded stack may have colons and hexadecimal words as well, but it ends in a count.
bool could_be_folded(std::string_view line, const sample_line& fields) {
    if (last_word(line).find_first_not_of("0123456789.") != nowhere)
        return false;
    const bool is_padded = find_padded_address(fields.location) == 0 &&
                           (fields.comm.empty() || !fields.event.empty() || fields.has_numbers());
    const bool has_payload = is_tracepoint(fields.event) && fields.event.find("::") == nowhere;
    return fields.comm.find(';') != nowhere || !(is_padded || has_payload);
}

bool is_certainly_script(std::string_view line) {
    const std::optional<sample_line> fields = parse_sample_line(line);
    if (!fields || !fields->record.empty())
        return fields.has_value();
    if (!fields->time || fields->comm.find(';') != nowhere || fields->location.find(';') != nowhere)
        return false;
    const bool has_more = fields->period || fields->tid != all || fields->cpu != all;
    return !fields->event.empty() ||
           (line.find(';') == nowhere && (has_more || !could_be_folded(line, *fields)));
}

// Hex dumps, symbol tables and lists of commits start with an address too.
bool has_printed_location(std::string_view line, const sample_line& fields) {
    const std::string_view location = fields.location.empty() ? line : fields.location;
    return fields.time || !fields.event.empty() || ends_in_image(location) ||
           find_padded_address(location) == 0;
}

} // namespace

bool is_script(std::string_view head) {
    std::vector<std::string_view> lines = opening_lines(head, is_sample_with_hash);
    if (lines.empty())
        return false;
    // perf's messages come out ahead of its samples, and can be many.
    if (std::ranges::all_of(lines, ends_in_message))
        return true;
    std::erase_if(lines, ends_in_message);
    if (std::ranges::all_of(lines, is_hex_words))
        return false;
    // Without -F sym a frame ends after its address.
    const auto is_frame = [](std::string_view line) { return is_plain_frame(std::string(line) + ' '); };
    if (std::ranges::any_of(lines, is_certainly_script) || is_frame(lines.front()) ||
        (lines.size() > 1 && is_frame(lines[1])))
        return true;
    const layout_kind kind = find_layout(lines.front()).value_or(layout{}).kind;
    sample_line fields;
    const line_kind first = classify(lines.front(), kind, fields);
    return (first == line_kind::sample || first == line_kind::frame) &&
           has_printed_location(lines.front(), fields) && !could_be_folded(lines.front(), fields);
}

profile read_script(input_stream& source, const read_request& request) {
    if (request.data_addresses)
        fail("{}: --data-addresses needs the perf.data of perf record -d, or its raw dump (perf script -D)",
             source.name());
    script_file file(request, source);
    const auto parsers = parse_in_parallel<script_parser>(source, request, file);
    named_builder& built = parsers.front()->built;
    for (const auto& other : std::span(parsers).subspan(1))
        built.absorb(std::move(other->built));

    input facts = read_header_comments(source.head());
    facts.format = "perf script";
    facts.thread_names = std::move(file.thread_names);
    if (file.found_layout && file.found_layout->kind == layout_kind::timed) {
        facts.first_sample_ns = std::min(file.last_time, file.found_layout->first_time);
        facts.last_record_ns = file.last_time;
        facts.duration_ns = facts.last_record_ns - facts.first_sample_ns;
    }
    const std::vector<event> events = file.resolver.events();
    const bool is_comm_app = file.resolver.has_comms();
    std::move(file.resolver).finish(built, facts);
    if (file.excerpt)
        request.excerpt->result = file.excerpt->finish(facts, events, is_comm_app);
    return std::move(built).finish(std::move(facts));
}

} // namespace opsift
