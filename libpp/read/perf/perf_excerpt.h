// The excerpt of a perf.data is a plain file, whatever the input was, and perf reads it too.
//
// Which program a sample is of is known only once all has been read, and which mappings are needed only once
// all samples have been judged. So the input is read as for a report; then once more, into a spool; and the
// spool is copied without the records that turned out not to be needed.
#pragma once

#include "libpp/read/excerpt/spool.h"
#include "libpp/read/perf/history_excerpt.h"
#include "libpp/read/perf/record_loop.h"
#include "libpp/read/perf/sample_writer.h"
#include "libpp/read/recording/sample_selection.h"

namespace opsift::perf {

class excerpt_writer {
public:
    // Borrows all. Nothing is to have been read yet.
    excerpt_writer(const excerpt_request& asked, metadata& facts, recording& run);

    // After the first reading, which gave `whole`.
    excerpt_facts write(const record_inputs& inputs, const input& whole);

private:
    void choose_events();
    void add_samples(const record& entry, const decoded_record& decoded);
    void add_other(const record& entry, u64 position);
    std::optional<u64> tag_by_process(const record& entry, u64 position);
    bool is_kept(u64 tag, std::string_view bytes, const change_log::needs& needed);

    const excerpt_request& asked_;
    metadata& facts_;
    recording& run_;
    raw_sections sections_;
    sample_selection selection_;
    sample_writer samples_;
    spool records_;
    std::optional<history_excerpt> history_; // if the recording has switches
    std::vector<event> events_;
    std::vector<decoded_sample> kept_;
    hash_set<u64> cookies_; // of the deferred chains of kept samples
    first_times times_;
    bool has_rounds_ = false;
};

} // namespace opsift::perf
