#include "libpp/report/overview/symbol_roles.h"

namespace opsift {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

// Templates and generics of the standard libraries are compiled into the user's program.
bool is_standard(std::string_view name) {
    if (!name.starts_with("_Z"))
        return starts_with_any(name, {"std::", "core::", "alloc::", "runtime.", "java.", "jdk.", "sun."}) ||
               starts_with_any(java_method(name), {"java.", "jdk.", "sun."}) || name.ends_with("@plt");
    name.remove_prefix(std::min(name.find_first_not_of("NK", 2), name.size()));
    return starts_with_any(name, {"St", "9__gnu_cxx", "3std", "4core", "5alloc"}) || name.ends_with("@plt");
}

bool is_launcher(std::string_view name) {
    return is_among(name,
                    {"_start", "__libc_start_main", "__libc_start_main_impl", "__libc_start_call_main",
                     "libc_start_main_stage2", "clone", "clone3", "__clone", "__clone3", "thread_start"});
}

bool is_starter(std::string_view name) {
    if (name.starts_with("runtime."))
        return is_among(name.substr(0, name.rfind(".abi0")),
                        {"runtime.goexit", "runtime.main", "runtime.mstart", "runtime.rt0_go",
                         "runtime.mcall", "runtime.morestack", "runtime.systemstack"});
    return is_among(name, {"main", "start_thread", "execute_native_thread_routine", "__start_context",
                           "make_fcontext", "_dl_start", "_dl_start_user"});
}

frame_role role_of(const symbol& entry, const image& home) {
    if (home.kind == image_kind::kernel || home.kind == image_kind::wait)
        return frame_role::kernel;
    if (entry.kind != symbol_kind::named)
        return home.kind == image_kind::memory ? frame_role::garbage : frame_role::library;
    if (!entry.raw_name.starts_with("_Z")) {
        const std::string_view name = entry.raw_name.substr(0, entry.raw_name.find('@'));
        if (is_launcher(name))
            return frame_role::launcher;
        if (is_starter(name))
            return frame_role::starter;
    }
    const bool is_of_system =
        home.kind == image_kind::library && (!home.has_path || is_system_path(home.name));
    const bool is_of_jvm =
        home.kind == image_kind::jit &&
        starts_with_any(entry.raw_name, {"Interpreter", "StubRoutines", "vtable ", "itable ", "I2C/"});
    return is_of_system || is_of_jvm || is_standard(entry.raw_name) ? frame_role::library : frame_role::own;
}

} // namespace

symbol_roles::symbol_roles(const report& built) {
    for (const symbol& entry : built.symbols) {
        const frame_role role = role_of(entry, built.image_of(entry.image));
        roles_.add(role);
        is_own_.add(role == frame_role::own || (role == frame_role::starter && entry.raw_name == "main") ? 1
                                                                                                         : 0);
    }
}

std::vector<symbol_id> heaviest_symbols(const id_vector<symbol_id, u64>& weights, size_t most) {
    std::vector<symbol_id> ids;
    for (const symbol_id id : weights.ids())
        if (weights[id] != 0)
            ids.push_back(id);
    std::vector<symbol_id> heaviest(std::min(ids.size(), most));
    std::partial_sort_copy(
        ids.begin(), ids.end(), heaviest.begin(), heaviest.end(), [&](symbol_id left, symbol_id right) {
            return weights[left] != weights[right] ? weights[left] > weights[right] : left < right;
        });
    return heaviest;
}

std::string_view java_method(std::string_view name) {
    const size_t parameters = name.find('(');
    std::string_view method = name.substr(0, parameters);
    take_until(method, ' ');
    const bool is_one = parameters != std::string_view::npos && method.find('.') != std::string_view::npos &&
                        method.find_first_of(" :/") == std::string_view::npos;
    return is_one ? method : std::string_view();
}

bool is_waiting_call(std::string_view name) {
    return starts_with_any(name, {"__", "_IO_", "pthread_", "epoll_"}) ||
           is_among(name, {"accept",    "accept4",  "clock_gettime", "clock_nanosleep", "connect",
                           "fdatasync", "flock",    "fsync",         "nanosleep",       "open",
                           "open64",    "pause",    "poll",          "ppoll",           "pread64",
                           "pselect",   "pwrite64", "read",          "readv",           "recv",
                           "recvfrom",  "recvmsg",  "sched_yield",   "select",          "sem_wait",
                           "send",      "sendmsg",  "sendto",        "sleep",           "syscall",
                           "usleep",    "wait",     "wait4",         "waitid",          "waitpid",
                           "write",     "writev"});
}

bool is_system_path(std::string_view path) {
    return starts_with_any(path,
                           {"/usr/include/", "/usr/lib", "/usr/bin/../", "/lib/", "/lib64/", "/rustc/"});
}

} // namespace opsift
