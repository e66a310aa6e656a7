#include "testsuite/support/read_bytes.h"

#include "libutil++/error.h"
#include "testsuite/support/scratch.h"

#include <map>

namespace opsift::testing {
namespace {

std::string spell_place(const profile& samples, image_id where, u64 offset) {
    const image& in = samples.images[where];
    const std::string suffix = in.name == unknown_image ? "" : "@" + in.name;
    if (in.offsets != addressing::named)
        return fmt::format("{:#x}{}", offset, suffix);
    const named_place& place = samples.names[offset];
    const std::string name(place.name == string_id::empty ? "?" : samples.strings[place.name]);
    const auto line = static_cast<u32>(place.line); // as reports show it
    return name + suffix + (line == 0 ? "" : fmt::format("({}:{})", samples.strings[place.file], line));
}

std::string spell_key(const profile& samples, const slice_key& key) {
    std::string text = samples.events[key.event].name + " ";
    if (samples.images[key.app].name != unknown_image)
        text += samples.images[key.app].name + " ";
    if (key.tgid != all)
        text += std::to_string(key.tgid);
    if (key.tid != all)
        text += fmt::format("/{} ", key.tid);
    if (key.cpu != all)
        text += fmt::format("[{}] ", key.cpu);
    return text;
}

} // namespace

read_request full_request(unsigned threads) {
    return {.kept = {.tgid = true, .tid = true, .cpu = true}, .wants_stacks = true, .pool = {threads}};
}

profile read_bytes(reader_function read, std::string_view bytes, read_request request) {
    const scratch folder;
    diagnostics dropped;
    if (!request.messages)
        request.messages = &dropped;
    input_stream source(folder.write("in", bytes));
    return read(source, request);
}

std::string spell(const profile& samples) {
    std::map<std::string, cost> sums;
    for (const slice& part : samples.slices)
        for (const cell& entry : part.cells) {
            std::string stack = spell_place(samples, part.key.image, entry.offset);
            for (stack_id at = entry.callers; at != no<stack_id>; at = samples.stacks[at].parent)
                stack.insert(0,
                             spell_place(samples, samples.stacks[at].image, samples.stacks[at].offset) + ";");
            sums[spell_key(samples, part.key) + stack] += entry.value;
        }
    std::string text;
    for (const auto& [line, value] : sums)
        text += fmt::format("{}{} {} {}", text.empty() ? "" : "\n", line, value.samples, value.period);
    return text;
}

std::string outcome_of(reader_function read, std::string_view bytes, const read_request& request) {
    try {
        return spell(read_bytes(read, bytes, request));
    } catch (const error& problem) {
        const std::string_view message = problem.what();
        return std::string(message.substr(message.find("/in:") + 1));
    }
}

} // namespace opsift::testing
