#include "libpp/annotate/source_listing.h"

#include "libpp/annotate/source_search.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <tuple>

namespace opsift {
namespace {

std::string warning_of(const source_text& source) {
    if (!source.doubt.empty())
        return fmt::format("opannotate (warning): {} {}", source.path, source.doubt);
    return source.text ? "" : "opannotate (warning): unable to open for reading: " + source.path;
}

// Writes one file. It takes the file's samples and symbols from the front as it goes down the lines.
class file_writer {
public:
    file_writer(const report& samples, const source_file& file, const listing_options& options,
                text_buffer& out)
        : samples_(samples), file_(file), options_(options), out_(out), lines_(file.lines),
          symbols_(file.symbols) {
        line_zero_ = take_costs(0);
    }

    void write_summary() {
        out_ << "/* \n * Total samples for file : \"" << on_one_line(file_.name) << "\"\n * \n * ";
        write_cells(samples_, file_.total, options_, out_);
        out_ << "\n */\n\n";
        if (line_zero_.empty()) {
            out_ << '\n';
        } else {
            out_ << "<credited to line zero> ";
            listing(samples_, {}, false, out_).add(line_zero_, {});
        }
    }

    // Returns a warning, or nothing.
    std::string write_lines(const source_text& source) {
        const std::optional<std::string>& text = source.text;
        listing lines(samples_, options_, true, out_);
        if (!text && !options_.context) {
            for (const symbol_start& start : symbols_) {
                lines.write_note({&start.entry, 1}, out_);
                out_ << '\n';
            }
            return warning_of(source);
        }

        lines.write_titles();
        u32 number = 0;
        for (std::string_view rest = text ? *text : std::string_view(); !rest.empty();) {
            const u32 next = std::min(lines_.empty() ? ~u32{0} : lines_.front().line,
                                      symbols_.empty() ? ~u32{0} : symbols_.front().line);
            number = lines.add_plain(rest, number, next);
            if (!rest.empty())
                add_line(lines, ++number, take_until(rest, '\n'));
        }
        const u32 beyond = lines_.empty() ? 0 : lines_.back().line;
        // The numbers alone still say where to look.
        for (u32 last = number; options_.context && !lines_.empty();) {
            if (lines_.front().line != last + 1)
                lines.skip();
            last = lines_.front().line;
            add_line(lines, last, {});
        }
        lines.end_stretch();
        if (!text || beyond == 0)
            return warning_of(source);
        return fmt::format("opannotate (warning): {} has {} lines, but there are samples up to line {}; "
                           "it has changed since it was compiled",
                           file_.path, number, beyond);
    }

private:
    const std::vector<class_cost>& take_costs(u32 line) {
        costs_.clear();
        for (; !lines_.empty() && lines_.front().line == line; lines_ = lines_.subspan(1))
            costs_.push_back({lines_.front().value, lines_.front().of});
        return costs_;
    }

    void add_line(listing& lines, u32 number, std::string_view text) {
        starting_.clear();
        for (; !symbols_.empty() && symbols_.front().line <= number; symbols_ = symbols_.subspan(1))
            if (symbols_.front().line == number)
                starting_.push_back(symbols_.front().entry);
        note_.clear();
        if (!starting_.empty())
            lines.write_note(starting_, note_);
        lines.add(take_costs(number), text, note_.view(), number);
    }

    const report& samples_;
    const source_file& file_;
    const listing_options& options_;
    text_buffer& out_;
    std::span<const line_cost> lines_;
    std::span<const symbol_start> symbols_;
    std::vector<class_cost> line_zero_;
    // Kept from line to line for their memory.
    std::vector<class_cost> costs_;
    std::vector<const row*> starting_;
    text_buffer note_;
};

text_buffer banner_of(const report& samples, const listing_options& options, double threshold) {
    std::vector<std::string> purpose = {
        "Output annotated source file with samples",
        threshold == 0
            ? "Output all files"
            : fmt::format("Output files where samples count reach {:g}% of the samples", threshold)};
    if (samples.inclusive)
        purpose.emplace_back("The later columns are inclusive: they count what a line calls too");
    text_buffer banner;
    write_banner(options, purpose, banner);
    return banner;
}

// One line for each file whose text is absent: its total, and where it costs most.
void write_absent(const report& samples, std::span<const source_file* const> files,
                  const listing_options& options, text_buffer& out) {
    out << "/* \n * Files whose text is absent, each with its costliest line\n */\n\n";
    listing lines(samples, options, false, out);
    lines.write_titles();
    for (const source_file* file : files) {
        // The first column of the last kind that there is, so an inclusive one if there are any.
        const auto rank = [&](const line_cost& entry) {
            const class_id of = class_of_column(samples, entry.of);
            return std::tuple(entry.line != 0, of != entry.of, ~index_of(of),
                              samples.weight(of, entry.value));
        };
        lines.add(file->total, fmt::format("{}:{}", on_one_line(file->name),
                                           std::ranges::max(file->lines, {}, rank).line));
    }
}

// In the order of the files, whichever thread came to them first.
void warn_in_order(const std::vector<std::string>& warnings, diagnostics& messages) {
    for (const std::string& text : warnings)
        if (!text.empty())
            messages.warn(on_one_line(text));
}

} // namespace

void write_sources(const report& samples, std::span<const source_file> files, const listing_options& options,
                   double threshold, output& out, diagnostics& messages) {
    out.write(banner_of(samples, options, threshold).view());
    std::vector<std::string> warnings(files.size());
    std::vector<const source_file*> absent(files.size());
    out.write_chunks(options.pool, files.size(), [&](size_t at, text_buffer& text) {
        const source_text source = read_source(files[at].path, files[at].mentions);
        if (options.context && !source.text) {
            absent[at] = &files[at];
            warnings[at] = source.doubt.empty() ? "" : warning_of(source);
            return;
        }
        file_writer writer(samples, files[at], options, text);
        writer.write_summary();
        warnings[at] = writer.write_lines(source);
    });
    std::erase(absent, nullptr);
    if (text_buffer text; !absent.empty()) {
        write_absent(samples, absent, options, text);
        out.write(text.view());
    }
    warn_in_order(warnings, messages);
}

void write_sources_apart(const report& samples, std::span<const source_file> files,
                         const listing_options& options, double threshold,
                         const std::function<void(const source_file&, std::string_view)>& save,
                         diagnostics& messages) {
    const text_buffer banner = banner_of(samples, options, threshold);
    std::vector<std::string> warnings(files.size());
    parallel_for(options.pool, files.size(), [&](size_t at) {
        text_buffer text;
        file_writer writer(samples, files[at], options, text);
        warnings[at] = writer.write_lines(read_source(files[at].path, files[at].mentions));
        writer.write_summary();
        text << banner.view();
        save(files[at], text.view());
    });
    warn_in_order(warnings, messages);
}

} // namespace opsift
