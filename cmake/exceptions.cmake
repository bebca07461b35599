# These layers still include headers of layers above them. Each line goes once those includes are gone.
target_link_libraries(client PRIVATE cli daemon)

target_link_libraries(api-messages PRIVATE report)
target_link_libraries(daemon PRIVATE report)

target_link_libraries(machine PRIVATE workloads)

target_link_libraries(workloads PRIVATE engine)

target_link_libraries(client PUBLIC cli-options)
