#include "libpp/name/inlined_functions.h"

#include <boost/filesystem/path.hpp>

#include <algorithm>

namespace opsift {

inlined_functions::inlined_functions(const symbol_source& source, std::span<const u64> addresses,
                                     std::span<const std::vector<inlined_call>> calls, workers pool) {
    for (size_t at = 0; at < calls.size(); ++at)
        for (const inlined_call& call : calls[at]) {
            if (!call.declared.place.file)
                continue;
            std::vector<function>& known = by_name_[call.name].functions;
            const place declared = place_of(call.declared);
            if (std::ranges::find(known, declared, &function::declared) == known.end())
                known.push_back({declared, addresses[at]});
        }
    if (!by_name_.empty())
        match_symbols(source, pool);

    for (auto& [name, known] : by_name_) {
        if (known.functions.size() == 1 && known.starts.empty()) {
            known.functions.front().start = 0;
            continue;
        }
        // One function's first instruction may be that of a namesake inlined into it.
        for (function& each : known.functions)
            while (!each.has_symbol && (each.start == 0 || !known.starts.insert(each.start).second))
                ++each.start;
    }
}

// Units spell the path of one header in many ways.
inlined_functions::place inlined_functions::place_of(const declaration& declared) {
    const auto [known, is_new] = tidy_paths_.try_emplace(declared.place.file);
    if (is_new) {
        const boost::filesystem::path path(std::string(declared.place.file_name()));
        known->second = &*paths_.insert(("." / path).lexically_normal().string()).first;
    }
    return {known->second, declared.place.line, declared.column};
}

void inlined_functions::match_symbols(const symbol_source& source, workers pool) {
    std::vector<u64> addresses;
    std::vector<namesakes*> owners;
    for (u32 index = 0; index < source.symbol_count(); ++index) {
        const symbol_entry entry = source.symbol(index);
        if (const auto known = by_name_.find(entry.name); known != by_name_.end()) {
            addresses.push_back(entry.address);
            owners.push_back(&known->second);
            known->second.starts.insert(entry.address);
        }
    }
    const std::vector<declaration> declared = source.find_declarations(addresses, pool);
    for (size_t at = 0; at < declared.size(); ++at)
        for (function& each : owners[at]->functions)
            if (!each.has_symbol && each.declared == place_of(declared[at]))
                each = {each.declared, addresses[at], true};
}

u64 inlined_functions::start_of(const inlined_call& call) {
    if (!call.declared.place.file)
        return 0;
    const std::vector<function>& known = by_name_.at(call.name).functions;
    return std::ranges::find(known, place_of(call.declared), &function::declared)->start;
}

} // namespace opsift
