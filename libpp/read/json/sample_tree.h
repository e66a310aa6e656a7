// What the JSON formats share: a tree of calls in scripts, and samples that each name one of its nodes.
#pragma once

#include "libpp/read/common/named_builder.h"
#include "libpp/read/excerpt/key_selection.h"
#include "libpp/read/json/number_list.h"

#include <optional>
#include <span>
#include <vector>

namespace opsift::json {

enum class call_id : u32 {};

// Lines and columns count from 1; 0 is none.
struct script_place {
    string_id name = string_id::empty;
    string_id file = string_id::empty;
    u32 line = 0;
    u32 column = 0; // with one, this is where the function starts, which tells it from others of its name
};

// How often a function was seen at one of its lines, in a format whose samples do not say.
struct line_ticks {
    u32 line = 0;
    u32 ticks = 0;
};

class sample_tree {
public:
    // It has no frames, and so a sample in it has no symbol.
    static constexpr call_id root{0};

    // Borrows the request.
    sample_tree(const read_request& request, const input_stream& source);

    const read_request& request() const { return request_; }
    const std::string& input_name() const { return input_name_; }
    entry_count& entries() { return entries_; }
    named_builder& names() { return built_; }
    std::string_view text_of(string_id id) { return built_.tables().current().strings[id]; }

    // A script is an image. `label` names the image of a place that has no file.
    place place_of(const script_place& at, std::string_view label = {});

    call_id add_call(call_id caller, place called);
    // Its samples will be shared out among these lines.
    void set_lines(call_id id, std::span<const line_ticks> lines);

    // The samples that follow are of this event and thread, and each counts as `one`. Times are those of the
    // input's clock, by which --time counts from `first_time`.
    void start_thread(slice_key key, u64 first_time, u64 one = 1);

    void add(call_id id, u64 period, time_span when) {
        if (__builtin_add_overflow(total_period_, period, &total_period_))
            refuse_sum();
        if (request_.time || request_.timing.keeps_times)
            add_timed(id, period, when);
        else
            add_to_sum(id, period);
    }
    // For an input without times.
    void add(call_id id, u64 period) {
        if (__builtin_add_overflow(total_period_, period, &total_period_))
            refuse_sum();
        add_to_sum(id, period);
    }

    // Whether the excerpt that is asked for is to have the samples of that node, in the current thread.
    bool is_selected(call_id id);

    profile finish(input facts) &&;

private:
    struct call {
        place at;
        call_id caller = root;
        stack_id stack = no<stack_id>; // up to this call, once it has made another
        u32 depth = 0;
        u32 first_line = 0;
        u32 line_count = 0;
        u32 timed_samples = 0;
    };
    struct line_share {
        u64 ticks_so_far = 0; // with those of the lines before it
        u32 line = 0;
    };

    void add_to_sum(call_id id, u64 period) {
        if (sums_[id].samples++ == 0)
            summed_.push_back(id);
        sums_[id].period += period;
    }
    void add_timed(call_id id, u64 period, time_span when);
    void add_sums();
    place at_line(place function, u32 line);
    std::span<const line_share> lines_of(const call& entry) const;
    [[noreturn]] void refuse_sum() const;

    const read_request& request_;
    std::string input_name_;
    entry_count entries_;
    named_builder built_;
    image_id app_;
    hash_map<string_id, image_id> scripts_;
    std::optional<key_selection> selection_;
    id_vector<call_id, call> calls_;
    std::vector<line_share> lines_;
    u64 total_period_ = 0;

    // Of the current thread.
    slice_key key_;
    u64 first_time_ = 0;
    u64 one_ = 1;
    id_vector<call_id, cost> sums_;
    std::vector<call_id> summed_;
    cost outside_; // of the time window
};

// A time or a weight that was read as a double. Throws, naming the input, if it is negative or past 2^62.
u64 whole_amount(double value, const std::string& input_name);

} // namespace opsift::json
