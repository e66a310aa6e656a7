// opsift-fuzz --list | --target=NAME --seed=FOLDER | --target=NAME [libFuzzer's arguments]
// libFuzzer passes over arguments that start with two dashes.
#include "libutil++/error.h"
#include "libutil++/files/output.h"
#include "testsuite/fuzz/seeds.h"
#include "testsuite/fuzz/targets.h"

#include <algorithm>
#include <cstdlib>

namespace opsift::testing {
namespace {

struct fuzzer {
    const scratch root;
    const fuzz_target* target = nullptr;
};

// libFuzzer's calls carry no context.
fuzzer& the_fuzzer() {
    static fuzzer only;
    return only;
}

std::string_view value_of(std::string_view option, std::span<char*> words) {
    for (const std::string_view word : words)
        if (word.starts_with(option))
            return word.substr(option.size());
    return {};
}

void start(std::span<char*> words) {
    ::unsetenv("DEBUGINFOD_URLS");
    auto& [root, target] = the_fuzzer();
    const std::span<const fuzz_target> targets = fuzz_targets();
    const auto found = std::ranges::find(targets, value_of("--target=", words), &fuzz_target::name);
    if (found == targets.end()) {
        const bool is_asked = std::ranges::count(words, std::string_view("--list")) != 0;
        if (!is_asked)
            fmt::print(stderr, "Give --target=NAME, with one of:\n");
        for (const fuzz_target& each : targets)
            fmt::print(is_asked ? stdout : stderr, "{}\n", each.name);
        std::exit(is_asked ? 0 : 1);
    }
    target = &*found;
    root.write("app", compile_library(root));

    if (const std::string_view folder = value_of("--seed=", words); !folder.empty()) {
        size_t number = 0;
        for (const std::string& seed : target->seeds(root)) {
            if (target->accepts && !target->accepts(seed))
                fail("seed {} of {} is not in its format", number, target->name);
            write_file(fmt::format("{}/seed-{}", folder, number++), seed);
        }
        std::exit(0);
    }
}

// -1 keeps the bytes out of the corpus.
int run_once(std::string_view bytes) {
    const auto& [root, target] = the_fuzzer();
    if (target->accepts && !target->accepts(bytes))
        return -1;
    try {
        target->run(root, bytes);
    } catch (const error& refusal) {
        if (*refusal.what() == '\0')
            throw;
    }
    return 0;
}

} // namespace
} // namespace opsift::testing

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    opsift::testing::start({*argv, static_cast<size_t>(*argc)});
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const unsigned char* data, size_t size) {
    return opsift::testing::run_once({reinterpret_cast<const char*>(data), size});
}
