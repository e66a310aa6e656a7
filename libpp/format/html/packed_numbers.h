// Long columns of whole numbers, in half the room that JSON takes. unpack.js reads them.
//
// A column is a string, in which a number is its digits in base 45, the lowest first. The last digit of a
// number is from the first half of the alphabet, and the others are from the second. No letter needs an
// escape.
#pragma once

#include "libutil++/ids.h"

#include <string>
#include <string_view>

namespace opsift {

inline constexpr std::string_view packing_alphabet =
    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&'()*+,-./:;=>?@[]^_`{|}";
static_assert(packing_alphabet.size() == 90);

inline void pack_number(u64 number, std::string& packed) {
    constexpr u64 base = packing_alphabet.size() / 2;
    for (; number >= base; number /= base)
        packed += packing_alphabet[base + number % base];
    packed += packing_alphabet[number];
}

// Of pick(item), which it calls for each item in turn.
std::string pack_column(const auto& items, auto pick) {
    std::string packed;
    for (const auto& item : items)
        pack_number(pick(item), packed);
    return packed;
}

} // namespace opsift
