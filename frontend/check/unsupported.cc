// Built-ins of other stages and of extensions that Argot lacks. A kernel may share a file with code
// that uses them, so naming one is no error: it stops the check of that expression, and what holds
// the expression becomes an error only if a kernel reaches it.

#include <algorithm>
#include <array>

#include "frontend/check/checker.h"

namespace argot::frontend {
namespace {

// A name that ends in `*` stands for all that begin so.
constexpr std::string_view kTypes[] = {
    "BFloat16",
    "BindlessDescriptorOptions",
    "ConstBufferPointer",
    "CoopMat*",
    "CoopVec*",
    "DepthTexture2DMS*",
    "DescriptorAccess",
    "DescriptorKind",
    "DiffTensorView",

    "FloatE4M3",
    "FloatE5M2",
    "GLSLShaderStorageBuffer",
    "HitObject",
    "ICoopElement",
    "IFloatingPointCoopElement",
    "IOpaqueDescriptor",
    "ITexelElement",
    "InputPatch",
    "LineStream",
    "MemoryScope",
    "OutputIndices",
    "OutputPatch",
    "OutputPrimitives",
    "OutputVertices",
    "PointStream",
    "RWTexture2DMS*",
    "RayQuery",
    "SAMPLER_FEEDBACK_*",
    "Sampler2DMS*",
    "TensorView",
    "Texture2DMS*",
    "TextureFootprint*",
    "TorchTensor",
    "TriangleStream",
    "UntypedResourceHandle",
    "UntypedSamplerHandle",
    "__DynamicResource",
    "linalg",
};

// These take no bytes, so a struct that holds one can be used for its other fields.
constexpr std::string_view kResources[] = {
    "FeedbackTexture*", "RasterizerOrdered*", "RaytracingAccelerationStructure",
    "RWSampler*",       "SubpassInput*",      "WSampler*"};

constexpr std::string_view kValues[] = {
    "AcceptHitAndEndSearch",
    "CANDIDATE_*",
    "COMMITTED_*",
    "CallShader",
    "DispatchMesh",
    "DispatchRaysDimensions",
    "DispatchRaysIndex",
    "EvaluateAttribute*",
    "GeometryIndex",
    "GetAttributeAtVertex",
    "GetClusterID",
    "GetInstanceTraversable",
    "GetLssPositionsAndRadii",
    "GetRenderTargetSample*",
    "GetSpherePositionAndRadius",
    "GetTransformList*",
    "GetTraversable*",
    "HIT_KIND_*",
    "HitKind",
    "HitTriangleVertexPosition",
    "IgnoreHit",
    "InstanceID",
    "InstanceIndex",
    "IsHelperLane",
    "IsLssHit",
    "IsSphereHit",
    "MaybeReorderThread",
    "ObjectRayDirection",
    "ObjectRayOrigin",
    "ObjectToWorld",
    "ObjectToWorld3x4",
    "ObjectToWorld4x3",
    "PrimitiveIndex",
    "Process2DQuadTessFactors*",
    "ProcessIsolineTessFactors",
    "ProcessQuadTessFactors*",
    "ProcessTriTessFactors*",
    "RAYQUERY_FLAG_*",
    "RAY_FLAG_*",
    "RayCurrentTime",
    "RayFlags",
    "RayTCurrent",
    "RayTMin",
    "ReorderThread",
    "ReportHit*",
    "ResourceDescriptorHeap",
    "SamplerDescriptorHeap",
    "SetMeshOutputCounts",
    "TraceMotionRay",
    "TraceRay",
    "WorldRayDirection",
    "WorldRayOrigin",
    "WorldToObject",
    "WorldToObject3x4",
    "WorldToObject4x3",
    "abort",
    "beginInvocationInterlock",
    "clock2x32ARB",
    "clockARB",
    "coopVec*",
    "cudaBlock*",
    "cudaThreadIdx",
    "debugBreak",
    "defaultGetDescriptorFromHandle",
    "endInvocationInterlock",
    "getDescriptorFromHandle",
    "getRealtimeClock*",
    "loadCoherent",
    "saturated_cooperation",
    "storeCoherent",
    "syncTorchCudaStream",
};

bool IsAmong(std::span<const std::string_view> patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                  : name == pattern;
  });
}

}  // namespace

// Null if `name` is none of them. A type is a struct with no members, whatever its arguments.
Node* Checker::ReferToUnsupported(Name name, SourceLoc loc) {
  if (IsAmong(kValues, name->text)) return Postpone(loc, "'" + name->text + "'");
  const bool is_resource = IsAmong(kResources, name->text);
  if (!is_resource && !IsAmong(kTypes, name->text)) return nullptr;
  Decl& type = *NewDecl(DeclKind::kStruct, {}, name);
  if (is_resource) type.attributes = arena_.Copy(std::array{Attribute{"__resource", {}}});
  Declare(type, *core_file_, *core_file_->info->scope);
  Enter(type, *core_file_->info->scope);
  type.info->builtin = Builtin::kOpaque;
  return NewType(loc, SelfType(type));
}

Node* Checker::Postpone(SourceLoc loc, std::string_view what) {
  latest_unsupported_ = NewUnsupported(loc, Void(), what);
  Node*& first = context_.owner->info->unsupported;
  if (first == nullptr) first = latest_unsupported_;
  return Invalid(loc);
}

Node* Checker::PostponeUseOf(Type type, SourceLoc loc) {
  return Postpone(loc, "'" + type->decl->name->text + "'");
}

// `node` has no type. Unless an error was reported, that comes from a declaration that was
// postponed.
void Checker::InheritUnsupported(const Node& node) {
  const Node* cause = node.decl != nullptr ? node.decl->info->unsupported : nullptr;
  if (cause == nullptr) cause = latest_unsupported_;
  if (cause != nullptr) Postpone(node.loc, cause->name->text);
}

// What stands for the checked `body` of `decl`.
Node* Checker::UnlessUnsupported(const Decl& decl, Node* body, Type type) {
  const Node* cause = decl.info->unsupported;
  return cause != nullptr ? NewUnsupported(cause->loc, type, cause->name->text) : body;
}

}  // namespace argot::frontend
