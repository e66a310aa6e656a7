#include "libpp/annotate/source_search.h"

#include "libpp/image/find/binaries.h"
#include "libpp/image/find/file_search.h"
#include "libpp/image/image_library.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/files/file_status.h"
#include "libutil++/files/resolve_path.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <boost/uuid/detail/md5.hpp>
#include <set>

namespace opsift {
namespace {

// No further than its size says, since a file in /proc may have no end.
std::optional<std::string> try_read(const std::string& path, u64 largest) {
    try {
        const regular_file file(path);
        if (file.size() > largest)
            return std::nullopt;
        std::string text(static_cast<size_t>(file.size()), '\0');
        text.resize(file.read_at(0, text));
        return text;
    } catch (const error&) {
        return std::nullopt;
    }
}

std::string md5_of(std::string_view text) {
    boost::uuids::detail::md5 sum;
    sum.process_bytes(text.data(), text.size());
    boost::uuids::detail::md5::digest_type words;
    sum.get_digest(words);
    std::string hex;
    for (const auto word : words)
        hex += fmt::format("{:0{}x}", word, 2 * sizeof word);
    return hex;
}

// A checkout may have other line ends than the one that was compiled, or a byte order mark more or less.
std::set<std::string> sums_of_other_spellings(std::string_view text) {
    std::set<std::string> sums;
    for (const std::string_view line_end : {"\n", "\r\n"}) {
        std::string spelt = "\xef\xbb\xbf";
        for (std::string_view rest = without_bom(text); !rest.empty();) {
            const bool is_ended = rest.find('\n') != std::string_view::npos;
            std::string_view line = take_until(rest, '\n');
            line.remove_suffix(is_ended && line.ends_with('\r') ? 1 : 0);
            spelt.append(line).append(is_ended ? line_end : "");
        }
        sums.insert({md5_of(spelt), md5_of(without_bom(spelt))});
    }
    return sums;
}

// GNU as stores a sum as a number, and so backwards for a little-endian machine.
bool is_among_sums(std::string_view checksum, const std::set<std::string>& sums) {
    return sums.contains(to_hex(checksum)) ||
           sums.contains(to_hex(std::string(checksum.rbegin(), checksum.rend())));
}

bool is_newer(const std::string& path, const std::string& other) {
    const std::optional<file_times> one = times_of(path);
    const std::optional<file_times> two = times_of(other);
    if (!one || !two)
        return false;
    // Archives and packages drop the fraction of a second.
    constexpr i64 second = 1'000'000'000;
    return one->modified > two->modified + (two->modified % second == 0 ? second - 1 : 0);
}

} // namespace

source_search::source_search(const image_library& images, source_places places)
    : images_(images), places_(std::move(places)) {
    // The folder where a program was built is often not on this machine.
    for (std::string& base : places_.base_dirs)
        base = real_path(base).value_or(base);
    for (const std::string& folder : places_.search_dirs)
        if (const std::optional<std::string> real = resolve_path(folder))
            real_dirs_.push_back(real->ends_with('/') ? *real : *real + "/");
}

bool source_search::is_beneath_a_search_dir(const std::string& path) const {
    return std::ranges::any_of(real_dirs_,
                               [&](const std::string& folder) { return path.starts_with(folder); });
}

bool source_search::is_vouched_for(std::string_view name) const {
    return std::ranges::any_of(images_.source_files().mentions_of(name), [](const source_mention& mention) {
        return mention.owner->is_at_recorded_path;
    });
}

std::optional<std::string> source_search::find(std::string_view name) const {
    // The system would take the name to end there.
    if (name.find('\0') != std::string_view::npos)
        return std::nullopt;
    std::string_view rest = name;
    for (const std::string& base : places_.base_dirs)
        if (name.starts_with('/') && name.starts_with(base)) {
            rest.remove_prefix(base.size());
            break;
        }
    for (const std::string& folder : places_.search_dirs)
        if (std::optional<std::string> found = readable_file(folder + "/" + std::string(rest));
            found && (!places_.is_confined || is_beneath_a_search_dir(*found)))
            return found;
    if (places_.has_root)
        if (std::optional<std::string> found = images_.find_recorded(std::string(name), ""))
            return found;
    std::optional<std::string> found = readable_file(std::string(name));
    if (found && places_.is_confined && !is_beneath_a_search_dir(*found) && !is_vouched_for(name))
        return std::nullopt;
    return found;
}

source_text read_source(const std::string& path, std::span<const source_mention> mentions, u64 largest) {
    source_text source{path, try_read(path, largest)};
    if (!source.text)
        return source;
    std::set<std::string> sums;
    std::set<std::string> differing; // binaries
    std::set<std::string> confirming;
    std::set<std::string> older;
    for (const auto& [owner, checksum] : mentions) {
        const std::string& binary_path = owner->elf->path();
        if (checksum.empty()) {
            if (is_newer(path, binary_path))
                older.insert(binary_path);
            continue;
        }
        if (sums.empty())
            sums.insert(md5_of(*source.text));
        if (sums.size() == 1 && !is_among_sums(checksum, sums))
            sums.merge(sums_of_other_spellings(*source.text));
        (is_among_sums(checksum, sums) ? confirming : differing).insert(binary_path);
    }
    std::erase_if(older, [&](const std::string& binary_path) { return confirming.contains(binary_path); });
    if (!differing.empty()) {
        source.text.reset();
        source.doubt = fmt::format("has changed since {} was compiled from it, so its text is not shown",
                                   *differing.begin());
    } else if (!older.empty()) {
        source.doubt =
            fmt::format("is newer than {}, so samples may stand beside the wrong lines", *older.begin());
    }
    return source;
}

source_reader confined_reader(const image_library& images, std::vector<std::string> folders, bool has_root,
                              diagnostics& messages) {
    constexpr u64 largest_source = u64{64} << 20;
    for (const std::string& folder : folders)
        if (!is_directory(folder))
            fail("{} isn't a valid directory", folder);
    const source_search search(
        images, {.search_dirs = std::move(folders), .has_root = has_root, .is_confined = true});
    return [search, &images, &messages](std::string_view name) {
        const std::optional<std::string> path = search.find(name);
        if (!path) {
            if (is_regular_file(std::string(name)))
                messages.note(
                    "note: the report lacks the text of files that no binary of this machine names. "
                    "--source-dirs=DIR allows those beneath DIR.");
            return source_text();
        }
        source_text source = read_source(*path, images.source_files().mentions_of(name), largest_source);
        if (!source.doubt.empty())
            messages.warn(on_one_line(fmt::format("warning: {} {}.", *path, source.doubt)));
        return source;
    };
}

} // namespace opsift
