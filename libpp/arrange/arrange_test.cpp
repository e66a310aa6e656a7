#include "libpp/arrange/arrange_profiles.h"
#include "libpp/arrange/class_axis.h"
#include "libpp/model/profile_builder.h"
#include "libutil++/error.h"

#include <gtest/gtest.h>

namespace opsift {
namespace {

struct recorded {
    std::string app;
    std::string image;
    i32 tgid = all;
    i32 tid = all;
    i32 cpu = all;
    u64 count = 100;
};

profile profile_of(const std::vector<recorded>& files) {
    profile_builder builder;
    for (const recorded& file : files)
        builder.add_slice({.event = builder.add_event({"E", file.count, 0}),
                           .tgid = file.tgid,
                           .tid = file.tid,
                           .cpu = file.cpu,
                           .app = builder.add_image({file.app}),
                           .image = builder.add_image({file.image})});
    return std::move(builder).finish();
}

std::string columns_of(const std::vector<recorded>& files, const arrange_options& options = {}) {
    const profile samples = profile_of(files);
    const arrangement arranged = arrange_profiles(samples, samples.slices, identify_images(samples), options);
    std::string names;
    for (const profile_class& column : arranged.classes)
        names += short_name(samples, column, find_axis(samples, arranged.classes)) + ' ';
    return names;
}

TEST(arrange_profiles, orders_ids_as_numbers_and_counts_as_text) {
    EXPECT_EQ(columns_of({{.cpu = 10}, {.cpu = all}, {.cpu = 9}}), "cpu:9 cpu:10 cpu:all ");
    EXPECT_EQ(columns_of({{.count = 90}, {.count = 100}}), "E:100 E:90 ");
}

TEST(arrange_profiles, allows_one_axis_after_merging) {
    const std::vector<recorded> threads{{"a", "a", 1, 1, 0}, {"a", "a", 1, 2, 1}};
    EXPECT_THROW(columns_of(threads), error);
    EXPECT_EQ(columns_of(threads, {.kept = {.tgid = true, .tid = true}}), "tid:1 tid:2 ");
    EXPECT_EQ(columns_of(threads, {.kept = {}}), "E:100 ");
    EXPECT_EQ(columns_of({{"a", "a", 1, 1}, {"a", "a", 2, 2}}), "tid:1 tid:2 ");
}

TEST(arrange_profiles, inverts_by_image_and_then_by_app) {
    const profile samples =
        profile_of({{"/b", "/lib", 1}, {"/a", "/lib", 2}, {"/a", "/a", 2}, {"/a", "/lib", 3}});
    const auto parts_of = [&](const arrange_options& options) {
        std::string text;
        for (const inverted_profile& part :
             arrange_profiles(samples, samples.slices, identify_images(samples), options).inverted)
            text += fmt::format("{} in {}: {}; ", samples.images[part.image].name,
                                samples.images[part.app].name, part.count);
        return text;
    };
    EXPECT_EQ(parts_of({}), "/a in /a: 1; /lib in /a: 2; /lib in /b: 1; ");
    EXPECT_EQ(parts_of({.merges_libraries = true}), "/a in /a: 1; /lib in /lib: 3; ");
}

} // namespace
} // namespace opsift
