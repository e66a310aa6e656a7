// Version 2 of GCC's AutoFDO file. Words are in our byte order; GCC tells by the first which that is.
#include "libpp/format/compilers/compiler_formats.h"
#include "libutil++/error.h"
#include "libutil++/numbering.h"

namespace opsift {
namespace {

constexpr u32 magic = 0x67636461;
constexpr u32 version = 2;
constexpr u32 names_tag = 0xaa000000;
constexpr u32 functions_tag = 0xac000000;
constexpr u32 modules_tag = 0xae000000;
constexpr u32 call_target = 7;

struct word_buffer {
    std::string bytes;

    void word(size_t value) {
        const auto narrow = static_cast<u32>(value);
        bytes.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
    }
    void counter(u64 value) {
        word(static_cast<u32>(value));
        word(static_cast<u32>(value >> 32));
    }
    void location(line_position at) { word(u32{at.offset} << 16 | std::min<u32>(at.discriminator, 0xffff)); }
    void section(u32 tag, const word_buffer& content) {
        word(tag);
        word(chunk_count(content.bytes.size(), sizeof(u32)));
        bytes += content.bytes;
    }
};

// The count of the first line that has one.
u64 first_count(const function_counts& function) {
    std::optional<std::pair<line_position, u64>> first;
    const auto offer = [&](line_position at, u64 count) {
        if (count != 0 && (!first || at < first->first))
            first = {at, count};
    };
    for (const auto& [position, line] : function.lines)
        offer(position, line.count);
    for (const auto& [call, callee] : function.inlined)
        if (callee->total != 0 && (!first || call.first < first->first))
            offer(call.first, first_count(*callee));
    return first ? first->second : 0;
}

class afdo_writer {
public:
    explicit afdo_writer(const code_profile& counted) {
        names_.add({});
        functions_.word(counted.functions.size());
        for (const auto& [name, function] : counted.functions) {
            // GCC takes a function that was never entered for one that never runs.
            functions_.counter(function.entries != 0 ? function.entries : first_count(function));
            add_body(name, function);
        }
    }

    void write(output& out) const {
        word_buffer names;
        names.word(names_.keys().size());
        for (const std::string_view name : names_.keys()) {
            names.word(name.size() + 1);
            (names.bytes += name) += '\0';
        }
        word_buffer file;
        for (const u32 word : {magic, version, 0U})
            file.word(word);
        file.section(names_tag, names);
        file.section(functions_tag, functions_);
        for (const u32 word : {modules_tag, 0U, 0U})
            file.word(word);
        out.write(file.bytes);
    }

private:
    void add_body(std::string_view name, const function_counts& function) {
        functions_.word(names_.add(name));
        functions_.word(function.lines.size());
        functions_.word(function.inlined.size());
        // GCC 12 ignores discriminators, and keeps the last count of each line: that is to be the largest.
        std::vector<const decltype(function.lines)::value_type*> lines;
        lines.reserve(function.lines.size());
        for (const auto& line : function.lines)
            lines.push_back(&line);
        std::ranges::stable_sort(
            lines, {}, [](const auto* line) { return std::pair(line->first.offset, line->second.count); });
        for (const auto* line : lines) {
            functions_.location(line->first);
            functions_.word(line->second.callees.size());
            functions_.counter(line->second.count);
            for (const auto& [callee, count] : line->second.callees) {
                functions_.word(call_target);
                functions_.counter(names_.add(callee));
                functions_.counter(count);
            }
        }
        for (const auto& [call, callee] : function.inlined) {
            functions_.location(call.first);
            add_body(call.second, *callee);
        }
    }

    text_numbering names_;
    word_buffer functions_;
};

} // namespace

void write_gcc_afdo(const code_profile& counted, output& out) {
    if (out.is_terminal())
        fail("--format=gcc-afdo is binary, so it is not written to a terminal: use -o FILE or a pipe");
    afdo_writer(counted).write(out);
}

} // namespace opsift
