file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)

add_custom_command(
  OUTPUT shader_files.cpp
  COMMAND ${CMAKE_COMMAND} -DSHADER_DIR=${PROJECT_SOURCE_DIR}/shaders -DOUTPUT=shader_files.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_shaders.cmake
  DEPENDS ${shaders} ${PROJECT_SOURCE_DIR}/cmake/embed_shaders.cmake)

add_library(vulkan_columnar SHARED ${sources} shader_files.cpp)
add_library(vulkan_columnar::vulkan_columnar ALIAS vulkan_columnar)
target_include_directories(vulkan_columnar
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE .)
target_compile_definitions(vulkan_columnar PRIVATE
  VC_BUILDING
  VC_VERSION="${PROJECT_VERSION}"
  VC_VALIDATION=$<CONFIG:Debug>
  # The portable kernels are always built, so that they are tested. The targets left out would add
  # little but compile time; the last ones have vectors whose size the compiler does not know.
  HWY_COMPILE_ALL_ATTAINABLE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_NEON_BF16|HWY_ALL_SVE|HWY_RVV)"
  NOMINMAX
  VK_NO_PROTOTYPES
  VMA_STATIC_VULKAN_FUNCTIONS=0
  VMA_DYNAMIC_VULKAN_FUNCTIONS=1)
target_link_libraries(vulkan_columnar PRIVATE
  vc_options
  absl::time
  fmt::fmt
  glslang::glslang
  glslang::glslang-default-resource-limits
  GPUOpen::VulkanMemoryAllocator
  $<IF:$<TARGET_EXISTS:hwy::hwy>,hwy::hwy,hwy>
  $<IF:$<TARGET_EXISTS:hwy::hwy_contrib>,hwy::hwy_contrib,hwy_contrib>
  Threads::Threads
  utf8proc::utf8proc
  Vulkan::Headers
  ${CMAKE_DL_LIBS})
target_precompile_headers(vulkan_columnar PRIVATE ${VC_PRECOMPILED_HEADERS} <fmt/ranges.h>)
# glslang is built without RTTI, so code that derives from its classes must be too.
set_source_files_properties(vulkan/glsl_compiler.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS $<IF:$<CXX_COMPILER_ID:MSVC>,/GR-,-fno-rtti>)
# On recent Xeons a 64-bit multiplication waits for the register that it overwrites, which makes it
# three times slower. Compilers avoid that only when they tune for them.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set_source_files_properties(cpu/kernels/arithmetic.cpp cpu/kernels/division.cpp PROPERTIES
    COMPILE_OPTIONS -mtune=sapphirerapids)
endif()
file(GLOB kernels cpu/kernels/*.cpp ops/pattern/*.cpp)
vc_optimise_in_debug(${kernels} core/decimal_floats.cpp core/min_max.cpp cpu/group.cpp cpu/index.cpp cpu/matcher.cpp cpu/movement.cpp cpu/tile_runner.cpp)
# UBSan would double the time that these take to compile, and intrinsics give it little to check.
if(NOT MSVC)
  file(GLOB vectorised cpu/kernels/*.cpp core/decimal_floats.cpp core/min_max.cpp)
  set_property(SOURCE ${vectorised} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=undefined,float-cast-overflow)
endif()
# The fuzzers follow what the code that reads users' input does with it.
if(VC_HAS_CLANG_RUNTIME)
  file(GLOB_RECURSE readers capi/*.cpp core/*.cpp ops/*.cpp plan/*.cpp)
  set_property(SOURCE ${readers} APPEND PROPERTY
    COMPILE_OPTIONS -fsanitize-coverage=inline-8bit-counters,pc-table)
endif()
# Only the C ABI is exported, whatever the standard library's templates ask for.
if(LINUX)
  target_link_options(vulkan_columnar PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/capi/exports.map)
endif()

set_target_properties(vulkan_columnar PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
if(NOT SKBUILD)
  install(TARGETS vulkan_columnar EXPORT vulkan_columnar)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
  install(EXPORT vulkan_columnar
    NAMESPACE vulkan_columnar::
    FILE vulkan_columnar-config.cmake
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/vulkan_columnar)
  # Relative, so that the file is right under any `cmake --install --prefix`.
  file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/vulkan_columnar.pc.in vulkan_columnar.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/vulkan_columnar.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
