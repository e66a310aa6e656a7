#include "libpp/read/session/session_reader.h"

#include "libpp/model/profile_builder.h"
#include "libpp/read/common/facts.h"
#include "libpp/read/session/cpu_types.h"
#include "libpp/read/session/sample_file.h"
#include "libpp/read/session/session_checks.h"
#include "libpp/read/session/session_walk.h"
#include "libpp/spec/sample_filename.h"
#include "libutil++/error.h"
#include "libutil++/files/file.h"
#include "libutil++/strings.h"

#include <boost/filesystem/directory.hpp>
#include <fcntl.h>

#include <deque>
#include <map>
#include <set>

namespace opsift {
namespace {

constexpr size_t files_a_task = 128;
constexpr size_t few_batches = 16;
constexpr size_t files_worth_threads = 24;

// A folder of sample files. Its images lack what only a file's header tells.
struct planned_folder {
    std::string path;
    image app;
    image sampled;
    std::optional<image> callee;
    bool is_wanted = false;
};

struct sample_file {
    const std::string* name;
    std::optional<sample_leaf> leaf; // nothing if the name is not that of a sample file
    bool is_wanted = false;
    recorded_header header;
    std::vector<cell> cells;
    std::string problem; // why it could not be read, if so
};

// Some files of one folder, which one thread reads.
struct batch {
    const planned_folder* folder;
    std::span<const std::string> names;
};

event event_of(const sample_leaf& leaf) {
    return with_facts(event{std::string(leaf.event), leaf.count, leaf.unit_mask});
}

bool have_same_event(const sample_leaf& left, const sample_leaf& right) {
    return left.event == right.event && left.count == right.count && left.unit_mask == right.unit_mask;
}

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
    return with_facts(std::move(entry));
}

// A vmlinux is filed like any other file, and only its headers say that it is the kernel.
image with_header(image entry, bool is_kernel, std::optional<u64> mtime) {
    if (is_kernel && entry.offsets == addressing::file_offset) {
        entry.is_kernel = true;
        entry.kind = image_kind::kernel;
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
    session_reader(const selector& wanted, const read_request& request, std::vector<std::string>* files_read)
        : wanted_(wanted), request_(request), files_read_(files_read) {}

    // Returns false if the session has no sample file.
    bool read(const std::string& session) {
        const std::vector<listed_folder> listing = walk_session(session, request_.pool, *request_.messages);
        std::deque<planned_folder> folders;
        std::vector<batch> batches;
        size_t slices = 0;
        for (const listed_folder& listed : listing) {
            std::optional<planned_folder> planned = plan(session, listed);
            if (!planned)
                continue;
            folders.push_back(std::move(*planned));
            slices += listed.files.size();
            for (size_t at = 0; at < listed.files.size(); at += files_a_task)
                batches.push_back(
                    {&folders.back(),
                     std::span(listed.files).subspan(at, std::min(files_a_task, listed.files.size() - at))});
        }
        builder_.current().slices.reserve(slices);

        // Of few files, one is mostly far larger than the rest, and the other threads help with it.
        const workers helpers = batches.size() < few_batches ? request_.pool : workers{1};
        std::vector<std::vector<sample_file>> loaded(size_t{16} * request_.pool.count);
        bool has_any = false;
        parallel_in_order(
            slices < files_worth_threads ? workers{1} : request_.pool, batches.size(), loaded.size(),
            [&](size_t task) { loaded[task % loaded.size()] = load(batches[task], helpers); },
            [&](size_t task) {
                std::vector<sample_file>& files = loaded[task % loaded.size()];
                has_any |=
                    std::ranges::any_of(files, [](const sample_file& file) { return file.leaf.has_value(); });
                add_files(*batches[task].folder, files);
                request_.messages->progress("Reading the session", task + 1, batches.size());
            });
        return has_any;
    }

    profile finish(input source) && {
        if (left_out_ != 0)
            request_.messages->warn(fmt::format(
                "warning: the totals lack the samples of {} damaged files or folders", left_out_));
        mark_changed_binaries(builder_.current(), call_files_, request_);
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

    void skip(const planned_folder& folder, const std::string& name) const {
        if (!name.ends_with(".jo"))
            request_.messages->warn(
                fmt::format("warning: skipping {}/{}, which is not a sample file", folder.path, name));
    }

    // Nothing for a folder whose path says that it holds no samples.
    std::optional<planned_folder> plan(const std::string& session, const listed_folder& listed) {
        if (!listed.problem.empty())
            leave_out(listed.problem);
        planned_folder folder{.path = session + "/" + listed.path};
        const std::optional<sample_folder> parsed = parse_sample_folder(listed.path);
        for (const std::string& name : listed.others) {
            if (parsed && parse_sample_leaf(name))
                leave_out(fmt::format("{}/{}: not a regular file", folder.path, name));
            else
                skip(folder, name);
        }
        if (!parsed) {
            for (const std::string& name : listed.files)
                skip(folder, name);
            return std::nullopt;
        }
        folder.app = to_image(parsed->app, session, request_.archive);
        folder.sampled = to_image(parsed->image, session, request_.archive);
        if (parsed->callee) {
            folder.callee = to_image(*parsed->callee, session, request_.archive);
            if (!request_.wants_stacks ||
                (wanted_.spec().excludes_dependent && folder.callee->name != folder.app.name))
                return folder;
        }
        folder.is_wanted = wanted_.accepts_images(folder.app, folder.sampled);
        return folder;
    }

    std::vector<sample_file> load(const batch& part, workers helpers) const {
        const planned_folder& folder = *part.folder;
        const descriptor fd(::open(folder.path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        if (!fd)
            fail_errno(folder.path);
        sample_file_reader reader(helpers);
        std::vector<sample_file> files;
        files.reserve(part.names.size());
        std::optional<sample_leaf> asked; // neighbours nearly always have one event
        bool is_event_wanted = false;
        for (const std::string& name : part.names) {
            sample_file& file = files.emplace_back(sample_file{&name, parse_sample_leaf(name)});
            const std::optional<sample_leaf>& leaf = file.leaf;
            if (leaf && folder.is_wanted && !(asked && have_same_event(*asked, *leaf))) {
                asked = leaf;
                is_event_wanted = wanted_.accepts_event(event_of(*leaf));
            }
            file.is_wanted = leaf && is_event_wanted && wanted_.accepts_ids(leaf->tgid, leaf->tid, leaf->cpu);
            try {
                if (file.is_wanted)
                    file.header = reader.read(fd.get(), folder.path, name.c_str(), leaf->count, file.cells);
            } catch (const error& damage) {
                file.problem = damage.what();
            }
        }
        return files;
    }

    void list_file(const planned_folder& folder, const sample_file& file) {
        files_read_->push_back(folder.path + "/" + *file.name);
        for (const image* entry : {&folder.sampled, folder.callee ? &*folder.callee : &folder.sampled})
            if (entry->is_jit && listed_objects_.insert(entry->file).second)
                files_read_->push_back(entry->file);
    }

    // What the slices of files with this event and header share, and the image in which calls start.
    std::pair<slice, image_id> describe(const planned_folder& folder, const sample_leaf& leaf,
                                        const recorded_header& header) {
        slice shared{
            .key = {.event = builder_.add_event(event_of(leaf)), .app = builder_.add_image(folder.app)}};
        const image_id sampled =
            builder_.add_image(with_header(folder.sampled, header.is_kernel, header.mtime));
        shared.key.image =
            folder.callee
                ? builder_.add_image(with_header(*folder.callee, header.callee_is_kernel, std::nullopt))
                : sampled;
        const cpu_type cpu = find_cpu_type(header.cpu_type, header.version);
        shared.counter = builder_.add_counter({std::string(cpu.name), std::string(cpu.model), header.mhz,
                                               header.event_code, header.unit_mask, header.count});
        return {shared, sampled};
    }

    void add_files(const planned_folder& folder, std::vector<sample_file>& files) {
        // Neighbours nearly always have one event and header, so what follows from those is looked up once.
        std::optional<std::pair<sample_leaf, recorded_header>> described;
        slice shared;
        image_id sampled{};
        for (sample_file& file : files) {
            if (!file.leaf) {
                skip(folder, *file.name);
                continue;
            }
            if (!file.problem.empty()) {
                leave_out(file.problem);
                continue;
            }
            if (files_read_ && file.is_wanted)
                list_file(folder, file);
            if (folder.callee && !file.is_wanted)
                continue;
            const sample_leaf& leaf = *file.leaf;
            if (!described || !have_same_event(described->first, leaf) || described->second != file.header) {
                described.emplace(leaf, file.header);
                std::tie(shared, sampled) = describe(folder, leaf, file.header);
                if (folder.callee && !call_files_.contains(shared.key.image))
                    call_files_.emplace(shared.key.image, folder.path + "/" + *file.name);
            }
            shared.key.tgid = leaf.tgid;
            shared.key.tid = leaf.tid;
            shared.key.cpu = leaf.cpu;
            add_file(folder, shared, sampled, file);
        }
    }

    // Keys in anonymous memory count from the region's start, and a JIT object has run-time addresses.
    // An arc's key has the caller in its high half. Its return addresses are named as they are.
    void add_file(const planned_folder& folder, const slice& shared, image_id sampled, sample_file& file) {
        const u64 start = folder.sampled.is_jit ? file.header.anonymous_start : 0;
        std::vector<cell> cells = std::move(file.cells);
        if (folder.callee) {
            const u64 callee_start = folder.callee->is_jit ? file.header.callee_anonymous_start : 0;
            edge_slice& added =
                builder_.current().edges.emplace_back(edge_slice{shared.key, shared.counter, sampled});
            added.edges.reserve(cells.size());
            for (const cell& entry : cells)
                added.edges.push_back(
                    {start + (entry.offset >> 32), callee_start + (entry.offset & 0xffffffff), entry.value});
            return;
        }
        if (start != 0)
            for (cell& entry : cells)
                entry.offset += start;
        builder_.current().slices.push_back({shared.key, shared.counter, std::move(cells)});
    }

    const selector& wanted_;
    const read_request& request_;
    std::vector<std::string>* files_read_;
    std::set<std::string> listed_objects_;
    std::map<image_id, std::string> call_files_;
    profile_builder builder_;
    size_t left_out_ = 0;
};

} // namespace

std::string session_folder(const std::string& session_dir, const std::string& name) {
    return name.starts_with('/') || name.starts_with('.') ? name : session_dir + "/samples/" + name;
}

profile read_session(const std::string& session_dir, const selector& wanted, const read_request& request,
                     std::vector<std::string>* files_read) {
    session_reader reader(wanted, request, files_read);
    std::vector<std::string> empty;
    for (const std::string& name : wanted.spec().sessions) {
        const std::string session = session_folder(session_dir, name);
        if (reader.read(session))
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
