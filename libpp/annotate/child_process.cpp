#include "libpp/annotate/child_process.h"

#include "libutil++/error.h"
#include "libutil++/files/file.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

namespace opsift {
namespace {

constexpr size_t longest_complaint = size_t{16} << 10;

struct pipe_ends {
    descriptor reading;
    descriptor writing;

    pipe_ends() {
        int ends[2];
        if (::pipe2(ends, O_CLOEXEC) != 0)
            fail_errno("pipe");
        reading = descriptor(ends[0]);
        writing = descriptor(ends[1]);
    }
};

// Returns 0, or the number of the error.
int spawn(std::vector<std::string> words, int out, int err, pid_t& child) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);

    std::string locale = "LC_ALL=C";
    std::vector<char*> environment = {locale.data()};
    for (char** entry = environ; *entry != nullptr; ++entry)
        if (!std::string_view(*entry).starts_with("LC_ALL="))
            environment.push_back(*entry);
    environment.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    const int problem =
        posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environment.data());
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

int wait_for(pid_t child) {
    int status = 0;
    while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

// Appends what there is to read. At the end it sets the descriptor to -1, which poll() passes over.
void read_some(pollfd& stream, std::string& text) {
    if (stream.fd < 0 || stream.revents == 0)
        return;
    std::array<char, 65536> buffer;
    const ssize_t got = ::read(stream.fd, buffer.data(), buffer.size());
    if (got > 0)
        text.append(buffer.data(), static_cast<size_t>(got));
    else if (got == 0)
        stream.fd = -1;
    else if (errno != EINTR)
        fail_errno("reading from a child process");
}

// Reads both streams to their ends, in whichever order those come. Returns the start of `err`.
std::string drain(int out, int err, const std::function<void(std::string_view)>& on_line) {
    pollfd streams[] = {{out, POLLIN, 0}, {err, POLLIN, 0}};
    std::string pending;
    std::string complaint;
    while (streams[0].fd >= 0 || streams[1].fd >= 0) {
        if (::poll(streams, 2, -1) < 0) {
            if (errno == EINTR)
                continue;
            fail_errno("poll");
        }
        read_some(streams[1], complaint);
        complaint.resize(std::min(complaint.size(), longest_complaint));

        const size_t searched = pending.size();
        read_some(streams[0], pending);
        size_t start = 0;
        for (size_t end = pending.find('\n', searched); end != std::string::npos;
             end = pending.find('\n', start)) {
            on_line(std::string_view(pending).substr(start, end - start));
            start = end + 1;
        }
        pending.erase(0, start);
    }
    if (!pending.empty())
        on_line(pending);
    return complaint;
}

} // namespace

child_result run_child(const std::vector<std::string>& words,
                       const std::function<void(std::string_view)>& on_line) {
    pipe_ends out;
    pipe_ends err;
    pid_t child = 0;
    if (const int problem = spawn(words, out.writing.get(), err.writing.get(), child))
        return {.complaint = fmt::format("{}: {}", words[0], std::generic_category().message(problem))};
    out.writing = descriptor();
    err.writing = descriptor();

    child_result result{.has_started = true};
    try {
        result.complaint = drain(out.reading.get(), err.reading.get(), on_line);
    } catch (...) {
        ::kill(child, SIGKILL);
        wait_for(child);
        throw;
    }
    const int status = wait_for(child);
    result.has_succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
    if (!result.has_succeeded && result.complaint.empty())
        result.complaint = WIFEXITED(status)
                               ? fmt::format("{} exited with status {}", words[0], WEXITSTATUS(status))
                               : fmt::format("{} was killed by signal {}", words[0], WTERMSIG(status));
    return result;
}

} // namespace opsift
