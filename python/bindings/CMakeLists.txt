file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE bayeschaos Threads::Threads)
# pybind11's templates are compiled once, and lightly: the work is done in the core.
set_target_properties(_core PROPERTIES UNITY_BUILD ${BAYESCHAOS_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(_core PRIVATE $<$<CONFIG:Release>:-O1>)
install(TARGETS _core DESTINATION bayeschaos COMPONENT python)
