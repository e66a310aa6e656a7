// Reads text of any length on all threads, with a few chunks of it in memory for each.
//
// A thread reads the next chunk and parses it while the others read theirs. What has to happen in the file's
// order is left to the thread that fills the gap before it. Pipes and gzip need nothing of their own that
// way, and the bounds of chunks depend on the text alone.
#pragma once

#include "libpp/read/common/request.h"
#include "libpp/read/text/lines.h"
#include "libutil++/files/input_stream.h"

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace opsift::text {

inline constexpr size_t chunk_size = size_t{256} << 10; // stays in a core's own cache

// What is left to do for a chunk, if anything. Called in the file's order, one call at a time, on any thread.
using commit = std::function<void()>;

// One for each thread. A chunk is cut, parsed and committed, and its bytes stay valid throughout.
class chunk_parser {
public:
    virtual ~chunk_parser() = default;

    // How much of `lines` can be parsed without what follows; given 0, it is asked again with more. At the
    // end of the file the answer is not used. Called in the file's order, one call at a time.
    virtual size_t cut(std::string_view lines) { return lines.size(); }
    // Reads all the lines, or throws bad_line. Called on several threads at once.
    virtual commit parse(line_cursor& lines) = 0;
};

// Of several bad lines, the first in the file is the one that is reported.
void read_chunks(input_stream& source, std::span<chunk_parser* const> parsers, diagnostics& messages);

// Makes a Parser(arguments...) for each thread that can be kept busy, and returns them after the reading.
template <class Parser, class... Arguments>
std::vector<std::unique_ptr<Parser>> parse_in_parallel(input_stream& source, const read_request& request,
                                                       Arguments&... arguments) {
    // The reading itself is serial, and cannot feed more than these.
    constexpr unsigned most_threads = 16;
    const bool is_short = source.head().size() < input_stream::head_size;
    std::vector<std::unique_ptr<Parser>> parsers(is_short ? 1 : std::min(request.pool.count, most_threads));
    std::vector<chunk_parser*> each;
    for (auto& parser : parsers) {
        parser = std::make_unique<Parser>(arguments...);
        each.push_back(parser.get());
    }
    read_chunks(source, each, *request.messages);
    return parsers;
}

// For text whose lines mean nothing without those before them. Lines are numbered from 1.
void for_each_line(input_stream& source, diagnostics& messages,
                   const std::function<void(std::string_view line, u64 number)>& read);

} // namespace opsift::text
