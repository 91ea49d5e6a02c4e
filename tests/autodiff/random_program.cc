#include "tests/autodiff/random_program.h"

#include <initializer_list>
#include <random>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"

namespace argot::tests {
namespace {

using absl::StrCat;
using absl::Substitute;

constexpr std::string_view kPrelude = R"(
typealias R = double;
typealias R3 = vector<R, 3>;
RWStructuredBuffer<R> results;
RWStructuredBuffer<R> gradients;
RWStructuredBuffer<int> effects;
static uint id;

// The fifth input comes in through custom derivatives.
static R shift, seed;
[ForwardDerivative(hiddenForward), BackwardDerivative(hiddenBackward)]
R hidden(int k) { return shift * (k % 3 + 1) + 0.25; }
DifferentialPair<R> hiddenForward(int k) { return diffPair(hidden(k), seed * (k % 3 + 1)); }
void hiddenBackward(int k, R d) { gradients[id] += d * (k % 3 + 1); }

[ForwardDerivative(bumpForward)]
R bump(R x) { return x / (1 + x * x); }
DifferentialPair<R> bumpForward(DifferentialPair<R> x)
{
    let q = 1 + x.p * x.p;
    return diffPair(bump(x.p), x.d * (2 - q) / (q * q));
}

struct State : IDifferentiable
{
    R x;
    int tag;
    R row[3];
    [Differentiable] R at(int k) { return row[k % 3]; }
    [Differentiable, mutating] void put(int k, R value) { row[k % 3] = value; }
}
)";

constexpr std::string_view kMain = R"(
[Differentiable]
R f(R given[4], int n)
{
    R a = given[0];
    R cells[5] = {given[1], given[2], 0.5, given[3], -0.75};
    let y = $0(a, given[1] - given[3], cells, n);
    return y + 0.5 * a + cells[n % 5];
}

R moved(R given[4], int n, int k, R by)
{
    shift = k == 4 ? by : 0;
    if (k < 4) given[k] += by;
    effects[id] = 0;
    let y = f(given, n);
    shift = 0;
    return y;
}

[numthreads($1, 1, 1)]
void main(uint index : SV_DispatchThreadID)
{
    id = index;
    let n = int(id) + 2;
    R given[4] = {0.31 + 0.17 * id, -0.83 + 0.29 * id, 1.13 - 0.41 * id, 0.57 * id - 0.47};
    var pair = diffPair(given);
    bwd_diff(f)(pair, n, 1);
    let inReverse = effects[id];
    [loop] for (int k = 0; k < 5; ++k)
    {
        let row = (id * 5 + k) * $2;
        R direction[4] = {};
        if (k < 4) direction[k] = 1;
        seed = k == 4 ? 1 : 0;
        effects[id] = 0;
        results[row] = fwd_diff(f)(diffPair(given, direction), n).d;
        results[row + 1] = k < 4 ? pair.d[k] : gradients[id];
        let inForward = effects[id];
        R values[4];
        [loop] for (int j = 0; j < 4; ++j)
            values[j] = moved(given, n, k, (j < 2 ? 1e-5 : 1e-6) * (j % 2 == 0 ? 1 : -1));
        results[row + 2] = (values[0] - values[1]) / 2e-5;
        results[row + 3] = (values[2] - values[3]) / 2e-6;
        moved(given, n, k, 0);
        results[row + 4] = abs(inForward - effects[id]) + abs(inReverse - effects[id]);
    }
}
)";

// Every function has one signature and the same locals, so any statement may go anywhere.
class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed), reads_effects_(Chance(25)) {}

  std::string Program() {
    std::string text = StrCat("//! bind results=zeros:", kInvocations * kInputs * kColumns,
                              "\n//! bind gradients=zeros:", kInvocations,
                              "\n//! bind effects=zeros:", kInvocations, "\n", kPrelude);
    for (const uint32_t count = 1 + Below(3); costs_.size() < count;) text += Function();
    return text + Substitute(kMain, StrCat("g", costs_.size() - 1), kInvocations, int{kColumns});
  }

 private:
  static constexpr uint32_t kMaxTrips = 300;  // Of one statement, in one call.

  uint32_t Below(size_t limit) { return random_() % limit; }
  bool Chance(uint32_t percent) { return Below(100) < percent; }
  std::string_view OneOf(std::initializer_list<std::string_view> all) {
    return all.begin()[Below(all.size())];
  }

  // Replaces each code: $e an expression, $v a variable, $i an integer, $c a condition and $b a
  // block. One at a time, so that a seed gives the same program with every compiler.
  std::string Fill(std::string_view pattern, int depth) {
    std::string text;
    for (size_t at = 0; at < pattern.size(); ++at) {
      const char code = pattern[at] == '$' ? pattern[++at] : '\0';
      text += code == 'e'   ? Expression(depth - 1)
              : code == 'v' ? Variable()
              : code == 'i' ? Integer()
              : code == 'c' ? Condition()
              : code == 'b' ? Block(depth - 1)
                            : std::string(1, pattern[at]);
    }
    return text;
  }

  std::string Integer() {
    if (Chance(20)) return std::string(OneOf({"n", "1", "s.tag", "int(noise >> 28)"}));
    const std::string counter = counters_.empty() ? "n" : counters_[Below(counters_.size())];
    return Chance(60) ? counter : StrCat("(", counter, " + ", 1 + Below(4), ")");
  }

  std::string Variable() {
    if (!arrays_.empty() && Chance(25)) return arrays_[Below(arrays_.size())] + Fill("[$i % 5]", 0);
    return Fill(OneOf({"a", "a", "b", "c", "c", "v.y", "v[$i % 3]", "s.x", "s.row[$i % 3]",
                       "cells[$i % 5]", "cells[$i % 5]", "cells[2]"}),
                0);
  }

  std::string Condition() {
    return Fill(OneOf({"$v > 0.137", "$v < $v - 0.071", "$i % 2 == 0", "$i > 3",
                       "$i % 3 != 1 && $v > -0.313"}),
                0);
  }

  std::string Expression(int depth) {
    if (depth <= 0) {
      if (reads_effects_ && Chance(10)) return "R(effects[id] % 3)";
      return Chance(75) ? Variable()
                        : Fill(OneOf({"hidden($i)", "s.at($i)", "R(0.7)", "R($i % 4)"}), 0);
    }
    return Fill(OneOf({"($e + $e)", "($e - $e)", "($e * $e)", "($e * $e)", "($e / (2 + cos($e)))",
                       "sin($e)", "bump($e)", "exp(bump($e))", "log(2 + bump($e))", "atan($e)",
                       "max($e, 0.3 * $e + 0.211)", "abs($e + 0.019)", "($c ? $e : $e)",
                       "pow(1.5 + bump($e), bump($e))", "length(v + R3($e, 1, 2))",
                       "dot(v.zxy, R3($v, $v, 0.5))", "lerp($v, $v, bump($e))"}),
                depth);
  }

  std::string Block(int depth) {
    const size_t arrays = arrays_.size();
    std::string text = "{\n";
    for (uint32_t count = 1 + Below(3); count-- > 0;) text += Statement(depth) + "\n";
    arrays_.resize(arrays);
    return text + "}";
  }

  std::string Statement(int depth) {
    const uint32_t kind = Below(depth > 0 ? 100 : 58);
    if (kind < 30) {
      return Fill(OneOf({"$v = sin($e);", "$v = 0.5 * $v + bump($e);", "$v += 0.1 * bump($e);",
                         "$v *= 0.8 * cos($e);", "s.put($i, tanh($e));", "v = sin(v.yzx + $e);",
                         "v.zx = cos(vector<R, 2>($e, $v));"}),
                  3);
    }
    if (kind < 38) {
      return Fill(OneOf({"effects[id] += 1;", "noise = noise * 1664525 + 1013904223;",
                         "if (effects[id] % 2 == 0 && $c) effects[id] += 3;", "s.tag = $i;",
                         "{ let old = s; s.x = a; a = old.at($i); }"}),
                  0);
    }
    if (kind < 43) {
      if (!arrays_.empty() && Chance(50)) return StrCat("cells = ", arrays_.back(), ";");
      std::string name = StrCat("t", names_++);
      std::string text = StrCat("R ", name, "[5] = ", Fill(OneOf({"cells;", "{$v, $v, 1};"}), 0));
      arrays_.push_back(std::move(name));
      return text;
    }
    if (kind < 51) {
      if (counters_.empty() || Chance(20)) return Fill("if ($c) return $e;", 2);
      return Fill(
          OneOf({"if ($c) break;", "if ($c) continue;", "if ($c) { c = sin($e); continue; }"}), 2);
    }
    if (kind < 58) return Call();
    if (kind < 70) return Fill(OneOf({"if ($c) $b", "if ($c) $b else $b"}), depth);
    if (kind < 74)
      return Fill("switch ($i % 4) { case 0: $b break; case 1: $b default: $b }", depth);
    return Loop(depth);
  }

  std::string Call() {
    const uint32_t callee = costs_.empty() ? 0 : Below(costs_.size());
    if (costs_.empty() || trips_ * costs_[callee] > kMaxTrips) return Fill("c = bump($e);", 2);
    cost_ = std::max(cost_, trips_ * costs_[callee]);
    return StrCat("c = sin(g", callee, Fill("(b, $v, cells, n));", 0));
  }

  std::string Loop(int depth) {
    // `n` is from 2 to 5, and the longest loops outlast a window.
    const bool is_long = trips_ * 80 <= kMaxTrips && Chance(30);
    const uint32_t most = is_long ? 80 : 6;
    if (trips_ * most > kMaxTrips) return Fill("a = sin($e);", 2);
    const std::string i = StrCat("i", names_++);
    const std::string_view limit = is_long ? OneOf({"16 * n", "70"}) : OneOf({"n", "n", "3", "5"});
    // A promise may be broken, unless the loop can't be run again.
    const std::string promise = reads_effects_ || Chance(25) ? StrCat("[MaxIters(", most, ")] ")
                                : Chance(40)                 ? "[MaxIters(2)] "
                                                             : "";
    const std::string_view hint = OneOf({"", "[loop] ", "[loop] "});
    const uint32_t outer = std::exchange(trips_, trips_ * most);
    cost_ = std::max(cost_, trips_);
    counters_.push_back(i);
    const std::string body =
        Chance(70)
            ? Block(depth - 1)
            : Fill(OneOf({"{ c += 0.1 * bump($e); }",
                          "{ noise = noise * 69069 + 1; c -= 0.01 * bump(b + R(noise >> 29)); }",
                          "{ if ($c) c += 0.1 * sin(cells[$i % 5] * a); }"}),
                   2);
    counters_.pop_back();
    trips_ = outer;
    return Substitute(
        OneOf({"$0$1for (int $2 = 0; $2 < $3; ++$2) $4", "$0$1for (int $2 = 0; $2 < $3; ++$2) $4",
               "$0$1for (int $2 = $3; $2 > 0; $2 -= 2) $4",
               "$0$1for (int $2 = 1; $2 <= $3; $2 *= 2) $4",
               "$0$1for (int $2 = 0; $2 != $3; ++$2, b = 0.9 * sin(b + a)) $4",
               "{ int $2 = 0; $0$1while ($2++ < $3) $4 }",
               "{ int $2 = 0; $0$1do $4 while (++$2 < $3); }"}),
        promise, hint, i, limit, body);
  }

  std::string Function() {
    cost_ = 1;
    std::string text =
        StrCat("\n[Differentiable]", OneOf({"", "", "[PreferRecompute]", "[PreferCheckpoint]"}),
               "\nR g", costs_.size(), R"((inout R a, R b, inout R cells[5], int n)
{
R c = a * b;
R3 v = R3(a, b, cells[1]);
State s = {b, 2, {a, c, 0.2}};
uint noise = n * 2654435761u;
)");
    for (uint32_t count = 2 + Below(3); count-- > 0;) text += Statement(3) + "\n";
    arrays_.clear();
    costs_.push_back(cost_);
    return text + "return c + b * v.y + s.x + s.at(n) + v.x - v.z;\n}\n";
  }

  std::mt19937 random_;
  const bool reads_effects_;
  std::vector<std::string> counters_, arrays_;
  std::vector<uint32_t> costs_;  // Of each function: the most times that a statement in it runs.
  uint32_t cost_ = 1;
  uint32_t trips_ = 1;
  uint32_t names_ = 0;
};

}  // namespace

std::string RandomDifferentiableProgram(uint32_t seed) { return Generator(seed).Program(); }

}  // namespace argot::tests
