add_executable(speed speed.cpp)
target_link_libraries(speed PRIVATE bayeschaos)
