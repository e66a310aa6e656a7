#include "libpp/annotate/disassembly.h"

#include "libpp/image/elf/elf_file.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <utility>

namespace opsift {
namespace {

constexpr u64 no_end = ~u64{0};

// Not every objdump cleans the names that it prints. Its tabs stay, and the form feeds and line ends of
// source.
void blot_out_other_controls(std::string& line) {
    const size_t size = line.size() - (line.ends_with('\r') ? 1 : 0);
    for (size_t begin = 0, end = 0; begin < size; begin = end + 1) {
        for (end = begin; end < size && line[end] != '\t' && line[end] != '\f';)
            ++end;
        blot_out_controls(std::span(line).subspan(begin, end - begin));
    }
}

// objdump puts a symbol in angle brackets, perhaps with "+0x10" or "@plt" after it. Mangled names start with
// an underscore.
void demangle_names(std::string& line, const listing_options& options) {
    for (size_t at = line.find("<_"); at != std::string::npos; at = line.find("<_", at)) {
        const size_t end = line.find_first_of("+-@<> ", ++at);
        if (end == std::string::npos || line[end] == '<' || line[end] == ' ') // objdump -C has been there
            return;
        const std::string name = on_one_line(options.demangle(std::string_view(line).substr(at, end - at)));
        line.replace(at, end - at, name);
        at += name.size();
    }
}

// In a module every section starts at 0, and addresses stand for .text alone.
bool has_own_addresses(const elf_file& binary, std::string_view section_name) {
    const elf_section* section = binary.is_relocatable() ? binary.find_section(section_name) : nullptr;
    return !binary.is_relocatable() || section_name == ".text" ||
           (section != nullptr && section->address != 0);
}

} // namespace

disassembly::disassembly(const report& samples, const elf_file& binary, std::span<const code_range> ranges,
                         const listing_options& options, text_buffer& out)
    : samples_(samples), binary_(binary), ranges_(ranges), options_(options),
      is_brief_(options.context.has_value()), out_(out), lines_(samples, options, false, out) {}

void disassembly::add(std::string_view line) {
    const objdump_line parsed = parser_.parse(line);
    // Most lines of a whole image are dropped.
    if (parsed.kind == objdump_line::instruction && range_ == nullptr && range_at(parsed.address) == nullptr)
        return;
    blot_out_other_controls(cleaned_.assign(line));
    if (is_brief_ && parsed.kind != objdump_line::other)
        demangle_names(cleaned_, options_);
    line = cleaned_;
    switch (parsed.kind) {
    case objdump_line::section:
        has_addresses_ = has_own_addresses(binary_, parsed.section_name);
        if (!is_brief_)
            add_other(line);
        break;
    case objdump_line::label:
        is_in_preamble_ = false;
        if (const code_range* range = range_at(parsed.address); range == nullptr || range != range_) {
            enter(range, line);
        } else {
            release(parsed.address);
            lines_.end_stretch();
            out_ << line << '\n';
        }
        break;
    case objdump_line::named_instruction:
        // As in OProfile, a run for one symbol then has no label.
        if (std::exchange(is_in_preamble_, false) && ranges_.size() == 1 && !is_brief_) {
            range_ = ranges_.data();
            left_ = range_->details;
        }
        [[fallthrough]];
    case objdump_line::instruction:
        add_instruction(parsed.address, line);
        break;
    case objdump_line::other:
        if (!is_brief_ || (!line.empty() && !is_in_preamble_))
            add_other(line);
    }
}

u64 disassembly::finish() {
    enter(nullptr, {});
    return shown_;
}

const code_range* disassembly::range_at(u64 address) const {
    if (!has_addresses_)
        return nullptr;
    if (range_ != nullptr && address >= range_->begin && address < range_->end)
        return range_;
    const auto above = std::ranges::upper_bound(ranges_, address, {}, &code_range::begin);
    return above != ranges_.begin() && address < above[-1].end ? &above[-1] : nullptr;
}

void disassembly::enter(const code_range* range, std::string_view label) {
    release(no_end);
    lines_.end_stretch();
    range_ = range;
    if (range == nullptr)
        return;
    left_ = range->details;
    if (is_brief_)
        out_ << '\n';
    out_ << label;
    lines_.write_note({&range->entry, 1}, out_);
    out_ << '\n';
}

void disassembly::add_instruction(u64 address, std::string_view line) {
    if (const code_range* range = range_at(address); range == range_) {
        release(address);
    } else {
        // objdump has no label here, so we end one symbol and start the next as it would.
        if (!is_brief_)
            add_other({});
        const auto name = is_brief_ ? &symbol::name : &symbol::raw_name;
        enter(range, range ? fmt::format("{:0{}x} <{}>:", address, binary_.is_64_bit() ? 16 : 8,
                                         on_one_line(samples_.symbols[range->entry->symbol].*name))
                           : std::string());
    }
    if (range_ != nullptr)
        held_.append(line).push_back('\n');
}

void disassembly::add_other(std::string_view line) {
    if (!held_.empty())
        held_.append(line).push_back('\n');
    else if (is_in_preamble_ || range_ != nullptr)
        lines_.add({}, line);
}

void disassembly::release(u64 end) {
    if (held_.empty())
        return;
    costs_.clear();
    for (; !left_.empty() && left_.front().address + range_->bias < end; left_ = left_.subspan(1))
        add_costs(costs_, samples_[left_.front().costs]);
    for (const class_cost& entry : costs_)
        shown_ += entry.value.samples;

    std::string_view rest = held_;
    lines_.add(costs_, take_until(rest, '\n'));
    while (!rest.empty())
        lines_.add({}, take_until(rest, '\n'));
    held_.clear();
}

} // namespace opsift
