#include "libpp/read/text/chunks.h"

#include "libutil++/parallel.h"
#include "libutil++/strings.h"

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>

namespace opsift::text {
namespace {

// Room for a sample that has a few lines of 64 MiB.
constexpr size_t longest_record = size_t{256} << 20;

struct chunk {
    std::string buffer;
    std::string_view text;
    u64 number = 0;
};

class pipeline {
public:
    pipeline(input_stream& source, diagnostics& messages) : source_(source), messages_(messages) {}

    void work(chunk_parser& parser) {
        chunk current;
        while (true) {
            line_cursor lines({});
            std::exception_ptr problem;
            try {
                if (!take(current, parser))
                    return;
                lines = line_cursor(current.text);
                parser.parse(lines);
            } catch (...) {
                is_over_ = true;
                problem = std::current_exception();
            }
            commit(current, parser, lines.count(), problem);
        }
    }

    void rethrow_failure() const {
        try {
            if (failure_)
                std::rethrow_exception(failure_);
        } catch (const bad_line& bad) {
            fail_at(source_.name(), failed_line_, bad.what());
        }
    }

private:
    bool take(chunk& next, chunk_parser& parser) {
        const std::lock_guard lock(reading_);
        if (is_over_)
            return false;
        next.number = taken_++;
        size_t size = carried_.size();
        for (size_t wanted = size + chunk_size;; wanted = std::min(2 * wanted, longest_record)) {
            if (next.buffer.size() < wanted)
                next.buffer.resize(wanted);
            carried_.copy(next.buffer.data(), carried_.size());
            carried_.clear();
            size += source_.read(std::span(next.buffer).subspan(size, wanted - size));
            const bool is_last = size < wanted;
            if (is_last)
                next.buffer[size++] = '\n';
            std::string_view got(next.buffer.data(), size);
            got = next.number == 0 ? without_bom(got) : got;

            const size_t whole = parser.cut(got.substr(0, got.rfind('\n') + 1));
            if (is_last || whole != 0) {
                next.text = is_last ? got : got.substr(0, whole);
                carried_ = got.substr(next.text.size());
                if (is_last)
                    is_over_ = true;
                return true;
            }
            if (wanted >= longest_record)
                throw bad_line(fmt::format("a line or a sample is longer than {} MiB", longest_record >> 20));
        }
    }

    void commit(const chunk& done, chunk_parser& parser, u64 lines, std::exception_ptr problem) {
        std::unique_lock lock(committing_);
        turn_.wait(lock, [&] { return committed_ == done.number; });
        try {
            if (!problem && !failure_) {
                parser.commit();
                bytes_ += done.text.size();
                messages_.progress("Reading " + source_.name(), bytes_,
                                   source_.file() ? source_.file()->size() : 0);
            }
        } catch (...) {
            is_over_ = true;
            problem = std::current_exception();
        }
        if (problem && !failure_) {
            failure_ = problem;
            failed_line_ = lines_ + std::max<u64>(lines, 1);
        }
        lines_ += lines;
        ++committed_;
        turn_.notify_all();
    }

    input_stream& source_;
    diagnostics& messages_;
    std::atomic<bool> is_over_ = false;

    std::mutex reading_;
    std::string carried_; // the start of the next chunk
    u64 taken_ = 0;

    std::mutex committing_;
    std::condition_variable turn_;
    u64 committed_ = 0;
    u64 lines_ = 0;
    u64 bytes_ = 0;
    std::exception_ptr failure_;
    u64 failed_line_ = 0;
};

class serial_parser : public chunk_parser {
public:
    explicit serial_parser(const std::function<void(std::string_view, u64)>& read) : read_(read) {}

    void parse(line_cursor& lines) override {
        for (std::string_view line; lines.next(line);)
            read_(line, ++number_);
    }

private:
    const std::function<void(std::string_view, u64)>& read_;
    u64 number_ = 0;
};

} // namespace

void read_chunks(input_stream& source, std::span<chunk_parser* const> parsers, diagnostics& messages) {
    check_line_endings(source.name(), source.head());
    pipeline run(source, messages);
    parallel_for({static_cast<unsigned>(parsers.size())}, parsers.size(),
                 [&](size_t index) { run.work(*parsers[index]); });
    run.rethrow_failure();
}

void for_each_line(input_stream& source, diagnostics& messages,
                   const std::function<void(std::string_view, u64)>& read) {
    serial_parser parser(read);
    chunk_parser* const only = &parser;
    read_chunks(source, {&only, 1}, messages);
}

} // namespace opsift::text
