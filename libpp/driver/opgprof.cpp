#include "libpp/driver/advice.h"
#include "libpp/driver/charged_waits.h"
#include "libpp/driver/destination.h"
#include "libpp/driver/one_binary.h"
#include "libpp/driver/tool_run.h"
#include "libpp/write/gmon.h"
#include "libutil++/error.h"

namespace opsift {

int opgprof(request& given, const surroundings& around) {
    diagnostics& messages = around.messages;
    tool_run steps(given, around);
    const chosen_inputs inputs = steps.choose_inputs();
    profile samples = steps.read_to_convert(inputs, steps.reading(true));
    charge_waits_to_callers(samples, steps.images());
    const std::optional<image_selection> chosen = select_one_image(samples, likeness::exact);
    if (!chosen)
        fail("specify exactly one binary to process and give an event: or count: specification if necessary");

    warn_of_fractions(samples, messages);
    const image& sampled = samples.images[chosen->image];
    const elf_file& binary = binary_of(sampled, steps.images(), "gprof");
    gmon_profile counted = make_gmon_profile(
        samples, *chosen, steps.images().symbols_of(sampled, steps.pool()), given.threshold.value());
    counted.is_64_bit = binary.is_64_bit();

    const std::unique_ptr<output> out = open_file(steps, given.output_filename.value_or("gmon.out"));
    write_gmon(counted, *out);
    out->commit();
    return 0;
}

} // namespace opsift
