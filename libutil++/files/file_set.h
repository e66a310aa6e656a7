// Files by their identity, whatever names lead to them.
#pragma once

#include "libutil++/ids.h"

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace opsift {

// Nothing is looked at until it is asked about a file that exists, so adding costs next to nothing.
class file_set {
public:
    // A file, or all that lies below a folder. Links are followed, and "-" is standard input.
    void add(std::string path) { waiting_.push_back(std::move(path)); }

    bool contains(const std::string& path);

private:
    void look_at(const std::string& path);

    std::vector<std::string> waiting_;
    std::set<std::pair<u64, u64>> known_; // devices and inodes
    // A session can have very many files. One that has a single name can be ruled out by that name.
    std::vector<std::string> folders_;
    std::map<std::string, std::vector<size_t>> folders_by_file_name_;
};

} // namespace opsift
