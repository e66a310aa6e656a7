#include "pp/destination.h"

#include "libutil++/error.h"

namespace opsift {

std::unique_ptr<output> open_destination(const arguments& given) {
    return given.has("output-file") ? open_destination(given, given.value("output-file"))
                                    : std::make_unique<output>();
}

std::unique_ptr<output> open_destination(const arguments& given, const std::string& path) {
    std::vector<std::string> inputs = given.values("input");
    for (const std::string& baseline : given.values("baseline"))
        inputs.push_back(baseline);
    for (const std::string& word : given.words)
        inputs.push_back(word.starts_with("input:") ? word.substr(word.find(':') + 1) : word);
    inputs.emplace_back("perf.data");
    if (is_regular_file(path))
        for (const std::string& name : inputs)
            if (real_path(name) == real_path(path))
                fail("{}: the report would replace a profile; choose another name", path);
    return std::make_unique<output>(path);
}

} // namespace opsift
