#include "vulkan/glsl_compiler.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <array>

#include "core/error.h"
#include "vulkan/shader_files.h"

namespace vc::vulkan {
namespace {

class EmbeddedIncluder final : public glslang::TShader::Includer {
 public:
  IncludeResult* includeLocal(const char* path, const char* /*from*/, size_t /*depth*/) override {
    for (const ShaderFile& file : shader_files()) {
      if (file.path == path) {
        return new IncludeResult(path, file.text.data(), file.text.size(), nullptr);
      }
    }
    return nullptr;
  }
  void releaseInclude(IncludeResult* result) override { delete result; }
};

// Numbers from the SPIR-V specification.
constexpr std::size_t kHeaderWords = 5;
constexpr std::uint32_t kOpExecutionMode = 16;
constexpr std::uint32_t kOpCapability = 17;

struct FloatModeCodes {
  bool FloatModes::* supported;
  std::uint32_t mode;
  std::uint32_t capability;
};

constexpr std::array<FloatModeCodes, 3> kFloatModes = {{
    {&FloatModes::preserve_denormals, 4459, 4464},
    {&FloatModes::preserve_special_values, 4461, 4466},
    {&FloatModes::round_to_even, 4462, 4467},
}};

// GLSL can name an execution mode only once, and each is needed for two widths.
void add_float_modes(std::vector<std::uint32_t>& words, const FloatModes& modes, unsigned width) {
  for (const FloatModeCodes& codes : kFloatModes) {
    if (!(modes.*codes.supported)) {
      continue;
    }
    // An instruction's first word holds its length above its opcode.
    auto first_mode = words.begin() + kHeaderWords;
    while ((*first_mode & 0xFFFF) != kOpExecutionMode) {
      first_mode += *first_mode >> 16;
    }
    const std::uint32_t entry_point = first_mode[1];
    words.insert(first_mode, {(4 << 16) | kOpExecutionMode, entry_point, codes.mode, width});
    words.insert(words.begin() + kHeaderWords, {(2 << 16) | kOpCapability, codes.capability});
  }
}

}  // namespace

std::vector<std::uint32_t> compile_glsl(const std::string& source, const PhysicalDevice& device) {
  [[maybe_unused]] static const bool initialised = glslang::InitializeProcess();
  glslang::TShader shader(EShLangCompute);
  const char* text = source.c_str();
  shader.setStrings(&text, 1);
  shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  // From SPIR-V 1.6 on, a driver may run a kernel at any of its subgroup sizes.
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);

  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  EmbeddedIncluder includer;
  glslang::TProgram program;
  program.addShader(&shader);
  if (!shader.parse(GetDefaultResources(), 460, false, rules, includer) || !program.link(rules)) {
    fail(ErrorKind::Internal, "a kernel does not compile:\n{}{}\n{}", shader.getInfoLog(),
         program.getInfoLog(), source);
  }
  std::vector<std::uint32_t> words;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), words);
  add_float_modes(words, device.f32_modes, 32);
  if (device.features.f64) {
    add_float_modes(words, device.f64_modes, 64);
  }
  return words;
}

}  // namespace vc::vulkan
