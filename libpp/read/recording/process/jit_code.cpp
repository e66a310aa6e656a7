#include "libpp/read/recording/process/jit_code.h"

#include "libpp/read/text/lines.h"
#include "libutil++/byte_cursor.h"
#include "libutil++/files/file.h"
#include "libutil++/strings.h"

#include <map>
#include <tuple>

namespace opsift::perf {
namespace {

// A timed offset is this bit, the piece's index, and the place within the piece.
constexpr u64 timed_bit = u64{1} << 63;
constexpr unsigned piece_shift = 32;
constexpr u64 largest_piece = (u64{1} << piece_shift) - 1;

// From the start of its code. perf inject puts the section after the code, at a multiple of 8. But Python
// assumes the size that its code has on x86-64, so a lone entry is taken to start where the code does.
u64 place_of_eh_frame(std::string_view section, u64 code_size) {
    const u64 usual = (code_size + 7) & ~u64{7};
    const auto word_at = [&](u64 at) {
        return at + sizeof(u32) <= section.size() ? load<u32>(section.data() + at, std::endian::native) : 0;
    };
    const u64 entry = u64{word_at(0)} + sizeof(u32);
    const u64 start_field = entry + 2 * sizeof(u32);
    const u64 implied = -(start_field + static_cast<u64>(i64{static_cast<i32>(word_at(start_field))}));
    const bool is_lone = word_at(entry + sizeof(u32) + word_at(entry)) == 0;
    return is_lone && implied < usual && word_at(start_field + sizeof(u32)) == code_size ? implied : usual;
}

} // namespace

jit_code jit_code::read_map(const std::string& path, diagnostics& messages) {
    jit_code code;
    const std::string content = read_file(path);
    text::check_line_endings(path, content);
    std::string_view rest = without_bom(content);
    bool has_warned = false;
    for (u64 number = 1; !rest.empty(); ++number) {
        std::string_view line = trim(take_until(rest, '\n'));
        if (line.empty())
            continue;
        const std::optional<u64> start = parse_hex(text::take_word(line));
        const std::optional<u64> size = parse_hex(text::take_word(line));
        if (start && size)
            code.add({.start = *start, .size = *size, .name = code.text_.keep(trim(line))});
        else if (!std::exchange(has_warned, true))
            messages.warn(
                fmt::format("{}:{}: warning: lines that are not START SIZE NAME are ignored", path, number));
    }
    return code;
}

class jit_code::dump_reader {
public:
    dump_reader(const std::string& path, jit_code& code) : file_(path), code_(code) {}

    void read(bool has_monotonic_samples) {
        constexpr u32 magic = 0x4A695444;
        constexpr u64 header_size = 40;
        constexpr u64 raw_counter_flag = 1;
        const u32 found = bytes_at(0, header_size).read<u32>();
        if (found != magic && found != swap_bytes(magic))
            fail("{}: not a jitdump file", file_.path());
        order_ = found == magic ? order_ : opposite(order_);

        byte_cursor header = bytes_at(0, header_size);
        header.seek(8);
        u64 at = std::max<u64>(header.read<u32>(), header_size);
        header.skip(sizeof(u32)); // the machine, which Python 3.13.1 gives as 0
        constexpr u32 padding_of_v8 = 0xDEADBEEF;
        is_of_v8_ = header.read<u32>() == padding_of_v8;
        header.seek(32);
        code_.has_times_ = (header.read<u64>() & raw_counter_flag) == 0 && has_monotonic_samples;
        while (at < file_.size())
            at += read_record(at);
    }

private:
    enum record_kind : u32 { load_kind, move_kind, lines_kind, close_kind, unwinding_kind };
    static constexpr u64 prefix_size = 16;

    u64 read_record(u64 at) {
        byte_cursor prefix = bytes_at(at, prefix_size);
        const u32 kind = prefix.read<u32>();
        const u32 size = prefix.read<u32>();
        const u64 time = prefix.read<u64>();
        if (size < prefix_size || size > file_.size() - at)
            fail("{}: offset {}: the file is truncated or damaged", file_.path(), at);
        if (kind == load_kind)
            read_load(bytes_at(at + prefix_size, size - prefix_size), time);
        else if (kind == move_kind)
            read_move(bytes_at(at + prefix_size, size - prefix_size), time);
        else if (kind == lines_kind)
            read_lines(bytes_at(at + prefix_size, size - prefix_size));
        else if (kind == unwinding_kind && order_ == std::endian::native)
            read_unwinding(bytes_at(at + prefix_size, size - prefix_size));
        return size;
    }

    void read_load(byte_cursor body, u64 time) {
        body.skip(16); // pid, tid and vma
        piece code{.start = body.read<u64>(), .size = body.read<u64>(), .time = time};
        const u64 index = body.read<u64>();
        code.name = code_.text_.keep(body.take_string(body.left()));
        if (const auto lines = lines_.extract(code.start))
            add_lines(lines.mapped(), code);
        code.eh_frame = std::exchange(eh_frame_, {});
        loaded_[index] = code;
        code_.add(code);
    }

    void read_move(byte_cursor body, u64 time) {
        body.skip(16);
        const u64 from = body.read<u64>();
        const u64 to = body.read<u64>();
        const u64 size = body.read<u64>();
        const auto known = loaded_.find(body.read<u64>());
        if (known == loaded_.end())
            return;
        piece code = known->second;
        std::tie(code.start, code.size, code.time) = std::tie(to, size, time);
        code_.remove(from, size, time);
        code_.add(code);
    }

    // They can be read only with the help of the code's own record, which follows.
    void read_lines(byte_cursor body) { lines_[byte_cursor(body).read<u64>()] = body.rest(); }

    void add_lines(std::string_view record, piece& code) {
        std::vector<jit_line>& rows = code_.rows_;
        code.first_row = rows.size();
        std::string_view file;
        for (const jit_line& entry : is_of_v8_ ? read_v8_lines(record, order_, code.size, code.name)
                                               : read_jit_lines(record, order_)) {
            if (entry.file != file)
                file = code_.text_.keep(entry.file);
            rows.push_back({entry.offset, entry.line, file});
        }
        code.row_count = rows.size() - code.first_row;
        std::ranges::stable_sort(std::span(rows).subspan(code.first_row), {}, &jit_line::offset);
    }

    // For the next code that is loaded: an .eh_frame, and then its index, which we do without.
    void read_unwinding(byte_cursor body) {
        const u64 size = body.read<u64>();
        const u64 index_size = body.read<u64>();
        body.skip(sizeof(u64)); // how much of it is mapped
        const std::string_view section = body.rest().substr(0, size - std::min(size, index_size));
        // All of Python's trampolines have the same.
        if (section != last_eh_frame_ && !section.empty())
            last_eh_frame_ = code_.text_.keep(section);
        eh_frame_ = section.empty() ? std::string_view() : last_eh_frame_;
    }

    // Valid until the next call. Most of a dump is machine code, so it is never held whole.
    byte_cursor bytes_at(u64 offset, u64 size) {
        constexpr u64 window_size = u64{256} << 10;
        if (offset + size > window_start_ + window_.size()) {
            window_start_ = offset;
            window_.resize(std::max(size, window_size));
            window_.resize(file_.read_at(offset, window_));
        }
        return {std::string_view(window_).substr(offset - window_start_, size), order_, file_.path(), offset};
    }

    regular_file file_;
    jit_code& code_;
    std::endian order_ = std::endian::little;
    std::string window_;
    u64 window_start_ = 0;
    std::map<u64, piece> loaded_;      // by the JIT's index
    std::map<u64, std::string> lines_; // records that wait for the code at an address
    std::string_view eh_frame_;        // waits for the next code
    std::string_view last_eh_frame_;
    bool is_of_v8_ = false;
};

jit_code jit_code::read_dump(const std::string& path, bool has_monotonic_samples, diagnostics& messages) {
    jit_code code;
    try {
        dump_reader(path, code).read(has_monotonic_samples);
    } catch (const error& problem) {
        messages.warn(fmt::format("warning: {}; some JIT code may have no name", problem.what()));
    }
    return code;
}

void jit_code::add(const piece& code) {
    const u64 size = std::min(code.size, largest_piece);
    // Code in fresh memory joins the present version, since offset_of() checks when it came.
    const map_range old = map_.find(versions_.last(), code.start);
    const bool is_new_version = has_times_ && (old.content.is_mapped() || old.end - code.start < size);
    if (is_new_version)
        map_.keep_versions();
    const map_content content{-code.start, static_cast<u32>(pieces_.size())};
    pieces_.push_back(code);
    versions_.set({is_new_version ? code.time : 0}, map_.assign(versions_.last(), code.start, size, content));
}

void jit_code::remove(u64 start, u64 size, u64 time) {
    if (!has_times_)
        return; // Samples from before the move still need the name.
    map_.keep_versions();
    versions_.set({time}, map_.assign(versions_.last(), start, size, {}));
}

u64 jit_code::offset_of(u64 address, u64 time) const {
    if (!has_times_)
        return address;
    interval valid;
    const map_content found = map_.find(versions_.at({time}, valid), address).content;
    if (!found.is_mapped() || pieces_[found.object].time > time)
        return address;
    return timed_bit | u64{found.object} << piece_shift | (address + found.shift);
}

const jit_code::piece* jit_code::piece_at(u64 offset, u64& within) const {
    u64 index = (offset & ~timed_bit) >> piece_shift;
    within = offset & largest_piece;
    if (!has_times_) {
        const map_content found = map_.find(versions_.last(), offset).content;
        index = found.object;
        within = offset + found.shift;
    }
    if ((has_times_ && (offset & timed_bit) == 0) || index >= pieces_.size())
        return nullptr;
    return &pieces_[index];
}

std::optional<jit_frames> jit_code::frames_at(u64 offset) const {
    u64 within = 0;
    const piece* code = piece_at(offset, within);
    if (!code || code->eh_frame.empty())
        return std::nullopt;
    return jit_frames{code->eh_frame, place_of_eh_frame(code->eh_frame, code->size), within};
}

jit_place jit_code::describe(u64 offset) const {
    u64 within = 0;
    const piece* found = piece_at(offset, within);
    if (!found)
        return {offset};

    const piece& code = *found;
    const auto rows = std::span(rows_).subspan(code.first_row, code.row_count);
    const auto next = std::ranges::upper_bound(rows, within, {}, &jit_line::offset);
    if (next == rows.begin())
        return {code.start + within, code.name};
    return {code.start + within, code.name, next[-1].file, next[-1].line};
}

} // namespace opsift::perf
