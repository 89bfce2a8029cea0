include(FetchContent)
if(POLICY CMP0135)  # Unpacked files get the present time, so that a new release is built anew.
  cmake_policy(SET CMP0135 NEW)
endif()

# Uses the installed package if its version will do, and otherwise builds the pinned release with
# the OPTION=VALUE settings that follow. find_package is told the version, so that it does not load
# a package that is too old, whose targets would collide with the fetched ones.
macro(tapewalk_dependency package version repository tag)
  find_package(${package} ${version} QUIET CONFIG)
  if(NOT ${package}_FOUND)
    message(STATUS "No suitable ${package} is installed: fetching ${tag}")
    foreach(setting ${ARGN})
      string(REPLACE "=" ";" setting ${setting})
      set(${setting} CACHE BOOL "")
    endforeach()
    FetchContent_Declare(${package} URL https://github.com/${repository}/archive/refs/tags/${tag}.tar.gz)
    FetchContent_MakeAvailable(${package})
  endif()
endmacro()

tapewalk_dependency(fmt 9.1 fmtlib/fmt 12.1.0 FMT_INSTALL=ON)
tapewalk_dependency(FastFloat "" fastfloat/fast_float v8.0.2 FASTFLOAT_INSTALL=OFF)
tapewalk_dependency(hwy 1.0.3 google/highway 1.2.0
  HWY_ENABLE_CONTRIB=OFF HWY_ENABLE_EXAMPLES=OFF HWY_ENABLE_TESTS=OFF)
tapewalk_dependency(nlohmann_json 3.10 nlohmann/json v3.11.3)
if(TAPEWALK_WHEEL)  # The Python module has no threads and no flags.
  return()
endif()
set(others_are_shared ${BUILD_SHARED_LIBS})
set(BUILD_SHARED_LIBS ON)  # oneTBB does not support being a static library.
tapewalk_dependency(TBB 2021.5 uxlfoundation/oneTBB v2021.13.0
  TBB_TEST=OFF TBB_STRICT=OFF TBBMALLOC_BUILD=OFF)
set(BUILD_SHARED_LIBS ${others_are_shared})
tapewalk_dependency(CLI11 2.1 CLIUtils/CLI11 v2.4.2)
if(TAPEWALK_BOX2D)  # Version 3 has another API.
  tapewalk_dependency(box2d 2.4.1...<3 erincatto/box2d v2.4.1
    BOX2D_BUILD_UNIT_TESTS=OFF BOX2D_BUILD_TESTBED=OFF)
endif()
if(TAPEWALK_DEVELOP AND TAPEWALK_TESTS)
  tapewalk_dependency(GTest 1.11 google/googletest v1.14.0 INSTALL_GTEST=OFF)
  tapewalk_dependency(benchmark 1.6 google/benchmark v1.8.3
    BENCHMARK_ENABLE_TESTING=OFF BENCHMARK_ENABLE_INSTALL=OFF BENCHMARK_ENABLE_WERROR=OFF)
endif()
