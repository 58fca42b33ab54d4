# Options for this project's own targets. Debug builds check themselves.
add_library(vc_options INTERFACE)
if(NOT MSVC)
  set(VC_SANITIZERS address,undefined,float-cast-overflow CACHE STRING "Those of debug builds")
  set(sanitizers -fsanitize=${VC_SANITIZERS} -fno-sanitize-recover=all)
  # Contraction would make the float probe's and the tests' expected values differ by processor.
  target_compile_options(vc_options INTERFACE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers;-ffp-contract=off>"
    "$<$<AND:$<CONFIG:Debug>,$<COMPILE_LANGUAGE:C,CXX>>:${sanitizers}>")
  target_link_options(vc_options INTERFACE "$<$<CONFIG:Debug>:${sanitizers}>")
endif()
target_compile_definitions(vc_options INTERFACE "$<$<CONFIG:Debug>:_GLIBCXX_ASSERTIONS>")
