#include "libpp/read/json/json_reader.h"

#include "libpp/read/json/cpuprofile.h"
#include "libpp/read/json/speedscope.h"
#include "libutil++/error.h"
#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

namespace opsift {
namespace {

// Told by two names of members, on the first two levels.
struct foreign_json {
    std::string_view mark;
    std::string_view other_mark;
    std::string_view kind;
    std::string_view advice = "open it in speedscope, and export it from there";
};

constexpr std::string_view firefox_advice =
    "if it was made from a perf.data, as by samply import or --format=firefox, name that file";

constexpr foreign_json foreign_documents[] = {
    {"traceEvents", "traceEvents", "a Chrome trace"},
    {"ph", "ph", "a Chrome trace"},
    {"markers", "duration", "a recording of Firefox's developer tools"},
    {"meta", "libs", "a Firefox Profiler file", firefox_advice},
    {"meta", "threads", "a Firefox Profiler file", firefox_advice},
    {"snapshot", "node_count", "a V8 heap snapshot",
     "it has objects and no samples, and Chrome's developer tools show it"},
    {"head", "selfSize", "a V8 heap profile"},
    {"head", "hitCount", "a .cpuprofile in the nested layout of old versions of V8"},
    {"mode", "interval", "a stackprof profile"},
    {"gc_samples", "frames", "a stackprof profile"},
    {"recording", "displayName", "a recording of Safari"},
    {"cost_centres", "cost_centres", "a profile of GHC"},
};

class foreign_marks {
public:
    void note(std::string_view name) {
        for (const foreign_json& each : foreign_documents)
            for (const std::string_view mark : {each.mark, each.other_mark})
                if (name == mark)
                    seen_.insert(mark);
    }

    void refuse_if_known(const std::string& file) const {
        for (const foreign_json& each : foreign_documents)
            if (seen_.contains(each.mark) && seen_.contains(each.other_mark))
                fail("{}: it is {}, which is not read; {}", file, each.kind, each.advice);
    }

private:
    std::set<std::string_view> seen_;
};

} // namespace

// An object with a member, or an array that starts with one. A folded stack may start with a bracket too.
bool is_json(std::string_view head) {
    head = without_bom(head);
    const auto skip = [&](std::string_view sign) {
        head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
        return text::skip(head, sign);
    };
    skip("[");
    if (!skip("{") || !skip("\""))
        return false;
    take_until(head, '"');
    return skip(":") || head.empty();
}

profile read_json(input_stream& source, const read_request& request) {
    json::sample_tree tree(request, source);
    json::cpuprofile of_v8(tree);
    json::speedscope of_speedscope(tree);
    std::vector<json::shape> members = of_v8.members();
    std::ranges::move(of_speedscope.members(), std::back_inserter(members));

    foreign_marks marks;
    try {
        json::read_document(source, json::object({}, std::move(members)),
                            [&](std::string_view name) { marks.note(name); });
    } catch (const error&) {
        if (!of_v8.is_there() && !of_speedscope.is_there())
            marks.refuse_if_known(source.name());
        throw;
    }
    if (of_v8.is_there() && of_speedscope.is_there())
        fail("{}: it has the members of both a .cpuprofile and a speedscope file", source.name());
    if (of_v8.is_there())
        return std::move(of_v8).finish();
    if (of_speedscope.is_there())
        return std::move(of_speedscope).finish();
    marks.refuse_if_known(source.name());
    fail("{}: not a profile of a known format\nOf JSON, .cpuprofile and speedscope files are read.",
         source.name());
}

} // namespace opsift
