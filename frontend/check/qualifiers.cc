// `row_major`, `column_major`, `unorm` and `snorm`, which say how a value is stored and are
// followed through aliases.

#include "frontend/check/checker.h"

namespace argot::frontend {
namespace {

constexpr uint32_t kOrders = kRowMajor | kColumnMajor;

}  // namespace

uint32_t Checker::QualifiersOf(Decl& decl) {
  if (decl.type == nullptr || decl.info->unit->is_core) return 0;
  const Type type = TypeOf(decl);
  if (type->Is(Builtin::kMatrix)) {
    if (decl.Has(kOrders)) return decl.modifiers & kOrders;
    if (decl.FindAttribute("layout_row_major") != nullptr) return kRowMajor;
    if (decl.FindAttribute("layout_column_major") != nullptr) return kColumnMajor;
  }
  const Type element = Innermost(type);
  if (decl.info->is_local || !(element->Is(Builtin::kMatrix) || element->Is(Builtin::kTexture)))
    return 0;
  const Within within(*this, decl);
  return QualifiersIn(*decl.type);
}

uint32_t Checker::QualifiersIn(Expr& type) {
  if (type.kind == ExprKind::kIndex) return QualifiersIn(*type.operands[0]);
  const bool is_applied = type.kind == ExprKind::kApply;
  if (!is_applied && type.kind != ExprKind::kName && type.kind != ExprKind::kMember) return 0;
  if (type.bits != 0) return type.bits;
  if (is_applied && type.operands.size() > 1 && type.operands[1]->kind == ExprKind::kName &&
      (type.operands[1]->bits & (kUnorm | kSnorm)) != 0)
    return type.operands[1]->bits;
  const Node* named = Check(is_applied ? type.operands[0] : &type);
  Decl* decl = named->Is(NodeKind::kOverloads) ? (*named->found)[0].decl : named->decl;
  return decl != nullptr && decl->Is(DeclKind::kTypeAlias) ? QualifiersOf(*decl) : 0;
}

// A buffer is passed around, so the order of its matrices goes into its layout argument.
Type Checker::KeepElementOrder(Type type, Expr& applied) {
  const bool has_layout = type->Is(DeclKind::kStruct) && type->decl->info->unit->is_core &&
                          type->args.size() == 2 && type->decl->name->text.ends_with("Buffer");
  if (!has_layout || applied.operands.size() < 2 || !Innermost(type->args[0])->Is(Builtin::kMatrix))
    return type;
  const uint32_t order = QualifiersIn(*applied.operands[1]) & kOrders;
  if (order == 0) return type;
  const Type layout =
      CoreType(order == kRowMajor ? "__RowMajor" : "__ColumnMajor", {type->args[1]});
  return terms_.Nominal(type->decl, Terms{type->args[0], layout});
}

}  // namespace argot::frontend
