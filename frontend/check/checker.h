#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "frontend/check/decl_info.h"
#include "frontend/check/facet_list.h"
#include "frontend/check/node.h"
#include "frontend/check/term.h"
#include "frontend/parse/ast.h"
#include "support/arena.h"
#include "support/diagnostics.h"

namespace argot::frontend {

// Gives the checker the core library a name at a time.
class CoreSource {
 public:
  virtual ~CoreSource() = default;
  // Parses the declarations of `name` and the extensions of it; nothing the second time.
  virtual std::vector<Decl*> Take(Name name) = 0;
  virtual std::vector<std::string_view> Names() const = 0;
};

// A scalar, vector or matrix taken apart.
struct Shape {
  Type scalar = nullptr;
  const Term* columns = nullptr;  // Of a vector or matrix.
  const Term* rows = nullptr;     // Of a matrix.
};

// A struct's data, as it is stored: the base first, and bit fields gathered into integers.
struct Storage {
  struct Slot {
    Type type;
    Decl* field;  // Null for the base, and for a group of bit fields.
  };
  struct Position {
    uint32_t slot = 0;
    uint32_t shift = 0;
    uint32_t width = 0;  // Of a bit field.
  };

  std::vector<Slot> slots;
  std::vector<Decl*> fields;
  absl::flat_hash_map<const Decl*, Position> positions;
  Type base = nullptr;
};

struct Extent {
  uint64_t size = 0;
  uint64_t align = 1;
  // What `sizeof` gives: as in Slang, no struct in it is padded at its end.
  uint64_t unpadded = size;
};

// Resolves names and types, and checks each generic once, against its constraints. Everything is
// worked out on demand and remembered, so the core library costs only what a program uses.
class Checker {
 public:
  Checker(Arena& arena, NameTable& names, CoreSource& core, Diagnostics& diagnostics);

  void DeclareFile(Decl& file, Unit& unit);
  // Checks all that a unit declares. Every unit must be declared first.
  void Validate(const Unit& unit);
  // Checks the core library's declarations of `names`, which a compilation takes on trust.
  void ValidateCore(std::span<const std::string_view> names);

  // What lowering asks.
  TermStore& terms() { return terms_; }
  NameTable& names() { return names_; }
  FoundList LookupGlobal(Name name, const Unit& unit);
  Type TypeOf(Decl& decl);
  Type ThrownBy(Decl& function);
  Type SelfType(Decl& container);
  Node* BodyOf(Decl& decl);  // Of a function, or the initializer of a variable or parameter.
  Decl& Definition(Decl& decl);
  const Term* Substitute(const Term* term, Args args, int pack_index = -1);
  // With each associated type or constant of `dynamic` replaced by that of `real`.
  const Term* Open(const Term* term, Type dynamic, Type real);
  Args ArgsOf(Type nominal) { return terms_.List(nominal->args); }
  Type Scalar(ir::TypeKind kind);
  Type CoreType(std::string_view name, std::initializer_list<const Term*> args = {});
  // The value of `node` if it is known at compile time, or null.
  const Term* Fold(const Node* node);
  Type Reshape(Shape shape, Type scalar);
  std::optional<Shape> ShapeOf(Type type);
  bool Conforms(Type type, Type interface);
  // What stands for the member `requirement` of an interface, whose Args name the conforming type.
  Found Witness(Decl& requirement, Args args);
  const Storage& StorageOf(Decl& structure);
  std::optional<Extent> ExtentOf(Type type);
  // What `T x;` runs, or null if the type has no default constructor and no initializer.
  Node* DefaultOf(Type type);
  // What a constructor starts from, or null if that is all zeros.
  Node* FieldDefaultsOf(Type type);
  const Term* AttributeConstant(Decl& decl, Expr& argument);
  // The specialization constant that such an argument names, or null.
  const Decl* SpecializationConstantIn(Decl& decl, Expr& argument);
  // The order of the matrices in a variable or alias, or `unorm` or `snorm` of its texels, as
  // Modifiers. They are not part of its type.
  uint32_t QualifiersOf(Decl& decl);
  // The Args that `written` gives to the generic `decl`; null after an error.
  Args Specialize(Decl& decl, std::span<Expr* const> written, const Unit& unit);
  // A type that the command line names, as the first file of `unit` would.
  Type ResolveWritten(Expr& type, const Unit& unit);
  Decl* ResolveCoreCall(Name name, std::span<const Type> arguments, Args& args);
  bool IsConstrained(Decl& decl, uint32_t index);
  std::string Describe(const Term* term);

  // Whether the program writes `fwd_diff` or `bwd_diff` anywhere.
  bool has_derivatives() const { return has_derivatives_; }
  bool IsDifferentiable(Type type);
  Type DifferentialOf(Type type, Pairing pairing = Pairing::kValue);
  // The slot of a struct's differential that holds the derivative of one of its own, if any does.
  std::optional<uint32_t> DifferentialSlot(Type structure, uint32_t index);
  // For its result, `input` is the function itself.
  Pairing PairingOf(Decl& function, Decl& input);
  Decl& DerivativeOf(Decl& primal, ir::DerivativeMode mode, bool takes_this);
  bool HasDerivative(Decl& function, ir::DerivativeMode mode);
  DerivativeRules RulesOf(Decl& function);

 private:
  // What statements need to know of the function that they are in.
  struct Body {
    Decl* function = nullptr;
    Decl* self = nullptr;
    Type result = nullptr;  // Null until a lambda's first `return`.
    Body* outer = nullptr;  // Of a lambda.
    std::vector<Decl*> captures = {};
    // Enclosing loops, switches, labels, catches and defers, innermost last.
    std::vector<std::pair<Node*, Name>> enclosing = {};
    std::vector<Bound> proven = {};  // Optional constraints that an `is` has tested.
  };
  struct Expansion {
    const Term* pack = nullptr;
    int index = 0;
  };
  struct Context {
    Scope* scope = nullptr;
    Decl* owner = nullptr;
    Body* body = nullptr;
    Expansion* expansion = nullptr;
    bool in_try = false;
  };
  // Switches the context until the end of the C++ scope.
  class Within {
   public:
    Within(Checker& checker, Context context);
    Within(Checker& checker, Decl& decl) : Within(checker, {decl.info->scope, &decl}) {}
    Within(const Within&) = delete;
    Within& operator=(const Within&) = delete;
    ~Within();

   private:
    Checker& checker_;
    Context outer_;
  };
  using Cost = uint32_t;
  static constexpr Cost kExplicitOnly = 90'000;
  static constexpr Cost kImpossible = 1'000'000;
  struct Match {
    Found found;
    Args args = nullptr;
    Terms parameter_types = {};  // One for each argument.
    std::optional<Shape> lifted = {};
    Cost cost = 0;
    bool is_viable = false;
    std::string why_not = {};  // Only if asked for.
    SourceLoc blame = {};
  };
  struct Inference;
  struct Obligation {
    Decl* generic;
    Args args;
    SourceLoc loc;
    Decl* owner;
  };
  enum class Access : uint8_t { kPrivate, kInternal, kPublic };

  // checker.cc
  Node* NewNode(NodeKind kind, SourceLoc loc, Type type, std::span<Node* const> operands = {});
  Node* NewNode(NodeKind kind, SourceLoc loc, Type type, std::initializer_list<Node*> operands) {
    return NewNode(kind, loc, type, std::span(operands));
  }
  Node* NewLiteral(SourceLoc loc, ir::TypeKind kind, uint64_t bits);
  Node* NewTerm(SourceLoc loc, Type type, const Term* term);
  Node* NewType(SourceLoc loc, Type type);
  Node* NewUnsupported(SourceLoc loc, Type type, std::string_view what);
  // A stand-in for any value of `type`.
  Node* AnyOf(Type type) { return NewNode(NodeKind::kZero, {}, type); }
  Node* Invalid(SourceLoc loc) { return NewNode(NodeKind::kError, loc, terms_.Error()); }
  template <typename... Values>
  Node* Fail(SourceLoc loc, std::string_view format, const Values&... values) {
    diagnostics_.Error(loc, format, values...);
    return Invalid(loc);
  }
  Decl& CoreDecl(std::string_view name);

  Type Void() { return Scalar(ir::TypeKind::kVoid); }
  Type Bool() { return Scalar(ir::TypeKind::kBool); }
  Type Int() { return Scalar(ir::TypeKind::kI32); }
  Type ArrayOf(Type element, const Term* count) { return CoreType("Array", {element, count}); }
  Type PointerTo(Type pointee);
  Type BuiltinTypeNamed(Name name);
  bool IsScalarLike(Type type);
  std::optional<Shape> NumericShapeOf(Type type);
  bool IsA(Type type, std::string_view core_interface) {
    return Conforms(type, CoreType(core_interface));
  }
  Unit& CurrentUnit() const { return *context_.owner->info->unit; }

  // declare.cc
  Scope* NewScope(Scope* parent, NameMap* names = nullptr);
  Decl* NewDecl(DeclKind kind, SourceLoc loc, Name name, uint32_t modifiers = 0);
  Decl* NewParameter(Decl& function, Name name, Type type, uint32_t modifiers);
  static void SetType(Decl& decl, Type type);
  void Declare(Decl& decl, Decl& parent, Scope& scope);
  void DeclareMembers(Decl& decl);
  void DeclareGenerics(Decl& decl);
  void DeclareParameters(Decl& decl);
  void Enter(Decl& decl, Scope& scope);
  Args Identity(Decl* decl);
  const Term* ParameterTerm(Decl& parameter);

  // lookup.cc
  FoundList Lookup(Name name);
  FoundList LookupCore(Name name);
  void LookupIn(const NameMap& names, Name name, uint32_t distance, FoundList& out);
  void LookupInNamespace(const Decl& space, Name name, uint32_t distance, FoundList& out);
  const Decl* NamespaceOf(Decl& directive);
  FoundList LookupMember(Type type, Name name);
  static Access AccessOf(const Decl& decl);
  bool IsImported(const Decl& origin) const;
  bool IsAccessible(const Decl& decl);
  bool KeepAccessible(FoundList& found, SourceLoc loc);
  Node* FailUnknown(Name name, SourceLoc loc, Type owner);

  // unsupported.cc
  Node* ReferToUnsupported(Name name, SourceLoc loc);
  Node* Postpone(SourceLoc loc, std::string_view what);
  Node* PostponeUseOf(Type type, SourceLoc loc);
  void InheritUnsupported(const Node& node);
  Node* UnlessUnsupported(const Decl& decl, Node* body, Type type);

  // facets.cc
  const FacetList& FacetsOf(Type type);
  void AddDeclaredFacets(Type type, FacetList& facets);
  void AddAssumedFacets(Type type, FacetList& facets);
  void AddExtensionFacets(Type type, FacetList& facets);
  void AddBases(Type type, Decl& origin, Args args, FacetList& facets);
  void AddInterface(Type type, Type interface, const Facet& source, FacetList& facets);
  std::optional<Facet> FindFacet(Type type, const Decl* decl);
  void IndexExtensions();
  // The resolved constraints of all that encloses the current declaration, and those proven.
  absl::InlinedVector<Bound, 4> Assumptions(bool want_optional = false);

  // substitute.cc
  const Term* Rebuild(const Term* term, std::span<const Term* const> args);
  const Term* Measure(TermKind kind, Type type);
  const Term* SubstituteExpansion(const Term* expansion, Args args);
  const Term* MemberTerm(Decl& requirement, std::span<const Term* const> args);
  const Term* ApplyEqualities(const Term* term);
  Args Join(Args outer, std::span<const Term* const> own);

  // signatures.cc
  Type ComputeType(Decl& decl);
  bool NamesRef(const Expr* type);
  std::span<const Type> BasesOf(Decl& decl);
  std::span<const Bound> BoundsOf(Decl& decl);
  void ResolveBound(const Constraint& constraint, Bound& bound);
  Type ResolveType(Expr* expr) { return AsType(Check(expr)); }
  Type AsType(Node* node);
  const Term* AsGenericArgument(Node* node);
  Type TypeNamedBy(const Found& found, const Term* written, SourceLoc loc);
  void CheckInitializer(Decl& variable);
  Type InferVariable(Decl& variable, Type written);
  bool Begin(Progress& progress, const Decl& decl);
  Terms ParameterTypes(Decl& callable, Args args);
  Type SignatureKey(Decl& callable);

  // storage.cc, describe.cc
  std::optional<Extent> ExtentOfParts(std::span<const Type> parts);
  std::string Describe(Decl& callable, Args args);

  // constants.cc
  const Term* FoldOperator(const Node* node);
  const Term* FoldPart(const Node* node);
  const Term* RequireConstant(Node* node, std::string_view what);
  const Term* ConstantOf(Decl& decl);
  const Term* ConstantOfCase(Decl& enumerator);
  ir::TypeKind ConstantKind(Type type);

  // convert.cc
  Cost CostOf(Node* node, Type to);
  Cost CostOf(Type from, Type to, const Node* node = nullptr);
  Cost ScalarCost(Type from, Type to, const Node* node);
  Cost ShapeCost(Shape from, Shape to, const Node* node);
  Cost PointerCost(Type from, Type to);
  std::optional<Match> FindConversion(Type from, Type to);
  Node* Coerce(Node* node, Type to, bool is_explicit = false);
  Node* Cast(Node* node, Type to) { return Coerce(node, to, /*is_explicit=*/true); }
  Node* CoerceToBase(Node* node, const Decl* structure);
  Node* Condition(Expr* expr) { return Coerce(CheckValue(expr), Bool()); }
  Type CommonType(Node* a, Node* b);
  Node* Unwrap(Node* node);

  // construct.cc
  Node* Construct(Type type, Nodes arguments, SourceLoc loc);
  Node* ConstructNumeric(Type type, Shape shape, Nodes arguments, SourceLoc loc);
  Node* FromList(Node* list, Type type);
  Node* FromAllElements(Type type, std::span<Node* const> elements, SourceLoc loc);
  Node* FromElements(Type type, std::span<Node* const>& elements, bool is_flat, SourceLoc loc);
  Node* TakeElement(Type type, std::span<Node* const>& elements, bool is_flat, SourceLoc loc);
  Node* Memberwise(Type type, std::span<Node* const>& elements, bool is_flat, SourceLoc loc);
  Node* MakeDefault(Type type);
  Node* InContext(Node* node, Args args, SourceLoc loc);
  FoundList ConstructorsOf(Type type);
  static bool TakesMemberwise(Type type);
  Cost ListCost(Node* list, Type type);

  // infer.cc
  Args Infer(Inference& inference, std::string* why_not);
  void Unify(const Term* pattern, const Term* actual, Inference& inference, Node* argument);
  void UnifyNominal(Type pattern, Type actual, Inference& inference, Node* argument);
  void UnifyPack(const Term* pattern, std::span<const Term* const> actual, Inference& inference);
  void Bind(const Term* parameter, const Term* actual, Inference& inference, Node* argument);
  void InferFromBounds(Inference& inference);
  bool BindWritten(Inference& inference, const Term* written, std::string* why_not);
  bool Satisfies(Decl& generic, Args args, std::string* why_not);
  bool Holds(Constraint::Kind kind, const Term* subject, const Term* limit);
  bool IsAssumed(Constraint::Kind kind, const Term* subject, const Term* limit);
  Type DeduceType(const Found& generic, std::span<Node* const> arguments, SourceLoc loc);
  Args InferExtension(Decl& extension, Type type);
  Args InferWritten(const Found& found, const Term* written, std::string* why_not);
  Args InferCall(const Found& found, const Term* written, std::span<Node* const> arguments,
                 bool is_lifted, std::string* why_not);

  // overloads.cc
  Match TryCandidate(const Found& found, const Term* written, std::span<Node* const> arguments,
                     bool explain);
  Cost ArgumentCost(const Decl& parameter, Node* argument, Type type);
  int Compare(const Match& a, const Match& b);
  bool IsMoreConstrained(const Match& a, const Match& b);
  std::vector<Match> BestMatches(std::span<const Found> candidates, const Term* written,
                                 std::span<Node* const> arguments);
  Node* Resolve(std::span<const Found> candidates, const Term* written, Node* object,
                std::span<Node* const> arguments, SourceLoc loc);
  Node* FailNoMatch(std::span<const Found> candidates, const Term* written,
                    std::span<Node* const> arguments, SourceLoc loc);
  Node* BuildCall(const Match& match, Node* object, std::span<Node* const> arguments,
                  SourceLoc loc);
  Node* PassArgument(const Decl& parameter, Node* argument, Type type);
  Node* ObjectFor(const Found& found, Node* object, SourceLoc loc);

  // expressions.cc
  Node* Check(Expr* expr);
  Node* CheckKind(Expr& expr);
  Node* CheckValue(Expr* expr) { return AsValue(Check(expr)); }
  Node* AsValue(Node* node);
  Node* AsArgument(Node* node);
  Nodes CheckArguments(std::span<Expr* const> exprs);
  Node* CheckName(Expr& expr);
  Node* Refer(FoundList found, Node* object, SourceLoc loc);
  Node* ReferToOne(const Found& found, Node* object, SourceLoc loc);
  Node* ReferToVariable(Decl& variable, Args args, SourceLoc loc);
  Node* CheckThis(SourceLoc loc);
  Node* CheckApply(Expr& expr);
  uint32_t QualifiersIn(Expr& type);
  Type KeepElementOrder(Type type, Expr& applied);
  Node* CheckCall(Expr& expr);
  Node* Call(Node* callee, const Nodes& arguments, SourceLoc loc);
  Node* CheckCast(Expr& expr);
  Node* CheckTypeTest(Expr& expr);

  // keywords.cc
  Node* CheckKeyword(Expr& expr);
  Node* CheckMeasure(Expr& expr);

  Node* CheckTry(Expr& expr);

  Node* FindHandler(Type error, SourceLoc loc, Node& thrower);

  // derivatives.cc, differentials.cc
  Node* CheckDerivative(Expr& expr);
  void RequireDerivative(const DerivativeInfo& derivative, SourceLoc loc);
  void ReadDerivativeAttributes();
  void MarkDifferentiable(Decl& decl, std::string_view attribute);
  void LinkRule(Decl& decl, const Attribute& attribute);
  Found MatchRule(Decl& primal, Decl& wanted, const FoundList& candidates);
  Decl* SynthesizeDifferential(Decl& origin);

  // packs.cc
  Node* CheckExpand(Expr& expr);
  Node* CheckEach(Expr& expr);
  const Term* PackOf(Node* operand, const Expr& user);
  Node* CheckPackQuery(Expr& expr);
  Node* CheckPackBranch(Expr& expr);

  // members.cc
  Node* CheckMember(Expr& expr);
  Node* Member(Node* base, Name name, SourceLoc loc);
  Node* Swizzle(Node* base, std::string_view text, SourceLoc loc);
  Node* CheckIndex(Expr& expr);
  Node* Index(Node* base, const Nodes& indices, SourceLoc loc);
  Node* ArrayType(Type element, const Nodes& bounds, SourceLoc loc);
  Node* Dereference(Node* pointer, SourceLoc loc);
  Node* AddressOf(Node* place, SourceLoc loc);

  // places.cc
  std::string WhyNotWritable(Node* place);
  std::string WhyVariableNotWritable(Decl& variable);
  bool RequireWritable(Node* place, std::string_view purpose);

  // operators.cc
  Node* CheckPrefix(Expr& expr);
  Node* CheckPostfix(Expr& expr);
  Node* CheckBinary(Expr& expr);
  Node* CheckConditional(Expr& expr);
  Node* Conjoin(Type left, Type right, SourceLoc loc);
  Node* Unary(Tok op, Node* operand, SourceLoc loc);
  Node* Binary(Tok op, Node* left, Node* right, SourceLoc loc);
  Node* BuiltinBinary(Tok op, Node* left, Node* right, SourceLoc loc);
  Node* NumericBinary(Tok op, Node* left, Node* right, SourceLoc loc);
  Node* PointerBinary(Tok op, Node* left, Node* right, SourceLoc loc);
  Node* OverloadedOperator(Tok op, const Nodes& operands, SourceLoc loc, bool must_be_exact);
  Node* Assign(Tok op, Node* place, Node* value, SourceLoc loc);
  Node* Step(Tok op, Node* place, SourceLoc loc, bool is_postfix);

  // lambdas.cc
  Node* CheckLambda(Expr& expr);
  Decl* NewClosure(Decl& function);
  Type FinishClosure(Decl& closure, Decl& function, Type result);
  Node* AdaptCallable(Node* callable, Type interface);
  Cost CallableCost(const Node* callable, Type interface);
  Type FunctionType(const Node& overloads);
  void Capture(Decl& variable);

  // statements.cc
  void CheckFunctionBody(Decl& function, Body& body);
  Node* CheckStatement(Stmt* stmt);
  Node* CheckScoped(Stmt* stmt);
  Node* CheckBlock(std::span<Stmt* const> statements, SourceLoc loc);
  Node* CheckLocals(Stmt& stmt);
  Node* CheckIf(Stmt& stmt);
  Node* CheckIfLet(Stmt& stmt);
  Node* CheckLoop(Stmt& stmt);
  Node* CheckSwitch(Stmt& stmt);
  Node* CheckJump(Stmt& stmt);
  Node* CheckReturn(Stmt& stmt);
  Node* CheckCatch(Stmt& stmt);
  Node* CheckEnclosed(Node* construct, Name label, Stmt* stmt);
  Node* DeclareLocal(Decl& variable, Type type, Node* initializer);
  Context InNewScope();

  // witnesses.cc
  Found WitnessIn(Decl& origin, Type interface, Decl& requirement);
  Found FindWitness(Decl& origin, Type interface, Decl& requirement);
  Found FindTypeWitness(Decl& origin, const Found& requirement, const FoundList& candidates);
  Found FindExactWitness(Decl& origin, const Found& requirement, const FoundList& candidates);
  Decl* NewThunk(Decl& origin, const Found& requirement);
  Node* ThunkBody(Decl& thunk, const Decl& requirement, const FoundList& candidates);
  void FailWitness(Decl& origin, const Found& requirement, const FoundList& candidates,
                   const std::string& reason);
  void CheckConformances(Decl& origin);
  void CheckAssociatedType(Decl& origin, const Facet& facet, Decl& requirement);

  // validate.cc, attributes.cc
  void ValidateDecl(Decl& decl);
  void ValidateType(Decl& decl);
  void ValidateVariable(Decl& decl);
  void ValidateCallable(Decl& decl);
  void ValidateUniqueness(Decl& decl);
  void ValidateAccess(Decl& decl);
  void ValidateExposure(const Decl& decl, const Term* term, absl::flat_hash_set<const Term*>& seen);
  void ValidateAttributes(Decl& decl);
  void ValidateObligations();
  bool Contains(Type type, const Decl& structure, absl::flat_hash_set<const Decl*>& seen);

  Arena& arena_;
  NameTable& names_;
  CoreSource& core_;
  Diagnostics& diagnostics_;
  TermStore terms_;
  Context context_;
  int nesting_ = 0;
  Node* latest_unsupported_ = nullptr;

  Unit core_unit_;
  Decl* core_file_;
  std::vector<Decl*> core_members_;
  NameMap global_names_;
  Name init_name_, subscript_name_, call_name_, this_name_;
  Type scalars_[static_cast<int>(ir::TypeKind::kF64) + 1] = {};
  absl::flat_hash_map<std::string_view, Decl*> core_decls_;
  absl::flat_hash_map<Name, Type> builtin_types_;

  std::deque<Decl*> unindexed_extensions_;
  absl::flat_hash_map<const Decl*, std::vector<Decl*>>
      extensions_;  // Under null: those of any type.
  // Counts uses of something unfinished, so that what was worked out from it is not remembered.
  uint32_t provisional_uses_ = 0;
  bool is_indexing_ = false;
  bool is_converting_ = false;
  absl::flat_hash_map<std::pair<Type, const Decl*>, const FacetList*> facets_;
  std::vector<std::pair<Type, const FacetList*>> open_facets_;
  absl::flat_hash_map<std::tuple<const Term*, Args, const Decl*>, const Term*> substitutions_;
  absl::flat_hash_map<std::tuple<const Decl*, Type, const Decl*>, Found> witnesses_;
  absl::flat_hash_map<const Decl*, Storage*> storages_;
  absl::flat_hash_map<Type, std::optional<Extent>> extents_;
  absl::flat_hash_map<Type, Node*> defaults_;
  absl::flat_hash_map<std::tuple<const void*, Name, Type>, Decl*> signatures_;
  // Of a name that a later module declares too, in a scope that modules share.
  absl::flat_hash_map<std::tuple<const NameMap*, Name, const Unit*>, Decl*> last_in_unit_;
  absl::flat_hash_set<Name> user_operators_;
  absl::flat_hash_set<Name> hidden_builtins_;
  absl::flat_hash_map<const NameMap*, std::vector<Decl*>> namespace_usings_;
  std::vector<Obligation> obligations_;
  Terms nonempty_packs_;  // Those that an enclosing `__packBranch` has tested.

  bool has_derivatives_ = false;
  std::deque<Decl*> unread_derivatives_;  // Declarations with attributes about derivatives.
  absl::flat_hash_map<const Decl*, DerivativeRules> derivative_rules_;
  absl::flat_hash_map<std::tuple<const Decl*, ir::DerivativeMode, bool>, Decl*> derivatives_;
};

}  // namespace argot::frontend
