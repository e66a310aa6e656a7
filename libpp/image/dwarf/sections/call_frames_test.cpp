// Our reading of call frame information, beside libdw's.
#include "libpp/image/dwarf/sections/call_frames.h"
#include "testsuite/support/run.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

namespace opsift::testing {
namespace {

// The CFA's register and offset, and where the integer registers are saved.
using plain_rule = std::tuple<u64, i64, std::map<u32, i64>>;
constexpr u32 compared_registers = 17;

// Nothing if there is none, or an expression gives the CFA.
std::optional<plain_rule> libdws_rule(Dwarf_CFI* table, u64 address) {
    Dwarf_Frame* frame = nullptr;
    if (dwarf_cfi_addrframe(table, address, &frame) != 0)
        return std::nullopt;
    const std::unique_ptr<void, void (*)(void*)> owner(frame, std::free);
    Dwarf_Op* steps = nullptr;
    size_t count = 0;
    if (dwarf_frame_cfa(frame, &steps, &count) != 0 || count != 1 || steps->atom != DW_OP_bregx)
        return std::nullopt;
    plain_rule rule{steps->number, static_cast<i64>(steps->number2), {}};
    for (u32 number = 0; number < compared_registers; ++number) {
        std::array<Dwarf_Op, 3> room{};
        dwarf_frame_register(frame, static_cast<int>(number), room.data(), &steps, &count);
        if (count == 2 && steps[0].atom == DW_OP_call_frame_cfa && steps[1].atom == DW_OP_plus_uconst)
            std::get<2>(rule)[number] = static_cast<i64>(steps[1].number);
    }
    return rule;
}

std::optional<plain_rule> our_rule(const frame_table& table, u64 address) {
    const std::optional<unwind_rule> found = rule_in(table, address);
    if (!found || !found->cfa_expression.empty())
        return std::nullopt;
    plain_rule rule{found->cfa_register, found->cfa_offset, {}};
    for (const auto& [number, offset] : found->saved)
        if (number < compared_registers && offset != 0)
            std::get<2>(rule)[number] = offset;
    return rule;
}

// A program of this machine, whatever ours were built for.
std::string some_program(const scratch& folder) {
    output_of(folder, "cp \"$(command -v bash)\" program");
    return folder / "program";
}

TEST(call_frames, agree_with_libdw_with_and_without_the_linkers_index) {
    const scratch folder;
    const elf_file file{regular_file(some_program(folder))};
    const elf_handle handle = file.open_handle();
    const std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> theirs(dwarf_getcfi_elf(handle.get()),
                                                                 dwarf_cfi_end);
    const std::vector<address_range> functions = find_function_bounds(file);
    if (!theirs || functions.size() < 100 || file.machine() != EM_X86_64)
        GTEST_SKIP() << "bash has no .eh_frame for x86-64";

    const frame_table indexed(file);
    const frame_table searched(frame_section_of(file, ".eh_frame"));
    EXPECT_EQ(indexed.starts(), searched.starts());
    std::mt19937 random(1);
    size_t with_rules = 0;
    for (const auto [begin, end] : functions)
        for (const u64 address : {begin, begin + random() % (end - begin + 1), end - 1, end}) {
            const std::optional<plain_rule> expected = libdws_rule(theirs.get(), address);
            ASSERT_EQ(our_rule(indexed, address), expected) << std::hex << address;
            ASSERT_EQ(our_rule(searched, address), expected) << std::hex << address;
            with_rules += expected ? 1 : 0;
        }
    EXPECT_GT(with_rules, 2 * functions.size());
}

TEST(call_frames, a_cut_section_keeps_the_entries_before_the_cut) {
    const scratch folder;
    const elf_file file{regular_file(some_program(folder))};
    const frame_section whole = frame_section_of(file, ".eh_frame");
    const frame_table all(whole);
    size_t functions = 0;
    for (size_t size = 0; size < std::min<size_t>(whole.bytes.size(), 600); ++size) {
        const std::string copy(whole.bytes.substr(0, size));
        const frame_table some(frame_section{copy, whole.address, whole.order, whole.is_64_bit});
        ASSERT_GE(some.starts().size(), functions);
        functions = some.starts().size();
        for (const u64 start : some.starts())
            ASSERT_EQ(rule_in(some, start), rule_in(all, start));
    }
    EXPECT_EQ(functions == 0, all.starts().empty());
}

} // namespace
} // namespace opsift::testing
