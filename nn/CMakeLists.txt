tapewalk_library(nn USES autograd SOURCES
  adam.cpp categorical.cpp check.cpp check_policy.cpp noise.cpp rows.cpp conv2d.cpp dropout.cpp gaussian.cpp gpt.cpp init.cpp linear.cpp
  losses.cpp module.cpp normalization.cpp optimizer.cpp recurrent.cpp rmsprop.cpp safetensors.cpp
  sequential.cpp sequential_fused.cpp sgd.cpp shards.cpp weights.cpp
  lstm_cell.cpp memory.cpp pooling.cpp ops/attention.cpp ops/convolution.cpp ops/recurrence.cpp
  ops/standardize.cpp)
target_link_libraries(tapewalk_nn PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
tapewalk_cold_files(nn -Og "check.*|safetensors|weights")
