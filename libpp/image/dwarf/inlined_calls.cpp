#include "libpp/image/dwarf/inlined_calls.h"

#include "libutil++/error.h"

#include <dwarf.h>

namespace opsift {
namespace {

constexpr unsigned deepest_nesting = 1000;
constexpr unsigned most_blocks_without_code = 16;

// Types are most of a unit. Their methods are defined outside them in C and C++, unless the type is local.
bool defines_methods_outside(Dwarf_Die& root) {
    constexpr int languages[] = {DW_LANG_C89,           DW_LANG_C,           DW_LANG_C99,
                                 DW_LANG_C11,           DW_LANG_C_plus_plus, DW_LANG_C_plus_plus_11,
                                 DW_LANG_C_plus_plus_14};
    return std::ranges::find(languages, dwarf_srclang(&root)) != std::end(languages);
}

class inline_walk {
public:
    // Where in the tree the walk is.
    struct scope {
        unsigned nesting = 0;
        bool enters_types = false;
        const void* function = nullptr; // null unless it holds a place
        size_t calls = 0;               // the inlined ones around this place
    };

    inline_walk(const std::vector<address_range>& code, const range_reader& read,
                std::span<code_scopes> places)
        : code_(code), read_ranges_(read), places_(places) {}

    void visit_children(Dwarf_Die& parent, scope inside) {
        if (++inside.nesting > deepest_nesting)
            fail("debugging entries are nested more than {} deep", deepest_nesting);
        Dwarf_Die entry;
        int status = dwarf_child(&parent, &entry);
        for (; status == 0; status = dwarf_siblingof(&entry, &entry))
            visit(entry, inside);
        if (status < 0)
            fail("{}", dwarf_errmsg(-1));
    }

private:
    void visit(Dwarf_Die& entry, const scope& around) {
        switch (dwarf_tag(&entry)) {
        case DW_TAG_subprogram:
            if (!dwarf_hasattr(&entry, DW_AT_declaration))
                visit_children(entry, {around.nesting, true, claim(entry) ? entry.addr : nullptr, 0});
            break;
        case DW_TAG_inlined_subroutine:
            if (around.function)
                visit_call(entry, around);
            break;
        case DW_TAG_structure_type:
        case DW_TAG_class_type:
        case DW_TAG_union_type:
        case DW_TAG_enumeration_type:
            if (around.enters_types)
                visit_children(entry, around);
            break;
        case DW_TAG_namespace:
        case DW_TAG_module:
        case DW_TAG_lexical_block:
        case DW_TAG_try_block:
        case DW_TAG_catch_block:
            visit_children(entry, around);
            break;
        default:
            break;
        }
    }

    std::span<code_scopes> places_in(const address_range& range) {
        const auto first = std::ranges::lower_bound(places_, range.begin, {}, &code_scopes::address);
        return {first, std::ranges::lower_bound(first, places_.end(), range.end, {}, &code_scopes::address)};
    }

    // Of functions that the linker folded into one, the first gets the addresses.
    bool claim(Dwarf_Die& function) {
        bool holds_any = false;
        read_ranges_(function, ranges_);
        for (const address_range& range : ranges_)
            if (range_at(code_, range.begin))
                for (code_scopes& place : places_in(range))
                    if (!place.function) {
                        place.function = function;
                        holds_any = true;
                    }
        return holds_any;
    }

    // Before DWARF 5, GCC's list for a call at the very start of a unit begins with what reads as its end.
    // The calls inside it still say where some of it is.
    void add_inner_ranges(Dwarf_Die& parent, unsigned levels) {
        Dwarf_Die entry;
        std::vector<address_range> own;
        for (int status = dwarf_child(&parent, &entry); status == 0; status = dwarf_siblingof(&entry, &entry))
            if (const int tag = dwarf_tag(&entry);
                tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) {
                read_ranges_(entry, own);
                ranges_.insert(ranges_.end(), own.begin(), own.end());
                if (own.empty() && levels > 0)
                    add_inner_ranges(entry, levels - 1);
            }
    }

    void visit_call(Dwarf_Die& entry, scope around) {
        bool holds_any = false;
        read_ranges_(entry, ranges_);
        if (ranges_.empty())
            add_inner_ranges(entry, most_blocks_without_code);
        for (const address_range& range : ranges_)
            for (code_scopes& place : places_in(range))
                if (place.function && place.function->addr == around.function &&
                    place.calls.size() == around.calls) {
                    place.calls.push_back(entry);
                    holds_any = true;
                }
        ++around.calls;
        if (holds_any)
            visit_children(entry, around);
    }

    const std::vector<address_range>& code_;
    const range_reader& read_ranges_;
    std::span<code_scopes> places_;
    std::vector<address_range> ranges_;
};

} // namespace

void find_scopes(Dwarf_Die root, const std::vector<address_range>& code, const range_reader& read_ranges,
                 std::vector<code_scopes>& places) {
    std::ranges::sort(places, {}, &code_scopes::address);
    inline_walk(code, read_ranges, places)
        .visit_children(root, {.enters_types = !defines_methods_outside(root)});
}

} // namespace opsift
