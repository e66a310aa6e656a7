#include "libpp/image/dwarf/inlined_calls.h"

#include "libutil++/error.h"

#include <dwarf.h>

namespace opsift {
namespace {

constexpr unsigned deepest_nesting = 1000;
constexpr unsigned most_blocks_without_code = 16;
constexpr unsigned longest_origin_chain = 16;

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

std::string_view function_name(Dwarf_Die entry) {
    std::string_view plain;
    for (unsigned steps = 0; steps < longest_origin_chain; ++steps) {
        for (const unsigned attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name})
            if (const std::string_view name = text_of(entry, attribute); !name.empty())
                return name;
        if (plain.empty())
            plain = text_of(entry, DW_AT_name);
        if (!follow_origin(entry))
            break;
    }
    return plain;
}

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
        const void* function = nullptr; // null unless it holds a target
        size_t calls = 0;               // the inlined ones around this place
    };

    explicit inline_walk(inline_query query) : query_(std::move(query)) {
        std::ranges::sort(query_.targets, {}, &inline_query::target::address);
    }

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

    std::span<inline_query::target> targets_in(const address_range& range) {
        const auto address = &inline_query::target::address;
        const auto first = std::ranges::lower_bound(query_.targets, range.begin, {}, address);
        return {first, std::ranges::lower_bound(first, query_.targets.end(), range.end, {}, address)};
    }

    // Of functions that the linker folded into one, the first gets the addresses.
    bool claim(Dwarf_Die& function) {
        bool holds_any = false;
        query_.read_ranges(function, ranges_);
        for (const address_range& range : ranges_)
            if (range_at(*query_.code, range.begin))
                for (inline_query::target& target : targets_in(range))
                    if (!target.function) {
                        target.function = function.addr;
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
                query_.read_ranges(entry, own);
                ranges_.insert(ranges_.end(), own.begin(), own.end());
                if (own.empty() && levels > 0)
                    add_inner_ranges(entry, levels - 1);
            }
    }

    void visit_call(Dwarf_Die& entry, scope around) {
        std::optional<inlined_call> call;
        query_.read_ranges(entry, ranges_);
        if (ranges_.empty())
            add_inner_ranges(entry, most_blocks_without_code);
        for (const address_range& range : ranges_)
            for (const inline_query::target& target : targets_in(range)) {
                if (target.function != around.function || target.calls->size() != around.calls)
                    continue;
                if (!call)
                    call = query_.describe(function_name(entry),
                                           number_of(entry, DW_AT_call_file).value_or(~u64{0}),
                                           static_cast<u32>(number_of(entry, DW_AT_call_line).value_or(0)));
                // Its name is in a file that is missing, so its code stays with the caller.
                if (call->name.empty())
                    return;
                target.calls->push_back(*call);
            }
        ++around.calls;
        if (call)
            visit_children(entry, around);
    }

    inline_query query_;
    std::vector<address_range> ranges_;
};

} // namespace

void find_inlined_calls(Dwarf_Die root, inline_query query) {
    inline_walk(std::move(query)).visit_children(root, {.enters_types = !defines_methods_outside(root)});
}

} // namespace opsift
