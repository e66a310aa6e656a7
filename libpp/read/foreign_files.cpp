#include "libpp/read/foreign_files.h"

#include "libutil++/files/decompress.h"

namespace opsift {
namespace {

using namespace std::literals;

struct foreign_kind {
    std::string_view magic;
    std::string_view description;
    size_t offset = 0;
};

constexpr foreign_kind foreign_kinds[] = {
    {"1AY&SY", "it is compressed with bzip2; unpack it, or use gzip, xz or zstd", 4},
    {"\x04\x22\x4d\x18", "it is compressed with lz4; unpack it, or use gzip, xz or zstd"},
    {"\x02\x21\x4c\x18", "it is compressed with lz4; unpack it, or use gzip, xz or zstd"},
    {"LZIP\1", "it is compressed with lzip; unpack it, or use gzip, xz or zstd"},
    {"\x89LZO\0"sv, "it is compressed with lzop; unpack it, or use gzip, xz or zstd"},
    {"\x5d\0\0"sv, "it is compressed with lzma; unpack it, or use gzip, xz or zstd"},
    {"\x1f\x9d", "it is packed with compress; unpack it, or use gzip, xz or zstd"},
    {"ustar\00000"sv, "it is a tar archive; unpack it, and name the profile that it holds", 257},
    {"ustar  \0"sv, "it is a tar archive; unpack it, and name the profile that it holds", 257},
    {"PK\3\4", "it is a zip archive; unpack it, and name the profile that it holds"},
    {"7z\xbc\xaf\x27\x1c", "it is a 7z archive; unpack it, and name the profile that it holds"},
    {"Rar!\x1a\7", "it is a rar archive; unpack it, and name the profile that it holds"},
    {"\177ELF", "not a profile, but an ELF file, such as a program or a core dump"},
    {"FLR\0"sv, "it is a Java Flight Recorder file; convert it to folded stacks or pprof, as with jfrconv"},
    {"gmon\1\0"sv, "it is a gmon.out, which gprof reads"},
    {"\xff\xfe", "the text is in UTF-16; save it as UTF-8"},
    {"\xfe\xff", "the text is in UTF-16; save it as UTF-8"},
};

} // namespace

std::string_view describe_foreign_file(std::string_view head) {
    for (const foreign_kind& kind : foreign_kinds)
        if (head.size() > kind.offset && head.substr(kind.offset).starts_with(kind.magic))
            return kind.description;
    return decompressor::open(head, {}) ? "it is compressed twice; unpack it once" : "";
}

} // namespace opsift
