// What a chunk's events mean to a profile. A recording also holds the environment, the system properties and
// the JVM's arguments: nothing here decodes them, and neither the reader nor the excerpt sees anything else.
#pragma once

#include "libpp/read/jfr/chunk.h"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace opsift::jfr {

enum class quantity : u8 {
    period, // the one that the JVM was set to sample at
    cpu_ticks,
    bytes,
    wait_ticks, // which start at the sample's time
};

struct sample_kind {
    std::string_view type;
    std::string_view event;
    quantity weighs = quantity::period;
    role amount = role::other;
};

// Columns go by the events' names, and these put cpu first.
inline constexpr sample_kind sample_kinds[] = {
    {"jdk.ExecutionSample", "cpu"},
    {"jdk.CPUTimeSample", "cpu-time", quantity::cpu_ticks, role::sampling_period},
    {"jdk.ObjectAllocationSample", "heap-alloc", quantity::bytes, role::weight},
    // These two are the same bytes again, and all that there is before JDK 16.
    {"jdk.ObjectAllocationInNewTLAB", "tlab-alloc", quantity::bytes, role::tlab_size},
    {"jdk.ObjectAllocationOutsideTLAB", "tlab-alloc", quantity::bytes, role::allocation_size},
    {"jdk.JavaMonitorEnter", "monitor-enter", quantity::wait_ticks, role::duration},
    {"jdk.JavaMonitorWait", "monitor-wait", quantity::wait_ticks, role::duration},
    {"jdk.ThreadPark", "park", quantity::wait_ticks, role::duration},
};
inline constexpr const sample_kind& execution_sample = sample_kinds[0];
inline constexpr const sample_kind& cpu_time_sample = sample_kinds[1];

inline constexpr std::string_view setting_type = "jdk.ActiveSetting";
inline constexpr std::string_view process_type = "jdk.JVMInformation";
// In an excerpt, when the first sample of the whole was.
inline constexpr std::string_view first_sample_type = "opsift.FirstSample";

struct sample {
    const sample_kind* kind = nullptr;
    u64 ticks = 0;
    u64 amount = 0;
    value thread;
    value stack;
};

void for_each_sample(chunk& from, const std::function<void(const sample&)>& visit);

// What the events that are no samples say.
struct chunk_facts {
    std::map<u64, u64> periods; // of execution samples in nanoseconds, by the ticks from which each holds
    std::optional<i32> pid;
    std::optional<u64> first_ticks; // of any sample, or the chunk's start if that is later
    u64 lost_cpu_time_samples = 0;
    bool has_lost_data = false;
};

// Leaves out first_ticks, which takes decoding every sample, unless it is wanted.
chunk_facts survey(chunk& from, bool wants_first);

struct java_thread {
    std::optional<i32> tid; // a virtual thread has none
    std::string name;
};

java_thread thread_of(chunk& from, value thread);

struct java_frame {
    value method;
    value tier;
    u32 line = 0;
};

struct java_stack {
    std::vector<java_frame> frames; // the innermost first
    bool is_cut = false;
};

java_stack stack_of(chunk& from, value stack, bool wants_callers);

struct java_method {
    std::string holder; // "java/lang/String"
    std::string name;
    std::string descriptor;
};

java_method method_of(chunk& from, value method);

// Many samples share a thread or a stack, which is worked out for the first. `make` must leave `known` alone.
template <class Map, class Make>
typename Map::mapped_type remembered(Map& known, const typename Map::key_type& key, Make make) {
    const auto [found, is_new] = known.try_emplace(key);
    if (is_new)
        found->second = make();
    return found->second;
}

} // namespace opsift::jfr
