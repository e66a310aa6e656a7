// Config files and presets: INI files whose keys are the long options of the program's own table.
#include "libpp/read/readers.h"
#include "libutil++/error.h"
#include "libutil++/files/input_stream.h"
#include "libutil++/strings.h"
#include "pp/options/options.h"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <utility>

namespace opsift {
namespace {

namespace po = boost::program_options;

constexpr size_t largest_file = size_t{1} << 20;

struct config_line {
    const option* row;
    std::optional<std::string> value; // nothing turns the option off
    std::string place;                // FILE:LINE
};

using layer = std::vector<config_line>;
using given_texts = std::map<setting*, word_list>;

struct config_file {
    layer defaults;
    std::map<std::string, layer> presets;
};

// A '#' starts a comment at the start of a line or after a blank, and a ';' at the start.
std::string_view without_comment(std::string_view line) {
    if (line.starts_with('#') || line.starts_with(';'))
        return {};
    return trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

// Boost gets one line at a time, since its errors do not say where they are.
class config_parser {
public:
    explicit config_parser(const option_table& groups) {
        for (const option_group& group : groups)
            for (const option& entry : group.options) {
                known_[entry.of->name] = &entry;
                if (entry.value_name)
                    description_.add_options()(entry.of->name, po::value<std::string>());
                else
                    description_.add_options()(entry.of->name, po::value<bool>());
            }
    }

    config_file read(const std::string& path) const {
        const std::string text = input_stream(path).read_rest(largest_file);
        if (text.find('\0') != std::string::npos)
            fail("{}: this is not a text file, or it is in UTF-16: save it as UTF-8", path);
        config_file file;
        layer* section = &file.defaults;
        std::string_view rest = without_bom(text);
        for (size_t number = 1; !rest.empty(); ++number) {
            const std::string_view whole = trim(take_until(rest, '\n'));
            if (whole.find('\r') != std::string_view::npos)
                fail("{}:{}: lines must end in LF or CRLF, not in CR alone", path, number);
            const std::string_view line = without_comment(whole);
            if (line.starts_with('[') && line.ends_with(']'))
                section = &file.presets[std::string(trim(line.substr(1, line.size() - 2)))];
            else if (!line.empty())
                section->push_back(parse(std::string(line), fmt::format("{}:{}", path, number)));
        }
        return file;
    }

private:
    config_line parse(std::string line, const std::string& place) const {
        // Boost would cut the value at a '#', as in "{lambda()#1}".
        std::ranges::replace(line, '#', '\0');
        std::istringstream stream(line);
        po::variables_map values;
        try {
            po::store(po::parse_config_file(stream, description_), values);
        } catch (const po::unknown_option&) {
            std::ranges::replace(line, '\0', '#');
            fail("{}: unknown key \"{}\"; keys are the long options of --help, without the dashes", place,
                 trim(line.substr(0, line.find('='))));
        } catch (const po::validation_error& problem) {
            fail("{}: {} is true or false", place, problem.get_option_name());
        } catch (const po::error&) {
            values.clear();
        }
        if (values.empty())
            fail("{}: expected KEY = VALUE or [NAME]", place);

        const auto& [name, parsed] = *values.begin();
        const option* const of = known_.at(name);
        if (!of->value_name)
            return {of, parsed.as<bool>() ? std::optional<std::string>("") : std::nullopt, place};
        std::string value = parsed.as<std::string>();
        std::ranges::replace(value, '\0', '#');
        if (value.empty() || (of->implied_value && value == "false"))
            return {of, std::nullopt, place};
        return {of, of->implied_value && value == "true" ? of->implied_value : value, place};
    }

    std::map<std::string, const option*> known_;
    po::options_description description_;
};

// By the XDG Base Directory Specification, which has a relative path ignored.
std::optional<std::string> user_config(const invocation& started) {
    const char* const chosen = started.environment("XDG_CONFIG_HOME");
    const char* const home = started.environment("HOME");
    if (chosen && chosen[0] == '/')
        return std::string(chosen) + "/opsift/config";
    return home ? std::optional(std::string(home) + "/.config/opsift/config") : std::nullopt;
}

word_list config_paths(const invocation& started, const request& given) {
    if (given.no_config)
        return {};
    word_list paths = given.config.texts;
    if (const std::optional<std::string> own = user_config(started); own && exists(*own))
        paths.insert(paths.begin(), *own);
    return paths;
}

// From the weakest to the strongest.
std::vector<const layer*> layers_of(const std::vector<config_file>& files, const request& given) {
    std::vector<const layer*> layers;
    layers.reserve(2 * files.size());
    for (const config_file& file : files)
        layers.push_back(&file.defaults);
    if (!given.preset)
        return layers;

    std::set<std::string> names;
    for (const config_file& file : files)
        for (const auto& [name, settings] : file.presets) {
            names.insert(name);
            if (name == given.preset.texts.back())
                layers.push_back(&settings);
        }
    if (layers.size() == files.size())
        fail("unknown preset: {}\n{}", given.preset.texts.back(),
             names.empty() ? "No config file that was read has a [section]."
                           : "The choices are: " + join(std::vector(names.begin(), names.end()), ", ") + ".");
    return layers;
}

// Labels add up, since a later one replaces only that of its own key.
void overrule(request& r, given_texts& weaker, const given_texts& stronger) {
    // Answers to one question: whoever gives one of them overrules all that were given before.
    const std::vector<setting*> rivals[] = {{&r.format, &r.xml, &r.tree},
                                            {&r.callgraph, &r.details, &r.tree, &r.breakdown},
                                            {&r.symbols, &r.tree, &r.breakdown},
                                            {&r.inclusive, &r.tree},
                                            {&r.input, &r.session_dir}};
    for (const std::vector<setting*>& answers : rivals)
        if (std::ranges::any_of(answers, [&](setting* answer) { return stronger.contains(answer); }))
            for (setting* answer : answers)
                weaker.erase(answer);
    for (const auto& [field, texts] : stronger) {
        word_list& merged = weaker[field];
        if (field != &r.label)
            merged.clear();
        merged.insert(merged.end(), texts.begin(), texts.end());
    }
}

bool is_input(const std::string& word) {
    return word.starts_with("input:") || word.starts_with("archive:") || names_a_profile(word, false);
}

// What a layer gives. What it turns off goes from `weaker` too.
given_texts texts_of(const layer& lines, given_texts& weaker) {
    given_texts own;
    for (const config_line& next : lines) {
        if (!next.value || !next.row->is_repeatable)
            own.erase(next.row->of);
        if (!next.value) {
            weaker.erase(next.row->of);
            continue;
        }
        try {
            next.row->parse({*next.value});
        } catch (const error& problem) {
            throw error(fmt::format("{}: {}", next.place, problem.what()));
        }
        own[next.row->of].push_back(*next.value);
    }
    return own;
}

} // namespace

option_group preset_options(request& given) {
    return {"Config files:",
            {{given.preset, 0, "NAME", "use the options under [NAME] in the config files"},
             {given.config, 0, "FILE", "read options from FILE, after ~/.config/opsift/config"},
             {given.no_config, 0, "read no config file"}}};
}

void apply_presets(const invocation& started, const option_table& keys, request& given) {
    given_texts typed;
    for (const option_group& group : keys)
        for (const option& entry : group.options)
            if (*entry.of)
                typed[entry.of] = std::exchange(entry.of->texts, {});

    std::vector<config_file> files;
    given.config_files = config_paths(started, given);
    for (const std::string& path : given.config_files)
        files.push_back(config_parser(keys).read(path));
    given_texts merged;
    const std::vector<const layer*> layers = layers_of(files, given);
    for (size_t at = 0; at < layers.size(); ++at) {
        overrule(given, merged, texts_of(*layers[at], merged));
        for (const config_line& next : *layers[at])
            next.row->of->is_default = at < files.size() && !typed.contains(next.row->of);
    }
    if ((merged.contains(&given.input) || merged.contains(&given.session_dir)) &&
        std::ranges::any_of(given.words, is_input)) {
        merged.erase(&given.input);
        merged.erase(&given.session_dir);
    }
    overrule(given, merged, typed);
    for (auto& [field, texts] : merged)
        field->texts = std::move(texts);
}

} // namespace opsift
