// The unwinder knows why it stopped in a copy of the stack. The kernel does not say why it stopped following
// frame pointers, and even a whole chain ends in garbage where the C library keeps none. So a chain is judged
// by its frames. It is whole if it has a function that threads start with. Programs may be stripped, or
// start in ways that we do not know, so one without such a function is broken only on evidence: no caller
// was found at all, or it starts with a function that has a caller in a whole stack.
#include "libpp/report/overview/stack_check.h"

#include "libpp/report/costs.h"

#include <map>
#include <tuple>

namespace opsift {
namespace {

// What is known of a stack, from its outermost frame to one of the others.
struct stack_state {
    u32 depth = 0;
    u32 code_frames = 0;
    symbol_id outermost = no<symbol_id>; // of those
    bool is_launched = false;
    bool is_started = false;
};

// What the inputs say of the stacks of all events that have some. Unknown if they differ in their method.
stack_facts pooled_facts(const report& built, id_vector<event_id, u8>& is_checked) {
    const profile& samples = *built.source;
    std::map<std::string_view, u8> has_stacks;
    stack_facts sum;
    for (const input& source : samples.inputs)
        for (const event_facts& facts : source.events) {
            const stack_facts& own = facts.stacks;
            const u8 is_known = own.method != stack_method::unknown ? 1 : 0;
            if (has_stacks.try_emplace(facts.name, is_known).first->second != is_known)
                return {};
            if (is_known == 0)
                continue;
            if (sum.method != stack_method::unknown && sum.method != own.method)
                return {};
            sum = {own.method,
                   sum.method == stack_method::unknown ? own.limit : std::min(sum.limit, own.limit),
                   sum.unwound + own.unwound, sum.cut + own.cut, sum.stuck + own.stuck};
        }
    for (const event& counted : samples.events)
        is_checked.add(has_stacks[counted.name]);
    return sum;
}

class stack_judge {
public:
    stack_judge(const named_samples& samples, const report& built, const symbol_roles& roles,
                const stack_facts& facts)
        : built_(built), facts_(facts), roles_(roles), is_called_(built.symbols.size()),
          states_(samples.frames.size()), by_outermost_(built.symbols.size()) {
        for (const stack_id id : states_.ids())
            if (samples.of_frames[id] != no<symbol_id>)
                states_[id] = step(samples.frames[index_of(id)].parent, samples.of_frames[id]);
    }

    void add(const cell& entry, symbol_id leaf) {
        const stack_state state = step(entry.callers, leaf);
        if (state.code_frames == 0)
            return;
        const u64 samples = entry.value.samples;
        total_ += samples;
        if (state.is_started || (state.is_launched && (state.code_frames > 1 || !is_named(state.outermost))))
            return;
        unstarted& sums = by_outermost_[state.outermost];
        const bool is_at_limit = facts_.method != stack_method::stack_copy && state.depth >= facts_.limit;
        (state.code_frames == 1 ? sums.alone : is_at_limit ? cut_ : sums.with_callees) += samples;
    }

    stack_check finish() const {
        const bool is_copy = facts_.method == stack_method::stack_copy;
        id_vector<image_id, u64> by_image(built_.source->images.size());
        u64 broken = 0;
        for (const symbol_id id : by_outermost_.ids()) {
            const auto [alone, with_callees] = by_outermost_[id];
            const u64 samples = alone + (is_copy || (is_named(id) && is_called_[id] != 0) ? with_callees : 0);
            broken += samples;
            by_image[built_.symbols[id].image] += samples;
        }
        stack_check found{facts_.method, facts_.limit, share(cut_, total_), share(broken, total_)};
        const auto rank = [&](image_id id) { return std::tie(by_image[id], built_.image_of(id).name); };
        for (const image_id id : by_image.ids())
            if (by_image[id] != 0 && (found.culprit == no<image_id> || rank(id) > rank(found.culprit)))
                found.culprit = id;
        if (is_copy) {
            // The unwinder's counts are of the whole input. Fewer of the selected stacks may lack a start.
            const u64 unfinished = facts_.cut + facts_.stuck;
            const double both = std::min(found.broken, share(unfinished, facts_.unwound));
            found.cut = both * share(facts_.cut, unfinished);
            found.broken = both - found.cut;
        }
        return found;
    }

private:
    struct unstarted {
        u64 alone = 0;
        u64 with_callees = 0;
    };

    bool is_named(symbol_id id) const { return built_.symbols[id].kind == symbol_kind::named; }

    stack_state step(stack_id callers, symbol_id callee) {
        stack_state state = callers == no<stack_id> ? stack_state() : states_[callers];
        const frame_role role = roles_[callee];
        ++state.depth;
        state.is_launched |= role == frame_role::launcher;
        state.is_started |= role == frame_role::starter;
        if (role == frame_role::kernel || !roles_.is_shown(callee))
            return state;
        if (state.code_frames++ == 0)
            state.outermost = callee;
        else if (state.is_started || state.is_launched)
            is_called_[callee] = 1;
        return state;
    }

    const report& built_;
    stack_facts facts_;
    const symbol_roles& roles_;
    id_vector<symbol_id, u8> is_called_;
    id_vector<stack_id, stack_state> states_;
    id_vector<symbol_id, unstarted> by_outermost_; // the samples whose stacks have no start
    u64 total_ = 0;
    u64 cut_ = 0;
};

} // namespace

stack_check check_stacks(const named_profile& named, const report& built, const symbol_roles& roles) {
    id_vector<event_id, u8> is_checked;
    const stack_facts facts = pooled_facts(built, is_checked);
    if (facts.method == stack_method::unknown)
        return {};
    const named_samples& samples = named.samples;
    stack_judge judge(samples, built, roles, facts);
    bool has_any = false;
    for (size_t index = 0; index < samples.slices.size(); ++index) {
        const slice& part = samples.slices[index];
        if (is_checked[part.key.event] == 0)
            continue;
        has_any = true;
        const std::span<const symbol_id> leaves = samples.of_slice(index);
        for (size_t at = 0; at < leaves.size(); ++at)
            judge.add(part.cells[at], leaves[at]);
    }
    return has_any ? judge.finish() : stack_check();
}

} // namespace opsift
