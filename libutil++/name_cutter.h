// Lists the cuts of a name, as function_name.cpp comes upon its pieces.
#pragma once

#include "libutil++/function_name.h"

namespace opsift {

// Every piece that it is given lies within the name, which it borrows.
class name_cutter {
public:
    explicit name_cutter(std::string_view name) : name_(name) {}

    void cut(std::string_view piece, name_part part) { add(piece, part, 0); }
    // With the template arguments in it, so that they can stay out when it is put back.
    void cut_list(std::string_view piece, name_part part);
    // From "<" to ">": template arguments, or a type that is a scope, as in Rust's <Grid<T> as Drop>::drop.
    void cut_angles(std::string_view piece);
    // From "{" to "}".
    void cut_braces(std::string_view piece);

    // All so far was of a return type.
    void restart() { cuts_.clear(); }

    std::vector<name_cut> finish() &&;

private:
    void add(std::string_view piece, name_part part, u32 depth);
    void cut_within(std::string_view piece, name_part part, u32 depth);
    size_t offset_of(std::string_view piece) const {
        return static_cast<size_t>(piece.data() - name_.data());
    }

    std::string_view name_;
    std::vector<name_cut> cuts_;
};

// How long the "[0123abcd]" is that follows the name of a Rust crate; 0 if `text` starts with none.
size_t crate_hash_length(std::string_view text);

} // namespace opsift
