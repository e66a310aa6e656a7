// Composes a stripped Go program: an ELF file with nothing but code, the runtime's table and its descriptor.
#pragma once

#include "testsuite/support/perf_builder.h"

#include <elf.h>

#include <string>
#include <vector>

namespace opsift::testing {

// main.main is at 0x1010, with 8 bytes of main.go:10 and 0x18 of mix.go:3. The table does not describe the
// next 0x10 bytes. main.(*T).f·1 is at 0x1040, with 0x10 bytes of main.go:200.
struct go_program {
    int version = 120;
    bool is_64_bit = true;
    std::endian order = std::endian::little;
    bool is_relocated = false; // pointers are only in relocations
    u64 moved_by = 0;          // what a linker has put between the functions

    static constexpr u64 text = 0x1000;
    static constexpr u64 table = 0x2008;
    static constexpr u64 module = 0x3010;
    static constexpr u64 quantum = 4;

    std::string bytes() const {
        byte_writer relocations(order);
        const std::string functions = std::string(8, '\0') + function_table(relocations);
        byte_writer data(order);
        data.put(0).put(0);
        std::vector<u64> pointers(23);
        pointers[0] = table;
        pointers[1] = table + header_size();
        pointers[20] = pointers[22] = text + 0x10;
        pointers[21] = text + 0x50 + moved_by;
        for (const u64 each : pointers)
            put_pointer(data, module - 16, each, relocations);
        return elf_of({{".text", SHT_PROGBITS, text, std::string(0x60, '\0')},
                       {".data.rel.ro", SHT_PROGBITS, table - 8, functions},
                       {version >= 126 ? ".go.module" : ".data", SHT_PROGBITS,
                        version >= 126 ? module - 16 : 0x5000, data.str()},
                       {".noptrdata", SHT_PROGBITS, version >= 126 ? 0x5000 : module - 16,
                        version >= 126 ? "" : data.str()},
                       {".rela", SHT_RELA, 0x4000, relocations.str()}});
    }

private:
    struct section {
        std::string name;
        u32 type = 0;
        u64 address = 0;
        std::string content;
    };

    size_t word() const { return is_64_bit ? 8 : 4; }
    u64 header_size() const { return 8 + (version < 118 ? 7 : 8) * word(); }

    void put_pointer(byte_writer& to, u64 base, u64 value, byte_writer& relocations) const {
        if (is_relocated)
            relocations.put(base + to.str().size(), word()).put(8, word()).put(value, word());
        to.put(is_relocated ? 0 : value, word());
    }

    std::string function_table(byte_writer& relocations) const {
        using namespace std::literals;
        const std::string names = "main.main\0main.(*T).f\xc2\xb7"
                                  "1\0"s;
        const std::string units = byte_writer(order).put32(0).put32(13).put32(0).str();
        const std::string files = "/src/main.go\0/src/mix.go\0"s;
        // From 1, 4 and 9 the first function's frame sizes, files and lines; from 14 and 17 the second's.
        const std::string values = "\0"
                                   "\2\10\0"
                                   "\2\2\2\6\0"
                                   "\26\2\15\6\0"
                                   "\2\4\0"
                                   "\x92\3\4\0"s;

        byte_writer out(order);
        out.put32(version < 118 ? 0xfffffffa : version < 120 ? 0xfffffff0 : 0xfffffff1);
        out.put(0, 2).put(quantum, 1).put(word(), 1).put(2, word()).put(2, word());
        if (version >= 118)
            out.put(0, word());
        u64 offset = header_size();
        for (const std::string& part : {names, units, files, values, ""s})
            out.put(std::exchange(offset, offset + part.size()), word());
        out.bytes(names + units + files + values);

        const size_t field = version < 118 ? word() : 4;
        for (const u64 at : {0, 1, 2}) {
            const u64 start = at == 0 ? 0 : 0x20 + 0x10 * at;
            if (version < 118)
                put_pointer(out, table, text + 0x10 + start, relocations);
            else
                out.put32(start);
            out.put(6 * field + at * (field + 32), field);
        }
        out.put(0, field).put32(0).put(0).put32(1).put32(4).put32(9).put32(0).put32(0);
        out.put(0, field).put32(10).put(0).put32(14).put32(14).put32(17).put32(0).put32(2);
        return out.str();
    }

    std::string elf_of(std::vector<section> sections) const {
        sections.push_back({".shstrtab", SHT_STRTAB, 0, std::string(1, '\0')});
        for (const section& each : sections)
            sections.back().content += each.name + '\0';
        const size_t start = is_64_bit ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
        const size_t entry = is_64_bit ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
        byte_writer headers(order);
        headers.bytes(std::string(entry, '\0'));
        std::string body;
        u64 name = 1;
        for (const section& each : sections) {
            const u64 flags =
                (each.address != 0 ? SHF_ALLOC : 0) | (each.name == ".text" ? SHF_EXECINSTR : 0);
            headers.put32(std::exchange(name, name + each.name.size() + 1)).put32(each.type);
            headers.put(flags, word()).put(each.address, word()).put(start + body.size(), word());
            headers.put(each.content.size(), word()).put(0).put(1, word());
            headers.put(each.type == SHT_RELA ? 3 * word() : 0, word());
            body += each.content;
            body.resize((body.size() + 7) / 8 * 8);
        }
        byte_writer out(order);
        out.bytes(ELFMAG).put(is_64_bit ? ELFCLASS64 : ELFCLASS32, 1);
        out.put(order == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB, 1)
            .put(EV_CURRENT, 1)
            .put(0, 1)
            .put(0);
        out.put(ET_DYN, 2).put(is_64_bit ? EM_AARCH64 : EM_PPC, 2).put32(EV_CURRENT);
        out.put(0, word()).put(0, word()).put(start + body.size(), word()).put32(0);
        out.put(start, 2).put32(0).put(entry, 2).put(sections.size() + 1, 2).put(sections.size(), 2);
        return out.str() + body + headers.str();
    }
};

} // namespace opsift::testing
