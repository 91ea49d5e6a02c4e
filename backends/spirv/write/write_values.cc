#include <string>
#include <utility>

#include "backends/spirv/write/function_writer.h"
#include "backends/spirv/write/instructions.h"
#include "support/check.h"

namespace argot::spirv {
namespace {

using ir::InstId;
using ir::Op;
using ir::TypeKind;
using ir::Value;

spv::BuiltIn BuiltInOf(Op op) {
  switch (op) {
    case Op::kLocalId:
      return spv::BuiltInLocalInvocationId;
    case Op::kLocalIndex:
      return spv::BuiltInLocalInvocationIndex;
    case Op::kGroupId:
      return spv::BuiltInWorkgroupId;
    case Op::kGlobalId:
      return spv::BuiltInGlobalInvocationId;
    case Op::kGroupCount:
      return spv::BuiltInNumWorkgroups;
    case Op::kLaneIndex:
      return spv::BuiltInSubgroupLocalInvocationId;
    case Op::kLaneCount:
      return spv::BuiltInSubgroupSize;
    case Op::kWaveIndex:
      return spv::BuiltInSubgroupId;
    case Op::kWaveCount:
      return spv::BuiltInNumSubgroups;
    default:
      ARGOT_UNREACHABLE(ir::Name(op));
  }
}

}  // namespace

SpvId FunctionWriter::IdOf(Value value) {
  if (value.is_constant()) return declarations_.Constant(value.constant());
  ARGOT_CHECK(value.is_inst() && ids_[value.inst()] != 0, "an operand has no id");
  return ids_[value.inst()];
}

Operands FunctionWriter::IdsOf(std::span<const Value> values) {
  Operands ids;
  for (const Value value : values) ids.push_back(IdOf(value));
  return ids;
}

SpvId FunctionWriter::Compute(spv::Op op, SpvId type, std::span<const uint32_t> operands) {
  const SpvId id = declarations_.NewId();
  code_.Add(op, {type, id}, operands);
  return id;
}

SpvId FunctionWriter::ComputeGlsl(uint32_t instruction, SpvId type, Operands operands) {
  operands.insert(operands.begin(), {declarations_.GlslInstructions(), instruction});
  return Compute(spv::OpExtInst, type, operands);
}

SpvId FunctionWriter::WriteValue(InstId id) {
  const ir::Inst& inst = function_[id];
  switch (inst.op) {
    case Op::kCall:
      return WriteCall(id);
    case Op::kVar: {
      const SpvId variable = declarations_.NewId();
      variables_.Add(spv::OpVariable,
                     {declarations_.Type(inst.type), variable, spv::StorageClassFunction});
      return variable;
    }
    case Op::kLoad:
    case Op::kStore:
      return IsTexel(function_.operand(id, 0)) ? WriteTexelAccess(id) : WriteLoadOrStore(id);
    case Op::kBufferLength:
      return WriteLength(id);
    case Op::kBarrier:
    case Op::kFence:
    case Op::kWaveBarrier:
      WriteBarrier(inst);
      return 0;
    default:
      break;
  }
  // Pointers and handles are written where they are used, as one access chain.
  const ir::Type& type = module_.types[inst.type];
  if (type.kind == TypeKind::kPointer || type.holds_resource) return 0;
  if (ir::IsTextureOp(inst.op)) return WriteTextureOperation(id);
  if (ir::IsAtomic(inst.op)) return WriteAtomic(id);
  if (ir::Info(inst.op).typing == ir::Typing::kPosition) return WritePosition(inst);
  return ir::HasFlag(inst.op, ir::kConvergent) ? WriteWaveOperation(id) : WriteOperation(id);
}

SpvId FunctionWriter::WriteOperation(InstId id) {
  const ir::Inst& inst = function_[id];
  const SpvId type = declarations_.Type(inst.type);
  const Operands in = IdsOf(function_.operands(id));
  const TypeKind kind = module_.types.ScalarKind(TypeOf(function_.operand(id, 0)));
  const auto splat = [&](int64_t number) { return IdOf(module_.Integer(inst.type, number)); };
  switch (inst.op) {
    case Op::kExtract:
      return Compute(spv::OpCompositeExtract, type, {in[0], inst.imm});
    case Op::kInsert:
      return Compute(spv::OpCompositeInsert, type, {in[1], in[0], inst.imm});
    case Op::kConvert:
      return Compute(ConversionInstruction(kind, module_.types.ScalarKind(inst.type)), type, in);
    // Both searches give -1 for zero.
    case Op::kLeadingZeros:
      return Compute(spv::OpISub, type, {splat(31), ComputeGlsl(GLSLstd450FindUMsb, type, in)});
    case Op::kTrailingZeros:
      return ComputeGlsl(GLSLstd450UMin, type,
                         {ComputeGlsl(GLSLstd450FindILsb, type, in), splat(32)});
    case Op::kNe:
      // A driver that assumes there are no NaNs folds the comparison, but not this.
      if (ir::IsFloat(kind) && in[0] == in[1]) return Compute(spv::OpIsNan, type, {in[0]});
      break;
    default:
      break;
  }

  const Options& options = declarations_.options();
  SpvId result = 0;
  const spv::Op core = CoreInstruction(inst.op, kind);
  if (core != spv::OpNop) {
    result = Compute(core, type, in);
  } else if (inst.op == Op::kFma && options.fp_mode != backend::FpMode::kFast &&
             declarations_.Request(ForWidth(Feature::kFma16, kind))) {
    result = Compute(spv::OpFmaKHR, type, in);
  } else {
    const GLSLstd450 extended = GlslInstruction(inst.op, kind);
    ARGOT_CHECK(extended != GLSLstd450Bad, ir::Name(inst.op));
    result = ComputeGlsl(extended, type, in);
  }
  // With shaderFloatControls2 the entry point states the mode once, and this is not allowed.
  const bool could_fuse = (inst.op >= Op::kAdd && inst.op <= Op::kNeg) || inst.op == Op::kFma;
  if (could_fuse && ir::IsFloat(kind) && options.fp_mode == backend::FpMode::kPrecise &&
      !options.features.Has(Feature::kFloatControls2)) {
    declarations_.Decorate(result, spv::DecorationNoContraction);
  }
  return result;
}

SpvId FunctionWriter::WriteCall(InstId id) {
  const ir::FunctionId callee = function_[id].callee();
  uses_.callees.push_back(callee);
  if (function_ids_[callee] == 0) function_ids_[callee] = declarations_.NewId();
  Operands operands = IdsOf(function_.operands(id));
  operands.insert(operands.begin(), function_ids_[callee]);
  return Compute(spv::OpFunctionCall, declarations_.Type(function_[id].type), operands);
}

SpvId FunctionWriter::WritePosition(const ir::Inst& inst) {
  if (inst.op >= Op::kLaneIndex) declarations_.Require(Feature::kWaveBasic, "waves");
  if (inst.op == Op::kGroupSize) return declarations_.GroupSize(inst.imm);
  const bool has_axis = ir::Info(inst.op).immediate == ir::Immediate::kAxis;
  const ir::TypeId type = module_.types.Vector(ir::kU32, has_axis ? 3 : 1);
  const SpvId variable = Use(globals_.BuiltIn(BuiltInOf(inst.op), type)).id;
  const SpvId whole = Compute(spv::OpLoad, declarations_.Type(type), {variable});
  if (!has_axis) return whole;
  return Compute(spv::OpCompositeExtract, declarations_.Type(ir::kU32), {whole, inst.imm});
}

SpvId FunctionWriter::WriteWaveOperation(InstId id) {
  const ir::Inst& inst = function_[id];
  const SpvId type = declarations_.Type(inst.type);
  const TypeKind kind = module_.types.ScalarKind(inst.type);
  uses_.has_wave_operations = true;
  if (kind != TypeKind::kBool && kind != TypeKind::kF64 && ir::BitWidth(kind) != 32) {
    declarations_.Require(Feature::kWaveExtendedTypes, "wave operations on this type");
  }
  Operands operands = IdsOf(function_.operands(id));
  spv::Op op = spv::OpGroupNonUniformShuffle;
  Feature feature = Feature::kWaveShuffle;
  if (inst.op == Op::kWaveBallot || inst.op == Op::kWaveFirst) {
    op = inst.op == Op::kWaveBallot ? spv::OpGroupNonUniformBallot
                                    : spv::OpGroupNonUniformBroadcastFirst;
    feature = Feature::kWaveBallot;
  } else if (inst.op != Op::kWaveShuffle) {
    op = ReductionInstruction(static_cast<ir::Reduction>(inst.imm), kind);
    feature = Feature::kWaveArithmetic;
    operands.insert(operands.begin(), inst.op == Op::kWaveReduce
                                          ? spv::GroupOperationReduce
                                          : spv::GroupOperationExclusiveScan);
  }
  declarations_.Require(feature, "this wave operation");
  operands.insert(operands.begin(), declarations_.U32(spv::ScopeSubgroup));
  return Compute(op, type, operands);
}

}  // namespace argot::spirv
