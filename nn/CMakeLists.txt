set(layers_with_loops
  gru.cpp lstm.cpp pooling.cpp ops/attention.cpp ops/convolution.cpp ops/recurrence.cpp
  ops/standardize.cpp)
tapewalk_library(nn USES autograd SOURCES
  adam.cpp categorical.cpp check.cpp conv2d.cpp dropout.cpp gaussian.cpp gpt.cpp init.cpp linear.cpp
  losses.cpp module.cpp normalization.cpp optimizer.cpp recurrent.cpp rmsprop.cpp safetensors.cpp
  sequential.cpp sgd.cpp shards.cpp weights.cpp ${layers_with_loops})
target_link_libraries(tapewalk_nn PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# Two files to compile in place of one, for two cores.
set_target_properties(tapewalk_nn PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(all_sources tapewalk_nn SOURCES)
set_source_files_properties(${all_sources} PROPERTIES UNITY_GROUP core)
set_source_files_properties(${layers_with_loops} PROPERTIES UNITY_GROUP layers)
