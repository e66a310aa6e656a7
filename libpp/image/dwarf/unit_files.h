// The source files of a unit, by their numbers.
#pragma once

#include "libpp/image/dwarf/line_program.h"
#include "libpp/model/symbols.h"

#include <functional>

namespace opsift {

// Returns a lasting copy of the path of a source file. `checksum` is its MD5 sum, or empty.
using file_keeper = std::function<const std::string_view*(std::string_view path, std::string_view checksum)>;

// Makes the paths of only those files that are asked for. Borrows its arguments.
class unit_files {
public:
    unit_files(const line_program& program, std::string_view directory, const file_keeper& keep)
        : program_(program), directory_(directory), keep_(keep), known_(program.file_count()) {}

    source_line at(u64 file, u32 line) {
        if (file >= known_.size())
            return {};
        if (!known_[file])
            known_[file] = keep_(program_.file_path(file, directory_), program_.file_checksum(file));
        return known_[file]->empty() ? source_line() : source_line{known_[file], line};
    }

private:
    const line_program& program_;
    std::string_view directory_;
    const file_keeper& keep_;
    std::vector<const std::string_view*> known_;
};

} // namespace opsift
