// Lines and inlined calls: from every form of DWARF, and from every place where it may be kept.
#include "config.h"
#include "testsuite/support/image_fixture.h"
#include "testsuite/support/session_builder.h"

namespace opsift::testing {
namespace {

// Leaves lib.so, or a module called lib.so, in the test's folder.
struct recipe {
    const char* name;
    const char* tools;
    std::string commands;

    friend std::ostream& operator<<(std::ostream& out, const recipe& shown) { return out << shown.commands; }
};

std::string build(const std::string& compiler) {
    return fmt::format("{0} -g -O2 -fPIC -c first.c a.c && {0} -g -O2 -shared -nostdlib -Wl,--build-id "
                       "first.o a.o -o lib.so",
                       compiler);
}
std::string gcc(const std::string& flags) {
    return build("gcc " + flags);
}
std::string clang(const std::string& flags) {
    return build("clang -w -fuse-ld=lld " + flags);
}
std::string module_for(const std::string& machine) {
    return "clang -g -O2 -c a.c -o lib.so --target=" + machine + "-linux-gnu";
}
std::string compress(const std::string& method) {
    return " && objcopy --compress-debug-sections=" + method +
           " lib.so && readelf -SW lib.so | grep -E 'zdebug_info|debug_info.* C '";
}
std::string with_dwz(const std::string& flags) {
    return gcc("") + " && cp lib.so twin.so && dwz " + flags + " lib.so twin.so";
}

std::vector<recipe> recipes() {
    return {
        {"dwarf2", "gcc", gcc("-gdwarf-2")},
        {"dwarf3", "gcc", gcc("-gdwarf-3")},
        {"dwarf4", "gcc", gcc("-gdwarf-4")},
        {"dwarf5", "gcc", gcc("-gdwarf-5")},
        {"dwarf64", "gcc", gcc("-gdwarf64")},
        {"lto", "gcc", gcc("-flto")},
        {"dropped_code", "gcc", gcc("-ffunction-sections -fvisibility=hidden -Wl,--gc-sections")},
        {"zlib4", "gcc", gcc("-gdwarf-4") + compress("zlib")},
        {"zlib5", "gcc", gcc("-gdwarf-5") + compress("zlib")},
        {"zdebug", "gcc", gcc("") + compress("zlib-gnu")},
        {"zstd", "gcc", gcc("") + compress("zstd")},
        {"split4", "gcc", gcc("-gdwarf-4 -gsplit-dwarf")},
        {"split5", "gcc", gcc("-gdwarf-5 -gsplit-dwarf -fdebug-types-section")},
        {"package4", "gcc dwp", gcc("-gdwarf-4 -gsplit-dwarf") + " && dwp -e lib.so && rm *.dwo"},
        {"dwz", "gcc dwz", with_dwz("-m common") + " && grep -q middle common"},
        {"dwz_relative", "gcc dwz", with_dwz("-r -m sub/common")},
        {"dwz_standard", "gcc dwz", with_dwz("-5 -m common")},
        {"module", "gcc", "gcc -g -O2 -c first.c a.c && ld -r first.o a.o -o lib.so"},
        {"clang4", "clang ld.lld", clang("-gdwarf-4")},
        {"clang5", "clang ld.lld", clang("-gdwarf-5 -ffunction-sections")},
        {"clang_zlib", "clang ld.lld", clang("-gdwarf-5 -gz")},
        {"clang_split", "clang ld.lld", clang("-gdwarf-5 -gsplit-dwarf -ffunction-sections")},
        {"clang_single", "clang ld.lld", clang("-gsplit-dwarf=single")},
        {"package5", "clang ld.lld llvm-dwp",
         clang("-gdwarf-5 -gsplit-dwarf") + " && llvm-dwp -e lib.so -o lib.so.dwp && rm *.dwo"},
        {"x86", "clang ld.lld", clang("--target=i386-linux-gnu")},
        {"arm", "clang ld.lld", clang("--target=armv7-linux-gnueabihf -mthumb")},
        {"arm64", "clang ld.lld", clang("--target=aarch64-linux-gnu")},
        {"arm64_big_endian", "clang ld.lld", clang("--target=aarch64_be-linux-gnu -gz")},
        {"mips", "clang ld.lld", clang("--target=mips-linux-gnu -gz")},
        {"powerpc", "clang ld.lld", clang("--target=powerpc-linux-gnu -gsplit-dwarf")},
        {"riscv", "clang ld.lld", clang("--target=riscv64-linux-gnu -mno-relax")},
        {"arm_module", "clang", module_for("armv7")},
        {"arm64_module", "clang", module_for("aarch64")},
        {"powerpc_module", "clang", module_for("powerpc")},
        {"riscv_module", "clang", module_for("riscv64")},
    };
}

class dwarf_forms : public image_fixture, public ::testing::WithParamInterface<recipe> {};

TEST_P(dwarf_forms, give_lines_and_inlined_calls) {
    if (!has_tools(GetParam().tools))
        GTEST_SKIP() << "needs " << GetParam().tools;
    if (GetParam().name == std::string("zstd") && sh("objcopy --help").find("zstd") == std::string::npos)
        GTEST_SKIP() << "needs an objcopy that knows zstd";
    sh(GetParam().commands);
    const u64 mark = address_in("lib.so", "mark");
    const symbol_source& source = open("lib.so");
    EXPECT_EQ(line_at(source, mark), "inner.h:4");
    EXPECT_EQ(chain_at(source, mark), chain_at_mark);
    EXPECT_EQ(name_at(source, mark - 1), "outer");
    EXPECT_EQ(chain_at(source, u64{1} << 31), ":0");
    EXPECT_EQ(messages(), "");
}

INSTANTIATE_TEST_SUITE_P(all, dwarf_forms, ::testing::ValuesIn(recipes()),
                         [](const auto& each) { return each.param.name; });

using debug_information = image_fixture;

TEST_F(debug_information, agrees_with_addr2line_at_every_address_of_optimised_code) {
    folder.write("sort.cpp", "#include <algorithm>\n"
                             "void order(int* all, int count) { std::sort(all, all + count); }\n");
    sh("g++ -g -gz -gdwarf-4 -O2 -fPIC -shared -nostdlib sort.cpp -o lib.so");
    const symbol_source& source = open("lib.so");
    std::string addresses;
    std::string ours;
    for (u32 index = 0; index < source.symbol_count(); ++index) {
        const symbol_entry entry = source.symbol(index);
        // Short of the padding after it.
        for (u64 address = entry.address; address + 16 < entry.address + entry.size; ++address) {
            addresses += fmt::format("{:#x}\n", address);
            ours += line_at(source, address) + '\n';
            for (const auto& calls : source.find_inlined({&address, 1}, {1}))
                for (size_t at = calls.size(); at-- > 0;)
                    ours += spelt(calls[at].call_site) + '\n';
        }
    }
    folder.write("addresses", addresses);
    folder.write("ours", ours);
    EXPECT_GT(split(ours, '\n').size(), 2 * split(addresses, '\n').size());
    EXPECT_EQ(
        run(folder, "addr2line -sie lib.so <addresses | sed 's/ (disc.*//' | diff - ours 2>&1 | head").out,
        "");
}

TEST_F(debug_information, paths_are_joined_and_not_tidied) {
    for (const char* flags : {"-gdwarf-4", "-gdwarf-5", "-gdwarf-5 -gz"}) {
        sh(fmt::format("gcc -g {} -O2 -fPIC -shared ./a.c -o lib.so", flags));
        const u64 mark = address_in("lib.so", "mark");
        source_line line;
        open("lib.so").find_lines({&mark, 1}, {&line, 1}, {1});
        EXPECT_EQ(line.file_name(), folder / "./sub/inner.h") << flags;
    }
}

TEST_F(debug_information, a_missing_part_is_named_and_costs_no_lines) {
    sh(gcc("-gsplit-dwarf") + " && cp first.dwo a.dwo");
    EXPECT_EQ(chain_at(open("lib.so"), address_in("lib.so", "mark")), "inner.h:4");
    EXPECT_THAT(messages(), HasSubstr("a.dwo is missing or of another build"));
    if (!has_tools("dwz"))
        GTEST_SKIP() << "needs dwz";
    sh(with_dwz("-m common") + " && rm common");
    EXPECT_EQ(chain_at(open("lib.so"), address_in("lib.so", "mark")), "inner.h:4");
    EXPECT_THAT(messages(), HasSubstr("common, which holds part"));
}

// A stripped /opt/lib.so under root/, and its debug information in lib.debug.
class debug_files : public image_fixture {
protected:
    debug_files() {
        sh(gcc("") + " && objcopy --only-keep-debug lib.so lib.debug && "
                     "objcopy -S --add-gnu-debuglink=lib.debug lib.so stripped");
        wanted.build_id = build_id_of("lib.so");
        mark = address_in("lib.so", "mark");
        search = {.root = folder / "root", .image_paths = {"/extra"}, .home = "/home/me"};
    }

    // In the commands, `put FILE PATH` copies under the root, and $id is the build id as in paths.
    const symbol_source& open_after(const std::string& commands) {
        sh(fmt::format(
            "set -e; rm -rf root; put() {{ install -D $1 root/$2; }}; id={}/{}; put stripped opt/lib.so; {}",
            wanted.build_id.substr(0, 2), wanted.build_id.substr(2), commands));
        return open(wanted);
    }

    image wanted{.name = "/opt/lib.so", .offsets = addressing::link_address};
    u64 mark = 0;
};

TEST_F(debug_files, are_found_in_every_place) {
    for (const char* commands : {
             "put lib.debug usr/lib/debug/.build-id/$id.debug",
             "put lib.debug opt/lib.debug",
             "put lib.debug opt/.debug/lib.debug",
             "put lib.debug usr/lib/debug/opt/lib.debug",
             "put lib.debug extra/deep/lib.debug",
             "put lib.debug home/me/.debug/.build-id/$id/debug",
             "put lib.so home/me/.debug/.build-id/$id/elf",
             "put lib.so home/me/.debug/.build-id/$id; rm root/opt/lib.so",
             "put lib.so .debug/.build-id/$id/elf; put first.o opt/lib.so",
             "put lib.so extra/lib.so; put first.o extra/other/lib.so; rm root/opt/lib.so",
             "put first.o opt/.debug/lib.debug; put lib.debug opt/lib.debug",
         }) {
        EXPECT_EQ(chain_at(open_after(commands), mark), chain_at_mark) << commands;
        EXPECT_EQ(messages(), "") << commands;
    }
}

TEST_F(debug_files, of_another_build_or_damaged_are_named_and_not_used) {
    for (const auto& [commands, warning] : {
             std::pair("put lib.debug opt/lib.debug; echo >>root/opt/lib.debug",
                       "root/opt/lib.debug: damaged or of"),
             {"put a.o usr/lib/debug/.build-id/$id.debug", ".debug: damaged or of another build"},
             {"put lib.debug opt/lib.debug; truncate -s 999 root/opt/lib.debug",
              "root/opt/lib.debug: cut short"},
             {"put a.o opt/lib.so", "/opt/lib.so was recorded with build id"},
             {"put a.c opt/lib.so", "/opt/lib.so is not in a usable binary format"},
             {"rm root/opt/lib.so; mkfifo root/opt/lib.so", "/opt/lib.so could not be found"},
             {"rm root/opt/lib.so; mkdir root/extra; ln -s . root/extra/loop",
              "/opt/lib.so could not be found"},
         }) {
        EXPECT_FALSE(open_after(commands).has_lines()) << commands;
        EXPECT_THAT(messages(), HasSubstr(warning));
    }
}

TEST_F(debug_files, on_the_host_are_hidden_by_a_root) {
    wanted.name = folder / "lib.so";
    EXPECT_EQ(open_after("").symbol_count(), 0);
    wanted.archive = folder / "root/archive";
    EXPECT_EQ(chain_at(open_after("put lib.so archive/$PWD/lib.so"), mark), chain_at_mark);
}

TEST_F(debug_files, in_parts_are_found_under_a_root) {
    sh(gcc("-gsplit-dwarf -fdebug-prefix-map=$PWD=/build"));
    wanted.build_id = build_id_of("lib.so");
    for (const char* place : {"build", "opt", "extra"})
        EXPECT_EQ(chain_at(open_after(fmt::format("put lib.so opt/lib.so; put a.dwo {}/a.dwo", place)), mark),
                  chain_at_mark)
            << place;
}

TEST_F(debug_files, are_downloaded_only_when_asked_for) {
#ifndef HAVE_DEBUGINFOD
    GTEST_SKIP() << "built without debuginfod";
#endif
    folder.write("serve.py", R"(import functools, http.server, os, subprocess, sys, threading
files = functools.partial(http.server.SimpleHTTPRequestHandler, directory="served")
server = http.server.HTTPServer(("127.0.0.1", 0), files)
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.exit(subprocess.call(sys.argv[1:], env={**os.environ, "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}"}))
)");
    const test_program program(folder, "demo", "static void hidden(void) {}\nint main(void) { hidden(); }\n",
                               "-Wl,--build-id");
    sh("mkdir served && objcopy --only-keep-debug demo demo.debug && cp demo full && strip demo");
    session_builder(folder).add({.app = program.path(), .entries = {{program.offset_of("hidden"), 1}}});
    const auto report = [&](const std::string& words) {
        return run(folder, "rm -rf .cache .debuginfod_client_cache; python3 serve.py " + words);
    };

    const outcome absent = report("opreport -lng");
    EXPECT_THAT(absent.out, HasSubstr(program.path()));
    EXPECT_THAT(absent.err, HasSubstr("GET"));
    sh("install -D demo.debug served/buildid/" + build_id_of("demo") + "/debuginfo");
    EXPECT_THAT(report("opreport -lng").out, ::testing::ContainsRegex("demo.c:1 +hidden"));
    const auto asks_nothing = ::testing::Not(HasSubstr("GET"));
    EXPECT_THAT(report("env -u DEBUGINFOD_URLS opreport -lng").err, asks_nothing);
    // With a symbol table, only lines are worth a download.
    sh("objcopy -g full bare && touch -r demo bare && mv bare demo");
    EXPECT_THAT(report("opreport -ln").err, asks_nothing);
    EXPECT_THAT(report("opreport -lng").out, HasSubstr("demo.c:1"));
}

TEST_F(debug_information, inlined_functions_are_rows) {
    sh(gcc(""));
    const u64 mark = address_in("lib.so", "mark");
    const u64 bias = parse_number(sh("readelf -SW lib.so | sed -n 's/.* .text *PROGBITS *//p' | { read a o "
                                     "_; echo $((0x$a - 0x$o)); }"))
                         .value();
    session_builder(folder).add(
        {.app = folder / "lib.so", .entries = {{mark - bias, 3}, {address_in("lib.so", "outer") - bias, 1}}});
    EXPECT_EQ(sh("opreport -ln --inline"), "3        75.0000  inner\n1        25.0000  outer");
}

} // namespace
} // namespace opsift::testing
