#include "libpp/format/text/tree.h"

#include "libpp/format/common/amount.h"
#include "libpp/format/common/class_labels.h"
#include "libpp/report/costs.h"
#include "libpp/report/stacks/stack_frames.h"
#include "libutil++/strings.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

namespace opsift {
namespace {

// Deeper frames are indented no further and show their depth: else a recursion would print its square.
constexpr size_t deepest_indent = 48;

// How many characters fit on a line. Only a terminal has a limit: there, wrapped names would hide the tree.
size_t line_room(const output& out) {
    constexpr size_t least_room = 40;
    winsize size{};
    if (out.is_terminal() && ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col >= least_room)
        return size.ws_col;
    return std::string::npos;
}

void clip(std::string& line, size_t room) {
    size_t count = 0;
    size_t last = 0;
    for (size_t at = 0; line.size() > room && at < line.size(); ++at) {
        if ((line[at] & 0xc0) == 0x80)
            continue;
        if (++count > room) {
            line.replace(last, std::string::npos, "…");
            return;
        }
        last = at;
    }
}

class tree_printer {
public:
    tree_printer(const stack_frames& frames, call_tree tree, u64 whole, u8 decimals, bool shows_self)
        : tree_(std::move(tree)), whole_(whole), decimals_(decimals), shows_self_(shows_self),
          children_(tree_.size()),
          width_(std::max<size_t>(std::to_string(tree_[0].total.weight).size() + (decimals == 0 ? 0 : 2), 7)),
          frames_(frames) {
        for (u32 at = 1; at < tree_.size(); ++at)
            children_[tree_[at].parent].push_back(at);
    }

    void print_titles(bool by_period, output& out) const {
        out.write(fmt::format("{:>{}}  {:>7}  {}symbol\n", by_period ? "period" : "samples", width_,
                              shows_self_ ? "total" : "share", shows_self_ ? "   self  " : ""));
    }

    void print(output& out) {
        const size_t room = line_room(out);
        push_children(0, 0);
        while (!pending_.empty()) {
            const step next = std::move(pending_.back());
            pending_.pop_back();
            std::string line = line_of(next);
            clip(line, room);
            out.write(line.append("\n"));
            push_children(next.node, next.depth + 1);
        }
    }

private:
    struct step {
        u32 node;
        size_t depth;
        std::string name;
        bool is_last = false;
    };

    // The next to be printed goes on top: the heaviest, and among equals the first by name.
    void push_children(u32 parent, size_t depth) {
        const size_t first = pending_.size();
        for (const u32 child : children_[parent])
            pending_.push_back({child, depth, on_one_line(frames_.name(tree_[child].frame))});
        std::sort(pending_.begin() + first, pending_.end(), [&](const step& left, const step& right) {
            return std::tie(tree_[left.node].total.weight, right.name, right.node) <
                   std::tie(tree_[right.node].total.weight, left.name, left.node);
        });
        if (first < pending_.size())
            pending_[first].is_last = true;
    }

    std::string line_of(const step& at) {
        const tree_node& node = tree_[at.node];
        std::string line = fmt::format("{:>{}}  {:6.2f}%  ", amount_string(node.total.weight, decimals_),
                                       width_, percent_of(node.total.weight, whole_));
        if (shows_self_)
            line += fmt::format("{:6.2f}%  ", percent_of(node.self.weight, whole_));
        has_more_.resize(at.depth + 1);
        has_more_[at.depth] = !at.is_last;
        for (size_t level = 1; level < std::min(at.depth, deepest_indent); ++level)
            line += has_more_[level] ? "│ " : "  ";
        if (at.depth > deepest_indent)
            line += fmt::format("  [{}] ", at.depth);
        else if (at.depth > 0)
            line += at.is_last ? "└ " : "├ ";
        return line.append(at.name);
    }

    call_tree tree_;
    u64 whole_;
    u8 decimals_;
    bool shows_self_;
    std::vector<std::vector<u32>> children_;
    size_t width_;
    const stack_frames& frames_;
    std::vector<step> pending_;
    std::vector<bool> has_more_; // for each depth, whether a sibling is still to come
};

void write_trees(const report& shown, const format_options& options, bool is_inverted, output& out) {
    if (options.show_header)
        for (const std::string& line : options.header)
            out.write(line + "\n");

    const stack_frames frames(shown);
    std::string_view gap;
    for (const measure& group : shown.measures)
        for (const class_id of : group.classes) {
            if (shown.classes.size() > 1) {
                const std::string label = class_label(shown, of);
                out.write(fmt::format("{}{}:\n", std::exchange(gap, "\n"),
                                      on_one_line(label.empty() ? group.name : group.name + ", " + label)));
            }
            const u64 whole = shown.weight(of, shown.totals[of]);
            const tree_limits limits{least_weight(whole, options.threshold)};
            const call_tree tree = frames.tree_of({&of, 1});
            tree_printer printer(
                frames, is_inverted ? heaviest_inverted_nodes(tree, limits) : heaviest_nodes(tree, limits),
                whole, group.counted.decimals, !is_inverted);
            if (options.show_header)
                printer.print_titles(group.by_period, out);
            printer.print(out);
        }
}

} // namespace

void write_tree(const report& shown, const format_options& options, output& out) {
    write_trees(shown, options, false, out);
}

void write_callers_tree(const report& shown, const format_options& options, output& out) {
    write_trees(shown, options, true, out);
}

} // namespace opsift
