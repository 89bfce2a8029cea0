# Each lesson checks its own result, so running it is its test.
file(GLOB sources CONFIGURE_DEPENDS [0-9]*.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  tapewalk_program(lesson_${name} SOURCES ${source} USES report)
  add_dependencies(apps lesson_${name})
  add_test(NAME Lesson.${name} COMMAND lesson_${name})
endforeach()
