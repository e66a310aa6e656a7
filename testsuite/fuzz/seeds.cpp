#include "testsuite/fuzz/seeds.h"

#include "libpp/write/session_writer.h"
#include "libutil++/files/file.h"
#include "libutil++/formatting.h"
#include "testsuite/fuzz/reports.h"
#include "testsuite/support/go_program.h"
#include "testsuite/support/jfr_builder.h"
#include "testsuite/support/perf_builder.h"
#include "testsuite/support/random_history.h"
#include "testsuite/support/run.h"

namespace opsift::testing {
namespace {

constexpr std::endian byte_orders[] = {std::endian::little, std::endian::big};

// The code of /app lies between these offsets.
constexpr u64 first_offset = 0x300;
constexpr u64 last_offset = 0x500;

std::vector<machine_abi> machines() {
    return {{std::endian::little, 8}, {std::endian::little, 4}, {std::endian::big, 8}};
}

sample_table some_samples() {
    sample_table table{.count = 1000};
    for (u64 offset = first_offset; offset < last_offset; offset += 0x30) {
        table.add(offset, 3);
        table.add(arc_key(offset + 0x20, offset), 2);
    }
    return table;
}

perf_builder some_recording(u64 fields, std::endian order) {
    constexpr u64 kernel = 0xffffffff81000000;
    constexpr u64 bp_sp_and_ip = 7 << 6;
    perf_builder data({{.fields = fields, .register_mask = bp_sp_and_ip},
                       {.name = "", .fields = fields, .is_frequency = true, .register_mask = bp_sp_and_ip}},
                      order);
    data.text_feature(6, "x86_64").text_feature(8, "CPU").build_id("/lib", "0123abcd").kernel(kernel);
    data.exec(1, "app").map({.start = 0x1000, .length = 0x2000, .path = "/app"});
    data.map({.start = 0x9000, .path = "//anon"}).map({.start = 0x200000, .path = "/lib", .build_id = "ab"});
    data.map({.pid = -1, .start = kernel + 0x1000000, .path = "/ext4.ko"}).fork(1, 2).thread(1, 3);
    for (u64 ip = 0x1000 + first_offset; ip < 0x1000 + last_offset; ip += 0x60)
        data.sample({.ip = ip,
                     .callers = {ip + 0x20, 0x9010},
                     .data_address = ip + 0x400,
                     .totals = {ip, ip},
                     .registers = {0x7000, 0x7000, ip},
                     .stack = data.writer().put(ip + 0x20).put(ip + 0x40).str(),
                     .branches = {{ip, ip + 8}}});
    data.finish_round().rename(1, 3, "worker").record(2, 0, data.writer().put(100).put(4).str());
    data.sample({.pid = 2,
                 .ip = kernel + 8,
                 .callers = {user_context, 0x1400},
                 .event = 1,
                 .is_kernel = true,
                 .totals = {0x2000, 0x2000},
                 .registers = {0, 0, 0}});
    return data;
}

} // namespace

std::string compile_library(const scratch& root, std::string_view flags) {
    root.write("a.c",
               "volatile int sink; char zeroed[64]; int outside(int);\n"
               "static inline __attribute__((always_inline)) void inner(int n) { sink = outside(n); }\n"
               "static inline __attribute__((always_inline)) void middle(int n) {\n"
               "    while (n-- > sink) inner(n); }\n"
               "int outer(int n) { middle(n); return outside(sink) + 1; }\n"
               "int _Z5firsti(int n) { return outer(n) + outer(sink); }\n");
    output_of(root, fmt::format("cc -g -O1 -fPIC -shared -nostdlib -Wl,-z,noseparate-code,-z,norelro "
                                "-fdebug-prefix-map=$PWD=/ {} -o a.so a.c",
                                flags));
    return read_file(root / "a.so");
}

seed_list filename_seeds(const scratch& /*root*/) {
    const std::string app = file_part("/usr/bin/make");
    seed_list seeds;
    for (const std::string& image : {app, module_part("ext4"), anonymous_part("[vdso]", 7, 0x1000, 0x1fff)})
        for (const std::string& callee : {std::string(), image})
            seeds.push_back(sample_path{app, image, callee, "CYCLES", 1000, 1, 7, 8}.text());
    return seeds;
}

seed_list sample_file_seeds(const scratch& /*root*/) {
    seed_list seeds;
    for (const machine_abi& abi : machines())
        seeds.push_back(encode_sample_table(some_samples(), abi));
    return seeds;
}

seed_list abi_seeds(const scratch& /*root*/) {
    seed_list seeds;
    for (const machine_abi& abi : machines())
        seeds.push_back(abi.text() + '\0' + encode_sample_table(some_samples(), abi));
    return seeds;
}

seed_list spec_seeds(const scratch& /*root*/) {
    return {
        "/app\nlib-image:*libc*,[a-z]?\\,\nimage-exclude:x\nevent:CYCLES\ncount:1000\nunit-mask:0x1",
        "tgid:1,all\n{\ncpu:0\nsession:a,b\nsession-exclude:b\n}\n{\ntid:2\ncomm:a\narchive:/a\nimage:app\n}",
        "# counters\npmc: SQ_WAVES TCC_HIT[0], CYCLES\nrange: 0:1\n"};
}

seed_list perf_data_seeds(const scratch& /*root*/) {
    seed_list seeds;
    for (const u64 more :
         {u64{0}, u64{with_read | with_id | with_raw | with_branches}, u64{with_registers | with_stack}})
        for (const std::endian order : byte_orders) {
            perf_builder data = some_recording(usual_fields | more, order);
            seeds.insert(seeds.end(), {data.file(), data.pipe()});
            seeds.push_back(data.compress(200, more == 0 ? 81 : 83).file());
        }
    return seeds;
}

seed_list history_seeds(const scratch& /*root*/) {
    std::vector<perf_event> only_traced = events_of_level(3);
    only_traced[0].records_switches = false;
    seed_list seeds;
    for (const auto& events : {events_of_level(1), events_of_level(2), events_of_level(3), only_traced})
        for (const std::endian order : byte_orders) {
            const auto seed = static_cast<u32>(seeds.size());
            const history_damage damage =
                order == std::endian::big ? history_damage::switches : history_damage::none;
            perf_builder data = compose_history({seed, 30, damage, events, order}).data;
            seeds.push_back(data.file());
            seeds.push_back(data.switch_out({1, 2}, false, perf_task{0}).lost({1, 2}).pipe());
        }
    return seeds;
}

seed_list script_seeds(const scratch& /*root*/) {
    return {"# cmdline : perf record a\n# event : name = e, { sample_period, sample_freq } = 499, freq = 1\n"
            "Web Tally 2   123/124   [001]   848.815587:       1001 cycles:u: \n"
            "\t            1125 in (inlined)\n\t            1125 f(int)+0x1f (/app)\n  a.c:3\n"
            "\tffffffff81703864 alloc+0x374 ([kernel.kallsyms])\n\n",
            "    7 PERF_RECORD_COMM exec: a:7/7\n"
            "    7 PERF_RECORD_MMAP2 7/7: [0x401000(0x1000) @ 0 fe:00 1 2]: r-xp /app\n"
            "    7 PERF_RECORD_FORK(7:8):(7:7)\n    8 e:            401438\n",
            "a 1.000000: raw:exit: NR 0 = 5     7f211d244176 read (/c)\n ABI:2    AX:0x0\n",
            "1.000000: e:      7fadb81fa110 data+0x0 (/d)           401125 f+0x1 (/a+0x1125) insn: 48 89\n"};
}

seed_list dump_seeds(const scratch& /*root*/) {
    return {"1 100 0x2b8 [0x78]: PERF_RECORD_MMAP2 7/7: [0x401000(0x1000) @ 0 fe:00 1 2]: r-xp /app\n"
            "1 110 0x2c8 [0x78]: PERF_RECORD_COMM exec: a:7/7\n"
            "1 150 0x300 [0x30]: PERF_RECORD_FORK(8:8):(7:7)\n"
            "1 150 0x300 [0x38]: PERF_RECORD_LOST: id:5: lost:12\n\n"
            "0x5f8@perf.data [0x30]: event: 9\n.\n. ... raw event: size 48 bytes\n\n"
            "1 200 0x5f8 [0x30]: PERF_RECORD_SAMPLE(IP, 0x2): 8/8: 0x401438 period: 10 addr: 0\n"
            "... FP chain: nr:3\n.....  0: fffffffffffffe00\n.....  1: 0000000000401438\n"
            ".....  2: 0000000000401400\n... sample_read:\n ... thread: a:7\na 7 0.000000: 3 one:\n"
            "Aggregated stats:\n  TOTAL events: 2\ncycles stats:\n  SAMPLE events: 1\n"};
}

seed_list atp_seeds(const scratch& /*root*/) {
    return {"TraceFileVersion=3.2\nApplication=app\n"
            "=====ocl API Trace Output=====\n1\n2\n0 = clA ( 1;2 )\n = clB (  )\n"
            "=====ocl Timestamp Output=====\n1\n2\n7    clA     100     130\n7    clB     200     250\n"
            "=====CodeXL ocl Stack Trace Output=====\n1\n2\n"
            "clA\tT<unsigned&nbsp;char>::f\t5\tC:\\a.cpp\nclB\t0x7FF6A1B21C40+NULL\n",
            "=====hsa Stack Trace Output=====\n9\n2\nf\tNA\t40\t/x/v.cpp\nf\n"};
}

seed_list folded_seeds(const scratch& /*root*/) {
    return {"# note\nmain;a;b;a 3\nmain;_Z3bari;read_[k] 2.5\nmain;Lx/Y;::run_[j] 18446744073709551\n"};
}

seed_list json_seeds(const scratch& /*root*/) {
    return {
        R"x({"nodes":[{"id":1,"callFrame":{"functionName":"(root)"},"children":[2,7]},)x"
        R"x({"id":7,"callFrame":{"functionName":"(idle)","url":"","lineNumber":-1}},)x"
        R"({"id":2,"callFrame":{"functionName":"f","url":"file:///a%20b.js","lineNumber":2,"columnNumber":4},)"
        R"("hitCount":3,"positionTicks":[{"line":4,"ticks":2}]},{"id":3,"parent":2,"callFrame":{}}],)"
        R"("startTime":10,"endTime":9000,"samples":[2,7,2,3,2],"timeDeltas":[900,1000,-5,1e3,2.5]})",
        R"({"profiles":[{"type":"sampled","name":"Process 1 Thread 2 \"w\"","unit":"seconds","startValue":0,)"
        R"("endValue":1,"samples":[[0,1],[0],[]],"weights":[0.01,0.01,2]},)"
        R"({"type":"evented","unit":"milliseconds","events":[{"type":"O","at":1,"frame":0},)"
        R"({"type":"O","at":2.5,"frame":1},{"type":"C","at":4,"frame":1},{"type":"C","at":9,"frame":0}]}],)"
        R"("shared":{"frames":[{"name":"a","file":"/a.py","line":3,"col":null},{"name":"\u00e9","col":1}]}})",
        R"({"shared":{"frames":[{"name":"a"}]},"profiles":[)"
        R"({"type":"sampled","unit":"none","samples":[[0],[0,0]],"weights":[0.25,3]}]})"};
}

seed_list callgrind_seeds(const scratch& /*root*/) {
    const std::string body =
        "positions: instr line\nevents: Ir Dw\nob=(1) /app\nfl=(1) a.c\nfn=(1) main\n0x10 3 5 1\nfi=(2) a.h\n"
        "+2 -1 2\njcnd=1/2 +4 *\n* *\ncob=(2) /libc.so\ncfi=(1)\ncfn=(2) f'2\ncalls=1 0x40 9\n* * 7\n"
        "ob=(2)\nfn=(2)\n0x40 9 7\n";
    return {body, "creator: callgrind-3\npid: 1\ncmd: app\nthread: 1\n" + body + "totals: 14 1\n",
            "creator: opsift\nevent: Ir : cpu (0.1 samples)\n" + body + "part: 2\nthread: 2\n" + body,
            "cmd: app\nevents: Ir\nfl=a.c\nfn=f\n1 2\nsummary: 2\n"};
}

seed_list pprof_seeds(const scratch& root) {
    return {converted_to_pprof(root, root.write("in", perf_data_seeds(root).front())),
            converted_to_pprof(root, root.write("in", script_seeds(root).front()))};
}

seed_list jfr_seeds(const scratch& /*root*/) {
    return {busy_jfr_chunk(), busy_jfr_chunk() + busy_jfr_chunk(true, 1)};
}

seed_list jit_map_seeds(const scratch& /*root*/) {
    return {"1000 40 LazyCompile:*f a.js:1\n0x1020 0x100 second\r\n\nnonsense\n"};
}

seed_list jitdump_seeds(const scratch& /*root*/) {
    constexpr u64 base = 0x1000;
    seed_list seeds;
    for (const std::endian order : byte_orders) {
        byte_writer dump(order);
        dump.put32(0x4A695444).put32(1).put32(40).put32(62).put32(0).put32(1).put(0).put(0);
        const auto add = [&](u32 kind, u64 time, const byte_writer& body) {
            dump.put32(kind).put32(16 + body.str().size()).put(time).bytes(body.str());
        };
        add(2, 1, byte_writer(order).put(base).put(1).put(base).put32(42).put32(0).padded("a.js"));
        for (const u64 index : {1, 2})
            add(0, index, byte_writer(order).put(0).put(base).put(base).put(64).put(index).padded("f"));
        add(1, 4, byte_writer(order).put(0).put(0).put(base).put(base + 256).put(64).put(1));
        seeds.push_back(dump.str());
    }
    return seeds;
}

seed_list elf_seeds(const scratch& root) {
    seed_list seeds;
    for (const char* flags : {"-gdwarf-5", "-gdwarf-4 -O2", "-gdwarf-2 -fno-asynchronous-unwind-tables",
                              "-gdwarf64", "-gz", "-gsplit-dwarf", "-s", "-c -ffunction-sections", "-c -gz"})
        seeds.push_back(compile_library(root, flags));
    return seeds;
}

seed_list go_seeds(const scratch& /*root*/) {
    return {go_program{}.bytes(), go_program{116, false, std::endian::big, true}.bytes(),
            go_program{126, true, std::endian::little, true}.bytes()};
}

seed_list kallsyms_seeds(const scratch& /*root*/) {
    return {"ffffffff81000000 T _text\nffffffff81000040 t schedule\nffffffff81000100 T _etext\n"
            "ffffffff82000000 D jiffies\nffffffffc0001010 t ext4_read\t[ext4]\n"};
}

seed_list name_seeds(const scratch& /*root*/) {
    return {"_Z1fSt3mapIilSt4lessIiESaISt4pairIKilEEE",
            "_Z1fN9__gnu_cxx17__normal_iteratorIPKiSt6vectorIiSaIiEEEE",
            "_Z1fNSt7__cxx1112basic_stringIwSt11char_traitsIwESaIwEEE",
            "_ZNK3geo3Vec5labelB5cxx11Ev@plt",
            "_ZZN12_GLOBAL__N_11fEvENKUliE_clEi.cold",
            "_ZN4core3fmt5write17h0123456789abcdefE",
            "_RNvCs1234_7mycrate3foo",
            "Ljava/lang/String;indexOf(I[[JLa/B;)Z~2",
            "void (*geo::pick<std::vector<int, std::allocator<int> > >(int))(char) const [clone .isra.0]",
            "bool geo::operator< <int>(A const&)::{lambda(int)#1}::operator()(int) const",
            "<alloc::vec::Vec<T> as core::ops::Drop>::drop::{{closure}}",
            "net/http.(*Server).Serve[go.shape.int].func1"};
}

} // namespace opsift::testing
