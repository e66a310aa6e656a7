#include "libpp/image/dwarf/sections/call_frames.h"

#include "libpp/image/dwarf/sections/numbers.h"

#include <dwarf.h>

#include <algorithm>
#include <array>

namespace opsift {
namespace {

// What follows an operation that the unwinder does not know is lost, but the unwinder stops there anyway.
dwarf_operation read_operation(byte_cursor& in) {
    dwarf_operation read{.position = in.position()};
    read.code = in.read<u8>();
    if (read.code >= DW_OP_breg0 && read.code <= DW_OP_breg31)
        read.first = read_sleb(in);
    // clang-format off
    switch (read.code) {
    case DW_OP_const1u: case DW_OP_pick: read.first = in.read<u8>(); break;
    case DW_OP_const1s: read.first = static_cast<u64>(i64{in.read<std::int8_t>()}); break;
    case DW_OP_const2u: read.first = in.read<u16>(); break;
    case DW_OP_const2s: case DW_OP_skip: case DW_OP_bra: read.first = static_cast<u64>(in.read<std::int16_t>()); break;
    case DW_OP_const4u: read.first = in.read<u32>(); break;
    case DW_OP_const4s: read.first = static_cast<u64>(in.read<i32>()); break;
    case DW_OP_const8u: case DW_OP_const8s: read.first = in.read<u64>(); break;
    case DW_OP_constu: case DW_OP_plus_uconst: case DW_OP_regx: read.first = read_uleb(in); break;
    case DW_OP_consts: read.first = read_sleb(in); break;
    case DW_OP_bregx: read.first = read_uleb(in); read.second = read_sleb(in); break;
    case DW_OP_addr: case DW_OP_deref_size: in.skip(in.left()); break;
    default: break;
    }
    // clang-format on
    return read;
}

void append_operations(std::string_view bytes, std::endian order, std::vector<dwarf_operation>& expression) {
    for (byte_cursor in(bytes, order, {}); in.left() > 0;)
        expression.push_back(read_operation(in));
}

// How one register of the caller is found.
struct register_rule {
    enum kind : u8 { same, undefined, at_offset, is_offset, in_register, at_expression, is_expression };

    u32 number;
    kind how;
    u64 operand; // for an expression, where its length is in the section
};

// A row of the table that the instructions describe. It is copied often, and few registers have rules.
struct frame_row {
    // All integer registers of the machines that are unwound, and the one of the return address.
    static constexpr u32 followed_registers = 33;

    u64 cfa_register = ~u64{0};
    u64 cfa_offset = 0;
    std::optional<u64> cfa_expression;
    size_t count = 0;
    std::array<register_rule, followed_registers + 1> rules;

    frame_row() {} // NOLINT(modernize-use-equals-default): that would let `rules` be cleared
    frame_row(const frame_row& other) { *this = other; }
    frame_row& operator=(const frame_row& other) { // NOLINT(bugprone-unhandled-self-assignment)
        cfa_register = other.cfa_register;
        cfa_offset = other.cfa_offset;
        cfa_expression = other.cfa_expression;
        count = other.count;
        std::copy_n(other.rules.begin(), count, rules.begin());
        return *this;
    }
    ~frame_row() = default;

    size_t index_of(u64 number) const {
        size_t at = 0;
        while (at < count && rules[at].number != number)
            ++at;
        return at;
    }
};

class frame_machine {
public:
    frame_machine(const frame_section& section, const frame_entry& entry)
        : section_(section), entry_(entry), location_(entry.code.begin) {}

    // Throws too_short if the instructions are cut off.
    std::optional<unwind_rule> rule_at(u64 address) {
        if (!run(entry_.common.instructions, address))
            return std::nullopt;
        initial_ = row_;
        if (!run(entry_.instructions, address) || (!row_.cfa_expression && row_.cfa_register == ~u64{0}))
            return std::nullopt;

        unwind_rule rule{.return_register = entry_.common.return_register,
                         .is_signal_frame = entry_.common.is_signal_frame};
        if (row_.cfa_expression) {
            append_expression(*row_.cfa_expression, rule.cfa_expression);
        } else {
            rule.cfa_register = static_cast<u32>(row_.cfa_register);
            rule.cfa_offset = static_cast<i64>(row_.cfa_offset);
        }
        rule.saved.reserve(row_.count);
        for (const register_rule& each : std::span(row_.rules).first(row_.count))
            add_register(each, rule);
        return rule;
    }

private:
    // False at an instruction that makes no sense.
    bool run(std::string_view instructions, u64 address) {
        constexpr u8 operand_bits = 0x3f;
        for (byte_cursor in(instructions, section_.order, {}); in.left() > 0 && location_ <= address;) {
            const auto code = in.read<u8>();
            const u8 operand = code & operand_bits;
            if (code - operand == DW_CFA_advance_loc)
                advance(operand);
            else if (code - operand == DW_CFA_offset)
                set(operand, register_rule::at_offset, scaled(read_uleb(in)));
            else if (code - operand == DW_CFA_restore)
                restore(operand);
            else if (!step(code, in))
                return false;
        }
        return true;
    }

    bool step(u8 code, byte_cursor& in) {
        constexpr size_t deepest_memory = 64;
        constexpr u8 negate_signing_with_pc = 0x2c; // arm64's, like DW_CFA_GNU_window_save there
        // clang-format off
        switch (code) {
        case DW_CFA_nop: case DW_CFA_GNU_window_save: case negate_signing_with_pc: return true;
        case DW_CFA_GNU_args_size: read_uleb(in); return true;
        case DW_CFA_set_loc: location_ = section_.read_address(in, entry_.common.address_encoding); return true;
        case DW_CFA_advance_loc1: advance(in.read<u8>()); return true;
        case DW_CFA_advance_loc2: advance(in.read<u16>()); return true;
        case DW_CFA_advance_loc4: advance(in.read<u32>()); return true;
        case DW_CFA_def_cfa: define_cfa(read_uleb(in)); row_.cfa_offset = read_uleb(in); return true;
        case DW_CFA_def_cfa_sf: define_cfa(read_uleb(in)); row_.cfa_offset = scaled(read_sleb(in)); return true;
        case DW_CFA_def_cfa_register: define_cfa(read_uleb(in)); return true;
        case DW_CFA_def_cfa_offset: row_.cfa_offset = read_uleb(in); return true;
        case DW_CFA_def_cfa_offset_sf: row_.cfa_offset = scaled(read_sleb(in)); return true;
        case DW_CFA_def_cfa_expression: row_.cfa_expression = skip_expression(in); return true;
        // clang-format on
        case DW_CFA_remember_state:
            remembered_.push_back(row_);
            return remembered_.size() <= deepest_memory;
        case DW_CFA_restore_state:
            if (remembered_.empty())
                return false;
            row_ = remembered_.back();
            remembered_.pop_back();
            return true;
        default:
            return step_of_register(code, read_uleb(in), in);
        }
    }

    bool step_of_register(u8 code, u64 number, byte_cursor& in) {
        using enum register_rule::kind;
        // clang-format off
        switch (code) {
        case DW_CFA_restore_extended: restore(number); return true;
        case DW_CFA_undefined: set(number, undefined, 0); return true;
        case DW_CFA_same_value: set(number, same, 0); return true;
        case DW_CFA_register: set(number, in_register, read_uleb(in)); return true;
        case DW_CFA_offset_extended: set(number, at_offset, scaled(read_uleb(in))); return true;
        case DW_CFA_offset_extended_sf: set(number, at_offset, scaled(read_sleb(in))); return true;
        case DW_CFA_GNU_negative_offset_extended: set(number, at_offset, -scaled(read_uleb(in))); return true;
        case DW_CFA_val_offset: set(number, is_offset, scaled(read_uleb(in))); return true;
        case DW_CFA_val_offset_sf: set(number, is_offset, scaled(read_sleb(in))); return true;
        case DW_CFA_expression: set(number, at_expression, skip_expression(in)); return true;
        case DW_CFA_val_expression: set(number, is_expression, skip_expression(in)); return true;
        default: return false;
        }
        // clang-format on
    }

    void advance(u64 steps) { location_ += steps * entry_.common.code_factor; }
    u64 scaled(u64 offset) const { return offset * static_cast<u64>(entry_.common.data_factor); }

    void define_cfa(u64 number) {
        row_.cfa_register = number;
        row_.cfa_expression.reset();
    }

    void set(u64 number, register_rule::kind how, u64 operand) {
        if (number >= frame_row::followed_registers && number != entry_.common.return_register)
            return;
        const size_t at = row_.index_of(number);
        row_.rules[at] = {static_cast<u32>(number), how, operand};
        row_.count = std::max(row_.count, at + 1);
    }

    void restore(u64 number) {
        const size_t at = initial_.index_of(number);
        if (at < initial_.count)
            set(number, initial_.rules[at].how, initial_.rules[at].operand);
        else
            set(number, register_rule::same, 0);
    }

    u64 skip_expression(byte_cursor& in) const {
        const auto position = static_cast<u64>(in.rest().data() - section_.bytes.data());
        in.skip(read_uleb(in));
        return position;
    }

    void append_expression(u64 position, std::vector<dwarf_operation>& expression) const {
        byte_cursor in(section_.bytes, section_.order, {});
        in.seek(position);
        append_operations(in.take(read_uleb(in)), section_.order, expression);
    }

    void add_register(const register_rule& entry, unwind_rule& rule) const {
        using enum register_rule::kind;
        constexpr dwarf_operation cfa{.code = DW_OP_call_frame_cfa, .position = ~u64{0}};
        const auto [number, how, operand] = entry;
        if (how == undefined) {
            rule.is_outermost |= number == rule.return_register;
        } else if (how == at_offset) {
            rule.saved.push_back({number, static_cast<i64>(operand)});
        } else if (how == in_register) {
            rule.computed.push_back({number, true, {{DW_OP_regx, operand}}});
        } else if (how == is_offset) {
            rule.computed.push_back({number, true, {cfa, {DW_OP_plus_uconst, operand}}});
        } else if (how != same) {
            rule.computed.push_back({number, how == is_expression, {cfa}});
            append_expression(operand, rule.computed.back().expression);
        }
    }

    const frame_section& section_;
    const frame_entry& entry_;
    u64 location_;
    frame_row row_;
    frame_row initial_;
    std::vector<frame_row> remembered_;
};

} // namespace

std::optional<unwind_rule> rule_in(const frame_table& table, u64 address) {
    const std::optional<frame_entry> entry = table.entry_at(address);
    try {
        return entry ? frame_machine(table.section(), *entry).rule_at(address) : std::nullopt;
    } catch (const too_short&) {
        return std::nullopt;
    }
}

} // namespace opsift
