// What the overview says in both text and Markdown.
#pragma once

#include "libpp/report/overview/overview.h"

#include <functional>

namespace opsift {

// How much is shown.
struct allowance {
    size_t rows = 0;       // of each list
    size_t name_bytes = 0; // of anything that comes from the profile
};

// The first of ever smaller renderings that is within 6,000 bytes and `fits`, or else the smallest.
std::string render_within_limits(const std::function<std::string(allowance)>& render,
                                 const std::function<bool(std::string_view)>& fits);

// One line of valid UTF-8 that has lost its middle if it was longer.
std::string clipped(std::string_view name, size_t bytes);

// Makes text of something that comes from the profile.
using quoter = std::function<std::string(std::string_view)>;

// Sentences, without their full stops.
std::string describe_inputs(const overview& made, const quoter& quote);
std::vector<std::string> describe_samples(const overview& made, const quoter& quote);
std::vector<std::string> describe_remedies(const doubt& found, size_t most, const quoter& quote);
// What leads up to the command of overview::to_record; empty without one.
std::string describe_recipe(const overview& made);
std::string describe_checks(const overview& made); // empty if the doubts say it all

std::string title_of(const overview& made, const top_list& list);

// With its image, if another function of the overview would read alike.
std::string function_label(const overview& made, u32 function);

std::string task_label(const top_entry& task, const quoter& quote);
std::string wait_label(const overview& made, const top_entry& wait, const quoter& quote);
std::string line_label(const top_entry& line);

// The frames from the outermost, less as many as it takes for the result to be one that `fits`.
std::string path_label(const overview& made, const top_entry& path, const quoter& quote,
                       const std::function<bool(std::string_view)>& fits);

template <class T>
std::span<const T> first_of(const std::vector<T>& items, size_t most) {
    return std::span(items).first(std::min(items.size(), most));
}

} // namespace opsift
