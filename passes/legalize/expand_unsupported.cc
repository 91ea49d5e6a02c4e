#include "passes/legalize/expand_unsupported.h"

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "ir/rewriter.h"
#include "passes/legalize/expansions.h"

namespace argot::passes {
namespace {

using ir::Function;
using ir::FunctionId;
using ir::InstId;
using ir::Op;
using ir::TypeId;
using ir::TypeKind;
using ir::Value;

using Key = std::pair<Op, TypeKind>;

// The part of the pass that spans functions.
class ModuleExpander {
 public:
  ModuleExpander(ir::Module& module, Handles handles, ir::Library* library,
                 Diagnostics& diagnostics)
      : module_(module),
        handles_(handles),
        library_(library),
        diagnostics_(diagnostics),
        first_uses_(module.functions.size()) {}

  bool Run();

  bool IsHandled(Op op, TypeKind kind) {
    std::optional<bool>& answer = answers_[ir::RowOf(op)][static_cast<size_t>(kind)];
    if (!answer) answer = handles_(op, kind);
    return *answer;
  }

  // The type for which the target lacks this instruction, if it does.
  std::optional<TypeKind> Lacking(const Function& function, Op op, TypeId type,
                                  std::span<const Value> operands) {
    const auto lacking = [&](TypeId subject) -> std::optional<TypeKind> {
      TypeKind kind = module_.types.ScalarKind(subject);
      if (!ir::IsScalar(kind)) kind = TypeKind::kVoid;
      return IsHandled(op, kind) ? std::nullopt : std::optional(kind);
    };
    const auto operand = [&](size_t i) { return module_.TypeOf(function, operands[i]); };
    const ir::Typing typing = ir::Info(op).typing;
    if (op == Op::kStore || op == Op::kAtomicStore) return lacking(operand(1));
    if (typing == ir::Typing::kEquality || typing == ir::Typing::kOrder) return lacking(operand(0));
    if (op == Op::kConvert || op == Op::kBitcast) {
      if (const auto kind = lacking(operand(0))) return kind;
    }
    return lacking(type);
  }

  FunctionId LibraryFunction(Op op, TypeKind kind, SourceLoc loc) {
    const auto [entry, is_new] = functions_.try_emplace({op, kind});
    if (is_new && library_ != nullptr) {
      const std::vector<TypeId> parameters(ir::Info(op).operands, ir::ScalarType(kind));
      entry->second =
          library_->Instantiate(module_, absl::StrCat("__expand_", ir::Name(op)), parameters);
      first_uses_.resize(module_.functions.size(), loc);
    }
    return entry->second;
  }

  void Report(Op op, TypeKind kind, SourceLoc loc) {
    if (!reported_.insert({op, kind}).second) return;
    if (kind == TypeKind::kVoid) {
      diagnostics_.Error(loc, "this target does not support '$0'", ir::Name(op));
    } else {
      diagnostics_.Error(loc, "this target does not support '$0' on $1", ir::Name(op),
                         ir::Name(kind));
    }
  }

 private:
  static constexpr size_t kKinds = static_cast<size_t>(TypeKind::kF64) + 1;

  bool MayLackAny(const ir::OpSet& ops);

  ir::Module& module_;
  Handles handles_;
  ir::Library* library_;
  Diagnostics& diagnostics_;
  IdVector<FunctionId, SourceLoc> first_uses_;  // Of library functions, which have no locations.
  std::array<std::array<std::optional<bool>, kKinds>, ir::AllOps().size()> answers_ = {};
  ir::OpSet asked_;
  ir::OpSet doubtful_;  // Of those asked about, the ones that some type lacks.
  absl::flat_hash_map<Key, FunctionId> functions_;
  absl::flat_hash_set<Key> reported_;
};

class FunctionExpander final : public ir::Rewriter, private Emitter {
 public:
  FunctionExpander(const Function& source, ir::Builder& builder, ModuleExpander& expander,
                   SourceLoc first_use)
      : Rewriter(source, builder), Emitter(builder), expander_(expander), first_use_(first_use) {}

 private:
  Value Rewrite(InstId old) override {
    const ir::Inst& inst = source()[old];
    if (!ir::HasFlag(inst.op, ir::kConstruct | ir::kTerminator)) {
      return Emit(inst.op, inst.type, MapOperands(old), inst.imm);
    }
    if (!IsHandled(inst.op, TypeKind::kVoid)) expander_.Report(inst.op, TypeKind::kVoid, Loc());
    return Copy(old);
  }

  bool IsHandled(Op op, TypeKind kind) override { return expander_.IsHandled(op, kind); }

  Value Emit(Op op, TypeId type, std::span<const Value> operands, uint32_t imm) override {
    if (const auto kind = expander_.Lacking(builder().function(), op, type, operands)) {
      if (const Value simpler = Expand(*this, op, type, operands, imm)) return simpler;
      if (const Value call = CallLibrary(op, *kind, type, operands)) return call;
      expander_.Report(op, *kind, Loc());
    }
    return builder().Emit(op, type, operands, imm);
  }

  Value CallLibrary(Op op, TypeKind kind, TypeId type, std::span<const Value> operands) {
    const ir::Typing typing = ir::Info(op).typing;
    if (!ir::IsElementwise(op) || typing == ir::Typing::kSpecial) return {};
    const FunctionId callee = expander_.LibraryFunction(op, kind, Loc());
    if (!callee) return {};
    ir::Values parts(types().Components(type));
    for (uint32_t i = 0; i < parts.size(); ++i) {
      ir::Values arguments;
      for (const Value operand : operands) arguments.push_back(builder().Extract(operand, i));
      parts[i] = builder().Call(callee, arguments);
    }
    return builder().Construct(type, parts);
  }

  SourceLoc Loc() const { return builder().loc() ? builder().loc() : first_use_; }

  ModuleExpander& expander_;
  SourceLoc first_use_;
};

bool ModuleExpander::MayLackAny(const ir::OpSet& ops) {
  if (const ir::OpSet fresh = ops & ~asked_; fresh.any()) {
    for (size_t row = 0; row < fresh.size(); ++row) {
      for (size_t kind = 0; fresh[row] && kind < kKinds; ++kind) {
        if (!IsHandled(ir::AllOps()[row].op, static_cast<TypeKind>(kind))) doubtful_[row] = true;
      }
    }
    asked_ |= fresh;
  }
  return (ops & doubtful_).any();
}

bool ModuleExpander::Run() {
  bool changed = false;
  // The library's functions join the end, and are expanded in their turn.
  for (size_t i = 0; i < module_.functions.size(); ++i) {
    Function& function = module_.functions[i];
    if (!MayLackAny(function.ops())) continue;
    bool has_work = false;
    ir::Walk(function, [&](InstId id) {
      const ir::Inst& inst = function[id];
      has_work = has_work || (doubtful_[ir::RowOf(inst.op)] &&
                              Lacking(function, inst.op, inst.type, function.operands(id)));
    });
    if (!has_work) continue;
    ir::RewriteInPlace<FunctionExpander>(module_, function, *this, first_uses_[FunctionId(i)]);
    changed = true;
  }
  return changed;
}

}  // namespace

bool ExpandUnsupported(ir::Module& module, Handles handles, ir::Library* library,
                       Diagnostics& diagnostics) {
  return ModuleExpander(module, handles, library, diagnostics).Run();
}

}  // namespace argot::passes
