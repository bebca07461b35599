target_link_libraries(wattbench-tests PRIVATE npb)
