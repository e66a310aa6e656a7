// Writes samples and spells into a profile, as the cells of one event after another.
#pragma once

#include "libpp/read/common/request.h"
#include "libpp/read/time/lives.h"
#include "libpp/read/time/wait_sites.h"

namespace opsift {

class time_cells {
public:
    // Borrows all.
    time_cells(const history& recorded, const read_request& request, profile_builder& builder);

    // What lies in the request's time window.
    spell clipped(spell whole) const;
    std::span<const timed_sample> clipped(std::span<const timed_sample> samples) const;

    // Adds the event, which gets all cells until the next call.
    void start(time_event made);

    // As a cell of the event that it was recorded for.
    void add_as_recorded(const timed_sample& taken);
    void add(const timed_sample& taken, u64 nanoseconds);
    // A spell without a stack is filed under the thread's name and program at its start.
    void add(i32 tgid, i32 tid, const spell& part, u64 nanoseconds);
    // A wait that has a length but no time.
    void add_untimed(spot_id at, u64 nanoseconds);

    // Shares the time of `whole` among the samples by their weights, to the nanosecond. Without any, it
    // stays that of the thread's state.
    void share(const life& thread, const spell& whole, u64 nanoseconds, std::span<const timed_sample> samples,
               const std::function<double(const timed_sample&)>& weight_of = &timed_sample::period);

    wait_reason reason_of(const spell& wait);

private:
    struct known_thread {
        i32 tid = 0;
        u64 since = 0;
        u64 until = 0;
        slice_id target{};
    };

    const wait_site& site_of(spot_id at);
    slice_id slice_of(slice_key key, image_id image);
    slice_id wait_slice_of(spot_id at);
    u64 place_of(std::string_view state);
    u64 place_of(const spell& part);
    span_id span_of(u64 from, u64 to);
    void add_cell(slice_id target, const cell& entry);

    const history& recorded_;
    const read_request& request_;
    profile_builder& builder_;
    time_span window_;
    wait_sites sites_;
    id_vector<spot_id, std::optional<wait_site>> known_sites_;
    image_id waits_ = no<image_id>;
    hash_map<const char*, u64> places_; // of the states, whose names are constants

    // Of the present event.
    event_id event_{};
    id_vector<spot_id, slice_id> sample_slices_;
    id_vector<spot_id, slice_id> wait_slices_;
    known_thread thread_;
};

} // namespace opsift
