#include "libpp/annotate/assembly_listing.h"

#include "libpp/annotate/child_process.h"
#include "libpp/annotate/disassembly.h"
#include "libpp/annotate/source_search.h"
#include "libpp/annotate/thinned_binary.h"
#include "libpp/image/image_library.h"
#include "libutil++/error.h"
#include "libutil++/formatting.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <map>
#include <set>

namespace opsift {
namespace {

// Beyond this, OProfile runs objdump once for the whole image, and so prints its symbols by address.
constexpr size_t most_runs = 50;
constexpr size_t flush_size = size_t{256} << 10;

struct run_result {
    child_result child;
    u64 shown = 0;
};

// The source files that have code in the ranges.
std::set<std::string_view> files_in(std::span<const code_range> ranges, const symbol_source& symbols,
                                    workers pool) {
    constexpr size_t batch_size = size_t{1} << 20;
    std::set<std::string_view> names;
    std::vector<u64> addresses;
    const auto look_up = [&] {
        std::vector<source_line> lines(addresses.size());
        symbols.find_lines(addresses, lines, pool);
        const std::string_view* last = nullptr;
        for (const source_line& line : lines)
            if (line.line != 0 && std::exchange(last, line.file) != line.file)
                names.insert(line.file_name());
        addresses.clear();
    };
    for (const code_range& range : ranges)
        for (u64 address = range.begin; address < range.end; ++address) {
            addresses.push_back(address);
            if (addresses.size() == batch_size)
                look_up();
        }
    look_up();
    return names;
}

class assembly_writer {
public:
    assembly_writer(const report& samples, image_library& images, const objdump_options& objdump,
                    const listing_options& options, output& out, diagnostics& messages)
        : samples_(samples), images_(images), objdump_(objdump), options_(options), out_(out),
          messages_(messages) {}

    // Returns false if there is no point in going on with other images.
    bool write_image(std::span<const row* const> rows) {
        const image& sampled = samples_.image_of(rows.front()->image);
        if (sampled.name == kallsyms_image) {
            write_heading(sampled.name);
            messages_.warn("Cannot annotate pseudo file /proc/kallsyms -- ignoring.");
            return true;
        }
        const bool has_code = sampled.offsets == addressing::file_offset ||
                              sampled.offsets == addressing::text_offset ||
                              sampled.offsets == addressing::link_address;
        if (!has_code ||
            (!sampled.name.starts_with('/') && sampled.file.empty() && !images_.file_of(sampled))) {
            messages_.warn(fmt::format("warning: there is no code to disassemble for {} -- ignoring.",
                                       on_one_line(sampled.name)));
            return true;
        }
        // The library has warned of a file that is missing or is not ELF.
        const elf_file* binary = images_.elf_of(sampled);
        const std::optional<std::string> path = images_.file_of(sampled);
        if (binary == nullptr || !path)
            return true;
        write_heading(*path);
        const symbol_source& symbols = images_.symbols_of(sampled, options_.pool);
        std::vector<code_range> ranges = find_code_ranges(samples_, rows, symbols, *binary);
        mixes_source_ = objdump_.mixes_source && has_right_sources(ranges, symbols);
        return check(disassemble(*binary, *path, std::move(ranges)), rows, on_one_line(*path));
    }

    bool has_succeeded() const { return has_succeeded_; }

private:
    // objdump reads the sources itself, all or none. It warns of newer ones, but knows no checksums.
    bool has_right_sources(std::span<const code_range> ranges, const symbol_source& symbols) const {
        bool are_right = true;
        if (symbols.has_lines())
            for (const std::string_view name : files_in(ranges, symbols, options_.pool))
                if (const source_text source =
                        read_source(std::string(name), images_.source_files().mentions_of(name));
                    !source.text && !source.doubt.empty()) {
                    messages_.warn(
                        on_one_line(fmt::format("opannotate (warning): {} {}", name, source.doubt)));
                    are_right = false;
                }
        return are_right;
    }

    void write_heading(const std::string& path) {
        std::vector<std::string> purpose = {"Output annotated assembly listing with samples"};
        if (!objdump_.parameters.empty())
            purpose.push_back(fmt::format("Passing the following additional arguments to objdump ; \"{} \"",
                                          join(objdump_.parameters, " ")));
        text_buffer text;
        write_banner(options_, purpose, text);
        if (options_.context)
            text << '\n' << on_one_line(path) << ":\n";
        listing(samples_, options_, false, text).write_titles();
        out_.write(text.view());
    }

    std::vector<std::string> command(const std::string& path, const code_range* only) const {
        std::vector<std::string> words = {objdump_.program, "-d", "--no-show-raw-insn"};
        if (mixes_source_)
            words.emplace_back("-S");
        if (only != nullptr) {
            words.push_back(fmt::format("--start-address={}", only->begin));
            words.push_back(fmt::format("--stop-address={}", only->end));
        }
        words.insert(words.end(), objdump_.parameters.begin(), objdump_.parameters.end());
        words.push_back(path);
        return words;
    }

    // A run that is alone can be very long, and is written as it goes.
    run_result disassemble_at_once(const elf_file& binary, const std::string& path,
                                   std::vector<code_range> ranges) {
        std::ranges::sort(ranges, {}, &code_range::begin);
        const code_range* only = ranges.size() == 1 ? ranges.data() : nullptr;
        const std::unique_ptr<thinned_binary> copy =
            only ? nullptr : thinned_binary::make(binary, ranges, objdump_.parameters);
        const std::string& given = copy ? copy->path() : path;
        text_buffer text;
        disassembly listed(samples_, binary, ranges, options_, text);
        const child_result child = run_child(command(given, only), [&](std::string_view line) {
            if (copy && line.starts_with(given))
                listed.add(path + std::string(line.substr(given.size())));
            else
                listed.add(line);
            if (text.size() >= flush_size) {
                out_.write(text.view());
                text.clear();
            }
        });
        const u64 shown = listed.finish();
        out_.write(text.view());
        return {child, shown};
    }

    std::vector<run_result> disassemble(const elf_file& binary, const std::string& path,
                                        std::vector<code_range> ranges) {
        if (ranges.size() > most_runs || ranges.size() == 1)
            return {disassemble_at_once(binary, path, std::move(ranges))};

        std::vector<run_result> results(ranges.size());
        out_.write_chunks(options_.pool, ranges.size(), [&](size_t at, text_buffer& text) {
            disassembly listed(samples_, binary, {&ranges[at], 1}, options_, text);
            results[at].child =
                run_child(command(path, &ranges[at]), [&](std::string_view line) { listed.add(line); });
            results[at].shown = listed.finish();
        });
        return results;
    }

    // Reports what went wrong, and returns whether objdump could be started.
    bool check(const std::vector<run_result>& results, std::span<const row* const> rows,
               const std::string& path) {
        u64 missing = 0;
        for (const row* entry : rows)
            for (const class_cost& part : samples_[entry->costs])
                missing += part.value.samples;
        bool is_whole = true;
        for (const run_result& result : results) {
            missing -= result.shown;
            is_whole = is_whole && result.child.has_succeeded;
            if (!result.child.complaint.empty())
                messages_.add({severity::warning,
                               format_message("An error occur during the execution of objdump:\n\n{}",
                                              trim(result.child.complaint))});
        }
        if (!is_whole)
            messages_.note(
                "note: objdump comes with binutils. For another machine's code, name another one in "
                "$OBJDUMP, such as aarch64-linux-gnu-objdump.");
        else if (missing > 0)
            messages_.warn(fmt::format("warning: {} samples in {} are at no instruction that objdump printed",
                                       missing, path));
        has_succeeded_ = has_succeeded_ && is_whole;
        return results.empty() || results.front().child.has_started;
    }

    const report& samples_;
    image_library& images_;
    const objdump_options& objdump_;
    const listing_options& options_;
    output& out_;
    diagnostics& messages_;
    bool mixes_source_ = false; // for the image at hand
    bool has_succeeded_ = true;
};

} // namespace

bool write_assembly(const report& samples, image_library& images, const objdump_options& objdump,
                    const listing_options& options, output& out, diagnostics& messages) {
    std::map<std::pair<std::string_view, image>, std::vector<const row*>> by_image;
    for (const u32 index : samples.shown) {
        const row& entry = samples.rows[index];
        const image& sampled = samples.image_of(entry.image);
        by_image[{samples.found_paths[entry.image], sampled}].push_back(&entry);
    }
    if (by_image.empty())
        messages.warn("selected image set doesn't contain any of the selected symbol");

    assembly_writer writer(samples, images, objdump, options, out, messages);
    for (const auto& [name, rows] : by_image)
        if (!writer.write_image(rows))
            break;
    return writer.has_succeeded();
}

} // namespace opsift
