#include "libpp/format/overview/overview_formats.h"
#include "libpp/format/overview/overview_words.h"
#include "libutil++/formatting.h"
#include "libutil++/width.h"

namespace opsift {
namespace {

// The screen of a pipe or a file. The last two of its 30 rows are for the command and the next prompt.
constexpr size_t usual_columns = 100;
constexpr size_t most_rows = 28;
constexpr size_t share_width = 8;

class page {
public:
    page(const overview& made, const screen& display, size_t columns, allowance allowed)
        : made_(made), display_(display), columns_(columns), allowed_(allowed),
          quote_([allowed](std::string_view name) { return clipped(name, allowed.name_bytes); }) {}

    std::string render() && {
        add(display_.paint(fit(describe_inputs(made_, quote_), columns_), tone::strong));
        for (const std::string& sentence : describe_samples(made_, quote_))
            add_prose(sentence + '.');
        add_trust();
        add_waits();
        for (const top_list& list : made_.lists)
            if (list.kind <= list_kind::threads)
                add_tasks(list);
        add_functions();
        if (const top_list* paths = made_.list(list_kind::paths))
            add_paths(*paths);
        if (const top_list* lines = made_.list(list_kind::lines))
            add_lines(*lines);
        add_commands();
        return std::move(text_);
    }

private:
    void add(std::string_view line) { (text_ += line) += '\n'; }

    // What does not fit a row goes on, indented, in the next.
    void add_prose(std::string_view text) {
        constexpr std::string_view indent = "    ";
        const std::string wrapped = display_.wrap(text);
        const size_t end = wrapped.find('\n');
        add(text.substr(0, end));
        if (end == std::string::npos)
            return;
        const std::string rest = screen{columns_ - indent.size()}.wrap(text.substr(end + 1));
        for (const std::string_view line : split(rest, '\n'))
            add(std::string(indent).append(line));
    }

    // Where rows are scarce, the lists get those that would be blank.
    void add_heading(std::string_view title) {
        text_ += allowed_.rows > 3 ? "\n" : "";
        add(display_.paint(title, tone::strong));
    }

    static std::string fit(std::string_view text, size_t room) { return cut_middle(text, room); }
    static std::string padded(const std::string& text, size_t room) {
        return text + std::string(room - std::min(room, width_of(text)), ' ');
    }

    std::string share_of(const top_entry& entry) const {
        return display_.paint_share(fmt::format("{:5.1f}%", entry.percent), entry.percent) + "  ";
    }

    // Paths and lines say less with each row than functions do.
    std::span<const top_entry> few_of(const top_list& list) const {
        return first_of(list.entries, allowed_.rows > 3 ? allowed_.rows - 1 : allowed_.rows);
    }

    void add_trust() {
        for (const doubt& found : made_.judged.doubts) {
            add_prose(display_.paint("Doubt:", tone::doubtful) + ' ' + found.finding + '.');
            for (const std::string& sentence : describe_remedies(found, allowed_.rows > 2 ? 2 : 1, quote_))
                add_prose("  Remedy: " + sentence);
        }
        if (const std::string checks = describe_checks(made_); !checks.empty())
            add_prose(fmt::format(
                "{} {}.",
                made_.judged.doubts.empty() ? display_.paint("No doubts:", tone::good) : "Also:", checks));
    }

    void add_waits() {
        const top_list* waits = made_.list(list_kind::waits);
        if (waits) {
            add_heading(fit(title_of(made_, *waits), columns_));
            for (const top_entry& wait : first_of(waits->entries, std::min<size_t>(allowed_.rows + 1, 4)))
                add(share_of(wait) + fit(wait_label(made_, wait, quote_), columns_ - share_width));
        }
        if (made_.to_record) {
            add_prose(describe_recipe(made_));
            add(fmt::format("  {}", recipe_for(*made_.to_record)));
        }
        text_ += waits && allowed_.rows > 3 ? "\n" : "";
    }

    void add_tasks(const top_list& list) {
        std::string line = display_.paint(title_of(made_, list) + ':', tone::strong);
        for (const top_entry& task : list.entries) {
            const bool is_first = &task == list.entries.data();
            const std::string next = fmt::format("{} {:.1f}% {}", is_first ? "" : ",", task.percent,
                                                 fit(task_label(task, quote_), columns_ / 2));
            if (!is_first && width_of(line + next) > columns_)
                break;
            line += next;
        }
        add(line);
    }

    std::string function_cell(const top_list* list, size_t index, size_t room) const {
        if (list == nullptr || index >= list->entries.size())
            return "";
        const top_entry& entry = list->entries[index];
        return share_of(entry) +
               fit(quote_(function_label(made_, entry.functions.front())), room - share_width);
    }

    // Side by side.
    void add_functions() {
        const top_list* self = made_.list(list_kind::self);
        const top_list* inclusive = made_.list(list_kind::inclusive);
        if (self == nullptr)
            return;
        const size_t left = inclusive ? columns_ / 2 : columns_;
        add_heading(inclusive ? padded(title_of(made_, *self), left) + title_of(made_, *inclusive)
                              : title_of(made_, *self));
        for (size_t index = 0; index < allowed_.rows; ++index) {
            const std::string first = function_cell(self, index, left - 1);
            const std::string second = function_cell(inclusive, index, columns_ - left);
            if (!first.empty() || !second.empty())
                add(second.empty() ? first : padded(first, left) + second);
        }
    }

    void add_paths(const top_list& list) {
        const size_t room = columns_ - share_width;
        add_heading(title_of(made_, list));
        for (const top_entry& path : few_of(list))
            add(share_of(path) +
                fit(path_label(
                        made_, path, [&](std::string_view name) { return fit(quote_(name), room / 2 - 6); },
                        [&](std::string_view text) { return width_of(text) <= room; }),
                    room));
    }

    void add_lines(const top_list& list) {
        add_heading(title_of(made_, list));
        size_t place_width = 0;
        for (const top_entry& line : few_of(list))
            place_width = std::max(place_width, std::min(width_of(quote_(line_label(line))), columns_ / 3));
        for (const top_entry& line : few_of(list))
            add(share_of(line) + padded(fit(quote_(line_label(line)), place_width), place_width + 2) +
                fit(line.text ? quote_(trim(*line.text))
                              : "in " + quote_(function_label(made_, line.functions.front())),
                    columns_ - share_width - place_width - 2));
    }

    // A command is never cut. Its purpose is left out where the line is full.
    void add_commands() {
        add_heading("Next");
        size_t widest = 0;
        for (const next_command& next : made_.next)
            widest = std::max(widest, width_of(next.command));
        const bool has_room = std::ranges::all_of(made_.next, [&](const next_command& next) {
            return widest + next.purpose.size() + 6 <= columns_;
        });
        for (const next_command& next : made_.next)
            add("  " + (has_room ? padded(next.command, widest) + "  # " + next.purpose : next.command));
    }

    const overview& made_;
    const screen& display_;
    size_t columns_;
    allowance allowed_;
    quoter quote_;
    std::string text_;
};

} // namespace

void write_text_overview(const overview& made, const format_options& options, output& out) {
    const screen& display = options.display;
    const size_t columns =
        display.columns == 0 ? usual_columns : std::clamp<size_t>(display.columns, 48, 160);
    out.write(render_within_limits(
        [&](allowance allowed) { return page(made, display, columns, allowed).render(); },
        [&](std::string_view text) {
            size_t rows = 0;
            while (!text.empty())
                rows += std::max<size_t>(1, chunk_count(width_of(take_until(text, '\n')), columns));
            return rows <= most_rows;
        }));
}

} // namespace opsift
