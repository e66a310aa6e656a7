// The symbols of a kernel and of its modules, from kallsyms.
#pragma once

#include "libpp/image/find/binaries.h"
#include "libpp/image/kernel/kallsyms.h"

namespace opsift {

// Whether the image's names come from kallsyms.
bool is_in_kallsyms(const image& wanted);

// As the kernel spells it: /lib/modules/.../x-y.ko.xz is x_y.
std::string kernel_module_name(const image& module);

// Any thread may call it. The sources that it makes must not outlive it.
class kernel_sources {
public:
    kernel_sources(const file_search& search, const binaries& files, diagnostics& messages)
        : search_(search), files_(files), messages_(messages) {}

    // The kallsyms that describes the image, if there is one of its build.
    std::optional<std::string> kallsyms_path(const image& wanted) const;

    // Does most of the work of make(), without a word.
    void read_list_of(const image& wanted) const {
        if (const std::optional<std::string> path = kallsyms_path(wanted))
            read(*path);
    }

    // Warns if there are no names to be had.
    std::unique_ptr<symbol_source> make(const image& wanted) const;

private:
    const kallsyms& read(const std::string& path) const;
    bool is_other_build(const image& wanted) const;
    std::unique_ptr<symbol_source> make_module(const image& wanted, const std::string& path) const;
    std::unique_ptr<symbol_source> make_kernel(const image& wanted, const std::string& path) const;
    void explain_absence(const image& wanted, const std::optional<std::string>& path) const;

    const file_search& search_;
    const binaries& files_;
    diagnostics& messages_;
    once_map<std::string, std::unique_ptr<kallsyms>> lists_;
};

} // namespace opsift
