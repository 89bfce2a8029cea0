tapewalk_library(rl USES nn envs SOURCES
  a2c.cpp agent.cpp baselines.cpp batch.cpp checkpoint.cpp collector.cpp critic.cpp defaults.cpp
  evaluate.cpp fields.cpp learner.cpp normalizers.cpp policy.cpp policy_file.cpp ppo.cpp
  reinforce.cpp returns.cpp trainer.cpp)
