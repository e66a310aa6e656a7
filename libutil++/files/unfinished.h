// A file or folder under construction, which neither an error nor Ctrl-C may leave behind.
#pragma once

#include <functional>
#include <string>

namespace opsift {

class unfinished_path {
public:
    // `make` creates the file or folder and returns its path, or throws.
    explicit unfinished_path(const std::function<std::string()>& make);
    unfinished_path(const unfinished_path&) = delete;
    unfinished_path& operator=(const unfinished_path&) = delete;
    // Removes whatever is still there, as SIGINT, SIGTERM and SIGHUP do before they end the process.
    ~unfinished_path();

    const std::string& path() const { return path_; }

    // Runs `move_out` whole or not at all, whenever a signal comes.
    static void finish(const std::function<void()>& move_out);

    // Removes them all, for a process that is about to end without unwinding. No other can be finished after.
    static void abandon_all();

private:
    std::string path_;
};

} // namespace opsift
