// An ELF file of any class, byte order and machine, with its headers decoded.
#pragma once

#include "libpp/model/programs.h"
#include "libutil++/files/whole_file.h"

#include <bit>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct Elf;

namespace opsift {

struct elf_section {
    std::string name;
    u32 type = 0;
    u32 link = 0;
    u32 info = 0;
    u64 flags = 0;
    u64 address = 0;
    u64 offset = 0;
    u64 size = 0;
    u64 alignment = 0;
    u64 entry_size = 0;

    bool is_code() const;
    bool is_compressed() const;
};

using elf_handle = std::unique_ptr<Elf, int (*)(Elf*)>;

// Any thread may call it. It holds no descriptor, since a profile can have thousands of images.
// The constructors throw if the bytes are not ELF.
class elf_file {
public:
    // A module whose name ends in .ko.gz, .ko.xz or .ko.zst is decompressed.
    explicit elf_file(const regular_file& file);
    // `path` is for messages.
    elf_file(std::string bytes, std::string path);
    elf_file(const elf_file&) = delete;
    elf_file& operator=(const elf_file&) = delete;

    const std::string& path() const { return path_; }
    std::string_view bytes() const { return bytes_; }

    bool is_64_bit() const { return is_64_bit_; }
    std::endian order() const { return order_; }
    u16 machine() const { return machine_; } // EM_*
    u32 flags() const { return flags_; }
    bool is_relocatable() const { return is_relocatable_; }
    bool is_position_independent() const { return is_position_independent_; }
    // Lower-case hex; empty if it has none.
    const std::string& build_id() const { return build_id_; }

    std::span<const program_segment> segments() const { return segments_; }
    // By their ELF index.
    std::span<const elf_section> sections() const { return sections_; }
    // The first of that name or SHT_* type; null if there is none.
    const elf_section* find_section(std::string_view name) const;
    const elf_section* find_section(u32 type) const;
    // Null if the address is in none.
    const elf_section* code_section_at(u64 address) const;

    // What the file has of that range or section, as it is stored.
    std::string_view bytes(u64 offset, u64 size) const;
    std::string_view bytes(const elf_section& section) const;
    std::string_view bytes_of(std::string_view section_name) const;
    // Up to `size` bytes at a link-time address, within one section.
    std::string_view bytes_at(u64 address, u64 size) const;

    // From a link-time address to the end of its segment, which needs no section headers.
    std::string_view loaded_from(u64 address) const;
    // The address and the bytes of .eh_frame_hdr, as the loader finds it.
    std::pair<u64, std::string_view> frame_index() const {
        return {frame_index_.address, bytes(frame_index_.offset, frame_index_.file_size)};
    }

    // Whether addresses can lie in the section. All of a module's are at 0, where only .text counts.
    static bool is_placed(const elf_section& section);

    void release(std::string_view part) const { content_.release(part); }

    // A libelf handle on bytes(), which cannot be written. It is for one thread at a time.
    elf_handle open_handle() const;

private:
    void read_headers();

    std::string path_;
    whole_file content_;
    std::string_view bytes_;
    bool is_64_bit_ = false;
    bool is_relocatable_ = false;
    bool is_position_independent_ = false;
    std::endian order_ = std::endian::native;
    u16 machine_ = 0;
    u32 flags_ = 0;
    std::string build_id_;
    std::vector<program_segment> segments_;
    program_segment frame_index_;
    std::vector<elf_section> sections_;
};

} // namespace opsift
