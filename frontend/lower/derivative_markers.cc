// Where the language stops a derivative, in a program that takes any.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "frontend/lower/function_lowering.h"

namespace argot::frontend {

ir::Value FunctionLowering::Detach(Value value) {
  return checker_.has_derivatives() ? program_.derivatives().Detach(b_, value) : value;
}

ir::Value FunctionLowering::Lose(Value value, Loss loss) {
  constexpr std::string_view kProblems[] = {
      ("a derivative is lost, since this place cannot hold one; write 'detach' around the value if "
       "that is meant"),
      "a derivative is lost in a struct that is not 'IDifferentiable'",
      "a derivative is lost, since the interface does not make this 'IDifferentiable'",
      "a derivative is lost, since the host sees values of this interface",
      "a derivative is lost in an argument that the custom derivative does not take as a pair"};
  if (!checker_.has_derivatives()) return value;
  return program_.derivatives().Lose(b_, value, kProblems[static_cast<size_t>(loss)],
                                     /*only_warns=*/loss != Loss::kPlace && loss != Loss::kExposed);
}

// Memory that is not local never holds a derivative, so needs no marker.
Place FunctionLowering::WithoutDerivative(Place place) {
  if (!checker_.has_derivatives()) return place;
  if (place.kind == Place::Kind::kValue) return Of(Detach(place.value), place.type);
  place.is_detached = place.kind == Place::Kind::kPointer &&
                      SpaceOf(place.value) == ir::AddressSpace::kFunction &&
                      ir::HoldsFloats(module_.types, b_.TypeOf(place.value));
  return place;
}

bool FunctionLowering::LacksDerivative(Type structure, uint32_t slot) {
  if (!checker_.has_derivatives() || !structure->is_plain_struct()) return false;
  const DeclInfo& info = *structure->decl->info;
  return !info.unit->is_core && !info.is_closure &&
         ir::HoldsFloats(module_.types, Ir(types_.PartsOf(structure)[slot])) &&
         !checker_.DifferentialSlot(structure, slot);
}

Place FunctionLowering::NoDiff(const Node& operand) {
  if (!checker_.has_derivatives()) return Evaluate(operand);
  Place place =
      operand.Is(NodeKind::kCall) ? Call(operand, /*is_no_diff=*/true) : Evaluate(operand);
  is_no_diff_ = true;  // For a getter.
  place = Snapshot(place);
  is_no_diff_ = false;
  return WithoutDerivative(place);
}

void FunctionLowering::DetachInputs(Decl& callee, Places& inputs) {
  const auto declared = InputsOf(callee);
  for (size_t i = 0; i < declared.size(); ++i) {
    Place& input = inputs[i];
    if (input.kind != Place::Kind::kValue) continue;
    if (IsNoDiff(*declared[i])) {
      input.value = Detach(input.value);
    } else if (IsInInterface(callee) && !callee.info->unit->is_core &&
               callee.info->derivative == nullptr &&
               checker_.PairingOf(callee, *declared[i]) == Pairing::kNone) {
      // It is the requirement that says what has a derivative, whatever meets it.
      input.value = Lose(input.value, Loss::kInterface);
    }
  }
}

void FunctionLowering::MarkLoopBound(const Node& loop) {
  const Term* bound = checker_.Substitute(loop.term, args_, pack_index_);
  if (!bound->Is(TermKind::kConstant) || bound->value < 0 || bound->value > INT32_MAX) {
    Refuse(TypeOf(loop), "'MaxIters' needs a number from 0 to 2147483647");
    return;
  }
  const SourceLoc loc = Here();
  const ir::FunctionId on_overrun = Helper("overrun", {}, ir::kVoid, [&](FunctionLowering& inner) {
    const Value reason = program_.output().Intern(
        absl::StrCat("the loop ran more than its [MaxIters(", bound->value,
                     ")], and its backward derivative cannot run it again"),
        loc);
    program_.output().Assert(inner.b_, loc, module_.Bool(false), reason);
    return Value();
  });
  const ir::FunctionId marker =
      Helper("marker", {}, ir::kVoid, [](FunctionLowering&) { return Value(); });
  program_.derivatives()[marker] = {.kind = ir::DerivativeTraits::Kind::kLoopBound,
                                    .bound = static_cast<uint32_t>(bound->value),
                                    .on_overrun = on_overrun};
  b_.Call(marker, {});
}

}  // namespace argot::frontend
