#include "libpp/driver/option_rules.h"

#include "libutil++/error.h"

#include <algorithm>

namespace opsift {
namespace {

bool pass_over(setting* option) {
    if (!*option || !option->is_default)
        return false;
    option->drop();
    return true;
}

std::string complaint_about(const setting& option, const rule& broken) {
    return fmt::format(fmt::runtime(broken.complaint), option.name, broken.when.label);
}

} // namespace

bool enforce(const std::vector<rule>& conflicts) {
    std::string complaint;
    for (const rule& next : conflicts)
        for (setting* option : next.options) {
            if (!next.when.holds || !*option)
                continue;
            if (pass_over(option) || std::ranges::any_of(next.when.causes, pass_over))
                return false;
            if (complaint.empty())
                complaint = complaint_about(*option, next);
        }
    if (!complaint.empty())
        throw error(complaint);
    return true;
}

void drop_idle(const std::vector<rule>& idle, diagnostics& messages) {
    for (const rule& next : idle)
        for (setting* option : next.options)
            if (next.when.holds && *option && !pass_over(option)) {
                messages.warn(complaint_about(*option, next));
                option->drop();
            }
}

} // namespace opsift
