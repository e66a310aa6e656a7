#include "testsuite/support/in_process.h"

#include "libpp/driver/tools.h"
#include "libutil++/error.h"
#include "pp/options/options.h"

#include <popt.h>

#include <filesystem>
#include <map>

namespace opsift::testing {
namespace {

word_list split_words(const std::string& command) {
    int count = 0;
    const char** words = nullptr;
    if (poptParseArgvString(command.c_str(), &count, &words) != 0)
        fail("cannot split `{}`", command);
    word_list copied(words, words + count);
    std::free(static_cast<void*>(words));
    return copied;
}

class working_folder {
public:
    explicit working_folder(const std::string& path) { std::filesystem::current_path(path); }
    working_folder(const working_folder&) = delete;
    working_folder& operator=(const working_folder&) = delete;
    ~working_folder() {
        std::error_code ignored;
        std::filesystem::current_path(before_, ignored);
    }

private:
    std::filesystem::path before_ = std::filesystem::current_path();
};

} // namespace

outcome run_here(const scratch& folder, const std::string& command,
                 const std::function<void(const report&)>& on_report) {
    static const std::map<std::string, std::pair<request_parser*, tool*>> programs = {
        {"opreport", {parse_opreport, opreport}},
        {"opannotate", {parse_opannotate, opannotate}},
        {"oparchive", {parse_oparchive, oparchive}},
        {"opgprof", {parse_opgprof, opgprof}},
        {"opimport", {parse_opimport, opimport}}};
    const word_list words = split_words(command);
    const auto [parse, body] = programs.at(words.front());
    const std::map<std::string, std::string> variables = {{"HOME", folder.path()},
                                                          {"OPROFILE_EVENTS_DIR", folder / "events"}};
    const auto environment = [&](const char* name) {
        return variables.contains(name) ? variables.at(name).c_str() : nullptr;
    };

    const working_folder inside(folder.path());
    const scratch streams;
    outcome result;
    output out(streams / "out");
    diagnostics messages([&](const message& next) { result.err += next.text + '\n'; }, {});
    if (request given; parse({words.front().c_str(), words, environment}, given))
        result.status = body(given, {.out = out, .messages = messages, .on_report = on_report});
    out.commit();
    result.out = read_file(streams / "out");
    return result;
}

shown_rows rows_of(const report& built) {
    shown_rows rows;
    for (const u32 number : built.shown) {
        const row& entry = built.rows[number];
        const std::string name(built.summary ? built.image_of(entry.image).name
                                             : built.symbols[entry.symbol].name);
        for (const class_cost& part : built[built.ranked_costs(entry)])
            rows.push_back({name, built.cost_in(entry.costs, part.of).samples,
                            built.inclusive ? part.value.samples : 0});
    }
    return rows;
}

shown_rows rows_of(const scratch& folder, const std::string& options) {
    shown_rows rows;
    run_here(folder, "opreport " + options, [&](const report& built) { rows = rows_of(built); });
    return rows;
}

} // namespace opsift::testing
