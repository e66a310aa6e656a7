// Pieces of an excerpt, kept in a file until it is known which of them are wanted.
#pragma once

#include "libutil++/files/output.h"

#include <functional>
#include <string>
#include <string_view>

namespace opsift {

class spool {
public:
    explicit spool(const std::string& path) : path_(path), file_(path) {}

    void add(u64 tag, std::string_view bytes);

    // Ends the adding, and gives the pieces back in their order, as often as it is called.
    void replay(const std::function<void(u64 tag, std::string_view bytes)>& visit);

private:
    std::string path_;
    output file_;
};

} // namespace opsift
