#pragma once

// What earlier releases stored, brought up to today's form as it is read. No other code knows that
// a file can be old.

#include "apps/run/summary.hpp"
#include "nn/safetensors.hpp"
#include "rl/training/plan.hpp"

namespace tapewalk {

// Stored settings as they are spelled today, with those that have been added since. Those of a run
// of `reason`, or with parts that only another program has, stay as they are.
Choices upgraded_settings(const Choices& stored, const Parts& parts = {});

// Up to 0.2 a run saw a Python environment's images as they came, and it goes on so. Returns
// whether that changed the settings.
bool upgrade_images(Choices& stored, const EnvironmentSpec& environment);

// `new_run` is the checkpoint of the same run before its first step.
void upgrade_checkpoint(TensorFile& checkpoint, const TensorFile& new_run, const Path& folder);
void upgrade_summary(Summary& summary, const std::string& env);

Choices read_origin(const Path& folder);

// Whether it has a comparison's runs, with or without their compare.json.
bool holds_a_sweep(const Path& folder);

}  // namespace tapewalk
