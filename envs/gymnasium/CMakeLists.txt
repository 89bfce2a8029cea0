tapewalk_library(gymnasium USES envs SOURCES gymnasium.cpp worker.cpp)
tapewalk_cold(tapewalk_gymnasium)

# The worker's script is compiled in, so that the program needs no other file.
file(READ worker.py worker_script)
file(READ translation.py translation)
string(REPLACE "from translation import Refusal, Translation, layout_of"
  "exec(compile(r'''${translation}''', '<tapewalk translation>', 'exec'))" worker_script "${worker_script}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS worker.py translation.py)
file(CONFIGURE OUTPUT worker_script.inc @ONLY CONTENT [[
constexpr const char* worker_script = R"python(@worker_script@)python";
]])
target_include_directories(tapewalk_gymnasium PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
