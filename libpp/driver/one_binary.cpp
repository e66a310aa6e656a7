#include "libpp/driver/one_binary.h"

#include "libutil++/error.h"

namespace opsift {

const elf_file& binary_of(const image& sampled, image_library& images, std::string_view consumer) {
    if (sampled.offsets == addressing::named)
        fail("{} needs the addresses of samples in {}, and the profile has only its own names for them",
             consumer, sampled.name);
    if (const elf_file* binary = images.elf_of(sampled))
        return *binary;
    // A file that is found by its path alone is of another build.
    if (images.is_withheld(sampled) ||
        (!sampled.build_id.empty() && images.find_recorded(sampled.path(), sampled.archive) &&
         sampled.name != kallsyms_image))
        fail("{} needs the build of {} that was recorded", consumer, sampled.name);
    if (sampled.name == kallsyms_image || sampled.offsets == addressing::no_symbol_table ||
        images.file_of(sampled))
        fail("{} is not in a usable binary format.", sampled.name);
    fail("{} could not be found.", sampled.name);
}

} // namespace opsift
