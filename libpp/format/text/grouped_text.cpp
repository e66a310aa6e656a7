// --by: the costs, and then a column for each key, as wide as its values. Symbols come last, being long.
#include "libpp/format/text/text_formats.h"

#include "libpp/format/common/amount.h"
#include "libpp/format/common/ratio_text.h"
#include "libpp/report/costs.h"
#include "libpp/report/key_text.h"
#include "libpp/report/short_paths.h"
#include "libutil++/width.h"

namespace opsift {
namespace {

constexpr size_t widest_column = 40; // a longer value pushes the rest of its own row only
constexpr size_t groups_a_chunk = 1024;
constexpr std::string_view not_recorded = "(not recorded)";

enum class content { figure, name, symbol };

struct column {
    std::string title;
    std::function<void(text_buffer&, size_t place)> write; // the place is in report::shown
    size_t width = 0;                                      // 0 for that of its values
    std::string_view event = {};                           // if it is the first of that event
    content holds = content::figure;
};

class grouped_table {
public:
    grouped_table(const report& built, const format_options& options, source_lines& sources)
        : built_(built), options_(options) {
        for (const class_id of : built.classes.ids())
            add_costs(of);
        for (const ratio_column& each : ratio_columns(built))
            add_ratio(each);
        const group_query& by = built.grouping->by;
        std::vector<group_key> keys = by.keys;
        std::ranges::stable_partition(keys, [](group_key key) { return key != group_key::symbol; });
        for (const group_key key : keys)
            if (key != group_key::file || !by.has(group_key::line))
                add_key(key);
        if (options.read_source)
            add_text(sources);
        std::ranges::for_each(std::span(columns_).first(columns_.size() - 1),
                              [&](column& each) { measure(each); });
        if (options.display.fits_rows())
            fit_columns();
    }

    void write(output& out) const {
        if (options_.show_header)
            write_headings(out);
        const size_t count = built_.shown.size();
        out.write_chunks(options_.pool, chunk_count(count, groups_a_chunk),
                         [&](size_t chunk, text_buffer& text) {
                             for (size_t place = chunk * groups_a_chunk;
                                  place < std::min(count, (chunk + 1) * groups_a_chunk); ++place)
                                 write_line(text, [&](const column& each) { write_cell(text, each, place); });
                         });
    }

private:
    const row& row_at(size_t place) const { return built_.rows[built_.shown[place]]; }

    void add_cost(class_id of, std::string count_title, std::string share_title,
                  const std::function<cost(size_t)>& cost_at, bool is_own = false) {
        columns_.push_back({std::move(count_title), [=, this](text_buffer& text, size_t place) {
                                write_cost(text, built_.measure_of(of), cost_at(place));
                            }});
        columns_.push_back(
            {std::move(share_title),
             [=, this](text_buffer& text, size_t place) {
                 write_share(text, share(built_.weight(of, cost_at(place)), built_.total_weight(of)) * 100,
                             options_.display, is_own);
             },
             7});
    }

    void add_costs(class_id of) {
        const size_t first = columns_.size();
        const auto self = [this, of](size_t place) { return built_.cost_in(row_at(place).costs, of); };
        const std::string title(cost_title(built_.measure_of(of)));
        add_cost(of, title, "%", self, true);
        if (options_.accumulated) {
            std::vector<cost> sums(built_.shown.size());
            cost sum;
            for (size_t place = 0; place < sums.size(); ++place)
                sums[place] = sum += self(place);
            add_cost(of, "cum. " + title, "cum. %",
                     [sums = std::move(sums)](size_t place) { return sums[place]; });
        }
        if (built_.inclusive)
            add_cost(of, "inclusive", "incl. %", [this, of](size_t place) {
                return built_.cost_in(built_.inclusive_of(row_at(place)), of);
            });
        columns_[first].event = built_.measure_of(of).name;
    }

    void add_ratio(const ratio_column& shown) {
        columns_.push_back({on_one_line(shown.pair->title),
                            [this, shown](text_buffer& text, size_t place) {
                                text << shown.text(built_, built_.ranked_costs(row_at(place)));
                            },
                            shown.width});
    }

    void add_name(std::string title, std::string_view group_values::* name) {
        columns_.push_back({std::move(title), [this, name](text_buffer& text, size_t place) {
                                text.name(built_.keys_of(row_at(place)).*name);
                            }});
    }

    void add_key(group_key key) {
        using enum group_key;
        std::string title(name_of(key));
        const size_t first = columns_.size();
        if (is_path(key)) {
            add_path(key);
        } else if (key == comm || key == symbol) {
            columns_.push_back({title, [this, key](text_buffer& text, size_t place) {
                                    const bool is_missing =
                                        key == comm && built_.keys_of(row_at(place)).comm == no<string_id>;
                                    text.name(is_missing ? not_recorded
                                                         : key_text(built_, row_at(place), key));
                                }});
        } else {
            columns_.push_back({title, [this, key](text_buffer& text, size_t place) {
                                    const i32 id = built_.keys_of(row_at(place)).id(key);
                                    id == all ? text << not_recorded : text << std::to_string(id);
                                }});
        }
        if (key == tid && !built_.grouping->by.has(comm))
            add_name("thread", &group_values::thread_name);
        if (key == tgid)
            add_name("process", &group_values::process_name);
        for (column& each :
             std::span(columns_).subspan(first + (key == tid || key == tgid || key == cpu ? 1 : 0)))
            each.holds = key == symbol ? content::symbol : content::name;
    }

    void add_text(source_lines& sources) {
        std::vector<std::string> texts;
        texts.reserve(built_.shown.size());
        for (size_t place = 0; place < built_.shown.size(); ++place)
            texts.push_back(sources.trimmed(built_.keys_of(row_at(place)).line));
        columns_.push_back({"", [this, texts = std::move(texts)](text_buffer& text, size_t place) {
                                text << options_.display.fit(texts[place],
                                                             options_.display.room_after(text.view()));
                            }});
    }

    // Base names, with as many folders as tell namesakes apart.
    void add_path(group_key key) {
        std::set<std::string_view> paths;
        for (size_t place = 0; place < built_.shown.size(); ++place)
            paths.insert(key_text(built_, row_at(place), key));
        std::map<std::string_view, size_t> needed;
        count_components(paths, needed);
        columns_.push_back(
            {std::string(name_of(key)), [this, key, needed](text_buffer& text, size_t place) {
                 const std::string_view path = key_text(built_, row_at(place), key);
                 if (path.empty()) {
                     text << (built_.grouping->by.files.any() ? "(outside the chosen files)"
                                                              : "(no location information)");
                     return;
                 }
                 text.name(options_.long_filenames ? path : path_ending(path, needed.at(base_name(path))));
                 if (key == group_key::line)
                     (text << ':').decimal(built_.keys_of(row_at(place)).line.line);
             }});
    }

    // Pipes are padded by bytes, but for those of colours.
    size_t size_of(std::string_view cell) const {
        return options_.display.fits_rows() || cell.starts_with('\033') ? width_of(cell) : cell.size();
    }

    void measure(column& each) const {
        text_buffer text;
        const bool is_fixed = each.width != 0;
        const size_t widest = options_.display.fits_rows() ? options_.display.columns : widest_column;
        each.width = std::max(each.width, each.title.size());
        for (size_t place = 0; !is_fixed && place < built_.shown.size(); ++place) {
            each.write(text, place);
            each.width = std::max(each.width, std::min(size_of(text.view()), widest));
            text.clear();
        }
    }

    void fit_columns() {
        std::vector<size_t*> widths;
        size_t used = 0;
        for (column& each : std::span(columns_).first(columns_.size() - 1)) {
            used += 2 + (each.holds == content::figure ? each.width : 0);
            if (each.holds != content::figure)
                widths.push_back(&each.width);
        }
        // Source text, which has no title, matters less than the keys.
        column& last = columns_.back();
        measure(last);
        options_.display.narrow(widths, used,
                                last.title.empty() ? std::min(last.width, options_.display.columns / 4)
                                                   : last.width);
    }

    void write_cell(text_buffer& text, const column& each, size_t place) const {
        const screen& display = options_.display;
        const size_t start = text.size();
        each.write(text, place);
        if (!display.fits_rows() || each.holds == content::figure)
            return;
        const std::string whole(text.view().substr(start));
        text.truncate(start);
        const size_t room = &each == &columns_.back() ? display.room_after(text.view()) : each.width;
        text << (each.holds == content::symbol ? display.fit_symbol(whole, room) : display.fit(whole, room));
    }

    // No line ends in blanks.
    template <class Write>
    void write_line(text_buffer& text, Write fill_cell) const {
        size_t end = text.size();
        for (const column& each : columns_) {
            const size_t start = text.size();
            fill_cell(each);
            end = text.size() > start ? text.size() : end;
            text.fill(2 + each.width - std::min(each.width, size_of(text.view().substr(start))));
        }
        text.truncate(end);
        text << '\n';
    }

    void write_headings(output& out) const {
        text_buffer text;
        write_header(options_, text);
        // An event's name may run over the columns that follow, so each that does not fit starts a new line.
        std::string events;
        size_t position = 0;
        for (const column& each : columns_) {
            if (!each.event.empty() && built_.classes.size() > 1) {
                if (!events.empty() && events.size() >= position)
                    text << std::exchange(events, "") << '\n';
                events.resize(position, ' ');
                events += on_one_line(each.event);
            }
            position += each.width + 2;
        }
        text << events << (events.empty() ? "" : "\n");
        write_line(text, [&](const column& each) { text << each.title; });
        out.write(text.view());
    }

    const report& built_;
    const format_options& options_;
    std::vector<column> columns_;
};

} // namespace

void write_grouped_text(const report& built, const format_options& options, output& out) {
    source_lines sources(options.read_source);
    grouped_table(built, options, sources).write(out);
    for (const std::string& path : sources.quoted())
        out.limit_permissions_to(path);
}

} // namespace opsift
