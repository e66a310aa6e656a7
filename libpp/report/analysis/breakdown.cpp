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

} // namespace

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

id_vector<measure_id, event_breakdown> break_down(const report& built) {
    id_vector<measure_id, event_breakdown> blocks(built.measures.size());
    for (const u32 index : built.shown) {
        const row& entry = built.rows[index];
        const std::string_view name = built.symbols[entry.symbol].raw_name;
        const code_kind kind = kind_of(built.image_of(entry.image), name);
        for (const class_cost& part : built[entry.costs]) {
            event_breakdown& block = blocks[built.classes[part.of].measure];
            block.kinds[static_cast<size_t>(kind)] += part.value;
            if (kind == code_kind::jit)
                block.tiers[static_cast<size_t>(tier_of(name))] += part.value;
        }
    }
    return blocks;
}

} // namespace opsift
