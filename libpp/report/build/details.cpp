// Cells are dealt out to their rows, and each row's are then sorted and added up on their own.
#include "libpp/report/build/cell_walk.h"

#include <tuple>

namespace opsift {
namespace {

constexpr size_t rows_a_task = 1024;

struct dealt_cell {
    u64 address;
    cost value;
    class_id of;
    line_id given;
};

class detail_maker {
public:
    detail_maker(const report_input& in, std::span<const u32> first_rows, report& built)
        : in_(in), first_rows_(first_rows), built_(built), table_(built.details.emplace()),
          ends_(built.rows.size()), is_shown_(built.rows.size()), row_of_symbol_(built.symbols.size()) {
        table_.of_rows.resize(built.rows.size());
        for (const u32 index : built.shown)
            is_shown_[index] = 1;
    }

    void run() {
        deal();
        // The costs and details of each row are counted first, so that threads can write them in place.
        std::vector<std::pair<u32, u32>> counts(built_.rows.size());
        for_each_row([&](size_t index) { counts[index] = sort_row(index); });
        u32 details = 0;
        auto costs = static_cast<u32>(built_.costs.size());
        for (size_t index = 0; index < counts.size(); ++index) {
            table_.of_rows[index] = {details, counts[index].first};
            details += counts[index].first;
            costs += std::exchange(counts[index].second, costs);
        }
        reserve_populated(in_.asked.pool, table_.entries, details);
        reserve_populated(in_.asked.pool, built_.costs, costs);
        parallel_for(in_.asked.pool, 2, [&](size_t task) {
            task == 0 ? table_.entries.resize(details) : built_.costs.resize(costs);
        });
        for_each_row([&](size_t index) { write_row(index, counts[index].second); });
    }

private:
    // Calls visit(row, member, position, a row that comes soon or ~0).
    template <class Visit>
    void for_each_cell(Visit visit) {
        for (size_t part = 0; part < in_.arranged.inverted.size(); ++part) {
            for (u32 index = first_rows_[part]; index < first_rows_[part + 1]; ++index)
                row_of_symbol_[built_.rows[index].symbol] = is_shown_[index] != 0 ? index : ~u32{0};
            cell_walk(in_, built_, in_.arranged.inverted[part])
                .run([&](const placed_slice& member, std::span<const symbol_id> ids,
                         std::span<const u32> positions) {
                    for (size_t next = 0; next < positions.size(); ++next) {
                        const size_t later = std::min(next + 16, positions.size() - 1);
                        if (const u32 index = row_of_symbol_[ids[positions[next]]]; index != ~u32{0})
                            visit(index, member, positions[next], row_of_symbol_[ids[positions[later]]]);
                    }
                });
        }
    }

    template <class Body>
    void for_each_row(Body body) const {
        parallel_ranges(in_.asked.pool, built_.rows.size(), rows_a_task, [&](size_t begin, size_t end) {
            for (size_t index = begin; index < end; ++index)
                body(index);
        });
    }

    void deal() {
        for_each_cell([&](u32 index, const placed_slice&, size_t, u32) { ++ends_[index]; });
        u32 sum = 0;
        for (u32& end : ends_)
            sum += std::exchange(end, sum);
        resize_populated(in_.asked.pool, cells_, sum);
        for_each_cell([&](u32 index, const placed_slice& member, size_t at, u32 later) {
            if (later != ~u32{0})
                __builtin_prefetch(&cells_[ends_[later]]);
            const shown_place where = in_.named.place_of(in_.samples.cell_at(member.index, at));
            cells_[ends_[index]++] = {where.address, in_.samples.slices[member.index].cells[at].value,
                                      member.of, where.line};
        });
    }

    std::span<dealt_cell> cells_of(size_t index) {
        return {cells_.begin() + (index == 0 ? 0 : ends_[index - 1]), cells_.begin() + ends_[index]};
    }

    // An input that gives lines but no addresses still has a detail a line.
    std::strong_ordering compare_places(const dealt_cell& left, const dealt_cell& right) const {
        if (left.address != 0 || right.address != 0 || left.given == right.given)
            return left.address <=> right.address;
        const source_line left_line = in_.named.line_of(left.given);
        const source_line right_line = in_.named.line_of(right.given);
        return std::tuple(left_line.file_name(), left_line.line) <=>
               std::tuple(right_line.file_name(), right_line.line);
    }

    // Returns the numbers of details and of costs.
    std::pair<u32, u32> sort_row(size_t index) {
        const std::span<dealt_cell> cells = cells_of(index);
        std::ranges::sort(cells, [&](const dealt_cell& left, const dealt_cell& right) {
            const std::strong_ordering order = compare_places(left, right);
            return std::is_neq(order) ? std::is_lt(order) : left.of < right.of;
        });
        std::pair<u32, u32> counts;
        for (size_t at = 0; at < cells.size(); ++at) {
            const bool is_new_place = at == 0 || std::is_neq(compare_places(cells[at - 1], cells[at]));
            counts.first += is_new_place ? 1 : 0;
            counts.second += is_new_place || cells[at - 1].of != cells[at].of ? 1 : 0;
        }
        return counts;
    }

    void write_row(size_t index, u32 next_cost) {
        const std::span<dealt_cell> cells = cells_of(index);
        u32 next_detail = table_.of_rows[index].first;
        for (size_t at = 0; at < cells.size(); ++at) {
            const bool is_new_place = at == 0 || std::is_neq(compare_places(cells[at - 1], cells[at]));
            if (is_new_place)
                table_.entries[next_detail++] = {.address = cells[at].address, .costs = {next_cost, 0}};
            detail& current = table_.entries[next_detail - 1];
            if (built_.has_lines && cells[at].given != no<line_id>)
                keep_lower_line(current.line, in_.named.line_of(cells[at].given));
            if (is_new_place || cells[at - 1].of != cells[at].of) {
                built_.costs[next_cost++].of = cells[at].of;
                ++current.costs.count;
            }
            built_.costs[next_cost - 1].value += cells[at].value;
        }
    }

    // Inputs that are added up may disagree on an address's line; the choice must not depend on their order.
    static void keep_lower_line(source_line& kept, const source_line& other) {
        if (other.file &&
            (!kept.file || std::pair(*other.file, other.line) < std::pair(*kept.file, kept.line)))
            kept = other;
    }

    const report_input& in_;
    std::span<const u32> first_rows_;
    report& built_;
    detail_table& table_;
    std::vector<u32> ends_; // of each row's cells
    std::vector<u8> is_shown_;
    id_vector<symbol_id, u32> row_of_symbol_;
    std::vector<dealt_cell> cells_;
};

} // namespace

void add_details(const report_input& in, std::span<const u32> first_rows, report& built) {
    detail_maker(in, first_rows, built).run();
}

} // namespace opsift
