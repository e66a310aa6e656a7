#include "libpp/read/session/session_reader.h"

#include "libpp/model/profile_builder.h"
#include "libpp/read/session/cpu_types.h"
#include "libpp/read/session/loss_counters.h"
#include "libpp/read/session/sample_file.h"
#include "libpp/read/session/session_walk.h"
#include "libpp/spec/sample_filename.h"
#include "libutil++/error.h"
#include "libutil++/file.h"
#include "libutil++/strings.h"

#include <boost/filesystem/directory.hpp>
#include <fcntl.h>

namespace opsift {
namespace {

constexpr size_t files_a_task = 128;

struct sample_file {
    const char* name;
    slice content; // its key lacks the images, which depend on the header
    u32 period;
    bool is_wanted;
    recorded_header header;
    std::string problem; // why it could not be read, if so
};

// A folder of sample files. Its images lack what only a file's header tells.
struct planned_folder {
    std::string path;
    image app;
    image sampled;
    std::optional<image> callee;
    std::vector<sample_file> files;
};

image to_image(const recorded_image& recorded, const std::string& session, const std::string& archive) {
    image entry{.name = recorded.name, .archive = archive};
    if (recorded.kind == recorded_as::anonymous) {
        entry.offsets = addressing::no_symbol_table;
        if (const std::string object = session + "/" + recorded.jit_object; is_regular_file(object))
            entry = {.name = object,
                     .offsets = addressing::link_address,
                     .is_jit = true,
                     .archive = archive,
                     .file = object};
    } else if (recorded.kind == recorded_as::kernel || recorded.name == kallsyms_image) {
        entry.is_kernel = true;
        entry.offsets =
            recorded.name == "/no-vmlinux" ? addressing::no_symbol_table : addressing::text_offset;
    }
    return entry;
}

// A vmlinux is filed like any other file, and only its headers say that it is the kernel.
image with_header(image entry, bool is_kernel, std::optional<u64> mtime) {
    if (is_kernel && entry.offsets == addressing::file_offset) {
        entry.is_kernel = true;
        entry.offsets = addressing::text_offset;
    }
    if (entry.offsets != addressing::no_symbol_table && !entry.is_jit && entry.name != kallsyms_image)
        entry.mtime = mtime;
    return entry;
}

std::string sessions_in(const std::string& session_dir) {
    std::vector<std::string> names;
    boost::system::error_code unreadable;
    for (const auto& entry : boost::filesystem::directory_iterator(session_dir + "/samples", unreadable))
        if (const std::string& path = entry.path().string();
            exists(path + "/{root}") || exists(path + "/{kern}"))
            names.emplace_back(base_name(path));
    std::ranges::sort(names);
    return names.empty() ? "Record a profile with operf or perf record, or name one with --input."
                         : "The sessions there are: " + join(names, ", ");
}

class session_reader {
public:
    session_reader(const selector& wanted, const read_request& request)
        : wanted_(wanted), request_(request) {}

    // Returns false if the session has no sample file.
    bool read(const std::string& session, std::vector<std::string>* files_read) {
        const std::vector<listed_folder> listing = walk_session(session, request_.pool, *request_.messages);
        std::vector<planned_folder> folders;
        for (const listed_folder& folder : listing)
            if (planned_folder planned = plan(session, folder); !planned.files.empty())
                folders.push_back(std::move(planned));
        load(folders);
        for (planned_folder& folder : folders) {
            drop_damaged(folder);
            if (files_read)
                list_files(folder, *files_read);
            add_slices(folder);
        }
        return !folders.empty();
    }

    profile finish(input source) && {
        if (left_out_ != 0)
            request_.messages->warn(fmt::format(
                "warning: the totals lack the samples of {} damaged files or folders", left_out_));
        builder_.current().inputs.add(std::move(source));
        return std::move(builder_).finish();
    }

private:
    void leave_out(const std::string& problem) {
        if (!request_.skips_damaged)
            fail("{}\n--skip-damaged reports the rest of the session.", problem);
        request_.messages->warn("warning: leaving out " + problem);
        ++left_out_;
    }

    void drop_damaged(planned_folder& folder) {
        for (const sample_file& file : folder.files)
            if (!file.problem.empty())
                leave_out(file.problem);
        std::erase_if(folder.files, [](const sample_file& file) { return !file.problem.empty(); });
    }

    planned_folder plan(const std::string& session, const listed_folder& listed) {
        if (!listed.problem.empty())
            leave_out(listed.problem);
        planned_folder folder{.path = session + "/" + listed.path};
        const std::optional<sample_folder> parsed = parse_sample_folder(listed.path);
        const auto skip = [&](const std::string& name) {
            if (!name.ends_with(".jo"))
                request_.messages->warn(
                    fmt::format("warning: skipping {}/{}, which is not a sample file", folder.path, name));
        };
        for (const std::string& name : listed.others) {
            if (parsed && parse_sample_leaf(name))
                leave_out(fmt::format("{}/{}: not a regular file", folder.path, name));
            else
                skip(name);
        }
        const bool is_wanted = parsed && name_images(*parsed, session, folder);

        folder.files.reserve(listed.files.size());
        for (const std::string& name : listed.files) {
            const std::optional<sample_leaf> leaf = parsed ? parse_sample_leaf(name) : std::nullopt;
            if (!leaf) {
                skip(name);
                continue;
            }
            const slice_key key{
                .event = event_of(*leaf), .tgid = leaf->tgid, .tid = leaf->tid, .cpu = leaf->cpu};
            folder.files.push_back({name.c_str(),
                                    {key, folder.callee.has_value()},
                                    leaf->count,
                                    is_wanted &&
                                        wanted_.accepts_event(builder_.current().events[key.event]) &&
                                        wanted_.accepts_ids(key.tgid, key.tid, key.cpu)});
        }
        return folder;
    }

    // Returns whether the folder's images are wanted.
    bool name_images(const sample_folder& parsed, const std::string& session, planned_folder& folder) const {
        folder.app = to_image(parsed.app, session, request_.archive);
        folder.sampled = to_image(parsed.image, session, request_.archive);
        if (parsed.callee) {
            folder.callee = to_image(*parsed.callee, session, request_.archive);
            if (!request_.wants_stacks ||
                (wanted_.spec().excludes_dependent && folder.callee->name != folder.app.name))
                return false;
        }
        return wanted_.accepts_images(folder.app, folder.sampled);
    }

    event_id event_of(const sample_leaf& leaf) {
        const auto& events = builder_.current().events;
        if (last_event_ == no<event_id> || events[last_event_].name != leaf.event ||
            events[last_event_].count != leaf.count || events[last_event_].unit_mask != leaf.unit_mask)
            last_event_ = builder_.add_event({std::string(leaf.event), leaf.count, leaf.unit_mask});
        return last_event_;
    }

    void load(std::vector<planned_folder>& folders) const {
        std::vector<std::pair<planned_folder*, std::span<sample_file>>> tasks;
        for (planned_folder& folder : folders)
            for (size_t at = 0; at < folder.files.size(); at += files_a_task)
                tasks.emplace_back(
                    &folder,
                    std::span(folder.files).subspan(at, std::min(files_a_task, folder.files.size() - at)));

        std::vector<sample_file_reader> readers;
        readers.reserve(request_.pool.count);
        while (readers.size() < request_.pool.count)
            readers.emplace_back(tasks.size() < size_t{8} * request_.pool.count ? request_.pool : workers{1});
        parallel_for_workers(request_.pool, tasks.size(), [&](size_t task, unsigned worker) {
            const auto [folder, files] = tasks[task];
            const descriptor fd(::open(folder->path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
            if (!fd)
                fail_errno(folder->path);
            for (sample_file& file : files)
                try {
                    if (file.is_wanted)
                        file.header = readers[worker].read(fd.get(), folder->path, file.name, file.period,
                                                           file.content.cells);
                } catch (const error& damage) {
                    file.problem = damage.what();
                }
            request_.messages->progress("Reading the session", task + 1, tasks.size());
        });
    }

    static void list_files(const planned_folder& folder, std::vector<std::string>& paths) {
        const size_t before = paths.size();
        for (const sample_file& file : folder.files)
            if (file.is_wanted)
                paths.push_back(folder.path + "/" + file.name);
        for (const image& entry : {folder.sampled, folder.callee.value_or(image())})
            if (paths.size() > before && entry.is_jit && std::ranges::find(paths, entry.file) == paths.end())
                paths.push_back(entry.file);
    }

    void add_slices(planned_folder& folder) {
        const image_id app = builder_.add_image(folder.app);
        // The files of a folder nearly always have one header, so what follows from it is looked up once.
        const sample_file* described = nullptr;
        image_id sampled{};
        image_id callee{};
        counter_id counted{};
        for (sample_file& file : folder.files) {
            if (folder.callee && !file.is_wanted)
                continue;
            const recorded_header& header = file.header;
            if (described == nullptr || described->header != header) {
                described = &file;
                sampled = builder_.add_image(with_header(folder.sampled, header.is_kernel, header.mtime));
                if (folder.callee)
                    callee = builder_.add_image(
                        with_header(*folder.callee, header.callee_is_kernel, std::nullopt));
                const cpu_type cpu = find_cpu_type(header.cpu_type, header.version);
                counted = builder_.add_counter({std::string(cpu.name), std::string(cpu.model), header.mhz,
                                                header.event_code, header.unit_mask, header.count});
            }
            file.content.key.app = app;
            file.content.key.image = folder.callee ? callee : sampled;
            file.content.counter = counted;
            decode_keys(folder, header, sampled, file.content.cells);
            builder_.current().slices.push_back(std::move(file.content));
        }
    }

    // Keys in anonymous memory count from the region's start, and a JIT object has run-time addresses.
    // An arc's key has the caller in its high half. Its return addresses are named as they are.
    void decode_keys(const planned_folder& folder, const recorded_header& header, image_id sampled,
                     std::vector<cell>& cells) {
        const u64 start = folder.sampled.is_jit ? header.anonymous_start : 0;
        if (folder.callee) {
            const u64 callee_start = folder.callee->is_jit ? header.callee_anonymous_start : 0;
            for (cell& entry : cells) {
                entry.callers = builder_.current().stacks.add({start + (entry.offset >> 32), sampled});
                entry.offset = callee_start + (entry.offset & 0xffffffff);
            }
        } else if (start != 0) {
            for (cell& entry : cells)
                entry.offset += start;
        }
    }

    const selector& wanted_;
    const read_request& request_;
    profile_builder builder_;
    event_id last_event_ = no<event_id>;
    size_t left_out_ = 0;
};

} // namespace

std::string session_folder(const std::string& session_dir, const std::string& name) {
    return name.starts_with('/') || name.starts_with('.') ? name : session_dir + "/samples/" + name;
}

profile read_session(const std::string& session_dir, const selector& wanted, const read_request& request,
                     std::vector<std::string>* files_read) {
    session_reader reader(wanted, request);
    std::vector<std::string> empty;
    for (const std::string& name : wanted.spec().sessions) {
        const std::string session = session_folder(session_dir, name);
        if (reader.read(session, files_read))
            warn_of_losses(session, session_dir + "/samples/operf.log", *request.messages);
        else
            empty.push_back(session);
    }
    if (empty.size() == wanted.spec().sessions.size())
        fail("No sample found in {}\n{}", join(empty, ", "), sessions_in(session_dir));
    for (const std::string& session : empty)
        request.messages->note(fmt::format("note: {} holds no samples", session));
    return std::move(reader).finish(
        {.name = session_dir, .format = "OProfile session", .archive = request.archive, .has_stacks = false});
}

} // namespace opsift
