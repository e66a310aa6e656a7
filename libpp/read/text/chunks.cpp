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

    // Once it is parsed.
    u64 lines = 0;
    commit rest;
    std::exception_ptr problem;

    bool is_large() const { return buffer.size() > 16 * chunk_size; }
};

class chunk_loop {
public:
    chunk_loop(input_stream& source, diagnostics& messages, size_t threads)
        : source_(source), messages_(messages) {
        // A slow chunk holds up the other threads only once they are two chunks ahead.
        std::generate_n(std::back_inserter(free_), 3 * threads - 2, std::make_unique<chunk>);
        parsed_.resize(free_.size());
    }

    void work(chunk_parser& parser) {
        while (std::unique_ptr<chunk> current = free_chunk()) {
            line_cursor lines({});
            try {
                if (!take(*current, parser))
                    return;
                lines = line_cursor(current->text);
                current->rest = parser.parse(lines);
            } catch (...) {
                is_over_ = true;
                current->problem = std::current_exception();
            }
            current->lines = lines.count();
            hand_in(std::move(current));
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
    // The one that was used last, which is still in a cache. Nothing once the reading is over.
    std::unique_ptr<chunk> free_chunk() {
        std::unique_lock lock(queue_);
        // No thread gets ahead of a large chunk, so there are never more of those than threads.
        freed_.wait(lock, [&] { return (!free_.empty() && large_parsed_ == 0) || is_over_; });
        if (is_over_)
            return nullptr;
        std::unique_ptr<chunk> taken = std::move(free_.back());
        free_.pop_back();
        return taken;
    }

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

    void hand_in(std::unique_ptr<chunk> done) {
        std::unique_lock lock(queue_);
        large_parsed_ += done->is_large() ? 1 : 0;
        const u64 number = done->number;
        parsed_[number % parsed_.size()] = std::move(done);
        // No other thread finds the next chunk while this one has taken it out.
        while (std::unique_ptr<chunk> next = std::move(parsed_[committed_ % parsed_.size()])) {
            lock.unlock();
            finish(*next);
            lock.lock();
            ++committed_;
            if (next->is_large()) {
                --large_parsed_;
                std::string().swap(next->buffer);
            }
            free_.push_back(std::move(next));
            freed_.notify_all();
        }
    }

    void finish(chunk& done) {
        try {
            if (!done.problem && !failure_) {
                if (const commit rest = std::exchange(done.rest, nullptr))
                    rest();
                bytes_ += done.text.size();
                messages_.progress("Reading " + source_.name(), bytes_,
                                   source_.file() ? source_.file()->size() : 0);
            }
        } catch (...) {
            is_over_ = true;
            done.problem = std::current_exception();
        }
        if (done.problem && !failure_) {
            failure_ = done.problem;
            failed_line_ = lines_ + std::max<u64>(done.lines, 1);
        }
        lines_ += done.lines;
    }

    input_stream& source_;
    diagnostics& messages_;
    std::atomic<bool> is_over_ = false;

    std::mutex reading_;
    std::string carried_; // the start of the next chunk
    u64 taken_ = 0;

    std::mutex queue_;
    std::condition_variable freed_;
    std::vector<std::unique_ptr<chunk>> free_;
    std::vector<std::unique_ptr<chunk>> parsed_; // a ring, by number
    size_t large_parsed_ = 0;
    u64 committed_ = 0;

    // For finish().
    u64 lines_ = 0;
    u64 bytes_ = 0;
    std::exception_ptr failure_;
    u64 failed_line_ = 0;
};

class serial_parser : public chunk_parser {
public:
    explicit serial_parser(const std::function<void(std::string_view, u64)>& read) : read_(read) {}

    commit parse(line_cursor& lines) override {
        for (std::string_view line; lines.next(line);)
            read_(line, ++number_);
        return {};
    }

private:
    const std::function<void(std::string_view, u64)>& read_;
    u64 number_ = 0;
};

} // namespace

void read_chunks(input_stream& source, std::span<chunk_parser* const> parsers, diagnostics& messages) {
    check_line_endings(source.name(), source.head());
    chunk_loop run(source, messages, parsers.size());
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
