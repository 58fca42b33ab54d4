# Writes OUTPUT, a C++ source that holds every file under SHADER_DIR.
file(GLOB_RECURSE paths RELATIVE ${SHADER_DIR} ${SHADER_DIR}/*.glsl ${SHADER_DIR}/*.comp)
set(entries "")
foreach(path IN LISTS paths)
  file(READ ${SHADER_DIR}/${path} text)
  string(APPEND entries "    {\"${path}\", R\"glsl(${text})glsl\"},\n")
endforeach()
string(SHA1 digest "${entries}")
file(WRITE ${OUTPUT} "#include \"vulkan/shader_files.h\"

namespace vc::vulkan {

constexpr ShaderFile kFiles[] = {
${entries}};

std::span<const ShaderFile> shader_files() { return kFiles; }
std::string_view shader_files_digest() { return \"${digest}\"; }

}
")
