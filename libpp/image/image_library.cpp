#include "libpp/image/image_library.h"

#include "config.h"
#include "libpp/image/demangle/demangle.h"
#include "libpp/image/elf_program.h"
#include "libpp/image/symbols/elf_source.h"
#include "libutil++/error.h"
#include "libutil++/strings.h"

namespace opsift {
namespace {

// The address of offset 0; nothing if offsets are those of the file.
std::optional<u64> origin_of(addressing offsets, const elf_file& file) {
    if (offsets == addressing::file_offset)
        return std::nullopt;
    const elf_section* text = offsets == addressing::text_offset ? file.find_section(".text") : nullptr;
    return text ? text->address : 0;
}

bool has_no_binary(const image& wanted) {
    return wanted.offsets == addressing::no_symbol_table || is_in_kallsyms(wanted);
}

std::string explain_change(const image& wanted) {
    const std::string name = on_one_line(wanted.name);
    if (wanted.change == file_change::superseded)
        return fmt::format(
            "warning: {} was several files during the recording, and the samples of those that "
            "are gone have no names. perf record --buildid-mmap lets each be found by its build "
            "id; --trust-binaries names them all from one file.",
            name);
    const std::string why =
        wanted.mtime ? "the last modified time of the binary file does not match the one recorded for " + name
        : wanted.change == file_change::replaced
            ? name + " is not the file that was recorded: its inode is another"
            : name + " has been modified since it was recorded";
    return fmt::format("warning: {}. Its symbols are not used. Give the folder of the recorded build with "
                       "--image-path, or --trust-binaries if this is the same build.",
                       why);
}

} // namespace

image_library::image_library(image_search search, diagnostics& messages)
    : messages_(messages), search_(std::move(search)), files_(search_, messages),
      kernels_(search_, files_, messages) {}

const binary& image_library::checked_binary(const image& wanted) const {
    const binary& found = files_.of(wanted);
    if (found.is_withheld)
        messages_.warn(explain_change(wanted));
    if (!found.elf || !wanted.mtime || wanted.is_jit || wanted.mtime == found.mtime)
        return found;
    if (wanted.mtime == 0U)
        messages_.warn(fmt::format("warning: could not check that the binary file {} is the one that was "
                                   "profiled: no time was recorded for it.",
                                   found.elf->path()));
    else
        messages_.warn(fmt::format("warning: the last modified time of the binary file does not match the "
                                   "one recorded for {}. If it has been rebuilt, its names are wrong.",
                                   found.elf->path()));
    return found;
}

std::unique_ptr<symbol_source> image_library::make_source(const image& wanted) const {
    if (is_in_kallsyms(wanted))
        return kernels_.make(wanted);
    const binary& found = files_.of(wanted);
    if (!found.elf)
        return std::make_unique<empty_source>();
    symbol_set kind =
        search_.settings().find_functions ? symbol_set::code_and_unwind_entries : symbol_set::code;
    if (wanted.offsets == addressing::data_address)
        kind = symbol_set::data;
    return make_elf_source(files_, found, kind, origin_of(wanted.offsets, *found.elf), messages_);
}

std::string image_library::found_path(const image& wanted) {
    if (wanted.offsets == addressing::no_symbol_table || wanted.offsets == addressing::module_offset)
        return wanted.name;
    return found_paths_.get(wanted, [&] { return files_.found_path(wanted).value_or(wanted.name); });
}

const symbol_source& image_library::symbols_of(const image& wanted, workers /*pool*/) {
    if (wanted.offsets == addressing::no_symbol_table)
        return nothing_;
    if (!is_in_kallsyms(wanted))
        checked_binary(wanted);
    image key = wanted;
    key.mtime.reset();
    return *sources_.get(key, [&] { return make_source(wanted); });
}

void image_library::prepare(std::span<const image* const> wanted, workers pool) {
    // Missing and changed files are named in the caller's order, which is OProfile's.
    for (const image* entry : wanted)
        elf_of(*entry);
    // The longest come first, but for a list of the kernel's that another thread is already reading.
    const u64 of_kernel = early_.is_made() ? 0 : ~u64{0};
    std::vector<std::pair<u64, const image*>> sized;
    sized.reserve(wanted.size());
    for (const image* entry : wanted) {
        const elf_file* file = has_no_binary(*entry) ? nullptr : files_.of(*entry).elf;
        sized.emplace_back(file ? file->bytes().size() : is_in_kallsyms(*entry) ? of_kernel : 0, entry);
    }
    std::ranges::stable_sort(sized, std::greater(), [](const auto& each) { return each.first; });
    messages_.sorted_during(
        [&] { parallel_for(pool, sized.size(), [&](size_t task) { symbols_of(*sized[task].second, {}); }); });
}

void image_library::demangle(std::string_view name, demangling mode, bool is_given, bool is_jit,
                             std::string& printed) const {
#ifndef HAVE_LIBIBERTY
    if (mode != demangling::none && (name.starts_with("_RN") || name.starts_with("_RIN")))
        messages_.warn("warning: Rust names stay mangled: opsift was built without libiberty.");
#endif
    opsift::demangle(name, mode, is_given, is_jit, printed);
}

std::optional<std::string> image_library::file_of(const image& wanted) {
    if (!has_no_binary(wanted))
        return checked_binary(wanted).path;
    if (!is_in_kallsyms(wanted))
        return std::nullopt;
    std::optional<std::string> path = kernels_.kallsyms_path(wanted);
    if (!path)
        symbols_of(wanted, {}); // for its warning
    return path;
}

const elf_file* image_library::elf_of(const image& wanted) {
    return has_no_binary(wanted) ? nullptr : checked_binary(wanted).elf;
}

bool image_library::is_withheld(const image& wanted) const {
    return wanted.change != file_change::none && files_.of(wanted).is_withheld;
}

const program* image_library::program_of(const image& wanted) {
    // A reader may learn more of the reason later, so the warning is left to whoever names the samples.
    const elf_file* file = is_withheld(wanted) ? nullptr : elf_of(wanted);
    const auto make = [&] { return std::make_unique<elf_program>(files_, files_.of(wanted)); };
    return file ? programs_.get(file, make).get() : nullptr;
}

std::optional<unwind_rule> image_library::rule_in(const loose_eh_frame& section, u64 address) {
    return opsift::rule_in(frame_table(frame_section{section.bytes, section.address}), address);
}

const elf_file* image_library::debug_file_of(const image& wanted) {
    return has_no_binary(wanted) ? nullptr : files_.debug_file(files_.of(wanted), downloads::yes);
}

void image_library::expect_kernel(const std::string& build_id, const std::string& archive) {
    const image kernel{.name = std::string(kallsyms_image), .build_id = build_id, .archive = archive};
    if (may_read_early_)
        early_.get(
            [&] { return std::make_unique<early_work>([this, kernel] { kernels_.read_list_of(kernel); }); });
}

std::string image_library::own_vdso_build_id() {
    const elf_file* file = files_.own_vdso();
    return file ? file->build_id() : "";
}

} // namespace opsift
