#include "backends/ptx/dialect.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/llvm/optimize.h"
#include "backends/ptx/libdevice.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

namespace argot::ptx {
namespace {

using llvm::Value;
using namespace llvm::Intrinsic;  // NOLINT(google-build-using-namespace): this file is their table.

class Nvptx final : public simt::Dialect {
 public:
  explicit Nvptx(const Architecture& architecture)
      : has_redux_(architecture.capability >= 80),
        has_float_pairs_(architecture.capability >= 100),
        traits_{
            .machine = {"nvptx64-nvidia-cuda", architecture.name(),
                        absl::StrCat("+ptx", architecture.ptx_version)},
            .wave_size = 32,
            .wave_sizes = {32},
            .max_group_size = kMaxGroupSize,
            .max_group_invocations = kMaxGroupInvocations,
            .max_group_bytes = 48 << 10,
            .max_invocation_bytes = 512 << 10,
            .kernel_convention = llvm::CallingConv::PTX_Kernel,
            // Constant memory is small, and serializes lanes that read different addresses.
            .table_space = simt::kGlobalSpace,
            .argument_space = simt::kGenericSpace,
            .group_scope = "block",
            .device_scope = "device",
            .needs_member_mask = true,
            .maths_library = Libdevice(),
        } {}

  const simt::Traits& traits() const override { return traits_; }

  void PrepareKernel(llvm::Function& kernel, const ir::EntryPoint& entry) const override {
    kernel.addFnAttr("nvvm.reqntid", absl::StrJoin(entry.group_size, ","));
  }

  void PassByValue(llvm::Argument& argument, llvm::Type* block) const override {
    llvm::LLVMContext& context = argument.getContext();
    argument.addAttr(llvm::Attribute::getWithByValType(context, block));
    // Without this, taking its address would copy it for each thread.
    argument.addAttr(llvm::Attribute::get(context, "nvvm.grid_constant"));
    argument.addAttr(llvm::Attribute::ReadOnly);
  }

  void PrepareForCodegen(llvmgen::Unit& unit) const override {
    // Arithmetic on pairs of floats ties up aligned pairs of registers, with a float3's spare half.
    if (has_float_pairs_)
      llvmgen::Optimize(unit, {.pipeline = "function(scalarizer<min-bits=32>)"});
  }

  Value* LocalId(Builder& b, uint32_t axis) const override {
    return Read(b, std::array{nvvm_read_ptx_sreg_tid_x, nvvm_read_ptx_sreg_tid_y,
                              nvvm_read_ptx_sreg_tid_z}[axis]);
  }
  Value* GroupId(Builder& b, uint32_t axis) const override {
    return Read(b, std::array{nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y,
                              nvvm_read_ptx_sreg_ctaid_z}[axis]);
  }
  Value* GroupCount(Builder& b, uint32_t axis) const override {
    return Read(b, std::array{nvvm_read_ptx_sreg_nctaid_x, nvvm_read_ptx_sreg_nctaid_y,
                              nvvm_read_ptx_sreg_nctaid_z}[axis]);
  }
  Value* LaneIndex(Builder& b, uint32_t /*wave_size*/) const override {
    return Read(b, nvvm_read_ptx_sreg_laneid);
  }

  // Both kinds of barrier order all of the group's accesses.
  void Barrier(Builder& b, bool /*orders_memory*/, bool is_whole) const override {
    b.CreateIntrinsic(is_whole ? nvvm_barrier_cta_sync_aligned_all : nvvm_barrier_cta_sync_all,
                      {b.getInt32(0)});
  }
  void WaveBarrier(Builder& b, Value* mask) const override {
    b.CreateIntrinsic(nvvm_bar_warp_sync, {mask});
  }

  Value* Ballot(Builder& b, Value* mask, Value* truth, uint32_t /*wave_size*/) const override {
    return b.CreateIntrinsic(nvvm_vote_ballot_sync, {mask, truth});
  }
  Value* First(Builder& b, Value* mask, Value* word) const override {
    return Shuffle(b, mask, word, b.CreateBinaryIntrinsic(cttz, mask, b.getTrue()));
  }
  Value* Shuffle(Builder& b, Value* mask, Value* word, Value* lane) const override {
    return b.CreateIntrinsic(nvvm_shfl_sync_idx_i32, {mask, word, lane, b.getInt32(31)});
  }
  Value* ShiftUp(Builder& b, Value* word, Value* /*lane*/, uint32_t distance) const override {
    return b.CreateIntrinsic(nvvm_shfl_sync_up_i32,
                             {b.getInt32(~0U), word, b.getInt32(distance), b.getInt32(0)});
  }
  Value* Exchange(Builder& b, Value* word, Value* /*lane*/, uint32_t bit) const override {
    return b.CreateIntrinsic(nvvm_shfl_sync_bfly_i32,
                             {b.getInt32(~0U), word, b.getInt32(bit), b.getInt32(31)});
  }

  Value* Reduce(Builder& b, Value* mask, ir::Reduction reduction, bool is_signed,
                Value* word) const override {
    if (!has_redux_) return nullptr;
    const auto redux = [&](ID id) { return b.CreateIntrinsic(id, {word, mask}); };
    switch (reduction) {
      case ir::Reduction::kAdd:
        return redux(nvvm_redux_sync_add);
      case ir::Reduction::kMin:
        return redux(is_signed ? nvvm_redux_sync_min : nvvm_redux_sync_umin);
      case ir::Reduction::kMax:
        return redux(is_signed ? nvvm_redux_sync_max : nvvm_redux_sync_umax);
      case ir::Reduction::kAnd:
        return redux(nvvm_redux_sync_and);
      case ir::Reduction::kOr:
        return redux(nvvm_redux_sync_or);
      case ir::Reduction::kXor:
        return redux(nvvm_redux_sync_xor);
      default:
        return nullptr;
    }
  }

  std::string MathsFunction(std::string_view name, ir::TypeKind kind,
                            bool may_approximate) const override {
    constexpr auto kHaveFastForm =
        std::to_array<std::string_view>({"exp", "log", "log2", "pow", "sin", "cos", "tan"});
    if (kind == ir::TypeKind::kF64) return absl::StrCat("__nv_", name);
    const bool is_fast = may_approximate && std::ranges::count(kHaveFastForm, name) != 0;
    return absl::StrCat(is_fast ? "__nv_fast_" : "__nv_", name, "f");
  }

 private:
  static Value* Read(Builder& b, ID special_register) {
    return b.CreateIntrinsic(special_register, {});
  }

  bool has_redux_;
  bool has_float_pairs_;
  simt::Traits traits_;
};

}  // namespace

std::unique_ptr<simt::Dialect> MakeDialect(const Architecture& architecture) {
  return std::make_unique<Nvptx>(architecture);
}

}  // namespace argot::ptx
