// What all HTML pages share: one file with its style, markup, data and script, that may load nothing else.
#pragma once

#include "libpp/format/common/json_writer.h"
#include "libpp/report/stacks/call_tree.h"

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace opsift {

// Names of files in this folder. Scripts are joined in the order given, so imports go first.
struct page_parts {
    std::string_view markup;
    std::vector<std::string_view> scripts;
};

// The script gets the JSON that `write_data` writes from pageData().
std::string make_page(const page_parts& parts, const std::function<void(json_writer&)>& write_data);

// Numbers things in the order in which a page first mentions them, so that it holds no others.
class page_numbers {
public:
    explicit page_numbers(size_t count) : numbers_(count, no_frame) {}

    u32 operator()(u32 thing) {
        if (numbers_[thing] == no_frame) {
            numbers_[thing] = mentioned_.size();
            mentioned_.push_back(thing);
        }
        return numbers_[thing];
    }
    std::span<const u32> mentioned() const { return mentioned_; }

private:
    std::vector<u32> numbers_;
    std::vector<u32> mentioned_;
};

// The columns that flame.js draws, as members of the current object.
void write_tree_columns(json_writer& json, std::span<const tree_node> tree, page_numbers& frames,
                        u8 decimals);

} // namespace opsift
