tapewalk_program(benchmarks SOURCES formulas.cpp ops.cpp runs.cpp training_step.cpp USES tapewalk)
target_link_libraries(benchmarks PRIVATE benchmark::benchmark_main)
tapewalk_program(trials SOURCES trials.cpp USES rl)

tapewalk_program(layer_step SOURCES layers.cpp USES nn)
add_dependencies(benchmarks layer_step)
