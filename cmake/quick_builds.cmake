# What keeps the first build short. Most of a compiler's time goes to headers and their templates.

# What the compiler needs to vectorize the loops of loops.hpp, ours and a user's. None of it changes
# a result: sqrt need not set errno, and both sides of a ?: may be computed.
set(TAPEWALK_LOOP_FLAGS
  $<$<COMPILE_LANGUAGE:CXX>:-ftree-vectorize$<SEMICOLON>-fno-math-errno$<SEMICOLON>-fno-trapping-math>
  $<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:-Wno-pass-failed>)

# A compiler cache, such as ccache, cannot reuse what was built with a precompiled header.
if(CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

# tapewalk_precompile(name HEADER...) makes a target that holds only precompiled headers. Another
# target can use them if it has the same flags.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
function(tapewalk_precompile name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
  target_precompile_headers(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  tapewalk_warnings(${name})
endfunction()

function(tapewalk_use_precompiled target name)
  get_target_property(has_its_own ${target} PRECOMPILE_HEADERS)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS AND NOT has_its_own)
    set_property(TARGET ${target} PROPERTY PRECOMPILE_HEADERS_REUSE_FROM ${name})
  endif()
endfunction()

# Gives a release this level. A build that asks for less than -O2 gets what it asks for.
function(tapewalk_optimize target)
  if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-O[23]")
    target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:${ARGN}>")
  endif()
endfunction()

# Every library starts as a hot one. With -O2 in place of -O3, training is up to a tenth slower.
function(tapewalk_hot target)
  target_link_libraries(${target} PRIVATE fmt::fmt)
  target_compile_options(${target} PRIVATE ${TAPEWALK_LOOP_FLAGS})
  # GCC otherwise stops to collect its own garbage every 128 MB or so.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=500000>)
  # Only the strict builds have fmt check each format as it compiles. From 11 on it always does.
  if(NOT TAPEWALK_WERROR AND fmt_FOUND AND fmt_VERSION VERSION_LESS 11)
    target_compile_definitions(${target} PRIVATE FMT_CONSTEVAL=)
  endif()
  tapewalk_use_precompiled(${target} tapewalk_hot_headers)
endfunction()

# A cold one has no loop in which training spends its time. It is optimized less, and may use JSON.
function(tapewalk_cold target)
  tapewalk_optimize(${target} -Og)
  # The strict builds ask for -O1, which is also what Clang's -Og means. They only check.
  if(TAPEWALK_WERROR AND CMAKE_CXX_FLAGS_RELEASE MATCHES "-O1")
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O0>)
  endif()
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
  tapewalk_use_precompiled(${target} tapewalk_cold_headers)
endfunction()

# tapewalk_cold_files(nn -Og "check|weights") compiles the matching sources of a hot library
# together, at this level. Only GCC is sure to take a precompiled header from another level.
function(tapewalk_cold_files name level pattern)
  get_target_property(sources tapewalk_${name} SOURCES)
  set_target_properties(tapewalk_${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP hot)
  list(FILTER sources INCLUDE REGEX "(^|/)(${pattern})\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP cold)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_FLAGS_RELEASE MATCHES "-O[23]")
    set_source_files_properties(
      ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/tapewalk_${name}.dir/Unity/unity_cold_cxx.cxx
      PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:${level}>)
  endif()
endfunction()

# For a library that needs a level of its own, and so cannot share the precompiled headers.
function(tapewalk_unshared target level)
  tapewalk_optimize(${target} ${level})
  set_target_properties(${target} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endfunction()

set(headers <fmt/format.h> <algorithm> <array> <atomic> <cmath> <filesystem> <functional> <map>
            <memory> <mutex> <numbers> <numeric> <optional> <set> <span> <string> <vector>)
tapewalk_precompile(tapewalk_hot_headers ${headers})
tapewalk_precompile(tapewalk_cold_headers ${headers} <nlohmann/json.hpp>)
tapewalk_hot(tapewalk_hot_headers)
tapewalk_hot(tapewalk_cold_headers)
tapewalk_cold(tapewalk_cold_headers)
