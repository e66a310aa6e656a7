// Finds source files that may have moved since they were compiled, chooses among them, and holds them against
// the binaries that were compiled from them.
#pragma once

#include "libpp/format/common/source_text.h"
#include "libpp/image/find/source_catalog.h"
#include "libutil++/diagnostics.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

class image_library;

struct source_places {
    // A name loses the first of `base_dirs` that it starts with, and is then sought below each of
    // `search_dirs`. Failing that it is taken as it is.
    std::vector<std::string> search_dirs;
    std::vector<std::string> base_dirs;
    bool has_root = false; // names are sought under the library's root too
    // For text that will be passed on unseen, since a profile can name any file. A file must then lie beneath
    // one of `search_dirs` or the root, or be named by a binary that is at its recorded path.
    bool is_confined = false;
};

// Borrows the library. Any thread may call it.
class source_search {
public:
    source_search(const image_library& images, source_places places);

    // The canonical path of a readable file.
    std::optional<std::string> find(std::string_view name) const;

private:
    bool is_beneath_a_search_dir(const std::string& path) const;
    bool is_vouched_for(std::string_view name) const;

    const image_library& images_;
    source_places places_;
    std::vector<std::string> real_dirs_; // each ends in a slash
};

// Text that fails a checksum is withheld. Without one, a file that is newer than its binary draws a doubt.
// A file of more than `largest` bytes counts as unreadable.
source_text read_source(const std::string& path, std::span<const source_mention> mentions,
                        u64 largest = u64{1} << 30);

// For a report: confined to `folders`, the root and what this machine's own binaries name. It warns of its
// doubts, and borrows `images` and `messages`.
source_reader confined_reader(const image_library& images, std::vector<std::string> folders, bool has_root,
                              diagnostics& messages);

} // namespace opsift
