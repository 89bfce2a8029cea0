tapewalk_library(language USES rl SOURCES model.cpp reasoner.cpp settings.cpp task.cpp tasks.cpp)
