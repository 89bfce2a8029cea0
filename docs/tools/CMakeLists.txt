tapewalk_program(front_picture SOURCES front_picture.cpp USES lessons)
tapewalk_program(shown_output SOURCES shown_output.cpp USES base)
target_compile_options(shown_output PRIVATE -O0)  # <regex> is slow to optimize.
add_dependencies(apps front_picture shown_output)
