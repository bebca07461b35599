#include "workloads/npb/apps/applications.hpp"

namespace wattbench::npb {

std::vector<Definition> applications() { return {}; }

}  // namespace wattbench::npb
