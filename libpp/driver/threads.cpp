// opreport --threads, which needs no names.
#include "libpp/report/time/threads.h"
#include "libpp/driver/destination.h"
#include "libpp/driver/tool_run.h"
#include "libpp/report/overview/waits.h"
#include "libutil++/error.h"

namespace opsift {

void report_threads(tool_run& steps, const chosen_inputs& inputs, const output_format& format) {
    const request& given = steps.given();
    const profile_spec& spec = inputs.spec;
    if (!spec.cpus.empty() || !spec.names.empty() || !spec.apps.empty() || !spec.images.empty() ||
        !spec.excluded.empty())
        fail("--threads lists whole threads, which tid:, tgid: and comm: choose. For those of a CPU or an "
             "image, use --by=tid event:wall");
    read_request how = steps.reading(false);
    how.kept = {.tgid = true, .tid = true, .input = true};
    how.timing.lists_threads = true;
    const profile samples = steps.read(inputs, how, {granularity::image, how.kept, &steps.images()});

    using enum thread_query::rows;
    const merging merged = given.merge.value();
    const thread_list list =
        list_threads(samples, {merged.all    ? one
                               : merged.tgid ? names
                               : merged.tid  ? processes
                                             : threads,
                               given.threshold.value(), how.time.value_or(time_window())});
    if (std::ranges::count(samples.inputs, wait_level::none, &input::waits) != 0)
        steps.messages().tell(fmt::format(
            "note: Without switches, this is only the CPU time that the samples stand for.{}",
            level_recorded(samples)
                ? fmt::format("\nFor the time spent waiting too: {}", recipe_for(wait_level::switches))
                : ""));
    write_report(steps, [&](output& out) { format.write_threads(list, steps.layout(), out); });
}

} // namespace opsift
