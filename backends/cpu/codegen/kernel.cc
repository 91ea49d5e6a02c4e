#include "backends/cpu/codegen/kernel.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>

#include "backends/cpu/analysis/outputs.h"
#include "backends/cpu/codegen/notes.h"
#include "backends/cpu/codegen/wave_builder.h"
#include "backends/cpu/launch/abi.h"
#include "backends/llvm/elementwise.h"
#include "ir/call_graph.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

namespace argot::cpu {
namespace {

using ir::TypeKind;

// A worker's stack is small, and not ours to size.
constexpr uint64_t kMaxStackBytes = 64 << 10;
constexpr uint64_t kMaxScratchBytes = 1 << 30;

void WriteConstant(const ir::Module& module, ir::ConstantId id, char* bytes) {
  const ir::Constant& constant = module.constants[id];
  if (constant.is_zero()) return;
  if (constant.parts.empty()) {
    std::memcpy(bytes, &constant.bits, LeafSize(module.types.kind(constant.type)));
  }
  for (uint32_t i = 0; i < constant.parts.size(); ++i) {
    WriteConstant(module, constant.parts[i], bytes + module.types.PartOffset(constant.type, i));
  }
}

}  // namespace

uint64_t Layout::Add(uint64_t bytes) {
  const uint64_t align = std::bit_ceil(std::min<uint64_t>(bytes, ARGOT_CPU_SCRATCH_ALIGNMENT));
  const uint64_t offset = ir::AlignUp(size_, align);
  size_ = offset + bytes;
  return offset;
}

uint64_t Layout::size() const { return ir::AlignUp(size_, ARGOT_CPU_SCRATCH_ALIGNMENT); }

Kernel::Kernel(Program& program, const ir::EntryPoint& entry, const WavePlan& plan)
    : program_(program),
      entry_(entry),
      divergence_(program.module, plan),
      root_(divergence_.Analyze(entry.function)) {
  if (program.architecture.capabilities.streaming_stores) outputs_ = FindOutputs(module(), entry);
  for (const ir::GlobalId id : ir::UsedParameters(module(), entry)) {
    const ir::Type& type = module().types[module().globals[id].type];
    arguments_[id] = argument_count_;
    argument_count_ +=
        type.kind == TypeKind::kPointer ? 1 : leaves().Count(module().globals[id].type) / 2;
    has_coherent_buffers_ |= module().globals[id].is_coherent;
  }
}

llvm::Function* Kernel::NewFunction(llvm::FunctionType* type, std::string_view name) const {
  llvm::Function* function =
      llvm::Function::Create(type, llvm::Function::InternalLinkage, name, program_.output);
  function->setDoesNotThrow();
  function->setUWTableKind(llvm::UWTableKind::Async);
  const Architecture& architecture = program_.architecture;
  function->addFnAttr(kVersionAttribute, architecture.label);
  function->addFnAttr("target-cpu", architecture.baseline);
  function->addFnAttr("tune-cpu", architecture.tuning);
  function->addFnAttr("target-features", architecture.features);
  // Without these, LLVM keeps to 256 bits even where the processor has 512.
  function->addFnAttr("prefer-vector-width", "512");
  function->addFnAttr("min-legal-vector-width", "512");
  if (architecture.capabilities.is_scalable) {
    // In units of 128 bits. The code runs on any vectors that are long enough.
    function->addFnAttr(llvm::Attribute::getWithVScaleRangeArgs(
        function->getContext(), architecture.capabilities.vector_bits / 128, 16));
  }
  return function;
}

llvm::Function* Kernel::FunctionFor(const Variant& variant) {
  llvm::Function*& function = functions_[&variant];
  if (function != nullptr) return function;

  llvm::LLVMContext& context = program_.output.getContext();
  llvm::Type* pointer = llvm::PointerType::get(context, 0);
  llvm::Type* word = llvm::Type::getInt32Ty(context);
  const auto append = [&](std::vector<llvm::Type*>& types, ir::TypeId type,
                          std::span<const Shape> shapes) {
    const std::vector<Leaf> parts = leaves().Of(type);
    for (size_t i = 0; i < shapes.size(); ++i) {
      const TypeKind kind = parts[i].kind;
      llvm::Type* leaf = kind == TypeKind::kPointer ? pointer : llvmgen::ScalarType(context, kind);
      types.push_back(shapes[i].is_exact() ? leaf : llvm::FixedVectorType::get(leaf, plan().lanes));
    }
  };

  const ir::Function& source = module()[variant.function];
  const bool is_root = &variant == &root_;
  std::vector<llvm::Type*> parameters(is_root ? kRegion + 1 : kContextSize, word);
  parameters[kDispatch] = parameters[kGroupMemory] = parameters[kFrame] = parameters[kNotes] =
      pointer;
  parameters[kMask] = llvm::FixedVectorType::get(llvm::Type::getInt1Ty(context), plan().lanes);
  for (const ir::InstId id : source.params())
    append(parameters, source[id].type, variant.shapes(id));
  std::vector<llvm::Type*> results;
  append(results, source.result, variant.join({Place::kReturn}).shapes);

  llvm::Type* result = is_root ? word : llvm::StructType::get(context, results);
  // The dot keeps the name from being taken for a library function's.
  function = NewFunction(llvm::FunctionType::get(result, parameters, false),
                         entry_.name + "." + program_.architecture.label + "." + source.name);
  const bool waits = has_regions() && program_.usage.Of(variant.function).barrier;
  // Until EmitEntry calls it, only its linkage keeps the entry point's function alive.
  if (is_root) {
    function->setLinkage(llvm::Function::ExternalLinkage);
  } else if (waits) {
    function->addFnAttr(llvm::Attribute::AlwaysInline);
    function->setConvergent();
  } else if (source.inlining == ir::Inlining::kNever) {
    function->addFnAttr(llvm::Attribute::NoInline);
  }
  if (!waits) {
    function->addParamAttr(kGroupMemory, llvm::Attribute::NoAlias);
    function->addParamAttr(kFrame, llvm::Attribute::NoAlias);
  }
  undefined_.push_back(&variant);
  return function;
}

const Variant* Kernel::NextToDefine() {
  if (undefined_.empty()) return nullptr;
  const Variant* next = undefined_.front();
  undefined_.pop_front();
  return next;
}

uint64_t Kernel::GroupOffset(ir::GlobalId variable) {
  const auto [entry, is_new] = group_offsets_.try_emplace(variable);
  if (is_new) {
    const ir::Global& global = module().globals[variable];
    entry->second = group_memory_.Add(module().types[module().types[global.type].element].size);
    CheckScratch(global.loc);
  }
  return entry->second;
}

uint32_t Kernel::StreamOf(ir::GlobalId buffer) {
  const auto [entry, is_new] = streams_.try_emplace(buffer, streams_.size());
  if (is_new) stream_offsets_.push_back(group_memory_.Add(Notes::kStreamFields * sizeof(uint64_t)));
  return entry->second;
}

llvm::Constant* Kernel::Table(ir::GlobalId constant) {
  llvm::Constant*& table = program_.tables[constant];
  if (table != nullptr) return table;
  const ir::Global& global = module().globals[constant];
  std::string bytes(module().types[module().types[global.type].element].size, '\0');
  WriteConstant(module(), global.initializer, bytes.data());
  llvm::Constant* data =
      llvm::ConstantDataArray::getString(program_.output.getContext(), bytes, false);
  auto* variable = new llvm::GlobalVariable(program_.output, data->getType(), true,
                                            llvm::GlobalValue::PrivateLinkage, data, "argot.table");
  variable->setAlignment(llvm::Align(ARGOT_CPU_SCRATCH_ALIGNMENT));
  return table = variable;
}

bool Kernel::ReserveStack(uint64_t bytes) {
  if (bytes > kMaxStackBytes - stack_bytes_) return false;
  stack_bytes_ += bytes;
  return true;
}

uint64_t Kernel::AddToFrame(uint64_t bytes, SourceLoc loc) {
  const uint64_t offset = frame_.Add(bytes);
  CheckScratch(loc);
  return offset;
}

uint64_t Kernel::scratch_bytes() const {
  return group_bytes() + frame_bytes() * (has_regions() ? plan().waves() : 1);
}

void Kernel::CheckScratch(SourceLoc loc) const {
  if (scratch_bytes() <= kMaxScratchBytes) return;
  throw backend::Error(ARGOT_STATUS_UNSUPPORTED,
                       "a group of '" + entry_.name + "' needs " + std::to_string(scratch_bytes()) +
                           " bytes or more for its local and groupshared variables; the limit is " +
                           std::to_string(kMaxScratchBytes),
                       (loc ? loc : module()[entry_.function].loc).raw);
}

void Kernel::Remark(uint32_t kind, SourceLoc loc, std::string_view message) const {
  if (is_muted_ || !program_.reports || !program_.host.wants_remarks()) return;
  program_.host.AddRemark(kind, loc.raw, entry_.name, "vectorize", message);
}

void Kernel::NoteScattered(const ir::Inst& access) {
  if (is_muted_) return;
  const bool is_load = access.op == ir::Op::kLoad;
  ++(is_load ? gathers_ : scatters_);
  Remark(ARGOT_REMARK_MISSED, access.loc,
         is_load ? "this load gathers: the lanes' addresses are not known to be adjacent"
                 : "this store scatters: the lanes' addresses are not known to be adjacent");
}

}  // namespace argot::cpu
