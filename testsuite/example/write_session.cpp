// Writes a session for the example program, as if operf had recorded it by thread and CPU. The addresses
// are the program's own; the counts are made up.
//
//     write-session PROGRAM SESSION_DIR
#include "libpp/image/elf/elf_file.h"
#include "libpp/image/image_library.h"
#include "libpp/write/session_writer.h"
#include "libutil++/error.h"

#include <cstdio>
#include <numeric>
#include <random>

namespace opsift {
namespace {

constexpr i32 process = 4200;
constexpr i32 cpus = 4;

struct activity {
    i32 thread;
    std::string_view caller; // empty for the function that the thread starts in
    std::string_view function;
    u32 samples; // on each CPU
};

constexpr activity activities[] = {
    {process, "", "main", 1},
    {process, "main", "fibonacci", 140},
    {process + 1, "", "count_primes", 12},
    {process + 1, "count_primes", "is_prime", 610},
    {process + 2, "", "longest_collatz", 7},
    {process + 2, "longest_collatz", "collatz_steps", 230},
};

// The file offsets at which the function's code goes from one source line to another.
std::vector<u64> statements_of(const elf_file& binary, const symbol_source& symbols,
                               std::string_view function) {
    std::vector<u64> addresses;
    for (u32 index = 0; index < symbols.symbol_count(); ++index)
        if (const symbol_entry entry = symbols.symbol(index); entry.name == function) {
            addresses.resize(entry.size);
            std::iota(addresses.begin(), addresses.end(), entry.address);
        }
    std::vector<source_line> lines(addresses.size());
    symbols.find_lines(addresses, lines, {});

    std::vector<u64> offsets;
    for (size_t at = 0; at < addresses.size(); ++at)
        for (const program_segment& segment : binary.segments())
            if ((at == 0 || (lines[at].file && lines[at].line != lines[at - 1].line)) &&
                addresses[at] - segment.address < segment.file_size)
                offsets.push_back(addresses[at] - segment.address + segment.offset);
    if (offsets.empty())
        fail("{} has no function {}", binary.path(), function);
    return offsets;
}

void write_session(const std::string& program, const std::string& session_dir) {
    diagnostics messages;
    image_library images({}, messages);
    const image sampled{.name = real_path(program).value_or(program)};
    const elf_file* binary = images.elf_of(sampled);
    if (binary == nullptr)
        fail("{} is not an ELF file", program);
    const symbol_source& symbols = images.symbols_of(sampled, {});

    const session_writer writer(session_dir);
    const std::string part = file_part(sampled.name);
    std::minstd_rand random(1);
    for (i32 thread = process; thread < process + 3; ++thread)
        for (i32 cpu = 0; cpu < cpus; ++cpu) {
            sample_table samples{.count = 250000, .mtime = regular_file(program).mtime()};
            sample_table calls = samples;
            for (const activity& work : activities) {
                if (work.thread != thread)
                    continue;
                const std::vector<u64> places = statements_of(*binary, symbols, work.function);
                for (u32 left = work.samples; left > 0;) {
                    const u64 place = places[random() % places.size()];
                    const u32 count = 1 + static_cast<u32>(random() % (left / 4 + 1));
                    samples.add(place, count);
                    if (!work.caller.empty())
                        calls.add(arc_key(statements_of(*binary, symbols, work.caller).front(), place),
                                  count);
                    left -= count;
                }
            }
            writer.write({part, part, "", "TIMER", samples.count, 0, process, thread, cpu}, samples);
            writer.write({part, part, part, "TIMER", samples.count, 0, process, thread, cpu}, calls);
        }
}

} // namespace
} // namespace opsift

int main(int argc, char** argv) try {
    if (argc != 3)
        opsift::fail("usage: write-session PROGRAM SESSION_DIR");
    opsift::write_session(argv[1], argv[2]);
    return 0;
} catch (const std::exception& problem) {
    std::fprintf(stderr, "write-session: %s\n", problem.what());
    return 1;
}
