// Sound inputs for the fuzzers to start from. Those of profiles refer to /app in `root`.
#pragma once

#include "testsuite/support/scratch.h"

#include <string>
#include <vector>

namespace opsift::testing {

using seed_list = std::vector<std::string>;

// A small library with inlined calls, a PLT and data.
std::string compile_library(const scratch& root, std::string_view flags = "");

seed_list filename_seeds(const scratch& root);
seed_list sample_file_seeds(const scratch& root);
seed_list abi_seeds(const scratch& root);
seed_list spec_seeds(const scratch& root);
seed_list perf_data_seeds(const scratch& root);
seed_list history_seeds(const scratch& root);
seed_list script_seeds(const scratch& root);
seed_list dump_seeds(const scratch& root);
seed_list atp_seeds(const scratch& root);
seed_list folded_seeds(const scratch& root);
seed_list json_seeds(const scratch& root);
seed_list callgrind_seeds(const scratch& root);
seed_list pprof_seeds(const scratch& root);
seed_list jfr_seeds(const scratch& root);
seed_list jit_map_seeds(const scratch& root);
seed_list jitdump_seeds(const scratch& root);
seed_list elf_seeds(const scratch& root);
seed_list go_seeds(const scratch& root);
seed_list kallsyms_seeds(const scratch& root);
seed_list name_seeds(const scratch& root);

} // namespace opsift::testing
