#include "libpp/driver/destination.h"

#include "libpp/image/find/file_search.h"
#include "libpp/read/perf/perf_reader.h"
#include "libutil++/error.h"
#include "libutil++/files/input_stream.h"

namespace opsift {
namespace {

// Decompressed. Empty if there is no such file, or it is damaged.
std::string head_of(const std::string& path) {
    if (!is_regular_file(path))
        return {};
    try {
        return std::string(input_stream(path == "-" ? "./-" : path).head());
    } catch (const error&) {
        return {};
    }
}

// These have no header of their own.
bool is_part_of_recording(const std::string& path) {
    const std::optional<std::string> real = real_path(path);
    return real && thread_file_number(*real) && is_perf_directory(folder_of(*real));
}

void check_content(const std::string& path) {
    const std::string head = head_of(path);
    if (is_perf_data(head) || is_part_of_recording(path))
        fail("{}: the output would replace a profile; choose another name", path);
    if (head.starts_with("\177ELF"))
        fail("{}: the output would replace a binary; choose another name", path);
}

void add_files_read(tool_run& steps, file_set& read) {
    for (const std::string& path : steps.given().config_files)
        read.add(path);
    for (const std::string& path : steps.given().events_from.texts)
        read.add(path);
    for (std::string& path : steps.images().files_found())
        read.add(std::move(path));
    for (const found_input& place : steps.places_read())
        for (std::string& path : files_of(place))
            read.add(std::move(path));
}

// A file's name does not choose its format, as that would change what scripts get.
void tell_of_text(const request& given, diagnostics& messages) {
    constexpr std::pair<std::string_view, std::string_view> endings[] = {
        {".html", "html"},   {".htm", "html"},           {".csv", "csv"},       {".json", "json"},
        {".xml", "xml"},     {".md", "markdown"},        {".folded", "folded"}, {".pb.gz", "pprof"},
        {".pprof", "pprof"}, {".callgrind", "callgrind"}};
    const std::string path = given.output_file.value();
    for (const auto& [ending, format] : endings)
        if (path.ends_with(ending) && !given.format && !given.xml)
            messages.tell(
                format_message("note: wrote text to {}; for {}, add --format={}", path, format, format));
}

} // namespace

void check_replaceable(const std::string& path, file_set& read) {
    if (read.contains(path))
        fail("input and output files are identical: {}", path);
    check_content(path);
}

std::unique_ptr<output> open_file(tool_run& steps, const std::string& path) {
    if (is_regular_file(path)) {
        file_set read;
        add_files_read(steps, read);
        check_replaceable(path, read);
    }
    return std::make_unique<output>(path);
}

void write_report(tool_run& steps, const std::function<void(output&)>& write) {
    const valued<std::string>& path = steps.given().output_file;
    const std::unique_ptr<output> file = path ? open_file(steps, path.value()) : nullptr;
    output& out = file ? *file : steps.around().out;
    write(out);
    out.commit();
    tell_of_text(steps.given(), steps.messages());
}

void commit_folder(tool_run& steps, staged_folder& staged) {
    add_files_read(steps, staged.inputs());
    staged.commit([](const std::string& old_file, const std::string& new_file) {
        if (!has_same_bytes(old_file, new_file))
            check_content(old_file);
    });
}

} // namespace opsift
