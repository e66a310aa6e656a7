// The lists by which code and data are laid out: lld's two, BOLT's, and Clang's of variables.
#include "libpp/format/compilers/compiler_formats.h"

namespace opsift {
namespace {

// In single quotes, YAML has no escape but the quote itself.
void add_yaml_string(text_buffer& text, std::string_view name) {
    text << '\'';
    for (const char letter : printable_utf8(name))
        text.fill(letter == '\'' ? 2 : 1, letter);
    text << "'\n";
}

} // namespace

void write_symbol_order(const code_profile& counted, output& out) {
    text_buffer text;
    for (const symbol_count& function : counted.symbols)
        text.name(function.name) << '\n';
    out.write(text.view());
}

void write_call_graph_order(const code_profile& counted, output& out) {
    text_buffer text;
    for (const call_count& call : counted.calls) {
        text.name(call.caller) << ' ';
        (text.name(call.callee) << ' ').decimal(call.count);
        text << '\n';
    }
    out.write(text.view());
}

void write_bolt(const code_profile& counted, output& out) {
    text_buffer text;
    const auto add = [&](char kind, std::initializer_list<u64> addresses, std::initializer_list<u64> counts) {
        text << kind;
        for (const u64 address : addresses)
            if (address == branch_count::outside)
                text << " X:0";
            else
                (text << ' ').hex(address - counted.load_base);
        for (const u64 count : counts)
            (text << ' ').decimal(count);
        text << '\n';
    };
    std::string event = on_one_line(counted.event);
    std::ranges::replace(event, ' ', '_');
    text << "E " << event << '\n';
    if (counted.runs.empty()) {
        for (const address_count& place : counted.sampled)
            if (place.count != 0)
                add('S', {place.address}, {place.count});
    } else {
        for (const branch_count& taken : counted.branches)
            add('B', {taken.from, taken.to}, {taken.count, taken.mispredicted});
        for (const code_run& run : counted.runs)
            add('F', {run.first, run.last}, {run.count});
    }
    out.write(text.view());
}

void write_llvm_data(const code_profile& counted, output& out) {
    text_buffer text;
    text << "---\nDataAccessProfiles:\n  SampledRecords:\n";
    auto variable = counted.symbols.begin();
    for (; variable != counted.symbols.end() && variable->count != 0; ++variable) {
        add_yaml_string(text << "    - Symbol: ", variable->name);
        (text << "      AccessCount: ").decimal(variable->count);
        text << '\n';
    }
    text << "  KnownColdSymbols:" << (variable == counted.symbols.end() ? " []\n" : "\n");
    for (; variable != counted.symbols.end(); ++variable)
        add_yaml_string(text << "    - ", variable->name);
    text << "...\n";
    out.write(text.view());
}

} // namespace opsift
