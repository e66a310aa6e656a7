// Applies a specification to the single samples of a recording. Which program a sample is of may be known
// only later, so a sample first gets a key, which it shares with all that no specification tells from it.
#pragma once

#include "libpp/read/excerpt/excerpt.h"
#include "libpp/read/recording/change_log.h"
#include "libpp/read/recording/recording.h"
#include "libpp/read/recording/sample_counter.h"
#include "libutil++/numbering.h"

#include <vector>

namespace opsift::perf {

// What decides whether a piece in a spool is kept: nothing, or the change, life or key of a number.
enum class piece_kind : u8 { wanted, change, of_life, sample, for_key };

constexpr u64 tag_of(piece_kind kind, u64 number = 0) {
    return number << 8 | static_cast<u8>(kind);
}
constexpr piece_kind kind_of(u64 tag) {
    return static_cast<piece_kind>(tag & 0xff);
}
constexpr u32 number_of(u64 tag) {
    return static_cast<u32>(tag >> 8);
}

class sample_selection {
public:
    // Borrows both. The recording is to have had no records yet.
    sample_selection(const excerpt_request& asked, recording& run);

    change_log& changes() { return changes_; }

    // The recording must have had the changes up to the sample's time. Keys count up from 0.
    u32 key_of(const sample& taken);
    size_t key_count() const { return numbered_.keys().size(); }
    u32 event_of(u32 key) const { return numbered_.keys()[key].event; }

    // Once the recording has had all changes: whether such samples are kept. With `is_comm_app`, a thread's
    // name stands for its program.
    bool decide(u32 key, const event& counted, bool is_comm_app = false);

    // Once the recording has had all changes: whether the thread's waits at that time are selected, whatever
    // the events. If so, they keep what names it.
    bool decide_waits(i32 pid, i32 tid, i32 cpu, moment clock);

    // The call chain to keep of a sample, valid until the next call: with what its registers and stack add,
    // and with 1 for each user address that lies in no mapping, as that is just a word from the stack.
    std::span<const u64> chain_of(const sample& taken);

    void keep_kernel_mapping() { used_.emplace(kallsyms_image); }

    // By what has been decided.
    change_log::needs needed() const { return changes_.needed(used_); }
    bool keeps(u64 tag, const change_log::needs& needed) const;

private:
    struct sample_key {
        u32 event = 0;
        i32 pid = 0;
        i32 tid = 0;
        i32 cpu = 0;
        comm_id comm{};
        execution_id executing{};
        life_id life{};
        site_id code{};
        site_id data{};
        u32 unused = 0; // It is hashed by whole words.

        bool operator==(const sample_key&) const = default;
    };

    const image& image_of(site_id site);
    bool accepts_thread(const sample_key& of, const image& sampled, bool is_comm_app);

    const selector& wanted_;
    recording& run_;
    counting_context& read_;
    locator places_;
    change_log changes_;
    name_set used_;
    numbering<sample_key, hash_map<sample_key, u32, hash_bytes>> numbered_;
    std::vector<std::optional<bool>> verdicts_;
    hash_map<sample_key, bool, hash_bytes> verdicts_on_waits_;
    std::map<site_id, image> images_;
    std::vector<u64> chain_;
};

// Which of the files that a reading found beside its input those changes lead to.
std::vector<std::string> side_files_of(const change_log::needs& kept, const std::vector<std::string>& places);

} // namespace opsift::perf
