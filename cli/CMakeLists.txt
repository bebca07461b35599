add_library(cli STATIC
  command.cpp common_options.cpp interrupt.cpp own_engine.cpp via_service.cpp
  commands/bridge.cpp commands/calibrate.cpp commands/demo.cpp commands/doctor.cpp commands/import.cpp
  commands/list.cpp commands/mark.cpp commands/predict.cpp commands/record.cpp commands/results.cpp
  commands/resume.cpp commands/run.cpp commands/simulate.cpp commands/status.cpp commands/stop.cpp commands/watch.cpp
  doctor/disturbances.cpp doctor/meters.cpp doctor/tools.cpp
  output/comparison_view.cpp output/console.cpp output/meter_view.cpp output/results_view.cpp output/table.cpp
  output/verdicts_view.cpp)
target_link_libraries(cli PUBLIC daemon PRIVATE PkgConfig::smartcols)

add_executable(wattbench main.cpp)
target_link_libraries(wattbench PRIVATE cli CLI11::CLI11)
add_dependencies(wattbench wattbench-load)

add_executable(write-reference reference_main.cpp)
target_link_libraries(write-reference PRIVATE cli)
set_target_properties(write-reference PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT wattbench.1 wattbench.bash _wattbench
  COMMAND write-reference ${CMAKE_CURRENT_BINARY_DIR} DEPENDS write-reference
  COMMENT "Writing the manual page and completions")
add_custom_target(reference ALL DEPENDS wattbench.1 wattbench.bash _wattbench)
