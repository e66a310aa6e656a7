#include "libpp/report/build/passes.h"
#include "libpp/report/costs.h"

#include <map>
#include <tuple>

namespace opsift {
namespace {

// Sorts as the folders of a session do, only to match OProfile: {anon:, {kern}, {root}.
std::string filing_name(const image& entry) {
    const bool is_anonymous =
        entry.is_jit || (entry.offsets == addressing::no_symbol_table && !entry.is_kernel);
    const bool is_module = entry.is_kernel && entry.name.rfind('/') == 0;
    const char kind = is_anonymous ? 'a' : is_module ? 'k' : 'r';
    return kind + entry.name + '/' + entry.build_id;
}

} // namespace

void summarize(const report_input& in, report& built) {
    const arrangement& arranged = in.arranged;
    const image_identity& identity = in.named.identity;
    std::vector<app_summary>& listed = built.summary.emplace();
    class_sums sums(built.classes.size());
    std::map<u32, app_summary> apps; // by path
    for (const inverted_profile& part : arranged.inverted) {
        for (const placed_slice& member : arranged.slices_of(part)) {
            cost sum;
            for (const cell& entry : in.samples.slices[member.index].cells)
                sum += entry.value;
            sums.add(member.of, sum);
            built.totals[member.of] += sum;
        }
        app_summary& owner = apps[identity.rank[part.app]];
        owner.app = part.app;
        owner.rows.push_back(static_cast<u32>(built.rows.size()));
        built.rows.push_back({.app = part.app, .image = part.image, .costs = sums.take(built.costs)});
    }

    const auto rank_of = [&](stretch<class_cost> costs) {
        const u64 weight = first_class_weight(built, costs);
        return in.asked.order.is_reversed ? weight : ~weight;
    };
    for (auto& [path_rank, owner] : apps) {
        std::vector<std::tuple<u64, bool, class_id, std::string, u32>> keyed;
        for (const u32 index : owner.rows) {
            const row& member = built.rows[index];
            sums.add(built[member.costs]);
            keyed.emplace_back(rank_of(member.costs), identity.same_name[member.image] != member.app,
                               arranged.slices_of(arranged.inverted[index]).front().of,
                               filing_name(built.image_of(member.image)), index);
        }
        std::ranges::sort(keyed);
        std::ranges::transform(keyed, owner.rows.begin(), [](const auto& key) { return std::get<4>(key); });
        owner.costs = sums.take(built.costs);
        if (reaches(built, owner.costs, in.asked.threshold))
            listed.push_back(std::move(owner));
    }
    std::ranges::stable_sort(listed, {}, [&](const app_summary& owner) { return rank_of(owner.costs); });

    for (const app_summary& owner : listed)
        std::ranges::copy_if(owner.rows, std::back_inserter(built.shown),
                             [&](u32 index) { return built.rows[index].costs.count != 0; });
}

} // namespace opsift
