// A group is a task, an app and a spot in the code, each numbered on its own. Only the spot changes along a
// stack, so the inclusive costs are those of frames keyed by spot, taken for one class and app at a time.
#include "libpp/report/stacks/group_costs.h"

#include "libpp/report/stacks/inclusive_costs.h"
#include "libpp/report/stacks/line_stacks.h"
#include "libutil++/numbering.h"

#include <boost/filesystem/path.hpp>

#include <map>
#include <tuple>

namespace opsift {
namespace {

// For each class, the first that is like it in the keys.
id_vector<class_id, class_id> pair_classes(const report& built, const group_query& by) {
    const axes kept = by.kept_axes();
    std::map<slice_key, class_id> firsts;
    std::map<std::string_view, string_id> comms; // inputs that were added up may each have the same name
    id_vector<class_id, class_id> same;
    for (const profile_class& of : built.classes) {
        slice_key key = keep_only({of.input, {}, of.tgid, of.tid, of.cpu, of.comm}, kept);
        key.window = of.window;
        if (key.comm != no<string_id>)
            key.comm = comms.try_emplace(built.source->strings[key.comm], key.comm).first->second;
        same.add(firsts.try_emplace(key, static_cast<class_id>(same.size())).first->second);
    }
    return same;
}

class grouper {
public:
    grouper(const report& built, const group_query& by, const group_pairing& pairing, workers pool)
        : built_(built), by_(by), pairing_(pairing), pool_(pool), same_class_(pair_classes(built, by)),
          has_apps_(by.has(group_key::app)), has_images_(by.has(group_key::image)),
          has_symbols_(by.has(group_key::symbol)), has_files_(by.has_files()),
          has_lines_(by.has(group_key::line)) {}

    group_table run() && {
        if (!by_.is_inclusive && !by_.files.any())
            add_rows();
        else if (has_files_)
            add_stacks(stacks_of_lines(built_, pool_));
        else
            add_stacks(*built_.stacks);
        add_up();
        for (const auto& [of, app, at] : groups_.keys()) {
            const auto& [image, symbol, file, line] = spots_.keys()[at];
            table_.groups.push_back(
                {of, app, image, symbol, {file == no_key ? nullptr : files_[file].name, line}});
        }
        return std::move(table_);
    }

private:
    struct known_file {
        const std::string_view* name;
        bool is_wanted;
    };

    image_id paired(image_id id) const { return pairing_.same_image.empty() ? id : pairing_.same_image[id]; }

    symbol_id paired(symbol_id id) const {
        return pairing_.same_symbol.empty() ? id : pairing_.same_symbol[id];
    }

    bool passes(symbol_id id) const { return id == no<symbol_id> || paired(id) != no<symbol_id>; }

    // Units spell the path of one header in many ways. The shortest spelling stands for all.
    u32 file_of(const source_line& line) {
        if (!has_files_ || line.file_name().empty())
            return no_key;
        const auto [known, is_new] = file_of_spelling_.try_emplace(line.file);
        if (!is_new)
            return known->second;
        const std::string tidy = boost::filesystem::path(std::string(*line.file)).lexically_normal().string();
        const auto [found, is_new_file] = file_of_identity_.try_emplace(
            pairing_.file_identity ? pairing_.file_identity(tidy) : tidy, files_.size());
        if (is_new_file)
            files_.push_back({line.file, by_.files.accepts(tidy)});
        const std::string_view*& name = files_[found->second].name;
        if (std::pair(line.file->size(), *line.file) < std::pair(name->size(), *name))
            name = line.file;
        return known->second = found->second;
    }

    u32 spot_of(image_id image, symbol_id symbol, const source_line& line) {
        const u32 file = file_of(line);
        return spots_.add({has_images_ ? paired(image) : no<image_id>,
                           has_symbols_ ? paired(symbol) : no<symbol_id>, file,
                           has_lines_ && file != no_key ? line.line : 0});
    }

    u32 spot_of(symbol_id symbol, const source_line& line) {
        return passes(symbol) ? spot_of(built_.symbols[symbol].image, symbol, line) : no_key;
    }

    image_id app_of(image_id app) const { return has_apps_ ? paired(app) : no<image_id>; }

    void add(class_id of, image_id app, u32 spot, const cost& self, const cost& inclusive) {
        if (spot != no_key && !(self.is_zero() && inclusive.is_zero()))
            table_.costs.push_back({groups_.add({same_class_[of], app_of(app), spot}), of, self, inclusive});
    }

    void add_rows() {
        for (const row& entry : built_.rows) {
            const auto add_costs = [&](stretch<class_cost> costs, const source_line& line) {
                const u32 spot = spot_of(entry.image, entry.symbol, line);
                for (const auto& [value, of] : built_[costs])
                    add(of, entry.app, spot, value, {});
            };
            if (!passes(entry.symbol))
                continue;
            if (!has_files_)
                add_costs(entry.costs, {});
            else
                for (const detail& sampled : built_.details_of(entry))
                    add_costs(sampled.costs, sampled.line);
        }
    }

    // Whether a frame counts for the samples in what it calls. "No line" is on nearly every stack, and would
    // head the list without saying where it is.
    bool is_listed(const stack_node& node) {
        const u32 file = file_of(node.line);
        if (file != no_key)
            return files_[file].is_wanted && (files_[file].name->starts_with('/') ||
                                              is_wanted_image_[built_.symbols[node.symbol].image] != 0);
        return !has_files_ || ((has_images_ || has_symbols_) && !by_.files.any());
    }

    // Distributions build their libraries with relative source paths, which say nothing of whose code it is.
    // There, a folder that is excluded also excludes the images in it.
    void mark_images() {
        file_filter folders{.excluded = by_.files.excluded};
        std::erase_if(folders.excluded, [](const std::string& glob) { return !glob.starts_with('/'); });
        for (const image& entry : built_.source->images)
            is_wanted_image_.add(folders.accepts(entry.name) ? 1 : 0);
    }

    void add_stacks(const stack_table& stacks) {
        mark_images();
        // The spot of each frame that is listed, and the one that has the samples which end in it.
        struct frame_spots {
            u32 own = no_key;
            u32 charged = no_key;
            bool is_listed = false; // the frame that `charged` is of
        };
        id_vector<node_id, frame_spots> spots;
        spots.reserve(stacks.nodes.size());
        for (const stack_node& node : stacks.nodes) {
            if (is_listed(node)) {
                const u32 own = spot_of(node.symbol, node.line);
                spots.add({own, own, true});
            } else if (by_.files.any() && node.parent != no<node_id> && spots[node.parent].is_listed) {
                spots.add({no_key, spots[node.parent].charged, true});
            } else {
                spots.add({no_key, spot_of(node.symbol, {}), false});
            }
        }
        for (const stack_sample& sample : stacks.samples) {
            const frame_spots& leaf = spots[sample.stack];
            add(sample.of, sample.app, leaf.charged, sample.value,
                by_.is_inclusive && !leaf.is_listed ? sample.value : cost{});
        }
        if (!by_.is_inclusive)
            return;

        // Frames without a spot share the key after the last.
        const auto spot_count = static_cast<u32>(spots_.keys().size());
        keyed_frames frames = key_frames(stacks.nodes, spot_count + 1, [](const stack_node&) { return 0U; });
        std::ranges::transform(spots, frames.keys.begin(),
                               [&](const frame_spots& frame) { return std::min(frame.own, spot_count); });
        inclusive_costs sums(std::move(frames));
        const auto batch_of = [&](const stack_sample& sample) {
            return pair_key(sample.of, app_of(sample.app));
        };
        sums.add_groups(stacks.samples, batch_of, [&](const stack_sample& member) {
            for (const auto& [spot, sum] : sums.take())
                add(member.of, member.app, spot < spot_count ? spot : no_key, {}, sum);
        });
    }

    void add_up() {
        std::vector<group_cost>& costs = table_.costs;
        const auto key = [](const group_cost& entry) { return pair_key(entry.group, entry.of); };
        // Entries that tie are added up, so their order does not matter.
        parallel_sort(pool_, costs, [&](const group_cost& left, const group_cost& right) {
            return key(left) < key(right);
        });
        size_t kept = 0;
        for (const group_cost& next : costs) {
            if (kept == 0 || key(costs[kept - 1]) != key(next)) {
                costs[kept++] = next;
                continue;
            }
            costs[kept - 1].self += next.self;
            costs[kept - 1].inclusive += next.inclusive;
        }
        costs.resize(kept);
    }

    const report& built_;
    const group_query& by_;
    const group_pairing& pairing_;
    workers pool_;
    id_vector<class_id, class_id> same_class_;
    bool has_apps_, has_images_, has_symbols_, has_files_, has_lines_;
    id_vector<image_id, u8> is_wanted_image_;
    std::vector<known_file> files_;
    hash_map<const std::string_view*, u32> file_of_spelling_;
    std::map<std::string, u32> file_of_identity_;
    numbering<std::tuple<image_id, symbol_id, u32, u32>> spots_; // the last two are a file and a line
    numbering<std::tuple<class_id, image_id, u32>> groups_;      // a task, an app and a spot
    group_table table_;
};

} // namespace

group_table cost_groups(const report& built, const group_query& by, const group_pairing& pairing,
                        workers pool) {
    return grouper(built, by, pairing, pool).run();
}

query grouped_by(query asked, group_query by) {
    using enum report_part;
    const bool needs_stacks = by.is_inclusive || by.files.any();
    const bool filters_symbols = !asked.included_symbols.empty() || !asked.excluded_symbols.empty();
    asked.parts = part_set()
                      .add(symbols, filters_symbols || by.has(group_key::symbol))
                      .add(lines, by.has_files())
                      .add(details, by.has_files() && !needs_stacks)
                      .add(by.has_files() ? places : stacks, needs_stacks);
    asked.arranging.kept = by.kept_axes();
    asked.by = std::move(by);
    return asked;
}

} // namespace opsift
