#include "libpp/read/common/facts.h"

#include "libpp/report/analysis/breakdown.h"

#include <gtest/gtest.h>

namespace opsift {
namespace {

std::string_view kind(const image& place, std::string_view symbol = "f") {
    return code_kind_names[static_cast<size_t>(kind_of(with_facts(place), symbol))];
}

TEST(facts, tell_whose_code_an_image_holds) {
    for (const char* name : {"/proc/kallsyms", "/boot/vmlinux-6.1", "/no-vmlinux", "/m/ext4.ko",
                             "/m/ext4.ko.zst", "bpf_prog_1a2b"})
        EXPECT_EQ(kind({name}), "kernel") << name;
    for (const char* name : {"/tmp/perf-12.map", "/j/jitted-12-3.so", "/s/12.jo", "[jit]"})
        EXPECT_EQ(kind({name}, no_symbols), "JIT") << name;
    for (const char* name : {"/lib/libm.so", "/lib/libm.so.6", "[vdso]", "[ocl]", "[hsa]"})
        EXPECT_EQ(kind({name}), "libraries") << name;
    for (const char* name : {"[unknown]", "[heap]", "//anon", "anon (tgid:7 range:0x1000-0x1fff)"})
        EXPECT_EQ(kind({name}), "other") << name;
    for (const char* name : {"/bin/sort", "/lib.so/tool", "/bin/a.sort", "/tmp/perf-.map", "/usr/bin/["})
        EXPECT_EQ(kind({name}), "application") << name;
    EXPECT_EQ(kind({.name = "[ext4]", .is_kernel = true}), "kernel");
}

TEST(facts, anonymous_memory_is_jit_only_where_it_is_named) {
    EXPECT_EQ(kind({"[anon]"}, "JS:*run"), "JIT");
    EXPECT_EQ(kind({.name = "[anon:v8]", .is_jit = true}, "JS:*run"), "JIT");
    EXPECT_EQ(kind({.name = "[anon]", .is_jit = true}, no_symbols), "other");
    EXPECT_EQ(kind({"[anon]"}, "[anon]"), "other");
}

TEST(facts, give_an_image_a_name_for_any_run) {
    EXPECT_EQ(with_facts(image{"/opt/v2/libz.so.1"}).stable_name, "libz.so.1");
    EXPECT_EQ(with_facts(image{"/tmp/perf-4711.map"}).stable_name, "[jit]");
    const image memory = with_facts(image{"anon (tgid:7 range:0x1000-0x2000)"});
    EXPECT_EQ(memory.stable_name, "anon");
    EXPECT_EQ(memory.region, (memory_region{0x1000, 0x2000, 7, 4}));
}

TEST(facts, say_where_to_look_for_a_build) {
    EXPECT_EQ(with_facts(image{"/bin/app (deleted)"}).path(), "/bin/app");
    EXPECT_EQ(with_facts(image{.name = "[x-y]", .offsets = addressing::module_offset}).path(), "/x-y");
    EXPECT_FALSE(with_facts(image{"[heap]"}).has_path);
}

TEST(facts, know_an_event_at_any_rate) {
    EXPECT_EQ(event_family("cpu-clock/period=1000/u"), "cpu-clock:u");
    EXPECT_EQ(event_family("cpu/event=0x3c,freq=99/k"), "cpu/event=0x3c/k");
    for (const char* name : {"cpu-clock/period=1000/u", "cpu_core/cycles/u", "cycles:pp", "TIMER:1000:0"})
        EXPECT_TRUE(with_facts(event{name}).is_cpu_time) << name;
    EXPECT_FALSE(with_facts(event{"cpu/event=0x3c/k"}).is_cpu_time);
    EXPECT_TRUE(with_facts(event{"instructions:u"}).counts_work);
    EXPECT_FALSE(with_facts(event{"cache-misses"}).counts_work);
}

} // namespace
} // namespace opsift
