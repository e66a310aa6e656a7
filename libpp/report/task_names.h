// What threads and processes are called.
#pragma once

#include "libpp/report/report.h"
#include "libutil++/hash.h"

namespace opsift {

// The last name that an input gives a thread. Without one, as in a session, it goes by its program.
class task_names {
public:
    explicit task_names(const report& built)
        : built_(built), programs_(built.classes.size(), {0, image_id{}}) {
        for (const input& source : built.source->inputs)
            for (const auto& [task, name] : source.thread_names)
                in_any_input_.try_emplace(task, name);
        for (const row& entry : built.rows)
            for (const class_cost& part : built[entry.costs])
                if (built.weight(part) >= programs_[part.of].first)
                    programs_[part.of] = {built.weight(part), entry.app};
    }

    std::string_view of(class_id member, i32 task) const {
        if (task == all)
            return {};
        if (const input_id own = built_.classes[member].input; own != no<input_id>) {
            const auto& names = built_.source->inputs[own].thread_names;
            if (const auto found = names.find(task); found != names.end())
                return found->second;
        } else if (const auto found = in_any_input_.find(task); found != in_any_input_.end()) {
            return found->second;
        }
        const auto& [weight, app] = programs_[member];
        return base_name(
            built_.image_of(weight == 0 || built_.images_are_apps ? built_.classes[member].app : app).name);
    }

private:
    const report& built_;
    hash_map<i32, std::string_view> in_any_input_;
    id_vector<class_id, std::pair<u64, image_id>> programs_; // that of the heaviest row
};

} // namespace opsift
