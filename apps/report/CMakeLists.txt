tapewalk_library(report USES lab SOURCES
  canvas.cpp chart_html.cpp chart_svg.cpp drawings.cpp lander_drawing.cpp
  page.cpp plot.cpp replay.cpp replay_html.cpp
  table.cpp)
tapewalk_cold(tapewalk_report)

# The page's style and scripts are compiled in, so that a report is one file that needs no other.
set(assets "")
foreach(file page.css page.js chart.js replay.js)
  file(READ ${file} text)
  string(MAKE_C_IDENTIFIER ${file} name)
  string(APPEND assets "constexpr const char* ${name} = R\"asset(${text})asset\";\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
file(CONFIGURE OUTPUT page_assets.inc @ONLY CONTENT "@assets@")
target_include_directories(tapewalk_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
