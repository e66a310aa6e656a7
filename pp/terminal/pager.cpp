#include "pp/terminal/pager.h"

#include "libutil++/width.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <vector>

namespace opsift {
namespace {

// less shows colours only with -R, and UTF-8 only where the locale has it. The user's own settings win.
std::vector<std::string> pager_environment() {
    std::vector<std::string> entries = {"LESSCHARSET=utf-8", "LESS=-R"};
    for (char** next = environ; *next != nullptr; ++next) {
        const std::string_view entry = *next;
        if (entry.starts_with("LESSCHARSET="))
            entries[0] = entry;
        else if (entry.starts_with("LESS="))
            entries[1].append(" ").append(entry.substr(entry.find('=') + 1));
        else
            entries.emplace_back(entry);
    }
    return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

// Returns 0 if it cannot.
pid_t spawn_shell(const std::string& command, int input) {
    // Without the trap, Ctrl-C would end the shell and leave the pager behind.
    std::vector<std::string> words = {"sh", "-c", "trap : INT QUIT; " + command};
    std::vector<std::string> environment = pager_environment();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    pid_t child = 0;
    const int problem = posix_spawn(&child, "/bin/sh", &actions, nullptr, pointers_to(words).data(),
                                    pointers_to(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    return problem == 0 ? child : 0;
}

} // namespace

void pager::write(std::string_view bytes) {
    if (state_ == state::paging)
        has_ended(WNOHANG);
    if (state_ == state::left)
        return;
    text_ += bytes;
    if (state_ == state::measuring && is_tall())
        start();
    feed();
}

// The prompt that follows takes a line too.
bool pager::is_tall() {
    for (size_t end = 0; height_ < rows_ && (end = text_.find('\n', measured_)) != std::string::npos;
         measured_ = end + 1) {
        const size_t width = width_of(std::string_view(text_).substr(measured_, end - measured_));
        height_ += std::max<size_t>(1, (width + columns_ - 1) / columns_);
    }
    return height_ >= rows_;
}

void pager::start() {
    state_ = state::failed;
    int ends[2];
    if (::pipe2(ends, O_CLOEXEC) != 0)
        return;
    reading_ = descriptor(ends[0]);
    writing_ = descriptor(ends[1]);
    ::fcntl(writing_.get(), F_SETFL, O_NONBLOCK);
    ::tcgetattr(STDOUT_FILENO, &modes_);
    child_ = spawn_shell(command_, reading_.get());
    if (child_ == 0)
        return;
    // These keys are now the pager's. If they ended us, it would share the terminal with the user's shell.
    on_interrupt_ = std::signal(SIGINT, SIG_IGN);
    on_quit_ = std::signal(SIGQUIT, SIG_IGN);
    state_ = state::paging;
}

void pager::feed() {
    constexpr int patience_ms = 50;
    while (state_ == state::paging && sent_ < text_.size()) {
        const ssize_t written = ::write(writing_.get(), text_.data() + sent_, text_.size() - sent_);
        if (written > 0)
            sent_ += static_cast<size_t>(written);
        else if (pollfd room{writing_.get(), POLLOUT, 0}; !has_ended(WNOHANG))
            ::poll(&room, 1, patience_ms);
    }
}

bool pager::has_ended(int wait_flags) {
    int status = 0;
    const pid_t ended = ::waitpid(child_, &status, wait_flags);
    if (ended == 0 || (ended < 0 && errno == EINTR))
        return false;
    // A pager that was killed has left the terminal raw.
    ::tcsetattr(STDOUT_FILENO, TCSADRAIN, &modes_);
    std::signal(SIGINT, on_interrupt_);
    std::signal(SIGQUIT, on_quit_);
    int unread = 0;
    ::ioctl(reading_.get(), FIONREAD, &unread);
    const bool is_missing = WIFEXITED(status) && (WEXITSTATUS(status) == 126 || WEXITSTATUS(status) == 127);
    state_ = is_missing || static_cast<size_t>(unread) == sent_ ? state::failed : state::left;
    return true;
}

std::string pager::finish() {
    writing_ = descriptor();
    while (state_ == state::paging && !has_ended(0)) {
    }
    return state_ == state::left ? std::string() : std::move(text_);
}

} // namespace opsift
