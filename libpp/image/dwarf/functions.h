// Which function a debugging entry stands for: its name, and where it is declared.
//
// GCC gives no linkage name to what other units cannot call: lambdas, static functions, the members of
// unnamed namespaces. Their plain names, such as operator(), say little. So they get the symbol of a copy
// that was not inlined, or else the names of the entries around them.
#pragma once

#include "libpp/image/dwarf/entries.h"
#include "libpp/model/symbols.h"

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace opsift {

struct dwarf_function {
    std::string name; // empty if it is in a file that is missing
    declaration declared;
};

// A function as its compiler knows it.
struct linked_function {
    std::string name;
    u32 declared_at = 0;
};

// For one thread and one libdw handle.
class function_describer {
public:
    // Finds a file by its number in the unit of an entry, which need not be the unit that refers to it.
    using line_maker = std::function<source_line(Dwarf_Die& entry, u64 file, u32 line)>;

    // The symbol at which the code of a function's entry starts; empty if there is none.
    using symbol_namer = std::function<std::string_view(Dwarf_Die& function)>;

    // `root` is the unit whose code is asked about.
    function_describer(Dwarf_Die root, line_maker make_line, symbol_namer name_symbol);

    // Of a function or an inlined call. With line tables only, compilers do not say where it is declared, and
    // `own_line`, a line of its code, stands in for that.
    const dwarf_function& describe(Dwarf_Die entry, const std::function<source_line()>& own_line);
    linked_function as_linked(Dwarf_Die entry);

    bool is_by_gcc() const { return is_by_gcc_; }

private:
    const std::vector<Dwarf_Die>& children_of(Dwarf_Die& parent);
    std::vector<Dwarf_Die> ancestors_of(Dwarf_Die& entry);
    declaration declaration_of(Dwarf_Die entry) const;
    std::string_view symbol_of(Dwarf_Die& function, std::string_view plain_name);
    std::string_view symbol_of_copy(Dwarf_Die& copy, std::string_view plain_name);
    std::string scoped_name(Dwarf_Die entry, unsigned depth);
    bool is_lambda(Dwarf_Die entry);
    size_t count_lambdas_before(Dwarf_Die& lambda, Dwarf_Die& scope, size_t depth);
    std::string name_of_scope(std::span<Dwarf_Die> scopes);

    Dwarf_Die root_;
    bool has_scopes_;
    bool is_by_gcc_;
    line_maker make_line_;
    symbol_namer name_symbol_;
    std::optional<std::map<const void*, Dwarf_Die>> copies_; // that were not inlined, by their origins
    std::map<const void*, dwarf_function> known_;
    std::map<const void*, std::vector<Dwarf_Die>> children_;
};

} // namespace opsift
