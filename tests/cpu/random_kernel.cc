#include "tests/cpu/random_kernel.h"

#include <array>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"

namespace argot::cpu {
namespace {

using absl::StrCat;

constexpr uint32_t kMaxDepth = 4;
constexpr std::array<std::array<uint32_t, 2>, 9> kGroupSizes = {
    {{64, 1}, {32, 2}, {48, 1}, {37, 1}, {8, 8}, {16, 3}, {1, 1}, {3, 5}, {1, 40}}};

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  tests::KernelCase Run() {
    size_ = kGroupSizes[Below(kGroupSizes.size())];
    has_waves_ = Below(2) == 0;
    has_barriers_ = Below(3) == 0;
    tests::KernelCase test = {.path = "random.ir", .dispatch = {3, 2, 1}};
    test.options.wave_size = 8U << Below(4);
    std::string input = "[0";
    for (int i = 0; i < 300; ++i) absl::StrAppend(&input, ",", Below(100));
    test.binds = {{"in", input + "]"}, {"out", StrCat("zeros:", 6 * Invocations())}};
    Line("resource @in: buffer<u32>\nresource @out: rw_buffer<u32> binding 1");
    Line("global @shared: ptr<group, array<u32, $0>>", Invocations());
    Line("entry @main group_size($0, $1)", size_[0], size_[1]);
    for (uint32_t count = Below(3); count != 0; --count) Function(false);
    Function(true);
    test.source = text_;
    return test;
  }

 private:
  struct Value {
    std::string name;
    bool is_common;  // To the whole group.
  };
  // Everything that ends with a block.
  struct Scope {
    std::vector<Value> values;
    std::vector<std::string> variables;
    std::vector<std::string> jumps;  // Each takes two values.
    // The jumps from here on skip no barrier, so they may be taken by part of the group.
    size_t first_free_jump = 0;
    bool is_together = false;  // All of the group that has not returned is here.
    bool may_return = true;
    uint32_t depth = 0;
  };

  uint32_t Below(size_t limit) { return random_() % limit; }
  uint32_t Invocations() const { return size_[0] * size_[1]; }
  std::string Fresh() { return StrCat("%v", names_++); }
  template <typename... Args>
  void Line(std::string_view format, const Args&... arguments) {
    absl::SubstituteAndAppend(&text_, format, arguments...);
    text_ += '\n';
  }
  template <typename... Args>
  std::string Let(std::string_view format, const Args&... arguments) {
    std::string name = Fresh();
    absl::StrAppend(&text_, name, " = ");
    Line(format, arguments...);
    return name;
  }
  const char* OneOf(std::initializer_list<const char*> words) {
    return std::span(words)[Below(words.size())];
  }

  Value Pick(const Scope& scope, bool common = false) {
    while (true) {
      // Recent values are the likeliest.
      const Value& value =
          scope.values[scope.values.size() - 1 - Below(Below(scope.values.size()) + 1)];
      if (value.is_common || !common) return value;
    }
  }

  void Observe(const std::string& value) {
    const std::string old = Let("load %hash");
    Line("store %hash, $0", Let("add $0, $1", Let("mul $0, 31", old), value));
  }

  void Function(bool is_entry) {
    Scope scope;
    // A callee with a barrier is called only by a group that is together.
    scope.is_together = has_barriers_ && (is_entry || Below(2) == 0);
    is_entry_ = is_entry;
    if (is_entry) {
      Line("func @main() {");
    } else {
      Line("func @f$0(%a: u32, %b: u32, %p: ptr<function, u32>) -> u32 never_inline {",
           waits_.size());
      scope.values = {{"%a", false}, {"%b", false}};
      scope.variables = {"%p"};
      scope.may_return = !scope.is_together;
    }
    const bool waits = scope.is_together;
    Line("%x = global_id.x\n%y = global_id.y\n%row = mul %y, $0\n%id = add %row, %x", 3 * size_[0]);
    Line("%hash = buffer_element @out, %id");
    scope.values.push_back({Let("group_id.y"), true});
    scope.values.push_back(
        {Let(OneOf({"local_index", "local_id.x", "local_id.y", "global_id.x"})), false});
    scope.values.push_back({"%id", false});
    if (is_entry && has_barriers_) Exchange(scope, "%id");
    Statements(scope, is_entry ? 3 + Below(8) : 4);
    for (int i = 0; i < 3; ++i) Observe(Pick(scope).name);
    for (const std::string& variable : scope.variables) Observe(Let("load $0", variable));
    Line("return $0\n}", is_entry ? "" : Pick(scope).name);
    waits_.push_back(waits);
  }

  void Exchange(Scope& scope, const std::string& value) {
    const std::string me = Let("local_index");
    Line("store $0, $1\nbarrier.group", Let("element_ptr @shared, $0", me), value);
    const std::string other = Let("rem $0, $1", Let("add $0, $1", me, Below(40)), Invocations());
    scope.values.push_back({Let("load $0", Let("element_ptr @shared, $0", other)), false});
    Line("barrier.group");
  }

  void Arithmetic(Scope& scope) {
    const Value a = Pick(scope);
    Value b = Pick(scope);
    if (Below(2) == 0) b = {OneOf({"1", "2", "3", "5", "63", "64", "4294967290"}), true};
    const char* op =
        OneOf({"add", "add", "sub", "mul", "xor", "and", "min", "max", "shr", "div", "rem"});
    scope.values.push_back({Let("$0 $1, $2", op, a.name, b.name), a.is_common && b.is_common});
  }

  void Memory(Scope& scope) {
    const Value a = Pick(scope);
    const uint32_t choice = Below(6);
    if (choice < 2) {
      std::string index = a.name;
      if (choice == 0) Line("$0: u64 = convert $1", index = Fresh(), a.name);
      scope.values.push_back({Let("load $0", Let("buffer_element @in, $0", index)), a.is_common});
    } else if (choice == 2 || scope.variables.empty()) {
      const std::string array = Fresh();
      Line("$0: ptr<function, array<u32, 4>> = var\nstore $0, [1, 2, 3, 4]", array);
      scope.variables.push_back(Let("element_ptr $0, $1", array, Let("and $0, 3", a.name)));
      scope.variables.push_back(
          Let("element_ptr $0, $1", array, Let("and $0, 3", Pick(scope).name)));
    } else if (choice == 3) {
      scope.values.push_back(
          {Let("load $0", scope.variables[Below(scope.variables.size())]), false});
    } else {
      Line("store $0, $1", scope.variables[Below(scope.variables.size())], a.name);
    }
  }

  void Wave(Scope& scope) {
    const std::string a = Pick(scope).name;
    const char* op = OneOf({"wave_first", "wave_reduce.add", "wave_reduce.min", "wave_prefix.add"});
    scope.values.push_back(
        {Below(4) != 0 ? Let("$0 $1", op, a)
                       : Let("extract $0, 0", Let("wave_ballot $0", Condition(scope, false))),
         false});
    Observe(scope.values.back().name);
  }

  void Call(Scope& scope) {
    if (waits_.empty() || scope.variables.empty()) return;
    const uint32_t callee = Below(waits_.size());
    if (waits_[callee] && !scope.is_together) return;
    const std::string a = Pick(scope).name;
    const std::string b = Pick(scope).name;
    scope.values.push_back(
        {Let("call @f$0($1, $2, $3)", callee, a, b, scope.variables.back()), false});
  }

  std::string Condition(const Scope& scope, bool common) {
    const std::string a = Pick(scope, common).name;
    if (Below(4) == 0) return Let("lt $0, $1", a, Below(100));
    const std::string rest = Let("rem $0, $1", a, 2 + Below(4));
    return Let("$0 $1, 0", OneOf({"eq", "eq", "ne"}), rest);
  }

  std::string TwoValues(const Scope& scope) {
    const std::string a = Pick(scope).name;
    return StrCat(a, ", ", Pick(scope).name);
  }

  // Fills a block and closes it, as a rule with `usual`.
  void Block(Scope scope, const std::string& usual, bool may_jump) {
    Statements(scope, Below(4));
    const size_t first = scope.is_together ? 0 : scope.first_free_jump;
    const uint32_t choice = may_jump ? Below(10) : 10;
    if (choice == 0 && scope.may_return) {
      Line("return $0", is_entry_ ? "" : Pick(scope).name);
    } else if (choice < 5) {
      const std::string& jump = scope.jumps[first + Below(scope.jumps.size() - first)];
      Line("$0 $1", jump, TwoValues(scope));
    } else {
      Line("$0 $1", usual, TwoValues(scope));
    }
    Line("}");
  }

  void Loop(Scope inner, const std::string& head, const std::string& label) {
    const std::string i = Fresh(), carried = Fresh(), a = Fresh(), b = Fresh();
    Line("$0 loop $1 ($2 = 0, $3 = $4) {", head, label, i, carried, Pick(inner).name);
    inner.values.push_back({carried, false});
    inner.values.push_back({i, inner.is_together});
    Scope body = inner;
    body.jumps.push_back(StrCat("continue ", label));
    if (inner.is_together) body.first_free_jump = body.jumps.size();
    Block(body, body.jumps.back(), false);

    Line("continuing ($0: u32, $1: u32) {", a, b);
    inner.values.push_back({a, false});
    inner.values.push_back({b, false});
    inner.jumps.clear();
    inner.first_free_jump = 0;
    inner.may_return = false;
    Statements(inner, Below(2));
    std::string again = Let("lt $0, 3", i);
    if (Below(2) == 0) again = Let("and $0, $1", again, Condition(inner, inner.is_together));
    const std::string count = Let("add $0, 1", i);
    const std::string next = Below(2) == 0 ? Let("add $0, 7", carried) : Pick(inner).name;
    Line("repeat $0 ($1, $2) else ($3)\n}", again, count, next, TwoValues(inner));
  }

  void Construct(Scope& scope) {
    const std::string a = Fresh(), b = Fresh(), label = StrCat("^c", names_++);
    const std::string head = StrCat(a, ": u32, ", b, ": u32 =");
    const std::string exit = StrCat("exit ", label);
    Scope inner = scope;
    ++inner.depth;
    inner.jumps.push_back(exit);
    inner.is_together = scope.is_together && Below(2) == 0;
    if (inner.is_together) inner.first_free_jump = inner.jumps.size();
    const bool common = inner.is_together || Below(4) == 0;
    const uint32_t choice = Below(8);
    if (choice < 4) {
      Line("$0 if $1 $2 {", head, label, Condition(scope, common));
      Block(inner, exit, true);
      Line("else {");
      Block(inner, exit, Below(4) == 0);
    } else if (choice == 4) {
      Line("$0 switch $1 $2 {", head, label, Let("rem $0, 5", Pick(scope, common).name));
      for (const char* arm : {"case 0, 3 {", "case 1 {", "default {"}) {
        Line(arm);
        Block(inner, exit, Below(2) == 0);
      }
      Line("}");
    } else if (choice == 5) {
      Line("$0 scope $1 {", head, label);
      Block(inner, exit, false);
    } else {
      Loop(inner, head, label);
    }
    scope.values.push_back({a, false});
    scope.values.push_back({b, false});
    if (Below(2) == 0) Observe(a);
  }

  void Statements(Scope& scope, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) {
      const uint32_t choice = Below(12);
      if (choice < 4 && scope.depth < kMaxDepth) {
        Construct(scope);
      } else if (choice == 4) {
        Observe(Pick(scope).name);
      } else if (choice == 5 && has_waves_) {
        Wave(scope);
      } else if (choice == 6 && scope.is_together) {
        Exchange(scope, Pick(scope).name);
      } else if (choice == 7) {
        Call(scope);
      } else if (choice >= 10) {
        Memory(scope);
      } else {
        Arithmetic(scope);
      }
    }
  }

  std::mt19937 random_;
  std::string text_;
  uint32_t names_ = 0;
  std::array<uint32_t, 2> size_ = {};
  bool has_waves_ = false;
  bool has_barriers_ = false;
  bool is_entry_ = false;
  std::vector<bool> waits_;  // For each function so far, whether it may hold a barrier.
};

}  // namespace

tests::KernelCase RandomKernel(uint32_t seed) { return Generator(seed).Run(); }

}  // namespace argot::cpu
