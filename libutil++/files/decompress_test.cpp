#include "libutil++/files/decompress.h"

#include "libutil++/error.h"
#include "libutil++/files/input_stream.h"
#include "testsuite/support/run.h"

#include <gtest/gtest.h>

namespace opsift::testing {
namespace {

constexpr const char* packers[] = {"gzip", "xz", "zstd"};

// The text, or the error. It is fed and taken a byte at a time.
std::string unpack_slowly(std::string_view packed) {
    const std::unique_ptr<decompressor> unpacker = decompressor::open(packed, "in");
    std::string text;
    try {
        for (size_t at = 0; at <= packed.size(); ++at) {
            std::string_view next = packed.substr(at, 1);
            for (char letter = 0; unpacker->unpack(next, {&letter, 1}, at == packed.size()) != 0;)
                text += letter;
        }
    } catch (const error& problem) {
        return problem.what();
    }
    return text;
}

TEST(decompressor, joins_streams_and_refuses_any_that_is_not_whole) {
    const scratch folder;
    for (const char* packer : packers) {
        const std::string first = output_of(folder, fmt::format("echo one | {} -1", packer));
        const std::string both = first + output_of(folder, fmt::format("echo two | {} -1", packer));
        EXPECT_EQ(unpack_slowly(both), "one\ntwo\n");
        for (size_t size = 6; size < both.size(); ++size)
            EXPECT_EQ(unpack_slowly(both.substr(0, size)),
                      size == first.size() ? "one\n" : fmt::format("in: the {} data is cut short", packer));
        EXPECT_EQ(unpack_slowly(first + "text that was appended\n"),
                  fmt::format("in: the {} data is damaged", packer));
    }
}

TEST(decompressor, refuses_a_window_past_the_limit) {
    // A frame header that asks for 2 GiB.
    EXPECT_EQ(unpack_slowly(std::string_view("\x28\xb5\x2f\xfd\0\xa8\1\0\0", 9)),
              "in: the zstd data is packed with a window of more than the limit of 256 MiB");
}

TEST(input_stream, reads_packed_files_that_are_longer_than_its_buffers) {
    const scratch folder;
    const std::string text = output_of(folder, "head -c 200000 /dev/urandom | tee plain");
    for (const char* packer : packers) {
        output_of(folder, fmt::format("{0} -1 <plain >packed; {0} -1 <plain >>packed", packer));
        EXPECT_TRUE(input_stream(folder / "packed").read_rest(1 << 20) == text + text) << packer;
    }
}

} // namespace
} // namespace opsift::testing
