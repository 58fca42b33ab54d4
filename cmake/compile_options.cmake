# Options for this project's own targets. Debug builds check themselves.
add_library(vc_options INTERFACE)
if(NOT MSVC)
  set(VC_SANITIZERS address,undefined,float-cast-overflow CACHE STRING "Those of debug builds")
  # What the checks left out would find crashes anyway, and they take a quarter of the build.
  set(sanitizers -fsanitize=${VC_SANITIZERS} -fno-sanitize=null,vptr,object-size
      -fno-sanitize-recover=all)
  # Contraction would make the float probe's and the tests' expected values differ by processor.
  target_compile_options(vc_options INTERFACE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers;-ffp-contract=off>"
    "$<$<AND:$<CONFIG:Debug>,$<COMPILE_LANGUAGE:C,CXX>>:${sanitizers}>")
  target_link_options(vc_options INTERFACE "$<$<CONFIG:Debug>:${sanitizers}>")
endif()
if(CMAKE_BUILD_TYPE STREQUAL Debug AND CMAKE_CXX_COMPILER_ID STREQUAL Clang AND LINUX)
  # Python loads the sanitizers' runtime before the library, so that must be a shared one.
  set(VC_HAS_CLANG_RUNTIME ON)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} --print-runtime-dir
    OUTPUT_VARIABLE VC_CLANG_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_link_options(vc_options INTERFACE -shared-libsan LINKER:-rpath,${VC_CLANG_RUNTIME})
endif()
target_compile_definitions(vc_options INTERFACE "$<$<CONFIG:Debug>:_GLIBCXX_ASSERTIONS>")

# They are half of what Clang and clang-tidy spend on a file.
set(VC_PRECOMPILED_HEADERS
  <algorithm> <array> <filesystem> <functional> <map> <memory> <mutex> <optional> <set> <span>
  <string> <variant> <vector>)

# For hot code that unoptimised debug builds would run a hundred times slower. The checks left out
# would keep every temporary in memory; reads and writes are still checked.
function(vc_optimise_in_debug)
  set(options -O1 -g1 -fno-sanitize-address-use-after-scope
      "-fno-sanitize=alignment,pointer-overflow")
  if(NOT MSVC)
    set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS "$<$<CONFIG:Debug>:${options}>")
    set_property(SOURCE ${ARGN} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
  endif()
endfunction()
