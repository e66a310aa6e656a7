#include "testsuite/fuzz/targets.h"

#include "config.h"
#include "libpp/image/demangle/demangle.h"
#include "libpp/image/demangle/forms.h"
#include "libpp/image/elf/elf_file.h"
#include "libpp/image/image_library.h"
#include "libpp/image/kernel/kallsyms.h"
#include "libpp/name/compact_names.h"
#include "libpp/read/atp/atp_reader.h"
#include "libpp/read/callgrind/callgrind_reader.h"
#include "libpp/read/dump/dump_reader.h"
#include "libpp/read/folded/folded_reader.h"
#include "libpp/read/jfr/jfr_reader.h"
#include "libpp/read/json/json_reader.h"
#include "libpp/read/perf/perf_reader.h"
#include "libpp/read/pprof/pprof_reader.h"
#include "libpp/read/recording/process/jit_code.h"
#include "libpp/read/recording/unwind/dwarf_expression.h"
#include "libpp/read/script/script_reader.h"
#include "libpp/spec/counter_list.h"
#include "libpp/spec/sample_filename.h"
#include "libpp/spec/selector.h"
#include "libpp/write/sample_table.h"
#include "libutil++/strings.h"
#include "testsuite/fuzz/reports.h"
#include "testsuite/fuzz/seeds.h"

#ifdef HAVE_LIBIBERTY
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#endif

#include <cstdlib>
#include <memory>
#include <stdexcept>

namespace opsift::testing {
namespace {

// Copies a result, so that AddressSanitizer sees a view of bytes that are gone.
void touch(std::string_view text) {
    const std::string copy(text);
    asm volatile("" : : "r"(copy.data()) : "memory");
}

void read_filename(const scratch& /*root*/, std::string_view path) {
    parse_sample_folder(path.substr(0, path.rfind('/')));
    if (const std::optional<sample_leaf> leaf = parse_sample_leaf(base_name(path)))
        touch(leaf->event);
}

// As samples, as calls, and as samples in the kernel.
void read_sample_file(const scratch& root, std::string_view bytes) {
    const std::string folder = "session/samples/current/{root}/app/{dep}/";
    for (const char* image : {"{root}/app", "{root}/app/{cg}/{root}/app", "{kern}/app"})
        root.write(fmt::format("{}{}/CYCLES.1000.0.all.all.all", folder, image), bytes);
    // Sound files have few sizes.
    write_some_report(root, root / "session", std::hash<std::string_view>()(bytes));
}

// What opimport reads: an abi file and, after a NUL, a sample file that it describes.
void import_sample_file(const scratch& /*root*/, std::string_view bytes) {
    const machine_abi abi(take_until(bytes, '\0'), "abi");
    touch(abi.text());
    encode_sample_table(decode_sample_table(bytes, abi, "in"));
}

// A word on each line; or a counter list.
void read_spec(const scratch& root, std::string_view bytes) {
    if (bytes.find("pmc:") != std::string_view::npos) {
        profile_spec spec;
        select_events(read_counter_list(root.write("in", bytes)), spec);
        return;
    }
    diagnostics messages;
    image_library images({.root = root.path()}, messages);
    const std::vector<std::string_view> words = split(bytes, '\n');
    for (const word_list& side : split_sides({words.begin(), words.end()})) {
        const profile_spec spec = parse_profile_spec(side);
        const selector wanted(spec, images);
        wanted.accepts_event({"CYCLES", 1000, 0});
        wanted.accepts_ids(1, 2, all);
        wanted.accepts_images({.name = "/app"}, {.name = "/lib/libc.so.6"});
    }
}

void read_profile(const scratch& root, std::string_view bytes) {
    write_some_report(root, root.write("in", bytes), bytes.size());
}

void read_history(const scratch& root, std::string_view bytes) {
    write_some_report_of_time(root, root.write("in", bytes), std::hash<std::string_view>()(bytes));
}

void look_up(const perf::jit_code& code) {
    for (u64 address = 0xff0; address < 0x1200; address += 0x18)
        for (const u64 time : {0, 3, 100}) {
            const perf::jit_place place = code.describe(code.offset_of(address, time));
            touch(place.name);
            touch(place.file);
        }
}

void read_jit_map(const scratch& root, std::string_view bytes) {
    diagnostics messages;
    look_up(perf::jit_code::read_map(root.write("in", bytes), messages));
}

void read_jitdump(const scratch& root, std::string_view bytes) {
    diagnostics messages;
    const std::string path = root.write("in", bytes);
    for (const bool has_monotonic_samples : {false, true})
        look_up(perf::jit_code::read_dump(path, has_monotonic_samples, messages));
}

void look_up(const symbol_source& source, std::span<const u64> offsets) {
    std::vector<u32> found(offsets.size());
    source.find(offsets, found);
    std::vector<u64> addresses;
    for (const u64 offset : offsets)
        addresses.push_back(source.address_of(offset));
    for (u32 index = 0; index < std::min(source.symbol_count(), 32U); ++index) {
        const symbol_entry entry = source.symbol(index);
        touch(entry.name);
        touch(source.code(index));
        for (u64 step = 0; step < 4; ++step)
            addresses.push_back(entry.address + entry.size / 4 * step);
    }
    std::vector<source_line> lines(addresses.size());
    source.find_lines(addresses, lines, {});
    for (const source_line& line : lines)
        touch(line.file_name());
    for (const auto& calls : source.find_inlined(addresses, {}))
        for (const inlined_call& call : calls) {
            touch(call.name);
            touch(call.call_site.file_name());
        }
}

void look_up(const program& binary, std::span<const u64> offsets) {
    perf::machine_state state("some words of a stack", 0x7000, std::endian::little);
    state.set(7, 0x7000);
    for (const u64 offset : offsets)
        if (const std::optional<unwind_rule> rule = binary.rule_at(offset)) {
            perf::evaluate(rule->cfa_expression, state, 0x7008);
            for (const unwind_rule::computed_register& each : rule->computed)
                perf::evaluate(each.expression, state, 0x7008);
        }
}

void read_elf(const scratch& root, std::string_view bytes) {
    root.write("in", bytes);
    diagnostics messages;
    image_library images({.root = root.path(), .find_functions = bytes.size() % 2 == 0}, messages);
    const image binary{.name = "/in"};
    const elf_file* file = images.elf_of(binary);
    if (file == nullptr)
        return;
    std::vector<u64> offsets = {0, 8, ~u64{0}};
    for (const elf_section& section : file->sections())
        for (u64 step = 0; step < 8 && section.is_code() && offsets.size() < 64; ++step)
            offsets.push_back(section.offset + section.size / 8 * step);

    for (const addressing kind : {addressing::file_offset, addressing::text_offset, addressing::data_address})
        look_up(images.symbols_of({.name = binary.name, .offsets = kind}, {}), offsets);
    if (const program* code = images.program_of(binary))
        look_up(*code, offsets);
    images.supporting_files_of(binary);
}

void read_kallsyms(const scratch& /*root*/, std::string_view bytes) {
    const kallsyms list{whole_file(std::string(bytes))};
    const auto look_up = [](const listed_symbols& symbols) {
        const u64 offset = 0x10;
        u32 index = 0;
        symbols.find({&offset, 1}, {&index, 1});
        if (index != symbol_source::uncovered)
            symbols.symbol(index);
    };
    if (list.text_start()) {
        look_up(list.code(*list.text_start()));
        look_up(list.everything(list.address_of("schedule").value_or(0)));
    }
    look_up(list.module("ext4", list.module_start("ext4").value_or(0)));
}

void print_name(const scratch& /*root*/, std::string_view name) {
    for (const demangling mode : {demangling::normal, demangling::smart, demangling::short_names})
        for (const bool is_given : {false, true}) {
            std::string printed;
            demangle(name, mode, is_given, false, printed);
        }
    const std::string_view halves[] = {name.substr(0, name.size() / 2), name.substr(name.size() / 2), name};
    compact_names(halves, {});
#ifdef HAVE_LIBIBERTY
    // As in demangle(), the shortcut gets no name that is too long for the library.
    const std::string mangled(name.substr(0, std::min<size_t>(name.find('\0'), 1024)));
    if (std::string quick; append_common_name(mangled, quick)) {
        const std::unique_ptr<char, decltype(&std::free)> spelt(
            cplus_demangle_v3(mangled.c_str(), DMGL_PARAMS | DMGL_ANSI), std::free);
        if (!spelt || quick != spelt.get())
            throw std::logic_error(fmt::format("libiberty does not spell {} as {}", mangled, quick));
    }
#endif
}

} // namespace

std::span<const fuzz_target> fuzz_targets() {
    static constexpr fuzz_target targets[] = {
        {"filename", read_filename, filename_seeds},
        {"sample-file", read_sample_file, sample_file_seeds},
        {"abi", import_sample_file, abi_seeds},
        {"spec", read_spec, spec_seeds},
        {"perf-data", read_profile, perf_data_seeds, is_perf_data},
        {"history", read_history, history_seeds, is_perf_data},
        {"script", read_profile, script_seeds, is_script},
        {"dump", read_profile, dump_seeds, is_dump},
        {"atp", read_profile, atp_seeds, is_atp},
        {"folded", read_profile, folded_seeds, is_folded},
        {"json", read_profile, json_seeds, is_json},
        {"callgrind", read_profile, callgrind_seeds, is_callgrind},
        {"pprof", read_profile, pprof_seeds, is_pprof},
        {"jfr", read_profile, jfr_seeds, is_jfr},
        {"jit-map", read_jit_map, jit_map_seeds},
        {"jitdump", read_jitdump, jitdump_seeds},
        {"elf", read_elf, elf_seeds},
        {"go", read_elf, go_seeds},
        {"kallsyms", read_kallsyms, kallsyms_seeds},
        {"names", print_name, name_seeds},
    };
    return targets;
}

} // namespace opsift::testing
