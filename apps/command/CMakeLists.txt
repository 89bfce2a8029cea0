if(TAPEWALK_BOX2D)
  set(landers box2d)
endif()
tapewalk_library(command USES run gymnasium ${landers} SOURCES
  command_line.cpp compare.cpp environments.cpp estimators.cpp
  grid.cpp play.cpp inspect.cpp program.cpp token_survey.cpp
  reproduce.cpp sweep.cpp terminal.cpp train.cpp)
target_link_libraries(tapewalk_command PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)
target_compile_definitions(tapewalk_command PRIVATE TAPEWALK_VERSION="${PROJECT_VERSION}")
tapewalk_cold(tapewalk_command)
