# Each dependency is an installed package if there is one, else its makers' pinned release.
include(FetchContent)
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})

function(vc_require name repository tag)
  FetchContent_Declare(${name}
    GIT_REPOSITORY https://github.com/${repository}.git
    GIT_TAG ${tag}
    GIT_SHALLOW ON
    SYSTEM
    FIND_PACKAGE_ARGS ${ARGN} GLOBAL)
  FetchContent_MakeAvailable(${name})
endfunction()

# Options of the releases, which matter only when they are built here.
set(ENABLE_OPT OFF)
set(ENABLE_GLSLANG_BINARIES OFF)
set(GLSLANG_ENABLE_INSTALL OFF)
set(FMT_INSTALL OFF)
set(HWY_ENABLE_EXAMPLES OFF)
set(HWY_ENABLE_INSTALL OFF)
set(HWY_ENABLE_TESTS OFF)
set(INSTALL_GTEST OFF)
set(UTF8PROC_INSTALL OFF)

find_package(Threads REQUIRED)
vc_require(VulkanHeaders KhronosGroup/Vulkan-Headers v1.4.341 1.3.280)
vc_require(VulkanMemoryAllocator GPUOpen-LibrariesAndSDKs/VulkanMemoryAllocator v3.3.0)
vc_require(glslang KhronosGroup/glslang 16.6.0)
vc_require(hwy google/highway 1.4.0)
vc_require(fmt fmtlib/fmt 12.2.0)
vc_require(absl abseil/abseil-cpp 20260526.0)
vc_require(utf8proc JuliaStrings/utf8proc v2.11.3)
if(NOT TARGET utf8proc::utf8proc)
  add_library(utf8proc::utf8proc ALIAS utf8proc)
endif()
if(VC_BUILD_TESTS)
  vc_require(GTest google/googletest v1.18.0)
endif()
if(VC_BUILD_PYTHON)
  find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
  vc_require(nanobind wjakob/nanobind v2.12.0 HINTS ${Python_SITELIB}/nanobind)
endif()
