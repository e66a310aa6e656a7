#include "libpp/write/sample_table.h"

#include "libutil++/byte_cursor.h"

#include <algorithm>

namespace opsift {
namespace {

constexpr std::string_view magic = "DAE\n";
constexpr u32 least_slots = 128;

// Calls visit(key of its offset, field) for each integer of the header.
template <class Table, class Visit>
void for_header_integers(Table& table, Visit visit) {
    visit("offsetof_header_version", table.version);
    visit("offsetof_header_cpu_type", table.cpu_type);
    visit("offsetof_header_ctr_event", table.event_code);
    visit("offsetof_header_ctr_um", table.unit_mask);
    visit("offsetof_header_ctr_count", table.count);
    visit("offsetof_header_is_kernel", table.is_kernel);
    visit("offsetof_header_mtime", table.mtime);
    visit("offsetof_header_cg_to_is_kernel", table.callee_is_kernel);
    visit("offsetof_header_anon_start", table.anon_start);
    visit("offsetof_header_cg_to_anon_start", table.callee_anon_start);
}

u32 bucket_of(u64 key, u32 slots) {
    const auto folded = static_cast<u32>(key ^ key >> 32);
    return (folded ^ folded >> 8) & (slots - 1);
}

// An integer inside one of the file's structs, checked once against the size of that struct.
class field {
public:
    field(const machine_abi& abi, std::string_view offset_key, std::string_view size_key,
          std::string_view struct_key)
        : offset_(abi[offset_key]), size_(abi[size_key]), order_(abi.order()) {
        if (size_ != 4 && size_ != 8)
            fail("{}: {} is {}, not 4 or 8", abi.name(), size_key, size_);
        if (u64{offset_} + size_ > abi[struct_key])
            fail("{}: {} lies beyond {}", abi.name(), offset_key, struct_key);
    }

    u64 in(std::string_view whole) const {
        const char* at = whole.data() + offset_;
        return size_ == 8 ? load<u64>(at, order_) : load<u32>(at, order_);
    }

private:
    u32 offset_;
    u32 size_;
    std::endian order_;
};

sample_table decode_header(std::string_view header, const machine_abi& abi, std::string_view name) {
    constexpr std::string_view size_key = "sizeof_struct_opd_header";
    sample_table table;
    for_header_integers(table, [&]<class T>(std::string_view key, T& value) {
        value = static_cast<T>(
            field(abi, key, sizeof(T) == 8 ? "sizeof_u64" : "sizeof_u32", size_key).in(header));
    });
    if (abi.find("offsetof_header_cpu_speed") && abi.find("sizeof_double") == sizeof(double))
        table.mhz = std::bit_cast<double>(
            field(abi, "offsetof_header_cpu_speed", "sizeof_double", size_key).in(header));

    if (header.substr(std::min<size_t>(abi["offsetof_header_magic"], header.size()), magic.size()) != magic)
        fail("{}: not a sample file: its magic number is wrong", name);
    if (table.version > 0xffff)
        fail("{}: its byte order is not the one that {} gives", name, abi.name());
    return table;
}

} // namespace

void sample_table::add(u64 key, u64 samples) {
    constexpr u64 most = ~u32{0};
    for (; samples > most; samples -= most)
        entries.push_back({key, most});
    entries.push_back({key, static_cast<u32>(samples)});
}

std::string encode_sample_table(const sample_table& table, const machine_abi& abi) {
    if (table.entries.size() >= u32{1} << 31)
        fail("{} entries are more than a sample file can hold", table.entries.size());
    // Slot 0 is never used, so that 0 can end a chain.
    const auto used = static_cast<u32>(table.entries.size() + 1);
    const u32 slots = std::max(least_slots, std::bit_ceil(used));
    const size_t descriptor_at = abi["sizeof_struct_opd_header"];
    const size_t slots_at = descriptor_at + 32;
    const size_t buckets_at = slots_at + size_t{16} * slots;

    std::string bytes(buckets_at + size_t{4} * slots, '\0');
    const std::endian order = abi.order();
    const auto store = [&](size_t at, auto value) {
        value = order == std::endian::native ? value : swap_bytes(value);
        std::memcpy(bytes.data() + at, &value, sizeof value);
    };

    bytes.replace(0, magic.size(), magic);
    for_header_integers(table, [&](std::string_view key, auto value) { store(abi[key], value); });
    store(abi["offsetof_header_cpu_speed"], std::bit_cast<u64>(table.mhz));
    store(descriptor_at, slots);
    store(descriptor_at + 4, used);
    for (u32 slot = 1; slot < used; ++slot) {
        const sample_table::entry& entry = table.entries[slot - 1];
        const size_t at = slots_at + size_t{16} * slot;
        const size_t bucket_at = buckets_at + size_t{4} * bucket_of(entry.key, slots);
        store(at, entry.key);
        store(at + 8, entry.count);
        store(at + 12, load<u32>(bytes.data() + bucket_at, order));
        store(bucket_at, slot);
    }
    return bytes;
}

sample_table decode_sample_table(std::string_view bytes, const machine_abi& abi, std::string_view name) {
    const field key(abi, "offsetof_node_key", "sizeof_odb_key_t", "sizeof_odb_node_t");
    const field count(abi, "offsetof_node_value", "sizeof_odb_value_t", "sizeof_odb_node_t");
    const field in_use(abi, "offsetof_descr_current_size", "sizeof_odb_node_nr_t", "sizeof_odb_descr_t");
    const size_t node_size = abi["sizeof_odb_node_t"];

    byte_cursor file(bytes, abi.order(), name);
    sample_table table = decode_header(file.take(abi["sizeof_struct_opd_header"]), abi, name);
    const std::string_view descriptor = file.take(abi["sizeof_odb_descr_t"]);
    const u64 used = in_use.in(descriptor);
    // Another machine's abi file would otherwise give an empty table, or one of nonsense.
    if (abi.find("offsetof_descr_size")) {
        const u64 slots =
            field(abi, "offsetof_descr_size", "sizeof_odb_node_nr_t", "sizeof_odb_descr_t").in(descriptor);
        if (!std::has_single_bit(slots) || used == 0 || used > slots)
            fail("{}: it is damaged, or its layout is not the one that {} gives", name, abi.name());
    }
    const std::string_view nodes = file.take(used, node_size);
    for (size_t at = node_size; at < nodes.size(); at += node_size) {
        const std::string_view node = nodes.substr(at, node_size);
        const u64 samples = count.in(node);
        if (samples > ~u32{0})
            fail("{}: a count of {} is more than a sample file can hold", name, samples);
        table.entries.push_back({key.in(node), static_cast<u32>(samples)});
    }
    return table;
}

} // namespace opsift
