// Frame-pointer chains on machines with a link register.
#include "libpp/read/perf/perf_reader.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/read_bytes.h"
#include "testsuite/support/ruled_program.h"

#include <gtest/gtest.h>

namespace opsift::testing {
namespace {

constexpr u64 chained_code = 0x10000;

// The frames, outermost first. They are the same whether or not the file names its machine.
std::string frames_of(ruled_program binary, const perf_sample& taken) {
    const bool is_arm64 = binary.machine() == processor::arm64;
    perf_builder data({{.fields = usual_fields | with_registers, .register_mask = u64{1} << 30}});
    data.map({.start = chained_code, .path = "/a"}).sample(taken);
    read_request request = full_request();
    request.programs = &binary;
    const std::string line = outcome_of(read_perf_data, data.file(), request);
    EXPECT_EQ(
        outcome_of(read_perf_data, data.text_feature(6, is_arm64 ? "aarch64" : "ppc64le").file(), request),
        line);
    const size_t start = line.find("] ") + 2;
    return line.substr(start, line.find(' ', start) - start);
}

ruled_program arm64_leaf_and_framed() {
    return {processor::arm64,
            {{.cfa_register = 31, .return_register = 30},
             {.cfa_register = 29, .cfa_offset = 16, .saved = {{29, -16}, {30, -8}}, .return_register = 30}}};
}

TEST(chain_finder, on_arm64_the_link_register_is_the_caller_until_it_is_stored) {
    const auto from = [](u64 offset, u64 link) {
        return frames_of(arm64_leaf_and_framed(), {.ip = chained_code + offset,
                                                   .callers = {chained_code + 0x308},
                                                   .registers = {chained_code + link}});
    };
    EXPECT_EQ(from(4, 0x108), "0x308@/a;0x108@/a;0x4@/a");
    EXPECT_EQ(from(4, 0x308), "0x308@/a;0x4@/a");
    EXPECT_EQ(from(0x110, 0x108), "0x308@/a;0x110@/a");
    EXPECT_EQ(from(0x210, 0x108), "0x308@/a;0x210@/a"); // no rule says
}

TEST(chain_finder, on_arm64_a_system_call_has_its_caller_too) {
    EXPECT_EQ(
        frames_of(arm64_leaf_and_framed(), {.ip = 5,
                                            .callers = {user_context, chained_code + 4, chained_code + 0x308},
                                            .is_kernel = true,
                                            .registers = {chained_code + 0x108}}),
        "0x308@/a;0x108@/a;0x4@/a;0x5@/proc/kallsyms");
}

TEST(chain_finder, on_arm64_signatures_are_taken_off) {
    for (const u64 signature : {u64{0x2d59} << 39, u64{0x5a} << 48})
        EXPECT_EQ(frames_of(arm64_leaf_and_framed(), {.ip = chained_code + 4,
                                                      .callers = {signature | (chained_code + 0x308)},
                                                      .registers = {signature | (chained_code + 0x108)}}),
                  "0x308@/a;0x108@/a;0x4@/a");
}

TEST(chain_finder, on_power_the_rules_say_which_entry_is_stale) {
    const ruled_program binary(
        processor::power,
        {{.cfa_register = 1, .return_register = 65},
         {.cfa_register = 1, .cfa_offset = 32, .return_register = 65},
         {.cfa_register = 1, .cfa_offset = 32, .saved = {{65, 16}}, .return_register = 65}});
    const std::vector<u64> callers{chained_code + 0x504, chained_code + 0x604, chained_code + 0x704};
    EXPECT_EQ(frames_of(binary, {.ip = chained_code + 4, .callers = callers}),
              "0x704@/a;0x604@/a;0x504@/a;0x4@/a");
    EXPECT_EQ(frames_of(binary, {.ip = chained_code + 0x104, .callers = callers}),
              "0x704@/a;0x504@/a;0x104@/a");
    EXPECT_EQ(frames_of(binary, {.ip = chained_code + 0x204, .callers = callers}),
              "0x704@/a;0x604@/a;0x204@/a");
    EXPECT_EQ(frames_of(binary, {.ip = chained_code + 0x304,
                                 .callers = {chained_code + 0x504, chained_code + 0x504}}),
              "0x504@/a;0x304@/a");
    EXPECT_EQ(frames_of(binary, {.ip = 5,
                                 .callers = {0, user_context, chained_code + 0x204, chained_code + 0x504,
                                             chained_code + 0x604},
                                 .is_kernel = true}),
              "0x604@/a;0x204@/a;0x5@/proc/kallsyms");
}

} // namespace
} // namespace opsift::testing
