// Writing trees of files whose names come from a profile, and so cannot be trusted.
#pragma once

#include "libutil++/files/file_set.h"
#include "libutil++/files/unfinished.h"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

// Like mkdir -p.
void make_folders(const std::string& path);

// What a folder holds, sorted.
std::vector<std::string> names_in(const std::string& folder);

// Without `.` and `..`, as far as the text alone allows.
std::string tidy_path(std::string_view path);

// Whether FOLDER/RELATIVE is below FOLDER, once it is tidied.
bool stays_below(std::string_view relative);

std::string outside_message(const std::string& folder, std::string_view relative);

// These write FOLDER/RELATIVE, making its folders. They throw if `relative` has a `..` in it.
// Returns the file's path. If it is made from an `original`, it is no more readable than that.
std::string write_below(const std::string& folder, std::string_view relative, std::string_view bytes,
                        const std::string& original = {});
// The copy keeps the modification time, in whole seconds, and the permissions, plus write for the owner.
void copy_below(const std::string& folder, std::string_view relative, const std::string& source);

// Takes all rights from the file's group and from others.
void keep_to_owner(const std::string& path);

// Whether both are regular files, with the same content.
bool has_same_bytes(const std::string& one, const std::string& other);

// Files are written in a hidden folder, and moved to their places only once all of them are whole.
class staged_folder {
public:
    explicit staged_folder(const std::string& final_path);

    // Where to write.
    const std::string& path() const { return content_; }
    // Where to put other things, which go with this object. It is on the same file system.
    std::string scratch_path(std::string_view name) const { return hidden_.path() + "/" + std::string(name); }

    // Whether the same bytes are here for each file that the final folder has at or below `relative`, which
    // starts with a slash.
    bool has_all_of(const std::string& relative) const;

    // The files that commit() must not replace.
    file_set& inputs() { return inputs_; }

    // Throws to keep the old file.
    using replacement_check = std::function<void(const std::string& old_file, const std::string& new_file)>;

    // Replaces files of the same names and leaves the others. Throws, before anything is moved, if it would
    // replace an input or anything but a file, or go through a link to a folder.
    void commit(const replacement_check& check);

private:
    // Only a trial has a check.
    void merge(const std::string& relative, const replacement_check* check);

    std::string final_;
    unfinished_path hidden_;
    std::string content_;
    file_set inputs_;
};

} // namespace opsift
