#include "libpp/report/analysis/breakdown.h"

namespace opsift {
namespace {

// The letter after the kind of a piece of V8's code, or NUL.
char v8_mark(std::string_view symbol) {
    for (const std::string_view kind :
         {"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"})
        if (symbol.starts_with(kind) && symbol.size() > kind.size())
            return symbol[kind.size()];
    return '\0';
}

struct event_breakdown {
    std::array<cost, code_kind_names.size()> kinds{};
    std::array<cost, jit_tier_names.size()> tiers{};
};

std::vector<breakdown_line> lines_of(const event_breakdown& block) {
    std::vector<breakdown_line> lines;
    for (size_t kind = 0; kind < block.kinds.size(); ++kind) {
        if (static_cast<code_kind>(kind) == code_kind::waits && block.kinds[kind].is_zero())
            continue;
        lines.push_back({code_kind_names[kind], block.kinds[kind]});
        if (static_cast<code_kind>(kind) != code_kind::jit ||
            block.kinds[kind] == block.tiers[static_cast<size_t>(jit_tier::unmarked)])
            continue;
        for (size_t tier = 0; tier < block.tiers.size(); ++tier)
            if (!block.tiers[tier].is_zero())
                lines.push_back({jit_tier_names[tier], block.tiers[tier], true});
    }
    return lines;
}

} // namespace

code_kind kind_of(const image& place, std::string_view raw_name) {
    if (place.kind == image_kind::kernel)
        return code_kind::kernel;
    if (place.kind == image_kind::wait)
        return raw_name == running_state ? code_kind::other : code_kind::waits;

    // Memory with and without a map is one image in reports, so is_jit may be that of either. A data address
    // is named after its image, and that is no map's doing.
    const bool is_named = raw_name != no_symbols && raw_name != place.name;
    if (place.kind == image_kind::jit || (is_named && (place.is_jit || place.name == anonymous_image)))
        return code_kind::jit;
    if (place.kind == image_kind::library)
        return code_kind::libraries;
    return place.kind == image_kind::program ? code_kind::application : code_kind::other;
}

jit_tier tier_of(std::string_view symbol) {
    const char mark = v8_mark(symbol);
    if (mark == '*' || mark == '+')
        return jit_tier::optimized;
    if (mark == '^' || symbol.starts_with("guest-0x"))
        return jit_tier::baseline;
    if (mark == '~' || symbol.starts_with("BytecodeHandler:") || symbol == "Interpreter")
        return jit_tier::interpreted;
    if (symbol.starts_with("Builtin:") || symbol.starts_with("Stub:") || symbol.starts_with("StubRoutines") ||
        symbol.ends_with(" stub") || symbol.ends_with("_stub"))
        return jit_tier::stubs;
    return jit_tier::unmarked;
}

id_vector<measure_id, std::vector<breakdown_line>> break_down(const report& built) {
    id_vector<measure_id, event_breakdown> blocks(built.measures.size());
    for (const u32 index : built.shown) {
        const row& entry = built.rows[index];
        const std::string_view name = built.symbols[entry.symbol].raw_name;
        const image& place = built.image_of(entry.image);
        const code_kind kind = kind_of(place, name);
        const jit_tier tier = place.tier != jit_tier::unmarked ? place.tier : tier_of(name);
        for (const class_cost& part : built[entry.costs]) {
            event_breakdown& block = blocks[built.classes[part.of].measure];
            block.kinds[static_cast<size_t>(kind)] += part.value;
            if (kind == code_kind::jit)
                block.tiers[static_cast<size_t>(tier)] += part.value;
        }
    }
    id_vector<measure_id, std::vector<breakdown_line>> lines;
    for (const event_breakdown& block : blocks)
        lines.add(lines_of(block));
    return lines;
}

} // namespace opsift
