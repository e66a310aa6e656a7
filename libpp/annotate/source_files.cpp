#include "libpp/annotate/source_files.h"

#include "libpp/annotate/listing.h"
#include "libpp/report/costs.h"
#include "libpp/report/stacks/group_costs.h"
#include "libutil++/error.h"
#include "libutil++/hash.h"

#include <boost/filesystem/path.hpp>

#include <algorithm>
#include <map>
#include <tuple>

namespace opsift {
namespace {

constexpr size_t batch_size = 8192;

// Rows whose symbols have one source.
struct row_batch {
    const symbol_source* source;
    std::vector<const row*> rows;
};

// In the order in which they are stored, which is also that of their symbols and details.
std::vector<row_batch> batch_shown_rows(const report& samples) {
    std::vector<bool> is_shown(samples.rows.size());
    for (const u32 index : samples.shown)
        is_shown[index] = true;
    std::vector<row_batch> batches;
    for (size_t index = 0; index < samples.rows.size(); ++index) {
        if (!is_shown[index])
            continue;
        const symbol_source* source = samples.symbols[samples.rows[index].symbol].source;
        if (batches.empty() || batches.back().source != source || batches.back().rows.size() == batch_size)
            batches.push_back({source});
        batches.back().rows.push_back(&samples.rows[index]);
    }
    return batches;
}

void move_samples(source_file& from, source_file& to) {
    to.lines.insert(to.lines.end(), from.lines.begin(), from.lines.end());
    to.symbols.insert(to.symbols.end(), from.symbols.begin(), from.symbols.end());
    to.mentions.insert(to.mentions.end(), from.mentions.begin(), from.mentions.end());
    // Both may be on one stack, so a file's inclusive cost is no sum.
    std::ranges::copy_if(from.total, std::back_inserter(to.total), [&](const class_cost& entry) {
        return std::ranges::count(to.total, entry.of, &class_cost::of) == 0;
    });
    from.lines = {};
    from.symbols = {};
}

class file_table {
public:
    explicit file_table(std::vector<source_file>& files) : files_(files) {}

    // Null for an unknown place. Valid until the next call.
    source_file* find(source_line place) {
        if (place.file == nullptr)
            return nullptr;
        if (place.file != last_name_) {
            // Each compilation unit has its own copy of a name, and so here its own file.
            const auto [known, is_new] = by_name_.try_emplace(place.file, files_.size());
            if (is_new)
                files_.push_back({*place.file});
            last_name_ = place.file;
            last_file_ = known->second;
        }
        return &files_[last_file_];
    }

    void add_costs(source_line place, cost_list costs) {
        source_file* file = find(place);
        if (file == nullptr)
            return;
        for (const class_cost& entry : costs) {
            // Neighbouring addresses mostly share a line.
            if (!file->lines.empty() && file->lines.back().line == place.line &&
                file->lines.back().of == entry.of)
                file->lines.back().value += entry.value;
            else
                file->lines.push_back({place.line, entry.of, entry.value});
        }
    }

private:
    std::vector<source_file>& files_;
    hash_map<const std::string_view*, size_t> by_name_;
    const std::string_view* last_name_ = nullptr;
    size_t last_file_ = 0;
};

// For each row its symbol's first address and then those of its details, in the order in which they are
// added.
std::vector<u64> addresses_of(const report& samples, std::span<const row* const> rows) {
    std::vector<u64> addresses;
    for (const row* entry : rows) {
        addresses.push_back(samples.symbols[entry->symbol].address);
        for (const detail& place : samples.details_of(*entry))
            addresses.push_back(place.address);
    }
    return addresses;
}

// `inlined` is empty, or follows addresses_of().
void add_rows(const report& samples, std::span<const row* const> rows,
              const std::vector<std::vector<inlined_call>>& inlined, file_table files) {
    size_t next = 0;
    const auto charged = [&](source_line own) {
        const size_t at = next++;
        return inlined.empty() || inlined[at].empty() || !inlined[at].front().call_site.file
                   ? own
                   : inlined[at].front().call_site;
    };
    for (const row* entry : rows) {
        const symbol& named = samples.symbols[entry->symbol];
        const source_line start = charged(named.start);
        if (named.kind == symbol_kind::named && start.file != nullptr)
            files.find(start)->symbols.push_back({start.line, entry});
        for (const detail& place : samples.details_of(*entry))
            files.add_costs(charged(place.line), samples[place.costs]);
    }
}

// The inclusive columns: of each line, and in `total` of each file.
std::vector<source_file> find_inclusive_costs(const report& samples, workers pool) {
    group_pairing shown{.same_symbol =
                            id_vector<symbol_id, symbol_id>(samples.symbols.size(), no<symbol_id>)};
    for (const u32 index : samples.shown)
        shown.same_symbol[samples.rows[index].symbol] = samples.rows[index].symbol;
    std::vector<source_file> parts;
    file_table files(parts);
    for (const group_key key : {group_key::line, group_key::file}) {
        const group_table table = cost_groups(samples, {.keys = {key}, .is_inclusive = true}, shown, pool);
        for (const group_cost& entry : table.costs) {
            const source_line& place = table.groups[entry.group].line;
            const class_cost added{entry.inclusive, inclusive_column(samples, entry.of)};
            if (key == group_key::line)
                files.add_costs(place, {&added, 1});
            else if (source_file* file = files.find(place))
                file->total.push_back(added);
        }
    }
    return parts;
}

// Sorts and adds up what was appended to a file.
void settle(const report& samples, source_file& file) {
    const auto key_of = [](const line_cost& entry) { return pair_key(entry.line, entry.of); };
    if (!std::ranges::is_sorted(file.lines, {}, key_of))
        std::ranges::sort(file.lines, {}, key_of);
    size_t kept = 0;
    const auto is_self = [&](const auto& entry) { return index_of(entry.of) < samples.classes.size(); };
    std::erase_if(file.total, is_self);
    std::ranges::sort(file.total, {}, &class_cost::of);
    for (const line_cost& entry : file.lines) {
        if (const class_cost added{entry.value, entry.of}; is_self(added))
            add_costs(file.total, {&added, 1});
        if (kept > 0 && file.lines[kept - 1].line == entry.line && file.lines[kept - 1].of == entry.of)
            file.lines[kept - 1].value += entry.value;
        else
            file.lines[kept++] = entry;
    }
    file.lines.resize(kept);

    const auto place_of = [&](const symbol_start& start) {
        const symbol& named = samples.symbols[start.entry->symbol];
        return std::tie(samples.found_paths[start.entry->image], named.address, named.raw_name,
                        samples.image_of(start.entry->image).build_id);
    };
    std::ranges::sort(file.symbols, [&](const symbol_start& left, const symbol_start& right) {
        return left.line != right.line ? left.line < right.line : place_of(left) < place_of(right);
    });

    for (const auto& [value, column] : file.total) {
        const class_id of = class_of_column(samples, column);
        file.best_share =
            std::max(file.best_share, share(samples.weight(of, value), samples.total_weight(of)));
    }
}

} // namespace

std::vector<source_file> group_by_source(const report& samples, bool charges_caller, workers pool) {
    const std::vector<row_batch> batches = batch_shown_rows(samples);
    if (charges_caller && !batches.empty() && std::ranges::none_of(batches, &row_batch::source))
        fail("--charge-caller needs the binaries' debug information, but this profile brings its own names");

    std::vector<std::vector<source_file>> parts(batches.size());
    // The search for inlined calls is itself a parallel pass.
    parallel_for(charges_caller ? workers{1} : pool, batches.size(), [&](size_t at) {
        const auto& [source, rows] = batches[at];
        add_rows(samples, rows,
                 charges_caller && source ? source->find_inlined(addresses_of(samples, rows), pool)
                                          : std::vector<std::vector<inlined_call>>(),
                 file_table(parts[at]));
    });
    if (samples.inclusive)
        parts.push_back(find_inclusive_costs(samples, pool));

    // For inclusive costs, "src/../a.h" and "a.h" are one file. Else they are two, only to match OProfile.
    const auto identity = [&](std::string name) {
        return samples.inclusive ? boost::filesystem::path(name).lexically_normal().string() : name;
    };
    std::vector<std::vector<source_file*>> namesakes;
    text_map<std::string, size_t> by_name;
    for (std::vector<source_file>& batch : parts)
        for (source_file& part : batch) {
            const auto [known, is_new] =
                by_name.try_emplace(identity(std::string(part.name)), namesakes.size());
            (is_new ? namesakes.emplace_back() : namesakes[known->second]).push_back(&part);
        }
    std::vector<source_file> files(namesakes.size());
    parallel_for(pool, files.size(), [&](size_t at) {
        files[at] = std::move(*namesakes[at].front());
        for (source_file* part : std::span(namesakes[at]).subspan(1))
            move_samples(*part, files[at]);
        settle(samples, files[at]);
    });
    std::erase_if(files, [](const source_file& file) { return file.lines.empty(); });
    std::ranges::sort(files, {},
                      [](const source_file& file) { return std::pair(-file.best_share, file.name); });
    return files;
}

void merge_same_paths(const report& samples, std::vector<source_file>& files) {
    std::map<std::string_view, source_file*> first;
    for (source_file& file : files) {
        const auto [found, is_new] = first.try_emplace(file.path, &file);
        if (is_new)
            continue;
        move_samples(file, *found->second);
        settle(samples, *found->second);
    }
    std::erase_if(files, [](const source_file& file) { return file.lines.empty(); });
}

bool has_line_information(const report& samples) {
    return std::ranges::any_of(samples.symbols, [](const symbol& named) {
        return named.source ? named.source->has_lines() : named.start.file != nullptr;
    });
}

} // namespace opsift
