// Which name an address gets: in programs, libraries, stubs, stripped code, data and the kernel.
#include "libpp/image/image_library.h"
#include "libpp/image/symbols/symbol_table.h"
#include "libpp/read/common/facts.h"
#include "libutil++/files/file.h"
#include "testsuite/support/image_fixture.h"
#include "testsuite/support/session_builder.h"

#include <sys/auxv.h>

#include <random>

namespace opsift::testing {
namespace {

// The last symbol that starts at or before the address, or else the innermost with a true size around it.
std::optional<u64> start_of_cover(const std::map<u64, table_symbol>& symbols, u64 address) {
    const auto nearest = std::make_reverse_iterator(symbols.upper_bound(address));
    for (auto at = nearest; at != symbols.rend(); ++at)
        if (address - at->first < at->second.size && (at == nearest || at->second.has_true_size))
            return at->first;
    return std::nullopt;
}

TEST(symbol_table, agrees_with_a_plain_search) {
    std::mt19937_64 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    for (int round = 0; round < 200; ++round) {
        // Clusters that lie far apart crowd the buckets.
        const auto any_address = [&] { return random() % 2000 + (random() % (round % 3 + 1) << 62); };
        std::map<u64, table_symbol> distinct;
        std::vector<table_symbol> symbols;
        for (u32 count = random() % 100; count > 0; --count) {
            const table_symbol symbol{
                any_address(),    "", static_cast<u32>(random() % 200), count, symbol_binding::global,
                random() % 2 == 0};
            symbols.push_back(distinct.emplace(symbol.address, symbol).first->second);
        }
        const symbol_table table(symbols, [](const table_symbol&, const table_symbol&) { return false; });
        ASSERT_EQ(table.size(), distinct.size());
        for (int query = 0; query < 200; ++query) {
            const u64 address = any_address();
            const u32 found = table.find(address);
            ASSERT_EQ(found == symbol_source::uncovered ? std::nullopt : std::optional(table[found].address),
                      start_of_cover(distinct, address));
        }
    }
}

class elf_names : public image_fixture {
protected:
    static std::string all_names(const symbol_source& source) {
        std::vector<std::string> names;
        names.reserve(source.symbol_count());
        for (u32 index = 0; index < source.symbol_count(); ++index)
            names.emplace_back(source.symbol(index).name);
        return join(names, " ");
    }

    static constexpr const char* with_static =
        "static int hidden(void) { return 1; }\n"
        "int shown(void) { return hidden(); }\n"
        "static int last(void) { return shown(); }\n"
        "int table[8] = {1}; int zeros[4]; int (*keep)(void) = last;\n";
};

TEST_F(elf_names, one_alias_is_kept_and_markers_are_not) {
    folder.write("names.s", R"(.text
        .globl __strong, _global, second, first, tail; .weak weak, feeble
        __strong: weak: .long 0
        local: _global: .long 0
        feeble: second: first: .long 0
        "$d": "$x.1": .Llabel: .long 0
        Letext: "$data": .long 0
        "?made_up": .long 0
        tail: .long 0
        .section .init.text, "ax"
        early: .fill 99
        .data
        variable: .fill 99
    )");
    sh("as -L names.s -o names.ko");
    const symbol_source& source = open("names.ko");
    EXPECT_EQ(all_names(source), "weak _global second $data (no symbols) tail");
    EXPECT_EQ(name_at(source, 15), "second");
    EXPECT_EQ(name_at(source, 27), "tail");
    EXPECT_EQ(name_at(source, 28), "?");
}

TEST_F(elf_names, stripped_code_has_what_is_left) {
    const test_program library(folder, "lib.so", with_static,
                               "-shared -fPIC -nostdlib -fasynchronous-unwind-tables");
    const auto names = [&] {
        const symbol_source& source = open(image{.name = library.path()});
        return fmt::format("{} {} {}", name_at(source, library.offset_of("hidden") + 1),
                           name_at(source, library.offset_of("shown") + 1),
                           name_at(source, library.offset_of("last") + 1));
    };
    EXPECT_EQ(names(), "hidden shown last");
    sh("objcopy --only-keep-debug lib.so lib.debug && cp lib.so full && objcopy -xg "
       "--add-gnu-debuglink=lib.debug lib.so");
    EXPECT_EQ(names(), "hidden shown last");
    sh("objcopy -S full lib.so");
    EXPECT_EQ(names(), "? shown ?");
    search.find_functions = true;
    EXPECT_EQ(names(), fmt::format("sub_{:x} shown sub_{:x}", library.address_of("hidden"),
                                   library.address_of("last")));
    search.find_functions = false;
    sh("objcopy -S -K hidden -K last lib.debug mini && xz mini && objcopy --add-section "
       ".gnu_debugdata=mini.xz lib.so");
    EXPECT_EQ(names(), "hidden shown last");
    sh("truncate -s 99 mini.xz && objcopy --update-section .gnu_debugdata=mini.xz lib.so");
    EXPECT_EQ(names(), "? shown ?");
    EXPECT_THAT(messages(), HasSubstr("lib.so: .gnu_debugdata: the xz data is cut short"));
}

TEST_F(elf_names, stubs_alone_are_no_symbols) {
    const test_program program(folder, "demo", "int puts(const char*);\nint main(void) { puts(\"\"); }\n",
                               "-s");
    EXPECT_EQ(all_names(open("demo")), "");
}

TEST_F(elf_names, data_symbols_end_with_their_size) {
    const test_program library(folder, "lib.so", with_static, "-shared -fPIC -nostdlib");
    const symbol_source& source = open({.name = library.path(), .offsets = addressing::data_address});
    EXPECT_EQ(name_at(source, library.address_of("table") + 31), "table");
    EXPECT_EQ(name_at(source, library.address_of("zeros") + 15), "zeros");
    EXPECT_EQ(name_at(source, library.address_of("zeros") + 16), "?");
}

TEST_F(elf_names, stubs_are_where_a_disassembler_sees_them) {
    if (!has_tools("clang ld.lld llvm-objdump"))
        GTEST_SKIP() << "needs clang, ld.lld and llvm-objdump";
    folder.write("calls.c", "int one(void), two(void);\nint both(void) { return one() + two(); }\n");
    for (const char* flags :
         {"--target=x86_64-linux-gnu", "--target=i386-linux-gnu", "--target=aarch64-linux-gnu",
          "--target=aarch64-linux-gnu -mbranch-protection=bti",
          "--target=x86_64-linux-gnu -fcf-protection"}) {
        sh(fmt::format("clang {} -fuse-ld=lld -fPIC -shared -nostdlib calls.c -o lib.so", flags));
        // The targets of the two calls.
        const std::string targets =
            sh(R"(llvm-objdump -dj .text lib.so | sed -En 's/.*\t(call.?|bl)\t0x([0-9a-f]+) <[^b].*/\2/p')");
        const symbol_source& source = open("lib.so");
        std::string names;
        for (const std::string_view target : split(targets, '\n'))
            names += name_at(source, parse_number(target, 16).value()) + ' ';
        EXPECT_EQ(names, "one@plt two@plt ") << flags;
    }
    for (const char* machine : {"armv7", "riscv64"}) {
        sh(fmt::format("clang --target={}-linux-gnu -mno-relax -w -fuse-ld=lld -fPIC -shared -nostdlib "
                       "calls.c -o lib.so",
                       machine));
        EXPECT_EQ(all_names(open("lib.so")), "both one@plt two@plt") << machine;
    }
}

TEST_F(elf_names, call_frames_come_from_either_section) {
    for (const char* commands :
         {"gcc -fasynchronous-unwind-tables $flags",
          "gcc -fno-asynchronous-unwind-tables -fno-unwind-tables $flags",
          "gcc -fno-asynchronous-unwind-tables -fno-unwind-tables $flags && objcopy --only-keep-debug "
          "--compress-debug-sections lib.so lib.debug && objcopy -g --add-gnu-debuglink=lib.debug lib.so"}) {
        sh(std::string("flags='-g -O2 -fPIC -shared -nostdlib -Wl,-N a.c -o lib.so'; ") + commands);
        const program* found = fresh_library().program_of({.name = folder / "lib.so"});
        ASSERT_NE(found, nullptr);
        const program_segment& code = found->segments()[0];
        const auto rule_at = [&](const char* symbol) {
            return found->rule_at(address_in("lib.so", symbol) - code.address + code.offset).value();
        };
        // By `mark` the function has a frame, and has saved its return address.
        const unwind_rule inside = rule_at("mark");
        EXPECT_GT(inside.cfa_offset, rule_at("outer").cfa_offset) << commands;
        EXPECT_THAT(inside.saved, ::testing::Contains(::testing::Field(&unwind_rule::saved_register::number,
                                                                       inside.return_register)));
        EXPECT_FALSE(found->rule_at(0));
    }
}

TEST_F(elf_names, our_vdso_names_only_its_own_build) {
    if (::getauxval(AT_SYSINFO_EHDR) == 0)
        GTEST_SKIP() << "this process has no vdso";
    folder.write("copy.c", "#include <stdio.h>\n#include <link.h>\n#include <sys/auxv.h>\n"
                           "int main(void) { ElfW(Ehdr)* h = (void*)getauxval(AT_SYSINFO_EHDR);\n"
                           "    fwrite(h, 1, h->e_shoff + h->e_shnum * h->e_shentsize, stdout); }\n");
    sh("cc copy.c -o copy && ./copy >vdso");
    EXPECT_THAT(all_names(open(with_facts(image{.name = "[vdso]", .build_id = build_id_of("vdso")}))),
                HasSubstr("clock_gettime"));
    EXPECT_EQ(all_names(open(with_facts(image{.name = "[vdso]", .build_id = "0123456789"}))), "");
    EXPECT_EQ(messages(), "");
}

TEST_F(elf_names, the_hosts_file_does_not_stand_in_for_that_of_a_container_that_has_ended) {
    sh("cc -shared -fPIC first.c -o lib.so");
    EXPECT_THAT(all_names(open({.name = folder / "lib.so"})), HasSubstr("first"));
    EXPECT_EQ(all_names(open({.name = folder / "lib.so", .inode = {1, 2}, .file = folder / "gone/lib.so"})),
              "");
    EXPECT_THAT(messages(), HasSubstr("could not be found"));
}

class kernel_names : public elf_names {
protected:
    kernel_names() { search.root = folder / "root"; }

    static constexpr std::string_view list = "0000000000000000 A hidden\n"
                                             "ffffffff81000000 T _text\n"
                                             "ffffffff81000000 T startup\n"
                                             "ffffffff81000040 t schedule\n"
                                             "ffffffff81000080 T _etext\n"
                                             "ffffffff82000000 D jiffies\n"
                                             "ffffffff82000008 B _end\n"
                                             "ffffffffc0001040 t late\t[my_mod]\n"
                                             "ffffffffc0005000 t other\t[other]\n"
                                             "ffffffffc0001010 t early\t[my_mod]\n";
    image kernel{.name = std::string(kallsyms_image), .offsets = addressing::text_offset, .is_kernel = true};
    image module{.name = "/lib/my-mod.ko.xz", .offsets = addressing::module_offset, .is_kernel = true};
};

TEST_F(kernel_names, come_from_kallsyms_however_its_lines_end) {
    folder.write("list", list);
    for (const char* command :
         {"cat list", "sed 's/$/\\r/' list", "sed G list", "head -c -1 list", "sed '3{h;d}; $G' list",
          "sed 's/^ffff/FFFF/' list", "sed '1d; 2s/^/\\xef\\xbb\\xbf/' list"}) {
        sh(fmt::format("mkdir -p root/proc && {} >root/proc/kallsyms", command));
        EXPECT_EQ(all_names(open(kernel)), "startup schedule") << command;
        EXPECT_EQ(all_names(open(module)), "early late") << command;
    }
    EXPECT_EQ(name_at(open(kernel), 0x7f), "schedule");
    EXPECT_EQ(name_at(open(kernel), 0x80), "?");
    EXPECT_EQ(name_at(open(module), 0x3f), "early");
    folder.write("root/proc/modules", "my_mod 8192 0 - Live 0xffffffffc0000000\n");
    EXPECT_EQ(name_at(open(module), 0x1040), "late");
    kernel.anchor = "schedule";
    EXPECT_EQ(name_at(open(kernel), 0), "schedule");
    kernel.offsets = addressing::data_address;
    EXPECT_EQ(name_at(open(kernel), 0x1000000 - 0x40), "jiffies");
}

TEST_F(kernel_names, are_not_taken_from_a_hidden_list_or_another_kernel) {
    folder.write("root/proc/kallsyms", "0000000000000000 T _text\n0000000000000000 t schedule\n");
    EXPECT_EQ(all_names(open(kernel)), "");
    EXPECT_THAT(messages(), HasSubstr("kptr_restrict"));

    folder.write("root/proc/kallsyms", list);
    sh("mkdir -p root/sys/kernel && cc -shared -Wl,--build-id=0x11223344 first.c -o other && "
       "objcopy -O binary -j .note.gnu.build-id other root/sys/kernel/notes");
    kernel.build_id = "11223344";
    EXPECT_EQ(all_names(open(kernel)), "startup schedule");
    kernel.build_id = "55667788";
    EXPECT_EQ(all_names(open(kernel)), "");
    EXPECT_THAT(messages(), HasSubstr("build id 55667788"));
    search.trusts_binaries = true;
    EXPECT_EQ(all_names(open(kernel)), "startup schedule");
    EXPECT_THAT(messages(), HasSubstr("because of --trust-binaries"));
    folder.write("root/.debug/.build-id/55/667788/kallsyms", "1000 T _text\n1000 T cached\n2000 T _etext\n");
    EXPECT_EQ(all_names(open(kernel)), "cached");
}

TEST_F(kernel_names, get_lines_from_a_vmlinux_or_module_of_their_build) {
    sh("mkdir -p root/lib root/extra && gcc -g -O2 -fPIC -c first.c a.c && ld -r --build-id first.o a.o -o "
       "mod && "
       "xz <mod >root/lib/my-mod.ko.xz && ld -shared --build-id --defsym _text=first first.o a.o -o "
       "root/extra/vmlinux");
    search.image_paths = {"/extra"};
    kernel.build_id = build_id_of("root/extra/vmlinux");
    module.build_id = build_id_of("mod");
    const u64 mark = address_in("mod", "mark");
    for (const image& wanted : {kernel, module})
        EXPECT_EQ(name_at(open(wanted), mark), "mark") << wanted.name;
    folder.write("root/proc/kallsyms", list);
    for (const image& wanted : {kernel, module})
        EXPECT_EQ(chain_at(open(wanted), mark), chain_at_mark) << wanted.name;
    module.build_id = kernel.build_id;
    EXPECT_FALSE(open(module).has_lines());
}

TEST_F(kernel_names, a_session_finds_a_module_by_its_name_in_the_kernel) {
    search.image_paths = {"/lib"};
    for (const char* packing : {"cat >root/lib/my-mod.ko", "gzip >root/lib/my-mod.ko.gz",
                                "xz >root/lib/my-mod.ko.xz", "zstd >root/lib/my-mod.ko.zst"}) {
        sh(fmt::format("rm -rf root && mkdir -p root/lib && cc -c first.c -O2 && <first.o {}", packing));
        EXPECT_EQ(name_at(open({.name = "/my_mod", .offsets = addressing::text_offset}), 0), "first")
            << packing;
    }
    sh("cp first.o root/lib/my_mod.ko");
    EXPECT_EQ(all_names(open({.name = "/my_mod", .offsets = addressing::text_offset})), "");
    EXPECT_THAT(messages(), HasSubstr("matches more than one file"));
}

TEST_F(elf_names, a_binary_that_shrinks_during_a_report_is_named) {
    // The report is far longer than a pipe's and our own buffers, so most names are read after the cut.
    constexpr u64 count = 40000;
    std::string source = ".text\n";
    test_samples samples{.app = folder / "many.o", .is_kernel = true};
    for (u64 index = 0; index < count; ++index) {
        source += fmt::format("f{:0200}: .byte 0\n", index);
        samples.entries.push_back({index, 1});
    }
    folder.write("many.s", source);
    sh("as many.s -o many.o");
    session_builder(folder).add(samples);
    const outcome result = run(folder, "opreport -l --jobs 1 | { read -r; : >many.o; cat >/dev/null; }");
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("many.o was cut short"));
}

// Cut short or with bytes changed. What is read may be wrong, but every message names the file.
TEST_F(elf_names, damage_is_survived) {
    std::mt19937_64 random(2); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    search.find_functions = true;
    for (const auto& [flags, victim] : {std::pair("-shared", "lib.so"),
                                        {"-shared -gdwarf-4", "lib.so"},
                                        {"-shared -gz", "lib.so"},
                                        {"-r", "lib.so"},
                                        {"-shared -gsplit-dwarf", "a.dwo"}}) {
        sh(fmt::format("f='-g -O2 -fPIC -nostdlib -Wl,-N {}'; gcc $f -c a.c && gcc $f a.o -o lib.so", flags));
        const u64 mark = address_in("lib.so", "mark");
        const std::string whole = read_file(folder / victim);
        int warned = 0;
        for (int round = 0; round < 200; ++round) {
            std::string bytes = whole.substr(0, round % 10 == 0 ? 1 + random() % whole.size() : whole.size());
            for (int count = 0; count < 8; ++count)
                bytes[random() % bytes.size()] = static_cast<char>(random());
            folder.write(victim, bytes);
            const symbol_source& source = open("lib.so");
            all_names(source);
            line_at(source, mark);
            chain_at(source, mark);
            if (!messages().empty()) {
                ++warned;
                ASSERT_THAT(messages(), HasSubstr(folder / "lib.so"));
            }
        }
        EXPECT_GE(warned, 20) << flags;
    }
}

} // namespace
} // namespace opsift::testing
