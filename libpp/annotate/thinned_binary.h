// A copy of a binary with zeros in place of the code that is not wanted, for objdump to read.
//
// objdump takes one range a run, and a run on a large library spends as long on its symbols and relocations
// as on half a megabyte of code. So hundreds of runs are as slow as one over everything. But it passes over
// zeros at once, and prints the rest of such a copy as it prints the original.
#pragma once

#include "libpp/annotate/code_ranges.h"
#include "libutil++/files/unfinished.h"

#include <memory>
#include <string>

namespace opsift {

class thinned_binary {
public:
    // `wanted` is sorted. Null if the original will do as well, if objdump would show the zeros when it is
    // given `parameters`, or if there is no room for temporary files.
    static std::unique_ptr<thinned_binary> make(const elf_file& binary, std::span<const code_range> wanted,
                                                std::span<const std::string> parameters);

    thinned_binary();

    const std::string& path() const { return path_; }

private:
    unfinished_path folder_;
    std::string path_;
};

} // namespace opsift
