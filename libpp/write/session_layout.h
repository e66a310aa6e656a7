// Under which name and key a session files each place of a profile.
//
// Binaries and the kernel go by their paths. Everything else becomes anonymous memory, in regions of 4 GiB,
// since the key of a call has 32 bits for each end. Names that the profile itself gives, and the vdso's, go
// into JIT objects.
#pragma once

#include "libpp/counts/plain_counts.h"
#include "libutil++/parallel.h"

#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace opsift {

class image_library;

enum class part_id : u32 {};

// An image as a sample file's name and header have it.
struct session_part {
    std::string text;
    bool is_kernel = false;
    u64 mtime = 0;
    u64 anon_start = 0;
    std::string jit_path;                    // below APP/{dep}/; empty if it has no JIT object
    const std::string* jit_object = nullptr; // its bytes
};

struct session_place {
    part_id part{};
    u64 key = 0;
};

// Borrows its arguments.
class session_layout {
public:
    // Throws if the profile has names but no addresses.
    session_layout(const profile& samples, image_library& images, workers pool);

    session_place place(code_place at);
    std::string app_part(image_id app) const;
    const session_part& operator[](part_id id) const { return parts_[id]; }

private:
    // One address may have several names, as in two processes; each is then in another layer. A layer's
    // number stands where a region has its tgid, and layer 0 has no names.
    struct spot {
        u32 layer;
        u64 address;
    };
    struct named_memory {
        std::map<u32, std::map<u64, std::string_view>> layers;
        std::map<std::string_view, spot> spot_of_name;
        u64 highest_address = 0;
    };

    void add_name(code_place at, u64 address, std::string_view name);
    session_part file_part_of(const image& binary);
    part_id add_part(session_part part);
    session_place in_region(image_id where, u32 layer, u64 address);

    const profile& samples_;
    image_library& images_;
    workers pool_;
    id_vector<part_id, session_part> parts_;
    std::map<std::string, part_id> by_text_;
    id_vector<image_id, part_id> whole_images_; // `no` for those that are cut into regions
    std::map<std::string_view, part_id> apps_;
    std::map<std::tuple<image_id, u32, u64>, part_id> regions_;
    std::map<std::string, named_memory> memories_; // by the label of their regions
    std::map<std::pair<image_id, u64>, spot> spot_of_place_;
    std::map<std::string, std::string> jit_objects_; // by their paths
};

} // namespace opsift
