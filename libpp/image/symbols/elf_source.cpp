#include "libpp/image/symbols/elf_source.h"

#include "libpp/image/dwarf/debug_info.h"
#include "libpp/image/symbols/go_table.h"

#include <elf.h>

namespace opsift {
namespace {

// The parts of a file that are loaded, those with code first.
std::vector<program_segment> loaded_parts(const elf_file& file) {
    std::vector<program_segment> parts(file.segments().begin(), file.segments().end());
    if (parts.empty())
        for (const elf_section& section : file.sections())
            if (section.is_code() && elf_file::is_placed(section))
                parts.push_back({section.offset, section.address, section.size, section.size, true});
    std::ranges::stable_partition(parts, &program_segment::is_executable);
    return parts;
}

class elf_source : public symbol_source, public function_bounds {
public:
    elf_source(const binaries& files, const binary& found, symbol_set kind, std::optional<u64> origin,
               diagnostics& messages)
        : files_(files), binary_(found), file_(*found.elf), messages_(messages), origin_(origin),
          parts_(loaded_parts(file_)),
          // A download is worth waiting for at once only if the names depend on it.
          symbols_(file_,
                   files.debug_file(found, file_.find_section(SHT_SYMTAB) ? downloads::no : downloads::yes),
                   files.mini_debug_file(file_), kind, [this] { return go_functions(); }),
          table_(symbols_.table()) {}

    u32 symbol_count() const override { return table_.size(); }

    symbol_entry symbol(u32 index) const override {
        table_.prefetch_after(index);
        const table_symbol entry = table_[index];
        const std::string_view name = entry.name;
        // Only to match OProfile, which marks the symbols that it makes up with a question mark.
        const bool is_marked = name.starts_with('?') && !name.starts_with("??");
        return {is_marked ? no_symbols : name, entry.address, entry.size};
    }

    void find(std::span<const u64> offsets, std::span<u32> symbols) const override {
        table_.find(offsets, symbols, [this](u64 offset) { return locate(offset); });
    }

    u64 address_of(u64 offset) const override {
        const u64 address = locate(offset);
        return address == symbol_table::nowhere ? offset : address;
    }

    bool has_lines() const override { return dwarf() != nullptr || go_functions() != nullptr; }

    void find_lines(std::span<const u64> addresses, std::span<source_line> lines,
                    workers pool) const override {
        std::ranges::fill(lines, source_line());
        if (addresses.empty() || !has_lines())
            return;
        if (dwarf())
            dwarf()->find_lines(addresses, lines, pool);
        else
            go_functions()->find_lines(addresses, lines, keep_file());
        name_files_of_locals(addresses, lines);
    }

    std::vector<std::vector<inlined_call>> find_inlined(std::span<const u64> addresses,
                                                        workers pool) const override {
        if (addresses.empty() || !dwarf())
            return {};
        std::vector<std::vector<inlined_call>> calls = dwarf()->find_inlined(addresses, pool);
        if (std::ranges::all_of(calls, [](const auto& chain) { return chain.empty(); }))
            return {};
        return calls;
    }

    std::vector<declaration> find_declarations(std::span<const u64> addresses, workers pool) const override {
        if (addresses.empty() || !dwarf())
            return {};
        return dwarf()->find_declarations(addresses, pool);
    }

    void map_code(std::span<const address_range> ranges, code_map& map, workers pool) const override {
        if (!ranges.empty() && dwarf())
            map = dwarf()->map_code(ranges, pool);
    }

    bool is_written_in_go() const override { return file_.find_section(".go.buildinfo") != nullptr; }

    std::string code(u32 index) const override {
        return std::string(file_.bytes_at(table_[index].address, table_[index].size));
    }

private:
    std::vector<bool> starts_between(std::span<const u64> earlier,
                                     std::span<const u64> addresses) const override {
        std::vector<bool> found(addresses.size());
        address_range around; // the symbol of the last address, and mostly of the next
        u32 index = uncovered;
        for (size_t at = 0; at < addresses.size(); ++at) {
            if (earlier[at] == addresses[at])
                continue;
            if (addresses[at] < around.begin || addresses[at] >= around.end) {
                index = table_.find(addresses[at]);
                around = index == uncovered ? address_range()
                                            : address_range{table_.address_of(index), table_.end_of(index)};
            }
            if (earlier[at] < around.begin)
                found[at] = symbols_.is_function(table_[index]);
        }
        return found;
    }

    std::string_view name_at(u64 address) const override {
        const u32 index = table_.find(address);
        return index != uncovered && table_.address_of(index) == address ? table_[index].name : "";
    }

    u64 locate(u64 offset) const {
        if (origin_)
            return *origin_ + offset;
        for (const program_segment& part : parts_)
            if (offset - part.offset < part.file_size)
                return part.address + (offset - part.offset);
        return symbol_table::nowhere;
    }

    file_keeper keep_file() const {
        return [this](std::string_view path, std::string_view checksum) {
            return files_.sources().add(path, {&binary_, checksum});
        };
    }

    // Null if there is none.
    const go_table* go_functions() const {
        const auto open = [&]() -> std::unique_ptr<go_table> {
            try {
                return go_table::open(file_);
            } catch (const error& problem) {
                messages_.warn(fmt::format("warning: {}: Go's table of names and lines is not used: {}",
                                           file_.path(), problem.what()));
                return nullptr;
            }
        };
        return go_table_.get(open).get();
    }

    // Null if there is none.
    const debug_info* dwarf() const {
        const auto open = [&]() -> std::unique_ptr<debug_info> {
            const elf_file* separate = files_.debug_file(binary_, downloads::yes);
            const elf_file& holder = separate ? *separate : file_;
            if (!has_dwarf(holder))
                return nullptr;
            related_files related{
                std::bind_front(&binaries::shared_debug_file, &files_, std::cref(binary_), std::cref(holder)),
                std::bind_front(&binaries::split_debug_files, &files_, std::cref(binary_)),
                std::bind_front(&binaries::package_file, &files_, std::cref(binary_))};
            return std::make_unique<debug_info>(holder, *this, std::move(related), keep_file(), messages_);
        };
        return debug_info_.get(open).get();
    }

    // Where DWARF says nothing, the symbol table still knows the source file of a local symbol.
    void name_files_of_locals(std::span<const u64> addresses, std::span<source_line> lines) const {
        u32 last_symbol = uncovered;
        source_line last_line;
        for (size_t at = 0; at < addresses.size(); ++at) {
            const u32 symbol = lines[at].file ? uncovered : table_.find(addresses[at]);
            if (symbol == uncovered)
                continue;
            if (symbol != std::exchange(last_symbol, symbol)) {
                const std::string_view name = symbols_.source_file(table_[symbol]);
                last_line.file = name.empty() ? nullptr : file_names_.keep(name);
            }
            lines[at] = last_line;
        }
    }

    const binaries& files_;
    const binary& binary_;
    const elf_file& file_;
    diagnostics& messages_;
    std::optional<u64> origin_;
    std::vector<program_segment> parts_;
    once<std::unique_ptr<go_table>> go_table_;
    elf_symbols symbols_;
    const symbol_table& table_;
    once<std::unique_ptr<debug_info>> debug_info_;
    mutable name_set file_names_;
};

} // namespace

std::unique_ptr<symbol_source> make_elf_source(const binaries& files, const binary& found, symbol_set kind,
                                               std::optional<u64> origin, diagnostics& messages) {
    return std::make_unique<elf_source>(files, found, kind, origin, messages);
}

} // namespace opsift
