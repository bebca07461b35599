#include "report/task_view.hpp"

#include <map>
#include <utility>

namespace wattbench {
namespace {

std::map<CampaignKind, TaskView>& registered_views() {
  static std::map<CampaignKind, TaskView> views;
  return views;
}

}  // namespace

void register_task_view(CampaignKind kind, TaskView view) { registered_views()[kind] = std::move(view); }

TaskView task_view_of(CampaignKind kind) {
  return registered_views().contains(kind) ? registered_views().at(kind) : TaskView{};
}

}  // namespace wattbench
