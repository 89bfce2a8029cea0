tapewalk_program(demo_gpt SOURCES gpt.cpp USES nn)
target_link_libraries(demo_gpt PRIVATE CLI11::CLI11)
target_compile_definitions(demo_gpt PRIVATE BOOK_FOLDER="${PROJECT_SOURCE_DIR}/docs/book")
add_dependencies(apps demo_gpt)

# Nothing else needs zlib, so a machine without it still builds the rest.
find_package(ZLIB)
if(ZLIB_FOUND)
  tapewalk_program(demo_cnn SOURCES cnn.cpp fashion_mnist.cpp USES nn)
  target_link_libraries(demo_cnn PRIVATE CLI11::CLI11 ZLIB::ZLIB)
  add_dependencies(apps demo_cnn)
endif()
