find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

set(PROGRAM_FOLDER ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_executable(benchmark-load-rates benchmarks/load_rates.cpp)
target_link_libraries(benchmark-load-rates PRIVATE daemon benchmark::benchmark)

# Optimising the tests takes far longer than it saves.
add_library(test-support STATIC support/fake_port.cpp support/mosquitto.cpp support/sandbox.cpp support/service_rig.cpp)
target_link_libraries(test-support PUBLIC daemon GTest::gmock SQLiteCpp SQLite::SQLite3)
target_compile_options(test-support PRIVATE -O0)
add_dependencies(test-support programs)

foreach(name cost throughput)
  add_executable(benchmark-service-${name} benchmarks/service_${name}.cpp)
  target_link_libraries(benchmark-service-${name} PRIVATE test-support benchmark::benchmark)
endforeach()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(fake-nvml SHARED support/fake_nvml.cpp)
set_target_properties(fake-nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY fake-nvml)

# It is loaded into load tools too, which have no sanitizer.
add_library(fault-shim SHARED support/fault_shim.cpp)
target_compile_options(fault-shim PRIVATE -fno-sanitize=all)
target_link_options(fault-shim PRIVATE -fno-sanitize=all)

add_executable(wattbench-tests
  support/main.cpp
  analysis/alignment_test.cpp analysis/verdict_test.cpp
  cli/bad_input_test.cpp cli/campaign_test.cpp
  core/values_test.cpp
  daemon/control_api_test.cpp daemon/faults_test.cpp daemon/kill_test.cpp daemon/runner_test.cpp
  daemon/service_test.cpp
  firmware-bridge/decoders_test.cpp firmware-bridge/sources_test.cpp firmware-bridge/virtual_meter_test.cpp
  store/database_test.cpp store/import_test.cpp
  workloads/loads_test.cpp)
target_link_libraries(wattbench-tests PRIVATE test-support rapidcheck)
target_compile_options(wattbench-tests PRIVATE -O0)
target_compile_definitions(wattbench-tests PRIVATE
  PROGRAM_FOLDER="${PROGRAM_FOLDER}"
  FAKE_NVML_FOLDER="$<TARGET_FILE_DIR:fake-nvml>"
  FAULT_SHIM="$<TARGET_FILE:fault-shim>"
  TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data"
  SHARED_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
add_dependencies(wattbench-tests fake-nvml fault-shim)

# Suites whose names end in Alone run real loads, and so get the machine to themselves.
gtest_discover_tests(wattbench-tests TEST_FILTER "-*Alone.*" NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
gtest_discover_tests(wattbench-tests TEST_FILTER "*Alone.*" NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600 RUN_SERIAL ON)
