#include <gmock/gmock.h>

#include <csignal>
#include <cstdlib>
#include <string>

#include "engine/model/model_source.hpp"

int main(int argc, char** argv) {
  // NOLINTBEGIN(concurrency-mt-unsafe): no thread has started
  setenv("PATH", (std::string(PROGRAM_FOLDER ":") + getenv("PATH")).c_str(), 1);
  // Property tests are seeded. Set RC_PARAMS to explore further.
  setenv("RC_PARAMS", "seed=20261225 max_success=200", 0);
  // Code that runs in this process must not find the user's own state, such as the latest power model.
  setenv("XDG_STATE_HOME", "/dev/null", 1);
  unsetenv("STATE_DIRECTORY");
  // NOLINTEND(concurrency-mt-unsafe)
  // Under nohup SIGHUP is ignored, and the programs under test would inherit that.
  std::signal(SIGHUP, SIG_DFL);
  wattbench::add_model_scheme();
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
