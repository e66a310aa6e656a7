#include "libpp/read/printed/header_comments.h"

#include "libpp/read/text/lines.h"
#include "libutil++/strings.h"

namespace opsift::script {
namespace {

using namespace text;

// "name = cpu-clock, , id = { 969 }, { sample_period, sample_freq } = 499, ..., freq = 1, ..."
event_facts describe_event(std::string_view settings) {
    const auto value_of = [&](std::string_view key) {
        const std::string_view rest = after(settings, key);
        return rest.substr(0, rest.find(", "));
    };
    event_facts described{std::string(value_of("name = "))};
    if (const std::optional<u64> rate = parse_number(value_of("sample_freq } = ")))
        described.rate =
            value_of(", freq = ") == "1" ? fmt::format("{} Hz", *rate) : fmt::format("period {}", *rate);
    return described;
}

} // namespace

input read_header_comments(std::string_view head) {
    input facts;
    line_cursor lines(without_bom(head));
    for (std::string_view line; lines.next(line) && (line.empty() || skip(line, "#"));) {
        const std::string_view key = trim(take_until(line, ':'));
        if (key == "cmdline")
            facts.command = trim(line);
        else if (key == "cpudesc")
            facts.cpu = trim(line);
        else if (key == "arch")
            facts.machine = trim(line);
        else if (key == "event")
            facts.events.push_back(describe_event(line));
    }
    return facts;
}

perf::recorded_host read_recorded_host(std::string_view head) {
    perf::recorded_host host;
    line_cursor lines(without_bom(head));
    for (std::string_view line; lines.next(line) && (line.empty() || line.starts_with('#'));) {
        if (skip(line, "# hostname : "))
            host.name = line;
        else if (skip(line, "# os release : "))
            host.kernel_release = line;
    }
    return host;
}

std::string known_header_comments(std::string_view head) {
    std::string known;
    line_cursor lines(without_bom(head));
    for (std::string_view line; lines.next(line) && (line.empty() || skip(line, "#"));)
        if (is_among(trim(line.substr(0, line.find(':'))),
                     {"hostname", "os release", "perf version", "arch", "cpudesc", "cmdline", "event"}))
            known += fmt::format("#{}\n", line);
    return known;
}

} // namespace opsift::script
