// The lines and the unwind rules in jitdump files, as V8 and CPython write them.
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/run.h"

#include <gmock/gmock.h>

namespace opsift::testing {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;

constexpr u64 code = 0x7000000;
constexpr u64 sp = 0x9000;
constexpr u32 padding_of_v8 = 0xDEADBEEF;

class jitdump : public ::testing::Test {
protected:
    void start(u32 padding, bool has_monotonic_clock = false) {
        dump = byte_writer();
        dump.put32(0x4A695444).put32(1).put32(40).put32(0).put32(padding).put32(1).put(0).put(0);
        data = perf_builder({{.fields = usual_fields | with_registers | with_stack,
                              .register_mask = 7 << 6,
                              .has_monotonic_clock = has_monotonic_clock}});
        data.exec(1, "vm").map({.start = 0x1000, .length = 1, .path = "/vm"});
        data.map({.start = code, .path = "//anon"}).map({.start = 0x9000000, .path = "/jit-1.dump"});
    }

    void add(u32 kind, const std::string& body) {
        dump.put32(kind).put32(16 + body.size()).put(1).bytes(body);
    }

    void load(u64 address, u64 size, std::string_view name) {
        add(0, byte_writer().put(0).put(address).put(address).put(size).put(address).padded(name).str());
    }

    // Lines 1, 2 and 3 start 32 bytes apart.
    void lines(u64 address, u64 shift, const std::string& file) {
        byte_writer body = byte_writer().put(address).put(3);
        for (u64 line = 0; line < 3; ++line)
            body.put(address + shift + 32 * line).put32(line + 1).put32(0).bytes(file).put(0, 1);
        add(2, body.str() + std::string(-body.str().size() % 8, '\0'));
    }

    std::string report(const std::string& words) const {
        folder.write("jit-1.dump", dump.str());
        folder.write("perf.data", data.file());
        return output_of(folder, "opreport --root . " + words);
    }

    const scratch folder;
    byte_writer dump;
    perf_builder data;
};

TEST_F(jitdump, only_v8_adds_an_elf_header_to_its_lines) {
    for (const auto& [padding, shift] : {std::pair<u32, u64>(0, 0), {padding_of_v8, 64}}) {
        start(padding);
        lines(code, shift, "/a.js");
        load(code, 96, "hot");
        data.sample({.ip = code + 40});
        EXPECT_THAT(report("-ldg --format=csv"), HasSubstr(",/a.js,2,"));
    }
}

TEST_F(jitdump, garbage_for_a_file_name_costs_no_lines_and_no_names) {
    start(padding_of_v8);
    lines(code, 64, "\x97\x8e\0\0\0\0\0\0\x07"s);
    load(code, 96, "JS:^get hot /x/a b.js:1:13");
    add(2, byte_writer().put(code + 256).put(99).str());
    load(code + 256, 96, "later");
    data.sample({.ip = code + 70}).sample({.ip = code + 260});
    const std::string rows = report("-ldg --format=csv");
    EXPECT_THAT(rows, HasSubstr(",/x/a b.js,3,"));
    EXPECT_THAT(rows, HasSubstr(",later,"));
}

TEST_F(jitdump, code_without_a_frame_pointer_is_unwound_by_its_record) {
    if (std::endian::native != std::endian::little)
        GTEST_SKIP() << "the rules must be in this machine's byte order";
    // sub $8,%rsp; call *%rcx; add $8,%rsp; ret. The section follows the code at a multiple of 8.
    const auto section_from = [](i32 start) {
        byte_writer section;
        section.put32(20).put32(0).bytes("\x01zR\0\x01\x78\x10\x01\x1b\x0c\x07\x08\x90\x01\0\0"s);
        return section.put32(20).put32(28).put32(start).put32(11).bytes("\0\x44\x0e\x10\x46\x0e\x08\0"s);
    };
    // The second start is 8 bytes off, as Python has it on arm64.
    for (const auto& [has_times, code_start] : {std::pair(false, -48), {true, -40}}) {
        const byte_writer section = section_from(code_start);
        const u64 size = section.str().size();
        start(0, has_times);
        for (const auto& [offset, name] : {std::pair(0, "py::inner"), {256, "py::outer"}}) {
            add(4, byte_writer().put(size + 20).put(20).put(0).bytes(section.str()).str() +
                       std::string(20, '\1'));
            load(code + offset, 11, name);
        }
        load(code + 512, 11, "no_rules");
        const byte_writer stack =
            byte_writer().put(code + 256 + 6).put(0).put(code + 512 + 6).put(0).put(code + 6);
        data.sample({.ip = code + 10, .registers = {0, sp, code + 10}, .stack = stack.str()});
        EXPECT_EQ(report("--format=folded"), "vm;no_rules;py::outer;py::inner 1\n");
    }
}

} // namespace
} // namespace opsift::testing
