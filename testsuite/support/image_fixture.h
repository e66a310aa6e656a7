// Asks libpp/image about files that a test builds, and spells the answers out.
#pragma once

#include "libpp/image/image_library.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"
#include "testsuite/support/run.h"

#include <gmock/gmock.h>

namespace opsift::testing {

using ::testing::HasSubstr;

class image_fixture : public ::testing::Test {
protected:
    // Two calls inlined at `mark`. It includes nothing, so Clang compiles it for any machine.
    static constexpr const char* nested_calls = R"(#include "sub/inner.h"
        INLINE void middle(int n) { while (n-- > sink) sink = outside(n);
            inner(); sink = outside(sink); }
        __attribute__((visibility("default"))) int outer(int n) { sink = outside(n);
            middle(n); return outside(sink) + 1; }
    )";
    static constexpr const char* chain_at_mark = "a.c:5 middle a.c:3 inner inner.h:4";

    image_fixture() {
        folder.write("sub/inner.h", "#define INLINE static inline __attribute__((always_inline))\n"
                                    "extern volatile int sink; int outside(int);\n"
                                    "INLINE void inner(void) { sink = 1;\n"
                                    "    __asm__ volatile(\".globl mark\\nmark: nop\");\n"
                                    "    sink = 2; }\n");
        folder.write("a.c", nested_calls);
        // Linked first, so that nothing of a.c is at the start of a section.
        folder.write("first.c", "static inline int twice(int n) { return n * n + 2; }\n"
                                "int first(int n) { while (n < 99) n = twice(n); return n; }\n");
    }

    std::string sh(const std::string& command) const { return std::string(trim(output_of(folder, command))); }
    bool has_tools(const std::string& names) const {
        return run(folder, "for t in " + names + "; do command -v $t || exit; done").status == 0;
    }

    // By binutils.
    u64 address_in(const std::string& file, const std::string& symbol) const {
        const std::string found =
            sh(fmt::format("readelf -sW {} | awk '$NF == \"{}\" {{ print $2 }}' | sed -n 1p", file, symbol));
        return parse_number(found, 16).value();
    }
    std::string build_id_of(const std::string& file) const {
        return sh("readelf -n " + file + " | sed -n 's/.*Build ID: //p'");
    }

    // Forgets all files and messages so far.
    image_library& fresh_library() {
        library_.reset();
        return library_.emplace(search, messages_.emplace());
    }
    const symbol_source& open(const image& wanted) { return fresh_library().symbols_of(wanted, {2}); }
    const symbol_source& open(const char* file) {
        return open({.name = folder / file, .offsets = addressing::link_address});
    }

    std::string messages() const {
        std::string all;
        for (const message& each : messages_->messages())
            all += each.text + '\n';
        return all;
    }

    // "?" if no symbol covers it.
    static std::string name_at(const symbol_source& source, u64 offset) {
        u32 index = 0;
        source.find({&offset, 1}, {&index, 1});
        return std::string(index == symbol_source::uncovered ? "?" : source.symbol(index).name);
    }

    static std::string spelt(const source_line& line) {
        return fmt::format("{}:{}", base_name(line.file_name()), line.line);
    }
    static std::string line_at(const symbol_source& source, u64 address) {
        source_line line;
        source.find_lines({&address, 1}, {&line, 1}, {2});
        return spelt(line);
    }
    // "CALL-SITE FUNCTION" from the outermost inlined call on, and then the line.
    static std::string chain_at(const symbol_source& source, u64 address) {
        std::string chain;
        for (const auto& calls : source.find_inlined({&address, 1}, {2}))
            for (const inlined_call& call : calls)
                chain += fmt::format("{} {} ", spelt(call.call_site), call.name);
        return chain + line_at(source, address);
    }

    const scratch folder;
    image_search search;

private:
    std::optional<diagnostics> messages_;
    std::optional<image_library> library_;
};

} // namespace opsift::testing
