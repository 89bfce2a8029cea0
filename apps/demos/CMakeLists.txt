tapewalk_program(demo_gpt SOURCES gpt.cpp USES nn)
target_link_libraries(demo_gpt PRIVATE CLI11::CLI11)
target_compile_definitions(demo_gpt PRIVATE BOOK_FOLDER="${PROJECT_SOURCE_DIR}/docs/book")
add_dependencies(apps demo_gpt)
add_test(NAME Lesson.demo_gpt COMMAND demo_gpt --steps 150 --context 8 --width 16 --blocks 1)
set_tests_properties(Lesson.demo_gpt PROPERTIES PASS_REGULAR_EXPRESSION "and [23]\\.[0-9]+ on text held out")

# Nothing else needs zlib, so a machine without it still builds the rest.
find_package(ZLIB)
if(ZLIB_FOUND)
  tapewalk_program(demo_cnn SOURCES cnn.cpp USES nn)
  target_link_libraries(demo_cnn PRIVATE CLI11::CLI11 ZLIB::ZLIB)
  add_dependencies(apps demo_cnn)
  add_test(NAME Lesson.demo_cnn_without_data COMMAND demo_cnn --data no-such-folder)
  set_tests_properties(Lesson.demo_cnn_without_data PROPERTIES
    PASS_REGULAR_EXPRESSION "apt-get install dataset-fashion-mnist")
endif()
