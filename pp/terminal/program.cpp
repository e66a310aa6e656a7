#include "pp/terminal/program.h"

#include "config.h"
#include "libutil++/files/file.h"
#include "libutil++/files/unfinished.h"
#include "libutil++/strings.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <mutex>

#ifdef HAVE_MALLOPT
#include <malloc.h>
#endif

namespace opsift {
namespace {

// Standard error, with its progress bar. Any thread may call it.
class message_stream {
public:
    void show(std::string_view text) {
        // Messages quote names from profiles.
        std::string lines;
        for (const std::string_view line : split(text, '\n'))
            lines += on_one_line(line) + '\n';
        const std::lock_guard lock(mutex_);
        replace_bar(lines);
    }

    // Without a name, it says only that the work goes on. Once all is done, the bar goes.
    void show_progress(std::string_view work, u64 done, u64 total) {
        using namespace std::chrono_literals;
        constexpr size_t width = 30;
        const std::lock_guard lock(mutex_);
        const auto now = std::chrono::steady_clock::now();
        if (total != 0 && done >= total) {
            last_ = {};
            return replace_bar("");
        }
        if (!work.empty())
            last_ = {on_one_line(work), done, total};
        if (now - start_ > 1s && now - last_drawn_ > 100ms) {
            const auto filled =
                static_cast<size_t>(last_.total == 0 ? ++turns_ % width : last_.done * width / last_.total);
            has_bar_ = true;
            replace_bar(
                fmt::format("{} [{:{}}] {}", last_.work, std::string(filled, '#'), width,
                            last_.total == 0 ? "" : fmt::format("{}%", last_.done * 100 / last_.total)));
            last_drawn_ = now;
            has_bar_ = true;
        }
    }

private:
    struct progress {
        std::string work = "Working";
        u64 done = 0;
        u64 total = 0;
    };

    void replace_bar(const std::string& text) {
        std::fputs(((std::exchange(has_bar_, false) ? "\r\033[K" : "") + text).c_str(), stderr);
    }

    std::mutex mutex_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::chrono::steady_clock::time_point last_drawn_;
    progress last_;
    u64 turns_ = 0;
    bool has_bar_ = false;
};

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
    try {
        request given;
        output out;
        const int status = parse(started, given) ? body(given, {out, messages, stderr, is_terminal}) : 0;
        stream.show_progress("", 1, 1);
        return status;
    } catch (const std::bad_alloc&) {
        stream.show(fmt::format("{} error: out of memory", started.program));
    } catch (const std::exception& problem) {
        stream.show(fmt::format("{} error: {}", started.program, problem.what()));
    }
    return 1;
}

} // namespace opsift
