#include "libpp/spec/profile_spec.h"
#include "libpp/spec/sample_filename.h"
#include "libutil++/error.h"

#include <gtest/gtest.h>

namespace opsift {
namespace {

TEST(sample_filename, names_each_kind_of_image) {
    const auto folder =
        parse_sample_folder("{root}/bin/a b/{dep}/{anon:[vdso]}/77.0x7f00.0x7fff/{cg}/{kern}/ext4");
    ASSERT_TRUE(folder && folder->callee);
    EXPECT_EQ(folder->app.name, "/bin/a b");
    EXPECT_EQ(folder->image.name, "[vdso] (tgid:77 range:0x7f00-0x7fff)");
    EXPECT_EQ(folder->image.jit_object, "{root}/bin/a b/{dep}/{anon:[vdso]}/77.jo");
    EXPECT_EQ(folder->callee->name, "/ext4");
    EXPECT_EQ(folder->callee->kind, recorded_as::kernel);
}

TEST(sample_filename, reads_the_fields_of_a_leaf) {
    const auto leaf = parse_sample_leaf("CYCLES.-1294967296.3.16047.all.2");
    ASSERT_TRUE(leaf);
    EXPECT_EQ(std::tuple(leaf->event, leaf->count, leaf->unit_mask, leaf->tgid, leaf->tid, leaf->cpu),
              std::tuple("CYCLES", 3000000000U, 3U, 16047, all, 2));
}

TEST(sample_filename, refuses_other_names) {
    for (const char* name : {"README", "E.1.0.all.all", "E.1.0.all.all.all.all", ".1.0.all.all.all",
                             "E.all.0.1.1.1", "E.1.0.1x.1.1"})
        EXPECT_FALSE(parse_sample_leaf(name)) << name;
    for (const char* path : {"{root}/bin/a", "{root}/bin/a/{dep}", "{root}/bin/a/{dep}/lib/b"})
        EXPECT_FALSE(parse_sample_folder(path)) << path;
}

TEST(profile_spec, keeps_the_commas_in_an_event_of_perf) {
    EXPECT_EQ(parse_profile_spec({"event:a,cpu/event=0x3c,umask=0/u,b"}).events,
              (word_list{"a", "cpu/event=0x3c,umask=0/u", "b"}));
}

TEST(profile_spec, reads_tags_and_takes_other_words_for_names) {
    const profile_spec spec = parse_profile_spec(
        {"session:a,b,c", "session-exclude:b", "unit-mask:0x10,010", "cpu:1,all", "tid:4,5", "unitmask:0"});
    EXPECT_EQ(spec.sessions, (word_list{"a", "c"}));
    EXPECT_EQ(spec.unit_masks, (std::vector<u64>{16, 8}));
    EXPECT_TRUE(spec.cpus.empty());
    EXPECT_EQ(spec.tids, (std::vector<i32>{4, 5}));
    EXPECT_EQ(spec.names, word_list{"unitmask:0"});
}

TEST(profile_spec, refuses_what_would_be_misread) {
    for (const word_list& words : std::vector<word_list>{
             {"event:A", "event:B"}, {"count:100x"}, {"session-exclude:current"}, {"image:"}})
        EXPECT_THROW(parse_profile_spec(words), error) << words.front();
}

TEST(profile_spec, puts_the_words_outside_the_braces_on_both_sides) {
    EXPECT_EQ(split_sides({"{", "a", "}", "x", "{}"}), (std::vector<word_list>{{"x", "a"}, {"x"}}));
    EXPECT_EQ(split_sides({"{}", "{}"}).size(), 1U);
    for (const word_list& words :
         std::vector<word_list>{{"{", "a", "}"}, {"{}", "{", "b", "}"}, {"}"}, {"{", "{", "}", "}"}})
        EXPECT_THROW(split_sides(words), error);
}

} // namespace
} // namespace opsift
