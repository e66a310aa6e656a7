#include "libpp/read/perf/block_reader.h"

#include <sched.h>

#include <deque>
#include <mutex>

namespace opsift::perf {
namespace {

byte_source source_at(std::shared_ptr<const regular_file> file, u64 offset) {
    return [file = std::move(file), offset](std::span<char> buffer) mutable {
        const auto count =
            static_cast<size_t>(std::min<u64>(buffer.size(), file->size() - std::min(offset, file->size())));
        file->read_all_at(offset, buffer.first(count));
        offset += count;
        return count;
    };
}

// Hands out each block once, if possible to the CPU that filled it.
class block_dealer {
public:
    explicit block_dealer(std::span<record_block> blocks) {
        for (record_block& block : blocks)
            left_.push_back(&block);
    }

    record_block& next() {
        const int cpu = ::sched_getcpu();
        const std::lock_guard lock(mutex_);
        auto found = std::ranges::find(left_, cpu, &record_block::filled_on);
        found = found == left_.end() ? found - 1 : found;
        record_block& block = **found;
        left_.erase(found);
        return block;
    }

private:
    std::mutex mutex_;
    std::deque<record_block*> left_;
};

void run_beside(workers pool, size_t tasks, const std::function<void()>& body, const used_blocks& beside) {
    parallel_for_workers(pool, tasks + beside.blocks.size(), [&](size_t task, unsigned worker) {
        task < tasks ? body() : beside.use(beside.blocks[task - tasks], worker);
    });
}

} // namespace

block_reader::block_reader(const record_inputs& inputs, metadata& facts, diagnostics& messages,
                           bool drops_stacks)
    : inputs_(inputs), facts_(facts), messages_(messages), drops_stacks_(drops_stacks) {}

size_t block_reader::fill(std::span<record_block> blocks, workers pool, used_blocks beside) {
    size_t filled = 0;
    while (filled < blocks.size() && (windows_ || stream_ || next_part_ < inputs_.parts.size())) {
        const std::span<record_block> empty = blocks.subspan(filled);
        if (windows_)
            filled += fill_from_windows(empty, pool, std::exchange(beside, {}));
        else if (stream_)
            run_beside(pool, 1, [&] { filled += fill_from_stream(empty); }, std::exchange(beside, {}));
        else
            open_next_part();
    }
    run_beside(pool, 0, {}, beside);
    return filled;
}

void block_reader::open_next_part() {
    rest_ = inputs_.parts[next_part_++];
    file_ = rest_.open_file ? rest_.open_file() : nullptr;
    if (!file_ || rest_.offset >= file_->size())
        return leave_rest_to_stream();
    const u64 size = std::min(rest_.size.value_or(~u64{0}), file_->size() - rest_.offset);
    windows_.emplace(file_, rest_.offset + size, facts_.events(), drops_stacks_);
}

size_t block_reader::fill_from_windows(std::span<record_block> blocks, workers pool,
                                       const used_blocks& beside) {
    const u64 size = window_reader::window_size(drops_stacks_);
    const u64 start = rest_.offset;
    // The last may be empty, and then only finds the end.
    std::vector<window_result> results(std::min<u64>(blocks.size(), (windows_->limit() - start) / size + 1));
    const auto end_of = [&](size_t index) { return start + (index + 1) * size; };
    block_dealer dealer(beside.blocks);
    parallel_for_workers(
        pool, std::max(results.size(), beside.blocks.size()), [&](size_t index, unsigned worker) {
            record_block* const used = index < beside.blocks.size() ? &dealer.next() : nullptr;
            if (used)
                beside.use(*used, worker);
            if (index >= results.size())
                return;
            record_block& block = blocks[index];
            if (used)
                std::swap(block.bytes, used->bytes);
            results[index] = windows_->read({end_of(index) - size, end_of(index), index == 0}, block);
            block.filled_on = ::sched_getcpu();
        });

    for (size_t index = 0; index < results.size(); ++index) {
        window_result& found = results[index];
        if (found.begin != rest_.offset)
            found = windows_->read({rest_.offset, end_of(index), true}, blocks[index]);
        rest_.offset = found.end;
        read_before_ += found.end - found.begin;
        if (rest_.size)
            *rest_.size -= found.end - found.begin;
        if (found.is_last) {
            leave_rest_to_stream();
            return index + (blocks[index].size() > 0 ? 1 : 0);
        }
    }
    return results.size();
}

void block_reader::leave_rest_to_stream() {
    windows_.reset();
    if (rest_.size == u64{0})
        return;
    if (file_)
        rest_.source = source_at(std::exchange(file_, nullptr), rest_.offset);
    stream_.emplace(std::exchange(rest_, {}), facts_.events().order(), messages_,
                    [this](std::string_view data) { facts_.add_tracing_data(data); });
}

size_t block_reader::fill_from_stream(std::span<record_block> blocks) {
    for (size_t filled = 0; filled < blocks.size(); ++filled) {
        record_block& block = blocks[filled];
        if (!stream_->next(block)) {
            read_before_ = bytes_read();
            stream_.reset();
            return filled;
        }
        surveyor survey(facts_.events(), block);
        block.for_each(facts_.events().order(),
                       [&](const record& entry) { survey.add(entry.whole().data() - block.bytes.get()); });
        survey.end_round();
    }
    return blocks.size();
}

} // namespace opsift::perf
