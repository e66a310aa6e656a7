// Archives: folders that mirror a file system, with all that is needed to report on a profile elsewhere.
#pragma once

#include "libpp/model/profile.h"
#include "libpp/write/folders.h"
#include "libutil++/diagnostics.h"
#include "libutil++/parallel.h"

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace opsift {

class image_library;

// A profile can name any file, so what an archive takes is judged by its content.
enum class packed_kind { elf, kernel_symbols, kernel_modules, jit_names };

struct recorded_session {
    std::string folder; // the one that holds {root}
    std::string name;   // below samples/ in the archive
};

// The images of the samples and of the frames on their stacks, by path; of one input or of all.
std::vector<const image*> needed_images(const profile& samples, std::optional<input_id> of = std::nullopt);

// The files of an archive, in the order in which they were added. A place is an absolute path inside it.
class archive_plan {
public:
    // Borrows it, to warn of files that are left out.
    explicit archive_plan(diagnostics& messages) : messages_(messages) {}

    // The binaries, debug files and kernel symbols that the samples and their stacks need.
    // The library warns of those that are missing.
    void add_images(const profile& samples, image_library& images, workers pool);

    // `files` has the sample files and JIT objects that were selected, of these sessions and maybe others.
    void add_session_dir(const std::string& session_dir, std::span<const recorded_session> sessions,
                         std::vector<std::string> files, const std::string& place);

    // Some of the input's side files: JIT maps and jitdump files.
    void add_side_files(const input& recording, std::span<const std::string> places, image_library& images);

    // A file that is read, and not copied.
    void list(const std::string& source);

    // What would be read.
    const std::vector<std::string>& sources() const { return sources_; }

    void write(staged_folder& staged, workers pool) const;

private:
    // Returns false, and adds nothing, if another file has that place.
    bool add(const std::string& source, const std::string& place);
    // Warns if it is not.
    bool check_kind(const std::string& source, packed_kind kind);
    bool add_kernel_file(const std::string& source, const std::string& place, packed_kind kind);
    void add_if_inside(const std::string& folder, const std::string& source, const std::string& place);
    void add_binary(const image& binary, const std::string& source, image_library& images);
    void add_kernel(std::span<const image* const> parts, image_library& images, workers pool);
    void add_stats(const std::string& session, const std::string& place);

    diagnostics& messages_;
    std::vector<std::string> sources_;
    std::set<std::string> listed_;
    std::map<std::string, std::string> files_;          // their sources, by place
    std::set<std::string> private_;                     // the places of those with kernel addresses
    std::map<std::string, std::string_view> in_memory_; // our own vdso, which is no file
    std::vector<std::string> folders_; // the places of those that matter even if they are empty
};

} // namespace opsift
