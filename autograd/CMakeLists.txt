add_subdirectory(kernels)
set(elementwise_ops ops/arithmetic.cpp ops/functions.cpp ops/selection.cpp)
tapewalk_library(autograd USES kernels SOURCES
  arena.cpp backward.cpp broadcast.cpp check.cpp epoch.cpp fused.cpp gradients.cpp inspect.cpp
  parameter.cpp recycler.cpp shape.cpp tape.cpp tensor.cpp trace.cpp ${elementwise_ops}
  ops/indexing.cpp ops/matmul.cpp ops/reductions.cpp ops/shapes.cpp ops/slices.cpp
  ops/statistics.cpp)

# These compile each loop several times over, and so are worth a core of their own.
set_source_files_properties(${elementwise_ops} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
