tapewalk_library(lab USES rl SOURCES
  estimators.cpp exact.cpp experiments.cpp homework.cpp
  mistakes.cpp statistics.cpp study.cpp textbook.cpp token_estimators.cpp)
tapewalk_cold_files(lab -O1 ".*")
