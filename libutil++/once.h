// Values that are made when they are first asked for, by whichever thread comes first. The others wait.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

namespace opsift {

// If `make` throws, the next caller tries again; std::call_once hangs then on some C libraries.
template <class Value>
class once {
public:
    template <class Make>
    const Value& get(const Make& make) const {
        if (!is_made_.load(std::memory_order_acquire)) {
            const std::scoped_lock lock(mutex_);
            if (!value_)
                value_.emplace(make());
            is_made_.store(true, std::memory_order_release);
        }
        return *value_;
    }

    bool is_made() const {
        const std::scoped_lock lock(mutex_);
        return value_.has_value();
    }

private:
    mutable std::mutex mutex_;
    mutable std::optional<Value> value_;
    mutable std::atomic<bool> is_made_ = false;
};

// Values of different keys can be made at the same time. They never move.
template <class Key, class Value>
class once_map {
public:
    template <class Make>
    const Value& get(const Key& key, const Make& make) const {
        std::unique_lock lock(mutex_);
        const once<Value>& entry = entries_[key];
        lock.unlock();
        return entry.get(make);
    }

private:
    mutable std::mutex mutex_;
    mutable std::map<Key, once<Value>> entries_;
};

} // namespace opsift
