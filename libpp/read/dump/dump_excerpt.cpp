#include "libpp/read/dump/dump_excerpt.h"

#include "libpp/read/common/facts.h"
#include "libpp/read/recording/deferred_chains.h"

#include <algorithm>

namespace opsift::dump {
namespace {

std::string listing_of(std::string_view title, std::span<const u64> addresses) {
    std::string text = addresses.empty() ? "" : fmt::format("... {}: nr:{}\n", title, addresses.size());
    for (size_t at = 0; at < addresses.size(); ++at)
        text += fmt::format("..... {:2}: {:016x}\n", at, addresses[at]);
    return text;
}

std::string first_line_of(const perf::sample& taken) {
    constexpr int hypervisor = 3;
    const int mode = taken.mode == perf::cpu_mode::kernel ? 1
                     : taken.mode == perf::cpu_mode::user ? 2
                                                          : hypervisor;
    return fmt::format("{}{} 0 [0]: PERF_RECORD_SAMPLE(IP, {:#x}): {}/{}: {:#x} period: {} addr: {:#x}\n",
                       taken.cpu == all ? "" : fmt::format("{} ", taken.cpu),
                       taken.cpu == all && taken.time == 0 ? "" : std::to_string(taken.time), mode, taken.pid,
                       taken.tid, taken.ip, taken.period, taken.data_address);
}

} // namespace

void dump_excerpt::add(const dumped_record& record, std::string_view line, const dumped_chunk& chunk) {
    const std::string text = fmt::format("{}\n", line);
    if (const auto* printed = std::get_if<script::printed_record>(&record)) {
        lines_.add_record(text, *printed);
    } else if (std::holds_alternative<dumped_loss>(record)) {
        lines_.add_text(text);
    } else if (const auto* half = std::get_if<dumped_half>(&record)) {
        if (const auto waited = keys_by_cookie_.extract(half->cookie))
            for (const u32 key : waited.mapped())
                lines_.add_for_key(text + listing_of("FP chain", half->chain.of(chunk.words)), key);
    }
}

void dump_excerpt::add(const perf::sample& taken) {
    const bool is_deferred = perf::is_deferred(taken.chain);
    std::string text = first_line_of(taken) + listing_of("FP chain", lines_.chain_of(taken));
    if (!taken.call_sites.empty()) {
        // perf lists the marker and the sample's own address before them.
        std::vector<u64> listed = {perf::user_marker};
        if (taken.mode != perf::cpu_mode::kernel)
            listed.push_back(taken.ip);
        listed.insert(listed.end(), taken.call_sites.begin(), taken.call_sites.end());
        text += listing_of("LBR call chain", listed);
    }
    const u32 key = lines_.add_sample(text, taken);
    if (is_deferred && std::ranges::count(keys_by_cookie_[taken.chain.back()], key) == 0)
        keys_by_cookie_[taken.chain.back()].push_back(key);
}

void dump_excerpt::finish(std::span<const perf::event_description> events, const input& whole) {
    std::vector<event> counted;
    std::vector<std::string> script_lines;
    for (const perf::event_description& each : events) {
        counted.push_back(with_facts(event{each.name, each.count}));
        script_lines.push_back(fmt::format("0.000000: {}:\n", each.name));
    }
    asked_.result = lines_.finish(whole, counted, false, script_lines);
}

} // namespace opsift::dump
