#include "testsuite/support/scratch.h"

#include "libutil++/error.h"
#include "libutil++/files/output.h"

#include <boost/filesystem/operations.hpp>

#include <cstdlib>

namespace opsift::testing {

namespace fs = boost::filesystem;

scratch::scratch() : path_((fs::canonical(fs::temp_directory_path()) / "opsift-XXXXXX").string()) {
    if (::mkdtemp(path_.data()) == nullptr)
        fail_errno(path_);
}

scratch::~scratch() {
    boost::system::error_code ignored;
    fs::remove_all(path_, ignored);
}

std::string scratch::write(std::string_view name, std::string_view bytes) const {
    std::string file = *this / name;
    fs::create_directories(fs::path(file).parent_path());
    write_file(file, bytes);
    return file;
}

} // namespace opsift::testing
