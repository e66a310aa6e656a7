// Writes a chunk anew with some of its samples. No byte is copied: it has types of its own, with only the
// fields that a profile is made from.
#pragma once

#include "libpp/read/jfr/chunk_writer.h"
#include "libpp/read/jfr/samples.h"

#include <string>

namespace opsift::jfr {

class excerpt_writer {
public:
    // Borrows the chunk.
    excerpt_writer(chunk& from, const chunk_facts& facts);

    void add(const sample& taken);
    std::string finish() const { return written_.finish(from_.clock()); }

private:
    u64 thread_key(value thread);
    u64 stack_key(value stack);
    u64 method_key(value method);
    u64 tier_key(value tier);

    chunk& from_;
    chunk_writer written_;
    hash_map<value, u64> thread_keys_;
    hash_map<value, u64> stack_keys_;
    hash_map<value, u64> method_keys_;
    hash_map<value, u64> tier_keys_;
    text_map<std::string, u64> class_keys_;
};

} // namespace opsift::jfr
