// The formats that compilers, linkers and BOLT read.
#pragma once

#include "libpp/counts/code_profile.h"
#include "libutil++/files/output.h"

namespace opsift {

void write_llvm_sample(const code_profile& counted, output& out);
void write_gcc_afdo(const code_profile& counted, output& out);
void write_symbol_order(const code_profile& counted, output& out);
void write_call_graph_order(const code_profile& counted, output& out);
void write_bolt(const code_profile& counted, output& out);
void write_llvm_data(const code_profile& counted, output& out);

} // namespace opsift
