tapewalk_library(run USES report SOURCES
  comparison.cpp config.cpp folder.cpp history.cpp logs.cpp run.cpp run_page.cpp summary.cpp)
target_link_libraries(tapewalk_run PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
