find_package(Threads REQUIRED)

if(BAYESCHAOS_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  # Eigen's headers come from the cmeel-eigen wheel, so that pip needs only a compiler.
  execute_process(COMMAND "${Python_EXECUTABLE}" -m cmeel cmake
                  OUTPUT_VARIABLE eigen_hint OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

# No version range fits both Eigen 3.4 and 5, so the version is checked afterwards.
find_package(Eigen3 CONFIG REQUIRED HINTS ${eigen_hint})
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "bayeschaos needs Eigen 3.4 or later, and found ${Eigen3_VERSION}")
endif()

if(NOT BAYESCHAOS_PYTHON)
  # Only the C interface is used; not every distribution ships a CMake package for it.
  find_path(NLOPT_INCLUDE_DIR nlopt.h REQUIRED)
  find_library(NLOPT_LIBRARY nlopt REQUIRED)
endif()
