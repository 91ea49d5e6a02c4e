#include "tests/differential/random_program.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "tests/differential/expressions.h"

namespace argot::tests {
namespace {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

constexpr uint32_t kGroups = 3;
constexpr uint32_t kMaxNesting = 4;
constexpr uint32_t kMaxTrips = 4;
// The statements that one call may run.
constexpr uint32_t kMaxCost = 2000;
// Where a group has rows, they hold whole waves of 8, since Vulkan may end a wave at a row.
constexpr std::array<std::array<uint32_t, 2>, 8> kGroupSizes = {
    {{8, 1}, {1, 1}, {64, 1}, {37, 1}, {72, 1}, {32, 2}, {16, 3}, {8, 8}}};

// Each is written out only if the program mentions its name, after those that it needs.
struct Declaration {
  std::string name;
  std::string text;
};

struct Callee {
  struct Parameter {
    RandomType type;
    std::string_view direction;
  };

  std::string name;
  RandomType result = {};
  std::vector<Parameter> parameters = {};
  bool is_generic = false;
  bool waits = false;  // At barriers.
  uint32_t cost = 0;
};

// What a statement may do where it stands.
struct Context {
  struct Jump {
    std::string text;
    bool skips_barriers;
  };

  std::vector<Jump> jumps = {};  // Out of loops and switches.
  bool is_together = false;      // All of the group is here.
  uint32_t nesting = 0;
  uint32_t trips = 1;
};

class Generator {
 public:
  Generator(Chooser& choose, bool is_small) : choose_(choose), make_(choose), is_small_(is_small) {}

  std::string Run() {
    const auto [width, height] = choose_.From(kGroupSizes);
    size_ = width * height;
    make_.has_waves = choose_.OneIn(2);
    make_.has_other_scalars = choose_.Below(4) != 0;
    has_barriers_ = choose_.OneIn(2);
    DeclareBuiltins();
    for (int i = 0; i < 3; ++i) choose_.Part([&] { return DeclareAggregate(); });
    DeclareMemory();
    for (int i = 0; i < 2; ++i) choose_.Part([&] { return DeclareOperator(i); });
    for (int i = 0; i < (is_small_ ? 1 : 3); ++i) choose_.Part([&] { return DeclareFunction(); });

    Callee main{.name = "", .waits = has_barriers_};
    std::string text = Substitute(
        "[numthreads($0, $1, 1)]\nvoid main(uint index : SV_GroupIndex, uint3 groupId : "
        "SV_GroupID) "
        "{\n    t = index;\n    group = groupId.x;\n    id = group * $2 + t;\n$3}\n",
        width, height, size_, Body(main, {}, is_small_ ? 4 : 14));
    std::ranges::reverse(declarations_);
    for (const auto& [name, declaration] : declarations_) {
      if (absl::StrContains(text, name)) text.insert(0, declaration);
    }
    // The tolerance lets only the sign of a zero differ, which `min` and `max` leave open.
    return Substitute("//! dispatch $0\n//! tolerance 1e-30\n$1", kGroups, text);
  }

 private:
  void Declare(std::string name, std::string text) {
    declarations_.push_back({std::move(name), std::move(text) + "\n"});
  }

  void DeclareBuffer(std::string_view type, const std::string& name, std::string_view contents) {
    Declare(name + "[", Substitute("//! bind $0=$1\n$2 $0;", name, contents, type));
  }

  void DeclareBuiltins() {
    const std::string each = StrCat("zeros:", kGroups * size_);
    Declare("TAME", "#define TAME(T, x) (floor(clamp(x, T(-30), T(30)) * T(4)) * T(0.25))");
    Declare("zero", "uniform uint zero;");
    Declare("group", "static uint t, group, id;");
    DeclareBuffer("StructuredBuffer<uint>", "input", "random:300:0:1000");
    DeclareBuffer("RWStructuredBuffer<uint>", "hashes", each);
    DeclareBuffer("RWStructuredBuffer<uint>", "scattered", StrCat("zeros:", 2 * kGroups * size_));
    DeclareBuffer("RWStructuredBuffer<uint>", "totals", "zeros:16");
    Declare("cells[", Substitute("groupshared uint cells[$0];", size_));
    Declare("see(", "void see(uint x) { hashes[id] = hashes[id] * 31 + x; }");
    Declare("IOperator", "interface IOperator { uint apply(uint x); }");
  }

  // Statements that show all of a value.
  std::string See(const Place& value) const {
    if (value.type.is_aggregate()) return Substitute("see$0($1);", value.type.Name(), value.text);
    std::vector<std::string> calls;
    for (uint32_t i = 0; i < value.type.count; ++i) {
      const std::string text = value.type.count == 1 ? value.text : StrCat(value.text, "[", i, "]");
      for (const std::string& word : Expressions::Digest({text, {value.type.scalar}})) {
        calls.push_back(Substitute("see($0);", word));
      }
    }
    return absl::StrJoin(calls, " ");
  }

  bool DeclareAggregate() {
    const std::string name = StrCat("T", make_.aggregates.size());
    Aggregate aggregate{.parts = {}, .is_array = choose_.OneIn(2)};
    const uint32_t count = 1 + choose_.Below(4);
    std::string fields, makes, sees;
    make_.visible = {{"x"}};
    const bool has_waves = std::exchange(make_.has_waves, false);
    for (uint32_t i = 0; i < count; ++i) {
      const RandomType type = i > 0 && aggregate.is_array ? aggregate.parts[0] : make_.AnyType();
      aggregate.parts.push_back(type);
      const std::string part = aggregate.is_array ? StrCat("v[", i, "]") : StrCat("v.f", i);
      StrAppend(&fields, " ", type.Name(), " f", i, ";");
      StrAppend(&makes, " ", part, " = ", make_.Of(type, i % 2), ";");
      StrAppend(&sees, " ", See({part, type}));
    }
    make_.has_waves = has_waves;
    Declare(name, aggregate.is_array
                      ? Substitute("typedef $0 $1[$2];", aggregate.parts[0].Name(), name, count)
                      : Substitute("struct $0 {$1 }", name, fields));
    Declare("make" + name, Substitute("$0 make$0(uint x) { $0 v;$1 return v; }", name, makes));
    Declare("see" + name, Substitute("void see$0($0 v) {$1 }", name, sees));
    make_.aggregates.push_back(std::move(aggregate));
    return true;
  }

  void DeclareMemory() {
    const RandomType record = make_.AnyType();
    const RandomType state = make_.AnyType();
    DeclareBuffer(Substitute("RWStructuredBuffer<$0 >", record.Name()), "records",
                  StrCat("zeros:", kGroups * size_));
    Declare("state", Substitute("static $0 state = {};", state.Name()));
    globals_ = {{"id"},
                {"t"},
                {.text = "group", .is_uniform = true},
                {.text = "input[group]", .is_uniform = true},
                {"input[id]"},
                {"state", state, true},
                {"records[id]", record, true}};
  }

  bool DeclareOperator(int number) {
    const std::string name = StrCat("Operator", number);
    Callee apply{.name = "apply"};
    Declare(name, Substitute("struct $0 : IOperator {\nuint bias;\nuint apply(uint x) {\n$1}\n}",
                             name, Body(apply, {{"bias"}, {"x"}}, is_small_ ? 0 : 2)));
    operator_cost_ = std::max(operator_cost_, apply.cost);
    has_operators_ = number == 1;
    return true;
  }

  bool DeclareFunction() {
    Callee callee{.name = StrCat("function", callees_.size()), .result = make_.AnyType()};
    callee.is_generic = choose_.OneIn(3);
    callee.waits = choose_.OneIn(2) && has_barriers_;
    const char* const attribute = choose_.From(std::array{"", "[noinline] ", "[ForceInline] "});
    std::vector<Place> names;
    std::vector<std::string> parameters;
    for (uint32_t count = choose_.Below(4); count > 0; --count) {
      const RandomType type = make_.AnyType();
      callee.parameters.push_back({type, choose_.From(std::array{"", "", "inout "})});
      names.push_back({Fresh(), type, true});
      parameters.push_back(
          StrCat(callee.parameters.back().direction, type.Name(), " ", names.back().text));
    }
    std::string first;
    if (callee.is_generic) {
      parameters.emplace_back("O op");
      first = "    uint applied = op.apply(t + N);\n";
      names.insert(names.end(), {{.text = "N", .is_uniform = true}, {"applied"}});
      callee.cost = operator_cost_;
    }
    const std::string body = Body(callee, names, is_small_ ? 2 : 5);
    Declare(callee.name,
            Substitute("$0$1 $2$3($4) {\n$5$6}", attribute, callee.result.Name(), callee.name,
                       callee.is_generic ? "<let N : uint, O : IOperator>" : "",
                       absl::StrJoin(parameters, ", "), first, body));
    callees_.push_back(std::move(callee));
    return true;
  }

  std::string Fresh() { return StrCat("v", names_++); }

  std::string Body(Callee& function, const std::vector<Place>& parameters, uint32_t most) {
    function_ = &function;
    make_.visible = globals_;
    make_.visible.insert(make_.visible.end(), parameters.begin(), parameters.end());
    const size_t first = make_.visible.size();
    std::string text = Statements({.is_together = function.waits}, most, most / 2);
    for (size_t i = first; i < make_.visible.size(); ++i) text += Indent(See(make_.visible[i]));
    return text + Indent(function.name.empty() ? "see(id);" : Return());
  }

  static std::string Indent(std::string_view text) {
    return text.empty() ? "" : StrCat("    ", absl::StrReplaceAll(text, {{"\n", "\n    "}}), "\n");
  }

  std::string Statements(const Context& context, uint32_t most, uint32_t least) {
    return choose_.Part([&] {
      std::string text;
      for (uint32_t count = least + choose_.Below(most - least + 1); count > 0; --count) {
        text += Indent(choose_.Part([&] { return Statement(context); }));
      }
      return text;
    });
  }

  std::string Block(const Context& context, bool may_jump) {
    const size_t outer = make_.visible.size();
    std::string text = Statements(context, is_small_ ? 2 : 3, 1);
    if (may_jump) text += Indent(choose_.Part([&] { return Jump(context); }));
    make_.visible.resize(outer);
    return StrCat("{\n", text, "}");
  }

  std::string Return() {
    return function_->name.empty() ? "return;"
                                   : Substitute("return $0;", make_.Of(function_->result, 2));
  }

  std::string Jump(const Context& context) {
    std::vector<std::string_view> options;
    for (const Context::Jump& jump : context.jumps) {
      if (context.is_together || !jump.skips_barriers) options.push_back(jump.text);
    }
    const uint32_t kind = choose_.Below(8);
    if (kind == 7 && (context.is_together || !function_->waits)) return Return();
    return kind >= 4 && !options.empty() ? std::string(choose_.From(options)) : "";
  }

  std::string Statement(const Context& context) {
    const uint32_t kind = choose_.Below(20);
    function_->cost += context.trips;
    if (kind == 0) return "";
    if (kind < 3) return Substitute("see($0);", make_.Uint(3));
    if (kind < 6) return Variable(make_.AnyType(), "");
    if (kind < 9) return Assignment();
    if (kind == 9) return Effect();
    if (kind == 10) return context.is_together ? Exchange() : Effect();
    if (kind < 13) return Call(context);
    if (context.nesting == (is_small_ ? kMaxNesting - 1 : kMaxNesting)) return Assignment();
    Context inner = context;
    ++inner.nesting;
    const bool is_uniform = choose_.OneIn(3);
    inner.is_together &= is_uniform;
    return kind < 16    ? If(inner, is_uniform)
           : kind == 16 ? Switch(inner, is_uniform)
                        : Loop(inner, is_uniform);
  }

  std::string Variable(RandomType type, std::string value) {
    const bool is_uniform = value.empty() && !type.is_aggregate() && choose_.OneIn(5);
    if (value.empty()) value = make_.Of(type, 2, is_uniform);
    make_.visible.push_back({Fresh(), type, !is_uniform, is_uniform});
    return Substitute("$0 $1 = $2;", type.Name(), make_.visible.back().text, value);
  }

  std::string Assignment() {
    const Place target = make_.Target();
    const bool is_integer = !target.type.is_aggregate() && !target.type.is_float();
    const char* const assign = is_integer ? choose_.From(std::array{"=", "=", "+=", "^="}) : "=";
    return Substitute("$0 $1 $2;", target.text, assign, make_.Of(target.type, 3));
  }

  // Each part of `totals` takes one operation, so that their order can't matter.
  std::string Effect() {
    static constexpr std::array kForms = {
        "InterlockedAdd(totals[$0 % 4], $1);",
        "InterlockedMax(totals[4 + $0 % 4], $1);",
        "InterlockedXor(totals[8 + group], $0 + $1);",
        "InterlockedOr(totals[12 + $0 % 8], $1);",
        "scattered[2 * id + $0 % 2] += $1;",
        "scattered[2 * id + 1000 * ($0 % 2)] = $1;",
        "{ uint old; InterlockedExchange(scattered[2 * id], $0, old); see(old + $1); }",
        "{ uint old; InterlockedCompareExchange(scattered[2 * id], $0, $1, old); see(old); }"};
    const char* const form = choose_.From(kForms);
    const std::string a = make_.Uint(1);
    return Substitute(form, a, make_.Uint(2));
  }

  std::string Exchange() {
    constexpr std::string_view kBarrier = "GroupMemoryBarrierWithGroupSync();\n";
    std::string text = Substitute("cells[t] = $0;\n$1", make_.Uint(2), kBarrier);
    if (choose_.OneIn(3)) {
      StrAppend(&text, Substitute("InterlockedAdd(cells[$0 % $1], t);\n", make_.Uint(1), size_),
                kBarrier);
    }
    const std::string other = Substitute("cells[(t + $0) % $1]", make_.Uint(1), size_);
    return StrCat(text, Variable({}, other), "\n", kBarrier.substr(0, kBarrier.size() - 1));
  }

  std::string Operator() {
    const uint32_t number = choose_.Below(2);
    return Substitute("Operator$0($1)", number, make_.Uint(0));
  }

  std::string Call(const Context& context) {
    const uint32_t which = choose_.Below(callees_.size() + 1);
    const bool is_dynamic = which == callees_.size();
    const uint32_t cost = context.trips * (is_dynamic ? operator_cost_ : callees_[which].cost);
    if (!has_operators_ || function_->cost + cost > kMaxCost) return Assignment();
    function_->cost += cost;
    if (is_dynamic) {
      const std::string name = Fresh();
      std::string text = Substitute("IOperator $0 = $1;\n", name, Operator());
      const std::string condition = make_.Condition(1);
      StrAppend(&text, Substitute("if ($0) $1 = $2;\n", condition, name, Operator()));
      return text + Variable({}, Substitute("$0.apply($1)", name, make_.Uint(1)));
    }

    const Callee& callee = callees_[which];
    if (callee.waits && !context.is_together) return Assignment();
    std::string before;
    std::vector<std::string> arguments;
    for (const auto& [type, direction] : callee.parameters) {
      std::string argument = direction.empty() ? make_.Of(type, 1) : make_.Target(&type).text;
      if (argument.empty()) {
        StrAppend(&before, Variable(type, make_.Of(type, 1)), "\n");
        argument = make_.visible.back().text;
      }
      arguments.push_back(std::move(argument));
    }
    std::string name = callee.name;
    if (callee.is_generic) {
      arguments.push_back(Operator());
      const std::string_view type = arguments.back();
      StrAppend(&name, "<", choose_.Below(3), ", ", type.substr(0, type.find('(')), ">");
    }
    return before +
           Variable(callee.result, Substitute("$0($1)", name, absl::StrJoin(arguments, ", ")));
  }

  std::string If(const Context& inner, bool is_uniform) {
    std::string text = StrCat("if (", make_.Condition(1, is_uniform), ") ");
    text += Block(inner, true);
    return choose_.OneIn(2) ? StrCat(text, " else ", Block(inner, true)) : text;
  }

  std::string Switch(Context inner, bool is_uniform) {
    std::erase_if(inner.jumps, [](const Context::Jump& jump) { return jump.text == "break;"; });
    inner.jumps.push_back({"break;", inner.is_together});
    std::string text = Substitute("switch ($0 % 5) {\n", make_.Uint(1, is_uniform));
    for (const char* const labels : {"case 0: case 3: ", "case 1: ", "default: "}) {
      StrAppend(&text, labels, Block(inner, true));
      text += choose_.OneIn(3) ? "\n" : " break;\n";
    }
    return text + "}";
  }

  std::string Loop(Context inner, bool is_uniform) {
    const std::string i = Fresh();
    const std::string label = i + "loop";
    std::erase_if(inner.jumps, [](const Context::Jump& jump) {
      return jump.text == "break;" || jump.text == "continue;";
    });
    for (const std::string& jump : {std::string("break;"), {"continue;"}, "break " + label + ";"}) {
      inner.jumps.push_back({jump, inner.is_together});
    }
    inner.trips *= kMaxTrips;
    static constexpr std::array kForms = {
        "$3for (uint $0 = 0; $0 < $1; ++$0) $2", "$3[unroll] for (uint $0 = 0; $0 < 3; ++$0) $2",
        "$3for (uint $0 = $1; $0 != 0; $0--) $2", "uint $0 = 0;\n$3while ($0++ < $1) $2",
        "uint $0 = 0;\n$3do $2 while (++$0 < $1);"};
    const char* const form = choose_.From(kForms);
    // The bound is read at every trip, and may change.
    const std::string bound = Substitute("$0 % $1", make_.Uint(1, is_uniform), kMaxTrips + 1);
    make_.visible.push_back({.text = i, .is_uniform = inner.is_together});
    const std::string body = Block(inner, false);
    make_.visible.pop_back();
    return Substitute(form, i, bound, body, absl::StrContains(body, label) ? label + ": " : "");
  }

  Chooser& choose_;
  Expressions make_;
  bool is_small_;
  uint32_t size_ = 1;
  bool has_barriers_ = false;
  bool has_operators_ = false;
  uint32_t operator_cost_ = 0;
  uint32_t names_ = 0;
  std::vector<Declaration> declarations_;
  std::vector<Place> globals_;
  std::vector<Callee> callees_;
  Callee* function_ = nullptr;  // The entry point has no name.
};

}  // namespace

std::string RandomProgram(Chooser& choose, bool is_small) {
  return Generator(choose, is_small).Run();
}

}  // namespace argot::tests
