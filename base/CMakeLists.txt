set(parallel parallel.cpp)
set(threads TBB::tbb)
if(EMSCRIPTEN OR TAPEWALK_WHEEL)
  set(parallel parallel_serial.cpp)
  set(threads "")
endif()
tapewalk_library(base SOURCES error.cpp fields.cpp files.cpp metrics.cpp ${parallel} random.cpp text.cpp)
target_include_directories(tapewalk_base PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tapewalk>)
target_compile_features(tapewalk_base PUBLIC cxx_std_20)
target_compile_definitions(tapewalk_base PUBLIC $<$<BOOL:${TAPEWALK_DOUBLE}>:TAPEWALK_DOUBLE>)
target_link_libraries(tapewalk_base PUBLIC fmt::fmt
  PRIVATE ${threads} $<BUILD_INTERFACE:FastFloat::fast_float>)

# ThreadSanitizer cannot see the synchronization inside a packaged oneTBB, so parallel.cpp is left
# out of its view and declares the hand-overs itself. The work that it runs is still checked.
if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  set_source_files_properties(parallel.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS TAPEWALK_THREAD_SANITIZER)
endif()
