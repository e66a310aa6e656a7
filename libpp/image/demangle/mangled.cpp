// Itanium C++ and Rust names, by libiberty or else by the C++ runtime.
#include "config.h"

#include "libpp/image/demangle/forms.h"

#ifdef HAVE_LIBIBERTY
// Or the header declares basename() a second time, in a way that C++ refuses.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
// It is also the name of a function of ours.
#undef hex_value

#include <csetjmp>
#else
#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#endif

#include <array>

namespace opsift {
namespace {

// The C++ demanglers keep their tables on the stack, and libiberty refuses longer names for that reason.
constexpr size_t longest_cxx_name = 1024;

#ifdef HAVE_LIBIBERTY

// A name can refer back to its own parts, and so double in length with every few bytes.
constexpr size_t longest_result = size_t{64} << 10;

struct sink {
    std::array<char, longest_result> bytes;
    size_t size;
    std::jmp_buf full;
};

// The callback has no way to say stop, and an exception may not pass through C.
void collect(const char* piece, size_t size, void* target) {
    sink& result = *static_cast<sink*>(target);
    if (size > result.bytes.size() - result.size)
        std::longjmp(result.full, 1);
    result.size += std::string_view(piece, size).copy(result.bytes.data() + result.size, size);
}

bool run(decltype(&cplus_demangle_v3_callback) demangler, const char* name, sink& result) {
    result.size = 0;
    if (setjmp(result.full) != 0)
        return false;
    return demangler(name, DMGL_PARAMS | DMGL_ANSI, collect, &result) != 0;
}

bool append_by_library(std::string_view name, std::string& printed) {
    // Rust's older names are valid C++ names that end in a hash, so Rust has the first try at those.
    constexpr size_t hash_ending = std::string_view("17h0123456789abcdefE").size();
    const bool ends_in_hash =
        name.size() > hash_ending && name.substr(name.size() - hash_ending).starts_with("17h");
    if (!ends_in_hash && name.size() <= longest_cxx_name && append_common_name(name, printed))
        return true;
    const bool may_be_rust = name[1] == 'R' || name.find("17h") != std::string_view::npos;
    sink result;
    const bool is_known =
        (may_be_rust && run(rust_demangle_callback, name.data(), result)) ||
        (name.size() <= longest_cxx_name && run(cplus_demangle_v3_callback, name.data(), result));
    if (!is_known)
        return false;
    printed.append(result.bytes.data(), result.size);
    return true;
}

#else

bool append_by_library(std::string_view name, std::string& printed) {
    if (name.size() > longest_cxx_name)
        return false;
    const std::unique_ptr<char, void (*)(void*)> result(
        abi::__cxa_demangle(name.data(), nullptr, nullptr, nullptr), std::free);
    if (result)
        printed += result.get();
    return result != nullptr;
}

#endif

} // namespace

bool append_demangled(std::string_view name, std::string& printed) {
    if (!name.starts_with("_Z") && !name.starts_with("_R") && !name.starts_with("_GLOBAL_"))
        return false;
    std::array<char, 16 * longest_cxx_name> terminated; // Rust's names may be longer
    if (name.size() >= terminated.size() || name.find('\0') != std::string_view::npos)
        return false;
    terminated[name.copy(terminated.data(), name.size())] = '\0';
    return append_by_library({terminated.data(), name.size()}, printed);
}

} // namespace opsift
