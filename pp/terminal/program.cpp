#include "pp/terminal/program.h"

#include "config.h"
#include "libutil++/files/file.h"
#include "libutil++/files/unfinished.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"
#include "pp/options/mistakes.h"
#include "pp/terminal/message_stream.h"
#include "pp/terminal/pager.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#ifdef HAVE_MALLOPT
#include <malloc.h>
#endif

namespace opsift {
namespace {

// A run is short, and each pass would otherwise hand its pages back for the next to fault them in again.
// Huge pages are not asked for. They gain a fifth at best, and in a virtual machine that gives free memory
// back to its host, they double the time of a large report.
void keep_freed_memory() {
#ifdef HAVE_MALLOPT
    ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
    ::mallopt(M_TRIM_THRESHOLD, 256 << 20);
    ::mallopt(M_TOP_PAD, 4 << 20);
#endif
}

// Binaries are mapped, so one that is overwritten in place while we run raises SIGBUS. The fault comes from
// a plain read of its bytes, never from inside the allocator, so this may allocate.
void report_shrunk_file(int number, siginfo_t* fault, void* /*context*/) {
    const auto address = reinterpret_cast<std::uintptr_t>(fault->si_addr);
    const std::string mappings = try_read_file("/proc/self/maps").value_or("");
    for (std::string_view line : split(mappings, '\n')) {
        const u64 begin = parse_number(take_until(line, '-'), 16).value_or(0);
        const u64 end = parse_number(take_until(line, ' '), 16).value_or(0);
        if (const size_t path = line.find('/'); address >= begin && address < end && path != line.npos) {
            unfinished_path::abandon_all();
            fmt::print(stderr, "error: {} was cut short or lost while it was being read\n",
                       line.substr(path));
            ::_exit(1);
        }
    }
    std::signal(number, SIG_DFL);
    std::raise(number);
}

void watch_mapped_files() {
    struct sigaction action{};
    action.sa_sigaction = report_shrunk_file;
    action.sa_flags = SA_SIGINFO;
    ::sigaction(SIGBUS, &action, nullptr);
}

int run_on_terminal(request& given, tool* body, surroundings around, message_stream& stream) {
    winsize size{};
    ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    around.is_on_terminal = true;
    around.columns = size.ws_col;
    if (given.pager.empty() || given.output_file || given.output_dir || size.ws_row == 0)
        return body(given, around);

    pager paged(given.pager, size.ws_row, size.ws_col == 0 ? 80 : size.ws_col);
    output out([&](std::string_view bytes) {
        stream.start_report();
        paged.write(bytes);
    });
    if (around.shows_notes)
        stream.hold();
    int status = 0;
    try {
        status = body(given, {out, around.messages, stderr, around.shows_notes, {}, true, around.columns});
    } catch (...) {
        stream.release(paged.finish());
        throw;
    }
    stream.release(paged.finish());
    return status;
}

} // namespace

int run_program(const invocation& started, request_parser* parse, tool* body) {
    keep_freed_memory();
    // A write past the limit on file size then fails like any other.
    std::signal(SIGXFSZ, SIG_IGN);
    watch_mapped_files();
    message_stream stream;
    // Programs that run us take any text on standard error for a failure.
    const bool is_terminal = ::isatty(STDERR_FILENO) != 0;
    diagnostics messages(
        [&](const message& next) {
            if (next.level != severity::note || is_terminal)
                stream.show(next.text);
        },
        [&](std::string_view work, u64 done, u64 total) {
            if (is_terminal)
                stream.show_progress(work, done, total);
        });
    request given;
    try {
        if (!parse(started, given))
            return 0;
        output out;
        surroundings around{out, messages, stderr, is_terminal};
        if (!is_terminal && !out.is_terminal())
            around.on_done = [](int status) { std::exit(status); };
        const int status =
            out.is_terminal() ? run_on_terminal(given, body, around, stream) : body(given, around);
        stream.show_progress("", 1, 1);
        return status;
    } catch (const std::bad_alloc&) {
        stream.show(fmt::format("{} error: out of memory", started.program));
    } catch (const std::exception& problem) {
        stream.show(fmt::format("{} error: {}{}{}", started.program, problem.what(), given.likely_mistakes,
                                misplaced_words(given)));
    }
    return 1;
}

} // namespace opsift
