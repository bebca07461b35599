#include "firmware-bridge/serial/period_note.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>

#include "base/os/state_folder.hpp"

namespace wattbench {

PeriodNote::PeriodNote(const std::string& port) {
  // A port has several names, and the next run may use another.
  std::error_code ignored;
  std::string name = std::filesystem::weakly_canonical(port, ignored).string();
  std::ranges::replace(name, '/', '-');
  file_ = state_folder() / ("period" + name);
}

std::optional<PeriodNote::Periods> PeriodNote::read() const {
  std::int64_t original_ns = 0;
  std::int64_t asked_ns = 0;
  std::ifstream(file_) >> original_ns >> asked_ns;
  return original_ns > 0 && asked_ns > 0
             ? std::optional(Periods{Nanoseconds(original_ns), Nanoseconds(asked_ns)})
             : std::nullopt;
}

bool PeriodNote::write(Periods periods) const {
  std::error_code ignored;
  std::filesystem::create_directories(file_.parent_path(), ignored);
  std::ofstream file(file_);
  file << periods.original.count() << ' ' << periods.asked.count() << '\n';
  return file.flush().good();
}

void PeriodNote::remove() const {
  std::error_code ignored;
  std::filesystem::remove(file_, ignored);
}

}  // namespace wattbench
