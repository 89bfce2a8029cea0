#pragma once

// Settings by name. A struct of options declares each once, as a module declares its state:
//
//   struct Options {
//     double clip = 0.2;
//     void visit(Fields& fields) { fields.number("clip", clip, {0, 10}, "How far ..."); }
//   };
//
// Flags, config files, help and checks all follow from that.

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace tapewalk {

// Values for some settings, as they would be typed, by name.
using Choices = std::map<std::string, std::string>;

struct Range {
  double low, high;
  bool is_above_low = false;  // Whether `low` itself is refused.

  static Range above(double low, double high) { return {low, high, true}; }
};

// What is known of one setting after a visit.
struct Field {
  enum class Kind { number, truth, text, list };

  std::string name;  // "batch_episodes" in a file, and --batch-episodes as a flag.
  std::string help;
  Kind kind;
  std::string values;  // What it may be, in words.
  std::string value{};
  int source = -1;          // Which source gave the value, if one did.
  bool is_stored = true;    // Whether it belongs to this run at all.
  std::string no_effect{};  // Why it changes nothing in this run, if that is so.

  // Says when the setting has an effect:  .needs(has_critic, "a critic")
  Field& needs(bool condition, std::string_view what);
  std::string flag() const { return flag_of(name); }
  static std::string flag_of(const std::string& name);
};

// Visits options: gives each the value that a source has for it, checks that, and lists it.
class Fields {
 public:
  struct Source {
    Choices choices;
    std::string label{};  // What errors put before a name, such as a file. Empty for flags.
  };
  // Of two sources that have a setting, the later one counts.
  explicit Fields(std::vector<Source> sources = {}) : sources_(std::move(sources)) {}

  template <class Options>
  Options read(Options options = {}) {
    options.visit(*this);
    return options;
  }

  template <class Number>
  Field& number(std::string_view name, Number& value, Range range, std::string_view help) {
    auto wide = static_cast<double>(value);
    Field& field = any_number(name, wide, std::is_integral_v<Number>, range, help);
    value = static_cast<Number>(wide);
    return field;
  }

  Field& truth(std::string_view name, bool& value, std::string_view help);

  // `value` is an enum or an index, and names[value] is its name.
  template <class Index>
  Field& choice(std::string_view name, Index& value, const std::vector<std::string>& names,
                std::string_view help) {
    std::string chosen = names.at(static_cast<std::size_t>(value));
    Field& field = choice(name, chosen, names, help);
    value = static_cast<Index>(std::find(names.begin(), names.end(), chosen) - names.begin());
    return field;
  }
  Field& choice(std::string_view name, std::string& value, const std::vector<std::string>& names,
                std::string_view help);

  // Counts of which exactly one is in use, with 0 in the others.
  struct Alternative {
    std::string name;
    std::int64_t& value;
    double high;
    std::string help;
  };
  void one_of(const std::vector<Alternative>& alternatives);

  // Any other kind. parse(text) throws if the text is no valid value; if it is, it stores the value
  // and returns its usual spelling. It gets `field.value` if no source has the setting.
  Field& add(Field field, const std::function<std::string(const std::string&)>& parse);

  // Notes settings that cannot go together. They can still be listed, but not run.
  void forbid(bool condition, std::string_view message);
  const std::string& conflict() const { return conflict_; }

  // A setting that was declared earlier in this visit.
  Field& operator[](const std::string& name);
  bool contains(const std::string& name) const;
  void remove(const std::string& name);

  const std::deque<Field>& list() const { return list_; }
  Choices choices() const;  // The values of those that are stored.
  const std::vector<Source>& sources() const { return sources_; }

  // How an error names a setting of this source.
  std::string name_in(int source, const std::string& name) const;

 private:
  Field& any_number(std::string_view name, double& value, bool is_whole, Range range,
                    std::string_view help);
  int source_of(const std::string& name) const;

  std::vector<Source> sources_;
  std::deque<Field> list_;
  std::string conflict_;
};

// A name as people type it, "--Batch-Steps", as it is declared: "batch_steps".
std::string setting_name(std::string_view typed);

}  // namespace tapewalk
