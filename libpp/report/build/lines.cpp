// Each binary is asked for all its lines at once, so that it decodes each unit of debug information once.
#include "libpp/report/build/passes.h"

#include <map>

namespace opsift {
namespace {

struct line_batch {
    std::vector<u64> addresses;
    std::vector<source_line> lines;
    size_t expected = 0;
    size_t next = 0;
};

class line_finder {
public:
    line_finder(const report_input& in, const std::vector<bool>& wanted, report& built)
        : in_(in), wanted_(wanted), built_(built), source_of_image_(in.named.source->images.size()) {
        for (const image_id id : in.named.identity.sorted)
            if (const symbol_source* source = in.named.sources[id]; source && source->symbol_count() != 0)
                source_of_image_[in.named.identity.same_image[id]] = source;
    }

    void run() {
        reserve();
        for_each_place(
            [](line_batch& batch, u64 address, source_line&) { batch.addresses.push_back(address); });
        find_lines();
        for_each_place([](line_batch& batch, u64, source_line& line) { line = batch.lines[batch.next++]; });
    }

private:
    // Details are nearly all the places, where there are any.
    void reserve() {
        for (size_t index = 0; built_.details && index < built_.rows.size(); ++index)
            if (const u32 count = built_.details->of_rows[index].count; count != 0)
                if (line_batch* batch = batch_of(built_.symbols[built_.rows[index].symbol]))
                    batch->expected += count + size_t{1};
        for (auto& [source, batch] : batches_)
            reserve_populated(in_.asked.pool, batch.addresses, batch.expected);
    }

    // Threads that are done with a small binary help with a large one.
    void find_lines() {
        std::vector<std::pair<const symbol_source*, line_batch*>> work;
        work.reserve(batches_.size());
        for (auto& [source, batch] : batches_)
            work.emplace_back(source, &batch);
        std::ranges::sort(work, std::greater(),
                          [](const auto& each) { return each.second->addresses.size(); });
        const workers pool = in_.asked.pool;
        parallel_for(pool, work.size(), [&](size_t at) {
            const auto [source, batch] = work[at];
            resize_populated(pool, batch->lines, batch->addresses.size());
            source->find_lines(batch->addresses, batch->lines, pool);
            batch->addresses = {};
        });
    }

    // Null if the symbol's lines do not come from a binary.
    line_batch* batch_of(const symbol& owner) {
        const symbol_source* source =
            owner.kind == symbol_kind::named ? owner.source : source_of_image_[owner.image];
        if (source != last_source_) {
            last_source_ = source;
            last_batch_ = source ? &batches_[source] : nullptr;
        }
        return last_batch_;
    }

    // Places whose line the input gave are passed over.
    template <class Visit>
    void for_each_place(Visit visit) {
        for (const symbol_id id : built_.symbols.ids())
            if (symbol& entry = built_.symbols[id]; wanted_[index_of(id)] && entry.kind == symbol_kind::named)
                if (line_batch* batch = batch_of(entry))
                    visit(*batch, entry.address, entry.start);
        for (size_t index = 0; built_.details && index < built_.rows.size(); ++index) {
            const auto own = built_.details->of_rows[index];
            if (line_batch* batch =
                    own.count != 0 ? batch_of(built_.symbols[built_.rows[index].symbol]) : nullptr)
                for (detail& entry : std::span(built_.details->entries).subspan(own.first, own.count))
                    if (entry.line.file == nullptr)
                        visit(*batch, entry.address, entry.line);
        }
        if (!in_.asked.parts.has(report_part::places))
            return;
        const auto visit_node = [&](stack_node& node) {
            if (line_batch* batch = node.line.file ? nullptr : batch_of(built_.symbols[node.symbol]))
                visit(*batch, node.address, node.line);
        };
        std::ranges::for_each(built_.stacks->nodes, visit_node);
        std::ranges::for_each(built_.stacks->calls, visit_node, &call_sample::caller);
    }

    const report_input& in_;
    const std::vector<bool>& wanted_;
    report& built_;
    id_vector<image_id, const symbol_source*> source_of_image_;
    std::map<const symbol_source*, line_batch> batches_;
    const symbol_source* last_source_ = nullptr;
    line_batch* last_batch_ = nullptr;
};

} // namespace

void add_lines(const report_input& in, const std::vector<bool>& wanted, report& built) {
    line_finder(in, wanted, built).run();
}

} // namespace opsift
