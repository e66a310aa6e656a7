// Unwinding by given rules, for both processors on any machine.
#include "libpp/read/perf/perf_reader.h"
#include "libpp/read/recording/unwind/dwarf_expression.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/read_bytes.h"
#include "testsuite/support/ruled_program.h"

#include <dwarf.h>
#include <gtest/gtest.h>

namespace opsift::testing {
namespace {

constexpr u64 code = 0x10000;
constexpr u64 jit_code = 0x900000;
constexpr u64 sp = 0x7000;

// The frames, outermost first.
std::string unwind(ruled_program binary, u64 register_mask, perf_sample taken,
                   const std::vector<u64>& stack) {
    perf_builder data(
        {{.fields = usual_fields | with_registers | with_stack, .register_mask = register_mask}});
    data.map({.start = code, .path = "/a"}).map({.start = jit_code, .path = "//anon"});
    byte_writer words;
    for (const u64 word : stack)
        words.put(word);
    taken.stack = words.str();
    read_request request = full_request();
    request.programs = &binary;
    const std::string line = outcome_of(read_perf_data, data.sample(taken).file(), request);
    const size_t start = line.find("] ") + 2;
    return line.substr(start, line.find(' ', start) - start);
}

const unwind_rule x86_leaf{.cfa_register = 7, .cfa_offset = 8, .saved = {{16, -8}}, .return_register = 16};
const unwind_rule x86_framed{
    .cfa_register = 6, .cfa_offset = 16, .saved = {{6, -16}, {16, -8}}, .return_register = 16};
const unwind_rule x86_outermost{
    .cfa_register = 7, .cfa_offset = 8, .return_register = 16, .is_outermost = true};

std::string unwind_x86(std::vector<unwind_rule> rules, u64 ip, const std::vector<u64>& stack, u64 bp = 0) {
    constexpr u64 bp_sp_and_ip = 7 << 6;
    return unwind({processor::x86_64, std::move(rules)}, bp_sp_and_ip, {.ip = ip, .registers = {bp, sp, ip}},
                  stack);
}

TEST(unwinder, follows_the_rules_to_the_outermost_frame) {
    // The call at the very end of the second function returns to the first byte of the third.
    EXPECT_EQ(unwind_x86({x86_leaf, x86_framed, x86_outermost}, code + 1,
                         {code + 0x200, 0, 0, code + 0x210, code + 0x20}, sp + 16),
              "0x210@/a;0x200@/a;0x1@/a");
}

TEST(unwinder, keeps_what_it_has_when_it_must_stop) {
    EXPECT_EQ(unwind_x86({x86_leaf}, code + 1, {code + 2, code + 3}), "0x3@/a;0x2@/a;0x1@/a");
    EXPECT_EQ(unwind_x86({x86_leaf}, code + 1, {code + 0x502, code + 3}), "0x502@/a;0x1@/a");
    // A frame pointer that points at itself.
    EXPECT_EQ(unwind_x86({x86_framed}, code + 1, {sp, code + 2, 0, 0}, sp), "0x2@/a;0x1@/a");
}

TEST(unwinder, takes_the_address_after_a_signal_frame_as_it_is) {
    const unwind_rule signal{.cfa_expression = {{DW_OP_breg7}, {DW_OP_deref}},
                             .computed = {{16, false, {{DW_OP_breg7, 8}}}},
                             .return_register = 16,
                             .is_signal_frame = true};
    EXPECT_EQ(unwind_x86({signal, x86_outermost, x86_leaf}, code + 1, {sp + 16, code + 0x200, code + 0x110}),
              "0x110@/a;0x200@/a;0x1@/a");
}

TEST(unwinder, crosses_jit_code_by_its_frame_pointer) {
    EXPECT_EQ(unwind_x86({x86_outermost}, jit_code + 1, {0, 0, code + 2}, sp + 8), "0x2@/a;0x900001@[anon]");
}

TEST(unwinder, follows_frame_pointers_where_a_binary_has_no_rules) {
    // push %rbp; mov %rsp,%rbp; nop; ret. The caller, at 0x12, has its frame at sp + 16.
    const ruled_program binary(processor::x86_64, {}, "\x55\x48\x89\xe5\x90\xc3");
    const auto from = [&](u64 offset, u64 bp, const std::vector<u64>& stack) {
        return unwind(binary, 7 << 6, {.ip = code + offset, .registers = {bp, sp, code + offset}}, stack);
    };
    EXPECT_EQ(from(0, sp + 16, {code + 0x12, 0, 0, code + 0x22}), "0x22@/a;0x12@/a;0x0@/a");
    EXPECT_EQ(from(1, sp + 16, {sp + 16, code + 0x12, 0, code + 0x22}), "0x22@/a;0x12@/a;0x1@/a");
    EXPECT_EQ(from(4, sp, {sp + 16, code + 0x12, 0, code + 0x22}), "0x22@/a;0x12@/a;0x4@/a");
    EXPECT_EQ(from(5, sp + 16, {code + 0x12, 0, 0, code + 0x22}), "0x22@/a;0x12@/a;0x5@/a");
    // What is no frame pointer adds no frame.
    EXPECT_EQ(from(4, sp, {0, 0x123456789}), "0x4@/a");
}

TEST(unwinder, finds_the_caller_of_a_leaf_that_has_neither_rules_nor_a_frame) {
    // A leaf of two nops, and then a function that sets its frame pointer, calls it and goes on.
    const ruled_program x86(processor::x86_64, {}, "\x90\x90\x55\x48\x89\xe5\xe8\xf5\xff\xff\xff\x90\x90");
    const auto on_x86 = [&](u64 ip) {
        return unwind(x86, 7 << 6, {.ip = ip, .registers = {sp + 8, sp, ip}}, {code + 11, 0, code + 0x22});
    };
    EXPECT_EQ(on_x86(code + 1), "0x22@/a;0xb@/a;0x1@/a");
    EXPECT_EQ(on_x86(code + 12), "0x22@/a;0xc@/a");

    constexpr u32 nop = 0xd503201f;
    const ruled_program arm64(
        processor::arm64, {},
        byte_writer().put32(nop).put32(nop).put32(0x910003fd).put32(0x97fffffd).put32(nop).str());
    const auto on_arm64 = [&](u64 ip) {
        return unwind(arm64, u64{15} << 29, {.ip = ip, .registers = {sp, code + 16, sp, ip}},
                      {0, code + 0x24});
    };
    EXPECT_EQ(on_arm64(code + 4), "0x24@/a;0x10@/a;0x4@/a");
    EXPECT_EQ(on_arm64(code + 16), "0x24@/a;0x10@/a");
}

TEST(unwinder, on_arm64_goes_back_to_rules_after_a_frame_without_any) {
    const unwind_rule framed{
        .cfa_register = 31, .cfa_offset = 32, .saved = {{29, -32}, {30, -24}}, .return_register = 30};
    // Two words of locals lie above the inner frame's record.
    EXPECT_EQ(unwind({processor::arm64, {framed}}, u64{15} << 29,
                     {.ip = code + 0x104, .registers = {sp, 0, sp, code + 0x104}},
                     {sp + 32, code + 8, 1, code + 0x44, 0, code + 0x208}),
              "0x208@/a;0x8@/a;0x104@/a");
}

TEST(unwinder, starts_a_kernel_sample_where_it_left_user_code) {
    EXPECT_EQ(unwind({processor::x86_64, {x86_leaf}}, 3 << 7,
                     {.ip = 5, .callers = {6}, .is_kernel = true, .registers = {sp, code + 1}}, {code + 2}),
              "0x2@/a;0x1@/a;0x6@/proc/kallsyms;0x5@/proc/kallsyms");
}

TEST(unwinder, on_arm64_uses_the_link_register_and_strips_signatures) {
    const unwind_rule leaf{.cfa_register = 31, .return_register = 30};
    const unwind_rule framed{
        .cfa_register = 31, .cfa_offset = 16, .saved = {{29, -16}, {30, -8}}, .return_register = 30};
    for (const unsigned address_bits : {36, 39, 42, 47, 48, 52}) {
        const u64 signature = ~u64{0} << address_bits & ~(u64{1} << 55);
        EXPECT_EQ(unwind({processor::arm64, {leaf, framed}}, u64{15} << 29,
                         {.ip = code + 4, .registers = {0, signature | (code + 0x108), sp, code + 4}},
                         {0, signature | (code + 0x10c)}),
                  "0x10c@/a;0x108@/a;0x4@/a");
    }
}

TEST(dwarf_expression, has_a_value_only_if_every_step_is_sound) {
    using expression = std::vector<dwarf_operation>;
    perf::machine_state state("one word", sp, std::endian::little);
    state.set(7, sp);
    state.set(16, 0x102b);
    const std::pair<expression, std::optional<u64>> cases[] = {
        // That of a PLT entry, which has pushed a word by its eleventh byte.
        {{{DW_OP_breg7, 8},
          {DW_OP_breg16},
          {DW_OP_lit15},
          {DW_OP_and},
          {DW_OP_lit11},
          {DW_OP_ge},
          {DW_OP_lit3},
          {DW_OP_shl},
          {DW_OP_plus}},
         sp + 16},
        {{{DW_OP_lit1}, {DW_OP_lit5}, {DW_OP_swap}, {DW_OP_minus}}, 4},
        {{{DW_OP_call_frame_cfa}, {DW_OP_plus_uconst, 2}}, 102},
        {{{DW_OP_breg7, 1}, {DW_OP_deref}}, std::nullopt},
        {{{DW_OP_breg3}}, std::nullopt},
        {{{DW_OP_lit1}, {DW_OP_lit0}, {DW_OP_div}}, std::nullopt},
        {{{DW_OP_plus}}, std::nullopt},
        {{{DW_OP_skip, -u64{3}}}, std::nullopt}};
    for (const auto& entry : cases)
        EXPECT_EQ(perf::evaluate(entry.first, state, 100), entry.second) << &entry - cases;
}

} // namespace
} // namespace opsift::testing
