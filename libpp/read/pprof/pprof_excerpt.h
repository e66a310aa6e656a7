// Writes a profile anew with some of its samples, and only the locations, functions, mappings and strings
// that those refer to.
#pragma once

#include "libpp/read/pprof/messages.h"
#include "libutil++/hash.h"

#include <string>
#include <vector>

namespace opsift::pprof {

class excerpt_writer {
public:
    // Borrows both. The tables are those of the bytes, and have been checked against each other.
    excerpt_writer(std::string_view bytes, const tables& decoded) : bytes_(bytes), tables_(decoded) {}

    void add(const sample& taken);
    // The first mapping is the program of the samples that name none.
    void keep_first_mapping();

    // Not yet compressed. It can be called only once.
    std::string finish();
    // After finish().
    bool has_kernel_addresses() const { return has_kernel_addresses_; }

private:
    void find_what_is_used();

    std::string_view bytes_;
    const tables& tables_;
    std::string encoded_;
    // Ids, but indexes for the strings.
    hash_set<u64> locations_;
    hash_set<u64> functions_;
    hash_set<u64> mappings_;
    hash_set<u64> strings_;
    bool has_kernel_addresses_ = false;
};

} // namespace opsift::pprof
