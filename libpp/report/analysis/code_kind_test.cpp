#include "libpp/report/analysis/code_kind.h"

#include <gtest/gtest.h>

namespace opsift {
namespace {

std::string_view kind(const image& place, std::string_view symbol = "f") {
    return code_kind_names[static_cast<size_t>(kind_of(place, symbol))];
}

TEST(code_kind, goes_by_the_name_of_the_image) {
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

TEST(code_kind, anonymous_memory_is_jit_only_where_it_is_named) {
    EXPECT_EQ(kind({"[anon]"}, "JS:*run"), "JIT");
    EXPECT_EQ(kind({.name = "[anon:v8]", .is_jit = true}, "JS:*run"), "JIT");
    EXPECT_EQ(kind({.name = "[anon]", .is_jit = true}, no_symbols), "other");
    EXPECT_EQ(kind({"[anon]"}, "[anon]"), "other");
}

} // namespace
} // namespace opsift
