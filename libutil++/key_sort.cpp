#include "libutil++/key_sort.h"

#include "libutil++/byte_cursor.h"

#include <array>
#include <span>

namespace opsift {
namespace {

constexpr size_t bytes_a_digit = 7; // the eighth byte says how many are left
constexpr size_t large_group = 4096;

struct entry {
    u64 digit;
    u32 item;
};

// Items that tie on all keys before `key`, and on its first `depth` bytes.
struct tied_run {
    size_t begin, end;
    size_t key, depth;
};

u64 text_digit(std::string_view text, size_t depth) {
    const size_t left = text.size() - depth;
    if (left > bytes_a_digit)
        return load<u64>(text.data() + depth, std::endian::big) | 0xff;
    std::array<char, 8> bytes{};
    std::copy_n(text.data() + depth, left, bytes.data());
    return load<u64>(bytes.data(), std::endian::big) | left;
}

// Stable, and in linear time. Passes over the bytes in which the digits do not differ.
void radix_sort(std::span<entry> entries, u64 varying_bits) {
    std::vector<entry> spare(entries.size());
    std::span<entry> from = entries;
    std::span<entry> to = spare;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if ((varying_bits >> shift & 0xff) == 0)
            continue;
        std::array<size_t, 256> starts{};
        for (const entry& next : from)
            ++starts[next.digit >> shift & 0xff];
        size_t sum = 0;
        for (size_t& start : starts)
            sum += std::exchange(start, sum);
        for (const entry& next : from)
            to[starts[next.digit >> shift & 0xff]++] = next;
        std::swap(from, to);
    }
    if (from.data() != entries.data())
        std::ranges::copy(from, entries.begin());
}

class sorter {
public:
    sorter(workers pool, size_t count, std::span<const sort_key> keys) : keys_(keys) {
        resize_populated(pool, entries_, count);
        for (u32 item = 0; item < count; ++item)
            entries_[item].item = item;
    }

    void fetch_digits(const tied_run& tied, size_t begin, size_t end) {
        const sort_key& key = keys_[tied.key];
        const u64 flip = key.is_falling ? ~u64{0} : 0;
        if (!key.text) {
            for (entry& next : std::span(entries_).subspan(begin, end - begin))
                next.digit = flip ^ key.number(next.item);
            return;
        }
        // A batch at a time, so that the cache misses overlap.
        std::array<std::string_view, 32> texts;
        for (; begin < end; begin += texts.size()) {
            const size_t count = std::min(texts.size(), end - begin);
            for (size_t at = 0; at < count; ++at) {
                texts[at] = key.text(entries_[begin + at].item);
                __builtin_prefetch(texts[at].data() + tied.depth);
            }
            for (size_t at = 0; at < count; ++at)
                entries_[begin + at].digit = flip ^ text_digit(texts[at], tied.depth);
        }
    }

    // Sorts by the digits that were fetched, and adds the groups that still tie to `pending`.
    void split(const tied_run& tied, std::vector<tied_run>& pending) {
        const auto members = std::span(entries_).subspan(tied.begin, tied.end - tied.begin);
        u64 varying_bits = 0;
        for (const entry& next : members)
            varying_bits |= next.digit ^ members.front().digit;
        if (varying_bits != 0 && members.size() > 256)
            radix_sort(members, varying_bits);
        else if (varying_bits != 0)
            std::ranges::sort(members, {},
                              [](const entry& next) { return std::pair(next.digit, next.item); });

        const sort_key& key = keys_[tied.key];
        for (size_t begin = tied.begin, end = begin; begin < tied.end; begin = end) {
            const u64 digit = entries_[begin].digit;
            while (end < tied.end && entries_[end].digit == digit)
                ++end;
            if (end - begin == 1)
                continue;
            if (key.text && (digit & 0xff) == (key.is_falling ? 0 : 0xff))
                pending.push_back({begin, end, tied.key, tied.depth + bytes_a_digit});
            else if (tied.key + 1 < keys_.size())
                pending.push_back({begin, end, tied.key + 1, 0});
        }
    }

    void finish(const tied_run& tied) {
        for (std::vector<tied_run> pending{tied}; !pending.empty();) {
            const tied_run next = pending.back();
            pending.pop_back();
            fetch_digits(next, next.begin, next.end);
            split(next, pending);
        }
    }

    std::vector<u32> items() const {
        std::vector<u32> sorted(entries_.size());
        std::ranges::transform(entries_, sorted.begin(), &entry::item);
        return sorted;
    }

private:
    std::vector<entry> entries_;
    std::span<const sort_key> keys_;
};

} // namespace

std::vector<u32> sort_by_keys(workers pool, size_t count, const std::vector<sort_key>& keys) {
    sorter work(pool, count, keys);
    std::vector<tied_run> pending;
    if (count > 1 && !keys.empty())
        pending.push_back({0, count, 0, 0});

    // Large groups are split until there are enough small ones to share among the threads.
    std::vector<tied_run> small;
    while (!pending.empty()) {
        const tied_run next = pending.back();
        pending.pop_back();
        if (next.end - next.begin < std::max(large_group, count / (size_t{2} * pool.count))) {
            small.push_back(next);
            continue;
        }
        parallel_ranges(pool, next.end - next.begin, large_group, [&](size_t begin, size_t end) {
            work.fetch_digits(next, next.begin + begin, next.begin + end);
        });
        work.split(next, pending);
    }
    std::ranges::sort(small, std::greater(), [](const tied_run& tied) { return tied.end - tied.begin; });
    parallel_for(count < large_group ? workers{1} : pool, small.size(),
                 [&](size_t task) { work.finish(small[task]); });
    return work.items();
}

std::vector<u32> rank_texts(workers pool, size_t count, const std::function<std::string_view(u32)>& text) {
    const std::vector<u32> order = sort_by_keys(pool, count, {{.text = text}});
    std::vector<u8> differs(count);
    parallel_ranges(pool, count, large_group, [&](size_t begin, size_t end) {
        for (size_t at = std::max<size_t>(begin, 1); at < end; ++at)
            differs[at] = text(order[at]) == text(order[at - 1]) ? 0 : 1;
    });
    std::vector<u32> ranks(count);
    for (size_t at = 1; at < count; ++at)
        ranks[order[at]] = ranks[order[at - 1]] + differs[at];
    return ranks;
}

} // namespace opsift
