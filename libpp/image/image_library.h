// The files behind a run's images: finds them, opens each once, and reads their symbols.
#pragma once

#include "libpp/image/kernel/kernel_sources.h"
#include "libpp/image/supporting_files.h"
#include "libpp/image/symbols/empty_source.h"
#include "libutil++/crew.h"

#include <atomic>
#include <memory>
#include <optional>
#include <string>

namespace opsift {

// Any thread may call it, and it owns what it returns. `messages` must outlive it.
class image_library : public symbol_finder, public program_source {
public:
    image_library(image_search search, diagnostics& messages);

    std::string found_path(const image& wanted) override;
    const symbol_source& symbols_of(const image& wanted, workers pool) override;
    void prepare(std::span<const image* const> wanted, workers pool) override;
    void demangle(std::string_view name, demangling mode, bool is_given, bool is_jit,
                  std::string& printed) const override;

    const program* program_of(const image& wanted) override;
    std::optional<unwind_rule> rule_in(const loose_eh_frame& section, u64 address) override;
    std::optional<std::string> find_side_file(const std::string& path, const std::string& archive) override {
        return find_recorded(path, archive);
    }
    bool sees_host(const std::string& archive) override {
        return archive.empty() && search_.settings().root.empty();
    }
    bool trusts_host() override { return search_.settings().trusts_binaries; }
    bool is_of_build(const std::string& path, const std::string& build_id) override {
        return files_.is_of_build(path, build_id);
    }
    std::string own_vdso_build_id() override;
    void expect_kernel(const std::string& build_id, const std::string& archive) override;

    // Says that symbols will be asked for, and that a thread can be spared for the first expect_kernel().
    void allow_early_reading() { may_read_early_ = true; }

    // The file to copy or to disassemble, with links resolved: one that has the recorded build id, from
    // perf's cache if need be. It need not be ELF. Warns as symbols_of does if there is none.
    // For an image that kallsyms names, a module too, it is that kallsyms. Our own vdso has only elf_of.
    std::optional<std::string> file_of(const image& wanted);

    // That file, opened. Null, with the same warnings, if there is none or it is not ELF.
    const elf_file* elf_of(const image& wanted);

    // Whether its file is not the one that ran, and no other takes its place. No warning.
    bool is_withheld(const image& wanted) const;

    // The image's separate debug file, whose path() says where it was found; null if it has or needs none.
    const elf_file* debug_file_of(const image& wanted);

    std::vector<supporting_file> supporting_files_of(const image& wanted) {
        return find_supporting_files(files_, wanted);
    }

    // What the debug information has said of source files, as far as lines have been looked up.
    const source_catalog& source_files() const { return files_.sources(); }

    // Where a recorded path lies under `archive` or the root, if a readable file is there. No warning.
    std::optional<std::string> find_recorded(const std::string& path, const std::string& archive) const {
        return search_.find_recorded(path, archive);
    }

    // The files that have been found by a recorded path or a build id, JIT maps and kallsyms among them.
    std::vector<std::string> files_found() const { return search_.files_found(); }

    // The reverse: a found path without its archive or root in front.
    std::string without_root(const std::string& found, const std::string& archive) const {
        return search_.without_prefix(found, archive);
    }

    // Throws if one of the image paths is no directory in any place where it is searched.
    void check_image_paths(const std::string& archive) const { search_.check_image_paths(archive); }

private:
    const binary& checked_binary(const image& wanted) const;
    std::unique_ptr<symbol_source> make_source(const image& wanted) const;

    diagnostics& messages_;
    file_search search_;
    binaries files_;
    kernel_sources kernels_;
    empty_source nothing_;
    once_map<image, std::string> found_paths_;
    once_map<image, std::unique_ptr<symbol_source>> sources_;
    once_map<const elf_file*, std::unique_ptr<program>> programs_;
    std::atomic<bool> may_read_early_ = false;
    once<std::unique_ptr<early_work>> early_; // last, since it uses the others
};

} // namespace opsift
