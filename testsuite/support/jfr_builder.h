// Composes a chunk of a JFR recording, with types laid out as a JDK's are.
#pragma once

#include "libpp/read/jfr/chunk_writer.h"

#include <algorithm>
#include <string>
#include <vector>

namespace opsift::testing {

struct jfr_frame {
    std::string_view holder;
    std::string_view name;
    i32 line = -1;
    std::string_view tier = "JIT compiled";
    std::string_view descriptor = "()V";
};

// Its clock has two ticks a nanosecond. Times are in milliseconds from the start of the chunk.
class jfr_builder : public jfr::chunk_writer {
public:
    using fields = jfr::encoder;

    static constexpr u64 ticks_a_ms = 2'000'000;

    // Another JDK has other ids, and more fields.
    explicit jfr_builder(bool is_other_jdk = false)
        : chunk_writer(types(is_other_jdk)), is_other_(is_other_jdk) {}

    u64 thread(u64 tid, std::string_view name) { return thread(tid, fields().text(name)); }
    u64 thread(u64 tid, const fields& name) {
        return add_to_pool("java.lang.Thread",
                           {fields().text("of the system").number(tid).bytes + name.bytes});
    }

    // The innermost frame first.
    u64 stack(const std::vector<jfr_frame>& frames, bool is_cut = false) {
        fields listed;
        listed.byte(is_cut ? 1 : 0).number(frames.size());
        for (const jfr_frame& next : frames) {
            const u64 holder = add_to_pool("java.lang.Class", fields().number(symbol(next.holder)));
            fields method;
            method.number(holder).number(symbol(next.name)).number(symbol(next.descriptor)).byte(0x80);
            listed.number(add_to_pool("jdk.types.Method", method)).number(static_cast<u32>(next.line));
            if (is_other_)
                listed.bytes += "a double";
            listed.number(add_to_pool("jdk.types.FrameType", fields().text(next.tier)));
        }
        return add_to_pool("jdk.types.StackTrace", listed);
    }

    void sample(u64 ms, u64 by, u64 on) { add_event("jdk.ExecutionSample", at(ms).number(by).number(on)); }
    void allocation(u64 ms, u64 by, u64 on, u64 bytes) {
        add_event("jdk.ObjectAllocationSample", at(ms).number(by).number(on).number(bytes));
    }
    void wait(std::string_view type, u64 ms, u64 length_ms, u64 by, u64 on) {
        add_event(type, at(ms).number(length_ms * ticks_a_ms).number(by).number(on));
    }
    void period(u64 ms, std::string_view text) {
        add_event("jdk.ActiveSetting", at(ms).number(id_of("jdk.ExecutionSample")).text("period").text(text));
    }
    // All that it says but the pid has the word "secret".
    void process(u64 pid) {
        add_event("jdk.JVMInformation", at(0).text("-Dsecret").text("Main secret").number(pid));
        const u64 pooled = add_to_pool("java.lang.String", fields().text("pooled secret"));
        add_event("jdk.InitialEnvironmentVariable", at(0).text("secret").byte(2).number(pooled));
        add_event("jdk.InitialSystemProperty", at(0).text("secret").text("secret"));
    }

    // A chunk of one second.
    std::string chunk(u64 second = 0) const {
        constexpr u64 ns = 1'000'000'000;
        return finish({(1'800'000'000 + second) * ns, ns, start_ticks, 2 * ns});
    }

private:
    static constexpr u64 start_ticks = u64{1} << 60; // it takes nine bytes

    static fields at(u64 ms) { return fields().number(start_ticks + ms * ticks_a_ms); }
    u64 symbol(std::string_view text) { return add_to_pool("jdk.types.Symbol", fields().text(text)); }

    static std::vector<jfr::type_layout> types(bool is_other_jdk) {
        constexpr std::string_view string = "java.lang.String";
        constexpr jfr::field_layout time{"startTime", "long"};
        constexpr jfr::field_layout by{"eventThread", "java.lang.Thread", true};
        constexpr jfr::field_layout on{"stackTrace", "jdk.types.StackTrace", true};
        constexpr jfr::field_layout name{"name", "jdk.types.Symbol", true};
        std::vector<jfr::type_layout> made = {
            {"jdk.types.StackFrame",
             {{"method", "jdk.types.Method", true},
              {"lineNumber", "int"},
              {"type", "jdk.types.FrameType", true}}},
            {"jdk.types.StackTrace",
             {{"truncated", "boolean"}, {"frames", "jdk.types.StackFrame", false, true}}},
            {"jdk.types.FrameType", {{"description", string}}},
            {"jdk.types.Symbol", {{"string", string}}},
            {"jdk.types.Method",
             {{"type", "java.lang.Class", true}, name, {"descriptor", name.type, true}, {"flags", "byte"}}},
            {"java.lang.Class", {name}},
            {"java.lang.Thread", {{"osName", string}, {"osThreadId", "long"}, {"javaName", string}}},
            {"jdk.ExecutionSample", {time, {"sampledThread", by.type, true}, on}},
            {"jdk.ObjectAllocationSample", {time, by, on, {"weight", "long"}}},
            {"jdk.ActiveSetting", {time, {"id", "long"}, {"name", string}, {"value", string}}},
            {"jdk.JVMInformation",
             {time, {"jvmArguments", string}, {"javaArguments", string}, {"pid", "long"}}},
        };
        for (const char* type : {"jdk.JavaMonitorEnter", "jdk.JavaMonitorWait", "jdk.ThreadPark"})
            made.push_back({type, {time, {"duration", "long"}, by, on}});
        for (const char* type : {"jdk.InitialEnvironmentVariable", "jdk.InitialSystemProperty"})
            made.push_back({type, {time, {"key", string}, {"value", string}}});
        for (const char* type : {"boolean", "byte", "int", "long", "double", "java.lang.String"})
            made.push_back({type});
        if (is_other_jdk) {
            made.front().fields.insert(made.front().fields.begin() + 2, {"heat", "double"});
            std::ranges::reverse(made);
        }
        return made;
    }

    bool is_other_;
};

// Two threads of process 7, with every kind of sample.
inline std::string busy_jfr_chunk(bool is_other_jdk = false, u64 second = 0) {
    jfr_builder made(is_other_jdk);
    made.process(7);
    made.period(0, "10 ms");
    const u64 first = made.thread(8, "main");
    const u64 worker = made.thread(9, "worker");
    const jfr_frame outer{"a/App", "main", 3, "Interpreted"};
    const u64 mixing = made.stack({{"a/App$In", "mix", 12, "Inlined"}, outer});
    const u64 parking = made.stack({{"a/Lock", "park", -1, "Native"}, {"a/Job", "run", 5}});
    made.sample(100, first, mixing);
    made.sample(300, first, mixing);
    made.sample(310, first, made.stack({outer}));
    made.sample(350, worker, made.stack({{"a/Job", "run", 6}}));
    made.allocation(320, first, mixing, 4096);
    made.wait("jdk.JavaMonitorEnter", 330, 2, first, mixing);
    made.wait("jdk.JavaMonitorWait", 340, 3, first, mixing);
    made.wait("jdk.ThreadPark", 400, 500, worker, parking);
    return made.chunk(second);
}

} // namespace opsift::testing
