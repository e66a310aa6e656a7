// A text report has one group of columns a class, and can show only one way in which they differ.
#pragma once

#include "libpp/arrange/profile_class.h"

#include <string>

namespace opsift {

enum class class_axis { event, tgid, tid, cpu, comm, input };

using class_table = id_vector<class_id, profile_class>;

// The axis along which the classes differ; the event axis if there is one class. Throws if there are two.
class_axis find_axis(const profile& samples, const class_table& classes);

// The heading of a class's columns: "CPU_CLK_UNHALTED:100000", "tid:16063".
std::string short_name(const profile& samples, const profile_class& column, class_axis axis);

// Throws unless the classes of two profiles can be paired in order for a diff.
void check_comparable(const profile& old_samples, const class_table& old_classes, const profile& new_samples,
                      const class_table& new_classes);

} // namespace opsift
