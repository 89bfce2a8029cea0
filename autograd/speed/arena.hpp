#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "base/aligned.hpp"
#include "base/inline.hpp"
#include "base/real.hpp"

namespace tapewalk {

// Memory that is handed out by moving a pointer and taken back all at once. A training step needs
// what the step before needed, so after the first few the system is asked for nothing.
class Arena {
 public:
  // `limit` is the most, in bytes, that may be handed out between two resets.
  explicit Arena(std::size_t limit) : limit_(limit) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { destroy_objects(); }

  // Room for `count` objects, not initialized.
  template <class T>
  TAPEWALK_INLINE std::span<T> allocate(std::size_t count) {
    static_assert(alignof(T) <= cache_line);
    const std::size_t bytes = count * sizeof(T);
    const std::size_t alignment =
        std::is_floating_point_v<T> && bytes >= cache_line ? cache_line : alignof(T);
    std::size_t start = (used_ + alignment - 1) & ~(alignment - 1);
    if (start + bytes > size_) start = add_block(bytes);
    used_ = start + bytes;
    const std::span<T> room(reinterpret_cast<T*>(block_.get() + start), count);
    if constexpr (std::is_same_v<T, Real>) {
      if (starts_as_nan) poison(room);
    }
    return room;
  }

  // Copies that last until the next reset.
  template <class T>
  TAPEWALK_INLINE T* keep(T object) {  // NOLINT(performance-unnecessary-value-param): it is moved.
    T* const kept = new (allocate<T>(1).data()) T(std::move(object));
    if constexpr (!std::is_trivially_destructible_v<T>) {
      to_destroy_.push_back({kept, [](void* each) { static_cast<T*>(each)->~T(); }});
    }
    return kept;
  }
  template <class T>
  TAPEWALK_INLINE std::span<const T> keep_all(std::span<const T> objects) {
    const std::span<T> kept = allocate<T>(objects.size());
    for (std::size_t i = 0; i < kept.size(); ++i) new (&kept[i]) T(objects[i]);
    return kept;
  }

  void reset();

  bool starts_as_nan = false;  // So that a number which an op leaves unwritten shows.

  std::size_t bytes_held() const { return full_size_ + size_; }

 private:
  struct Free {
    void operator()(std::byte* block) const { AlignedAllocator<std::byte>().deallocate(block, 0); }
  };
  struct Destructible {
    void* object;
    void (*destroy)(void* object);
  };
  using Block = std::unique_ptr<std::byte, Free>;

  [[gnu::cold]] std::size_t add_block(std::size_t bytes);
  [[gnu::cold]] static void poison(std::span<Real> numbers);
  void destroy_objects();

  Block block_;
  std::size_t size_ = 0;
  std::size_t used_ = 0;
  std::vector<Block> full_blocks_;
  std::size_t full_size_ = 0;
  std::size_t limit_;
  std::vector<Destructible> to_destroy_;
};

}  // namespace tapewalk
