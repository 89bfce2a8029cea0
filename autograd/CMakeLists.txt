add_subdirectory(kernels)
tapewalk_library(autograd USES kernels SOURCES
  arena.cpp backward.cpp check.cpp epoch.cpp inspect.cpp shape.cpp tape.cpp tensor.cpp
  ops/arithmetic.cpp ops/functions.cpp ops/indexing.cpp ops/matmul.cpp ops/reductions.cpp
  ops/selection.cpp ops/shapes.cpp ops/slopes.cpp)
