find_package(GTest REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(bayeschaos_tests ${sources})
target_precompile_headers(bayeschaos_tests PRIVATE <Eigen/Core> <gtest/gtest.h>)
target_include_directories(bayeschaos_tests PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src)
target_link_libraries(bayeschaos_tests PRIVATE bayeschaos GTest::gtest_main Threads::Threads)
target_compile_definitions(bayeschaos_tests PRIVATE SAVED_MODELS="${PROJECT_SOURCE_DIR}/tests/models")

# Everything once, and the tests of the vector kernels again under each lower instruction set.
add_test(NAME ranks COMMAND bayeschaos_tests --gtest_filter=Ranks*)
add_test(NAME others COMMAND bayeschaos_tests --gtest_filter=-Ranks*)
foreach(set avx2 portable)
  add_test(NAME kernels_${set} COMMAND bayeschaos_tests --gtest_filter=Dense*:Basis*:Product*:Evidence*:Kernel*:Solver*)
  set_tests_properties(kernels_${set} PROPERTIES ENVIRONMENT BAYESCHAOS_SIMD=${set})
endforeach()

# Never built here: this gives clang-tidy its compiler flags.
add_executable(consumer_solver EXCLUDE_FROM_ALL ../consumer/solver.cpp)
target_link_libraries(consumer_solver PRIVATE bayeschaos)
