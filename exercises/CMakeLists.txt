tapewalk_library(exercises SOURCES checks.cpp value_checks.cpp USES lessons)

# So that an answer compiles in a moment.
tapewalk_precompile(exercise_headers checks.hpp)
target_link_libraries(exercise_headers PRIVATE tapewalk::exercises)
target_compile_options(exercise_headers PRIVATE -O0)

# Not part of the whole build, so that an answer that does not compile yet stops nothing else.
add_custom_target(all_exercises)
file(GLOB sources CONFIGURE_DEPENDS [0-9]*.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  tapewalk_program(exercise_${name} SOURCES ${source} USES exercises)
  set_target_properties(exercise_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  target_compile_options(exercise_${name} PRIVATE -O0 -Wno-unused-parameter -Wno-error)
  tapewalk_use_precompiled(exercise_${name} exercise_headers)
  add_dependencies(all_exercises exercise_${name})
endforeach()

add_subdirectory(projects)
