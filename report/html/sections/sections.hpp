#pragma once

#include "report/html/html.hpp"
#include "report/html/subject.hpp"

// The parts of the page. Each is empty where the subjects have nothing for it.
namespace wattbench::report {

Html answer(Subjects subjects);
Html configuration_table(Subjects subjects);
/// Idle and each load's rise, with what makes them hard to compare.
Html rises_table(Subjects subjects);
Html rises_figure(Subjects subjects);
Html other_meters_table(Subjects subjects);
Html superposition(Subjects subjects);
Html levels_figure(Subjects subjects);
Html tasks(Subjects subjects);
Html timelines(Subjects subjects);
Html methods(Subjects subjects);

/// A few lines about a campaign that runs tasks.
std::string tasks_answer(const Subject& subject);

}  // namespace wattbench::report
