#include "libpp/driver/advice.h"
#include "libpp/driver/charged_waits.h"
#include "libpp/driver/destination.h"
#include "libpp/driver/tool_run.h"
#include "libpp/image/elf/elf_file.h"
#include "libpp/write/gmon.h"
#include "libutil++/error.h"

namespace opsift {
namespace {

const elf_file& binary_of(const image& sampled, image_library& images) {
    if (sampled.offsets == addressing::named)
        fail("gprof needs the addresses of samples in {}, and the profile has only its own names for them",
             sampled.name);
    if (const elf_file* binary = images.elf_of(sampled))
        return *binary;
    if (images.is_withheld(sampled))
        fail("gprof needs the build of {} that was recorded", sampled.name);
    if (sampled.name == kallsyms_image || sampled.offsets == addressing::no_symbol_table ||
        images.file_of(sampled))
        fail("{} is not in a usable binary format.", sampled.name);
    fail("{} could not be found.", sampled.name);
}

} // namespace

int opgprof(request& given, const surroundings& around) {
    diagnostics& messages = around.messages;
    tool_run steps(given, around);
    const chosen_inputs inputs = steps.choose_inputs();
    profile samples = steps.read_to_convert(inputs, steps.reading(true));
    charge_waits_to_callers(samples, steps.images());
    const std::optional<gmon_selection> chosen = select_for_gmon(samples);
    if (!chosen)
        fail("specify exactly one binary to process and give an event: or count: specification if necessary");

    warn_of_fractions(samples, messages);
    const image& sampled = samples.images[chosen->image];
    const elf_file& binary = binary_of(sampled, steps.images());
    gmon_profile counted = make_gmon_profile(
        samples, *chosen, steps.images().symbols_of(sampled, steps.pool()), given.threshold.value());
    counted.is_64_bit = binary.is_64_bit();

    const std::unique_ptr<output> out = open_file(steps, given.output_filename.value_or("gmon.out"));
    write_gmon(counted, *out);
    out->commit();
    return 0;
}

} // namespace opsift
