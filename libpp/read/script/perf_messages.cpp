#include "libpp/read/script/perf_messages.h"

#include <algorithm>

namespace opsift::script {
namespace {

using namespace text;

enum trait : u8 { tells_of_loss = 1, blank_follows = 2, starts_with_number = 4 };

struct known_message {
    std::string_view start;
    std::string_view end;
    unsigned traits = 0;
};

constexpr std::string_view warning_title = "Warning:";
constexpr std::string_view unopened_file = "Failed to open ";
constexpr std::string_view without_symbols = ", continuing without symbols";
constexpr std::string_view stripped_file = "no symbols found in ";
constexpr std::string_view debug_package = ", maybe install a debug package?";
constexpr std::string_view trace_error = " instruction trace error type ";
// How we sum those up, and so what an archive has in their place.
constexpr std::string_view trace_errors = "instruction trace errors";

// Without an `end`, a line is its `start` and no more.
constexpr known_message known_messages[] = {
    {warning_title},
    {"Processed ", " chunks!", tells_of_loss | blank_follows},
    {"Processed ", "%!", tells_of_loss | blank_follows},
    {"Processed ", "% samples!", tells_of_loss | blank_follows},
    {"Check IO/CPU overload!", "", blank_follows},
    {"AUX data lost ", "!", tells_of_loss | blank_follows},
    {"AUX data had gaps in it ", "!", tells_of_loss | blank_follows},
    {"AUX data detected collision ", "!", tells_of_loss | blank_follows},
    {"Are you running a KVM guest in the background?", "", blank_follows},
    {"Reloading kvm_intel module with vmm_exclusive=0"},
    {"will reduce the gaps to only guest's timeslices.", "", blank_follows},
    {"Found ", " unknown events!", blank_follows},
    {"Is this an older tool processing ", " tool?", blank_follows},
    {"If that is not the case, consider reporting to ", ".org.", blank_follows},
    {"Found invalid callchains!", "", blank_follows},
    {" out of ", " events were discarded for this reason.",
     starts_with_number | tells_of_loss | blank_follows},
    {"Consider reporting to ", ".org.", blank_follows},
    {" samples with id not present in the header", "", starts_with_number | tells_of_loss},
    {" unprocessable samples recorded.", "", starts_with_number | tells_of_loss},
    {"Do you have a KVM guest running and not using 'perf kvm'?"},
    {" out of order events recorded.", "", starts_with_number},
    {" instruction trace errors", "", starts_with_number | tells_of_loss},
    {trace_errors, "", tells_of_loss},
    {" map information files for pre-existing threads were", "", starts_with_number},
    {"not processed, if there are samples for addresses they"},
    {"will not be resolved, you may find out which are these"},
    {"threads by running with -v and redirecting the output"},
    {"to a file."},
    {"The time limit to process proc map is too short?"},
    {"Increase it by --proc-map-timeout"},
    {unopened_file, without_symbols},
    {"/", without_symbols},
    {"[", without_symbols},
    {stripped_file, debug_package},
    {"/", " Restart the long running apps that use it!"},
    {"'", " events. Ignoring."},
    {"Overriding previous field request for ", " events."},
    {"[ perf record: ", " ]"},
    {"cmd__addr2line ", " record"},
    {"addr2line ", ": could not read first record"},
};

// These go on with any text.
constexpr known_message open_messages[] = {
    {trace_error, "", tells_of_loss},
    {"addr2line: "},
    {"BFD: "},
};

const known_message* find_message(std::string_view line) {
    if (line.empty() || line.front() == '\t' || line.starts_with("  "))
        return nullptr;
    for (const known_message& known : open_messages)
        if (line.front() == known.start.front() && line.starts_with(known.start))
            return &known;
    // Samples that do not end in an image still start with a blank, or end in their event's colon.
    if (line.front() == ' ' || (line.back() == ':' && line != warning_title))
        return nullptr;
    const std::string_view past_number =
        line.substr(std::min(line.find_first_not_of("0123456789"), line.size()));
    const bool has_number = past_number.size() < line.size();
    for (const known_message& known : known_messages)
        if (has_number == ((known.traits & starts_with_number) != 0) &&
            (known.end.empty() ? past_number == known.start
                               : line.back() == known.end.back() && past_number.starts_with(known.start) &&
                                     line.ends_with(known.end)))
            return &known;
    return nullptr;
}

// Where a message starts that has landed in the line. The line's size if there is one but that is not known.
size_t find_intruder(std::string_view line) {
    if (line.ends_with(warning_title))
        return line.size() - warning_title.size();
    if (line.ends_with(without_symbols))
        return std::min(line.rfind(unopened_file), line.size());
    return line.ends_with(debug_package) ? line.rfind(stripped_file) : nowhere;
}

} // namespace

bool ends_in_message(std::string_view line) {
    return find_message(line) != nullptr || find_intruder(line) != nowhere;
}

bool message_filter::pass_messages(std::string_view& line) {
    std::string start; // of a line that a message has cut
    for (;;) {
        const known_message* found = find_message(line);
        line_cursor ahead = lines_;
        std::string_view following;
        if (found == nullptr) {
            const size_t cut = find_intruder(line);
            if (cut == nowhere)
                break;
            if (cut == line.size())
                throw bad_line(
                    "one of perf's messages has landed in this line; save its output without 2>&1");
            ahead.next(following);
            if (line.substr(cut) == warning_title && find_message(following) == nullptr)
                break;
            start += line.substr(0, cut);
        } else {
            if ((found->traits & tells_of_loss) != 0)
                removed_.losses.push_back(found->start == trace_error ? trace_errors : line);
            if ((found->traits & blank_follows) != 0 && ahead.next(following) && following.empty())
                lines_ = ahead;
        }
        if (!lines_.next(line)) {
            if (start.empty())
                return false;
            line = {};
            break;
        }
    }
    if (!start.empty()) {
        line = trim_back(removed_.mended_lines.emplace_front(start.append(line)));
        is_mended_ = true;
    }
    return true;
}

} // namespace opsift::script
