#include "opencl/map/training/corpus_entries.hpp"

#include <set>

#include "base/text/json.hpp"
#include "opencl/map/corpus/corpus.hpp"
#include "opencl/map/model/lists.hpp"
#include "opencl/map/ranking/feature_extraction.hpp"
#include "report/terminal/table.hpp"

namespace wattbench {
namespace {

constexpr std::string_view no_programs = "none";

void keep_programs(std::vector<corpus::Ladder>& ladders, const Setting& list) {
  std::set<std::string> known;
  for (const corpus::Ladder& ladder : ladders) {
    known.insert(ladder.front().program);
  }
  std::set<std::string> wanted;
  for (const Setting& value : sweep::list_in(list)) {
    const std::string name = to_lower(value.text());
    if (!known.contains(name) && name != no_programs) {
      value.refuse(fmt::format("{} is not {}, or one of {}", quote(value.text()), no_programs,
                               join({known.begin(), known.end()})));
    }
    wanted.insert(name);
  }
  std::erase_if(ladders,
                [&](const corpus::Ladder& ladder) { return !wanted.contains(ladder.front().program); });
}

/// Returns each launch's features by its name. The ladders keep launches of one source together.
std::map<std::string, std::vector<double>> features_by_name(const std::vector<corpus::Ladder>& ladders) {
  std::vector<std::string> names;
  std::vector<KernelLaunch> launches;
  for (const corpus::Ladder& ladder : ladders) {
    for (const corpus::Launch& launch : ladder) {
      names.push_back(launch.name());
      KernelLaunch& enqueued = launches.emplace_back(corpus::launch_of(launch.description, launch.shape));
      enqueued.global = launch.range.global;
      enqueued.local = launch.range.local;
    }
  }
  std::map<std::string, std::vector<double>> features;
  for (std::size_t index = 0; const FeatureReply& reply : extract_features_of_each(launches)) {
    const std::string& name = names[index++];
    if (!reply.features) {
      throw InputError("{}: {}", name, reply.refusal);
    }
    features[name] = reply.features->values;
  }
  return features;
}

}  // namespace

std::vector<corpus::Ladder> chosen_ladders(const std::vector<std::string>& files,
                                           const std::optional<Setting>& programs) {
  std::vector<corpus::Ladder> ladders = corpus::own_ladders(files);
  std::vector<corpus::Ladder> built_in = corpus::built_in_ladders();
  if (programs) {
    keep_programs(built_in, *programs);
  }
  std::ranges::move(built_in, std::back_inserter(ladders));
  if (ladders.empty()) {
    throw InputError("there is no kernel to measure; name a file of your own, or leave out --programs");
  }
  return ladders;
}

void print_corpus(const std::vector<corpus::Ladder>& ladders, bool as_json) {
  Json kernels = Json::array();
  TableRows rows;
  for (const corpus::Ladder& ladder : ladders) {
    const corpus::Launch& first = ladder.front();
    const std::vector<std::string> sizes = transformed(ladder, &corpus::Launch::size);
    kernels.push_back({{"program", first.program}, {"kernel", first.kernel}, {"sizes", sizes}});
    rows.push_back({first.program, first.kernel, std::to_string(sizes.size()), sizes.front(), sizes.back()});
  }
  if (as_json) {
    fmt::print("{}\n", to_text({{"kernels", kernels}}, 2));
  } else {
    print_table({{"program"},
                 {"kernel", false, Tie::to_every_part},
                 {"sizes", true},
                 {"from global/local", true},
                 {"to", true}},
                rows);
  }
}

std::vector<CorpusEntry> entries_for(const std::vector<corpus::Ladder>& ladders, bool with_features) {
  std::map<std::string, std::vector<double>> features;
  if (with_features) {
    features = features_by_name(ladders);
  }
  std::vector<CorpusEntry> entries;
  for (corpus::Launch& launch : corpus::in_balanced_order(ladders)) {
    KernelRow row{launch.program, launch.kernel, launch.size(), features[launch.name()]};
    entries.push_back({std::move(launch), std::move(row)});
  }
  return entries;
}

bool is_same_launch(const KernelRow& one, const KernelRow& other) {
  return one.program == other.program && one.kernel == other.kernel && one.size == other.size;
}

}  // namespace wattbench
