// The scripts, styles and markup of this folder, which the build embeds with embed.sh.
#pragma once

#include <span>
#include <string_view>

namespace opsift {

struct html_asset {
    std::string_view name; // "flame.js"
    std::string_view text;
};

std::span<const html_asset> html_assets();

} // namespace opsift
