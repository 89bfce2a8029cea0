file(GLOB mathematics CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE training CONFIGURE_DEPENDS training/*.cpp)
tapewalk_library(rl USES nn envs SOURCES ${mathematics} ${training})
tapewalk_cold_files(rl -O1 "rl/training/.*")  # They take under 1% of a race.
# But this one has SAC's formula, whose loops are vectorized only at -O3.
set_source_files_properties(training/value_learners.cpp PROPERTIES UNITY_GROUP hot)

# The mathematics knows nothing of training/. Only the two doors to the Trainer span both.
file(GLOB headers *.hpp algorithms/*.hpp)
list(FILTER headers EXCLUDE REGEX "/(rl|learner)\\.hpp$")
foreach(file IN LISTS mathematics headers ITEMS ${PROJECT_SOURCE_DIR}/examples/reinforce.cpp)
  file(STRINGS ${file} includes REGEX "^#include \"(apps/|rl/(training/|rl\\.hpp|learner\\.hpp))")
  if(includes)
    message(FATAL_ERROR "${file} is mathematics, and reaches into an outer ring: ${includes}")
  endif()
endforeach()
