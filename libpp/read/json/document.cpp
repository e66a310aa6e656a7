#include "libpp/read/json/document.h"

#include "libpp/read/text/lines.h"
#include "libutil++/byte_cursor.h"
#include "libutil++/strings.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <utility>

namespace opsift::json {
namespace {

using text::bad_line;

constexpr size_t deepest_nesting = 500; // RapidJSON recurses
constexpr size_t longest_string = size_t{256} << 20;
constexpr size_t longest_number = 512;
constexpr size_t piece_size = size_t{64} << 10;
constexpr double largest_integer = 0xfffffffe;

// RapidJSON's stream. It parses "in situ", so that it copies no number: it only says how long one was, and
// the buffer still has so many bytes before the current one. It puts the bytes of a string here, too. Numbers
// are converted here since RapidJSON 1.1 rounds them badly, and overflows on vast exponents.
class byte_stream {
public:
    using Ch = char;

    explicit byte_stream(input_stream& source)
        : source_(source), buffer_(longest_number + piece_size + 1), start_(&buffer_[longest_number]),
          at_(start_), end_(start_), string_(256), put_(string_.data()), put_end_(put_ + string_.size()) {
        refill();
        at_ += source.head().size() - without_bom(source.head()).size();
    }

    char Peek() const { return *at_; }
    char Take() {
        const char letter = *at_++;
        if (at_ >= end_) [[unlikely]]
            refill();
        return letter;
    }
    size_t Tell() const { return bytes_before_ + static_cast<size_t>(at_ - start_); }

    char* PutBegin() { return put_ = string_.data(); }
    void Put(char letter) {
        *put_++ = letter;
        if (put_ == put_end_) [[unlikely]]
            widen_string();
    }
    size_t PutEnd(const char* /*start*/) const { return static_cast<size_t>(put_ - string_.data()); }

    std::string_view last_string(size_t size) const { return {string_.data(), size}; }
    std::string_view last_bytes(size_t size) const { return {at_ - size, size}; }
    bool is_at_end() const { return at_ == end_; }
    u64 line() const { return 1 + lines_before_ + count_lines(); }

private:
    u64 count_lines() const {
        const std::string_view passed(start_, static_cast<size_t>(at_ - start_));
        u64 count = 0;
        for (size_t at = passed.find('\n'); at != text::nowhere; at = passed.find('\n', at + 1))
            ++count;
        return count;
    }

    // At the end of the input, the stream stays on a NUL.
    [[gnu::noinline]] void refill() {
        at_ = end_;
        lines_before_ += count_lines();
        bytes_before_ = Tell();
        std::memmove(buffer_.data(), end_ - longest_number, longest_number);
        at_ = end_ = start_;
        end_ += source_.read({start_, piece_size});
        *end_ = '\0';
    }

    [[gnu::noinline]] void widen_string() {
        const size_t size = string_.size();
        if (size >= longest_string)
            throw bad_line(fmt::format("a string has more than the limit of {} bytes", longest_string));
        string_.resize(2 * size);
        put_ = string_.data() + size;
        put_end_ = put_ + size;
    }

    input_stream& source_;
    std::vector<char> buffer_;
    char* start_;
    char* at_;
    char* end_;
    std::vector<char> string_;
    char* put_;
    char* put_end_;
    size_t bytes_before_ = 0;
    u64 lines_before_ = 0;
};

std::string_view wanted_for(value_kind kind) {
    constexpr std::string_view names[] = {"an object", "an array", "a string", "a number",
                                          "a whole number from -1 to 4294967294"};
    return names[static_cast<size_t>(kind)];
}

// The last `size` of eight bytes, if they are all digits. Nearly all numbers are such, and a loop over their
// digits would be mispredicted for each.
std::optional<u32> short_number(std::string_view bytes, size_t size) {
    u64 digits = (load<u64>(bytes.data(), std::endian::little) ^ 0x3030303030303030) & ~u64{0}
                                                                                           << (64 - 8 * size);
    // Signs, points and exponents differ from digits in their upper halves.
    if ((digits & 0xf0f0f0f0f0f0f0f0) != 0)
        return std::nullopt;
    digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
    digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
    return static_cast<u32>(digits * 10000 + (digits >> 32));
}

// RapidJSON's handler.
class walker : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, walker> {
public:
    walker(const byte_stream& bytes, const shape& whole,
           const std::function<void(std::string_view)>& on_other)
        : bytes_(bytes), on_other_(on_other), next_(&whole) {}

    // True or false, which nobody asks for.
    bool Default() const {
        if (next_ != nullptr)
            refuse_value();
        return true;
    }

    bool Null() const {
        const bool is_member = !open_.empty() && next_ != nullptr && !next_->name.empty();
        return (is_member && !next_->is_required) || Default();
    }

    bool RawNumber(const char* /*start*/, size_t size, bool /*is_copy*/) const {
        if (next_ == nullptr)
            return true;
        if (!next_->on_number)
            refuse_value();
        const std::optional<u32> plain = size <= 8 ? short_number(bytes_.last_bytes(8), size) : std::nullopt;
        next_->on_number(plain ? *plain : other_number(size));
        return true;
    }

    bool String(const char* /*start*/, size_t size, bool /*is_copy*/) const {
        if (is_wanted(value_kind::text))
            next_->on_text(bytes_.last_string(size));
        return true;
    }

    bool Key(const char* /*start*/, size_t size, bool /*is_copy*/) {
        const std::string_view name = bytes_.last_string(size);
        level& own = open_.back();
        next_ = nullptr;
        if (own.form != nullptr)
            if (const auto found = std::ranges::find(own.form->parts, name, &shape::name);
                found != own.form->parts.end()) {
                const u32 bit = u32{1} << (found - own.form->parts.begin());
                if ((own.seen & bit) != 0)
                    throw bad_line(fmt::format("an object has \"{}\" twice", name));
                own.seen |= bit;
                next_ = &*found;
            }
        if (next_ == nullptr && open_.size() <= 2)
            on_other_(name);
        return true;
    }

    bool StartObject() { return enter(value_kind::object); }
    bool StartArray() {
        if (open_.empty())
            next_ = nullptr;
        return enter(value_kind::array);
    }
    bool EndObject(size_t /*count*/) { return leave(); }
    bool EndArray(size_t /*count*/) { return leave(); }

private:
    struct level {
        const shape* form = nullptr; // null if it is passed over
        u32 seen = 0;                // a bit for each member
    };

    [[noreturn]] void refuse_value() const {
        const auto named = std::find_if(open_.rbegin(), open_.rend(),
                                        [](const level& each) { return !each.form->name.empty(); });
        const std::string what = !next_->name.empty() ? fmt::format("\"{}\"", next_->name)
                                 : named != open_.rend()
                                     ? fmt::format("an entry of \"{}\"", named->form->name)
                                     : "the document";
        throw bad_line(fmt::format("{} must be {}", what, wanted_for(next_->kind)));
    }

    bool is_wanted(value_kind found) const {
        if (next_ != nullptr && next_->kind != found)
            refuse_value();
        return next_ != nullptr;
    }

    [[gnu::noinline]] double other_number(size_t size) const {
        if (size > longest_number)
            throw bad_line(fmt::format("a number has more than the limit of {} digits", longest_number));
        std::string_view digits = bytes_.last_bytes(size);
        const bool is_negative = text::skip(digits, "-");
        const std::optional<double> amount = parse_decimal(digits);
        if (!amount)
            throw bad_line("a number is out of range");
        const double value = is_negative ? -*amount : *amount;
        if (next_->kind == value_kind::integer &&
            (value < -1 || value > largest_integer || value != std::floor(value)))
            refuse_value();
        return value;
    }

    bool enter(value_kind kind) {
        if (open_.size() == deepest_nesting)
            throw bad_line(fmt::format("values are nested more than the limit of {} deep", deepest_nesting));
        open_.push_back({is_wanted(kind) ? next_ : nullptr});
        expect_element();
        return true;
    }

    bool leave() {
        if (const auto [form, seen] = open_.back(); form != nullptr) {
            for (size_t at = 0; at < form->parts.size(); ++at)
                if (form->parts[at].is_required && (seen >> at & 1) == 0)
                    throw bad_line(fmt::format("an object lacks \"{}\"", form->parts[at].name));
            if (form->on_end)
                form->on_end();
        }
        open_.pop_back();
        expect_element();
        return true;
    }

    void expect_element() {
        const shape* form = open_.empty() ? nullptr : open_.back().form;
        next_ = form != nullptr && form->kind == value_kind::array ? form->parts.data() : nullptr;
    }

    const byte_stream& bytes_;
    const std::function<void(std::string_view)>& on_other_;
    const shape* next_; // of the value that comes next; null if it is passed over
    std::vector<level> open_;
};

// RapidJSON's output stream.
struct appender {
    using Ch = char;
    std::string& text;
    void Put(char letter) { text += letter; }
    void Flush() {}
};

} // namespace

shape object(std::string_view name, std::vector<shape> members, std::function<void()> on_end) {
    return {.name = name, .parts = std::move(members), .on_end = std::move(on_end)};
}

shape array(std::string_view name, shape element, std::function<void()> on_end) {
    return {
        .name = name, .kind = value_kind::array, .parts = {std::move(element)}, .on_end = std::move(on_end)};
}

shape string(std::string_view name, std::function<void(std::string_view)> take) {
    return {.name = name, .kind = value_kind::text, .on_text = std::move(take)};
}

shape number(std::string_view name, std::function<void(double)> take) {
    return {.name = name, .kind = value_kind::number, .on_number = std::move(take)};
}

shape integer(std::string_view name, std::function<void(double)> take) {
    return {.name = name, .kind = value_kind::integer, .on_number = std::move(take)};
}

shape required(shape member) {
    member.is_required = true;
    return member;
}

void read_document(input_stream& source, const shape& whole,
                   const std::function<void(std::string_view)>& on_other) {
    byte_stream bytes(source);
    walker values(bytes, whole, on_other);
    try {
        const rapidjson::ParseResult result = rapidjson::Reader().Parse < rapidjson::kParseInsituFlag |
                                              rapidjson::kParseNumbersAsStringsFlag > (bytes, values);
        if (result.IsError() && bytes.is_at_end())
            throw bad_line("the file is cut short: it ends before its JSON does");
        if (result.IsError() || !bytes.is_at_end()) {
            std::string_view reason = rapidjson::GetParseError_En(
                result.IsError() ? result.Code() : rapidjson::kParseErrorDocumentRootNotSingular);
            text::skip_last(reason, ".");
            throw bad_line(fmt::format("the JSON is damaged: {}", reason));
        }
    } catch (const bad_line& problem) {
        text::fail_at(source.name(), bytes.line(),
                      fmt::format("{} (at byte {})", problem.what(), bytes.Tell()));
    }
}

std::string spelt(std::string_view bytes) {
    std::string text;
    appender stream{text};
    rapidjson::Writer<appender>(stream).String(bytes.empty() ? "" : bytes.data(),
                                               static_cast<rapidjson::SizeType>(bytes.size()));
    return text;
}

} // namespace opsift::json
