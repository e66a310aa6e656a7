// Standard output when it is a terminal: a report that is taller than the screen goes through a pager.
#pragma once

#include "libutil++/files/file.h"

#include <sys/types.h>
#include <termios.h>

#include <csignal>
#include <string>
#include <string_view>

namespace opsift {

// One thread at a time may write.
class pager {
public:
    // `command` is for the shell.
    pager(std::string command, size_t rows, size_t columns)
        : command_(std::move(command)), rows_(rows), columns_(columns) {}

    void write(std::string_view bytes);

    // Waits until the user leaves the pager. Returns the text if no pager has shown it: it is short, or the
    // pager is missing or read none of it.
    std::string finish();

private:
    enum class state { measuring, paging, left, failed };

    bool is_tall();
    void start();
    void feed();
    bool has_ended(int wait_flags);

    std::string command_;
    size_t rows_;
    size_t columns_;
    state state_ = state::measuring;
    std::string text_;
    size_t measured_ = 0; // bytes of it
    size_t height_ = 0;   // of those
    size_t sent_ = 0;

    pid_t child_ = 0;
    descriptor reading_; // kept open to see what the pager left unread; so there is no SIGPIPE either
    descriptor writing_;
    termios modes_{};
    void (*on_interrupt_)(int) = SIG_DFL;
    void (*on_quit_)(int) = SIG_DFL;
};

} // namespace opsift
