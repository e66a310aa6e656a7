// Lines are long and mostly alike, so they are sorted as strings of tokens, a token being the rank of a name
// with what follows it: ';' in a caller, and a space and a digit in the innermost frame.
#include "libpp/format/stacks/stack_formats.h"

#include "libpp/format/common/amount.h"
#include "libutil++/byte_cursor.h"
#include "libutil++/key_sort.h"
#include "libutil++/string_pool.h"

#include <atomic>

namespace opsift {
namespace {

// A profile holds a name once, and a line may repeat it for every frame. No longer line can be read back.
constexpr u64 longest_line = u64{256} << 20;
constexpr std::string_view leaf_ending = " 0";

void require_one_event(const report& built) {
    std::vector<std::string> events;
    for (const measure& counted : built.measures)
        events.push_back(counted.name);
    if (events.size() > 1)
        fail("folded stacks hold one event, and this profile has {}: {}\nChoose one with event:NAME.",
             events.size(), join(events, ", "));
}

// Tokens are stored big-endian, so that strings of them compare as bytes.
u32 big_endian(u32 value) {
    return std::endian::native == std::endian::big ? value : swap_bytes(value);
}

class token_table {
public:
    token_table(const report& built, workers pool) : symbol_count_(built.symbols.size()) {
        std::vector<std::string_view> texts(2 * symbol_count_ + built.source->images.size());
        std::vector<bool> is_leaf(symbol_count_);
        for (const stack_sample& entry : built.stacks->samples)
            is_leaf[index_of(built.stacks->nodes[entry.stack].symbol)] = true;
        const auto keep = [&](std::string name, size_t index, string_pool& bytes) {
            std::ranges::replace(name, ';', ':');
            blot_out_controls(name);
            if (is_numbered(name))
                has_numbered_names_ = true;
            if (index < symbol_count_ && is_leaf[index])
                texts[symbol_count_ + index] = bytes.keep(name + std::string(leaf_ending));
            texts[index] = bytes.keep(name += ';');
        };
        constexpr size_t names_a_task = 2048;
        bytes_.resize(chunk_count(symbol_count_, names_a_task) + 1);
        parallel_ranges(pool, symbol_count_, names_a_task, [&](size_t begin, size_t end) {
            for (size_t at = begin; at < end; ++at)
                keep(frame_name(built, static_cast<symbol_id>(at)), at, bytes_[begin / names_a_task]);
        });
        for (const image_id id : built.source->images.ids())
            keep(std::string(program_name(built.image_of(id).name)), 2 * symbol_count_ + index_of(id),
                 bytes_.back());

        tokens_ = rank_texts(pool, texts.size(), [&](u32 index) { return texts[index]; });
        texts_.resize(texts.size());
        for (size_t index = 0; index < texts.size(); ++index) {
            texts_[tokens_[index]] = texts[index];
            tokens_[index] = big_endian(tokens_[index]);
            longest_text_ = std::max(longest_text_, texts[index].size());
        }
    }

    u32 of_caller(symbol_id id) const { return tokens_[index_of(id)]; }
    u32 of_leaf(symbol_id id) const { return tokens_[symbol_count_ + index_of(id)]; }
    u32 of_app(image_id id) const { return tokens_[2 * symbol_count_ + index_of(id)]; }
    const std::string_view& text(u32 token) const { return texts_[big_endian(token)]; }
    size_t longest_text() const { return longest_text_; }

    // Whether "Worker 2;..." may have to be placed among the counts of "Worker", which tokens cannot do.
    bool has_numbered_names() const { return has_numbered_names_; }

private:
    static bool is_numbered(std::string_view name) {
        for (size_t at = name.find(' '); at != std::string_view::npos && at + 1 < name.size();
             at = name.find(' ', at + 1))
            if (name[at + 1] >= '0' && name[at + 1] <= '9')
                return true;
        return false;
    }

    size_t symbol_count_;
    size_t longest_text_ = 0;
    std::vector<string_pool> bytes_;
    std::vector<u32> tokens_;
    std::vector<std::string_view> texts_;
    std::atomic<bool> has_numbered_names_ = false;
};

struct line {
    std::span<const u32> tokens;
    u64 count = 0;

    std::string_view bytes() const {
        return {reinterpret_cast<const char*>(tokens.data()), tokens.size_bytes()};
    }
};

// A line for each of the report's samples. `storage` gets their tokens.
std::vector<line> spell_lines(const report& built, const token_table& table, workers pool,
                              std::vector<std::vector<u32>>& storage) {
    constexpr size_t lines_a_task = 1024;
    id_vector<node_id, u32> depths;
    depths.reserve(built.stacks->nodes.size());
    for (const stack_node& node : built.stacks->nodes)
        depths.add(node.parent == no<node_id> ? 1 : depths[node.parent] + 1);
    const auto length_of = [&](const stack_sample& entry) {
        return depths[entry.stack] + (built.image_of(entry.app).name == unknown_image ? 0 : 1);
    };

    std::vector<line> lines(built.stacks->samples.size());
    storage.resize(chunk_count(lines.size(), lines_a_task));
    parallel_ranges(pool, lines.size(), lines_a_task, [&](size_t begin, size_t end) {
        size_t total = 0;
        for (size_t at = begin; at < end; ++at)
            total += length_of(built.stacks->samples[at]);
        std::vector<u32>& tokens = storage[begin / lines_a_task];
        tokens.resize(total);
        for (size_t at = begin; at < end; ++at) {
            const stack_sample& entry = built.stacks->samples[at];
            const size_t length = length_of(entry);
            const std::span<u32> own = std::span(tokens).subspan(total -= length, length);
            own.front() = table.of_app(entry.app);
            own.back() = table.of_leaf(built.stacks->nodes[entry.stack].symbol);
            size_t next = length - 1;
            for (node_id id = built.stacks->nodes[entry.stack].parent; id != no<node_id>;
                 id = built.stacks->nodes[id].parent)
                own[--next] = table.of_caller(built.stacks->nodes[id].symbol);
            lines[at] = {own, built.weight(entry.of, entry.value)};
        }
    });
    return lines;
}

std::vector<line> sort_and_add_up(const std::vector<line>& lines, workers pool) {
    const sort_key by_tokens{.text = [&](u32 index) { return lines[index].bytes(); }};
    std::vector<line> sorted;
    sorted.reserve(lines.size());
    for (const u32 index : sort_by_keys(pool, lines.size(), {by_tokens})) {
        if (!sorted.empty() && sorted.back().bytes() == lines[index].bytes())
            sorted.back().count += lines[index].count;
        else if (lines[index].count != 0)
            sorted.push_back(lines[index]);
    }
    return sorted;
}

void write_line(text_buffer& text, const token_table& table, const line& entry, u8 decimals) {
    for (const u32 token : entry.tokens)
        text << table.text(token);
    text.truncate(text.size() - 1);
    write_amount(text, entry.count, decimals);
}

// How many lines a thread may hold at once. Throws if one is too long.
size_t lines_at_once(const std::vector<line>& lines, const token_table& table) {
    constexpr u64 usual = 256;
    u64 longest = 1;
    for (const line& entry : lines) {
        if (u64{entry.tokens.size()} * table.longest_text() <= longest_line / usual)
            continue;
        u64 size = 0;
        for (const u32 token : entry.tokens)
            size += table.text(token).size();
        longest = std::max(longest, size);
    }
    if (longest > longest_line)
        fail("a folded stack would be longer than the limit of {} MiB", longest_line >> 20);
    return static_cast<size_t>(std::min(usual, longest_line / longest));
}

// Lines that are nearly in order are put in order.
void settle(std::vector<line>& lines, const token_table& table, u8 decimals, workers pool) {
    const auto is_before = [&](const line& left, const line& right) {
        if (left.tokens.data() == right.tokens.data())
            return false;
        const auto common =
            static_cast<size_t>(std::ranges::mismatch(left.tokens, right.tokens).in1 - left.tokens.begin());
        const std::string_view one = table.text(left.tokens[common]);
        const std::string_view other = table.text(right.tokens[common]);
        const size_t before_count = std::min(one.size(), other.size()) - 1;
        if (const int order = one.compare(0, before_count, other, 0, before_count); order != 0)
            return order < 0;
        const auto rest_of = [&](const line& entry) {
            std::string rest(table.text(entry.tokens[common]));
            if (common + 1 == entry.tokens.size())
                rest.replace(rest.size() - 1, 1, amount_string(entry.count, decimals));
            return rest;
        };
        return rest_of(left) < rest_of(right);
    };
    std::atomic<bool> is_sorted = true;
    parallel_ranges(pool, lines.size(), 2048, [&](size_t begin, size_t end) {
        if (!std::is_sorted(lines.data() + begin - (begin > 0 ? 1 : 0), lines.data() + end, is_before))
            is_sorted = false;
    });
    if (!is_sorted)
        std::ranges::stable_sort(lines, is_before);
}

} // namespace

void write_folded(const report& built, const format_options& options, output& out) {
    require_one_event(built);
    const u8 decimals = built.measures.empty() ? 0 : built.measures.begin()->counted.decimals;
    const token_table table(built, options.pool);
    std::vector<std::vector<u32>> storage;
    std::vector<line> lines = sort_and_add_up(spell_lines(built, table, options.pool, storage), options.pool);
    if (table.has_numbered_names())
        settle(lines, table, decimals, options.pool);
    const size_t lines_a_chunk = lines_at_once(lines, table);
    out.write_chunks(options.pool, chunk_count(lines.size(), lines_a_chunk),
                     [&](size_t chunk, text_buffer& text) {
                         const size_t end = std::min(lines.size(), (chunk + 1) * lines_a_chunk);
                         for (size_t at = chunk * lines_a_chunk; at < end; ++at) {
                             if (at + 2 < end)
                                 __builtin_prefetch(lines[at + 2].tokens.data());
                             write_line(text, table, lines[at], decimals);
                             text << '\n';
                         }
                     });
}

} // namespace opsift
