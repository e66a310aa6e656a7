#include "testsuite/fuzz/reports.h"

#include "libutil++/files/input_stream.h"
#include "libutil++/formatting.h"
#include "testsuite/support/in_process.h"

namespace opsift::testing {
namespace {

std::string report_on(const scratch& root, const std::string& input, const char* options) {
    const std::string command =
        fmt::format("opreport --jobs 1 --root '{}' --input '{}' {}", root.path(), input, options);
    return run_here(root, command).out;
}

} // namespace

void write_some_report(const scratch& root, const std::string& input, size_t choice) {
    static constexpr const char* views[] = {
        "--separate=cpu",
        "-dg -D smart",
        "-c -D short",
        "--inclusive --inline --hide=a",
        "-l --data-addresses",
        "-Xd --separate=tid,cpu",
        "-Xc",
        "-d --format=csv --time=0-100",
        "-c --inclusive --format=json --separate=tgid,comm",
        "--format=folded",
        "--format=pprof --separate=tid",
        "--format=callgrind",
        "--format=html --no-source",
        "--tree",
        "--tree=callers",
        "--breakdown",
        "--overview",
        "--overview --format=markdown --inline",
        "-l -m all --find-functions",
        "--threads",
        "--timeline",
        "--format=firefox",
    };
    report_on(root, input, views[choice % std::size(views)]);
}

void write_some_report_of_time(const scratch& root, const std::string& input, size_t choice) {
    static constexpr const char* views[] = {
        "--threads --merge=tid",
        "--threads --format=json --time=0.005-0.02",
        "--inclusive event:off-cpu",
        "--format=pprof event:wall",
        "--by=tid event:latency",
        "--tree event:critical-path",
        "-l event:critical-path tid:2 --time=0.005-0.02",
        "--timeline event:wall",
        "--timeline=0.01 --format=csv event:latency,critical-path",
        "--format=firefox",
        "--format=firefox event:wall",
        "--overview",
    };
    report_on(root, input, views[choice % std::size(views)]);
}

std::string converted_to_pprof(const scratch& root, const std::string& input) {
    const std::string path =
        root.write("report", report_on(root, input, "--format=pprof --separate=tid,cpu"));
    return input_stream(path).read_rest(size_t{1} << 20);
}

} // namespace opsift::testing
