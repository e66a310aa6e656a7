// A folder that lives as long as one test.
#pragma once

#include <string>
#include <string_view>

namespace opsift::testing {

class scratch {
public:
    scratch();
    scratch(const scratch&) = delete;
    scratch& operator=(const scratch&) = delete;
    ~scratch();

    // Absolute and free of links.
    const std::string& path() const { return path_; }
    std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

    // Writes a file, making its folders, and returns its path.
    std::string write(std::string_view name, std::string_view bytes) const;

private:
    std::string path_;
};

} // namespace opsift::testing
