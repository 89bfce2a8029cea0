tapewalk_library(run USES report lab language SOURCES
  comparison.cpp comparison_data.cpp comparison_page.cpp config.cpp evaluations.cpp folder.cpp
  grouping.cpp history.cpp log.cpp log_reader.cpp
  migrations.cpp origin.cpp reasoning_run.cpp run.cpp
  resolve.cpp run_folder.cpp summary.cpp)
tapewalk_cold(tapewalk_run)
