# A project to copy. It uses an installed Tapewalk, or with -DTAPEWALK_GIT=URL fetches one.
cmake_minimum_required(VERSION 3.21)
project(starter LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(TAPEWALK_GIT)
  include(FetchContent)
  set(TAPEWALK_TAG main CACHE STRING "The branch, tag or commit to fetch")
  FetchContent_Declare(tapewalk GIT_REPOSITORY ${TAPEWALK_GIT} GIT_TAG ${TAPEWALK_TAG})
  FetchContent_MakeAvailable(tapewalk)
else()
  find_package(tapewalk REQUIRED)
endif()

add_executable(starter main.cpp)
target_link_libraries(starter PRIVATE tapewalk::tapewalk)

enable_testing()
add_executable(swish_test swish_test.cpp)
target_link_libraries(swish_test PRIVATE tapewalk::tapewalk)
add_test(NAME swish COMMAND swish_test)
