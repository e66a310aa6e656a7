#include "libpp/read/jfr/jfr_excerpt.h"

namespace opsift::jfr {
namespace {

constexpr std::string_view string_type = "java.lang.String";
constexpr std::string_view thread_type = "java.lang.Thread";
constexpr std::string_view class_type = "java.lang.Class";
constexpr std::string_view method_type = "jdk.types.Method";
constexpr std::string_view tier_type = "jdk.types.FrameType";
constexpr std::string_view frame_type = "jdk.types.StackFrame";
constexpr std::string_view stack_type = "jdk.types.StackTrace";

std::vector<type_layout> excerpt_types() {
    const auto plain = [](role which, std::string_view of) { return field_layout{name_of(which), of}; };
    const auto pooled = [](role which, std::string_view of) {
        return field_layout{name_of(which), of, true};
    };
    const field_layout time = plain(role::start_time, "long");
    const field_layout name = plain(role::name, string_type);
    std::vector<type_layout> types = {
        {"boolean"},
        {"int"},
        {"long"},
        {string_type},
        {thread_type, {plain(role::os_thread_id, "long"), plain(role::java_name, string_type)}},
        {class_type, {name}},
        {method_type, {pooled(role::type, class_type), name, plain(role::descriptor, string_type)}},
        {tier_type, {{"description", string_type}}},
        {frame_type,
         {pooled(role::method, method_type), plain(role::line_number, "int"), pooled(role::type, tier_type)}},
        {stack_type, {plain(role::truncated, "boolean"), {name_of(role::frames), frame_type, false, true}}},
        {setting_type, {time, plain(role::id, "long"), name, plain(role::value, string_type)}},
        {process_type, {time, plain(role::pid, "long")}},
        {first_sample_type, {time}},
    };
    for (const sample_kind& kind : sample_kinds) {
        std::vector<field_layout>& fields = types.emplace_back(type_layout{kind.type, {time}}).fields;
        if (kind.amount != role::other)
            fields.push_back(plain(kind.amount, "long"));
        fields.push_back(
            pooled(&kind == &execution_sample ? role::sampled_thread : role::event_thread, thread_type));
        fields.push_back(pooled(role::stack_trace, stack_type));
    }
    return types;
}

} // namespace

excerpt_writer::excerpt_writer(chunk& from, const chunk_facts& facts)
    : from_(from), written_(excerpt_types()) {
    for (const auto& [ticks, period] : facts.periods)
        written_.add_event(setting_type, encoder()
                                             .number(ticks)
                                             .number(written_.id_of(execution_sample.type))
                                             .text("period")
                                             .text(fmt::format("{} ns", period)));
    if (facts.pid)
        written_.add_event(process_type,
                           encoder().number(from.clock().start_ticks).number(static_cast<u64>(*facts.pid)));
    if (facts.first_ticks)
        written_.add_event(first_sample_type, encoder().number(*facts.first_ticks));
}

void excerpt_writer::add(const sample& taken) {
    encoder fields;
    fields.number(taken.ticks);
    if (taken.kind->amount != role::other)
        fields.number(taken.amount);
    fields.number(thread_key(taken.thread));
    written_.add_event(taken.kind->type, fields.number(stack_key(taken.stack)));
}

u64 excerpt_writer::thread_key(value thread) {
    return remembered(thread_keys_, thread, [&] {
        const java_thread found = thread_of(from_, thread);
        return written_.add_to_pool(
            thread_type, encoder().number(static_cast<u64>(found.tid.value_or(0))).text(found.name));
    });
}

u64 excerpt_writer::stack_key(value stack) {
    return remembered(stack_keys_, stack, [&] {
        const java_stack found = stack_of(from_, stack, true);
        encoder fields;
        fields.byte(found.is_cut ? 1 : 0).number(found.frames.size());
        for (const java_frame& next : found.frames)
            fields.number(method_key(next.method)).number(next.line).number(tier_key(next.tier));
        return written_.add_to_pool(stack_type, fields);
    });
}

u64 excerpt_writer::method_key(value method) {
    return remembered(method_keys_, method, [&] {
        const java_method found = method_of(from_, method);
        const u64 holder = remembered(class_keys_, found.holder, [&] {
            return written_.add_to_pool(class_type, encoder().text(found.holder));
        });
        return written_.add_to_pool(method_type,
                                    encoder().number(holder).text(found.name).text(found.descriptor));
    });
}

u64 excerpt_writer::tier_key(value tier) {
    return remembered(tier_keys_, tier,
                      [&] { return written_.add_to_pool(tier_type, encoder().text(from_.text_of(tier))); });
}

} // namespace opsift::jfr
