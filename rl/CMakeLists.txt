tapewalk_library(rl USES nn envs SOURCES
  algorithms/a2c.cpp algorithms/grpo.cpp algorithms/ppo.cpp algorithms/reinforce.cpp algorithms/trpo.cpp
  baselines.cpp batch.cpp collector.cpp critic.cpp defaults.cpp distributions.cpp encoder.cpp
  evaluate.cpp groups.cpp job.cpp natural_gradient.cpp normalizers.cpp parts.cpp plan.cpp policy.cpp
  returns.cpp sampling.cpp settings.cpp trainer.cpp
  storage/archive.cpp storage/checkpoint.cpp storage/foreign_policies.cpp storage/policy_file.cpp
  storage/scalings.cpp)
