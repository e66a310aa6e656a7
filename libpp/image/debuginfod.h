// Downloads from the servers in $DEBUGINFOD_URLS through elfutils' client, which keeps its own cache.
// The client is loaded on first use: linking it would triple every run's start-up time.
#pragma once

#include "libpp/image/once.h"
#include "libutil++/diagnostics.h"

namespace opsift {

// Any thread may call it.
class downloader {
public:
    enum class artifact { executable, debug_file };

    // With no `urls` it does nothing at all.
    downloader(const std::string& urls, diagnostics& messages);

    // The path of the download; nothing if no server has it.
    std::optional<std::string> fetch(artifact kind, const std::string& build_id) const;

private:
    bool is_enabled_;
    diagnostics& messages_;
    once<void*> library_;
    mutable std::mutex mutex_;
};

} // namespace opsift
