tapewalk_library(kernels SOURCES blocks.cpp copy.cpp loops.cpp matmul.cpp reduce.cpp strided.cpp
  USES base)
if(TARGET hwy::hwy)
  target_link_libraries(tapewalk_kernels PRIVATE hwy::hwy)
else()
  target_link_libraries(tapewalk_kernels PRIVATE hwy)
endif()

# The kernels keep vectors in arrays, which SVE and RVV forbid; those machines use another target.
# SSSE3 and the refinements of AVX-512 (the bits below HWY_AVX3) would only add build time.
target_compile_definitions(tapewalk_kernels PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3|(HWY_AVX3-1))")

tapewalk_unshared(tapewalk_kernels -O3)  # Unrolls the loops over a tile, which then stays in registers.
target_compile_options(tapewalk_kernels INTERFACE ${TAPEWALK_LOOP_FLAGS})

# A portable build has each kernel and loop three or four times, and chooses as it starts. A native
# one has only those that this processor would choose, so it gives the same numbers as fast.
if(TAPEWALK_NATIVE AND NOT CMAKE_CROSSCOMPILING)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -march=native -dM -E -x c++ /dev/null
                  OUTPUT_VARIABLE macros ERROR_QUIET)
  if(macros MATCHES __AVX512VL__)
    set(instructions AVX512)
    set(highway_target HWY_AVX3)
  elseif(macros MATCHES __AVX2__)
    set(instructions AVX2)
    set(highway_target HWY_AVX2)
  endif()
endif()
if(instructions)
  target_compile_definitions(tapewalk_kernels PUBLIC TAPEWALK_ONLY_${instructions}
    PRIVATE HWY_COMPILE_ONLY_STATIC HWY_BASELINE_TARGETS=${highway_target})
  set_property(GLOBAL PROPERTY TAPEWALK_IS_NATIVE ON)
else()
  set_target_properties(tapewalk_kernels PROPERTIES UNITY_BUILD OFF)  # Each file includes itself.
endif()
