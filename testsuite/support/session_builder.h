// Sessions and programs for tests:
//
//     const scratch folder;
//     const test_program demo(folder, "demo", "void hot(void) {}\nint main(void) { hot(); }\n");
//     const session_builder session(folder);
//     session.add({.app = demo.path(), .cpu = 1, .entries = {{demo.offset_of("hot"), 30}}});
//     output_of(folder, "opreport -l");
#pragma once

#include "libpp/write/session_writer.h"
#include "testsuite/support/scratch.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opsift::testing {

// An image is an absolute path, or a part as session_writer.h spells it: "{kern}/ext4",
// "{anon:anon}/7.0x10.0xff".
struct test_samples {
    std::string app;
    std::string image;  // the app, if empty
    std::string callee; // makes it a call-graph file, whose keys come from arc_key()
    std::string event = "CYCLES";
    u32 count = 1000;
    u32 mask = 0;
    i32 tgid = all;
    i32 tid = all;
    i32 cpu = all;
    u32 cpu_type = sample_table::timer_cpu;
    u32 event_code = 0;
    double mhz = 0;
    bool is_kernel = false;   // modules and /proc/kallsyms are kernel code without it
    std::optional<u64> mtime; // the image's own, or 0 if there is no such file
    std::vector<sample_table::entry> entries;
};

class session_builder {
public:
    // By default, where the programs look when they are run in `folder`.
    explicit session_builder(const scratch& folder, std::string_view name = "oprofile_data",
                             std::string_view session = "current", machine_abi abi = machine_abi::native());

    // Both return the path of the file. `relative` is from samples/SESSION: "stats/total_samples".
    std::string add(const test_samples& samples) const;
    std::string add_file(std::string_view relative, std::string_view bytes) const;

    const std::string& path() const { return path_; }

private:
    std::string path_;
    session_writer writer_;
};

// FOLDER/NAME, compiled from FOLDER/NAME.c with `cc -g FLAGS`. For a library, give "-shared -fPIC"; for C++,
// "-x c++".
class test_program {
public:
    test_program(const scratch& folder, std::string_view name, std::string_view source,
                 std::string_view flags = "-O0");

    // By the name in the symbol table. They throw if there is none, and still work once the file is stripped.
    u64 offset_of(std::string_view symbol) const;
    u64 address_of(std::string_view symbol) const;
    u64 size_of(std::string_view symbol) const;

    const std::string& path() const { return path_; }

private:
    struct place {
        std::string name;
        u64 address;
        u64 offset;
        u64 size;
    };
    const place& find(std::string_view symbol) const;

    std::string path_;
    std::vector<place> places_;
};

} // namespace opsift::testing
