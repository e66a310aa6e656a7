// The parts that a report has only if they are asked for.
#pragma once

#include "libutil++/ids.h"

#include <initializer_list>

namespace opsift {

enum class report_part : u8 {
    symbols, // rows are symbols, not images; every other part implies it
    lines,
    details,
    code,
    graph,
    inclusive,
    stacks,
    places, // stacks whose frames are addresses, with their lines
};

class part_set {
public:
    constexpr part_set() = default;
    constexpr part_set(std::initializer_list<report_part> parts) {
        for (const report_part part : parts)
            add(part);
    }

    // With the parts that it implies.
    constexpr part_set& add(report_part part, bool is_wanted = true) {
        using enum report_part;
        if (is_wanted)
            bits_ |= bit(part) | bit(symbols) | (part == places ? bit(stacks) | bit(lines) : 0);
        return *this;
    }

    constexpr part_set operator|(part_set other) const {
        other.bits_ |= bits_;
        return other;
    }

    constexpr bool has(report_part part) const { return (bits_ & bit(part)) != 0; }

    // Whether they are built from the callers of samples.
    constexpr bool need_callers() const {
        return has(report_part::stacks) || has(report_part::graph) || has(report_part::inclusive);
    }

private:
    static constexpr u32 bit(report_part part) { return 1U << static_cast<u32>(part); }

    u32 bits_ = 0;
};

} // namespace opsift
