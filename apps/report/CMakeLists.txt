tapewalk_library(report USES rl SOURCES
  canvas.cpp chart.cpp drawings.cpp page.cpp replay.cpp svg.cpp table.cpp)
tapewalk_cold(tapewalk_report)

# The styles and scripts are compiled in, so that a report is one file that needs no other.
set(assets "#pragma once\n")
foreach(file colours.css chart.css page.css chart.js page.js replay.js live.js)
  file(READ ${file} text)
  string(MAKE_C_IDENTIFIER ${file} name)
  string(APPEND assets "inline constexpr const char* ${name} = R\"asset(${text})asset\";\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
file(CONFIGURE OUTPUT assets.inc @ONLY CONTENT "@assets@")
target_include_directories(tapewalk_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
