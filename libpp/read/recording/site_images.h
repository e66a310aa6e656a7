// Turns sites into the images of a profile, and their offsets into those that the images go by.
#pragma once

#include "libpp/model/profile_builder.h"
#include "libpp/read/recording/recording.h"
#include "libpp/read/recording/sample_counter.h"

#include <map>
#include <string>

namespace opsift::perf {

// A file of /proc/sys/kernel, on the machine or under the root that images are sought in.
std::optional<std::string> kernel_setting(const read_request& request, const std::string& name);

// It adds only the images that are asked for.
class site_images {
public:
    // Borrows all three.
    site_images(const counting_context& read, const description& described, profile_builder& builder);

    image_id image_of(site_id site) { return translation_of(site).image; }
    void translate(site_id site, std::span<cell> cells);
    // Its image is a site before the call.
    void translate(frame& entry);
    slice_key key_of(const bucket_key& key, event_id event);

    // The JIT files that were used: where each was found, by its place in an archive.
    const std::map<std::string, std::string>& side_files() const { return side_files_; }

private:
    struct translation {
        image_id image = no<image_id>;
        u64 shift = 0;
        bool is_named = false;
        bool has_wrong_callers = false;    // they were found by the unwind rules of another file
        string_id name = string_id::empty; // of all the site, if no JIT names its parts
        const jit_code* dump = nullptr;
        const jit_code* map = nullptr;
        const jit_code* grown_dump = nullptr;
    };

    const translation& translation_of(site_id id);
    void anchor_kernel(image& kernel, translation& result) const;
    bool is_of_other_kernel() const;
    void find_jit_files(const site& memory, translation& result);
    const jit_code* perf_map_of(i32 pid);
    u64 name_of(const translation& how, u64 offset);

    const counting_context& read_;
    const description& described_;
    profile_builder& builder_;
    id_vector<site_id, translation> translations_;
    std::map<i32, std::optional<jit_code>> maps_;
    std::map<u32, std::optional<jit_code>> grown_dumps_;
    std::map<std::string, std::string> side_files_;
};

} // namespace opsift::perf
