#include "libpp/image/demangle/forms.h"
#include "libutil++/strings.h"
#include "testsuite/support/run.h"

#include <gtest/gtest.h>

namespace opsift::testing {
namespace {

// Our own symbols are a fair sample of real names, and c++filt is libiberty.
TEST(common_names, are_spelt_as_the_library_spells_them) {
    const scratch folder;
    const std::string names = output_of(
        folder, "nm '" + build_dir() + "/libopsift.a' | grep -o ' _Z.*' | cut -c2- | sort -u | tee names");
    const std::string spelt = output_of(folder, "c++filt -i <names");
    std::string_view expected = spelt;
    size_t taken = 0;
    for (const std::string_view name : split(trim(names), '\n')) {
        const std::string_view by_library = take_until(expected, '\n');
        if (std::string printed; name.size() <= 1024 && append_common_name(std::string(name), printed)) {
            ASSERT_EQ(printed, by_library) << name;
            ++taken;
        }
    }
    EXPECT_GT(taken, 300U);
}

TEST(common_names, leave_the_rest_to_the_library) {
    for (const char* name : {"_Z", "_ZN1a", "_Z9short", "_Z1fS_", "_Z1fPFvvE", "_Z1fIRiEvOT_", "_Z1fv.cold",
                             "_ZNSsC1Ev", "_ZTV1a", "_Z1fK1aKNS0_1bE"}) {
        std::string printed;
        EXPECT_FALSE(append_common_name(name, printed)) << name;
        EXPECT_EQ(printed, "");
    }
}

} // namespace
} // namespace opsift::testing
