add_executable(kernels kernels.cpp)
target_include_directories(kernels PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src)
target_link_libraries(kernels PRIVATE bayeschaos)
