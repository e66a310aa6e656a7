// One named profile answers any number of questions.
#include "libpp/report/build/build_report.h"

#include "libpp/model/profile_builder.h"
#include "testsuite/support/in_process.h"

#include <gtest/gtest.h>

#include <array>
#include <map>

namespace opsift::testing {
namespace {

using tally = std::map<std::string, int>;

// Two functions of 0x100 bytes. The last 0x80 bytes of the second are those of an inlined `mix`.
class counting_binary : public symbol_source {
public:
    counting_binary(std::array<std::string_view, 2> names, tally& asked) : names_(names), asked_(asked) {}

    u32 symbol_count() const override { return 2; }
    symbol_entry symbol(u32 index) const override { return {names_[index], index * u64{0x100}, 0x100}; }
    u64 address_of(u64 offset) const override { return offset; }
    bool has_lines() const override { return true; }

    void find(std::span<const u64> offsets, std::span<u32> symbols) const override {
        ++asked_["symbols"];
        std::ranges::transform(offsets, symbols.begin(),
                               [](u64 offset) { return static_cast<u32>(offset / 0x100); });
    }

    std::vector<std::vector<inlined_call>> find_inlined(std::span<const u64> addresses,
                                                        workers /*pool*/) const override {
        ++asked_["inlined"];
        std::vector<std::vector<inlined_call>> calls;
        for (const u64 address : addresses)
            calls.emplace_back(address >= 0x180 ? 1 : 0, inlined_call{.name = "mix"});
        return calls;
    }

private:
    std::array<std::string_view, 2> names_;
    tally& asked_;
};

struct counting_finder : symbol_finder {
    tally asked;
    counting_binary app{{"main", "work"}, asked};
    counting_binary library{{"load", "hash"}, asked};

    std::string found_path(const image& wanted) override { return wanted.name; }
    const symbol_source& symbols_of(const image& wanted, workers /*pool*/) override {
        ++asked[wanted.name];
        return wanted.name == "/app" ? app : library;
    }
    void demangle(std::string_view name, demangling /*mode*/, bool /*is_given*/, bool /*is_jit*/,
                  std::string& printed) const override {
        printed += name;
    }
};

// main;work 10, main;work;mix 40, main;work;hash 30 and main;load 20.
profile two_binaries() {
    profile_builder builder;
    builder.current().inputs.add({});
    const event_id cycles = builder.add_event({.name = "cycles"});
    const image_id app = builder.add_image({.name = "/app"});
    const image_id library = builder.add_image({.name = "/lib.so"});
    const stack_id in_main = builder.add_frame({0x10, app});
    const stack_id in_work = builder.add_frame({0x110, app, in_main});
    const auto add = [&](image_id where, u64 offset, stack_id callers, u64 samples) {
        builder.add_cell(builder.add_slice({.event = cycles, .app = app, .image = where}),
                         {offset, {samples, samples}, callers});
    };
    add(app, 0x110, in_main, 10);
    add(app, 0x190, in_main, 40);
    add(library, 0x110, in_work, 30);
    add(library, 0x10, in_main, 20);
    return std::move(builder).finish();
}

TEST(named_profile, gives_three_reports_and_asks_each_binary_once) {
    counting_finder files;
    const named_profile named = name_profile(two_binaries(), naming_depth::inlined_stacks, files, {1});
    const tally after_naming = files.asked;
    EXPECT_EQ(files.asked["/app"], 1);
    EXPECT_EQ(files.asked["/lib.so"], 1);
    EXPECT_EQ(files.asked["inlined"], 2);

    const report focused = build_report(
        named, {.parts = {report_part::inclusive}, .filters = {.focus = {"work"}, .hide = {"mix"}}});
    const report flat = build_report(named, {.parts = {report_part::symbols}});
    const report summary = build_report(named, {});
    EXPECT_EQ(rows_of(focused), (shown_rows{{"main", 0, 80}, {"work", 50, 80}, {"hash", 30, 30}}));
    EXPECT_EQ(rows_of(flat), (shown_rows{{"mix", 40}, {"hash", 30}, {"load", 20}, {"work", 10}}));
    EXPECT_EQ(rows_of(summary), (shown_rows{{"/app", 50}, {"/lib.so", 50}}));
    EXPECT_EQ(files.asked, after_naming);
}

} // namespace
} // namespace opsift::testing
