#include "libpp/annotate/source_files.h"

#include "libpp/annotate/listing.h"
#include "libpp/report/costs.h"
#include "libutil++/error.h"
#include "libutil++/hash.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace opsift {
namespace {

class file_table {
public:
    // Null for an unknown place. Valid until the next call.
    source_file* find(source_line place) {
        if (place.file == nullptr)
            return nullptr;
        // Images and compilation units each have their own copy of a name.
        const auto [copy, is_new_copy] = by_copy_.try_emplace(place.file);
        if (is_new_copy) {
            const auto [named, is_new] = by_name_.try_emplace(*place.file, files_.size());
            if (is_new)
                files_.push_back({*place.file});
            copy->second = named->second;
        }
        return &files_[copy->second];
    }

    void add_start(source_line place, const row& entry) {
        if (source_file* file = find(place))
            file->symbols.push_back({place.line, &entry});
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

    std::vector<source_file> take() && { return std::move(files_); }

private:
    std::vector<source_file> files_;
    hash_map<const std::string_view*, size_t> by_copy_;
    text_map<std::string_view, size_t> by_name_;
};

// For each row its symbol's first address and then those of its details, in the order in which they are
// added.
std::vector<u64> addresses_of(const report& samples, std::span<const row* const> rows) {
    std::vector<u64> addresses;
    for (const row* entry : rows) {
        addresses.push_back(samples.symbols[entry->symbol].address);
        for (const detail& place : samples[entry->details])
            addresses.push_back(place.address);
    }
    return addresses;
}

// `inlined` is empty, or follows addresses_of().
void add_rows(const report& samples, std::span<const row* const> rows,
              const std::vector<std::vector<inlined_call>>& inlined, file_table& files) {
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
        if (named.kind == symbol_kind::named)
            files.add_start(start, *entry);
        for (const detail& place : samples[entry->details])
            files.add_costs(charged(place.line), samples[place.costs]);
    }
}

// Sorts and adds up what was appended to a file.
void settle(const report& samples, source_file& file) {
    std::ranges::sort(file.lines, {},
                      [](const line_cost& entry) { return u64{entry.line} << 32 | index_of(entry.of); });
    size_t kept = 0;
    file.total.clear();
    for (const line_cost& entry : file.lines) {
        const class_cost added{entry.value, entry.of};
        add_costs(file.total, {&added, 1});
        if (kept > 0 && file.lines[kept - 1].line == entry.line && file.lines[kept - 1].of == entry.of)
            file.lines[kept - 1].value += entry.value;
        else
            file.lines[kept++] = entry;
    }
    file.lines.resize(kept);

    const auto place_of = [&](const symbol_start& start) {
        const symbol& named = samples.symbols[start.entry->symbol];
        return std::tie(start.line, samples.found_paths[start.entry->image], named.address, named.raw_name,
                        samples.image_of(start.entry->image).build_id);
    };
    std::ranges::sort(file.symbols, {}, place_of);

    for (const class_cost& entry : file.total)
        file.best_share =
            std::max(file.best_share,
                     share(samples.weight(entry), samples.weight(entry.of, samples.totals[entry.of])));
}

} // namespace

std::vector<source_file> group_by_source(const report& samples, bool charges_caller, workers pool) {
    std::map<const symbol_source*, std::vector<const row*>> by_source;
    for (const u32 index : samples.shown)
        by_source[samples.symbols[samples.rows[index].symbol].source].push_back(&samples.rows[index]);
    if (charges_caller && by_source.size() == 1 && by_source.contains(nullptr))
        fail("--charge-caller needs the binaries' debug information, but this profile brings its own names");

    file_table table;
    for (const auto& [source, rows] : by_source)
        add_rows(samples, rows,
                 charges_caller && source ? source->find_inlined(addresses_of(samples, rows), pool)
                                          : std::vector<std::vector<inlined_call>>(),
                 table);

    std::vector<source_file> files = std::move(table).take();
    std::erase_if(files, [](const source_file& file) { return file.lines.empty(); });
    parallel_for(pool, files.size(), [&](size_t at) { settle(samples, files[at]); });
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
        source_file& kept = *found->second;
        kept.lines.insert(kept.lines.end(), file.lines.begin(), file.lines.end());
        kept.symbols.insert(kept.symbols.end(), file.symbols.begin(), file.symbols.end());
        settle(samples, kept);
        file.lines.clear();
    }
    std::erase_if(files, [](const source_file& file) { return file.lines.empty(); });
}

bool has_line_information(const report& samples) {
    return std::ranges::any_of(samples.symbols, [](const symbol& named) {
        return named.source ? named.source->has_lines() : named.start.file != nullptr;
    });
}

} // namespace opsift
