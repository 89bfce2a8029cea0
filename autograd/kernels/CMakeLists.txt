tapewalk_library(kernels SOURCES blocks.cpp copy.cpp matmul.cpp reduce.cpp sparse_matmul.cpp
  USES base)
set_target_properties(tapewalk_kernels PROPERTIES UNITY_BUILD OFF)  # Each file includes itself.
if(TARGET hwy::hwy)
  target_link_libraries(tapewalk_kernels PRIVATE hwy::hwy)
else()
  target_link_libraries(tapewalk_kernels PRIVATE hwy)
endif()

# The kernels keep vectors in arrays, which SVE and RVV forbid; those machines use another target.
# SSSE3 and the refinements of AVX-512 (the bits below HWY_AVX3) would only add build time.
target_compile_definitions(tapewalk_kernels PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3|(HWY_AVX3-1))")

# What the compiler needs to vectorize the loops of loops.hpp, ours and a user's. None of it changes
# a result: sqrt need not set errno, and both sides of a ?: may be computed.
target_compile_options(tapewalk_kernels PUBLIC
  $<$<COMPILE_LANGUAGE:CXX>:-ftree-vectorize -fno-math-errno -fno-trapping-math>
  $<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:-Wno-pass-failed>)
