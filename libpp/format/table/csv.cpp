#include "libpp/format/table/table_formats.h"

#include "libpp/compare/difference.h"
#include "libpp/format/common/amount.h"
#include "libpp/format/common/csv_cell.h"
#include "libpp/format/table/function_records.h"
#include "libutil++/formatting.h"

namespace opsift {
namespace {

constexpr size_t lines_a_chunk = 512;

class csv_table {
public:
    csv_table(const report& built, const format_options& options)
        : built_(built), options_(options), has_comms_(options.separates_comms) {
        for (const class_id of : built.classes.ids()) {
            const profile_class& column = built.classes[of];
            text_buffer text;
            write_csv_text(text, column.event);
            text << ',' << (column.count ? std::to_string(*column.count) : "") << ',';
            text << (column.unit_mask                         ? std::to_string(*column.unit_mask)
                     : built.measure_of(of).counted.unit_mask ? "all"
                                                              : "")
                 << ',';
            if (!built.grouping)
                write_task(text, task_of(column));
            class_cells_.add(std::string(text.view()));
        }
    }

    void write_header(output& out, std::string_view extra_columns) const {
        text_buffer text;
        text << "event,count,unitmask,tgid,tid,cpu,input,app,image,symbol,vma,file,line,samples,period,build_"
                "id";
        text << (built_.inclusive ? ",inclusive_samples,inclusive_period" : "") << extra_columns;
        for (const ratio& each : built_.ratios)
            for (const std::string_view ending : ratio_endings)
                write_csv_text(text << ',', each.name + std::string(ending));
        for (const auto& label : options_.labels)
            write_csv_text(text << ',', label.first);
        text << (has_comms_ ? ",comm" : "") << (built_.source->windows.empty() ? "\n" : ",from,to\n");
        out.write(text.view());
    }

    void write(text_buffer& text, const record& entry) const {
        const image& sampled = image_or_none(built_, entry.owner->image);
        text << class_cells_[entry.of];
        if (built_.grouping)
            write_task(text, task_of(built_, entry));
        write_csv_text(text << ',', image_or_none(built_, entry.owner->app).name);
        write_csv_text(text << ',', sampled.name);
        write_csv_text(text << ',', entry.named ? entry.named->name : "");
        text << ',';
        if (entry.address)
            text.hex(*entry.address);
        write_csv_text(text << ',', entry.line.file_name());
        text << ',';
        if (entry.line.file && entry.has_line_number)
            text.decimal(entry.line.line);
        const u8 decimals = built_.measure_of(entry.of).counted.decimals;
        write_cost(text, entry.value, decimals);
        write_csv_text(text << ',', sampled.build_id);
        if (built_.inclusive)
            write_cost(text, entry.inclusive, decimals);
        if (entry.baseline)
            write_cost(text, entry.baseline->value, entry.baseline->decimals);
        for (const ratio& each : built_.ratios)
            for (const std::optional<double>& value : ratio_values(built_, each, entry.of, entry.all_classes))
                text << ',' << (value ? fmt::format("{}", *value) : "");
        for (const auto& label : options_.labels)
            write_csv_text(text << ',', label.second);
        if (has_comms_) {
            const string_id comm = task_of(built_, entry).comm;
            write_csv_text(text << ',', comm == no<string_id> ? "all" : built_.source->strings[comm]);
        }
        if (const std::optional<time_window> span = window_of(built_, entry))
            text << ',' << seconds(span->from) << ',' << seconds(span->to);
        text << '\n';
    }

private:
    void write_task(text_buffer& text, const group_values& task) const {
        text << id_text(task.tgid) << ',' << id_text(task.tid) << ',' << id_text(task.cpu) << ',';
        write_csv_text(text, task.input == no<input_id> ? "all" : built_.source->inputs[task.input].name);
    }

    static void write_cost(text_buffer& text, const cost& value, u8 decimals) {
        write_amount(text << ',', value.samples, decimals);
        write_amount(text << ',', value.period, decimals);
    }

    const report& built_;
    const format_options& options_;
    bool has_comms_;
    id_vector<class_id, std::string> class_cells_;
};

} // namespace

void write_csv(const report& built, const format_options& options, output& out) {
    const csv_table table(built, options);
    table.write_header(out, "");
    out.write_chunks(
        options.pool, chunk_count(built.shown.size(), lines_a_chunk), [&](size_t chunk, text_buffer& text) {
            const std::function write_record = [&](const record& entry) { table.write(text, entry); };
            for (size_t at = chunk * lines_a_chunk;
                 at < std::min(built.shown.size(), (chunk + 1) * lines_a_chunk); ++at)
                for_each_record(built, built.rows[built.shown[at]], write_record);
        });
}

void write_csv_difference(const difference& changes, const format_options& options, output& out) {
    const csv_table before(*changes.before, options);
    const csv_table after(*changes.after, options);
    after.write_header(out, ",baseline_samples,baseline_period");
    text_buffer text;
    for_each_record(changes, [&](const report& side, const record& entry) {
        (&side == changes.after ? after : before).write(text, entry);
        out.write(text.view());
        text.clear();
    });
}

void write_csv_functions(const report& built, std::span<const function_view> views,
                         const format_options& options, output& out) {
    function_records records(options);
    const csv_table table(built, records.options());
    table.write_header(out, "");
    records.write(built, views, out,
                  [&](text_buffer& text, const record& entry) { table.write(text, entry); });
}

} // namespace opsift
