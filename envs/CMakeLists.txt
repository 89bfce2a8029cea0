tapewalk_library(envs USES base SOURCES
  acrobot.cpp bricks.cpp cartpole.cpp catalog.cpp check.cpp environment.cpp finite_mdp.cpp frames.cpp
  hidden_speeds.cpp images.cpp layout.cpp mountain_car.cpp pendulum.cpp simulation.cpp spaces.cpp
  t_maze.cpp tabular.cpp)
tapewalk_cold_files(envs -Og "catalog|check|layout")

add_subdirectory(gymnasium)
if(TAPEWALK_BOX2D)
  add_subdirectory(box2d)
endif()
