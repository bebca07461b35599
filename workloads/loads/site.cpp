#include "workloads/loads/site.hpp"

#include <vector>

#include "base/text/error.hpp"
#include "base/text/text.hpp"

namespace wattbench {
namespace {

template <typename Place>
const Place& look_up(const std::map<std::string, Place>& places, const std::string& name,
                     std::string_view noun, std::string_view remedy) {
  if (name.empty() && places.size() == 1) {
    return places.begin()->second;
  }
  if (const auto found = places.find(name.empty() ? Site::default_name : name); found != places.end()) {
    return found->second;
  }
  if (places.empty()) {
    throw InputError("no {} is named; {}", noun, remedy);
  }
  std::vector<std::string> names;
  names.reserve(places.size());
  for (const auto& [known, place] : places) {
    names.push_back(known);
  }
  throw InputError("{}; follow the load with a colon and one of: {}",
                   name.empty() ? fmt::format("there are several {}s", noun)
                                : fmt::format("there is no {} named {}", noun, quote(name)),
                   join(names));
}

}  // namespace

const std::filesystem::path& Site::disk(const std::string& name) const {
  return look_up(disks, name, "disk", "add a folder on it with --disk FOLDER, or under [disks]");
}

const Endpoint& Site::peer(const std::string& name) const {
  return look_up(
      peers, name, "peer",
      "start `wattbench peer` on another machine and add it with --peer HOST, or under [peers]. Without "
      "one there is only net.loopback, which does not exercise the NIC");
}

}  // namespace wattbench
