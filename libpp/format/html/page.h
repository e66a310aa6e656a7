// What all HTML pages share: one file with its style, markup, data and script, that may load nothing else.
#pragma once

#include "libpp/format/common/format.h"
#include "libpp/format/common/json_writer.h"
#include "libutil++/numbering.h"

#include <functional>
#include <string>
#include <string_view>

namespace opsift {

// `markup` and `scripts` name files of this folder. The scripts follow the shared ones in the order given, so
// imports go first. They get the object that `write_members` fills from pageData().
std::string make_page(std::string_view markup, std::initializer_list<std::string_view> scripts,
                      const std::function<void(json_writer&)>& write_members);

// Numbers things in the order in which a page first mentions them, so that it holds no others.
using page_numbers = numbering<u32>;

// What notices.js shows of every page, as members of the current object. `selection` tells of the filters in
// force, or is empty.
void write_notices(json_writer& json, const named_values& facts, std::string_view selection,
                   const format_options& options);

} // namespace opsift
