file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(vc_test_support STATIC ${sources})
target_include_directories(vc_test_support PUBLIC .)
target_link_libraries(vc_test_support PUBLIC vulkan_columnar vc_options GTest::gtest)
target_precompile_headers(vc_test_support PRIVATE ${VC_PRECOMPILED_HEADERS} <random> <gtest/gtest.h>)
file(GLOB references support/reference_*.cpp)
vc_optimise_in_debug(${references} support/library.cpp)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(vc_tests ${sources})
target_link_libraries(vc_tests PRIVATE vc_test_support GTest::gtest_main)
target_precompile_headers(vc_tests PRIVATE ${VC_PRECOMPILED_HEADERS} <random> <gtest/gtest.h>)

# A message during teardown fails no call, so the output is searched too.
set(properties FAIL_REGULAR_EXPRESSION "Vulkan validation" TIMEOUT 900)
# Drivers stay loaded, so that the leak checker can name them and see what they still hold.
set(leak_checking
  ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks_of_others.txt
  ENVIRONMENT_MODIFICATION VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING=set:1)

include(GoogleTest)
gtest_discover_tests(vc_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
  PROPERTIES ${properties} ${leak_checking})

add_test(NAME example.c COMMAND first_query)
set_tests_properties(example.c PROPERTIES ${properties} ${leak_checking})

# The layer then checks each address that a kernel uses. It warns of the features that it turns on.
add_test(NAME gpu_assisted_validation COMMAND vc_tests --gtest_filter=Random.Queries/stock)
set_tests_properties(gpu_assisted_validation PROPERTIES ${properties} ${leak_checking})
set_property(TEST gpu_assisted_validation APPEND PROPERTY ENVIRONMENT VC_TEST_SEEDS=2 VC_TUNING=thread_rows=2
  VK_LAYER_GPUAV_ENABLE=1 VK_LAYER_MESSAGE_ID_FILTER=WARNING-Setting-Limit-Adjusted,VALIDATION-SETTINGS)

if(LINUX)
  add_subdirectory(faults)
endif()
if(VC_HAS_CLANG_RUNTIME AND NOT VC_SANITIZERS STREQUAL thread)
  add_subdirectory(fuzz)
endif()

if(LINUX)
  # An empty library of the loader's name hides the real one.
  file(CONFIGURE OUTPUT no_loader.c CONTENT "")
  add_library(no_loader SHARED ${CMAKE_CURRENT_BINARY_DIR}/no_loader.c)
  set_target_properties(no_loader PROPERTIES OUTPUT_NAME vulkan SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY no_loader)
  add_test(NAME example.c.on_the_cpu_without_a_loader COMMAND first_query)
  set_tests_properties(example.c.on_the_cpu_without_a_loader PROPERTIES
    ENVIRONMENT "VC_DEVICE=auto;LD_PRELOAD=$<TARGET_FILE:no_loader>;ASAN_OPTIONS=verify_asan_link_order=0")
endif()

if(VC_BUILD_PYTHON)
  set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python VC_LIBRARY=$<TARGET_FILE:vulkan_columnar>)
  if(CMAKE_BUILD_TYPE STREQUAL Debug AND LINUX)
    # A sanitizer must be the interpreter's first library, and needs the C++ runtime to see throws.
    set(kind asan)
    if(VC_SANITIZERS STREQUAL thread)
      set(kind tsan)
      # With the peers loaded, the deadlock detector runs out of room, and Polars leaves threads.
      set(relaxed ENVIRONMENT_MODIFICATION
        "TSAN_OPTIONS=string_append: detect_deadlocks=0 report_thread_leaks=0")
    endif()
    set(sanitizer lib${kind}.so)
    if(VC_HAS_CLANG_RUNTIME)
      set(sanitizer libclang_rt.${kind}-${CMAKE_SYSTEM_PROCESSOR}.so)
    endif()
    foreach(library ${sanitizer} libstdc++.so)
      execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
        OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
      string(APPEND preload "${path}:")
    endforeach()
    list(APPEND environment LD_PRELOAD=${preload} ASAN_OPTIONS=detect_leaks=0)
  endif()
  file(GLOB modules CONFIGURE_DEPENDS python/test_*.py)
  foreach(module IN LISTS modules)
    cmake_path(GET module STEM name)
    set(pytest Python::Interpreter -m pytest -q -s -rs ${module})
    set(tests "")
    if(NOT name MATCHES "spark|install|little_memory")
      add_test(NAME python.${name}.cpu COMMAND ${pytest} -k cpu)
      list(APPEND tests python.${name}.cpu)
    endif()
    if(NOT name STREQUAL test_vector)
      add_test(NAME python.${name}.vulkan COMMAND ${pytest} -k "not cpu")
      list(APPEND tests python.${name}.vulkan)
    endif()
    set_tests_properties(${tests} PROPERTIES ${properties} ${relaxed} ENVIRONMENT "${environment}")
  endforeach()
endif()
