#include "libpp/write/folders.h"

#include "libutil++/error.h"
#include "libutil++/file.h"
#include "libutil++/strings.h"

#include <boost/filesystem/operations.hpp>

#include <fcntl.h>
#include <unistd.h>

namespace opsift {

namespace fs = boost::filesystem;

void make_folders(const std::string& path) {
    boost::system::error_code problem;
    fs::create_directories(path, problem);
    if (problem)
        fail("{}: {}", path, problem.message());
}

std::string write_below(const std::string& folder, std::string_view relative, std::string_view bytes) {
    for (const std::string_view part : split(relative, '/'))
        if (part == "..")
            fail("refusing to create file {} outside of output directory {}/", relative, folder);
    std::string path = fmt::format("{}/{}", folder, relative);
    make_folders(path.substr(0, path.rfind('/')));
    descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
    if (!file)
        fail_errno(path);
    write_all(file.get(), bytes, path);
    if (::close(file.release()) != 0)
        fail_errno(path);
    return path;
}

} // namespace opsift
