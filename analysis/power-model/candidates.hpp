#pragma once

#include <cstdint>
#include <vector>

#include "analysis/power-model/fit_data.hpp"
#include "analysis/power-model/term_form.hpp"

namespace wattbench {

/// A term that a model could have, as a straight line or as a curve.
struct TermCandidate {
  enum class Start : std::uint8_t {
    absent,  ///< It joins the model only if that lowers the error.
    line,    ///< It starts as a line, and may be bent or dropped.
    curve,   ///< It is known not to be straight, but may be dropped.
    fixed    ///< A baseline measures it, so it is never dropped.
  };

  /// The form of the curve. The line has only its first and last knots.
  TermForm form;
  Start start = Start::line;
};

std::vector<TermCandidate> term_candidates(const FitData& data);

/// Moves to `waking` the watts that a sensor's term has when the machine is awake but does no work.
void separate_waking(const FitData& data, PowerModel& model);

}  // namespace wattbench
