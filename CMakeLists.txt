cmake_minimum_required(VERSION 3.21)
project(tapewalk VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Reverse-mode autodiff and policy gradients, written to be read")

option(TAPEWALK_DOUBLE "Make Real a double, for tight gradient checks" OFF)
option(TAPEWALK_DEVELOP "Build the lessons, examples, tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TAPEWALK_UNITY "Compile each folder as one file, which builds several times faster" ON)
option(TAPEWALK_WERROR "Treat warnings in Tapewalk's own code as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(base)
add_subdirectory(autograd)
add_subdirectory(nn)
add_subdirectory(envs)
add_subdirectory(rl)
add_subdirectory(lab)
add_subdirectory(apps)

if(TAPEWALK_DEVELOP)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
