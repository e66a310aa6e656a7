// What a perf.data says about itself, whether in the sections of a file or in the records of a pipe.
#pragma once

#include "libpp/read/recording/event_table.h"
#include "libpp/read/recording/losses.h"
#include "libpp/read/recording/recording.h"

#include <map>
#include <string>
#include <vector>

namespace opsift::perf {

struct raw_event {
    std::string attribute;
    std::string ids;
};

// As a file has them around its records, although they may have come among those of a pipe.
struct raw_sections {
    std::vector<raw_event> events;
    std::map<u64, std::string> features;
};

// The name of the image that an entry of the table of build ids is for.
std::string_view image_of_build_id(u16 misc, std::string_view path);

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

    const std::string& input_name() const { return described_.facts.name; }
    const event_table& events() const { return events_; }
    const recorded_host& host() const { return described_.host; }
    const std::string& machine() const { return described_.facts.machine; }
    // The paths and ids that have come since the last call.
    std::map<std::string, std::string> take_build_ids() { return std::exchange(described_.build_ids, {}); }

    description describe() const;

private:
    byte_cursor cursor_on(std::string_view bytes) const { return {bytes, events_.order(), input_name()}; }
    void add_build_id(u16 misc, byte_cursor body);
    void add_event_names(byte_cursor content);
    void add_losses(const record& entry);
    std::string name_of(u32 event) const;

    description described_;
    event_table events_;
    raw_sections* copy_ = nullptr;
    std::map<u32, std::string> names_;
    std::map<u64, std::string> names_by_config_;
    std::map<u64, std::string> tracepoint_names_;
    loss_table losses_; // by event
};

} // namespace opsift::perf
