# A project of its own, as a user's solver would be.
cmake_minimum_required(VERSION 3.21)
project(solver LANGUAGES CXX)

find_package(bayeschaos 0.1 REQUIRED)
find_package(Threads REQUIRED)
add_executable(solver solver.cpp)
target_link_libraries(solver PRIVATE bayeschaos::bayeschaos Threads::Threads)
# Other vector flags than the library was built with.
target_compile_options(solver PRIVATE -march=native)
