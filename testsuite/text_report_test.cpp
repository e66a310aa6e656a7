// The layouts of the text reports, to the byte, and the options that shape them.
#include "libutil++/formatting.h"
#include "testsuite/support/demo_session.h"

namespace opsift::testing {
namespace {

using text_report = demo_session;

TEST_F(text_report, summary_merges_threads_and_cpus) {
    add_usual_samples({.tgid = 7, .tid = 7, .cpu = 0});
    add_usual_samples({.tgid = 7, .tid = 8, .cpu = 1});
    EXPECT_EQ(opreport("--merge tgid,cpu"),
              "CPU: CPU with timer interrupt\n"
              "Profiling through timer interrupt\n"
              "      CYCLES:1000|\n  samples|      %|\n------------------\n"
              "      200 100.000 demo\n"
              "\t      CYCLES:1000|\n\t  samples|      %|\n\t------------------\n"
              "\t      140 70.0000 demo\n"
              "\t       60 30.0000 libmix.so\n");
    EXPECT_EQ(opreport("-n -m tgid,lib"), "       70 70.0000        70 70.0000 demo\n"
                                          "       30 30.0000        30 30.0000 libmix.so\n");
    EXPECT_EQ(opreport("-nx tid:8"), "       70 100.000 demo\n");
    expect_refusal("", "tid:7,tid:8,\nwhich conflicts with parameter cpu.");
    expect_refusal("tid:9", "tid: 7, 8");
}

TEST_F(text_report, threshold_keeps_what_reaches_it_in_any_class) {
    add_usual_samples({.cpu = 0});
    session.add({.app = "/other", .cpu = 1, .entries = {{0, 5}}});
    EXPECT_EQ(opreport("-nx -t 50"), "       70 100.000         0       0 demo\n"
                                     "        0       0         5 100.000 other\n");
}

TEST_F(text_report, symbols_with_every_column) {
    add_usual_samples();
    EXPECT_EQ(opreport("-lwga -t 20 | tail -n +3"),
              fmt::format("vma      samples  cum. samples  %        cum. %     linenr info                 "
                          "image name               symbol name\n"
                          "{:08x} 60       60            60.0000  60.0000    demo.c:1                    "
                          "demo                     hot\n"
                          "{:08x} 30       90            30.0000  90.0000    libmix.so.c:1               "
                          "libmix.so                mix\n",
                          app.address_of("hot"), library.address_of("mix")));
}

TEST_F(text_report, symbols_are_sorted_and_filtered) {
    add_usual_samples();
    const auto names = [&](const std::string& words) {
        return opreport("-ln " + words + " | awk '{printf $2 \":\" $NF \" \"}'");
    };
    EXPECT_EQ(names("-r"), "10.0000:cold 30.0000:mix 60.0000:hot ");
    EXPECT_EQ(names("-s image,symbol"), "10.0000:cold 60.0000:hot 30.0000:mix ");
    EXPECT_EQ(names("-i cold,mix,hot -e hot"), "75.0000:mix 25.0000:cold ");
    EXPECT_EQ(names("'*demo' 'image-exclude:*.so'"), "85.7143:hot 14.2857:cold ");
}

TEST_F(text_report, every_sample_has_a_row) {
    session.add({.app = app.path(), .entries = {{0, 3}, {app.offset_of("hot"), 4}}});
    session.add({.app = app.path(), .image = "/gone/libx.so", .entries = {{0x10, 1}, {0x20, 2}}});
    const outcome result = run(folder, "opreport -ln");
    EXPECT_EQ(result.out, "4        40.0000  demo                     hot\n"
                          "3        30.0000  demo                     (no symbols)\n"
                          "3        30.0000  libx.so                  /gone/libx.so\n");
    EXPECT_NE(result.err.find("warning: /gone/libx.so could not be found."), std::string::npos);
}

TEST_F(text_report, details_are_shares_of_their_symbol_or_of_the_total) {
    add_usual_samples();
    const u64 hot = app.address_of("hot");
    const auto expected = [&](const char* first, const char* second) {
        return fmt::format("{0:08x} 60       60.0000  hot\n  {0:08x} 45       {2}\n  {1:08x} 15       {3}\n",
                           hot, hot + 1, first, second);
    };
    EXPECT_EQ(opreport("-dn -t 50"), expected("75.0000", "25.0000"));
    EXPECT_EQ(opreport("-dn% -t 50"), expected("45.0000", "15.0000"));
}

TEST_F(text_report, call_graph) {
    add_usual_samples();
    add_usual_arcs();
    const std::string rule = std::string(79, '-') + '\n';
    EXPECT_EQ(opreport("-cn -t 50"),
              rule + "  90       90.0000  main\n60       60.0000  hot\n  60       60.0000  hot [self]\n" +
                  rule);
    EXPECT_EQ(opreport("-cn -i hot"),
              rule +
                  "  10       10.0000  hot\n  90       90.0000  main\n60       100.000  hot\n"
                  "  60       60.0000  hot [self]\n  30       30.0000  mix\n  10       10.0000  hot\n" +
                  rule);
    // A callee in a library has one entry, with both its callers and its samples.
    EXPECT_EQ(opreport("-cn -m lib | grep -B1 '^[0-9].* mix'"),
              "  30       100.000  demo                     hot\n"
              "30       30.0000  libmix.so                mix\n");
}

TEST_F(text_report, difference) {
    add_usual_samples();
    session_builder(folder, "oprofile_data", "previous")
        .add({.app = app.path(), .entries = {{app.offset_of("hot"), 20}, {app.offset_of("main"), 30}}});
    EXPECT_EQ(opreport("-lnx { session:previous } { }"), "60       85.7143  +114.2857 hot\n"
                                                         "30       ---      ---       main\n"
                                                         "10       14.2857  +++       cold\n");
    EXPECT_EQ(opreport("-lx --format=csv { session:previous } { } | cut -d, -f10,14,17"),
              "symbol,samples,baseline_samples\nhot,60,20\nmain,0,30\ncold,10,0\n");
    EXPECT_EQ(opreport("-nx session:current,previous"), "      120 100.000 demo\n");
}

TEST_F(text_report, csv_keeps_names_as_text) {
    session.add({.app = "/a,\"b\"", .event = "=E", .mask = 2, .cpu = 3, .entries = {{0, 5}}});
    EXPECT_EQ(opreport("--format=csv --label host=@web"),
              "event,count,unitmask,tgid,tid,cpu,input,app,image,symbol,vma,file,line,samples,period,build_"
              "id,host\n"
              R"('=E,1000,2,all,all,3,all,"/a,""b""","/a,""b""",,,,,5,5000,,'@web)"
              "\n");
}

TEST_F(text_report, refuses_options_that_make_no_sense) {
    add_usual_samples();
    for (const auto& [words, reason] : {std::pair("-cd", "--callgraph is incompatible with --details"),
                                        {"-Xg", "meaningless without --symbols"},
                                        {"-l%", "--global-percent is meaningless"},
                                        {"-xm lib", "--merge=lib is meaningless"},
                                        {"-t 101", "illegal threshold value"},
                                        {"--symbol", "unknown option"},
                                        {"--jobs 0", "--jobs=0"},
                                        {"--format=yaml", "unknown format"},
                                        {"--format=folded", "needs call stacks"},
                                        {"--time=1-2", "--time needs"},
                                        {"-X { cpu:0 } { }", "incompatible with --xml"}})
        expect_refusal(words, reason);
}

TEST_F(text_report, every_write_is_checked) {
    add_usual_samples();
    expect_refusal("-o /dev/full", "No space left on device");
    expect_refusal(">/dev/full", "No space left on device");
    folder.write("kept", "main 1\n");
    expect_refusal("kept -o kept", "input and output files are identical");
    expect_refusal("-o kept event:NONE", "no sample files found");
    EXPECT_EQ(output_of(folder, "cat kept"), "main 1\n");
}

} // namespace
} // namespace opsift::testing
