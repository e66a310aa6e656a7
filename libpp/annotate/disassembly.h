// Annotates the output of one run of objdump, line by line as it comes.
#pragma once

#include "libpp/annotate/code_ranges.h"
#include "libpp/annotate/listing.h"
#include "libpp/annotate/objdump_parser.h"

namespace opsift {

// Keeps the code of `ranges`, which are sorted and apart, and drops the rest. It borrows its arguments.
class disassembly {
public:
    disassembly(const report& samples, const elf_file& binary, std::span<const code_range> ranges,
                const listing_options& options, text_buffer& out);

    void add(std::string_view line);

    // Returns how many samples were shown.
    u64 finish();

private:
    const code_range* range_at(u64 address) const;
    void enter(const code_range* range, std::string_view label);
    void add_instruction(u64 address, std::string_view line);
    void add_other(std::string_view line);
    // Writes the held instruction with the samples below `end`, and the lines that came after it.
    void release(u64 end);

    const report& samples_;
    const elf_file& binary_;
    std::span<const code_range> ranges_;
    const listing_options& options_;
    bool is_brief_; // with a context, objdump's headings and blank lines go
    text_buffer& out_;
    listing lines_;
    objdump_parser parser_;

    bool is_in_preamble_ = true;
    bool has_addresses_ = true; // the section is one that samples can be in
    const code_range* range_ = nullptr;
    std::span<const detail> left_; // of that range
    // Where an instruction ends shows only with the next, so it waits here with the lines between them.
    std::string held_;
    std::string cleaned_; // kept for its memory
    std::vector<class_cost> costs_;
    u64 shown_ = 0;
};

} // namespace opsift
