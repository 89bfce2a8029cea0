# Every .cpp here becomes build/bin/example_NAME, so a new one needs no line in this file.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  tapewalk_program(example_${name} SOURCES ${source} USES tapewalk)
  add_dependencies(apps example_${name})
endforeach()
add_test(NAME Lesson.readme COMMAND example_readme)
set_tests_properties(Lesson.readme PROPERTIES PASS_REGULAR_EXPRESSION "slope 27, curvature 18\nmean return [45][0-9][0-9]")
