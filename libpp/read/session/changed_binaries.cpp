#include "libpp/read/session/changed_binaries.h"

#include "libpp/model/programs.h"
#include "libutil++/files/file_status.h"

namespace opsift {
namespace {

bool has_other_time(const image& sampled) {
    const std::optional<file_times> own = times_of(sampled.name);
    return own && static_cast<u64>(own->modified / 1'000'000'000) != sampled.mtime;
}

bool is_newer(const std::string& binary, const std::string& sample_file) {
    const std::optional<file_times> own = times_of(binary);
    const std::optional<file_times> written = times_of(sample_file);
    return own && written && own->modified > written->changed && own->modified <= own->changed;
}

} // namespace

void mark_changed_binaries(profile& session, const std::map<image_id, std::string>& call_files,
                           const read_request& request) {
    if (!request.programs || !request.programs->sees_host(request.archive) || request.programs->trusts_host())
        return;
    std::map<std::string_view, const image*> timed; // by name; a changed one if there is one
    for (image& entry : session.images) {
        if (entry.mtime.value_or(0) == 0)
            continue;
        if (has_other_time(entry))
            entry.change = file_change::modified;
        if (const image*& known = timed[entry.name]; !known || entry.change != file_change::none)
            known = &entry;
    }
    for (const auto& [id, sample_file] : call_files) {
        image& called = session.images[id];
        if (called.is_jit || called.offsets == addressing::no_symbol_table || called.name == kallsyms_image)
            continue;
        if (const auto known = timed.find(called.name); known == timed.end()) {
            called.change = is_newer(called.name, sample_file) ? file_change::modified : file_change::none;
        } else if (known->second->change != file_change::none) {
            called.change = known->second->change;
            called.mtime = known->second->mtime;
        }
    }
}

} // namespace opsift
