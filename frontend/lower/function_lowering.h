#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "frontend/check/checker.h"
#include "frontend/lower/program.h"
#include "ir/builder.h"
#include "support/arena.h"

namespace argot::frontend {

// What an expression denotes, before it is read or written. Its type is concrete, and may say more
// than the expression's: the real type behind an interface, or an array's length.
struct Place {
  enum class Kind : uint8_t {
    kValue,      // `value`
    kPointer,    // `value`
    kParameter,  // `parameter`, with resources in it, in arrays at the indices `operands`
    kRaw,        // In the raw buffer `base`, at the byte offset `value`.
    kMarked,     // At the address `value`, which is that of one of the AddressedVariables.
    kAnywhere,   // The same if that address is marked, and otherwise `base`, in device memory.
                 // The rest are read by reading all of `base`, and written by writing it back.
    kPart,       // `index`
    kElement,    // `value` is the index.
    kSwizzle,    // `node`
    kBits,       // `index` is the shift, and `width` the width.
    kView,       // `base`, converted.
    kAccess,     // `node` is a property or subscript, and `operands` its inputs.
  };

  bool is_address() const { return kind == Kind::kMarked || kind == Kind::kAnywhere; }

  Kind kind;
  Type type;
  ir::Value value = {};
  const Place* base = nullptr;
  uint32_t index = 0;
  uint32_t width = 0;
  const Node* node = nullptr;
  Args args = nullptr;
  std::span<const Place> operands = {};
  const Parameter* parameter = nullptr;
  bool is_detached = false;  // Local memory that holds no derivative.
};

struct Ports;
using Places = absl::InlinedVector<Place, 4>;

// Turns checked code into the IR of one function, with its generic arguments put in.
class FunctionLowering {
 public:
  // Errors inside the core library are reported at `use`.
  FunctionLowering(Program& program, ir::Function& function, Args args, SourceLoc use);

  void LowerBody(const Instance& instance);
  ir::Value LowerInitializer(const Node& initializer);
  void LowerEntryPoint(Decl& function, std::span<Decl* const> uniforms);
  // Of the function, which is `instance`. It may add others to the module.
  ir::DerivativeTraits DerivativeTraitsOf(const Instance& instance);

 private:
  using Value = ir::Value;
  struct Target {
    ir::InstId construct;
    size_t defers;     // How many were pending on entering it.
    Value error = {};  // A catch's variable.
  };

  // function_lowering.cc
  Type Concrete(Type type);
  Type TypeOf(const Node& node) { return Concrete(node.type); }
  ir::TypeId Ir(Type type) { return types_.Of(type, Here()); }
  Value Zero(Type type) { return module_.Zero(Ir(type)); }
  SourceLoc Here() const { return b_.loc() ? b_.loc() : use_; }
  void Locate(const Node& node);
  Place Refuse(Type type, std::string_view message);
  Place Unsupported(Type type, std::string_view what);
  Place ReadSystemValue(Decl& variable, Type type);
  Value Param(size_t index) const { return b_.function().params()[index]; }
  Place InputAt(const Instance& instance, const Decl& input, size_t index);

  // statements.cc
  void Statement(const Node* node);
  void Statements(std::span<Node* const> nodes);
  void Declare(const Node& node);
  void DeclareStatic(Decl& variable, const Node* initializer);
  void Bind(Decl& variable, const Place& initial);
  void Name(const Decl& variable, const Place& place);
  void If(const Node& node);
  void Loop(const Node& node);
  void Switch(const Node& node);
  void HoistDeclarations(std::span<Node* const> nodes);
  void Catch(const Node& node);
  void InScope(const Node& node, absl::FunctionRef<void(ir::InstId)> fill);
  void RunDefers(size_t down_to);
  void Return(Value result);
  void Throw(const Node* handler, const Place& error);

  // expressions.cc
  Value Lower(const Node& node) { return Load(Evaluate(node), TypeOf(node)); }
  Place Evaluate(const Node& node);
  Place EvaluateVariable(const Node& node);
  Value Compute(const Node& node);
  Value Binary(const Node& node);
  Value Arithmetic(ir::Op op, ir::TypeId result, Value left, Value right);
  Value Conditional(const Node& node);
  Value Assign(const Node& node);
  Value Construct(const Node& node);
  Value ConstructStruct(const Node& node);
  Value Default(Type type);
  void AppendPack(const Node& node, ir::Values& out);
  Value Try(const Node& node);
  Value Elementwise(ir::Op op, ir::TypeId result, std::span<const Value> operands);

  // places.cc
  static Place Of(Value value, Type type) { return {Place::Kind::kValue, type, value}; }
  static Place At(Value pointer, Type type) { return {Place::Kind::kPointer, type, pointer}; }
  Place Inside(Place::Kind kind, Type type, const Place& base);
  Place Temporary(Type type) { return At(b_.Var(Ir(type)), type); }
  Place Snapshot(const Place& place) {
    return place.kind == Place::Kind::kParameter ? place : Of(Load(place), place.type);
  }
  Place FromParameter(const Parameter& parameter, std::span<const Place> indices = {});
  Value LoadParameter(const Place& place);
  Value ElementsOf(Value buffer);
  Place Part(const Place& whole, uint32_t index, Type type);
  Place Field(const Place& whole, const Decl& field, Type type);
  Place Element(const Place& whole, Value index, Type type);
  Place Index(const Node& node);
  Place Swizzle(const Place& whole, const Node& node, Type type);
  Place Component(const Place& whole, uint32_t index, Type type);
  Place Access(const Node& node);
  Place Reference(const Place& access, Decl& accessor);
  Place ReturnedPlace(Decl& callee, Args args, std::span<const Place> inputs, Type result);
  Place View(const Place& place, Type type) {
    return place.type == type ? place : Inside(Place::Kind::kView, type, place);
  }
  Value Load(const Place& place, Type as) { return Convert(Load(place), place.type, as); }
  Value Load(const Place& place);
  void Store(const Place& place, Value value);
  Value LoadBits(const Place& place);
  Value MergeBits(Value group, Value value, uint32_t shift, uint32_t width);
  Value RawPointer(const Place& place);
  Value PointerTo(const Place& place);

  // pointers.cc
  ir::AddressSpace SpaceOf(Value pointer) const { return module_.types[b_.TypeOf(pointer)].space; }
  Place AtAddress(Value address, Type type, bool may_be_device);
  Place Beside(Value address, const Place& in_device);
  Place InDevice(Value address, Type type);
  Place LaidOutPointee(const Place& pointer, Value index, Type type);
  Place Pointee(const Place& whole, Value index, Type type);
  Value ByAddress(const Place& place, ir::TypeId result, absl::FunctionRef<Value()> marked,
                  absl::FunctionRef<Value(const Place&)> in_device);
  Value AtomicAtAddress(ir::Op op, const Place& target, std::span<const Value> operands,
                        uint32_t order);
  void NoteCast(Type from, Type to);
  Place Addressable(const Decl& variable, Type type);
  Place Variable(const Decl& variable, Type type);
  Value Address(const Place& place);
  bool IsInVariable(const Place& place) const;
  Value AddressOf(const Node& node);

  // conversions.cc
  Value Convert(Value value, Type from, Type to);
  Value ConvertNumbers(Value value, Shape from, Shape to, ir::TypeId result);
  ir::Values Components(Value value);
  Value FromComponents(ir::TypeId type, std::span<const Value> components);

  // dynamic.cc
  Value Pack(Value value, Type member, Type dynamic);
  Value Unpack(Value value, Type dynamic, Type member);
  Value Dispatch(Value value, Type dynamic, Type result, absl::FunctionRef<Value(Type)> each);
  Value TypeTest(const Node& node);
  Value DynamicObject(const Place& tag, const Place& data, Type dynamic);

  // calls.cc
  Place Call(const Node& node, bool is_no_diff = false);
  Places Inputs(const Node& node, std::span<Decl* const> declared);
  Place Invoke(Decl& callee, Args args, const Places& inputs, Type result, uint32_t lanes = 1);
  std::optional<Place> InvokeOpened(Decl& callee, Args args, const Places& inputs, Type result);
  Place InvokeOnHolder(Decl& callee, Args args, Places inputs, Type holder, Type result);
  Place InvokeByRow(Decl& callee, Args args, const Places& inputs, Type result, Shape shape);
  Value PassReference(const Decl& parameter, const Place& input, bool is_direct,
                      Instance::Input& passed, std::optional<Place>& copy);
  Place InvokeDefinition(Decl& callee, Args args, const Places& inputs, uint32_t lanes);

  // intrinsics.cc
  Place Intrinsic(Decl& callee, Args args, const Places& inputs, Type result);
  Place StaticAssert(const Node& call);
  void Print(const Place& format, const Place& pack);
  Value Opcode(ir::Op op, const Decl& callee, const Places& inputs, Type result);
  Value Atomic(ir::Op op, const Place& target, std::span<const Value> operands, uint32_t order);
  Value EachScalar(Value value, absl::FunctionRef<Value(Value)> apply);
  Value Reinterpret(const Place& source, Type result, bool must_fit_exactly);
  Value AddDifferentials(Value a, Value b);

  // derivatives.cc
  using Fill = absl::FunctionRef<Value(FunctionLowering&)>;
  // Another function, whose result `fill` computes.
  ir::FunctionId Helper(std::string name, std::span<const ir::TypeId> parameters, ir::TypeId result,
                        Fill fill);
  ir::FunctionId Helper(ir::Function declared, Fill fill);
  ir::FunctionId StandIn(const Instance& instance,
                         absl::FunctionRef<Value(FunctionLowering&, const Places&)> fill);
  Ports PortsOf(const DerivativeInfo& derivative, std::span<const Type> real);
  Place Argument(Value value, Type type, bool is_written);
  Place PairOf(Value primal, Value differential, Type type, Pairing pairing = Pairing::kValue);
  ir::FunctionId ByValue(const Ports& ports);
  void LowerDerivative(const Instance& instance);
  Value CallForward(ir::FunctionId function, const Ports& ports,
                    std::span<const Place* const> given, ir::Values arguments);
  void CallReverse(ir::FunctionId function, const Ports& ports, std::span<const Place* const> given,
                   ir::Values arguments, Value of_result);
  Value ApplyForwardRule(const Ports& ports, const Found& rule);
  Value ApplyReverseRule(const Ports& ports, const Found& rule);
  ir::FunctionId AdaptToRule(const Instance& instance, const Found& rule,
                             ir::DerivativeTraits traits);

  // tangents.cc
  bool IsOwnTangent(Type type);
  std::optional<uint32_t> DifferentialPart(Type type, uint32_t index);
  void RequireMatchingParts(Type type);
  Value MapElements(ir::TypeId result, absl::FunctionRef<Value(Value)> element);
  Value ToTangent(Value differential, Type type);
  Value FromTangent(Value tangent, Value primal, Type type);

  // derivative_markers.cc
  enum class Loss : uint8_t { kPlace, kStruct, kInterface, kExposed, kArgument };
  Value Detach(Value value);
  Value Lose(Value value, Loss loss);
  Place WithoutDerivative(Place place);
  bool LacksDerivative(Type structure, uint32_t slot);
  Place NoDiff(const Node& operand);
  void DetachInputs(Decl& callee, Places& inputs);
  void MarkLoopBound(const Node& loop);

  Program& program_;
  Checker& checker_;
  ir::Module& module_;
  TypeMap& types_;
  Discoveries& discoveries_;
  ir::Builder b_;
  Args args_;
  SourceLoc use_;
  Decl* decl_ = nullptr;
  bool has_locations_ = true;
  bool is_no_diff_ = false;  // The call that is being made has `no_diff` before it.
  uint32_t lanes_ = 1;
  int pack_index_ = -1;
  int references_ = 0;  // How many calls that return a place are being lowered in place.
  const Place* current_ = nullptr;  // What the innermost assignment's place held.
  absl::flat_hash_map<const Decl*, Place> locals_;
  absl::flat_hash_map<const Decl*, Place> hoisted_;
  absl::flat_hash_map<ir::InstId, const Decl*> roots_;  // The locals that are a `var` or a `param`.
  absl::flat_hash_map<const Node*, Target> targets_;
  std::vector<const Node*> defers_;
  std::deque<Place> places_;
  std::deque<Places> operand_lists_;
};

}  // namespace argot::frontend
