# Distributions ship VMA as a bare header, with no CMake package.
find_path(VulkanMemoryAllocator_INCLUDE_DIR vk_mem_alloc.h PATH_SUFFIXES vma)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(VulkanMemoryAllocator
  REQUIRED_VARS VulkanMemoryAllocator_INCLUDE_DIR)
if(VulkanMemoryAllocator_FOUND)
  add_library(GPUOpen::VulkanMemoryAllocator INTERFACE IMPORTED GLOBAL)
  target_include_directories(GPUOpen::VulkanMemoryAllocator
    INTERFACE ${VulkanMemoryAllocator_INCLUDE_DIR})
endif()
