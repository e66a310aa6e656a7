// Archives: folders that mirror a file system, with all that is needed to report on a profile elsewhere.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/write/folders.h"
#include "libutil++/parallel.h"

#include <map>
#include <span>
#include <string>
#include <vector>

namespace opsift {

class image_library;

struct recorded_session {
    std::string folder; // the one that holds {root}
    std::string name;   // below samples/ in the archive
};

// The files of an archive, in the order in which they were added. A place is an absolute path inside it.
class archive_plan {
public:
    // The binaries, debug files, kernel symbols and JIT maps that the samples and their stacks need.
    // The library warns of those that are missing.
    void add_images(const profile& samples, image_library& images, workers pool);

    // `files` has the sample files and JIT objects that were selected, of these sessions and maybe others.
    void add_session_dir(const std::string& session_dir, std::span<const recorded_session> sessions,
                         std::vector<std::string> files, const std::string& place);

    // A file, or a folder with all that is in it.
    void add_tree(const std::string& source, const std::string& place);

    // What would be read.
    const std::vector<std::string>& sources() const { return sources_; }

    void write(staged_folder& staged, workers pool) const;

private:
    // Returns false, and adds nothing, if another file has that place.
    bool add(const std::string& source, const std::string& place);
    void add_binary(const image& binary, const std::string& source, image_library& images);
    void add_kernel(std::span<const image* const> parts, image_library& images, workers pool);
    void add_stats(const std::string& session, const std::string& place);
    void list(const std::string& source);

    std::vector<std::string> sources_;
    std::set<std::string> listed_;
    std::map<std::string, std::string> files_;          // their sources, by place
    std::map<std::string, std::string_view> in_memory_; // our own vdso, which is no file
    std::vector<std::string> folders_; // the places of those that matter even if they are empty
};

} // namespace opsift
