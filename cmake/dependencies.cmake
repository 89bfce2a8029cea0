include(FetchContent)

# Uses the installed package if there is one, and otherwise builds the pinned release.
macro(tapewalk_dependency package oldest repository tag)
  find_package(${package} QUIET CONFIG)
  if(NOT ${package}_FOUND OR ${package}_VERSION VERSION_LESS ${oldest})
    message(STATUS "${package} ${oldest} or later is not installed: fetching ${tag}")
    FetchContent_Declare(${package} GIT_REPOSITORY https://github.com/${repository}.git
                                    GIT_TAG ${tag} GIT_SHALLOW ON)
    FetchContent_MakeAvailable(${package})
  endif()
endmacro()

tapewalk_dependency(fmt 9.1 fmtlib/fmt 10.2.1)
tapewalk_dependency(hwy 1.0.3 google/highway 1.2.0)
tapewalk_dependency(TBB 2021.5 uxlfoundation/oneTBB v2021.13.0)
tapewalk_dependency(nlohmann_json 3.10 nlohmann/json v3.11.3)
tapewalk_dependency(CLI11 2.1 CLIUtils/CLI11 v2.4.2)
if(TAPEWALK_DEVELOP)
  tapewalk_dependency(GTest 1.11 google/googletest v1.14.0)
  tapewalk_dependency(benchmark 1.6 google/benchmark v1.8.3)
endif()
