#pragma once

// Policies that other libraries have saved.

#include "base/files.hpp"
#include "envs/environment.hpp"
#include "nn/safetensors.hpp"

namespace tapewalk {

// Reads a safetensors file. If it is the state dict of Stable-Baselines3's MlpPolicy or of
// CleanRL's Agent, the critic is dropped and the rest gets the names of a torch.nn.Sequential.
TensorFile read_policy_file(const Path& path);

// The image_layout in which a file of Stable-Baselines3 takes the environment's images.
std::string stable_baselines_layout(const TensorFile& file, const EnvironmentSpec& environment);

// Puts into such a file's layers what Stable-Baselines3 does outside them for this environment.
void fit_foreign_policy(TensorFile& file, const EnvironmentSpec& environment);

// For a file that is none of these: the names that it has, and how to convert it.
std::string conversion_advice(const TensorFile& file);

}  // namespace tapewalk
