#include "libpp/read/jfr/places.h"

#include <algorithm>
#include <tuple>

namespace opsift::jfr {
namespace {

// Bytecode has no address, so overloads differ in this. It is FNV-1a, and so the same in every recording.
u64 start_of(std::string_view descriptor) {
    u32 hash = 0x811c9dc5;
    for (const char next : descriptor)
        hash = (hash ^ static_cast<u8>(next)) * 0x01000193;
    return hash;
}

// A recording has lines but no files. This is where javac expects the class: a/B.java for a/B$C.
std::string file_of(std::string_view holder) {
    const size_t own_name = holder.rfind('/', holder.find('$')) + 1;
    return std::string(holder.substr(0, holder.find('$', own_name + 1))) + ".java";
}

} // namespace

placed_stack stack_placer::place_stack(value stack) {
    return remembered(stacks_, stack, [&] {
        const java_stack found = stack_of(from_, stack, request_.wants_stacks);
        if (found.frames.empty())
            return placed_stack{.leaf = built_.place_in(built_.image_named({}), {})};
        placed_stack placed{.leaf = place_frame(found.frames.front()), .is_cut = found.is_cut};
        for (size_t depth = found.frames.size() - 1; depth > 0; --depth)
            placed.callers = built_.push(placed.callers, place_frame(found.frames[depth]));
        return placed;
    });
}

place stack_placer::place_frame(const java_frame& called) {
    named_place named = remembered(methods_, called.method, [&] { return name_method(called.method); });
    named.line = called.line;
    if (called.line == 0)
        named.file = string_id::empty;
    return {remembered(images_, called.tier, [&] { return image_of(from_.text_of(called.tier)); }),
            built_.tables().add_name(named)};
}

named_place stack_placer::name_method(value method) {
    java_method found = method_of(from_, method);
    if (found.name.empty())
        return {};
    if (found.holder.empty())
        return {.name = built_.string_of(found.name)};
    const string_id file = built_.string_of(file_of(found.holder));
    std::ranges::replace(found.holder, '/', '.');
    return {.start = start_of(found.descriptor),
            .name = built_.string_of(found.holder + '.' + found.name),
            .file = file};
}

// A method is one row in all its tiers, unless those are asked for. The JVM does not say which of its
// compilers made the code; async-profiler does, and has the frames of C++ and of the kernel too.
image_id stack_placer::image_of(std::string_view tier) {
    if (tier == "Native" || tier == "C++")
        return built_.image_named("[native]");
    if (tier == "Kernel")
        return built_.image_named(kallsyms_image);
    const image_id any_tier = built_.image_named("[jit]");
    if (!request_.wants_tiers)
        return any_tier;
    image own = built_.tables().current().images[any_tier];
    if (tier == "JIT compiled" || tier == "Inlined")
        std::tie(own.tier, own.name) = std::pair(jit_tier::optimized, "[jit optimized]");
    else if (tier == "C1 compiled")
        std::tie(own.tier, own.name) = std::pair(jit_tier::baseline, "[jit baseline]");
    else if (tier == "Interpreted")
        std::tie(own.tier, own.name) = std::pair(jit_tier::interpreted, "[jit interpreted]");
    return built_.tables().add_image(own);
}

} // namespace opsift::jfr
