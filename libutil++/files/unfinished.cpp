// A signal handler may not walk a folder, so it only wakes a thread that does. That thread keeps the lock
// until the process is gone, which stops the others from publishing what it has half removed.
#include "libutil++/files/unfinished.h"

#include <boost/filesystem/operations.hpp>
#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <set>
#include <thread>

namespace opsift {
namespace {

struct registry {
    std::mutex mutex;
    std::set<std::string> paths;
    std::once_flag watching;
    sem_t signalled{};
    std::atomic<int> signal = 0;
};

// Signals belong to the process, so this is the one global. The thread outlives static destructors.
registry& the_registry() {
    static registry* const only = new registry;
    return *only;
}

void remove_path(const std::string& path) {
    // After a signal, other threads may still be adding files to it.
    boost::system::error_code problem;
    int tries = 100;
    do
        boost::filesystem::remove_all(path, problem);
    while (problem && --tries > 0);
}

void remove_after_signal() {
    registry& known = the_registry();
    while (::sem_wait(&known.signalled) != 0) {
    }
    unfinished_path::abandon_all();
    std::signal(known.signal, SIG_DFL);
    std::raise(known.signal);
}

void watch_signals() {
    ::sem_init(&the_registry().signalled, 0, 0);
    std::thread(remove_after_signal).detach();
    struct sigaction wake{};
    wake.sa_flags = SA_RESTART;
    wake.sa_handler = [](int number) {
        the_registry().signal = number;
        ::sem_post(&the_registry().signalled);
    };
    for (const int number : {SIGINT, SIGTERM, SIGHUP})
        if (struct sigaction old{}; ::sigaction(number, nullptr, &old) == 0 && old.sa_handler == SIG_DFL)
            ::sigaction(number, &wake, nullptr);
}

} // namespace

unfinished_path::unfinished_path(const std::function<std::string()>& make) {
    registry& known = the_registry();
    std::call_once(known.watching, watch_signals);
    const std::lock_guard lock(known.mutex);
    path_ = make();
    known.paths.insert(path_);
}

unfinished_path::~unfinished_path() {
    registry& known = the_registry();
    const std::lock_guard lock(known.mutex);
    remove_path(path_);
    known.paths.erase(path_);
}

void unfinished_path::abandon_all() {
    registry& known = the_registry();
    known.mutex.lock();
    for (const std::string& path : known.paths)
        remove_path(path);
}

void unfinished_path::finish(const std::function<void()>& move_out) {
    const std::lock_guard lock(the_registry().mutex);
    move_out();
}

} // namespace opsift
