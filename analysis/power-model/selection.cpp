#include "analysis/power-model/selection.hpp"

#include <algorithm>
#include <cstdint>

#include "analysis/power-model/candidates.hpp"
#include "analysis/power-model/estimate.hpp"
#include "analysis/power-model/regression.hpp"
#include "analysis/stats/statistics.hpp"

namespace wattbench {
namespace {

/// A term or a bend must lower the held-out error by this share of it, and by more than rounding could.
constexpr double least_gain = 0.02;
constexpr double rounding_error = 1e-6;
/// A group depends on a term if its own error would be this many times as large without it, and larger by
/// this share of its watts.
constexpr double dependence_ratio = 3;
constexpr double least_dependence = 0.002;
/// Only this many of the most promising bends or products are cross-validated.
constexpr std::size_t most_trials = 8;
/// A fit's error on new groups is typically this many times its error on its own.
constexpr double optimism = 1.5;
/// The terms are chosen from at most this many rows of each group, evenly spaced. The final fit uses all.
constexpr std::size_t most_rows_for_choice = 150;
/// The rows within this share of the highest power may be held down by a power limit. They are if the other
/// rows predict that much more for them.
constexpr double plateau_share = 0.02;
constexpr double least_overshoot = 0.15;

enum class TermShape : std::uint8_t { absent, line, curve };
/// One shape for each candidate.
using TermShapes = std::vector<TermShape>;

/// Each candidate has two forms: its line, and then its curve.
std::vector<TermForm> lines_and_curves(const std::vector<TermCandidate>& candidates) {
  std::vector<TermForm> forms;
  for (const TermCandidate& candidate : candidates) {
    forms.insert(forms.end(), 2, candidate.form);
    forms[forms.size() - 2].knots = {candidate.form.knots.front(), candidate.form.knots.back()};
  }
  return forms;
}

TermChoice choice_of(const TermShapes& shapes) {
  TermChoice choice;
  for (std::size_t term = 0; term < shapes.size(); ++term) {
    if (shapes[term] != TermShape::absent) {
      choice.push_back(2 * term + (shapes[term] == TermShape::curve ? 1 : 0));
    }
  }
  return choice;
}

FitData thinned_for_choice(FitData data) {
  for (RowGroup& group : data.groups) {
    const std::size_t count = std::min(group.rows.size(), most_rows_for_choice);
    for (std::size_t row = 0; row < count; ++row) {
      group.rows[row] = group.rows[row * group.rows.size() / count];
    }
    group.rows.resize(count);
  }
  return data;
}

/// Starts from a line for every input, and changes one term at a time.
class TermSearch {
 public:
  explicit TermSearch(const FitData& data)
      : data_(data),
        thinned_(thinned_for_choice(data)),
        candidates_(term_candidates(data)),
        regression_(thinned_, lines_and_curves(candidates_)) {
    for (const TermCandidate& candidate : candidates_) {
      const bool is_curve = candidate.start == TermCandidate::Start::curve;
      const TermShape shape = is_curve ? TermShape::curve : TermShape::line;
      shapes_.push_back(candidate.start == TermCandidate::Start::absent ? TermShape::absent : shape);
    }
    estimate_error();
  }

  void search() {
    grow(TermCandidate::Start::line);
    estimate_error();
    drop_terms();
    if (grow(TermCandidate::Start::absent)) {
      drop_terms();
    }
  }

  [[nodiscard]] PowerModel model() const {
    const std::vector<TermForm> all = lines_and_curves(candidates_);
    std::vector<TermForm> forms;
    TermChoice choice;
    for (const std::size_t form : choice_of(shapes_)) {
      choice.push_back(forms.size());
      forms.push_back(all[form]);
    }
    Regression whole(data_, std::move(forms));
    whole.expect_error(expected_error_);
    return whole.model(choice);
  }

 private:
  struct Change {
    std::size_t term = 0;
    TermShape shape = TermShape::absent;
    /// The mean error of a fit to all the groups after the change, which is quick to find.
    double fitted_error = 0;
  };

  /// Sets the penalties from the error that the present terms leave when they have next to none.
  void estimate_error() {
    regression_.expect_error(0.001);
    expected_error_ = optimism * regression_.fitted_errors(choice_of(shapes_)).mean();
    regression_.expect_error(expected_error_);
  }

  [[nodiscard]] TermChoice choice_after(const Change& change) const {
    TermShapes shapes = shapes_;
    shapes[change.term] = change.shape;
    return choice_of(shapes);
  }

  /// Sorts the changes, with the one that fits best first.
  void rank(std::vector<Change>& changes) const {
    for (Change& change : changes) {
      change.fitted_error = regression_.fitted_errors(choice_after(change)).mean();
    }
    std::ranges::stable_sort(changes, {}, &Change::fitted_error);
  }

  static bool is_clearly_lower(double left, double right) {
    return left < (1 - least_gain) * right - rounding_error;
  }

  /// Sharing a device's cost evenly is a caution for unlike work, and it raises the error on the groups at
  /// hand. A change can therefore seem to pay merely because it alters what there is to share.
  [[nodiscard]] bool is_better_without_sharing(const TermChoice& left, const TermChoice& right) const {
    return is_clearly_lower(regression_.held_out_error(left, CostSharing::off),
                            regression_.held_out_error(right, CostSharing::off));
  }

  /// Bends or adds the terms that started in this way, wherever that pays. Returns whether any did. A new
  /// term must also pay without sharing, since a near copy of a term would otherwise pay by doubling that
  /// term's share.
  bool grow(TermCandidate::Start start) {
    std::vector<Change> changes;
    for (std::size_t term = 0; term < candidates_.size(); ++term) {
      if (candidates_[term].start == start) {
        changes.push_back({term, TermShape::curve});
        if (shapes_[term] == TermShape::absent) {
          changes.push_back({term, TermShape::line});
        }
      }
    }
    rank(changes);
    changes.resize(std::min(changes.size(), most_trials));
    const TermShapes before = shapes_;
    double best_error = regression_.held_out_error(choice_of(shapes_));
    for (const Change& change : changes) {
      if (const double error = regression_.held_out_error(choice_after(change));
          is_clearly_lower(error, best_error) &&
          (start != TermCandidate::Start::absent ||
           is_better_without_sharing(choice_after(change), choice_of(shapes_)))) {
        shapes_[change.term] = change.shape;
        best_error = error;
      }
    }
    return shapes_ != before;
  }

  /// In a designed experiment, one group may be the only one that works a device. Holding it out cannot show
  /// what the device costs, but its own levels do.
  [[nodiscard]] bool is_needed_by_its_group(const Change& change) const {
    if (!data_.idle) {
      return false;
    }
    const std::vector<std::string>& inputs = candidates_[change.term].form.inputs;
    const auto busiest = std::ranges::max_element(
        thinned_.groups, {}, [&](const RowGroup& group) { return group.mean_of(inputs); });
    const Eigen::Index group = busiest - thinned_.groups.begin();
    const double with = regression_.fitted_errors(choice_of(shapes_))[group];
    const double without = regression_.fitted_errors(choice_after(change))[group];
    return without > dependence_ratio * with && without > with + least_dependence;
  }

  void drop_terms() {
    std::vector<Change> changes;
    for (std::size_t term = 0; term < candidates_.size(); ++term) {
      if (shapes_[term] != TermShape::absent && candidates_[term].start != TermCandidate::Start::fixed) {
        changes.push_back({term, TermShape::absent});
      }
    }
    rank(changes);
    double present_error = regression_.held_out_error(choice_of(shapes_));
    for (const Change& change : changes) {
      const double error = regression_.held_out_error(choice_after(change));
      if (!is_clearly_lower(present_error, error) &&
          !is_better_without_sharing(choice_of(shapes_), choice_after(change)) &&
          !is_needed_by_its_group(change)) {
        shapes_[change.term] = TermShape::absent;
        present_error = error;
      }
    }
  }

  const FitData& data_;
  FitData thinned_;
  std::vector<TermCandidate> candidates_;
  Regression regression_;
  TermShapes shapes_;
  double expected_error_ = 0;
};

template <typename Predicate>
FitData without_rows(FitData data, Predicate is_left_out) {
  for (RowGroup& group : data.groups) {
    std::erase_if(group.rows, is_left_out);
  }
  std::erase_if(data.groups, [](const RowGroup& group) { return group.rows.empty(); });
  return data;
}

/// Finds a power limit. The rows at the limit are then taken out of the data, because they show only that
/// their work would cost at least that much.
std::optional<double> take_out_cap(FitData& data) {
  double highest_w = 0;
  for (const RowGroup& group : data.groups) {
    highest_w = std::max(highest_w, std::ranges::max(group.rows, {}, &TrainingRow::watts)->watts);
  }
  const auto is_at_top = [&](const TrainingRow* row) {
    return row->watts >= (1 - plateau_share) * highest_w;
  };
  const FitData below = without_rows(data, is_at_top);
  // A power limit is one device's, so it says nothing about a machine with several.
  if (data.has_several_devices() || folds_of(below.groups).size() < 2) {
    return std::nullopt;
  }
  const PowerModel unlimited = TermSearch(below).model();
  std::vector<double> capped_w;
  std::size_t top_rows = 0;
  const auto is_capped = [&](const TrainingRow* row) {
    top_rows += is_at_top(row) ? 1 : 0;
    if (!is_at_top(row) || estimate_power(unlimited, row->inputs).watts < (1 + least_overshoot) * highest_w) {
      return false;
    }
    capped_w.push_back(row->watts);
    return true;
  };
  FitData uncapped = without_rows(data, is_capped);
  if (3 * capped_w.size() < top_rows) {
    return std::nullopt;
  }
  data = std::move(uncapped);
  return mean_of(capped_w);
}

}  // namespace

PowerModel choose_and_fit(const FitData& data) {
  FitData uncapped = data;
  const std::optional<double> cap_w = take_out_cap(uncapped);
  TermSearch search(uncapped);
  search.search();
  PowerModel model = search.model();
  separate_waking(data, model);
  std::erase_if(model.terms, [&](const ModelTerm& term) {
    return term.curve.back().watts <= rounding_error * model.idle_w;
  });
  model.cap_w = cap_w;
  model.seen = data.seen;
  return model;
}

}  // namespace wattbench
