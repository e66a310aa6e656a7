// What all HTML pages share: one file with its style, markup, data and script, that may load nothing else.
#pragma once

#include "libpp/format/common/format.h"
#include "libpp/format/common/json_writer.h"
#include "libpp/report/stacks/call_tree.h"
#include "libutil++/numbering.h"

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace opsift {

// `markup` and `scripts` name files of this folder. The scripts follow the shared ones in the order given, so
// imports go first. They get the object that `write_members` fills from pageData().
std::string make_page(std::string_view markup, std::initializer_list<std::string_view> scripts,
                      const std::function<void(json_writer&)>& write_members);

// Numbers things in the order in which a page first mentions them, so that it holds no others.
using page_numbers = numbering<u32>;

// The facts that every page lists, as a member of the current object.
void write_facts(json_writer& json, const named_values& facts);

// The columns that flame.js draws, as members of the current object.
void write_tree_columns(json_writer& json, std::span<const tree_node> tree, page_numbers& keys, u8 decimals);

} // namespace opsift
