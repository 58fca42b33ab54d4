nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS native.cpp vector.cpp)
target_link_libraries(_native PRIVATE vulkan_columnar vc_options)

# The build tree gets a package that can be imported, with build/<preset>/python on PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/vulkan_columnar)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<1:${package}>)
set(sources ${CMAKE_CURRENT_SOURCE_DIR}/vulkan_columnar)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${sources} ${sources}/*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${sources}/${module} ${package}/${module} SYMBOLIC COPY_ON_ERROR)
endforeach()

if(SKBUILD)
  set_target_properties(_native PROPERTIES INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
  install(TARGETS _native vulkan_columnar
    LIBRARY DESTINATION vulkan_columnar
    RUNTIME DESTINATION vulkan_columnar)
endif()
