#include "libpp/read/perf/perf_reader.h"

#include "libpp/read/perf/file_header.h"
#include "libpp/read/perf/perf_excerpt.h"
#include "libpp/read/perf/record_loop.h"
#include "libutil++/strings.h"

#include <boost/filesystem/directory.hpp>

#include <algorithm>
#include <map>

namespace opsift {
namespace {

using namespace perf;

// Of the sections before the records, and of those after, in an input that cannot be rewound.
constexpr size_t most_section_bytes = size_t{256} << 20;

section_reader sections_of(const regular_file& file) {
    return [&file](section part) -> std::optional<std::string> {
        if (part.offset > file.size() ||
            part.size > std::min<u64>(file.size() - part.offset, most_section_bytes))
            return std::nullopt;
        std::string bytes(static_cast<size_t>(part.size), '\0');
        return file.read_at(part.offset, bytes) == bytes.size() ? std::optional(bytes) : std::nullopt;
    };
}

// `bytes` lie at `start` in the input.
section_reader sections_of(const std::string& bytes, u64 start) {
    return [&bytes, start](section part) -> std::optional<std::string> {
        const u64 at = part.offset - start;
        if (at > bytes.size() || part.size > bytes.size() - at)
            return std::nullopt;
        return bytes.substr(static_cast<size_t>(at), static_cast<size_t>(part.size));
    };
}

// One input, from its header to its profile.
class reading {
public:
    reading(std::string_view head, const size_limit& limit, const read_request& request)
        : request_(request), header_(parse_file_header(head, limit.input_name())),
          facts_(limit.input_name(), header_.order), target_(request, limit) {
        if (request.excerpt)
            excerpt_.emplace(*request.excerpt, facts_, target_);
    }

    const file_header& header() const { return header_; }

    // `others` are the further files of a directory.
    void read_file(const regular_file& file, record_inputs others = {}) {
        if (!header_.is_pipe)
            read_attributes(header_, sections_of(file), facts_);
        read_features_from(sections_of(file));

        const auto borrow = [&file] {
            return std::shared_ptr<const regular_file>(std::shared_ptr<void>(), &file);
        };
        others.parts.insert(others.parts.begin(),
                            {file.path(), borrow, {}, header_.data.offset, data_size()});
        others.can_reopen = true;
        others.total_size += file.size();
        read_records(others, request_, facts_, target_);
        inputs_ = std::move(others);
    }

    void read_stream(input_stream& source) {
        if (header_.data.offset > most_section_bytes)
            fail("{}: offset 40: the records cannot start at {}", source.name(), header_.data.offset);
        std::string before(static_cast<size_t>(header_.data.offset), '\0');
        before.resize(source.read(before));
        if (!header_.is_pipe && header_.attributes.offset > header_.data.offset)
            fail("{}: its events come after its samples; save it as a plain file first", source.name());
        if (!header_.is_pipe)
            read_attributes(header_, sections_of(before, 0), facts_);

        u64 position = before.size();
        const byte_source next = [&](std::span<char> buffer) {
            const size_t got = source.read(buffer);
            position += got;
            return got;
        };
        read_records({{{source.name(), {}, next, header_.data.offset, data_size()}}}, request_, facts_,
                     target_);
        // Damage may have stopped the reading short of the features.
        const u64 data_end = header_.data.offset + header_.data.size;
        std::string after(record_block::usual_size, '\0');
        while (position < data_end &&
               next(std::span(after).first(std::min<u64>(after.size(), data_end - position))) > 0) {
        }
        after = header_.data.size == 0 ? "" : source.read_rest(most_section_bytes);
        read_features_from(sections_of(after, data_end));
    }

    profile finish(std::string kallsyms_file = {}) && {
        const std::string& name = facts_.input_name();
        if (facts_.events().size() == 0)
            fail("{}: it describes no events, and holds no samples", name);

        facts_.publish(target_);
        description described = facts_.describe();
        described.kallsyms_file = std::move(kallsyms_file);
        described.is_perfs_file = inputs_.can_reopen;
        profile whole = std::move(target_).finish(std::move(described));
        if (excerpt_ && request_.excerpt)
            request_.excerpt->result = excerpt_->write(inputs_, *whole.inputs.begin());
        return whole;
    }

private:
    std::optional<u64> data_size() const {
        return header_.data.size != 0 ? std::optional(header_.data.size) : std::nullopt;
    }

    void read_features_from(const section_reader& read) {
        if (header_.is_pipe)
            return;
        if (header_.data.size == 0)
            request_.messages->warn(
                fmt::format("warning: {} is incomplete: perf record did not finish it. Its "
                            "samples count, but it has no build ids.",
                            facts_.input_name()));
        else if (!read_features(header_, read, facts_))
            request_.messages->warn(
                fmt::format("warning: {} is truncated or damaged after its records, where "
                            "event names and build ids are kept.",
                            facts_.input_name()));
    }

    const read_request& request_;
    file_header header_;
    metadata facts_;
    recording target_;
    record_inputs inputs_; // of a file
    std::optional<excerpt_writer> excerpt_;
};

std::string head_of(const regular_file& file) {
    std::string head(256, '\0');
    head.resize(file.read_at(0, head));
    return head;
}

// data.0, data.1 and so on. They are opened one at a time, since there is one for each CPU.
record_inputs thread_files(const std::string& directory) {
    std::map<u64, std::string> paths;
    for (const auto& entry : boost::filesystem::directory_iterator(directory))
        if (const std::optional<u64> number = thread_file_number(entry.path().string()))
            paths[*number] = entry.path().string();

    record_inputs inputs;
    for (const auto& entry : paths) {
        const std::string& path = entry.second;
        inputs.parts.push_back({path, [path] { return std::make_shared<regular_file>(path); }});
        inputs.total_size += regular_file(path).size();
    }
    return inputs;
}

} // namespace

bool is_perf_data(std::string_view head) {
    return head.starts_with("PERFILE2") || head.starts_with("2ELIFREP") || head.starts_with("PERFFILE") ||
           head.starts_with("ELIFFREP");
}

bool is_perf_directory(const std::string& path) {
    return is_regular_file(path + "/data") && is_perf_data(head_of(regular_file(path + "/data")));
}

std::optional<u64> thread_file_number(std::string_view path) {
    std::string_view number = base_name(path);
    return take_until(number, '.') == "data" ? parse_number(number) : std::nullopt;
}

profile read_perf_data(input_stream& source, const read_request& request) {
    reading input(source.head(), size_limit(source), request);
    if (input.header().is_of_directory() && exists(source.name() + ".0"))
        fail("{}: this is part of a recording; name the directory that holds it", source.name());
    // An excerpt takes a second reading.
    std::optional<regular_file> unpacked;
    if (request.excerpt && !source.file()) {
        save_stream(source, request.excerpt->scratch + "unpacked");
        unpacked.emplace(request.excerpt->scratch + "unpacked");
    }
    if (const regular_file* file = unpacked ? &*unpacked : source.file())
        input.read_file(*file);
    else
        input.read_stream(source);
    return std::move(input).finish();
}

profile read_perf_directory(const std::string& path, const read_request& request) {
    const regular_file file(path + "/data");
    record_inputs others = thread_files(path);
    reading input(head_of(file), size_limit(path, entries_allowed(file.size() + others.total_size)), request);
    input.read_file(file, std::move(others));
    const std::string kallsyms = path + "/kcore_dir/kallsyms";
    return std::move(input).finish(is_regular_file(kallsyms) ? kallsyms : "");
}

} // namespace opsift
