// The text of a source file, as listings and pages get it.
#pragma once

#include "libpp/model/symbols.h"

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

struct source_text {
    std::string path;                // where it was found; empty if nowhere
    std::optional<std::string> text; // nothing if it cannot be read, or is known not to be what was compiled
    std::string doubt;               // why it is not, or may not be; it reads on from the file's name
};

// By the name that the debug information or the profile gives.
using source_reader = std::function<source_text(std::string_view name)>;

// "a.c:12", or nothing if it is not known.
std::string line_label(const source_line& line, bool is_whole_path);

// Single lines, for a report that quotes them. Each file is read once.
class source_lines {
public:
    // With an empty reader there is no text.
    explicit source_lines(source_reader read) : read_(std::move(read)) {}

    // Lines count from 1. It has no blanks at its end, and a very long one is cut.
    std::optional<std::string> text(std::string_view name, u64 line);
    // Without its indent, and empty if there is none.
    std::string trimmed(const source_line& line);
    const std::string& doubt(std::string_view name) { return file(name).source.doubt; }

    // Where the files are whose text was given. What quotes them must be no more readable than they are.
    const std::set<std::string>& quoted() const { return quoted_; }

private:
    struct known_file {
        source_text source;
        std::vector<std::string_view> lines;
    };

    known_file& file(std::string_view name);

    source_reader read_;
    std::map<std::string, known_file> files_;
    std::set<std::string> quoted_;
};

} // namespace opsift
