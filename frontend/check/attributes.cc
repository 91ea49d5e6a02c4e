// Which attributes exist, and the arguments of those that shape a kernel.

#include <algorithm>

#include "absl/strings/match.h"
#include "frontend/check/checker.h"

namespace argot::frontend {
namespace {

constexpr std::string_view kKnown[] = {
    "AutoPyBindCUDA",
    "BackwardDerivative",
    "BackwardDerivativeOf",
    "BackwardDifferentiable",
    "CudaDeviceExport",
    "CudaHost",
    "CudaKernel",
    "DerivativeGroupLinear",
    "DerivativeGroupQuad",
    "DerivativeMember",
    "Differentiable",
    "Flags",
    "ForceInline",
    "ForwardDerivative",
    "ForwardDerivativeOf",
    "ForwardDifferentiable",
    "MaximallyReconverges",
    "MaybeDifferentiable",
    "NoDiffThis",
    "NonUniformReturn",
    "QuadDerivatives",
    "RequireFullQuads",
    "Specialize",
    "TorchEntryPoint",
    "PyExport",
    "gl_binding",
    "noRefInline",
    "shader_record",
    "NoDiscard",
    "OverloadRank",
    "PreferCheckpoint",
    "PreferRecompute",
    "PrimalSubstitute",
    "PrimalSubstituteOf",
    "RootSignature",
    "SpecializationConstant",
    "TreatAsDifferentiable",
    "UnscopedEnum",
    "WaveSize",
    "allow",
    "anyValueSize",
    "constref",
    "deprecated",
    "domain",
    "earlydepthstencil",
    "format",
    "instance",
    "maxtessfactor",
    "maxvertexcount",
    "mutating",
    "noinline",
    "nonmutating",
    "numthreads",
    "open",
    "outputcontrolpoints",
    "outputtopology",
    "packoffset",
    "partitioning",
    "patchconstantfunc",
    "push_constant",
    "raypayload",
    "read",
    "write",
    "register",
    "require",
    "sealed",
    "shader",
};

bool IsKnown(std::string_view name) {
  return name.starts_with("vk_") || name.starts_with("__") || name.starts_with("layout_") ||
         std::ranges::any_of(
             kKnown, [&](std::string_view known) { return absl::EqualsIgnoreCase(known, name); });
}

}  // namespace

void Checker::ValidateAttributes(Decl& decl) {
  if (decl.Has(kRowMajor | kColumnMajor) && decl.Is(DeclKind::kVariable) &&
      TypeOf(decl)->Is(Builtin::kArray)) {
    diagnostics_.Warning(decl.loc,
                         "a matrix order before an array is ignored, as by slangc; put it in a "
                         "typedef of the matrix");
  }
  for (const Attribute& attribute : decl.attributes) {
    if (!IsKnown(attribute.name) &&
        Lookup(names_.Intern(std::string(attribute.name) + "Attribute")).empty()) {
      diagnostics_.Warning(attribute.loc, "unknown attribute '$0' is ignored", attribute.name);
    }
    if (IsAboutDerivatives(attribute)) ReadDerivativeAttributes();
    if (!absl::EqualsIgnoreCase(attribute.name, "numthreads")) continue;
    if (attribute.arguments.empty() || attribute.arguments.size() > 3)
      diagnostics_.Error(attribute.loc, "'numthreads' takes one to three sizes");
    for (Expr* argument : attribute.arguments) {
      const Term* size = AttributeConstant(decl, *argument);
      if (size->Is(TermKind::kConstant) && size->value < 1)
        diagnostics_.Error(argument->loc, "a group's size must be at least 1, not $0", size->value);
    }
  }
}

}  // namespace argot::frontend
