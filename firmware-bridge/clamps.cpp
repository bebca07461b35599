#include "firmware-bridge/clamps.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text/quantity.hpp"
#include "base/text/text.hpp"
#include "firmware-bridge/decoders/serial/oem_keys.hpp"
#include "firmware-bridge/scheme.hpp"

namespace wattbench {
namespace {

constexpr double nominal_mains_v = 230;
/// After this many frames, a hub's first partial report is past, and each node of a receiver has reported.
constexpr std::size_t frames_to_see_every_key = 8;

struct Clamp {
  std::string name;
  double gain = 1;
  int turns = 1;
  bool is_reversed = false;
  std::optional<double> rating_a;
  bool is_seen = false;
};

std::vector<SubjectOption> take_clamp_options(Setting& options) {
  return take_subject_options(options, {"name", "gain", "turns", "reversed", "rating"});
}

void read_option(const std::string& attribute, const Setting& value, Clamp& clamp) {
  if (attribute == "name") {
    clamp.name = value.text();
    if (clamp.name.empty() || clamp.name.find('+') != std::string::npos) {
      value.refuse("write a name without +, which sums channels; a sum is chosen with --channel");
    }
  } else if (attribute == "gain") {
    clamp.gain = value.as(parse_number);
    if (clamp.gain <= 0) {
      value.refuse("write a number above 0; for a clamp that is on backwards, use .reversed");
    }
  } else if (attribute == "turns") {
    clamp.turns = static_cast<int>(value.as(parse_integer, 1, 1000));
  } else if (attribute == "reversed") {
    clamp.is_reversed = is_switched_on(value);
  } else {
    clamp.rating_a = value.as(parse_amperes);
  }
}

class ClampedSource final : public Source, private ForwardingSink {
 public:
  explicit ClampedSource(SourceUrl url) : address_(url.scheme + ":" + url.target) {
    std::set<std::string> names;
    for (const SubjectOption& option : take_clamp_options(url.options)) {
      Clamp& clamp = clamps_[option.subject];
      read_option(option.attribute, option.setting, clamp);
      if (option.attribute == "name" && !names.insert(clamp.name).second) {
        option.setting.refuse("another channel has this name");
      }
    }
    std::erase_if(url.options.children, [this](const Setting& option) {
      node_ = option.key == "node" ? option.text() : node_;
      return option.key == "node";
    });
    const Scheme scheme = scheme_of(address_);
    if (!scheme.has_options && !url.options.children.empty()) {
      url.options.children.front().refuse("this source has no such option");
    }
    source_ = scheme.make(url);
    info_ = source_info(address_);
  }

  void open() override { source_->open(); }

  void read(FrameSink& sink, const std::stop_token& stop) override {
    next_sink = &sink;
    source_->read(*this, stop);
  }

  [[nodiscard]] ChannelTraits traits_of(const std::string& key, const Frame& frame) const override {
    const Frame& printed = printed_ ? *printed_ : frame;
    const auto index =
        static_cast<std::size_t>(std::ranges::find(frame.samples, key, &Sample::key) - frame.samples.begin());
    const std::string& own_key = printed.samples.at(index).key;
    ChannelTraits traits = source_->traits_of(own_key, printed);
    traits.key = key;
    SourceInfo& info = traits.info;
    info.scope = info.scope == MeterScope::unknown ? info_.scope : info.scope;
    info.is_shared = info_.is_shared;
    info.identity = fmt::format("{}, {}input {}", info.identity.empty() ? address_ : info.identity,
                                printed.node.empty() ? "" : "node " + printed.node + ", ", own_key);
    for (std::string& whole : traits.part_of) {
      whole = name_of(printed.node, whole);
    }
    const auto given = clamps_.find(subject_of(printed.node, own_key));
    const Clamp clamp = given == clamps_.end() ? Clamp{} : given->second;
    traits.scale.gain = clamp.gain * (clamp.is_reversed ? -1 : 1) / clamp.turns;
    // A 10-bit board's rating is a guess, but the others state the one that they compute with.
    if (clamp.rating_a && traits.rating_a && traits.rating_a != clamp.rating_a && clamp.gain == 1 &&
        traits.least_share == ChannelTraits{}.least_share) {
      traits.caveat = {fmt::format("The clamp on {} is rated {:g} A, but the board is set for {:g} A, so its "
                                   "watts are out by that ratio.",
                                   own_key, *clamp.rating_a, *traits.rating_a),
                       fmt::format("Set the board, or add {}.gain={:.4g} to the source's options.", own_key,
                                   *clamp.rating_a / *traits.rating_a)};
    }
    traits.rating_a = clamp.rating_a ? clamp.rating_a : traits.rating_a;
    if (traits.rating_a) {
      traits.least_w = traits.least_share * *traits.rating_a *
                       mains_voltage(printed).value_or(nominal_mains_v) / clamp.turns;
    }
    return traits;
  }

 private:
  /// An option for NODE/KEY comes before one for KEY.
  [[nodiscard]] std::string subject_of(const std::string& node, const std::string& key) const {
    return clamps_.contains(node + "/" + key) ? node + "/" + key : key;
  }

  [[nodiscard]] std::string name_of(const std::string& node, const std::string& key) const {
    const auto clamp = clamps_.find(subject_of(node, key));
    return clamp == clamps_.end() || clamp->second.name.empty() ? key : clamp->second.name;
  }

  void accept(Frame frame) override {
    if (node_ && frame.node != *node_) {
      reject(fmt::format("a report from node {}, not {}", quote(frame.node), *node_));
      return;
    }
    if (node_ || !clamps_.empty()) {
      printed_ = frame;
      if (!rename(frame)) {
        return;
      }
      frame.node = node_ ? "" : frame.node;
    }
    next_sink->accept(std::move(frame));
  }

  bool rename(Frame& frame) {
    std::vector<std::string> keys;
    for (Sample& sample : frame.samples) {
      keys.push_back(sample.key);
      if (const auto clamp = clamps_.find(subject_of(frame.node, sample.key)); clamp != clamps_.end()) {
        clamp->second.is_seen = true;
        sample.key = name_of(frame.node, sample.key);
      }
    }
    ++frames_;
    for (const auto& [subject, clamp] : clamps_) {
      if (std::ranges::count(frame.samples, clamp.name, &Sample::key) > 1 && !clamp.name.empty()) {
        const std::string reason = fmt::format(
            "a report in which {} is named {}, as another channel is already", subject, clamp.name);
        advise("refused " + reason);
        reject(reason);
        return false;
      }
      if (!clamp.is_seen && frames_ == frames_to_see_every_key) {
        advise(fmt::format("the options for {} have had no effect, because the keys are {}", subject,
                           join(keys)));
      }
    }
    return true;
  }

  void lose_node(const std::string& node, const std::string& reason, Instant since) override {
    if (node_.value_or(node) == node) {
      next_sink->lose_node(node_ ? "" : node, reason, since);
    }
  }

  void state_cadence(const std::string& node, Cadence cadence) override {
    if (node_.value_or(node) == node) {
      next_sink->state_cadence(node_ ? "" : node, cadence);
    }
  }

  /// The URL without its options, which identifies a meter whose source knows no better.
  std::string address_;
  SourceInfo info_;
  std::map<std::string, Clamp> clamps_;
  std::optional<std::string> node_;
  /// The frame that is being handed on, as it came.
  std::optional<Frame> printed_;
  std::size_t frames_ = 0;
  /// The wrapped source is declared last, so that its threads end before the other members are destroyed.
  std::unique_ptr<Source> source_;
};

}  // namespace

std::unique_ptr<Source> make_clamped_source(SourceUrl url) {
  return std::make_unique<ClampedSource>(std::move(url));
}

bool has_clamp_options(SourceUrl url) { return !take_clamp_options(url.options).empty(); }

}  // namespace wattbench
