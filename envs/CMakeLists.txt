tapewalk_library(envs USES base SOURCES
  acrobot.cpp cartpole.cpp catalog.cpp check.cpp environment.cpp mountain_car.cpp pendulum.cpp
  simulation.cpp spaces.cpp tabular.cpp)
