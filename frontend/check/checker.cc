// The checker's own state, and the types and nodes that every part of it makes.

#include "frontend/check/checker.h"

#include "frontend/check/builtin_names.h"
#include "support/check.h"
#include "support/work_counter.h"

namespace argot::frontend {

Checker::Checker(Arena& arena, NameTable& names, CoreSource& core, Diagnostics& diagnostics)
    : arena_(arena),
      names_(names),
      core_(core),
      diagnostics_(diagnostics),
      terms_(arena),
      core_file_(NewDecl(DeclKind::kFile, {}, nullptr)),
      init_name_(names.Intern("__init")),
      subscript_name_(names.Intern("__subscript")),
      call_name_(names.Intern("operator()")),
      this_name_(names.Intern("this")) {
  core_unit_.is_core = true;
  core_file_->info = arena_.New<DeclInfo>();
  core_file_->info->unit = &core_unit_;
  core_file_->info->scope = NewScope(nullptr);
  context_ = {core_file_->info->scope, core_file_};
}

Checker::Within::Within(Checker& checker, Context context)
    : checker_(checker), outer_(std::exchange(checker.context_, context)) {
  ++checker_.nesting_;
}

Checker::Within::~Within() {
  checker_.context_ = outer_;
  --checker_.nesting_;
}

Node* Checker::NewNode(NodeKind kind, SourceLoc loc, Type type, std::span<Node* const> operands) {
  CountWork<"checked nodes">();
  Node* node = arena_.New<Node>();
  node->kind = kind;
  node->loc = loc;
  node->type = type;
  node->operands = arena_.Copy(operands);
  return node;
}

Node* Checker::NewLiteral(SourceLoc loc, ir::TypeKind kind, uint64_t bits) {
  Node* node = NewNode(NodeKind::kLiteral, loc, Scalar(kind));
  node->bits = bits;
  return node;
}

Node* Checker::NewTerm(SourceLoc loc, Type type, const Term* term) {
  if (term->has_error) return Invalid(loc);
  Node* node = NewNode(NodeKind::kTerm, loc, type);
  node->term = term;
  return node;
}

Node* Checker::NewType(SourceLoc loc, Type type) {
  if (type->has_error) return Invalid(loc);
  Node* node = NewNode(NodeKind::kType, loc, Void());
  node->term = ApplyEqualities(type);
  return node;
}

Node* Checker::NewUnsupported(SourceLoc loc, Type type, std::string_view what) {
  Node* node = NewNode(NodeKind::kUnsupported, loc, type);
  node->name = names_.Intern(what);
  return node;
}

Decl& Checker::CoreDecl(std::string_view name) {
  if (const auto known = core_decls_.find(name); known != core_decls_.end()) return *known->second;
  const Name interned = names_.Intern(name);
  const FoundList found = LookupCore(interned);
  ARGOT_CHECK(!found.empty(), name);
  return *(core_decls_[interned->text] = found[0].decl);
}

Type Checker::CoreType(std::string_view name, std::initializer_list<const Term*> args) {
  return terms_.Nominal(&CoreDecl(name), std::span(args));
}

Type Checker::Scalar(ir::TypeKind kind) {
  Type& type = scalars_[static_cast<int>(kind)];
  if (type == nullptr) type = CoreType(ScalarName(kind));
  return type;
}

Type Checker::PointerTo(Type pointee) {
  return TypeNamedBy({&CoreDecl("Ptr"), terms_.NoArgs()}, terms_.List({&pointee, 1}), {});
}

Type Checker::BuiltinTypeNamed(Name name) {
  if (const auto known = builtin_types_.find(name); known != builtin_types_.end())
    return known->second;
  const std::optional<NumericName> numeric = ReadNumericName(name->text);
  const auto dimension = [&](int count) { return count == 0 ? nullptr : terms_.Constant(count); };
  const Type type = numeric
                        ? Reshape({nullptr, dimension(numeric->columns), dimension(numeric->rows)},
                                  Scalar(numeric->scalar))
                        : nullptr;
  return builtin_types_[name] = type;
}

Type Checker::Reshape(Shape shape, Type scalar) {
  if (shape.rows != nullptr) return CoreType("matrix", {scalar, shape.rows, shape.columns});
  return shape.columns != nullptr ? CoreType("vector", {scalar, shape.columns}) : scalar;
}

bool Checker::IsScalarLike(Type type) {
  if (type->Is(TermKind::kNominal)) return type->Is(Builtin::kScalar);
  return type->is_dependent && !type->has_error && !type->is_pack() && IsA(type, "__BuiltinType");
}

std::optional<Shape> Checker::ShapeOf(Type type) {
  if (type->Is(Builtin::kVector)) return Shape{type->args[0], type->args[1]};
  if (type->Is(Builtin::kMatrix)) return Shape{type->args[0], type->args[2], type->args[1]};
  return IsScalarLike(type) ? std::optional(Shape{type}) : std::nullopt;
}

std::optional<Shape> Checker::NumericShapeOf(Type type) {
  const std::optional<Shape> shape = ShapeOf(type);
  return shape && (shape->columns == nullptr || IsScalarLike(shape->scalar)) ? shape : std::nullopt;
}

}  // namespace argot::frontend
