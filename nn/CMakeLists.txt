tapewalk_library(nn USES autograd SOURCES
  adam.cpp categorical.cpp check.cpp gaussian.cpp init.cpp linear.cpp losses.cpp module.cpp
  normalization.cpp optimizer.cpp safetensors.cpp sequential.cpp shards.cpp weights.cpp)
target_link_libraries(tapewalk_nn PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
