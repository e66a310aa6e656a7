// Reads JSON as it streams by. The caller describes the values that it wants, and is called with each.
// Members may come in any order, and those that are not described are passed over.
#pragma once

#include "libutil++/files/input_stream.h"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace opsift::json {

enum class value_kind : u8 { object, array, text, number, integer };

// A function may throw text::bad_line, which then gets the file and the place.
struct shape {
    std::string_view name; // as a member
    value_kind kind = value_kind::object;
    bool is_required = false; // any other member may be absent, or null
    std::vector<shape> parts; // an object's members, at most 32; or the one shape of an array's elements
    std::function<void(double)> on_number;
    std::function<void(std::string_view)> on_text;
    std::function<void()> on_end;
};

shape object(std::string_view name, std::vector<shape> members, std::function<void()> on_end = {});
shape array(std::string_view name, shape element, std::function<void()> on_end = {});
shape string(std::string_view name, std::function<void(std::string_view)> take);
shape number(std::string_view name, std::function<void(double)> take);
// From -1, which stands for none, to 2^32 - 2.
shape integer(std::string_view name, std::function<void(double)> take);
shape required(shape member);

// `on_other` gets the names that are not described, of the first two levels. A document that is an array has
// only such names. Throws, with the line and the byte, if the file is cut, damaged or of another shape.
void read_document(input_stream& source, const shape& whole,
                   const std::function<void(std::string_view)>& on_other);

// As a JSON string, with its quotes.
std::string spelt(std::string_view bytes);

} // namespace opsift::json
