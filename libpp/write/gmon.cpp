#include "libpp/write/gmon.h"

#include "libutil++/error.h"

#include <algorithm>
#include <array>

namespace opsift {
namespace {

constexpr u64 full_bin = 0xffff;
constexpr u64 full_arc = 0xffffffff;
constexpr u64 largest_file = u64{4} << 30;

template <class Key>
std::map<Key, u64> counts_of(const std::map<Key, cost>& costs, sample_scale scale) {
    std::map<Key, u64> counts;
    for (const auto& [key, value] : costs)
        counts.emplace_hint(counts.end(), key, scale.count_of(value));
    return counts;
}

class gmon_writer {
public:
    gmon_writer(const gmon_profile& counted, output& out) : counted_(counted), out_(out) {
        if (counted.samples.empty())
            return;
        // OProfile's choice, although it puts two instructions of 4 bytes in one bin.
        if (std::ranges::all_of(counted.samples, [](const auto& entry) { return entry.first % 4 == 0; }))
            width_ = 8;
        low_ = counted.samples.begin()->first / width_ * width_;
        bin_count_ = (counted.samples.rbegin()->first - low_) / width_ + 1;
        for (const auto& [address, count] : counted.samples) {
            if (const u64 bin = (address - low_) / width_; bins_.empty() || bins_.back().first != bin)
                bins_.emplace_back(bin, 0);
            fullest_ = std::max(fullest_, bins_.back().second += count);
        }
    }

    void write() {
        check_size();
        out_.write("gmon");
        put(u32{1});
        put_zeros(12);
        u64 written = 0;
        do
            write_histogram(written);
        while ((written += full_bin) < fullest_);
        for (const auto& [ends, count] : counted_.arcs)
            for (u64 left = count; left > 0; left -= std::min(left, full_arc)) {
                put(u8{1});
                put_address(ends.first);
                put_address(ends.second);
                put(static_cast<u32>(std::min(left, full_arc)));
            }
    }

private:
    void check_size() const {
        const u64 records = fullest_ / full_bin + 1;
        double size = static_cast<double>(records) * (41 + 2 * static_cast<double>(bin_count_));
        for (const auto& [ends, count] : counted_.arcs) {
            const u64 repeats = count / full_arc + 1;
            size += 21 * static_cast<double>(repeats);
        }
        if (size > largest_file)
            fail("the gmon file would be larger than the limit of 4 GiB: the samples lie from {:#x} to "
                 "{:#x}, and "
                 "one place has {}",
                 low_, low_ + bin_count_ * width_, fullest_);
    }

    // What the bins hold beyond `written`.
    void write_histogram(u64 written) {
        put(u8{0});
        put_address(low_);
        put_address(low_ + bin_count_ * width_);
        put(static_cast<u32>(bin_count_));
        // The counts in a unit, its name and its letter.
        put(static_cast<u32>(counted_.is_time ? 1'000'000'000 / nanoseconds_of_count : 1));
        out_.write(counted_.is_time ? "seconds" : "samples");
        put_zeros(8);
        out_.write(counted_.is_time ? "s" : "1");
        u64 next = 0;
        for (const auto& [bin, count] : bins_) {
            put_zeros(2 * (bin - next));
            put(static_cast<u16>(std::min(count - std::min(count, written), full_bin)));
            next = bin + 1;
        }
    }

    template <class T>
    void put(T value) {
        out_.write({reinterpret_cast<const char*>(&value), sizeof value});
    }

    void put_address(u64 address) { counted_.is_64_bit ? put(address) : put(static_cast<u32>(address)); }

    void put_zeros(u64 count) {
        static constexpr std::array<char, 4096> zeros{};
        for (u64 part = 0; count > 0; count -= part) {
            part = std::min<u64>(count, zeros.size());
            out_.write({zeros.data(), static_cast<size_t>(part)});
        }
    }

    const gmon_profile& counted_;
    output& out_;
    u64 width_ = 2;
    u64 low_ = 0;
    u64 bin_count_ = 0;
    u64 fullest_ = 0;
    std::vector<std::pair<u64, u64>> bins_; // the numbers and counts of those that were sampled
};

} // namespace

gmon_profile make_gmon_profile(const profile& samples, const image_selection& chosen,
                               const symbol_source& symbols, double threshold) {
    std::vector<u64> offsets;
    std::vector<cost> values;
    cost total;
    for (const slice* part : chosen.samples)
        for (const cell& entry : part->cells) {
            offsets.push_back(entry.offset);
            values.push_back(entry.value);
            total += entry.value;
        }
    const bool is_time = samples.events[chosen.samples.front()->key.event].made_as.has_value();
    const double period = period_of_count(samples, chosen);
    const bool is_scaled = total.period != 0 && period != 0;
    const auto weight_of = [&](cost value) {
        return static_cast<double>(is_scaled ? value.period : value.samples);
    };

    std::vector<u32> owners(offsets.size());
    symbols.find(offsets, owners);
    // What no symbol covers counts as one more.
    std::vector<cost> sums(symbols.symbol_count() + size_t{1});
    for (size_t at = 0; at < offsets.size(); ++at) {
        owners[at] = std::min(owners[at], symbols.symbol_count());
        sums[owners[at]] += values[at];
    }

    std::map<u64, cost> places;
    for (size_t at = 0; at < offsets.size(); ++at) {
        const bool is_kept = weight_of(sums[owners[at]]) / weight_of(total) >= threshold / 100;
        places[symbols.address_of(offsets[at])] += is_kept ? values[at] : cost{};
    }
    std::map<std::pair<u64, u64>, cost> calls;
    for_each_call(samples, chosen.calls, [&](code_place caller, code_place callee, cost value) {
        if (chosen.is_own[caller.image] != 0 && chosen.is_own[callee.image] != 0)
            calls[{symbols.address_of(caller.offset), symbols.address_of(callee.offset)}] += value;
    });

    const sample_scale scale(period);
    return {.is_time = is_time, .samples = counts_of(places, scale), .arcs = counts_of(calls, scale)};
}

void write_gmon(const gmon_profile& counted, output& out) {
    gmon_writer(counted, out).write();
}

} // namespace opsift
