tapewalk_library(report USES lab SOURCES
  canvas.cpp chart.cpp drawings.cpp page.cpp replay.cpp table.cpp)

# The page's style and script are compiled in, so that a report is one file that needs no other.
file(READ page.css page_css)
file(READ page.js page_js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css page.js)
file(CONFIGURE OUTPUT page_assets.inc @ONLY CONTENT [[
constexpr const char* page_css = R"css(@page_css@)css";
constexpr const char* page_js = R"js(@page_js@)js";
]])
target_include_directories(tapewalk_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
