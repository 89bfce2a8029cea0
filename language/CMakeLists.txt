tapewalk_library(language USES rl SOURCES model.cpp reasoner.cpp replies.cpp settings.cpp task.cpp tasks.cpp)
tapewalk_cold_files(language -Og ".*")  # Its time goes to the ops.
