// What a perf.data says about itself, whether in the sections of a file or in the records of a pipe.
#pragma once

#include "libpp/read/recording/event_table.h"
#include "libpp/read/recording/losses.h"
#include "libpp/read/recording/recording.h"

#include <map>
#include <string>
#include <vector>

namespace opsift::perf {

// Our own feature, for an excerpt's kept_history.h. perf steps over those that it does not know.
inline constexpr u64 kept_history_feature = 239;

struct raw_event {
    std::string attribute;
    std::string ids;
};

// An entry of the table of build ids.
struct raw_build_id {
    std::string image_name;
    std::string padded_id; // in hex
    std::string bytes;
};

// As a file has them around its records, although they may have come among those of a pipe.
struct raw_sections {
    std::vector<raw_event> events;
    std::map<u64, std::string> features;
    std::vector<raw_build_id> build_ids;
};

// Its functions throw too_short for damaged content.
class metadata {
public:
    metadata(std::string input_name, std::endian order);

    // Borrows it, and fills it with all that comes from now on.
    void copy_sections_to(raw_sections& copy) { copy_ = &copy; }

    bool is_wanted_feature(u64 bit) const;
    void add_feature(u64 bit, std::string_view bytes);
    void add_event(std::string_view attribute_bytes, std::string_view ids);
    void add_tracing_data(std::string_view bytes);
    // Ignores a record that is not about the recording as a whole.
    void add(const record& entry);

    const std::string& input_name() const { return facts_.name; }
    const event_table& events() const { return events_; }

    // Tells it of the machine and the events, and of the build ids that have come since the last call.
    void publish(recording& target);
    description describe() const;
    expected_history expected() const;
    // Empty unless the input is an excerpt.
    const std::string& kept_history() const { return kept_history_; }

private:
    byte_cursor cursor_on(std::string_view bytes) const { return {bytes, events_.order(), input_name()}; }
    void add_build_id(const record& entry);
    void add_event_names(byte_cursor content);
    void add_losses(const record& entry);
    std::string name_of(u32 event) const;

    input facts_;
    std::string kept_history_;
    recorded_host host_;
    std::map<std::string, std::string> build_ids_; // by the name of the image
    event_table events_;
    raw_sections* copy_ = nullptr;
    std::map<u32, std::string> names_;
    std::map<u64, std::string> names_by_config_;
    std::map<u64, std::string> tracepoint_names_;
    std::map<u64, event_role> tracepoint_roles_;
    size_t published_events_ = 0;
    loss_table losses_; // by event
};

} // namespace opsift::perf
