// The tree of the XML report. Every document here is validated against the project's schema.
#include "testsuite/support/demo_session.h"

namespace opsift::testing {
namespace {

class xml_report : public demo_session {
protected:
    void write(const std::string& words) const {
        opreport("-X " + words + " >report.xml && xmllint --noout --schema '" + source_dir() +
                 "/doc/opreport.xsd' report.xml");
    }

    std::string find(const std::string& path) const {
        return output_of(folder,
                         "xmllint --xpath \"normalize-space(" + path + ")\" report.xml | tr -d '\\n'");
    }
};

TEST_F(xml_report, threads_lie_in_processes_unless_they_are_merged) {
    add_usual_samples({.tgid = 7, .tid = 7, .cpu = 0});
    add_usual_samples({.tgid = 7, .tid = 8, .cpu = 1});
    add_usual_samples({.tgid = 9, .tid = 10, .cpu = 1});
    write("");
    EXPECT_EQ(find("//process[@pid=7]/thread[@tid=8]/count[@class='c1']"), "100");
    EXPECT_EQ(find("count(//process[@pid=7]/count)"), "2");
    EXPECT_EQ(find("count(//symboldata)"), "3");

    write("--merge tid,lib");
    EXPECT_EQ(find("sum(//process[@pid=9]/thread[@tid=9]/count)"), "100");
    EXPECT_EQ(find("//process[@pid=9]/@name"), app.path());

    write("--merge tgid,cpu");
    EXPECT_EQ(find("count(//process | //classes)"), "0");
    EXPECT_EQ(find("/profile/binary/count"), "210");
    EXPECT_EQ(find("/profile/binary/module/count"), "90");
    EXPECT_EQ(find("/profile/options/@merge"), "tgid,cpu");
}

TEST_F(xml_report, each_place_has_its_own_range_of_details) {
    add_usual_samples({.tgid = 7, .tid = 7});
    add_usual_samples({.tgid = 7, .tid = 8});
    write("-dg");
    EXPECT_EQ(find("//symboldata[@id=0]/@name"), "hot");
    EXPECT_EQ(find("//symboldata[@name='cold']/@line"), "2");
    EXPECT_EQ(find("concat(//thread[@tid=8]//symbol[@idref=0]/@detaillo, '-', "
                   "//thread[@tid=8]//symbol[@idref=0]/@detailhi)"),
              "2-3");
    EXPECT_EQ(find("sum(//detaildata/count)"), "200");
    EXPECT_GE(find("//bytes[@id=0]").size(), 2 * app.size_of("hot"));
}

TEST_F(xml_report, a_thread_lists_symbols_that_have_only_arcs) {
    add_usual_samples({.tgid = 7, .tid = 7});
    add_usual_arcs({.tgid = 7, .tid = 8});
    write("-c");
    EXPECT_EQ(find("sum(//thread[@tid=8]//callers//count)"), "130");
    EXPECT_EQ(find("sum(//thread[@tid=7]//symbol[@self='true']/count)"), "100");
    write("-c -m tgid");
    EXPECT_EQ(find("count(/profile/binary/module/symbol/callers/module)"), "1");
}

TEST_F(xml_report, one_event_at_two_counts_is_two_classes) {
    add_usual_samples({.count = 3000000000, .cpu_type = 69});
    add_usual_samples({.count = 500, .cpu_type = 69});
    write("");
    EXPECT_EQ(find("//eventsetup[@id=0]/@setupcount"), "3000000000");
    EXPECT_EQ(find("count(//class[@event])"), "2");
    EXPECT_EQ(find("/profile/@processor"), "generic");
}

TEST_F(xml_report, names_stay_text_and_namesakes_stay_apart) {
    for (const char* name : {"/one/<a&\"\t\1\xff>", "/two/<a&\"\t\1\xff>"})
        session.add({.app = name, .entries = {{0, 1}}});
    write("");
    EXPECT_EQ(find("/profile/binary[2]/@name"), "/two/<a&\" \uFFFD\uFFFD>");
    write("-l -i nothing");
    EXPECT_EQ(find("count(//binary)"), "0");
}

} // namespace
} // namespace opsift::testing
