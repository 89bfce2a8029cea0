#pragma once

// For the few small functions that every op calls, where the call would cost more than the work.
#define TAPEWALK_INLINE [[gnu::always_inline]] inline
