#include <atomic>

#include "rl/rl.hpp"
#include "tests/support.hpp"

namespace {
std::atomic<int> allocations = 0;
}

// Every other form of new and delete goes through these.
void* operator new(std::size_t size, std::align_val_t alignment) {
  ++allocations;
  const auto unit = static_cast<std::size_t>(alignment);
  return std::aligned_alloc(unit, (size / unit + 1) * unit);
}
void* operator new(std::size_t size) { return operator new (size, std::align_val_t{16}); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }

namespace tapewalk {
namespace {

TEST(Allocations, NoneOnceWarm) {
  for (const char* env : {"CartPole-v1", "Pendulum-v1"}) {
    for (const Algorithm algo : {Algorithm::reinforce, Algorithm::a2c, Algorithm::ppo}) {
      Trainer trainer(find_environment(env), default_settings(env, algo));
      while (trainer.progress() < 0.5) trainer.update();
      ASSERT_GT(allocations.exchange(0), 0);
      for (int i = 0; i < 20; ++i) trainer.update();
      EXPECT_EQ(allocations, 0) << env << ' ' << algo.name;
    }
  }
}

}  // namespace
}  // namespace tapewalk
