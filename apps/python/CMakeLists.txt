# The Python module. pip builds it, as pyproject.toml says.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NOMINSIZE core.cpp)
target_link_libraries(_core PRIVATE tapewalk::rl)
set_target_properties(_core PROPERTIES INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
nanobind_add_stub(tapewalk_stub MODULE _core OUTPUT _core.pyi
                  PYTHON_PATH $<TARGET_FILE_DIR:_core> DEPENDS _core)

set(in_the_wheel DESTINATION tapewalk COMPONENT python)
install(TARGETS _core LIBRARY ${in_the_wheel})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi ../../envs/gymnasium/translation.py ${in_the_wheel})

# A fetched library is linked in. One that was found on this machine may be missing on the next.
foreach(library fmt::fmt hwy::hwy)
  if(TARGET ${library})
    get_target_property(type ${library} TYPE)
    if(type STREQUAL SHARED_LIBRARY)
      install(IMPORTED_RUNTIME_ARTIFACTS ${library} LIBRARY ${in_the_wheel})
    endif()
  endif()
endforeach()
