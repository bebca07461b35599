add_executable(wattbench
  command.cpp common_options.cpp interrupt.cpp main.cpp own_engine.cpp
  commands/demo.cpp commands/import.cpp commands/list.cpp commands/mark.cpp commands/record.cpp
  commands/results.cpp commands/resume.cpp commands/run.cpp commands/simulate.cpp commands/watch.cpp
  output/console.cpp output/results_view.cpp output/table.cpp)
target_link_libraries(wattbench PRIVATE daemon CLI11::CLI11 PkgConfig::smartcols)
add_dependencies(wattbench wattbench-load)
