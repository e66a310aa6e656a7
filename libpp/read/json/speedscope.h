// speedscope's format, as py-spy and rbspy write it: a table of frames, and for each thread either stacks
// with weights, or the events of entering and leaving frames.
#pragma once

#include "libpp/read/json/document.h"
#include "libpp/read/json/sample_tree.h"

#include <string>
#include <vector>

namespace opsift::json {

class speedscope {
public:
    // Borrows the tree.
    explicit speedscope(sample_tree& tree);

    // The members of the document, which fill this object as they are read.
    std::vector<shape> members();
    // Whether what has been read so far is of this format.
    bool is_there() const { return has_profiles_ || !frames_.empty() || stacks_.size() > 1; }

    profile finish() &&;

private:
    struct unit {
        std::string_view name = "none";
        double nanoseconds = 0; // 0 if it is no time
    };

    // Stacks are numbered as the tree will number its calls. The first is empty.
    struct stack {
        u32 parent = 0;
        u32 frame = 0;
    };

    struct thread {
        std::string name;
        unit weighed_in;
        bool is_evented = false;
        double start = 0;
        double end = 0;
        number_list stacks;  // of each sample, or after each event
        number_list weights; // of the samples
        number_list times;   // of the events
        u64 frames_needed = 0;
    };

    // What is known of one event from all threads.
    struct weighing {
        u8 decimals = 0;
        double total = 0;
        double weight = -1; // of each sample, unless they vary
        bool varies = false;
    };

    shape frame_shape();
    shape event_shape();
    shape thread_shape();
    void set_unit(std::string_view name);
    u32 frame_index(double value);
    u32 stack_of(u32 parent, u32 frame);
    void add_sample();
    void add_event();
    void end_thread();

    event_id event_of(const thread& own);
    static void weigh(const thread& own, weighing& sum);
    slice_key key_of(size_t index, input& facts);
    u64 add_samples(const thread& own, u64 start, u8 decimals);
    u64 add_events(const thread& own, u64 start, u8 decimals);
    void add(const thread& own, u32 stack_index, u64 weight, time_span when);

    void write_thread(output& out, const thread& own);
    void write_samples(output& out, const thread& own);
    void write_events(output& out, const thread& own);
    u32 written_frame(u32 frame);
    void write_frames(output& out);

    sample_tree& tree_;
    bool keeps_stacks_;
    std::vector<script_place> frames_;
    std::vector<thread> threads_;
    std::vector<stack> stacks_;
    hash_map<u64, u32> stack_indexes_;
    bool has_profiles_ = false;
    bool is_excerpt_ = false;

    // What is being read.
    script_place frame_;
    thread thread_;
    std::vector<u32> sample_;
    std::vector<u32> path_; // the stacks that lead to the last sample's
    struct {
        bool opens = false;
        double at = 0;
        u32 frame = 0;
    } event_;
    double last_time_ = 0;
    u32 open_stack_ = 0;

    hash_map<u32, u32> written_frames_; // their indexes in an excerpt
};

} // namespace opsift::json
