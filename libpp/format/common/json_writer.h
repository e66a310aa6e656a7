// Compact JSON, written as it goes. Names from a profile are bytes; what is not text becomes U+FFFD.
#pragma once

#include "libpp/format/common/amount.h"
#include "libutil++/strings.h"
#include "libutil++/text_buffer.h"

#include <rapidjson/writer.h>

#include <concepts>
#include <optional>
#include <string_view>

namespace opsift {

// Appends one value to a buffer, which its owner may empty at any time.
class json_writer {
public:
    explicit json_writer(text_buffer& text) : stream_{text}, writer_(stream_) {}

    void value(std::string_view text) {
        const std::string clean = printable_utf8(text);
        writer_.String(clean.data(), static_cast<rapidjson::SizeType>(clean.size()));
    }
    void value(std::nullptr_t) { writer_.Null(); }
    void value(std::same_as<bool> auto flag) { writer_.Bool(flag); }
    void value(std::floating_point auto number) { writer_.Double(number); } // finite ones only
    template <std::integral T>
        requires(!std::same_as<T, bool>)
    void value(T number) {
        if constexpr (std::signed_integral<T>)
            writer_.Int64(number);
        else
            writer_.Uint64(number);
    }

    template <class T>
    void value(const std::optional<T>& maybe) {
        maybe ? value(*maybe) : value(nullptr);
    }

    // A cost in units of 10^-decimals.
    void amount(u64 units, u8 decimals) {
        if (decimals == 0) {
            writer_.Uint64(units);
            return;
        }
        const std::string text = amount_string(units, decimals);
        writer_.RawValue(text.data(), text.size(), rapidjson::kNumberType);
    }

    // `fill` writes the keys and values, or the values.
    void object(std::invocable auto fill) {
        writer_.StartObject();
        fill();
        writer_.EndObject();
    }
    void array(std::invocable auto fill) {
        writer_.StartArray();
        fill();
        writer_.EndArray();
    }

    // The name of the next value of an object.
    json_writer& key(std::string_view name) {
        value(name);
        return *this;
    }

    // An array of pick(item).
    void column(const auto& items, auto pick) {
        array([&] {
            for (const auto& item : items)
                value(pick(item));
        });
    }

    void amounts(const auto& items, auto pick, u8 decimals) {
        array([&] {
            for (const auto& item : items)
                amount(pick(item), decimals);
        });
    }

    // An array of objects, each filled by fill(item).
    void objects(const auto& items, auto fill) {
        array([&] {
            for (const auto& item : items)
                object([&] { fill(item); });
        });
    }

private:
    // RapidJSON's output stream.
    struct stream {
        using Ch = char;
        text_buffer& text;
        void Put(char letter) { text << letter; }
        void Flush() {}
    };

    stream stream_;
    rapidjson::Writer<stream> writer_;
};

} // namespace opsift
