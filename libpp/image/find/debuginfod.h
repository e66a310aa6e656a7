// Downloads from the servers in $DEBUGINFOD_URLS through elfutils' client, which keeps its own cache.
// The client is loaded on first use: linking it would triple every run's start-up time.
#pragma once

#include "libutil++/diagnostics.h"
#include "libutil++/once.h"

#include <string>
#include <vector>

namespace opsift {

// Any thread may call it. The client takes its settings from the environment only, so this changes that.
class downloader {
public:
    enum class artifact { executable, debug_file };

    // With no `urls` it does nothing at all.
    downloader(const std::string& urls, diagnostics& messages);

    // The path of the download; nothing if no server has it. A server that stalls is not asked again.
    std::optional<std::string> fetch(artifact kind, const std::string& build_id) const;

private:
    void drop_stalled_servers(const std::string& build_id) const;

    bool is_enabled_;
    int retries_ = 0;
    diagnostics& messages_;
    once<void*> library_;
    mutable std::mutex mutex_;
    mutable std::vector<std::string> servers_;
};

} // namespace opsift
