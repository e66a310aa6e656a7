// Gives readers the segments and the call frame information of the binaries in an image_library.
#pragma once

#include "libpp/image/image_library.h"
#include "libpp/model/programs.h"

#include <map>
#include <memory>
#include <mutex>

namespace opsift {

class program_library : public program_source {
public:
    // `images` must outlive it.
    explicit program_library(image_library& images) : images_(images) {}

    const program* program_of(const image& wanted) override;
    std::optional<unwind_rule> rule_in(const loose_eh_frame& section, u64 address) override;
    std::optional<std::string> find_side_file(const std::string& recorded_path,
                                              const std::string& archive) override;
    bool sees_host(const std::string& archive) override { return images_.sees_host(archive); }
    bool trusts_host() override { return images_.trusts_host(); }
    bool is_of_build(const std::string& path, const std::string& build_id) override {
        return images_.is_of_build(path, build_id);
    }
    std::string own_vdso_build_id() override { return images_.own_vdso_build_id(); }

private:
    image_library& images_;
    std::mutex mutex_;
    std::map<const elf_file*, std::unique_ptr<program>> programs_;
};

} // namespace opsift
