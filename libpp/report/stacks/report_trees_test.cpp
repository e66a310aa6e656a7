#include "libpp/report/stacks/report_trees.h"

#include <gmock/gmock.h>

namespace opsift {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;

// Of 100 samples: main;walk;walk 60, main;walk;leaf 10, main;zip 15 and main;add 15.
class small_report : public ::testing::Test {
protected:
    enum : u8 { main_key, walk, leaf, zip, add };

    small_report() {
        source_.images.add({std::string(unknown_image)});
        built_.classes.resize(1);
        built_.measures.add({.classes = {class_id{}}});
        built_.totals.add({100, 100});
        for (const std::string_view name : {"main", "walk", "leaf", "zip", "add"})
            built_.symbols.add({.raw_name = name, .name = name});
        add_stack({main_key, walk, walk}, 60);
        add_stack({main_key, walk, leaf}, 10);
        add_stack({main_key, zip}, 15);
        add_stack({main_key, add}, 15);
    }

    void add_stack(std::initializer_list<u32> symbols, u64 samples) {
        node_id end = no<node_id>;
        for (const u32 id : symbols)
            end = built_.stacks->nodes.add({end, symbol_id{id}});
        built_.stacks->samples.push_back({.stack = end, .value = {samples, samples}});
    }

    profile source_;
    report built_{.source = &source_, .stacks = stack_table()};
};

TEST_F(small_report, an_outline_goes_by_weight_and_then_by_name) {
    EXPECT_THAT(report_trees(built_).outline_of({}, false, 11),
                ElementsAre(FieldsAre(no_key, 0, 0, 100, true), FieldsAre(main_key, 1, 0, 100, true),
                            FieldsAre(walk, 2, 0, 70, false), FieldsAre(walk, 3, 60, 60, true),
                            FieldsAre(add, 2, 15, 15, false), FieldsAre(zip, 2, 15, 15, true)));
}

} // namespace
} // namespace opsift
