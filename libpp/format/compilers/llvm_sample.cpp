// LLVM's sample profile in text. Its reader takes no blank line and no spare space.
#include "libpp/format/compilers/compiler_formats.h"

namespace opsift {
namespace {

// The reader would take such a name for a count, a deeper level, a comment or a context.
void add_name(text_buffer& text, std::string_view name) {
    if (static_cast<u8>(name.front()) <= '9' && name.front() != '$' && name.front() != '.' &&
        name.front() != '+' && name.front() != '-')
        text << '?';
    if (name.front() == '[')
        text << '?';
    text.name(name);
}

void start_line(text_buffer& text, size_t depth, line_position position) {
    text.fill(depth);
    text.decimal(position.offset);
    if (position.discriminator != 0)
        (text << '.').decimal(position.discriminator);
    text << ": ";
}

void add_body(text_buffer& text, const function_counts& function, size_t depth) {
    for (const auto& [position, line] : function.lines) {
        start_line(text, depth, position);
        text.decimal(line.count);
        std::vector<std::pair<std::string_view, u64>> callees(line.callees.begin(), line.callees.end());
        std::ranges::stable_sort(callees, std::greater(), &std::pair<std::string_view, u64>::second);
        for (const auto& [name, count] : callees) {
            add_name(text << ' ', name);
            (text << ':').decimal(count);
        }
        text << '\n';
    }
    for (const auto& [call, callee] : function.inlined) {
        start_line(text, depth, call.first);
        add_name(text, call.second);
        (text << ':').decimal(callee->total);
        add_body(text << '\n', *callee, depth + 1);
    }
}

} // namespace

void write_llvm_sample(const code_profile& counted, output& out) {
    std::vector<const decltype(counted.functions)::value_type*> functions;
    functions.reserve(counted.functions.size());
    for (const auto& function : counted.functions)
        functions.push_back(&function);
    std::ranges::stable_sort(functions, std::greater(), [](const auto* each) { return each->second.total; });
    text_buffer text;
    for (const auto* function : functions) {
        add_name(text, function->first);
        (text << ':').decimal(function->second.total);
        (text << ':').decimal(function->second.entries);
        add_body(text << '\n', function->second, 1);
        out.write(text.view());
        text.clear();
    }
}

} // namespace opsift
