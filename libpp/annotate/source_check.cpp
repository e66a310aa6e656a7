#include "libpp/annotate/source_check.h"

#include "libpp/image/find/binaries.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/files/file_status.h"
#include "libutil++/strings.h"

#include <boost/uuid/detail/md5.hpp>

#include <algorithm>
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

} // namespace opsift
