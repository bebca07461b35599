#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "report/json/results_json.hpp"

namespace wattbench::test {

/// The codes in `warning_details`, in order.
inline std::vector<std::string> warning_codes(const Json& results) {
  std::vector<std::string> codes;
  for (const Json& warning : results.at("warning_details")) {
    codes.push_back(warning.at("code"));
  }
  return codes;
}

/// The values of the first warning with this code, together with its `subjects`. The test fails if there is
/// none.
inline Json warning_of(const Json& results, const std::string& code) {
  for (const Json& warning : results.at("warning_details")) {
    if (warning.at("code") == code) {
      Json values = warning.at("values");
      values["subjects"] = warning.at("subjects");
      return values;
    }
  }
  ADD_FAILURE() << "no warning " << code << " among " << results.at("warning_details");
  return Json::object();
}

}  // namespace wattbench::test
