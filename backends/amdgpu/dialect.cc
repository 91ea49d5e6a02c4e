#include "backends/amdgpu/dialect.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "backends/amdgpu/ocml.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"

namespace argot::amdgpu {
namespace {

using llvm::AtomicOrdering;
using llvm::Value;
using namespace llvm::Intrinsic;  // NOLINT(google-build-using-namespace): this file is their table.

constexpr uint32_t kConstantSpace = 4;
constexpr uint32_t kCodeObjectVersion = 500;

class Amdgcn final : public simt::Dialect {
 public:
  Amdgcn(const Architecture& architecture, uint32_t wave_size)
      : architecture_(architecture),
        traits_{
            .machine = {"amdgcn-amd-amdhsa", std::string(architecture.name)},
            .wave_sizes = architecture.is_rdna ? std::vector{32U, 64U} : std::vector{64U},
            .max_group_size = kMaxGroupSize,
            .max_group_invocations = kMaxGroupInvocations,
            .max_group_bytes = 64 << 10,
            .max_invocation_bytes = (128 << 10) - 16,
            .kernel_convention = llvm::CallingConv::AMDGPU_KERNEL,
            .table_space = kConstantSpace,
            .argument_space = kConstantSpace,
            .group_scope = "workgroup",
            .device_scope = "agent",
            .maths_library = Ocml(),
        } {
    traits_.wave_size = wave_size != 0 ? wave_size : traits_.wave_sizes[0];
  }

  const simt::Traits& traits() const override { return traits_; }

  llvmgen::Machine MachineFor(uint32_t wave_size) const override {
    llvmgen::Machine machine = traits_.machine;
    machine.features = absl::StrCat("+wavefrontsize", wave_size);
    return machine;
  }

  void PrepareKernel(llvm::Function& kernel, const ir::EntryPoint& entry) const override {
    llvm::LLVMContext& context = kernel.getContext();
    llvm::SmallVector<llvm::Metadata*, 3> sizes;
    uint32_t invocations = 1;
    for (const uint32_t size : entry.group_size) {
      sizes.push_back(llvm::ConstantAsMetadata::get(
          llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), size)));
      invocations *= size;
    }
    kernel.setMetadata("reqd_work_group_size", llvm::MDNode::get(context, sizes));
    kernel.addFnAttr("amdgpu-flat-work-group-size", absl::StrCat(invocations, ",", invocations));
    kernel.addFnAttr("uniform-work-group-size", "true");
    kernel.setVisibility(llvm::GlobalValue::ProtectedVisibility);
  }

  void PassByValue(llvm::Argument& argument, llvm::Type* block) const override {
    argument.addAttr(llvm::Attribute::getWithByRefType(argument.getContext(), block));
  }

  void FinishModule(llvm::Module& module, uint32_t wave_size) const override {
    module.addModuleFlag(llvm::Module::Error, "amdhsa_code_object_version", kCodeObjectVersion);
    // The maths library reads its options from constants that it leaves undefined.
    const auto define = [&](std::string_view name, uint32_t value) {
      llvm::GlobalVariable* option = module.getNamedGlobal(name);
      if (option == nullptr) return;
      option->setInitializer(llvm::ConstantInt::get(option->getValueType(), value));
      option->setLinkage(llvm::GlobalValue::InternalLinkage);
    };
    define("__oclc_ISA_version", architecture_.isa_version);
    define("__oclc_correctly_rounded_sqrt32", 1);
    define("__oclc_finite_only_opt", 0);
    define("__oclc_unsafe_math_opt", 0);
    // So that the IR, as an output, says what it is for, and all its functions may be inlined.
    for (llvm::Function& function : module) {
      if (function.isDeclaration()) continue;
      function.addFnAttr("target-cpu", architecture_.name);
      function.addFnAttr("target-features", MachineFor(wave_size).features);
    }
  }

  Value* LocalId(Builder& b, uint32_t axis) const override {
    return b.CreateIntrinsic(
        std::array{amdgcn_workitem_id_x, amdgcn_workitem_id_y, amdgcn_workitem_id_z}[axis], {});
  }
  Value* GroupId(Builder& b, uint32_t axis) const override {
    return b.CreateIntrinsic(
        std::array{amdgcn_workgroup_id_x, amdgcn_workgroup_id_y, amdgcn_workgroup_id_z}[axis], {});
  }
  // The hidden arguments, which the driver fills in, begin with the three counts.
  Value* GroupCount(Builder& b, uint32_t axis) const override {
    Value* hidden = b.CreateIntrinsic(amdgcn_implicitarg_ptr, {});
    return b.CreateLoad(b.getInt32Ty(), b.CreateConstInBoundsGEP1_32(b.getInt32Ty(), hidden, axis));
  }
  Value* LaneIndex(Builder& b, uint32_t wave_size) const override {
    Value* all = b.getInt32(~0U);
    llvm::CallInst* lane = b.CreateIntrinsic(amdgcn_mbcnt_lo, {all, b.getInt32(0)});
    if (wave_size == 64) lane = b.CreateIntrinsic(amdgcn_mbcnt_hi, {all, lane});
    lane->addRangeRetAttr(llvm::ConstantRange(llvm::APInt(32, 0), llvm::APInt(32, wave_size)));
    return lane;
  }

  // It counts waves, and not those that have ended, so it doesn't matter which lanes arrive.
  void Barrier(Builder& b, bool orders_memory, bool /*is_whole*/) const override {
    if (orders_memory) Fence(b, AtomicOrdering::Release, traits_.group_scope);
    b.CreateIntrinsic(amdgcn_s_barrier, {});
    if (orders_memory) Fence(b, AtomicOrdering::Acquire, traits_.group_scope);
  }
  void WaveBarrier(Builder& b, Value* /*mask*/) const override {
    Fence(b, AtomicOrdering::Release, "wavefront");
    Rejoin(b);
    Fence(b, AtomicOrdering::Acquire, "wavefront");
  }
  // It is convergent, and becomes no instruction.
  void Rejoin(Builder& b) const override { b.CreateIntrinsic(amdgcn_wave_barrier, {}); }

  Value* Ballot(Builder& b, Value* /*mask*/, Value* truth, uint32_t wave_size) const override {
    return b.CreateIntrinsic(b.getIntNTy(wave_size), amdgcn_ballot, {truth});
  }
  Value* First(Builder& b, Value* /*mask*/, Value* word) const override {
    return b.CreateIntrinsic(b.getInt32Ty(), amdgcn_readfirstlane, {word});
  }
  Value* Shuffle(Builder& b, Value* /*mask*/, Value* word, Value* lane) const override {
    const bool is_known = llvm::isa<llvm::Constant>(lane);
    return b.CreateIntrinsic(b.getInt32Ty(), is_known ? amdgcn_readlane : amdgcn_wave_shuffle,
                             {word, lane});
  }
  Value* ShiftUp(Builder& b, Value* word, Value* lane, uint32_t distance) const override {
    return Shuffle(b, nullptr, word, b.CreateBinaryIntrinsic(usub_sat, lane, b.getInt32(distance)));
  }
  Value* Exchange(Builder& b, Value* word, Value* lane, uint32_t bit) const override {
    return Shuffle(b, nullptr, word, b.CreateXor(lane, bit));
  }

  // Buffers are in the device's own memory, where the native atomics work.
  void AnnotateAtomic(llvm::AtomicRMWInst& atomic) const override {
    llvm::MDNode* flag = llvm::MDNode::get(atomic.getContext(), {});
    atomic.setMetadata("amdgpu.no.fine.grained.memory", flag);
    atomic.setMetadata("amdgpu.no.remote.memory", flag);
    if (atomic.getOperation() == llvm::AtomicRMWInst::FAdd)
      atomic.setMetadata("amdgpu.ignore.denormal.mode", flag);
  }

  std::string MathsFunction(std::string_view name, ir::TypeKind kind,
                            bool may_approximate) const override {
    constexpr auto kHaveNativeForm =
        std::to_array<std::string_view>({"exp", "exp2", "log", "log2", "rsqrt", "sin", "cos"});
    const bool is_native = may_approximate && kind == ir::TypeKind::kF32 &&
                           std::ranges::count(kHaveNativeForm, name) != 0;
    return absl::StrCat(is_native ? "__ocml_native_" : "__ocml_", name, "_", ir::Name(kind));
  }

 private:
  static void Fence(Builder& b, AtomicOrdering ordering, std::string_view scope) {
    b.CreateFence(ordering, b.getContext().getOrInsertSyncScopeID(scope));
  }

  Architecture architecture_;
  simt::Traits traits_;
};

}  // namespace

std::unique_ptr<simt::Dialect> MakeDialect(const Architecture& architecture, uint32_t wave_size) {
  return std::make_unique<Amdgcn>(architecture, wave_size);
}

}  // namespace argot::amdgpu
