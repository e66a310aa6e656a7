// The messages of profile.proto, decoded but not checked against each other. They borrow the file's bytes.
// Names are indexes into the string table.
#pragma once

#include "libutil++/error.h"
#include "libutil++/ids.h"

#include <span>
#include <string_view>
#include <vector>

namespace opsift::pprof {

// Says what is wrong, without the name of the file.
class damaged : public error {
public:
    using error::error;
};

enum profile_field : u32 {
    sample_type_field = 1,
    sample_field = 2,
    mapping_field = 3,
    location_field = 4,
    function_field = 5,
    string_field = 6,
    drop_frames_field = 7,
    keep_frames_field = 8,
    duration_field = 10,
    period_type_field = 11,
    period_field = 12,
};

struct value_type {
    u64 type = 0;
    u64 unit = 0;
};

struct label {
    u64 key = 0;
    u64 text = 0;
    u64 number = 0;
};

struct sample {
    std::span<const u64> locations; // innermost first
    std::span<const u64> values;
    std::span<const label> labels;
};

struct mapping {
    u64 id = 0;
    u64 start = 0;
    u64 limit = 0;
    u64 file_offset = 0;
    u64 file = 0;
    u64 build_id = 0;
};

struct line {
    u64 function = 0;
    u64 number = 0;
};

struct location {
    u64 id = 0;
    u64 mapping = 0;
    u64 address = 0;
    u32 first_line = 0; // in tables::lines; the inlined function comes first
    u32 line_count = 0;
};

struct function {
    u64 id = 0;
    u64 name = 0;
    u64 system_name = 0;
    u64 file = 0;
    u64 symbol_start = 0; // only in profiles that we wrote: 1 + the symbol's address, if it has one
};

// Everything but the samples, which are most of a file.
struct tables {
    std::vector<std::string_view> sample_runs; // the stretches of the file that hold them, in order
    std::vector<value_type> sample_types;
    std::vector<mapping> mappings;
    std::vector<location> locations;
    std::vector<line> lines;
    std::vector<function> functions;
    std::vector<std::string_view> strings;
    u64 drop_frames = 0;
    u64 keep_frames = 0;
    value_type period_type;
    u64 period = 0;
    u64 duration_ns = 0;
};

// Whether these could be the first bytes of a profile.
bool starts_like_profile(std::string_view head);

tables decode_tables(std::string_view bytes);

// The samples of one run at a time.
class sample_batch {
public:
    void decode(std::string_view run);

    size_t size() const { return bounds_.size() - 1; }
    sample operator[](size_t index) const {
        const bound& from = bounds_[index];
        const bound& to = bounds_[index + 1];
        return {{locations_.data() + from.locations, locations_.data() + to.locations},
                {values_.data() + from.values, values_.data() + to.values},
                {labels_.data() + from.labels, labels_.data() + to.labels}};
    }

private:
    struct bound {
        size_t locations = 0;
        size_t values = 0;
        size_t labels = 0;
    };

    std::vector<bound> bounds_{{}};
    std::vector<u64> locations_;
    std::vector<u64> values_;
    std::vector<label> labels_;
};

} // namespace opsift::pprof
