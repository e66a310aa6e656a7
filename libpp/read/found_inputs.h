// Where the profiles lie that a path stands for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opsift {

// In an archive, the session directory, and the folder in which every entry is one more profile.
inline constexpr std::string_view archived_session = "/var/lib/oprofile";
inline constexpr std::string_view archived_profiles = "/var/lib/opsift";
// For each of those that is an excerpt, a file of the same name that describes the whole.
inline constexpr std::string_view archived_totals = "/var/lib/opsift-totals";

struct found_input {
    std::string name; // as the user gave it
    std::string path; // of a file, of a directory of perf's, or of a session directory; "-" is standard input
    std::string archive;
    bool is_session = false;
    std::string session; // the one session to read, if the user named its own folder
};

// What a path holds: one input, or all those of an archive. Throws if it is a directory of no known kind.
std::vector<found_input> locate_inputs(const std::string& path);

// Removes the files that are part of another input in the list, so that no sample counts twice.
void drop_companion_files(std::vector<found_input>& places);

// The files and folders that an input is made of. A report that was put among them is none of them.
std::vector<std::string> files_of(const found_input& place);

bool is_archive(const std::string& path);

// Whether locate_inputs() knows the kind of this directory.
bool is_profile_folder(const std::string& path);

} // namespace opsift
