#include "libpp/report/time/tracks.h"

#include "libpp/report/leading_measure.h"
#include "libpp/report/task_names.h"

#include <map>
#include <tuple>

namespace opsift {

track_list list_tracks(const report& built, workers pool) {
    track_list list{leading_measure(built), 1'000'000};
    const measure& leading = built.measures[list.leading];
    if (const cost total = built.total_of(leading);
        leading.counted.is_cpu_time && leading.counted.unit == "nanoseconds" && total.period > total.samples)
        list.interval_ns = total.period / total.samples;

    const task_names names(built);
    std::map<std::tuple<input_id, i32, i32>, track> tracks;
    id_vector<class_id, track*> of_classes;
    for (const class_id id : built.classes.ids()) {
        const profile_class& of = built.classes[id];
        const track own{of.input, of.tgid, of.tid, std::string(names.of(id, of.tid)),
                        std::string(names.of(id, of.tgid))};
        of_classes.add(&tracks.try_emplace({of.input, of.tgid, of.tid}, own).first->second);
    }
    for (const stack_sample& sample : built.stacks->samples) {
        const measure_id counted = built.classes[sample.of].measure;
        if (sample.when == no<span_id>)
            continue;
        if (counted == list.leading)
            of_classes[sample.of]->samples.push_back(&sample);
        if (built.measures[counted].counted.made_as == time_event::off_cpu)
            of_classes[sample.of]->waits.push_back(&sample);
    }
    for (auto& [key, own] : tracks)
        if (!own.samples.empty() || !own.waits.empty())
            list.of_threads.push_back(std::move(own));

    const auto order = [&](const stack_sample* sample) {
        const time_span& when = built.source->spans[sample->when];
        return std::tuple(when.from, when.to, sample->stack, sample->value.period);
    };
    parallel_for(pool, list.of_threads.size(), [&](size_t index) {
        track& own = list.of_threads[index];
        own.first_time = ~u64{0};
        for (std::vector<const stack_sample*>* entries : {&own.samples, &own.waits}) {
            std::ranges::sort(*entries, {}, order);
            if (!entries->empty())
                own.first_time = std::min(own.first_time, std::get<0>(order(entries->front())));
        }
    });
    return list;
}

} // namespace opsift
