// Why a thread waited, and in whose code, by the kernel's frames in the sample of its switch.
#pragma once

#include "libpp/model/profile_builder.h"
#include "libpp/model/symbols.h"
#include "libpp/read/time/history.h"
#include "libutil++/hash.h"

namespace opsift {

// If frames speak for several, the first holds: a page fault waits for the disk, and may happen in a pipe.
enum class wait_reason : u8 { page_fault, disk, futex, sleep, child, poll, pipe, socket, unknown };

// "(blocked: futex)"
std::string_view blocked_name(wait_reason reason);

struct wait_site {
    stack_id stack = no<stack_id>; // without the scheduler's own frames
    wait_reason reason = wait_reason::unknown;
};

class wait_sites {
public:
    // Borrows both, and adds frames to the profile. Without `files`, kernel frames have no names.
    wait_sites(profile_builder& builder, symbol_finder* files) : builder_(builder), files_(files) {}

    wait_site of(const spot& sampled);

private:
    struct function_role {
        wait_reason reason = wait_reason::unknown;
        bool is_scheduler = false;
    };

    function_role role_of(const frame& entry);

    profile_builder& builder_;
    symbol_finder* files_;
    hash_map<std::pair<image_id, u64>, function_role> roles_;
};

} // namespace opsift
