// The threads turn text into records; those go, in the file's order, through the same model of processes
// as the records of a perf.data.
#include "libpp/read/dump/dump_reader.h"

#include "libpp/read/dump/dump_events.h"
#include "libpp/read/dump/dump_excerpt.h"
#include "libpp/read/dump/dumped_records.h"
#include "libpp/read/printed/header_comments.h"
#include "libpp/read/recording/deferred_chains.h"
#include "libpp/read/recording/group_reads.h"
#include "libpp/read/text/chunks.h"

#include <algorithm>
#include <type_traits>

namespace opsift {
namespace {

using namespace dump;

std::string_view bytes_of(std::span<const u64> words) {
    return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

// perf lists the kernel's part of the chain, the last call's target, and then the call sites.
std::span<const u64> call_sites_in(std::span<const u64> listed, perf::cpu_mode mode) {
    const auto marker = std::ranges::find(listed, perf::user_marker);
    const size_t skipped = (marker - listed.begin()) + (mode == perf::cpu_mode::kernel ? 1 : 2);
    return listed.subspan(std::min(skipped, listed.size()));
}

// What the threads share. They use it only where they run one at a time.
class dump_file {
public:
    dump_file(const read_request& request, const input_stream& source)
        : request_(request), facts_(script::read_header_comments(source.head())),
          run_(request, size_limit(source)) {
        facts_.name = source.name();
        facts_.format = "perf dump";
        run_.expect_host(script::read_recorded_host(source.head()));
        run_.expect_machine(facts_.machine);
        if (request.excerpt)
            excerpt_.emplace(*request.excerpt, run_, source.head());
    }

    const read_request& request() const { return request_; }

    void add(const dumped_chunk& chunk) {
        run_.add_time(chunk.times.least);
        run_.add_time(chunk.times.most);
        for (size_t at = 0; at < chunk.records.size(); ++at) {
            const dumped_record& record = chunk.records[at];
            ++clock_.position;
            std::visit([&](const auto& one) { this->add(one, chunk); }, record);
            if (excerpt_)
                excerpt_->add(record, chunk.first_lines[at], chunk);
        }
    }

    profile finish() && {
        deferred_.finish(run_.counter(0));
        perf::description described = std::move(events_).describe(std::move(facts_), *request_.messages);
        const std::vector<perf::event_description> events = described.events;
        profile whole = std::move(run_).finish(std::move(described));
        if (excerpt_)
            excerpt_->finish(events, *whole.inputs.begin());
        return whole;
    }

private:
    void add(const script::printed_record& record, const dumped_chunk& /*chunk*/) {
        std::visit([&](const auto& one) { this->apply(one); }, record);
    }
    void add(const dumped_loss& loss, const dumped_chunk& /*chunk*/) {
        events_.losses.add_of_buffer(loss.id, loss.lost.records);
        events_.losses.add_of_counter(loss.id, loss.lost.samples);
    }
    void add(closing_name closing, const dumped_chunk& /*chunk*/) { events_.add_closing_name(closing.event); }
    void add(closing_count closing, const dumped_chunk& /*chunk*/) {
        events_.add_closing_count(closing.samples);
    }
    // Only with --overwrite does perf describe the start after the samples.
    void add(milestone reached, const dumped_chunk& /*chunk*/) {
        is_overwritten_ |= reached == milestone::end_of_start_up && has_seen_round_;
        has_seen_round_ |= reached == milestone::end_of_round;
    }

    void add(const dumped_half& half, const dumped_chunk& chunk) {
        // perf has put the records in order, so no sample comes long after its half.
        const u64 block = clock_.position;
        const std::span<const u64> addresses = half.chain.of(chunk.words);
        deferred_.add_user_half(half.cookie, {addresses.begin(), addresses.end()}, block);
        deferred_.settle(block, run_.counter(0));

        if (const auto waited = unnamed_by_cookie_.extract(half.cookie))
            for (size_t at = 0; at < std::min(waited.mapped().size(), half.lines.size); ++at)
                events_.name_late(waited.mapped()[at], half.lines.of(chunk.lines)[at].event);
    }

    void add(const dumped_sample& dumped, const dumped_chunk& chunk) {
        perf::sample taken = dumped.taken;
        taken.clock = clock_;
        taken.chain = dumped.chain.of(chunk.words);
        taken.call_sites = call_sites_in(dumped.call_sites.of(chunk.words), taken.mode);
        perf::user_state user = dumped.user;
        user.registers = bytes_of(dumped.registers.of(chunk.words));
        user.stack = std::string_view(chunk.stacks).substr(dumped.stack.start, dumped.stack.size);
        taken.user = user.registers.empty() ? nullptr : &user;

        const std::span<const script_line> lines = dumped.lines.of(chunk.lines);
        if (dumped.reads_counters && (!lines.empty() || dumped.totals.size != 0))
            return add_group(taken, dumped.totals.of(chunk.words), lines);
        const std::string_view name = lines.empty() ? "" : lines.front().event;
        taken.event = events_.add_sample(dumped.reads_counters ? 0 : dumped.id, name);
        count(taken, !name.empty(), dumped.is_wait);
    }

    // The members that rose are samples. perf script prints them, and knows whose totals are a thread's own.
    void add_group(perf::sample taken, std::span<const u64> totals, std::span<const script_line> lines) {
        const bool is_oldest = !totals.empty() && !totals_.has_seen({totals[0]});
        std::vector<u64> ids;
        std::vector<u64> periods;
        for (size_t at = 0; at + 1 < totals.size(); at += 2) {
            if (const u64 rise = totals_.rise_of({totals[at]}, totals[at + 1]); rise != 0) {
                ids.push_back(totals[at]);
                periods.push_back(rise);
            }
        }
        if (!lines.empty() && lines.size() != ids.size()) {
            ids.assign(lines.size(), 0);
            periods.assign(lines.size(), taken.period);
        }
        for (size_t member = 0; member < lines.size(); ++member)
            periods[member] = lines[member].period.value_or(periods[member]);
        if (is_oldest && is_overwritten_)
            perf::leave_out_overwritten(periods, taken.period);

        for (size_t member = 0; member < ids.size(); ++member) {
            taken.event = events_.add_sample(ids[member], lines.empty() ? "" : lines[member].event);
            taken.period = periods[member];
            if (taken.period != 0)
                count(taken, !lines.empty(), false);
        }
    }

    void count(perf::sample taken, bool is_named, bool is_wait) {
        if (!perf::is_false_time(taken.time))
            run_.start_at(taken.time);
        if (is_wait)
            taken = run_.counter(0).with_ids_in_order(taken);
        if (excerpt_)
            excerpt_->add(taken);
        if (perf::is_deferred(taken.chain)) {
            if (!is_named)
                unnamed_by_cookie_[taken.chain.back()].push_back(taken.event);
            deferred_.count(taken, run_.counter(0));
        } else {
            run_.counter(0).add(taken);
        }
    }

    template <class Record>
    void apply(Record record) {
        if constexpr (std::is_same_v<Record, perf::comm_record>) {
            // Whether the kernel marks an exec is not printed; it does if it ever has.
            has_marked_exec_ |= record.is_exec;
            record.may_be_exec = !has_marked_exec_;
        }
        if constexpr (requires { record.clock; }) {
            record.clock = clock_;
            run_.add(record);
        }
    }

    const read_request& request_;
    input facts_;
    perf::recording run_;
    std::optional<dump_excerpt> excerpt_;
    perf::moment clock_; // A sample that waits for its half must not see later changes.
    dump_events events_;
    perf::running_totals totals_;
    perf::deferred_chains deferred_;
    hash_map<u64, std::vector<u32>> unnamed_by_cookie_;
    bool has_marked_exec_ = false;
    bool has_seen_round_ = false;
    bool is_overwritten_ = false;
};

class dump_parser : public text::chunk_parser {
public:
    explicit dump_parser(dump_file& file) : file_(file) {}

    size_t cut(std::string_view lines) override { return whole_records(lines); }

    text::commit parse(text::line_cursor& lines) override {
        return [&file = file_, found = parse_chunk(lines, file_.request())] { file.add(found); };
    }

private:
    dump_file& file_;
};

} // namespace

bool is_dump(std::string_view head) {
    return std::ranges::any_of(text::opening_lines(head), is_dump_line);
}

profile read_dump(input_stream& source, const read_request& request) {
    read_request widened = request;
    widened.wants_stacks |= request.excerpt != nullptr;
    dump_file file(widened, source);
    text::parse_in_parallel<dump_parser>(source, widened, file);
    return std::move(file).finish();
}

} // namespace opsift
