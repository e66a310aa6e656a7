#include "libpp/read/atp/atp_reader.h"

#include "libpp/read/atp/trace.h"
#include "libpp/read/common/named_builder.h"
#include "libpp/read/excerpt/key_selection.h"
#include "libpp/read/text/lines.h"
#include "libutil++/strings.h"

namespace opsift {
namespace {

// From the earliest start to the latest end.
atp::call_time span_of(const atp::trace& found) {
    atp::call_time whole{~u64{0}, 0};
    for (const atp::api_trace& api : found.apis)
        for (const auto& [tid, block] : api.timestamps)
            for (const atp::call_time& time : block.times)
                whole = {std::min(whole.start, time.start), std::max({whole.end, time.start, time.end})};
    return whole.start > whole.end ? atp::call_time{} : whole;
}

class call_counter {
public:
    call_counter(const atp::trace& found, const read_request& request, const input_stream& source)
        : found_(found), request_(request), name_(source.name()), built_(request, size_limit(source)),
          app_(built_.image_named(found.application)), span_(span_of(found)) {}

    void count(const atp::api_trace& api, std::string_view api_name) {
        const bool has_times = !api.timestamps.empty();
        const atp::section& calls = has_times            ? api.timestamps
                                    : api.stacks.empty() ? api.arguments
                                                         : api.stacks;
        if (calls.empty())
            return;
        if (const std::string_view timed = request_.what_needs_times(); !timed.empty() && !has_times)
            fail("{}: {} needs the times of calls, and the trace has no Timestamp section", name_, timed);
        slice_key key = key_of(api_name);
        built_.tables().current().events[key.event].unit = has_times ? "nanoseconds" : "";
        stacks_ = id_vector<atp::site_id, std::optional<call_stack>>(found_.sites.size());
        for (const auto& [tid, block] : calls) {
            key.tid = tid;
            const auto sites = api.stacks.find(tid);
            count_thread(key, block, sites == api.stacks.end() ? block : sites->second);
        }
    }

    // `paths` are the files that the trace was read from. The excerpt is one, with the stacks at its end.
    void write_excerpt(const std::vector<std::string>& paths, excerpt_request& asked) {
        key_selection selection(asked.wanted, built_.tables().current());
        const auto is_wanted = [&](atp::block_key block) {
            slice_key key = key_of(atp::api_names[block.api]);
            key.tid = block.tid;
            return selection.accepts(key);
        };
        bool is_past_header = false;
        for (const std::string& path : paths) {
            input_stream again(path);
            atp::trace ignored;
            atp::read_trace(again, *request_.messages, ignored,
                            [&](std::string_view line, std::optional<atp::block_key> block) {
                                const bool is_title = atp::title_of(line).has_value();
                                is_past_header |= is_title;
                                if (block ? is_wanted(*block) : is_title || !is_past_header)
                                    asked.out.write(fmt::format("{}\n", line));
                            });
        }
        first_times times;
        for (size_t api = 0; api < atp::api_names.size(); ++api)
            for (const auto& [tid, block] : found_.apis[api].timestamps)
                for (const atp::call_time& time : block.times)
                    times.add(time.start, is_wanted({api, tid}));
        asked.result.delay_ns = times.delay();
    }

    profile finish(input facts) && {
        facts.first_sample_ns = span_.start;
        facts.last_record_ns = span_.end;
        facts.duration_ns = span_.end - span_.start;
        return std::move(built_).finish(std::move(facts));
    }

private:
    struct call_stack {
        place function;
        stack_id caller = no<stack_id>;
    };

    slice_key key_of(std::string_view api_name) {
        return {.event = built_.event_named(fmt::format("{}-api", api_name)),
                .app = app_,
                .image = built_.image_named(fmt::format("[{}]", api_name))};
    }

    void count_thread(const slice_key& key, const atp::thread_block& block, const atp::thread_block& sites) {
        for (size_t index = 0; index < block.calls.size(); ++index) {
            const atp::site_id site = index < sites.calls.size()
                                          ? checked(block.calls[index], sites.calls[index])
                                          : block.calls[index];
            const atp::call_time time = block.times.empty() ? atp::call_time{0, 1} : block.times[index];
            const cost value{1, time.end > time.start ? time.end - time.start : 0};
            const u64 since = time.start - span_.start;
            if (request_.time && (since < request_.time->from || since >= request_.time->to)) {
                built_.tally(key.event, value);
                continue;
            }
            const call_stack& stack = stack_of(site, key.image);
            built_.add(key, stack.function, stack.caller, value, time.start);
        }
    }

    // The stack entry, unless it is of another call.
    atp::site_id checked(atp::site_id call, atp::site_id entry) {
        const std::string& called = found_.sites[call].function;
        const std::string& listed = found_.sites[entry].function;
        if (called == listed)
            return entry;
        if (!std::exchange(has_warned_, true))
            request_.messages->warn(fmt::format("{}: warning: the stack trace has {} where the call is {}; "
                                                "such calls are left without a caller",
                                                name_, listed, called));
        return call;
    }

    const call_stack& stack_of(atp::site_id id, image_id runtime) {
        std::optional<call_stack>& stack = stacks_[id];
        if (!stack) {
            const atp::call_site& site = found_.sites[id];
            const position at{site.address, site.file, site.line};
            stack = call_stack{built_.place_in(runtime, site.function, at)};
            if (request_.wants_stacks && !site.caller.empty())
                stack->caller = built_.push(no<stack_id>, built_.place_in(app_, site.caller, at));
        }
        return *stack;
    }

    const atp::trace& found_;
    const read_request& request_;
    const std::string& name_;
    named_builder built_;
    image_id app_;
    atp::call_time span_;
    id_vector<atp::site_id, std::optional<call_stack>> stacks_;
    bool has_warned_ = false;
};

} // namespace

std::optional<std::string> find_stack_file(std::string_view path) {
    text::skip_last(path, ".gz");
    if (!text::skip_last(path, ".atp"))
        return std::nullopt;
    for (const char* ending : {".st", ".st.gz"})
        if (std::string beside = std::string(path) + ending; is_regular_file(beside))
            return beside;
    return std::nullopt;
}

bool is_atp(std::string_view head) {
    return std::ranges::any_of(text::opening_lines(head), [](std::string_view line) {
        return line.starts_with("TraceFileVersion=") || atp::title_of(line).value_or("").ends_with(" Output");
    });
}

profile read_atp(input_stream& source, const read_request& request) {
    atp::trace found;
    atp::read_trace(source, *request.messages, found);
    input facts{.format = "AMD trace",
                .command = std::string(trim(found.application + ' ' + found.arguments))};

    const bool has_stacks =
        std::ranges::any_of(found.apis, [](const atp::api_trace& api) { return !api.stacks.empty(); });
    std::vector<std::string> paths = {source.name()};
    if (const auto path = has_stacks ? std::nullopt : find_stack_file(source.name())) {
        paths.push_back(*path);
        input_stream beside(*path);
        atp::read_trace(beside, *request.messages, found);
    }

    call_counter counter(found, request, source);
    for (size_t api = 0; api < atp::api_names.size(); ++api)
        counter.count(found.apis[api], atp::api_names[api]);
    if (request.excerpt)
        counter.write_excerpt(paths, *request.excerpt);
    return std::move(counter).finish(std::move(facts));
}

} // namespace opsift
