file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE bayeschaos Threads::Threads)
install(TARGETS _core DESTINATION bayeschaos COMPONENT python)
