// The five programs are one file, opreport, and four links to it. The name that it is called by says which
// runs.
#include "libutil++/strings.h"
#include "pp/terminal/program.h"

#include <boost/filesystem/operations.hpp>
#include <sys/auxv.h>

#include <array>
#include <span>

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

// A package may add to our names, and a user's own link may have any name, so links are followed. The last
// that is named after one of the other four counts, since all end at opreport.
const program& program_at(fs::path path) {
    // The kernel has followed the same links, so they end, and it allows no more than this.
    constexpr int most_links = 40;
    const program* found = programs.data();
    boost::system::error_code is_no_link;
    for (int i = 0; i <= most_links && !is_no_link; ++i) {
        for (const program& known : std::span(programs).subspan(1))
            if (path.filename().native().find(known.name) != std::string::npos)
                found = &known;
        const fs::path target = fs::read_symlink(path, is_no_link);
        path = target.is_absolute() ? target : path.parent_path() / target;
    }
    return *found;
}

const program& program_called(std::string_view first_word) {
    for (const program& known : programs)
        if (base_name(first_word) == known.name)
            return known;
    // Unlike the first word, this is the path that was run, also after a search of PATH.
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return program_at(reinterpret_cast<const char*>(::getauxval(AT_EXECFN)));
}

} // namespace

int main(int argc, char** argv) {
    const program& called = program_called(argc > 0 ? argv[0] : "");
    return run_program({called.name, {argv, argv + argc}}, called.parse, called.body);
}
