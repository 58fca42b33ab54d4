add_library(vc_imitation SHARED layer.cpp)
target_link_libraries(vc_imitation PUBLIC Vulkan::Headers PRIVATE vc_options)
target_compile_definitions(vc_imitation PUBLIC VK_NO_PROTOTYPES)
file(GENERATE OUTPUT layer/imitation.json INPUT layer.json)
set(layers VK_ADD_LAYER_PATH=path_list_append:${CMAKE_CURRENT_BINARY_DIR}/layer
  VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING=set:1)
set(leaks LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/../leaks_of_others.txt)

# A program of its own, because it replaces operator new, as ThreadSanitizer does.
if(NOT VC_SANITIZERS STREQUAL thread)
  add_executable(vc_fault_tests fault_test.cpp host_memory.cpp)
  target_link_libraries(vc_fault_tests PRIVATE vc_test_support vc_imitation GTest::gtest_main)
  foreach(test HostAllocations/cpu HostAllocations/vulkan HostMemoryStaysFlat/cpu
      HostMemoryStaysFlat/vulkan DeviceAllocations/vulkan Submissions/vulkan ALostDevice/vulkan
      ADevicesBudget/vulkan)
    add_test(NAME Faults.${test} COMMAND vc_fault_tests --gtest_filter=*.${test} --gtest_fail_if_no_test_selected)
    set_tests_properties(Faults.${test} PROPERTIES ${properties}
      ENVIRONMENT "VK_INSTANCE_LAYERS=VK_LAYER_VC_imitation;${leaks}" ENVIRONMENT_MODIFICATION "${layers}")
  endforeach()
endif()

# Validation lies above the imitation, and so holds the library to its limits. The width sets the
# size of lavapipe's subgroups.
set(weak "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation:VK_LAYER_VC_imitation;${leaks}")
set(bare_8 "Random.Queries/stock:Runtime.AnOutlier*/vulkan")
set(small_4 "Random.Queries/stock:RandomKeyed.Queries/auto:Runtime.AnOutlier*/vulkan")
# Recent lavapipes crash while they compile a reduction for 16 lanes.
set(small_16 "Runtime.ThreadsShare*/vulkan")
foreach(device bare_8 small_4 small_16)
  string(REGEX MATCH "(.*)_(.*)" parts ${device})
  set(kind ${CMAKE_MATCH_1})
  math(EXPR width "${CMAKE_MATCH_2} * 32")
  add_test(NAME WeakDevice.${device} COMMAND vc_tests --gtest_filter=${${device}} --gtest_fail_if_no_test_selected)
  set_tests_properties(WeakDevice.${device} PROPERTIES ${properties}
    ENVIRONMENT "${weak};VC_IMITATE=${kind};LP_NATIVE_VECTOR_WIDTH=${width};VC_TEST_SEEDS=4;VC_TUNING=thread_rows=4"
    ENVIRONMENT_MODIFICATION "${layers}")
endforeach()
