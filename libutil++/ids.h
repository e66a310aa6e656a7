// Integer types, and tables indexed by handles. A handle is an `enum class NAME : u32`, so that one
// table's index cannot be used in another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace opsift {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using std::size_t;

// The handle that stands for no entry.
template <class Id>
inline constexpr Id no = static_cast<Id>(~u32{0});

template <class Id>
constexpr u32 index_of(Id id) {
    return static_cast<u32>(id);
}

// Two handles or 32-bit numbers as one key, which sorts by the first.
template <class High, class Low>
constexpr u64 pair_key(High high, Low low) {
    return u64{static_cast<u32>(high)} << 32 | static_cast<u32>(low);
}

template <class Id, class T>
class id_vector {
public:
    id_vector() = default;
    explicit id_vector(size_t count, const T& value = T()) : items_(count, value) {}

    Id add(T item) {
        items_.push_back(std::move(item));
        return static_cast<Id>(items_.size() - 1);
    }
    void resize(size_t count, const T& value = T()) { items_.resize(count, value); }
    void reserve(size_t count) { items_.reserve(count); }

    T& operator[](Id id) { return items_[index_of(id)]; }
    const T& operator[](Id id) const { return items_[index_of(id)]; }
    size_t size() const { return items_.size(); }
    bool empty() const { return items_.empty(); }
    size_t capacity() const { return items_.capacity(); }
    T* data() { return items_.data(); }
    auto begin() { return items_.begin(); }
    auto end() { return items_.end(); }
    auto begin() const { return items_.begin(); }
    auto end() const { return items_.end(); }

    // For `for (Id id : table.ids())`.
    struct id_range {
        struct iterator {
            u32 at;
            Id operator*() const { return static_cast<Id>(at); }
            void operator++() { ++at; }
            bool operator==(const iterator&) const = default;
        };
        u32 count;
        iterator begin() const { return {0}; }
        iterator end() const { return {count}; }
    };
    id_range ids() const { return {static_cast<u32>(items_.size())}; }

private:
    std::vector<T> items_;
};

} // namespace opsift
