#include "libpp/read/session/session_checks.h"

#include "libpp/model/programs.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/files/file_status.h"
#include "libutil++/strings.h"

#include <boost/filesystem/directory.hpp>

namespace opsift {
namespace {

constexpr const char* loss_counters[] = {"lost_invalid_domain",
                                         "lost_kernel",
                                         "lost_samplefile",
                                         "lost_no_mapping",
                                         "lost_no_app_for_kernel_sample",
                                         "lost_no_app_for_user_sample",
                                         "lost_bt_no_mapping",
                                         "lost_invalid_hypervisor_addr",
                                         "lost_records_by_kernel"};

std::optional<u64> read_counter(const std::string& path) {
    return parse_number(trim(without_bom(try_read_file(path).value_or(""))));
}

bool has_overflowed(const std::string& stats) {
    const std::optional<u64> lost = read_counter(stats + "/event_lost_overflow");
    if (lost != u64{0})
        return lost.has_value();
    boost::system::error_code unreadable;
    for (const auto& entry : boost::filesystem::directory_iterator(stats, unreadable)) {
        const std::string& path = entry.path().string();
        if (base_name(path).starts_with("cpu") &&
            read_counter(path + "/sample_lost_overflow").value_or(0) > 0)
            return true;
    }
    fail_if_exhausted(unreadable.value(), stats);
    return false;
}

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

void warn_of_losses(const std::string& session, const std::string& log, diagnostics& messages) {
    const std::string stats = session + "/stats";
    if (!is_directory(stats))
        return;
    if (has_overflowed(stats))
        messages.add(
            {severity::warning,
             format_message("WARNING! The OProfile kernel driver reports sample buffer overflows.\n"
                            "The profile in {} may be skewed; a larger count gives fewer samples to lose.",
                            session)});
    if (is_directory(stats + "/throttled"))
        messages.add(
            {severity::warning, format_message("WARNING! Some of the events were throttled.\n"
                                               "They are listed in {}/throttled; a larger count avoids it.",
                                               stats)});

    const std::optional<u64> total = read_counter(stats + "/total_samples");
    u64 lost = 0;
    for (const char* name : loss_counters)
        lost += read_counter(stats + "/" + name).value_or(0);
    if (total && lost > *total / 10000)
        messages.warn(fmt::format("WARNING: Lost samples detected! See {} for details.", log));
}

} // namespace opsift
