#include "pp/options/presets.h"

#include "libpp/read/readers.h"
#include "libutil++/error.h"
#include "libutil++/files/input_stream.h"
#include "libutil++/strings.h"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/variables_map.hpp>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

namespace opsift {
namespace {

namespace po = boost::program_options;

constexpr size_t largest_file = size_t{1} << 20;

constexpr option own_options[] = {
    {"preset", 0, "NAME", "use the options under [NAME] in the config files"},
    {"config", 0, "FILE", "read options from FILE, after ~/.config/opsift/config", true},
    {"no-config", 0, nullptr, "read no config file"},
};

// Answers to one question: whoever gives one of them overrules all that were given before.
constexpr std::string_view rivals[][4] = {{"format", "xml", "tree"},
                                          {"callgraph", "details", "tree", "breakdown"},
                                          {"symbols", "tree", "breakdown"},
                                          {"inclusive", "tree"},
                                          {"input", "session-dir"}};

struct setting {
    const option* of;
    std::optional<std::string> value; // nothing turns the option off
    std::string place;                // FILE:LINE
};

using layer = std::vector<setting>;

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
    explicit config_parser(std::span<const option_group> groups) {
        for (const option_group& group : groups)
            for (const option& entry : group.options) {
                if (group.options.data() == own_options)
                    continue;
                known_[entry.name] = &entry;
                if (entry.value_name)
                    description_.add_options()(entry.name, po::value<std::string>());
                else
                    description_.add_options()(entry.name, po::value<bool>());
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
    setting parse(std::string line, const std::string& place) const {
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
std::optional<std::string> user_config() {
    const char* const chosen = std::getenv("XDG_CONFIG_HOME");
    const char* const home = std::getenv("HOME");
    if (chosen && chosen[0] == '/')
        return std::string(chosen) + "/opsift/config";
    return home ? std::optional(std::string(home) + "/.config/opsift/config") : std::nullopt;
}

std::vector<std::string> config_paths(const arguments& given) {
    if (given.has("no-config"))
        return {};
    std::vector<std::string> paths = given.values("config");
    if (const std::optional<std::string> own = user_config(); own && exists(*own))
        paths.insert(paths.begin(), *own);
    return paths;
}

// From the weakest to the strongest.
std::vector<const layer*> layers_of(const std::vector<config_file>& files, const arguments& given) {
    std::vector<const layer*> layers;
    layers.reserve(2 * files.size());
    for (const config_file& file : files)
        layers.push_back(&file.defaults);
    if (!given.has("preset"))
        return layers;

    std::set<std::string> names;
    for (const config_file& file : files)
        for (const auto& [name, settings] : file.presets) {
            names.insert(name);
            if (name == given.value("preset"))
                layers.push_back(&settings);
        }
    if (layers.size() == files.size())
        fail("unknown preset: {}\n{}", given.value("preset"),
             names.empty() ? "No config file that was read has a [section]."
                           : "The choices are: " + join(std::vector(names.begin(), names.end()), ", ") + ".");
    return layers;
}

// Labels add up, since a later one replaces only that of its own key.
void overrule(arguments& weaker, const arguments& stronger) {
    for (const auto& names : rivals)
        if (std::ranges::any_of(names, [&](std::string_view name) { return stronger.has(name); }))
            std::erase_if(weaker.options,
                          [&](const auto& entry) { return std::ranges::count(names, entry.first) != 0; });
    for (const auto& [name, values] : stronger.options) {
        std::vector<std::string>& merged = weaker.options[name];
        if (name != "label")
            merged.clear();
        merged.insert(merged.end(), values.begin(), values.end());
    }
}

bool is_input(const std::string& word) {
    return word.starts_with("input:") || word.starts_with("archive:") || names_a_profile(word, false);
}

void apply(const layer& settings, const std::function<void(const arguments&)>& check, arguments& merged) {
    arguments own;
    for (const setting& next : settings) {
        if (!next.value || !next.of->is_repeatable)
            own.options.erase(next.of->name);
        if (!next.value) {
            merged.options.erase(next.of->name);
            continue;
        }
        try {
            check({.options = {{next.of->name, {*next.value}}}});
        } catch (const error& problem) {
            throw error(fmt::format("{}: {}", next.place, problem.what()));
        }
        own.options[next.of->name].push_back(*next.value);
    }
    overrule(merged, own);
}

} // namespace

option_group preset_options() {
    return {"Config files:", own_options};
}

void apply_presets(std::span<const option_group> groups, const std::function<void(const arguments&)>& check,
                   arguments& given) {
    std::vector<config_file> files;
    given.config_files = config_paths(given);
    for (const std::string& path : given.config_files)
        files.push_back(config_parser(groups).read(path));
    arguments merged;
    const std::vector<const layer*> layers = layers_of(files, given);
    for (size_t at = 0; at < layers.size(); ++at) {
        apply(*layers[at], check, merged);
        for (const setting& next : *layers[at])
            if (at < files.size() && !given.has(next.of->name))
                given.defaults.emplace(next.of->name);
            else
                given.defaults.erase(next.of->name);
    }
    if ((merged.has("input") || merged.has("session-dir")) && std::ranges::any_of(given.words, is_input)) {
        merged.options.erase("input");
        merged.options.erase("session-dir");
    }
    overrule(merged, given);
    given.options = std::move(merged.options);
}

} // namespace opsift
