#include "libpp/read/printed/printed_records.h"

#include "libpp/read/text/lines.h"
#include "libutil++/strings.h"

#include <sys/sysmacros.h>

namespace opsift::script {
namespace {

using namespace text;

// Reads a record from left to right; whatever is missing makes it a bad line.
class field_cursor {
public:
    explicit field_cursor(std::string_view text) : whole_(text), rest_(text) {}

    bool skip(std::string_view part) { return text::skip(rest_, part); }

    void expect(std::string_view part) {
        if (!skip(part))
            reject(fmt::format("\"{}\"", part));
    }

    template <class T>
    T number(int base = 10) {
        T value{};
        const auto [end, problem] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
        if (problem != std::errc())
            reject("a number");
        rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
        return value;
    }

    // Zero is printed without the "0x".
    u64 hex() {
        skip("0x");
        return number<u64>(16);
    }

    std::pair<i32, i32> ids(std::string_view separator) {
        const auto pid = number<i32>();
        expect(separator);
        return {pid, number<i32>()};
    }

    std::string_view until(std::string_view part) {
        const std::string_view passed = rest_.substr(0, rest_.find(part));
        rest_.remove_prefix(passed.size());
        expect(part);
        return passed;
    }

    void expect_word_end() const {
        if (!rest_.empty() && !is_blank(rest_.front()))
            reject("the end of a field");
    }

    std::string_view rest() const { return rest_; }

    [[noreturn]] void reject(std::string_view wanted) const {
        throw bad_line(fmt::format("broken {}: expected {} at {}",
                                   whole_.substr(0, whole_.find_first_of(" (:")), wanted,
                                   rest_.empty() ? "the end of the line" : quoted(rest_)));
    }

private:
    std::string_view whole_;
    std::string_view rest_;
};

// " fe:00 1065883 320297198"; unknown if the record has none.
file_identity parse_identity(std::string_view text) {
    std::string_view device = take_word(text);
    const auto high = parse_number<u32>(take_until(device, ':'), 16);
    const auto low = parse_number<u32>(device, 16);
    const auto inode = parse_number(take_word(text));
    if (!high || !low || !inode)
        return {};
    return {makedev(*high, *low), *inode, parse_number(take_word(text)).value_or(0)};
}

// " 19278/19278: [0x5648868ab000(0x1000) @ 0x1000 fe:00 1065883 320297198]: r-xp /opt/demo/bin/tables"
perf::mapping_record parse_mapping(field_cursor& fields) {
    perf::mapping_record mapped;
    fields.expect(" ");
    mapped.pid = fields.ids("/").first;
    mapped.is_kernel = mapped.pid == -1;
    fields.expect(": [");
    mapped.start = fields.hex();
    fields.expect("(");
    mapped.length = fields.hex();
    fields.expect(") @ ");
    mapped.file_offset = fields.hex();
    if (fields.skip(" <"))
        mapped.build_id = fields.until(">");
    mapped.file = parse_identity(fields.until("]: "));
    mapped.is_executable = fields.until(" ").find('x') != nowhere;
    mapped.path = fields.rest();
    return mapped;
}

// " exec: tables:19278/19278". The name may hold colons.
perf::comm_record parse_comm(field_cursor& fields) {
    perf::comm_record named{.is_exec = fields.skip(" exec")};
    fields.expect(": ");
    named.name = fields.rest().substr(0, fields.rest().rfind(':'));
    fields.expect(named.name);
    fields.expect(":");
    std::tie(named.pid, named.tid) = fields.ids("/");
    fields.expect_word_end();
    return named;
}

// "(23056:23056):(23054:23054)"
perf::fork_record parse_fork(field_cursor& fields) {
    perf::fork_record forked;
    fields.expect("(");
    std::tie(forked.pid, forked.tid) = fields.ids(":");
    fields.expect("):(");
    std::tie(forked.parent_pid, forked.parent_tid) = fields.ids(":");
    fields.expect(")");
    return forked;
}

// " addr ffffffffc0001000 len 80 type 1 flags 0x0 name bpf_prog_6deef7357e7b4530"
printed_record parse_kernel_symbol(std::string_view text) {
    const std::optional<u64> start = parse_number(first_word(after(text, " addr ")), 16);
    const std::optional<u64> length = parse_number(first_word(after(text, " len ")));
    const std::optional<u64> flags = parse_number(first_word(after(text, " flags 0x")), 16);
    if (!start || !length || !flags)
        return {};
    return perf::kernel_symbol_record{*start, *length, after(text, " name "), (*flags & 1) != 0};
}

u64 last_number(std::string_view text) {
    return parse_number(text.substr(text.find_last_of(" :") + 1)).value_or(0);
}

} // namespace

void warn_of(const losses& lost, std::string_view input_name, diagnostics& messages) {
    if (lost.total() != 0)
        messages.warn(fmt::format("warning: {}: {} samples or other records were lost while recording",
                                  input_name, lost.total()));
}

printed_record parse_record(std::string_view text, std::optional<u64> time) {
    field_cursor fields(text);
    fields.expect("PERF_RECORD_");
    if (fields.skip("MMAP2") || fields.skip("MMAP"))
        return parse_mapping(fields);
    if (fields.skip("COMM"))
        return parse_comm(fields);
    if (fields.skip("FORK")) {
        perf::fork_record forked = parse_fork(fields);
        // The flag that says so is not printed, but what perf makes up has no time.
        forked.is_synthesized = time == 0;
        return forked;
    }
    if (fields.skip("KSYMBOL"))
        return parse_kernel_symbol(text);
    if (fields.skip("LOST_SAMPLES"))
        return losses{.samples = last_number(text)};
    if (fields.skip("LOST"))
        return losses{.records = last_number(text)};
    return {};
}

perf::sample parse_raw_sample(std::string_view text) {
    perf::sample taken;
    field_cursor fields(text);
    fields.expect("PERF_RECORD_SAMPLE(IP, ");
    taken.mode = perf::mode_of(fields.hex());
    fields.expect("): ");
    std::tie(taken.pid, taken.tid) = fields.ids("/");
    fields.expect(": ");
    taken.ip = fields.hex();
    fields.expect(" period: ");
    taken.period = fields.number<u64>();
    if (!fields.rest().empty()) {
        fields.expect(" addr: ");
        taken.data_address = fields.hex();
    }
    fields.expect_word_end();
    return taken;
}

} // namespace opsift::script
