#include "libpp/read/common/fractions.h"

#include "libutil++/strings.h"
#include "libutil++/words.h"

#include <algorithm>
#include <map>
#include <string>

namespace opsift {
namespace {

using namespace text;

constexpr u64 power_of_ten(int exponent) {
    u64 power = 1;
    for (; exponent > 0; --exponent)
        power *= 10;
    return power;
}

constexpr u64 unit_of(u8 decimals) {
    return power_of_ten(exact_decimals - decimals);
}

// Removes "e-07". Without a sign or a point before it, that would be a hexadecimal word.
std::optional<i32> take_exponent(std::string_view& word) {
    const size_t mark = word.find_first_of("eE");
    if (mark == nowhere)
        return 0;
    std::string_view digits = word.substr(mark + 1);
    word = word.substr(0, mark);
    const bool is_negative = skip(digits, "-");
    if (!is_negative && !skip(digits, "+") && word.find('.') == nowhere)
        return std::nullopt;
    const std::optional<u16> size = parse_number<u16>(digits);
    return size ? std::optional(is_negative ? -i32{*size} : i32{*size}) : std::nullopt;
}

exact_weight total_of(const profile& samples, std::string_view event_name) {
    exact_weight total = 0;
    for (const slice& part : samples.slices)
        if (const event& counted = samples.events[part.key.event]; counted.name == event_name)
            for (const cell& entry : part.cells)
                total += exact(std::max(entry.value.samples, entry.value.period), counted.decimals);
    return total;
}

} // namespace

std::optional<exact_weight> parse_weight(std::string_view word) {
    const std::optional<i32> exponent = take_exponent(word);
    const std::string_view whole = take_until(word, '.');
    const auto is_digits = [](std::string_view part) { return part.empty() || is_decimal(part); };
    if (!exponent || (whole.empty() && word.empty()) || !is_digits(whole) || !is_digits(word))
        return std::nullopt;
    const exact_weight too_much = exact(~u64{0}, 0) + 1;
    exact_weight weight = 0;
    // Digits past the last decimal are dropped, and zeros fill what the word leaves out.
    const i64 digits = static_cast<i64>(whole.size()) + *exponent + exact_decimals;
    for (size_t at = 0; static_cast<i64>(at) < digits; ++at) {
        const bool is_given = at < whole.size() + word.size();
        if (!is_given && weight == 0)
            break;
        const char digit = !is_given ? '0' : at < whole.size() ? whole[at] : word[at - whole.size()];
        weight = weight * 10 + static_cast<u64>(digit - '0');
        if (weight >= too_much)
            return std::nullopt;
    }
    return weight;
}

exact_weight exact(u64 weight, u8 decimals) {
    return exact_weight(weight) * unit_of(decimals);
}

u8 decimals_in(exact_weight weight) {
    u8 decimals = exact_decimals;
    for (auto part = static_cast<u64>(weight % unit_of(0)); decimals > 0 && part % 10 == 0; part /= 10)
        --decimals;
    return decimals;
}

u8 decimals_for(exact_weight total, u8 wanted) {
    while (wanted > 0 && total >= exact(power_of_ten(15), wanted))
        --wanted;
    return wanted;
}

u64 rounded(exact_weight weight, u8 decimals) {
    return static_cast<u64>((weight + unit_of(decimals) / 2) / unit_of(decimals));
}

void set_decimals(profile& samples, std::string_view event_name, u8 decimals) {
    const auto found = std::ranges::find(samples.events, event_name, &event::name);
    if (found == samples.events.end() || found->decimals == decimals)
        return;
    const auto convert = [from = found->decimals, decimals](u64& value) {
        value = rounded(exact(value, from), decimals);
    };
    for (slice& part : samples.slices)
        if (samples.events[part.key.event].name == event_name)
            for (cell& entry : part.cells) {
                convert(entry.value.samples);
                convert(entry.value.period);
            }
    for (input& source : samples.inputs)
        for (event_facts& facts : source.events)
            if (facts.name == event_name)
                convert(facts.samples);
    for (event& counted : samples.events)
        if (counted.name == event_name)
            counted.decimals = decimals;
}

void match_decimals(profile& one, profile& other) {
    std::map<std::string, u8> wanted;
    for (const profile* samples : {&one, &other})
        for (const event& counted : samples->events)
            if (counted.decimals != 0)
                wanted[counted.name] = std::max(wanted[counted.name], counted.decimals);
    for (const auto& [name, most] : wanted) {
        const u8 decimals = decimals_for(total_of(one, name) + total_of(other, name), most);
        set_decimals(one, name, decimals);
        set_decimals(other, name, decimals);
    }
}

} // namespace opsift
