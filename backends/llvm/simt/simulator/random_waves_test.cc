// Random control flow, some of it uniform and some not, with wave operations wherever they can go.
// $SEEDS says how many programs to try.

#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "tests/harness/harness.h"

namespace argot::simt::simulator {
namespace {

constexpr std::string_view kPrelude = R"(
resource @out: rw_buffer<u32>
func @put(%value: u32) always_inline {
  %i = global_id.x
  %to = buffer_element @out, %i
  %old = load %to
  %mixed = mul %old, 31
  %new = add %mixed, %value
  store %to, %new
}
)";

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  std::string Program() {
    Line("entry @main group_size($0)", Pick<int>({64, 64, 20, 80}));
    Line("func @helper(%a: u32) $0 {", Pick<std::string>({"never_inline", "always_inline"}));
    Body({.varying = {"%i", "%a"}, .depth = 2});
    may_call_ = true;
    Line("func @main() {\ncall @put(1)");
    Body({.varying = {"%i"}});
    return text_;
  }

 private:
  static constexpr int kMaxDepth = 4;

  struct Scope {
    std::vector<std::string> varying;
    std::vector<std::string> uniform = {"%g"};
    std::vector<std::string> jumps = {"return"};
    int depth = 0;
  };

  uint32_t Below(size_t bound) { return random_() % bound; }
  template <typename T>
  T Pick(const std::vector<T>& choices) {
    return choices[Below(choices.size())];
  }
  template <typename... Args>
  void Line(std::string_view format, const Args&... args) {
    absl::StrAppend(&text_, absl::Substitute(format, args...), "\n");
  }
  std::string Name(std::string_view sigil) { return absl::StrCat(sigil, "v", names_++); }
  std::string Define(std::string_view op, std::string_view a, std::string_view b = {}) {
    std::string name = Name("%");
    Line("$0 = $1 $2$3$4", name, op, a, b.empty() ? "" : ", ", b);
    return name;
  }

  std::string Number(const Scope& scope, uint32_t bound) {
    std::string x = Pick(Below(3) == 0 ? scope.uniform : scope.varying);
    x = Define("mul", x, absl::StrCat(Below(99999) * 2 + 1));
    x = Define("add", x, Pick(scope.uniform));
    x = Define("shr", x, absl::StrCat(Below(6)));
    return Define("rem", x, absl::StrCat(bound));
  }

  void Body(const Scope& scope) {
    Line("%i = local_index\n%g = group_id.x");
    Statements(scope, 4);
    Line("}");
  }

  void Block(std::string_view opening, Scope scope, bool may_jump) {
    Line("$0 {", opening);
    ++scope.depth;
    Statements(scope, Below(4));
    if (may_jump && !scope.jumps.empty() && Below(2) == 0) Line("$0", Pick(scope.jumps));
    Line("}");
  }

  void Statements(Scope scope, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) {
      const uint32_t choice = Below(scope.depth < kMaxDepth ? 20 : 9);
      if (choice < 8) {
        const auto op = Pick<std::string>({"wave_reduce.add", "wave_first", "wave_prefix.add"});
        const std::string result = Define(op, Pick(scope.varying));
        Line("call @put($0)", result);
        (op == "wave_prefix.add" ? scope.varying : scope.uniform).push_back(result);
      } else if (choice < 9) {
        Line("call @$0($1)", may_call_ ? "helper" : "put", Pick(scope.varying));
      } else if (choice < 14) {
        Block("if " + Define("eq", Number(scope, 2 + Below(3)), "0"), scope, true);
        if (Below(2) == 0) Block("else", scope, true);
      } else if (choice < 15) {
        Line("switch $0 {", Number(scope, 5));
        for (const char* label : {"case 0, 3", "case 1", "default"}) Block(label, scope, true);
        Line("}");
      } else if (choice < 16) {
        Scope inner = scope;
        const std::string label = Name("^");
        inner.jumps.push_back("exit " + label);
        Block("scope " + label, inner, false);
      } else {
        Loop(scope);
      }
    }
  }

  void Loop(Scope scope) {
    const std::string limit = Below(5) == 0 ? "3" : Number(scope, 4);
    const std::string label = Name("^");
    const std::string counter = Name("%");
    scope.uniform.push_back(counter);
    for (const char* jump : {"exit ", "exit ", "continue "}) scope.jumps.push_back(jump + label);
    Block(absl::Substitute("loop $0 ($1 = 0)", label, counter), scope, false);
    Line("continuing {");
    scope.jumps.clear();
    scope.depth += 2;
    Statements(scope, Below(3) == 0 ? 1 : 0);
    const std::string next = Define("add", counter, "1");
    Line("repeat $0 ($1)\n}", Define("lt", next, limit), next);
  }

  std::mt19937 random_;
  std::string text_{kPrelude};
  int names_ = 0;
  bool may_call_ = false;
};

void CompareWithTheInterpreter(std::string_view target, uint32_t wave_size) {
  const char* count = std::getenv("SEEDS");
  const uint32_t seeds = count != nullptr ? std::stoul(count) : 16;
  for (uint32_t seed = 0; seed < seeds; ++seed) {
    tests::KernelCase test = {.path = "random.ir",
                              .source = Generator(seed).Program(),
                              .dispatch = {3, 1, 1},
                              .binds = {{"out", "zeros:240"}}};
    test.options.wave_size = wave_size;
    test.options.optimization = 0;
    const absl::StatusOr<tests::Buffers> expected = tests::Run(test, "interpreter");
    ASSERT_TRUE(expected.ok()) << expected.status() << test.source;
    test.options.optimization = seed % 4;
    const absl::StatusOr<tests::Buffers> actual = tests::Run(test, target);
    const absl::Status status =
        actual.ok() ? tests::Compare(test, *actual, *expected) : actual.status();
    ASSERT_TRUE(status.ok()) << "seed " << seed << ": " << status.message() << test.source;
  }
}

TEST(RandomWaves, Ptx) { CompareWithTheInterpreter("ptx", 32); }
TEST(RandomWaves, Amdgpu) { CompareWithTheInterpreter("amdgpu", 64); }

}  // namespace
}  // namespace argot::simt::simulator
