// The five programs are one file, opreport, and four links to it. The name that it is called by says which
// runs.
#include "pp/terminal/program.h"

#include <boost/filesystem/operations.hpp>
#include <sys/auxv.h>

#include <array>

namespace {

using namespace opsift;
namespace fs = boost::filesystem;

struct program {
    const char* name;
    request_parser* parse;
    tool* body;
};

constexpr std::array<program, 5> programs{{
    {"opreport", parse_opreport, opreport},
    {"opannotate", parse_opannotate, opannotate},
    {"oparchive", parse_oparchive, oparchive},
    {"opgprof", parse_opgprof, opgprof},
    {"opimport", parse_opimport, opimport},
}};

// A package may add to our names, and a user's own link may have any name, so links are followed to one of
// ours.
const program& called_by(fs::path path) {
    // The kernel has followed the same links, so they end, and it allows no more than this.
    constexpr int most_links = 40;
    boost::system::error_code is_no_link;
    for (int i = 0; i <= most_links && !is_no_link; ++i) {
        for (const program& known : programs)
            if (path.filename().native().find(known.name) != std::string::npos)
                return known;
        path = fs::absolute(fs::read_symlink(path, is_no_link), path.parent_path());
    }
    return programs.front();
}

} // namespace

int main(int argc, char** argv) {
    // Unlike argv[0], this is the path that was run, also after a search of PATH.
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const program& called = called_by(reinterpret_cast<const char*>(::getauxval(AT_EXECFN)));
    return run_program({called.name, {argv, argv + argc}}, called.parse, called.body);
}
