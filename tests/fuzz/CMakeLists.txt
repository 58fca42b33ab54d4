# By its path, because -fsanitize=fuzzer would put other libraries before the shared ASan.
set(fuzzer $<LINK_LIBRARY:WHOLE_ARCHIVE,${VC_CLANG_RUNTIME}/libclang_rt.fuzzer-${CMAKE_SYSTEM_PROCESSOR}.a>)
foreach(name arrow pattern plan)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE vc_test_support ${fuzzer})
  target_link_options(fuzz_${name} PRIVATE -rdynamic)
  add_test(NAME fuzz.${name} COMMAND fuzz_${name} -seed=1 -print_funcs=0 -runs=1500 -len_control=0 -max_len=256)
  set_tests_properties(fuzz.${name} PROPERTIES ${properties})
endforeach()
