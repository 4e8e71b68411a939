cmake_minimum_required(VERSION 3.26)
project(circlearn LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(Threads REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c
          "import importlib.util as u; print(*(u.find_spec(p).submodule_search_locations[0] for p in ('eigency', 'pybind11')), sep=';', end='')"
  OUTPUT_VARIABLE build_packages COMMAND_ERROR_IS_FATAL ANY)
find_package(pybind11 CONFIG REQUIRED HINTS ${build_packages})
find_path(EIGEN_HEADERS Eigen/Core PATHS ${build_packages} PATH_SUFFIXES eigen
          NO_DEFAULT_PATH NO_CACHE REQUIRED)

set(all_levels baseline)
set(processor "${CMAKE_SYSTEM_PROCESSOR}")
if(CMAKE_OSX_ARCHITECTURES)
  set(processor "${CMAKE_OSX_ARCHITECTURES}")
endif()
if(processor MATCHES "^(x86_64|AMD64)$")
  list(PREPEND all_levels avx512 avx2) # the slowest to compile starts first
endif()
set(CIRCLEARN_LEVELS "${all_levels}" CACHE STRING "Instruction sets to build a module for")
if(MSVC)
  set(flags_avx2 /arch:AVX2)
  set(flags_avx512 /arch:AVX512)
  add_compile_options(/utf-8 /bigobj)
  # Another package may have loaded an older C++ runtime, in which a constexpr mutex crashes.
  add_compile_definitions(_DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR)
else()
  set(flags_avx2 -march=x86-64-v3)
  set(flags_avx512 -march=x86-64-v4 -mprefer-vector-width=512)
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/cpp/bindings/[^/]*$")
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
list(FILTER binding_sources EXCLUDE REGEX "/cpu.cpp$")

# A wheel compiles each target as one unit, so that Eigen and pybind11 are parsed and instantiated
# once. Such a unit takes up to 3 GB, so memory limits how many compile together.
if(CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
  cmake_host_system_information(RESULT megabytes QUERY TOTAL_PHYSICAL_MEMORY)
  math(EXPR units "1 + ${megabytes} / 6000")
  set(CMAKE_JOB_POOLS units=${units})
  set(CMAKE_JOB_POOL_COMPILE units)
endif()

foreach(level IN LISTS CIRCLEARN_LEVELS)
  # The core is linked first, so its copy of an inline function is kept, not the bindings' slower one.
  add_library(bindings_${level} OBJECT ${binding_sources})
  python_add_library(_${level} MODULE WITH_SOABI ${core_sources})
  target_link_libraries(_${level} PRIVATE bindings_${level})
  if(LINUX)
    target_link_options(_${level} PRIVATE LINKER:--wrap=malloc) # see cpp/support/huge_pages.cpp
  endif()
  foreach(target _${level} bindings_${level})
    target_link_libraries(${target} PRIVATE Python::Module pybind11::headers Threads::Threads)
    target_include_directories(${target} PRIVATE cpp)
    target_include_directories(${target} SYSTEM PRIVATE ${EIGEN_HEADERS})
    # Eigen's unrolled solves from the left are slow to compile, and only weights pass through them.
    target_compile_definitions(${target} PRIVATE CIRCLEARN_MODULE=_${level} EIGEN_DONT_PARALLELIZE
                               EIGEN_USE_AVX512_TRSM_L_KERNELS=0)
    target_compile_options(${target} PRIVATE ${flags_${level}})
    if(NOT MSVC)
      # GCC 12 reports its own AVX-512 intrinsics as uninitialised.
      target_compile_options(${target} PRIVATE -fno-math-errno -fno-trapping-math
                             -Wall -Wextra $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
    endif()
  endforeach()
  if(NOT MSVC)
    # Bindings only convert arguments; optimising them hard would double the build time.
    target_compile_options(bindings_${level} PRIVATE -O1)
  endif()
  install(TARGETS _${level} LIBRARY DESTINATION circlearn/_core)
endforeach()

python_add_library(_cpu MODULE WITH_SOABI cpp/bindings/cpu.cpp)
install(TARGETS _cpu LIBRARY DESTINATION circlearn/_core)
