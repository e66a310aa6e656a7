// Firefox Profiler's processed format, version 55. Each thread has tables of its own, which are objects of
// columns, so the threads are written side by side.
#include "libpp/format/time/time_formats.h"

#include "libpp/format/common/json_writer.h"
#include "libpp/report/analysis/breakdown.h"
#include "libpp/report/time/tracks.h"
#include "libutil++/files/gzip.h"
#include "libutil++/formatting.h"
#include "libutil++/numbering.h"

#include <cctype>
#include <tuple>

namespace opsift {
namespace {

// In the order of code_kind. The viewer needs one that is grey, and draws no activity for a transparent one.
constexpr std::array<std::string_view, code_kind_names.size()> colours = {"yellow", "blue", "orange",
                                                                          "green",  "grey", "transparent"};

double milliseconds_of(u64 nanoseconds) {
    return static_cast<double>(nanoseconds) / 1e6;
}

// The first 16 bytes of the build id as a little-endian GUID, and an age of 0.
std::string breakpad_id(std::string build_id) {
    build_id.resize(32, '0');
    std::string id;
    for (const size_t byte : {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15})
        id += build_id.substr(2 * byte, 2);
    std::ranges::transform(id, id.begin(), [](unsigned char digit) { return std::toupper(digit); });
    return id + '0';
}

// The columns of one table, which all have an entry for each of its items.
template <class Items>
class table {
public:
    table(json_writer& json, const Items& items) : json_(json), items_(items) {
        json.key("length").value(items.size());
    }

    table& column(std::string_view name, auto pick) {
        json_.key(name).column(items_, pick);
        return *this;
    }

    table& constant(std::string_view name, auto value) {
        return column(name, [&](const auto&) { return value; });
    }

private:
    json_writer& json_;
    const Items& items_;
};

class track_writer {
public:
    track_writer(const report& built, const track_list& tracks, const track& own,
                 const id_vector<image_id, u32>& libraries, text_buffer& text)
        : built_(built), nodes_(built.stacks->nodes), leading_(built.measures[tracks.leading]), own_(own),
          libraries_(libraries), json_(text) {}

    void write() {
        json_.object([&] {
            write_identity();
            write_table("samples", own_.samples, [&](auto& columns) { write_samples(columns); });
            write_table("markers", own_.waits, [&](auto& columns) { write_markers(columns); });
            write_stacks();
            write_functions();
            json_.key("stringArray").column(strings_.keys(), std::identity());
        });
    }

private:
    struct known_stack {
        std::optional<u32> prefix;
        u32 frame = 0;
        u32 depth = 0; // of inlined calls
    };
    using frame_key = std::tuple<u32, u64, u32, u32>; // a function, an address, a line and a depth

    void write_table(std::string_view name, const auto& items, auto fill) {
        json_.key(name).object([&] {
            table columns(json_, items);
            fill(columns);
        });
    }

    const time_span& time_of(const stack_sample* sample) const { return built_.source->spans[sample->when]; }

    void write_identity() {
        json_.key("name").value(own_.name);
        json_.key("processName").value(own_.process_name);
        json_.key("processType").value("default");
        json_.key("isMainThread").value(own_.tid == own_.tgid);
        // Ids must differ among the threads of a file.
        const std::string input = index_of(own_.input) == 0 ? "" : fmt::format(".{}", index_of(own_.input));
        json_.key("pid").value(id_text(own_.tgid) + input);
        if (input.empty() && own_.tid != all)
            json_.key("tid").value(own_.tid);
        else
            json_.key("tid").value(id_text(own_.tid) + input);
        for (const std::string_view key : {"processStartupTime", "registerTime"})
            json_.key(key).value(milliseconds_of(own_.first_time));
        for (const std::string_view key : {"processShutdownTime", "unregisterTime"})
            json_.key(key).value(nullptr);
        json_.key("pausedRanges").array([] {});
    }

    // Functions at one address are inlined into one another, unless a symbol table has the inner one.
    bool is_inlined(const stack_node& node) const {
        if (node.parent == no<node_id> || node.address == 0)
            return false;
        const stack_node& outer = nodes_[node.parent];
        const symbol& called = built_.symbols[node.symbol];
        return outer.address == node.address && outer.symbol != node.symbol && called.source == nullptr &&
               called.image == built_.symbols[outer.symbol].image;
    }

    u32 stack_of(node_id leaf) {
        std::optional<u32> prefix;
        path_.clear();
        for (node_id at = leaf; at != no<node_id> && !prefix; at = nodes_[at].parent) {
            if (const auto known = stack_numbers_.find(at); known != stack_numbers_.end())
                prefix = known->second;
            else
                path_.push_back(at);
        }
        std::ranges::reverse(path_);
        for (const node_id at : path_) {
            const stack_node& node = nodes_[at];
            const u32 depth = is_inlined(node) ? stacks_[*prefix].depth + 1 : 0;
            const auto [file, is_new] =
                files_.try_emplace(node.symbol, built_.symbols[node.symbol].start.file_name());
            if (file->second.empty())
                file->second = node.line.file_name();
            // A function has one file, so a line of another would be shown in the wrong text.
            const u32 line = node.line.file_name() == file->second ? node.line.line : 0;
            stacks_.push_back(
                {prefix, frames_.add({functions_.add(node.symbol), node.address, line, depth}), depth});
            prefix = stack_numbers_[at] = static_cast<u32>(stacks_.size() - 1);
        }
        return *prefix;
    }

    void write_samples(auto& columns) {
        const event& counted = leading_.counted;
        const bool is_time = counted.unit == "nanoseconds";
        columns.column("stack", [&](const stack_sample* sample) { return stack_of(sample->stack); })
            .column("time",
                    [&](const stack_sample* sample) { return milliseconds_of(time_of(sample).from); });
        if (!leading_.by_period)
            json_.key("weight").value(nullptr);
        else if (is_time)
            columns.column("weight",
                           [](const stack_sample* sample) { return milliseconds_of(sample->value.period); });
        else
            columns.column("weight", [](const stack_sample* sample) { return sample->value.period; });
        json_.key("weightType")
            .value(!leading_.by_period       ? "samples"
                   : is_time                 ? "tracing-ms"
                   : counted.unit == "bytes" ? "bytes"
                                             : "samples");
        if (is_time && counted.is_cpu_time && counted.has_periods)
            columns.column("threadCPUDelta",
                           [](const stack_sample* sample) { return sample->value.period / 1000; });
    }

    void write_markers(auto& columns) {
        constexpr int interval_phase = 1;
        columns
            .column("name",
                    [&](const stack_sample* wait) {
                        return strings_.add(built_.symbols[nodes_[wait->stack].symbol].name);
                    })
            .column("startTime",
                    [&](const stack_sample* wait) { return milliseconds_of(time_of(wait).from); })
            .column("endTime", [&](const stack_sample* wait) { return milliseconds_of(time_of(wait).to); })
            .constant("phase", interval_phase)
            .constant("category", index_of(code_kind::other));
        json_.key("data").objects(own_.waits, [&](const stack_sample* wait) {
            json_.key("type").value("Wait");
            if (const node_id callers = nodes_[wait->stack].parent; callers != no<node_id>)
                json_.key("cause").object([&] {
                    json_.key("time").value(milliseconds_of(time_of(wait).from));
                    json_.key("stack").value(stack_of(callers));
                });
        });
    }

    void write_stacks() {
        write_table("stackTable", stacks_, [](auto& columns) {
            columns.column("frame", [](const known_stack& stack) { return stack.frame; })
                .column("prefix", [](const known_stack& stack) { return stack.prefix; });
        });
        write_table("frameTable", frames_.keys(), [&](auto& columns) {
            columns
                .column("func", [](const frame_key& frame) { return std::get<0>(frame); })
                // The viewer's numbers have 53 bits, which a kernel's addresses exceed.
                .column("address",
                        [](const frame_key& frame) {
                            const u64 address = std::get<1>(frame);
                            return address == 0 || address >> 53 != 0 ? i64{-1} : static_cast<i64>(address);
                        })
                .column("line",
                        [](const frame_key& frame) {
                            return std::get<2>(frame) != 0 ? std::optional(std::get<2>(frame)) : std::nullopt;
                        })
                .column("inlineDepth", [](const frame_key& frame) { return std::get<3>(frame); })
                .column("category",
                        [&](const frame_key& frame) {
                            const symbol& entry = built_.symbols[functions_.keys()[std::get<0>(frame)]];
                            return index_of(kind_of(built_.image_of(entry.image), entry.raw_name));
                        })
                .constant("subcategory", 0)
                .constant("nativeSymbol", nullptr)
                .constant("innerWindowID", nullptr)
                .constant("column", nullptr);
        });
    }

    void write_functions() {
        numbering<image_id> resources;
        write_table("funcTable", functions_.keys(), [&](auto& columns) {
            columns
                .column("name",
                        [&](symbol_id id) { return strings_.add(kept_.keep(frame_name(built_, id))); })
                .column("resource", [&](symbol_id id) { return resources.add(built_.symbols[id].image); })
                .column("fileName",
                        [&](symbol_id id) {
                            return files_[id].empty() ? std::nullopt
                                                      : std::optional(strings_.add(files_[id]));
                        })
                .constant("isJS", false)
                .constant("relevantForJS", false)
                .constant("lineNumber", nullptr)
                .constant("columnNumber", nullptr);
        });
        write_table("resourceTable", resources.keys(), [&](auto& columns) {
            constexpr int library_type = 1;
            columns.column("lib", [&](image_id id) { return libraries_[id]; })
                .column("name",
                        [&](image_id id) { return strings_.add(base_name(built_.image_of(id).name)); })
                .constant("host", nullptr)
                .constant("type", library_type);
        });
        write_table("nativeSymbols", std::array<int, 0>(), [](auto& columns) {
            for (const std::string_view name : {"libIndex", "address", "name", "functionSize"})
                columns.constant(name, nullptr);
        });
    }

    const report& built_;
    const id_vector<node_id, stack_node>& nodes_;
    const measure& leading_;
    const track& own_;
    const id_vector<image_id, u32>& libraries_;
    json_writer json_;

    hash_map<node_id, u32> stack_numbers_;
    std::vector<node_id> path_;
    std::vector<known_stack> stacks_;
    numbering<frame_key> frames_;
    numbering<symbol_id> functions_;
    hash_map<symbol_id, std::string_view> files_;
    string_pool kept_;
    text_numbering strings_;
};

void write_meta(json_writer& json, const report& built, const track_list& tracks) {
    const input& first = *built.source->inputs.begin();
    json.key("preprocessedProfileVersion").value(55);
    json.key("version").value(24);
    json.key("interval").value(milliseconds_of(tracks.interval_ns));
    json.key("startTime").value(0);
    json.key("processType").value(0);
    json.key("product").value(first.command.empty() ? first.name : first.command);
    json.key("stackwalk").value(1);
    // Otherwise the viewer sends the addresses to a server.
    json.key("symbolicated").value(true);
    json.key("usesOnlyOneStackType").value(true);
    json.key("sourceCodeIsNotOnSearchfox").value(true);
    json.key("markerSchema").array([&] {
        json.object([&] {
            json.key("name").value("Wait");
            json.key("display").column(std::array{"marker-chart", "marker-table"}, std::identity());
            json.key("fields").array([] {});
        });
    });
    json.key("categories").objects(code_kind_names, [&](const std::string_view& name) {
        json.key("name").value(name);
        json.key("color").value(colours.at(static_cast<size_t>(&name - code_kind_names.data())));
        json.key("subcategories").array([&] { json.value("other"); });
    });
    json.key("sampleUnits").object([&] {
        json.key("time").value("ms");
        json.key("eventDelay").value("ms");
        json.key("threadCPUDelta").value("µs");
    });
}

std::string head_of(const report& built, const track_list& tracks, std::span<const image_id> libraries) {
    text_buffer text;
    json_writer meta(text << "{\"meta\":");
    meta.object([&] { write_meta(meta, built, tracks); });
    json_writer json(text << ",\n\"libs\":");
    json.objects(libraries, [&](image_id id) {
        const image& code = built.image_of(id);
        for (const std::string_view key : {"name", "debugName"})
            json.key(key).value(base_name(code.name));
        for (const std::string_view key : {"path", "debugPath"})
            json.key(key).value(code.name);
        json.key("breakpadId").value(breakpad_id(code.build_id));
        json.key("codeId").value(code.build_id.empty() ? std::nullopt : std::optional(code.build_id));
        json.key("arch").value(built.source->inputs.begin()->machine);
    });
    return std::string((text << ",\n\"threads\":[").view());
}

} // namespace

void write_firefox(const report& built, const format_options& options, output& out) {
    const track_list tracks = list_tracks(built, options.pool);
    numbering<image_id> used;
    id_vector<image_id, u32> libraries(built.source->images.size());
    for (const symbol& entry : built.symbols)
        libraries[entry.image] = used.add(entry.image);

    const size_t count = tracks.of_threads.size();
    const auto render = [&](size_t chunk, text_buffer& text) {
        if (chunk == 0)
            text << head_of(built, tracks, used.keys());
        else if (chunk > count)
            text << "]}\n";
        else
            track_writer(built, tracks, tracks.of_threads[chunk - 1], libraries,
                         text << (chunk > 1 ? ",\n" : "\n"))
                .write();
    };
    if (!options.is_gzipped)
        return out.write_chunks(options.pool, count + 2, render);
    write_gzip(out, options.pool, count + 2, [&](size_t chunk) {
        text_buffer text;
        render(chunk, text);
        return std::string(text.view());
    });
}

} // namespace opsift
