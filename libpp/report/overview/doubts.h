// How far a report can be trusted. The overview, and the note after other reports, say the same from these.
#pragma once

#include "libpp/report/overview/stack_check.h"

#include <array>

namespace opsift {

enum class doubt_kind : u8 { lost_samples, few_samples, unnamed_code, broken_stacks, cut_stacks };

// As CSV and JSON have them, in the order of the enumeration.
inline constexpr std::array<std::string_view, 5> doubt_names = {"lost_samples", "few_samples", "unnamed_code",
                                                                "broken_stacks", "cut_stacks"};

struct remedy {
    std::string text;
    // If it is for one image: that, and its share of the samples.
    std::string image;
    std::string build_id;
    double percent = 0;
};

// Its sentences hold no name from the profile.
struct doubt {
    doubt_kind kind{};
    double percent = 0; // of the samples or stacks; for too few samples, the points by which a share may err
    std::string finding;
    std::vector<remedy> remedies; // one at least, the one that helps most first
};

struct trust {
    std::vector<doubt> doubts;
    // Percentages that were checked, whether or not they raise a doubt.
    std::optional<double> named;
    std::optional<double> whole_stacks;

    bool has(doubt_kind kind) const { return std::ranges::count(doubts, kind, &doubt::kind) != 0; }
};

// Names are judged only if the report has symbols, and stacks only if they were read. Both are judged before
// the filters on stacks and symbols, which miss just those samples.
trust judge_trust(const named_profile& named, const report& built, const symbol_roles& roles,
                  bool is_time_offered = false);

} // namespace opsift
