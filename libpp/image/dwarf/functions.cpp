#include "libpp/image/dwarf/functions.h"

#include "libpp/image/demangle/forms.h"
#include "libutil++/formatting.h"

#include <dwarf.h>

#include <algorithm>
#include <tuple>

namespace opsift {
namespace {

constexpr size_t longest_origin_chain = 16;
constexpr size_t deepest_scope = 64;
constexpr unsigned most_enclosing_functions = 8;

// Steps from a call to the function's definition, and from there to its declaration.
bool follow_origin(Dwarf_Die& entry) {
    Dwarf_Attribute link;
    if (!dwarf_attr(&entry, DW_AT_abstract_origin, &link) && !dwarf_attr(&entry, DW_AT_specification, &link))
        return false;
    // libdw 0.188 looks for these in the wrong file. GNU's form of them has the same bytes.
    if (link.form == DW_FORM_ref_sup4 || link.form == DW_FORM_ref_sup8)
        link.form = DW_FORM_GNU_ref_alt;
    return dwarf_formref_die(&link, &entry) != nullptr;
}

// What the entries on the way from a function to its declaration say of it; the first word counts.
struct origins {
    explicit origins(Dwarf_Die entry, bool finds_line = false) {
        for (size_t steps = 0; steps < longest_origin_chain; ++steps) {
            for (const unsigned attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name})
                if (linkage_name.empty())
                    linkage_name = text_of(entry, attribute);
            if (plain_name.empty())
                plain_name = text_of(entry, DW_AT_name);
            if (finds_line && !line)
                line = number_of(entry, DW_AT_decl_line);
            is_external = is_external || dwarf_hasattr(&entry, DW_AT_external) != 0;
            last = entry;
            if (!follow_origin(entry))
                break;
        }
    }

    std::string_view linkage_name;
    std::string_view plain_name;
    std::optional<u64> line;
    bool is_external = false;
    Dwarf_Die last{};
};

bool is_cxx(Dwarf_Die& root) {
    const int language = dwarf_srclang(&root);
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

bool is_class(Dwarf_Die& entry) {
    const int tag = dwarf_tag(&entry);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

// GCC declares all the variants of a constructor or a destructor as one, C4 or D4, and compiles that as C2 or
// D2. They demangle alike, unlike two words that differ in such a digit.
void name_base_variant(std::string& name) {
    if (!name.starts_with("_ZN"))
        return;
    // A local type among the arguments may be named after the constructor that it is in.
    const size_t end = std::min(name.find("ZN", 2), name.size());
    for (size_t at = name.find('4'); at < end; at = name.find('4', at + 1)) {
        if (name[at - 1] != 'C' && name[at - 1] != 'D')
            continue;
        std::string variant = name;
        variant[at] = '2';
        std::string before;
        std::string after;
        if (append_demangled(name, before) && append_demangled(variant, after) && before == after) {
            name = variant;
            return;
        }
    }
}

} // namespace

function_describer::function_describer(Dwarf_Die root, line_maker make_line, symbol_namer name_symbol)
    : root_(root), has_scopes_(is_cxx(root)), is_by_gcc_(text_of(root, DW_AT_producer).starts_with("GNU ")),
      make_line_(std::move(make_line)), name_symbol_(std::move(name_symbol)) {}

const dwarf_function& function_describer::describe(Dwarf_Die entry,
                                                   const std::function<source_line()>& own_line) {
    // All the calls of a function lead to one entry.
    if (dwarf_tag(&entry) == DW_TAG_inlined_subroutine)
        if (Dwarf_Die function = entry; follow_origin(function))
            entry = function;
    const auto [known, is_new] = known_.try_emplace(entry.addr);
    dwarf_function& function = known->second;
    if (!is_new)
        return function;

    origins found(entry);
    if (!found.linkage_name.empty())
        function.name = found.linkage_name;
    else if (!has_scopes_ || found.plain_name.empty())
        function.name = found.plain_name;
    else if (const std::string_view symbol = symbol_of(entry, found.plain_name); !symbol.empty())
        function.name = symbol;
    else
        function.name = scoped_name(entry, 0);
    if (!found.linkage_name.empty() && found.is_external)
        return function;

    function.declared = declaration_of(entry);
    // GCC says where a lambda is only of its class.
    if (!function.declared.place.file && has_scopes_)
        if (std::vector<Dwarf_Die> around = ancestors_of(found.last);
            !around.empty() && is_class(around.back()))
            function.declared = declaration_of(around.back());
    // Which line it is depends on the samples, so it is used only where one file has many of a name.
    if (!function.declared.place.file) {
        const source_line line = own_line();
        function.declared.place = {line.file, found.plain_name.starts_with("operator()") ? line.line : 0};
    }
    return function;
}

linked_function function_describer::as_linked(Dwarf_Die entry) {
    const origins found(entry, true);
    std::string_view name = found.linkage_name;
    if (name.empty() && has_scopes_ && !found.plain_name.empty()) {
        if (dwarf_tag(&entry) == DW_TAG_subprogram)
            name = symbol_of_copy(entry, found.plain_name);
        else if (Dwarf_Die function = entry; follow_origin(function))
            name = symbol_of(function, found.plain_name);
    }
    linked_function function{std::string(name.empty() ? found.plain_name : name),
                             static_cast<u32>(found.line.value_or(0))};
    if (is_by_gcc_) {
        name_base_variant(function.name);
        if (!found.line)
            function.declared_at = describe(entry, [] { return source_line(); }).declared.place.line;
    }
    return function;
}

std::string_view function_describer::symbol_of(Dwarf_Die& function, std::string_view plain_name) {
    if (!copies_) {
        copies_.emplace();
        for (const Dwarf_Die& copy : children_of(root_))
            if (Dwarf_Die origin = copy; dwarf_tag(&origin) == DW_TAG_subprogram &&
                                         dwarf_hasattr(&origin, DW_AT_abstract_origin) &&
                                         follow_origin(origin))
                copies_->try_emplace(origin.addr, copy);
    }
    const auto copy = copies_->find(function.addr);
    return copy == copies_->end() ? std::string_view() : symbol_of_copy(copy->second, plain_name);
}

std::string_view function_describer::symbol_of_copy(Dwarf_Die& copy, std::string_view plain_name) {
    const std::string_view symbol = name_symbol_(copy);
    // The linker may have folded the copy into another function. A dot starts the mark of a clone.
    std::string spelt;
    return append_demangled(symbol, spelt) &&
                   spelt.find(plain_name.substr(0, plain_name.find('<'))) != std::string::npos
               ? symbol.substr(0, symbol.find('.'))
               : std::string_view();
}

// A definition leaves out what it shares with its declaration.
declaration function_describer::declaration_of(Dwarf_Die entry) const {
    std::optional<u64> line;
    std::optional<u64> column;
    for (size_t steps = 0; steps < longest_origin_chain; ++steps) {
        line = line ? line : number_of(entry, DW_AT_decl_line);
        column = column ? column : number_of(entry, DW_AT_decl_column);
        if (const std::optional<u64> file = number_of(entry, DW_AT_decl_file))
            return {make_line_(entry, *file, static_cast<u32>(line.value_or(0))),
                    static_cast<u32>(column.value_or(0))};
        if (!follow_origin(entry))
            break;
    }
    return {};
}

const std::vector<Dwarf_Die>& function_describer::children_of(Dwarf_Die& parent) {
    const auto [known, is_new] = children_.try_emplace(parent.addr);
    Dwarf_Die entry;
    if (is_new)
        for (int status = dwarf_child(&parent, &entry); status == 0; status = dwarf_siblingof(&entry, &entry))
            known->second.push_back(entry);
    return known->second;
}

// Outermost first, and without the unit. An entry has no link to its parent, but lies between that and the
// parent's next sibling.
std::vector<Dwarf_Die> function_describer::ancestors_of(Dwarf_Die& entry) {
    std::vector<Dwarf_Die> ancestors;
    Dwarf_Die parent;
    if (!dwarf_diecu(&entry, &parent, nullptr, nullptr))
        return {};
    while (ancestors.size() < deepest_scope) {
        const std::vector<Dwarf_Die>& children = children_of(parent);
        const auto after =
            std::ranges::upper_bound(children, entry.addr, std::less<const void*>(), &Dwarf_Die::addr);
        if (after == children.begin())
            break;
        if (after[-1].addr == entry.addr)
            return ancestors;
        parent = ancestors.emplace_back(after[-1]);
    }
    return {};
}

bool function_describer::is_lambda(Dwarf_Die entry) {
    return is_class(entry) && text_of(entry, DW_AT_name).empty() &&
           std::ranges::any_of(children_of(entry), [](Dwarf_Die member) {
               return text_of(member, DW_AT_name).starts_with("operator()");
           });
}

// By their places in the source, which is not the order of the entries.
size_t function_describer::count_lambdas_before(Dwarf_Die& lambda, Dwarf_Die& scope, size_t depth) {
    const auto place = [](Dwarf_Die& entry) {
        return std::tuple(number_of(entry, DW_AT_decl_line), number_of(entry, DW_AT_decl_column),
                          dwarf_dieoffset(&entry));
    };
    size_t count = 0;
    for (Dwarf_Die other : children_of(scope))
        if (dwarf_tag(&other) == DW_TAG_lexical_block && depth < deepest_scope)
            count += count_lambdas_before(lambda, other, depth + 1);
        else if (is_lambda(other) && place(other) < place(lambda))
            ++count;
    return count;
}

// Of the last one, as a demangler spells it but for the parameters. Empty for a block.
std::string function_describer::name_of_scope(std::span<Dwarf_Die> scopes) {
    Dwarf_Die& scope = scopes.back();
    const std::string_view name = text_of(scope, DW_AT_name);
    if (dwarf_tag(&scope) == DW_TAG_namespace)
        return std::string(name.empty() ? "(anonymous namespace)" : name);
    if (!is_class(scope) || !name.empty())
        return std::string(name);
    if (!is_lambda(scope))
        return "{unnamed type}";
    for (size_t at = scopes.size() - 1; at-- > 0;)
        if (dwarf_tag(&scopes[at]) != DW_TAG_lexical_block)
            return fmt::format("{{lambda#{}}}", count_lambdas_before(scope, scopes[at], 0) + 1);
    return "{lambda}";
}

std::string function_describer::scoped_name(Dwarf_Die entry, unsigned depth) {
    origins found(entry);
    std::string name;
    if (append_demangled(found.linkage_name, name))
        return name;
    name = found.plain_name;
    std::vector<Dwarf_Die> around = ancestors_of(found.last);
    for (; !around.empty() && depth < most_enclosing_functions; around.pop_back()) {
        if (dwarf_tag(&around.back()) == DW_TAG_subprogram)
            return fmt::format("{}::{}", scoped_name(around.back(), depth + 1), name);
        if (const std::string scope = name_of_scope(around); !scope.empty())
            name = fmt::format("{}::{}", scope, name);
    }
    return name;
}

} // namespace opsift
