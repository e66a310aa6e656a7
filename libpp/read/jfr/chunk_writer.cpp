#include "libpp/read/jfr/chunk_writer.h"

#include <algorithm>
#include <utility>

namespace opsift::jfr {
namespace {

std::string as_event(u64 type, const encoder& fields) {
    const std::string body = encoder().number(type).bytes + fields.bytes;
    size_t size = body.size() + 1;
    while (size != body.size() + encoder().number(size).bytes.size())
        ++size;
    return encoder().number(size).bytes + body;
}

class element_writer {
public:
    using attributes = std::vector<std::pair<std::string, std::string>>;

    // Its children come next.
    void add(const std::string& name, const attributes& given, size_t children) {
        elements_.number(index_of(name)).number(given.size());
        for (const auto& [key, text] : given)
            elements_.number(index_of(key)).number(index_of(text));
        elements_.number(children);
    }

    std::string finish() const {
        return encoder().number(indexes_.size()).bytes + strings_.bytes + elements_.bytes;
    }

private:
    u64 index_of(const std::string& text) {
        const auto [found, is_new] = indexes_.try_emplace(text, indexes_.size());
        if (is_new)
            strings_.text(text);
        return found->second;
    }

    std::map<std::string, u64> indexes_;
    encoder strings_;
    encoder elements_;
};

} // namespace

encoder& encoder::number(u64 given) {
    for (int count = 0; count < 8 && given >= 0x80; ++count, given >>= 7)
        byte(static_cast<u8>(given | 0x80));
    return byte(static_cast<u8>(given));
}

encoder& encoder::byte(u8 given) {
    bytes += static_cast<char>(given);
    return *this;
}

encoder& encoder::text(std::string_view given) {
    byte(static_cast<u8>(string_tag::utf8)).number(given.size()).bytes += given;
    return *this;
}

u64 chunk_writer::id_of(std::string_view type) const {
    return pools_id + 1 +
           static_cast<u64>(std::ranges::find(types_, type, &type_layout::name) - types_.begin());
}

void chunk_writer::add_event(std::string_view type, const encoder& fields) {
    events_ += as_event(id_of(type), fields);
}

u64 chunk_writer::add_to_pool(std::string_view type, const encoder& fields) {
    pool& target = pools_[id_of(type)];
    target.entries.number(++target.count).bytes += fields.bytes;
    return target.count;
}

encoder chunk_writer::describe_types() const {
    element_writer tree;
    tree.add("root", {}, 2);
    tree.add("metadata", {}, types_.size());
    for (const auto& [name, fields] : types_) {
        element_writer::attributes of_type{{"name", std::string(name)}, {"id", std::to_string(id_of(name))}};
        if (!fields.empty() && fields.front().name == "startTime")
            of_type.emplace_back("superType", "jdk.jfr.Event");
        tree.add("class", of_type, fields.size());
        for (const field_layout& next : fields) {
            element_writer::attributes of_field{{"name", std::string(next.name)},
                                                {"class", std::to_string(id_of(next.type))}};
            if (next.is_pooled)
                of_field.emplace_back("constantPool", "true");
            if (next.is_array)
                of_field.emplace_back("dimension", "1");
            tree.add("field", of_field, 0);
        }
    }
    tree.add("region", {}, 0);
    return {encoder().number(0).number(0).number(1).bytes + tree.finish()};
}

std::string chunk_writer::finish(const chunk_clock& clock) const {
    encoder all_pools;
    all_pools.number(clock.start_ticks).number(0).number(0).byte(0).number(pools_.size());
    for (const auto& [type, next] : pools_)
        all_pools.number(type).number(next.count).bytes += next.entries.bytes;
    const std::string pools = as_event(pools_id, all_pools);
    const std::string types = as_event(metadata_id, describe_types());

    encoder whole{std::string(magic)};
    whole.byte(0).byte(2).byte(0).byte(0); // version 2.0
    const u64 pools_at = header_size + events_.size();
    const u64 types_at = pools_at + pools.size();
    for (const u64 next : {types_at + u64{types.size()}, pools_at, types_at, clock.start_ns,
                           clock.duration_ns, clock.start_ticks, clock.ticks_a_second})
        for (int shift = 56; shift >= 0; shift -= 8)
            whole.byte(static_cast<u8>(next >> shift));
    whole.byte(0).byte(0).byte(0).byte(1); // finished, with integers of varying length
    return std::move(whole.bytes) + events_ + pools + types;
}

} // namespace opsift::jfr
