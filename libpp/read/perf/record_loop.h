// Reads runs of records into a recording, without ever sorting the samples.
//
// A sample depends only on what its process had mapped at its time, and the recording remembers that. So the
// threads read a batch of blocks and count the samples of earlier ones, and then one scans the few records
// that change processes. A block is held until perf's round markers show that every change up to its last
// sample has been seen.
//
// Old files and directories have no markers. If too much has to be held, a file is read to its end for the
// changes and then again for the samples; a pipe has its oldest blocks counted regardless. The markers
// say nothing of what perf record --overwrite wrote, which is counted only when all of it has been seen.
#pragma once

#include "libpp/read/perf/block_reader.h"
#include "libpp/read/perf/sample_decoder.h"

#include <functional>
#include <vector>

namespace opsift::perf {

// Warns of the records that it had to leave out.
void read_records(const record_inputs& inputs, const read_request& request, metadata& facts,
                  recording& target);

// Gets a record, its position as in a moment, and what it holds if it is a sample.
using record_visitor = std::function<void(const record& entry, u64 position, const decoded_record* decoded)>;

// Goes through inputs that read_records() has read, in their order and on one thread, and counts nothing.
void decode_records(const record_inputs& inputs, metadata& facts, recording& target,
                    const record_visitor& visit);

} // namespace opsift::perf
