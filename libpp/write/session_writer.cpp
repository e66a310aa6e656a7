#include "libpp/write/session_writer.h"

#include "libpp/write/folders.h"
#include "libutil++/error.h"

namespace opsift {

std::string file_part(std::string_view absolute_path) {
    return fmt::format("{{root}}{}", absolute_path);
}

std::string module_part(std::string_view bare_name) {
    return fmt::format("{{kern}}/{}", bare_name);
}

std::string anonymous_part(std::string_view label, i32 tgid, u64 first, u64 last) {
    return fmt::format("{{anon:{}}}/{}.{:#x}.{:#x}", label, tgid, first, last);
}

std::string sample_path::text() const {
    // operf prints the count and the mask as signed numbers.
    return fmt::format("{}/{{dep}}/{}{}{}/{}.{}.{}.{}.{}.{}", app, image, callee.empty() ? "" : "/{cg}/",
                       callee, event, static_cast<i32>(count), static_cast<i32>(unit_mask), id_text(tgid),
                       id_text(tid), id_text(cpu));
}

session_writer::session_writer(const std::string& folder, std::string_view session, machine_abi abi)
    : samples_(fmt::format("{}/samples/{}", folder, session)), abi_(std::move(abi)) {
    make_folders(samples_);
    write_below(folder, "abi", abi_.text());
}

std::string session_writer::write(const sample_path& path, const sample_table& table) const {
    return write(path.text(), encode_sample_table(table, abi_));
}

std::string session_writer::write(std::string_view relative, std::string_view bytes) const {
    return write_below(samples_, relative, bytes);
}

} // namespace opsift
