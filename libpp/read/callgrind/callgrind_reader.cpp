// A line means nothing without those before it: names are numbered, and positions are differences. So one
// thread reads, and sums each function's lines in a small table of its own, which stays in the cache.
#include "libpp/read/callgrind/callgrind_reader.h"

#include "libpp/read/callgrind/counts.h"
#include "libpp/read/common/fractions.h"
#include "libpp/read/text/chunks.h"
#include "libutil++/numbering.h"
#include "libutil++/strings.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <optional>
#include <tuple>

namespace opsift {
namespace {

using namespace callgrind;
using namespace text;

constexpr size_t most_events = 4096;

// Those that valgrind simulates. The times of system calls are not among them.
bool is_simulated(std::string_view name) {
    return is_among(name,
                    {"Ir",   "Dr",   "Dw",       "I1mr",    "D1mr",    "D1mw",    "ILmr",   "DLmr", "DLmw",
                     "I2mr", "D2mr", "D2mw",     "ILdmr",   "DLdmr",   "DLdmw",   "Bc",     "Bcm",  "Bi",
                     "Bim",  "Ge",   "sysCount", "AcCost1", "SpLoss1", "AcCost2", "SpLoss2"});
}

// The "pid" of "pid: 12", or the "fn" of "fn=main".
std::string_view key_in(std::string_view line) {
    size_t size = 0;
    while (size < line.size() && is_letter(line[size]))
        ++size;
    return line.substr(0, size);
}

[[noreturn]] void refuse_number(std::string_view text, bool is_too_large) {
    if (text.empty())
        throw bad_line("the line ends where a number should be");
    throw bad_line(fmt::format("{} {}", quoted(first_word(text)),
                               is_too_large ? "does not fit 64 bits" : "is not a number"));
}

// Removes the blanks after it too.
inline u64 take_number(std::string_view& text) {
    const char* last = text.data() + text.size();
    u64 value = 0;
    const auto [end, problem] = text.size() > 2 && text[0] == '0' && text[1] == 'x'
                                    ? std::from_chars(text.data() + 2, last, value, 16)
                                    : std::from_chars(text.data(), last, value);
    if (problem != std::errc() || (end != last && !is_blank(*end))) [[unlikely]]
        refuse_number(text, problem == std::errc::result_out_of_range);
    text = trim_front({end, last});
    return value;
}

inline u64 take_position(std::string_view& text, u64 previous) {
    const char sign = text.empty() ? '0' : text.front();
    if (sign == '*' && (text.size() == 1 || is_blank(text[1]))) {
        text = trim_front(text.substr(1));
        return previous;
    }
    if (sign != '+' && sign != '-')
        return take_number(text);
    text.remove_prefix(1);
    return sign == '+' ? previous + take_number(text) : previous - take_number(text);
}

inline u64 take_cost(std::string_view& text) {
    if (is_digit(text.front())) [[likely]]
        return take_number(text);
    const std::string_view word = take_word(text);
    if (word != ".")
        throw bad_line(fmt::format("a cost must be a count, and cannot be {}{}", quoted(word),
                                   word.find_first_of("+-*") == 0 ? ": only positions are relative" : ""));
    text = trim_front(text);
    return 0;
}

void add_to(u64& sum, u64 more) {
    if (__builtin_add_overflow(sum, more, &sum)) [[unlikely]]
        throw bad_line("the counts add up to more than 64 bits can hold");
}

// Callgrind appends the depth of recursion and, if asked, the callers: "fib'2'main". Rust has "<'a>".
size_t find_context(std::string_view name) {
    for (size_t at = name.find('\'', 1); at != nowhere && at + 1 < name.size(); at = name.find('\'', at + 1))
        if (std::string_view("<&, ").find(name[at - 1]) == nowhere && name[at + 1] != '>' &&
            name[at + 1] != ',')
            return at;
    return name.size();
}

struct function_name {
    string_id text{};
    bool is_reentered = false; // it is on the stack already
};

// "(7) name" gives a name a number, and "(7)" refers to it.
template <class Value>
class name_table {
public:
    template <class Make>
    Value read(std::string_view text, u64& entries, Make make) {
        const std::optional<u64> number = take_number_of(text);
        if (!number)
            return make(text);
        if (text.empty())
            return at(*number);
        const Value made = make(trim_front(text));
        entries += known_.insert_or_assign(*number, made).second ? 1 : 0;
        return made;
    }

    static std::optional<u64> take_number_of(std::string_view& text) {
        if (text.size() < 2 || text[0] != '(' || !is_digit(text[1]))
            return std::nullopt;
        const size_t close = text.find(')');
        if (close == nowhere)
            throw bad_line(fmt::format("the number of a name is not closed in {}", quoted(text)));
        std::string_view digits = text.substr(1, close - 1);
        text.remove_prefix(close + 1);
        return take_number(digits);
    }

    Value at(u64 number) const {
        const auto found = known_.find(number);
        if (found == known_.end())
            throw bad_line(fmt::format("no name has been given the number ({})", number));
        return found->second;
    }

private:
    hash_map<u64, Value> known_;
};

class callgrind_parser {
public:
    callgrind_parser(const read_request& request, const input_stream& source, bool keeps_lines)
        : request_(request), limit_(source), built_(request, limit_), keeps_lines_(keeps_lines),
          keeps_calls_(request.wants_stacks || request.excerpt != nullptr), unknown_(built_.image_named({})),
          object_(unknown_) {}

    void read_line(std::string_view line, u64 number) {
        if (line.empty() || line.front() == '#')
            return;
        line_number_ = number;
        if (const char first = line.front(); is_digit(first) || first == '+' || first == '-' || first == '*')
            return read_costs(line);
        if (is_call_pending_)
            throw bad_line("calls= must be followed by the cost of the call");
        const std::string_view key = key_in(line);
        const char sign = key.empty() || key.size() == line.size() ? ' ' : line[key.size()];
        if (sign == ':')
            read_header(key, trim_front(line.substr(key.size() + 1)));
        else if (sign != '=' || !read_specification(key, trim_front(line.substr(key.size() + 1))))
            throw bad_line(fmt::format("{} is no line of a callgrind file", quoted(line)));
    }

    profile finish() && {
        try {
            if (is_call_pending_)
                throw bad_line("the file is cut short: calls= is not followed by the cost of the call");
            if (!part_ && read_.columns.empty())
                throw bad_line("the file is cut short: it has no line \"events:\"");
            end_part();
        } catch (const bad_line& bad) {
            fail_at(limit_.input_name(), line_number_, bad.what());
        }
        rows_of_ = {};
        read_.tasks = tasks_.keys();
        read_.files_tell_functions |= creator_ == creator::opsift;
        read_.app = program_ ? *program_ : find_program();
        return make_profile(std::move(read_), std::move(built_), request_);
    }

private:
    enum class creator : u8 { unsaid, callgrind, cachegrind, opsift, other };
    enum class position_kind : u8 { address, block, line };
    using positions = std::array<u64, 3>; // by kind

    // From a line "events:" to its totals.
    struct part {
        std::vector<u32> columns;
        std::vector<u64> sums;
        std::optional<std::vector<u64>> summary; // if the header has one
        u32 task = 0;
        bool has_body = false;
    };

    profile& tables() { return built_.tables().current(); }

    void grow(u64 entries) {
        entries_ += entries;
        if (const u64 all_entries = entries_ + cost_slots_ / 8; all_entries > limit_.most_entries())
            limit_.check(all_entries);
    }

    void read_header(std::string_view key, std::string_view value) {
        if (key == "totals" || key == "summary")
            return read_totals(key, value);
        if (part_ && (part_->has_body || key == "events" || key == "part"))
            end_part();
        lacks_totals_ = creator_ == creator::callgrind || creator_ == creator::cachegrind;
        if (key == "events") {
            read_events(value);
        } else if (key == "event") {
            read_title(value);
        } else if (key == "positions") {
            read_position_kinds(value);
        } else if (key == "creator") {
            read_creator(value);
        } else if (key == "cmd") {
            read_.command = value;
        } else if (key == "pid" || key == "thread") {
            (key == "pid" ? tgid_ : tid_) = id_in(value);
        } else if (key == "part") {
            tid_ = all;
        } else if (key == "version" && !is_among(value.substr(0, value.find('.')), {"0", "1"})) {
            throw bad_line(fmt::format("version {} of the callgrind format is not known", quoted(value)));
        } else if (key == "desc" && creator_ == creator::opsift && skip(value, program_description)) {
            program_ = built_.image_named(value);
        }
    }

    static i32 id_in(std::string_view value) {
        const u64 id = take_number(value);
        if (id >= all)
            throw bad_line(fmt::format("{} is too large for a process or a thread", id));
        return static_cast<i32>(id);
    }

    void read_creator(std::string_view value) {
        creator_ = value.starts_with("callgrind-") ? creator::callgrind
                   : value == "opsift"             ? creator::opsift
                                                   : creator::other;
    }

    void read_position_kinds(std::string_view value) {
        kinds_.clear();
        for (std::string_view word; !(word = take_word(value)).empty();) {
            if (!is_among(word, {"instr", "addr", "bb", "line"}) || kinds_.size() == last_.size())
                throw bad_line(fmt::format("positions are instr, bb and line, and not {}", quoted(word)));
            kinds_.push_back(word == "line" ? position_kind::line
                             : word == "bb" ? position_kind::block
                                            : position_kind::address);
        }
    }

    // Our own files have "event: NAME : TITLE (UNIT)", since the name cannot hold every letter.
    void read_title(std::string_view value) {
        const size_t title = value.find(" : ");
        const size_t unit = value.rfind(" (");
        if (creator_ != creator::opsift || unit == nowhere || title == nowhere || unit < title + 3 ||
            !value.ends_with(')'))
            return;
        grow(entries_in(value));
        titles_[std::string(value.substr(0, title))] = {
            std::string(value.substr(title + 3, unit - title - 3)),
            std::string(value.substr(unit + 2, value.size() - unit - 3))};
    }

    void read_events(std::string_view names) {
        if (creator_ == creator::unsaid && !read_.command.empty() && first_word(names) == "Ir")
            creator_ = creator::cachegrind;
        lacks_totals_ |= creator_ == creator::cachegrind;
        part made;
        for (std::string_view name; !(name = take_word(names)).empty();)
            made.columns.push_back(column_named(name));
        std::vector<u32> sorted = made.columns;
        std::ranges::sort(sorted);
        if (sorted.empty() || std::ranges::adjacent_find(sorted) != sorted.end())
            throw bad_line("\"events:\" must name each event once");
        made.sums.resize(made.columns.size());
        part_ = std::move(made);
        last_ = {};
    }

    u32 column_named(std::string_view name) {
        const bool is_exact = creator_ != creator::other && creator_ != creator::opsift && is_simulated(name);
        std::string_view unit = is_exact ? exact_unit : "events";
        if (const auto known = titles_.find(name); known != titles_.end()) {
            name = known->second.first;
            unit = known->second.second;
        }
        const event_id id = built_.event_named(name);
        if (index_of(id) == most_events)
            throw bad_line(fmt::format("more than the limit of {} events", most_events));
        if (index_of(id) == read_.columns.size()) {
            read_.columns.push_back({id, std::string(unit)});
            describe(tables().events[id], unit);
        }
        if (read_.columns[index_of(id)].unit != unit)
            throw bad_line(fmt::format("the event {} has another unit in an earlier part", quoted(name)));
        return index_of(id);
    }

    // Fractional weights are in a unit such as "0.01 samples".
    static void describe(event& counted, std::string_view unit) {
        if (unit.starts_with("0."))
            counted.decimals =
                static_cast<u8>(std::min<size_t>(take_until(unit, ' ').size() - 2, exact_decimals));
        counted.is_exact = unit == exact_unit;
        counted.counts_work |= counted.is_exact;
        counted.counts_samples = unit == "samples" && counted.name != unnamed_event;
        counted.has_periods = !counted.counts_samples;
        if (!is_among(unit, {exact_unit, "samples", "events"}))
            counted.unit = unit;
    }

    void read_totals(std::string_view key, std::string_view value) {
        if (!part_)
            return; // Some profilers give both lines at the end.
        std::vector<u64> stated(part_->sums.size());
        for (size_t at = 0; !value.empty(); ++at) {
            if (at == stated.size())
                throw bad_line(fmt::format("more totals than the {} events", at));
            stated[at] = take_cost(value);
        }
        if (key == "summary" && creator_ != creator::cachegrind) {
            // Xdebug ends with one, which has the peak of memory and no sum.
            if (!part_->has_body)
                part_->summary = std::move(stated);
            return;
        }
        check_sums(*part_, stated, key);
        part_.reset();
        lacks_totals_ = false;
    }

    void check_sums(const part& whole, std::span<const u64> stated, std::string_view key) {
        for (size_t at = 0; at < stated.size(); ++at)
            if (stated[at] != whole.sums[at])
                throw bad_line(fmt::format(
                    "the file is damaged or cut short: the costs of {} add up to {}, and \"{}:\" says {}",
                    text::quoted(tables().events[event_id{whole.columns[at]}].name), whole.sums[at], key,
                    stated[at]));
    }

    // One that has had no totals.
    void end_part() {
        if (lacks_totals_)
            throw bad_line(fmt::format("the file is cut short: valgrind ends each part with a line \"{}:\"",
                                       creator_ == creator::cachegrind ? "summary" : "totals"));
        if (part_ && part_->summary) {
            if (creator_ == creator::opsift)
                check_sums(*part_, *part_->summary, "summary");
            else if (part_->sums.front() < part_->summary->front())
                request_.messages->warn(fmt::format("warning: {}: the costs add up to {} of the {} in "
                                                    "\"summary:\", so the file may be cut short",
                                                    limit_.input_name(), part_->sums.front(),
                                                    part_->summary->front()));
        }
        part_.reset();
    }

    string_id read_file(std::string_view value) {
        return files_.read(value, entries_, [&](std::string_view name) {
            return built_.string_of(name == unknown_name ? "" : name);
        });
    }

    image_id read_object(std::string_view value) {
        return objects_.read(value, entries_, [&](std::string_view name) {
            return built_.image_named(name == unknown_name ? "" : name);
        });
    }

    function_name read_function(std::string_view value) {
        return names_.read(value, entries_, [&](std::string_view name) { return function_named(name); });
    }

    function_name function_named(std::string_view name) {
        if (name == unknown_name || name == no_symbols ||
            (creator_ == creator::opsift && name.starts_with("(no symbols) in ")))
            return {};
        if (creator_ != creator::callgrind)
            return {built_.string_of(name)};
        const size_t context = find_context(name);
        std::string_view rest = name.substr(std::min(context + 1, name.size()));
        const bool is_reentered = is_decimal(take_until(rest, '\''));
        name = name.substr(0, context);
        // With --compress-mangled, the parts of a context are numbers too.
        const std::optional<u64> number = name_table<function_name>::take_number_of(name);
        return {number ? names_.at(*number).text : built_.string_of(name), is_reentered};
    }

    // False if there is no such key.
    bool read_specification(std::string_view key, std::string_view value) {
        if (key == "fi" || key == "fe") {
            file_ = read_file(value);
        } else if (key == "cfn") {
            called_name_ = read_function(value);
        } else if (key == "calls") {
            read_call(value);
        } else if (key == "cfi" || key == "cfl") {
            called_file_ = value.empty() ? std::nullopt : std::optional(read_file(value));
        } else if (key == "cob") {
            called_object_ = read_object(value);
        } else if (key == "fn") {
            name_ = read_function(value);
            file_ = function_file_;
            function_ = no_function;
        } else if (key == "fl") {
            file_ = function_file_ = read_file(value);
        } else if (key == "ob") {
            object_ = read_object(value);
            function_ = no_function;
        } else if (key == "jfi") {
            read_file(value);
        } else if (key == "jfn" || key == "frfn") {
            read_function(value);
        } else if (!is_among(key, {"jump", "jcnd", "rec"})) {
            return false;
        }
        grow(0);
        return true;
    }

    u32 function_of(image_id object, string_id file, string_id name) {
        const auto [found, is_new] =
            functions_.try_emplace({object, file, name}, static_cast<u32>(read_.functions.size()));
        if (is_new) {
            grow(1);
            read_.functions.push_back({object, file, name});
            rows_of_.emplace_back();
        }
        return found->second;
    }

    positions take_positions(std::string_view& text) const {
        positions found = last_;
        for (const position_kind kind : kinds_)
            found[index_of(kind)] = take_position(text, last_[index_of(kind)]);
        if (found[index_of(position_kind::line)] > std::numeric_limits<u32>::max()) [[unlikely]]
            throw bad_line("the number of a source line is negative or past 32 bits");
        return found;
    }

    void read_call(std::string_view value) {
        take_number(value); // how often it was made
        const auto line =
            static_cast<u32>(value.empty() ? 0 : take_positions(value)[index_of(position_kind::line)]);
        if (!called_name_)
            throw bad_line("calls= comes before any cfn=");
        callee_ = function_of(std::exchange(called_object_, {}).value_or(object_),
                              std::exchange(called_file_, {}).value_or(file_), called_name_->text);
        if (function& called = read_.functions[callee_]; line != 0 && !std::exchange(called.is_called, true))
            called.first_line = line;
        // Recursion would count a call once for each level. With an end at the first level, it counts once.
        is_call_kept_ =
            keeps_calls_ && !(name_.is_reentered && called_name_->is_reentered) && !is_in_our_root();
        is_call_pending_ = read_.files_tell_functions = true;
    }

    // Our own files have a function that calls the outermost frames.
    bool is_in_our_root() {
        return creator_ == creator::opsift && object_ == unknown_ && tables().strings[name_.text] == "(all)";
    }

    // Returns the place of a cost line, and leaves its costs.
    cost_site take_spot(std::string_view& text, part& current) {
        if (!std::exchange(current.has_body, true))
            current.task = tasks_.add({request_.kept.tgid || request_.excerpt ? tgid_ : all,
                                       request_.kept.tid || request_.excerpt ? tid_ : all});
        last_ = take_positions(text);
        const cost_site at{last_[index_of(position_kind::address)], file_,
                           static_cast<u32>(last_[index_of(position_kind::line)]), current.task,
                           std::exchange(is_call_pending_, false) ? callee_ : no_function};
        if (function_ == no_function)
            function_ = function_of(object_, function_file_, name_.text);
        function& owner = read_.functions[function_];
        ++owner.cost_lines;
        if (owner.first_line == 0 && file_ == owner.file)
            owner.first_line = at.line;
        return keeps_lines_ ? at : cost_site{.task = at.task, .callee = at.callee};
    }

    size_t row_of(const cost_site& at) {
        const auto [found, is_new] = rows_of_[function_].try_emplace(at, static_cast<u32>(read_.rows.size()));
        if (is_new) {
            grow(1);
            read_.rows.push_back({at, function_});
        }
        return found->second;
    }

    void read_costs(std::string_view text) {
        if (!part_)
            throw bad_line("a cost must come between \"events:\" and the totals");
        part& current = *part_;
        const cost_site at = take_spot(text, current);
        const bool is_call = at.callee != no_function;
        std::optional<size_t> index;
        for (size_t next = 0; !text.empty(); ++next) {
            if (next == current.columns.size())
                throw bad_line(fmt::format("more costs than the {} that \"events:\" names", next));
            const u64 value = take_cost(text);
            if (value == 0 || (is_call && !is_call_kept_))
                continue;
            column& counted = read_.columns[current.columns[next]];
            if (!is_call) {
                add_to(counted.total, value);
                current.sums[next] += value;
            }
            if (!index)
                index = row_of(at);
            add_to(slot_of(counted, *index), value);
        }
    }

    u64& slot_of(column& counted, size_t index) {
        if (index >= counted.costs.size()) {
            const size_t size = index + 1 + index / 4;
            cost_slots_ += size - counted.costs.size();
            grow(0);
            counted.costs.resize(size);
        }
        return counted.costs[index];
    }

    // The command may have found its program through PATH, a link or a script's first line.
    image_id find_program() {
        const std::string_view word = first_word(read_.command);
        std::vector<image_id> programs;
        for (const image_id id : tables().images.ids()) {
            const image& object = tables().images[id];
            if (!word.empty() && program_name(object.name) == program_name(word) &&
                creator_ != creator::opsift)
                return id;
            if (object.kind == image_kind::program)
                programs.push_back(id);
        }
        return programs.size() == 1 ? programs.front()
                                    : built_.image_named(creator_ == creator::opsift ? "" : word);
    }

    const read_request& request_;
    size_limit limit_;
    named_builder built_;
    bool keeps_lines_;
    bool keeps_calls_;
    image_id unknown_;
    counts read_;
    u64 entries_ = 0;
    u64 cost_slots_ = 0;
    u64 line_number_ = 1;

    name_table<image_id> objects_;
    name_table<string_id> files_;
    name_table<function_name> names_;
    numbering<std::pair<i32, i32>> tasks_;
    hash_map<std::tuple<image_id, string_id, string_id>, u32> functions_;
    std::vector<hash_map<cost_site, u32, hash_bytes>> rows_of_; // by function

    // What the headers have said.
    creator creator_ = creator::unsaid;
    std::optional<image_id> program_;
    i32 tgid_ = all;
    i32 tid_ = all;
    text_map<std::string, std::pair<std::string, std::string>> titles_; // with their units, by name
    std::vector<position_kind> kinds_{position_kind::line};
    std::optional<part> part_;
    bool lacks_totals_ = false;

    // Where the next cost is.
    image_id object_;
    string_id function_file_{};
    string_id file_{};
    function_name name_;
    u32 function_ = no_function; // until it has a cost
    positions last_{};

    // The next call.
    std::optional<image_id> called_object_;
    std::optional<string_id> called_file_;
    std::optional<function_name> called_name_;
    u32 callee_ = no_function;
    bool is_call_pending_ = false;
    bool is_call_kept_ = false;
};

profile parse(input_stream& source, const read_request& request, bool keeps_lines) {
    callgrind_parser parser(request, source, keeps_lines);
    for_each_line(source, *request.messages,
                  [&](std::string_view line, u64 number) { parser.read_line(line, number); });
    return std::move(parser).finish();
}

} // namespace

bool is_callgrind(std::string_view head) {
    if (without_bom(head).starts_with("# callgrind format"))
        return true;
    for (std::string_view line : opening_lines(head)) {
        const std::string_view key = take_until(line, ':');
        // A folded stack may be "events: 12".
        if (key == "events" || key == "creator")
            return !line.empty() && !is_decimal(last_word(line));
        if (!is_among(key, {"version", "pid", "cmd", "part", "thread", "desc", "positions", "event"}))
            break;
    }
    return false;
}

profile read_callgrind(input_stream& source, const read_request& request) {
    return parse(source, request, true);
}

profile read_callgrind_functions(input_stream& source, const read_request& request) {
    return parse(source, request, false);
}

} // namespace opsift
