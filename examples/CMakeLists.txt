add_executable(first_query first_query.c)
set_target_properties(first_query PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(first_query PRIVATE vulkan_columnar::vulkan_columnar vc_options)
