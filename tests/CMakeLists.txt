include(GoogleTest)

# tapewalk_tests(nn USES nn) makes one test program of every *_test.cpp in tests/nn/.
# Suites named *Learning train over many seeds; the sanitizer runs leave them out.
function(tapewalk_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  string(REPLACE "/" "_" target ${folder}_tests)
  tapewalk_program(${target} SOURCES ${sources} ${ARGN})
  target_link_libraries(${target} PRIVATE GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json)
  target_compile_definitions(${target} PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
  target_compile_options(${target} PRIVATE -O1)  # Tests build twice as fast.
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

tapewalk_tests(base USES base)
