#include "libpp/image/kernel/kernel_sources.h"

#include "libpp/image/elf/build_id.h"
#include "libpp/image/symbols/elf_source.h"
#include "libpp/image/symbols/empty_source.h"
#include "libutil++/error.h"
#include "libutil++/strings.h"

namespace opsift {
namespace {

// A line of /proc/modules is `NAME SIZE USERS DEPENDENTS STATE 0xADDRESS`.
std::optional<u64> load_address(std::string_view modules, std::string_view name) {
    for (const std::string_view line : split(modules, '\n'))
        if (const auto fields = split(trim(line), ' ');
            fields.size() > 5 && fields[0] == name && fields[5].starts_with("0x"))
            return parse_number(fields[5].substr(2), 16);
    return std::nullopt;
}

// Names from kallsyms, and lines from a vmlinux or module of the same build, sought only if they are wanted.
class kernel_source : public listed_symbols {
public:
    kernel_source(const listed_symbols& code, std::function<std::unique_ptr<symbol_source>()> open_file)
        : listed_symbols(code), open_file_(std::move(open_file)) {}

    bool has_lines() const override { return file() && file()->has_lines(); }

    void find_lines(std::span<const u64> addresses, std::span<source_line> lines,
                    workers pool) const override {
        if (file())
            file()->find_lines(linked(addresses), lines, pool);
    }

    std::vector<std::vector<inlined_call>> find_inlined(std::span<const u64> addresses,
                                                        workers pool) const override {
        if (!file())
            return {};
        return file()->find_inlined(linked(addresses), pool);
    }

    std::vector<declaration> find_declarations(std::span<const u64> addresses, workers pool) const override {
        if (!file())
            return {};
        return file()->find_declarations(linked(addresses), pool);
    }

private:
    const symbol_source* file() const { return file_.get(open_file_).get(); }

    std::vector<u64> linked(std::span<const u64> from_text) const {
        const u64 text = file()->address_of(0);
        std::vector<u64> addresses(from_text.begin(), from_text.end());
        for (u64& address : addresses)
            address += text;
        return addresses;
    }

    std::function<std::unique_ptr<symbol_source>()> open_file_;
    once<std::unique_ptr<symbol_source>> file_;
};

// Its offsets count from `anchor`. Null if there is none, or it lacks that symbol.
std::unique_ptr<symbol_source> open_vmlinux(const binaries& files, const image& wanted,
                                            const std::string& anchor, diagnostics& messages) {
    const binary& found = files.kernel(wanted);
    const std::optional<u64> origin = found.elf ? find_symbol_address(*found.elf, anchor) : std::nullopt;
    if (!origin)
        return nullptr;
    const symbol_set kind = wanted.offsets == addressing::data_address ? symbol_set::data : symbol_set::code;
    return make_elf_source(files, found, kind, origin, messages);
}

// Null if there is none. The kernel loads code sections in their order, and only .text has symbols here.
std::unique_ptr<symbol_source> open_module(const binaries& files, const image& wanted,
                                           diagnostics& messages) {
    const binary& found = files.module(wanted);
    if (!found.elf)
        return nullptr;
    const auto sections = found.elf->sections();
    const auto first = std::ranges::find_if(sections, [](const elf_section& section) {
        return section.is_code() && section.size != 0 && !section.name.starts_with(".init");
    });
    if (first == sections.end() || first->name != ".text")
        return nullptr;
    return make_elf_source(files, found, symbol_set::code, first->address, messages);
}

} // namespace

std::string kernel_module_name(const image& module) {
    const std::string_view name = base_name(module.path());
    std::string spelt(name.substr(0, name.rfind(".ko")));
    std::ranges::replace(spelt, '-', '_');
    return spelt;
}

bool is_in_kallsyms(const image& wanted) {
    return wanted.offsets == addressing::module_offset ||
           (wanted.name == kallsyms_image && wanted.offsets != addressing::no_symbol_table);
}

const kallsyms& kernel_sources::read(const std::string& path) const {
    return *lists_.get(path, [&] { return std::make_unique<kallsyms>(whole_file(regular_file(path))); });
}

// A copy of kallsyms seldom comes with a copy of these notes, and is then taken on trust.
bool kernel_sources::is_other_build(const image& wanted) const {
    const std::string notes = wanted.offsets == addressing::module_offset
                                  ? "/sys/module/" + kernel_module_name(wanted) + "/notes/.note.gnu.build-id"
                                  : "/sys/kernel/notes";
    const std::optional<std::string> path =
        is_build_id(wanted.build_id) ? search_.find_recorded(notes, wanted.archive) : std::nullopt;
    const std::string bytes = path ? read_file(*path) : "";
    // A copy may come from a machine of either byte order.
    for (const std::endian order : {std::endian::little, std::endian::big})
        if (const std::string id = build_id_in_notes(bytes, order); !id.empty())
            return !is_same_build(wanted.build_id, id);
    return false;
}

std::optional<std::string> kernel_sources::kallsyms_path(const image& wanted) const {
    if (std::optional<std::string> given = readable_file(wanted.file))
        return given;
    std::optional<std::string> listed =
        is_other_build(wanted) ? std::nullopt
                               : search_.find_recorded(std::string(kallsyms_image), wanted.archive);
    // The running kernel takes far longer to write its list than we take to read perf's copy of it.
    if (wanted.offsets != addressing::module_offset && (!listed || listed == kallsyms_image))
        if (auto cached = search_.find_cached(wanted.build_id, "kallsyms", wanted.archive);
            cached && read(*cached).text_start())
            return cached;
    return listed;
}

std::unique_ptr<symbol_source> kernel_sources::make_module(const image& wanted,
                                                           const std::string& path) const {
    const std::string name = kernel_module_name(wanted);
    const kallsyms& list = read(path);
    std::optional<u64> start = list.module_start(name);
    if (!start)
        return nullptr;
    // Exact even if the module begins with a page or more that has no symbol.
    const std::string modules = try_read_file(folder_of(path) + "/modules").value_or("");
    if (const std::optional<u64> loaded = load_address(modules, name); loaded && loaded != 0U)
        start = loaded;
    return std::make_unique<kernel_source>(list.module(name, *start),
                                           [this, wanted] { return open_module(files_, wanted, messages_); });
}

std::unique_ptr<symbol_source> kernel_sources::make_kernel(const image& wanted,
                                                           const std::string& path) const {
    const kallsyms& list = read(path);
    const std::optional<u64> anchor =
        wanted.anchor.empty() ? list.text_start() : list.address_of(wanted.anchor);
    if (!anchor || !list.text_start())
        return nullptr;
    if (wanted.offsets == addressing::data_address)
        return std::make_unique<listed_symbols>(list.everything(*anchor));
    return std::make_unique<kernel_source>(list.code(*anchor), [this, wanted, &list] {
        return open_vmlinux(files_, wanted, list.address_of("_text") ? "_text" : "_stext", messages_);
    });
}

std::unique_ptr<symbol_source> kernel_sources::make(const image& wanted) const {
    const bool is_module = wanted.offsets == addressing::module_offset;
    const auto from_list = [&](const std::optional<std::string>& list) -> std::unique_ptr<symbol_source> {
        if (!list)
            return nullptr;
        return is_module ? make_module(wanted, *list) : make_kernel(wanted, *list);
    };
    const std::optional<std::string> path = kallsyms_path(wanted);
    std::unique_ptr<symbol_source> source = from_list(path);
    if (!source)
        source = is_module ? open_module(files_, wanted, messages_)
                           : open_vmlinux(files_, wanted, wanted.anchor.empty() ? "_text" : wanted.anchor,
                                          messages_);
    if (!source && !path && search_.settings().trusts_binaries) {
        source = from_list(search_.find_recorded(std::string(kallsyms_image), wanted.archive));
        if (source)
            messages_.warn(
                fmt::format("warning: {} was recorded with build id {}, which is not the running kernel's. "
                            "It is used because of --trust-binaries, and its names may be wrong.",
                            wanted.name, wanted.build_id));
    }
    if (source)
        return source;
    explain_absence(wanted, path);
    return std::make_unique<empty_source>();
}

void kernel_sources::explain_absence(const image& wanted, const std::optional<std::string>& path) const {
    if (path && !read(*path).text_start())
        messages_.note(
            fmt::format("note: {} shows no addresses, so the kernel's samples have no names. Run as "
                        "root, or set the sysctl kernel.kptr_restrict to 0.",
                        *path));
    else if (path)
        messages_.note(fmt::format("note: {} does not list the symbols of {}.", *path, wanted.name));
    else if (is_other_build(wanted))
        messages_.warn(fmt::format("warning: {} was recorded with build id {}, which is not the running "
                                   "kernel's. Its symbols are not used.",
                                   wanted.name, wanted.build_id));
    else
        messages_.warn(fmt::format("warning: {} could not be found.", kallsyms_image));
}

} // namespace opsift
