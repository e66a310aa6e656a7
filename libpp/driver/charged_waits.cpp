#include "libpp/driver/charged_waits.h"

#include "libpp/model/frame_offset.h"
#include "libpp/report/overview/symbol_roles.h"

#include <map>
#include <utility>

namespace opsift {
namespace {

bool is_own(const profile& samples, const frame& entry, symbol_finder& files) {
    const image& code = samples.images[entry.image];
    if (code.kind != image_kind::program && code.kind != image_kind::jit &&
        (code.kind != image_kind::library || !code.has_path || is_system_path(code.name)))
        return false;
    const u64 offset = offset_to_name(samples, entry);
    if (code.offsets == addressing::named)
        return !is_waiting_call(samples.strings[samples.names[offset].name]);
    const symbol_source& symbols = files.symbols_of(code, workers{1});
    u32 index = symbol_source::uncovered;
    symbols.find({&offset, 1}, {&index, 1});
    return index == symbol_source::uncovered || !is_waiting_call(symbols.symbol(index).name);
}

} // namespace

void charge_waits_to_callers(profile& samples, symbol_finder& files) {
    const auto own_frame_of = [&](stack_id stack) {
        while (stack != no<stack_id> && !is_own(samples, samples.stacks[stack], files))
            stack = samples.stacks[stack].parent;
        return stack;
    };

    std::map<slice_key, std::vector<cell>> moved;
    for (slice& part : samples.slices) {
        if (samples.images[part.key.image].kind != image_kind::wait)
            continue;
        for (const cell& wait : std::exchange(part.cells, {})) {
            const stack_id own = own_frame_of(wait.callers);
            if (own == no<stack_id>) {
                part.cells.push_back(wait);
                continue;
            }
            const frame& call = samples.stacks[own];
            slice_key key = part.key;
            key.image = call.image;
            moved[key].push_back({offset_to_name(samples, call), wait.value, call.parent, wait.when});
        }
    }
    if (!moved.empty())
        std::erase_if(samples.slices, [](const slice& part) { return part.cells.empty(); });
    for (auto& [key, cells] : moved)
        samples.slices.push_back({.key = key, .cells = std::move(cells)});
}

} // namespace opsift
