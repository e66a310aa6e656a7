// Stands in for every binary of a recording, so that stacks of any machine can be tested on any other.
#pragma once

#include "libpp/model/programs.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace opsift::testing {

// A function each 0x100 bytes, with one rule.
class ruled_program : public program, public program_source {
public:
    ruled_program(processor machine, std::vector<unwind_rule> rules, std::string code = {})
        : machine_(machine), rules_(std::move(rules)), code_(std::move(code)) {}

    std::span<const program_segment> segments() const override { return {}; }
    processor machine() const override { return machine_; }
    std::optional<unwind_rule> rule_at(u64 offset) const override {
        return offset / 0x100 < rules_.size() ? std::optional(rules_[offset / 0x100]) : std::nullopt;
    }
    std::string_view bytes_at(u64 offset, u64 size) const override {
        return std::string_view(code_).substr(std::min<u64>(offset, code_.size()), size);
    }
    const program* program_of(const image& /*wanted*/) override { return this; }
    std::optional<std::string> find_side_file(const std::string& /*path*/,
                                              const std::string& /*archive*/) override {
        return std::nullopt;
    }

private:
    processor machine_;
    std::vector<unwind_rule> rules_;
    std::string code_;
};

} // namespace opsift::testing
