#include "libpp/format/time/time_formats.h"

#include "libpp/format/common/csv_cell.h"
#include "libpp/format/common/json_writer.h"
#include "libpp/format/time/aligned_rows.h"
#include "libpp/report/time/threads.h"
#include "libutil++/formatting.h"

namespace opsift {
namespace {

struct figure {
    std::string_view key;
    std::string_view title;
    u64 thread_times::* field;

    std::optional<u64> of(const thread_row& entry) const {
        return entry.has_states || field == &thread_times::running ? std::optional(entry.times.*field)
                                                                   : std::nullopt;
    }
};

constexpr figure figures[] = {{"running_ns", "running", &thread_times::running},
                              {"runnable_ns", "runnable", &thread_times::runnable},
                              {"blocked_ns", "blocked", &thread_times::blocked},
                              {"unknown_ns", "unknown", &thread_times::unknown},
                              {"waits", "waits", &thread_times::waits}};

class thread_table {
public:
    explicit thread_table(const thread_list& list) : list_(list) {
        const auto has_any = [&](auto holds) {
            return std::ranges::any_of(list.rows, holds) ||
                   (list.below_threshold.threads != 0 && holds(list.below_threshold));
        };
        for (const figure& each : figures)
            if (has_any([&](const thread_row& entry) {
                    return each.of(entry) && (each.field != &thread_times::unknown || *each.of(entry) != 0);
                }))
                shown_.push_back(&each);
        is_merged_ =
            std::ranges::any_of(list.rows, [](const thread_row& entry) { return entry.threads > 1; });
    }

    std::vector<std::string> titles() const {
        std::vector<std::string> cells;
        cells.reserve(shown_.size());
        for (const figure* each : shown_)
            cells.push_back(fmt::format("{}{}", each->title, each->key.ends_with("_ns") ? " ms" : ""));
        cells.insert(cells.end(), {"tgid", is_merged_ ? "threads" : "tid", "name"});
        return cells;
    }

    std::vector<std::string> cells_of(const thread_row& entry) const {
        std::vector<std::string> cells;
        for (const figure* each : shown_) {
            const std::optional<u64> value = each->of(entry);
            cells.push_back(!value                       ? "-"
                            : each->key.ends_with("_ns") ? milliseconds(*value)
                                                         : std::to_string(*value));
        }
        if (&entry == &list_.below_threshold) {
            cells.insert(cells.end(), {"", "",
                                       fmt::format("({} thread{} below the threshold)", entry.threads,
                                                   entry.threads == 1 ? "" : "s")});
            return cells;
        }
        const std::string input = list_.inputs.size() > 1 ? " in " + list_.inputs[index_of(entry.input)] : "";
        cells.insert(cells.end(), {id_text(entry.times.tgid),
                                   is_merged_ ? std::to_string(entry.threads) : id_text(entry.times.tid),
                                   entry.times.name + input});
        return cells;
    }

private:
    const thread_list& list_;
    std::vector<const figure*> shown_;
    bool is_merged_ = false;
};

} // namespace

void write_threads_text(const thread_list& list, const format_options& options, output& out) {
    const thread_table table(list);
    std::vector<std::vector<std::string>> rows;
    if (options.show_header)
        rows.push_back(table.titles());
    for (const thread_row& entry : list.rows)
        rows.push_back(table.cells_of(entry));
    if (list.below_threshold.threads != 0)
        rows.push_back(table.cells_of(list.below_threshold));
    text_buffer text;
    write_aligned(text, rows, [&](size_t at) {
        text << options.display.fit(rows[at].back(), options.display.room_after(text.view()));
    });
    if (options.show_header && list.duration_ns != 0)
        text << fmt::format("{:.2f} threads were running on average, over {} ms.\n", list.mean_running,
                            milliseconds(list.duration_ns));
    out.write(text.view());
}

void write_threads_csv(const thread_list& list, const format_options& options, output& out) {
    text_buffer text;
    text << "tgid,tid,comm";
    for (const figure& each : figures)
        text << ',' << each.key;
    text << ",threads,input";
    for (const auto& label : options.labels)
        write_csv_text(text << ',', label.first);
    text << '\n';
    for (const thread_row& entry : list.rows) {
        write_csv_text(text << id_text(entry.times.tgid) << ',' << id_text(entry.times.tid) << ',',
                       entry.times.name);
        for (const figure& each : figures)
            text << ',' << (each.of(entry) ? std::to_string(*each.of(entry)) : "");
        (text << ',').decimal(entry.threads);
        write_csv_text(text << ',', list.inputs[index_of(entry.input)]);
        for (const auto& label : options.labels)
            write_csv_text(text << ',', label.second);
        text << '\n';
    }
    out.write(text.view());
}

void write_threads_json(const thread_list& list, const format_options& options, output& out) {
    text_buffer text;
    json_writer json(text);
    const auto if_timed = [&](auto value) {
        return list.duration_ns != 0 ? std::optional(value) : std::nullopt;
    };
    json.object([&] {
        json.key("version").value(1);
        json.key("duration_ns").value(if_timed(list.duration_ns));
        json.key("mean_running").value(if_timed(list.mean_running));
        json.key("rows").objects(list.rows, [&](const thread_row& entry) {
            for (const auto& [key, id] : {std::pair("tgid", entry.times.tgid), {"tid", entry.times.tid}})
                id == all ? json.key(key).value("all") : json.key(key).value(id);
            json.key("comm").value(entry.times.name);
            for (const figure& each : figures)
                json.key(each.key).value(each.of(entry));
            json.key("threads").value(entry.threads);
            json.key("input").value(list.inputs[index_of(entry.input)]);
            for (const auto& [key, value] : options.labels)
                json.key(key).value(value);
        });
    });
    out.write((text << '\n').view());
}

} // namespace opsift
