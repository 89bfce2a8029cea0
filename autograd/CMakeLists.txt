add_subdirectory(kernels)
tapewalk_library(autograd USES kernels SOURCES
  broadcast.cpp check.cpp formula.cpp fused.cpp gradients.cpp inspect.cpp layout.cpp parameter.cpp
  row_flow.cpp shape.cpp tape.cpp tensor.cpp version.cpp
  speed/arena.cpp speed/in_place.cpp speed/loops.cpp speed/trace.cpp
  ops/arithmetic.cpp ops/functions.cpp ops/selection.cpp
  ops/indexing.cpp ops/matmul.cpp ops/product.cpp ops/reductions.cpp ops/shapes.cpp ops/slices.cpp
  ops/statistics.cpp)
tapewalk_cold_files(autograd -Og "check|inspect")
