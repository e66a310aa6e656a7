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
    std::optional<std::string> find_side_file(const std::string& recorded_path,
                                              const std::string& archive) override;
    std::string own_vdso_build_id() override { return images_.own_vdso_build_id(); }

private:
    image_library& images_;
    std::mutex mutex_;
    std::map<const elf_file*, std::unique_ptr<program>> programs_;
};

} // namespace opsift
