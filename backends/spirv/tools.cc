#include "backends/spirv/tools.h"

#include <memory>

#include "backends/spirv/shared_library.h"
#include "spirv-tools/libspirv.h"

// The function of this name in `library`.
#define ARGOT_FIND(library, name) (library).Find<decltype(name)>(#name)

namespace argot::spirv {
namespace {

template <typename T>
std::unique_ptr<T, void (*)(T*)> Own(T* object, void (*destroy)(T*)) {
  return {object, destroy};
}

const SharedLibrary& Tools() {
  static const SharedLibrary library("libSPIRV-Tools.so");
  return library;
}

spv_target_env Environment(const Options& options) {
  constexpr spv_target_env kEnvironments[] = {SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_2,
                                              SPV_ENV_VULKAN_1_3, SPV_ENV_VULKAN_1_4};
  return kEnvironments[options.vulkan_minor - 1];
}

auto NewContext(const Options& options) {
  return Own(ARGOT_FIND(Tools(), spvContextCreate)(Environment(options)),
             ARGOT_FIND(Tools(), spvContextDestroy));
}

void Check(spv_result_t result, spv_diagnostic diagnostic, const std::string& what) {
  const auto owned = Own(diagnostic, ARGOT_FIND(Tools(), spvDiagnosticDestroy));
  if (result == SPV_SUCCESS) return;
  throw backend::Error(ARGOT_STATUS_INTERNAL, owned ? what + ": " + owned->error : what);
}

}  // namespace

std::string ToolsVersion() { return ARGOT_FIND(Tools(), spvSoftwareVersionDetailsString)(); }

void Validate(std::span<const uint32_t> words, const Options& options) {
  const auto rules = Own(ARGOT_FIND(Tools(), spvValidatorOptionsCreate)(),
                         ARGOT_FIND(Tools(), spvValidatorOptionsDestroy));
  ARGOT_FIND(Tools(), spvValidatorOptionsSetScalarBlockLayout)(
      rules.get(), options.features.Has(Feature::kScalarLayout));
  spv_const_binary_t binary = {words.data(), words.size()};
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result = ARGOT_FIND(Tools(), spvValidateWithOptions)(
      NewContext(options).get(), rules.get(), &binary, &diagnostic);
  Check(result, diagnostic, "the generated SPIR-V is invalid");
}

std::vector<uint32_t> Optimize(std::span<const uint32_t> words, const Options& options) {
  static const SharedLibrary library("libSPIRV-Tools-opt.so");
  const auto optimizer = Own(ARGOT_FIND(library, spvOptimizerCreate)(Environment(options)),
                             ARGOT_FIND(library, spvOptimizerDestroy));
  ARGOT_FIND(library, spvOptimizerRegisterPerformancePasses)(optimizer.get());
  const auto rules = Own(ARGOT_FIND(Tools(), spvOptimizerOptionsCreate)(),
                         ARGOT_FIND(Tools(), spvOptimizerOptionsDestroy));
  ARGOT_FIND(Tools(), spvOptimizerOptionsSetRunValidator)(rules.get(), false);
  spv_binary binary = nullptr;
  const spv_result_t result = ARGOT_FIND(library, spvOptimizerRun)(
      optimizer.get(), words.data(), words.size(), &binary, rules.get());
  const auto owned = Own(binary, ARGOT_FIND(Tools(), spvBinaryDestroy));
  Check(result, nullptr, "SPIRV-Tools' optimizer failed");
  return {owned->code, owned->code + owned->wordCount};
}

std::string Disassemble(std::span<const uint32_t> words, const Options& options) {
  spv_text text = nullptr;
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result = ARGOT_FIND(Tools(), spvBinaryToText)(
      NewContext(options).get(), words.data(), words.size(),
      SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES, &text,
      &diagnostic);
  const auto owned = Own(text, ARGOT_FIND(Tools(), spvTextDestroy));
  Check(result, diagnostic, "the generated SPIR-V can't be disassembled");
  return {owned->str, owned->length};
}

}  // namespace argot::spirv
