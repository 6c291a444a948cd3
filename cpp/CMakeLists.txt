file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "simd/kernels.cpp$")
if(BAYESCHAOS_PYTHON)
  set(CMAKE_CXX_VISIBILITY_PRESET hidden)
  add_library(bayeschaos STATIC ${sources})
else()
  # Shared, and bound to its own functions. Linked statically into a solver with other vector flags,
  # it would get a mixture of its own and the solver's copies of Eigen's templates.
  add_library(bayeschaos SHARED ${sources})
  set_target_properties(bayeschaos PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    INSTALL_RPATH_USE_LINK_PATH ON)
  if(NOT APPLE)
    target_compile_options(bayeschaos PRIVATE -fno-semantic-interposition)
    target_link_options(bayeschaos PRIVATE LINKER:-Bsymbolic-functions)
  endif()
  target_compile_definitions(bayeschaos PRIVATE BAYESCHAOS_WITH_NLOPT)
  target_include_directories(bayeschaos SYSTEM PRIVATE ${NLOPT_INCLUDE_DIR})
  target_link_libraries(bayeschaos PRIVATE ${NLOPT_LIBRARY})
endif()
add_library(bayeschaos::bayeschaos ALIAS bayeschaos)

# Most of the compiler's time goes into Eigen's templates, which files share. So the folders in each
# of these groups are compiled as one unit, and their files' private names must differ.
set_target_properties(bayeschaos PROPERTIES UNITY_BUILD ${BAYESCHAOS_UNITY} UNITY_BUILD_MODE GROUP)
foreach(group decisions statistics posterior-storage infer-fields kernels-parts-noise-transforms-mixing
              solve-rows-quadrature basis-laws-support-simd)
  string(REPLACE "-" "|" folders ${group})
  set(members ${sources})
  list(FILTER members INCLUDE REGEX "/src/(${folders})/[^/]*$")
  set_source_files_properties(${members} PROPERTIES UNITY_GROUP ${group})
endforeach()

target_precompile_headers(bayeschaos PRIVATE <Eigen/Core> <functional> <map> <memory> <mutex> <optional> <random> <sstream>)

target_include_directories(bayeschaos PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(bayeschaos PUBLIC Eigen3::Eigen PRIVATE Threads::Threads)
target_compile_features(bayeschaos PUBLIC cxx_std_17)
# The inner loops are in the vector kernels below, and -O3 would only take longer to compile the rest.
target_compile_options(bayeschaos PRIVATE $<$<CONFIG:Release>:-O2>)
# GCC would spend a tenth of its time collecting garbage, and ordering instructions that the
# processor reorders anyway.
target_compile_options(bayeschaos PRIVATE
  "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:--param=ggc-min-heapsize=786432;-fno-schedule-insns2>")
# A program built with other vector flags must allocate and free Eigen's arrays in the same way.
target_compile_definitions(bayeschaos PUBLIC EIGEN_MAX_ALIGN_BYTES=64)

# The vector kernels: one source, compiled for each instruction set.
function(add_kernels name lanes)
  add_library(bayeschaos_${name} OBJECT src/simd/kernels.cpp)
  target_include_directories(bayeschaos_${name} PRIVATE src)
  target_compile_definitions(bayeschaos_${name} PRIVATE
    BAYESCHAOS_ISA=${name} BAYESCHAOS_ISA_NAME="${name}" BAYESCHAOS_LANES=${lanes})
  target_compile_options(bayeschaos_${name} PRIVATE -O3 -ffp-contract=fast -fno-math-errno ${ARGN})
  target_sources(bayeschaos PRIVATE $<TARGET_OBJECTS:bayeschaos_${name}>)
endfunction()

add_kernels(portable 2)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" BAYESCHAOS_X86)
if(BAYESCHAOS_X86)
  add_kernels(avx2 4 -mavx2 -mfma)
  add_kernels(avx512 8 -mavx512f -mfma)
  target_compile_definitions(bayeschaos PRIVATE BAYESCHAOS_X86)
endif()
