#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "base/aligned.hpp"
#include "base/inline.hpp"

namespace tapewalk {

// Memory that is handed out by moving a pointer and taken back all at once. A training step needs
// what the step before needed, so after the first few the system is asked for nothing.
class Arena {
 public:
  // `limit` is the most, in bytes, that may be handed out between two resets.
  explicit Arena(std::size_t limit) : limit_(limit) {}

  // Room for `count` objects, not initialized.
  template <class T>
  TAPEWALK_INLINE T* allocate(std::size_t count) {
    static_assert(alignof(T) <= cache_line);
    const std::size_t bytes = count * sizeof(T);
    const std::size_t alignment =
        std::is_floating_point_v<T> && bytes >= cache_line ? cache_line : alignof(T);
    std::size_t start = (used_ + alignment - 1) & ~(alignment - 1);
    if (start + bytes > size_) start = add_block(bytes);
    used_ = start + bytes;
    return reinterpret_cast<T*>(block_.get() + start);
  }

  void reset() {
    if (!full_blocks_.empty()) merge_blocks();
    used_ = 0;
  }

  std::size_t bytes_held() const { return full_size_ + size_; }

 private:
  struct Free {
    void operator()(std::byte* block) const { AlignedAllocator<std::byte>().deallocate(block, 0); }
  };
  using Block = std::unique_ptr<std::byte, Free>;

  [[gnu::cold]] std::size_t add_block(std::size_t bytes);
  [[gnu::cold]] void merge_blocks();

  Block block_;
  std::size_t size_ = 0;
  std::size_t used_ = 0;
  std::vector<Block> full_blocks_;
  std::size_t full_size_ = 0;
  std::size_t limit_;
};

}  // namespace tapewalk
