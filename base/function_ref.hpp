#pragma once

namespace tapewalk {

// A reference to a lambda of any type, for a function that calls it before returning. Unlike a
// std::function it copies and allocates nothing, and it compiles much faster.
template <class... Arguments>
class FunctionRef {
 public:
  template <class Lambda>
  FunctionRef(const Lambda& lambda)
      : lambda_(const_cast<void*>(reinterpret_cast<const void*>(&lambda))),
        call_([](void* kept, Arguments... given) {
          (*reinterpret_cast<const Lambda*>(kept))(given...);
        }) {}

  void operator()(Arguments... given) const { call_(lambda_, given...); }

 private:
  void* lambda_;
  void (*call_)(void*, Arguments...);
};

}  // namespace tapewalk
