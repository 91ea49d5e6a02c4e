// Prints kernel cases that apply each elementwise opcode to each pair of edge values of each scalar
// type, alone and in vectors. With "exact" it covers the opcodes that have one right result, and
// with "maths" those that may need the maths library.

#include <cmath>
#include <cstdio>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "ir/evaluate.h"

namespace argot::tests {
namespace {

using ir::Op;
using ir::TypeKind;
using ir::Typing;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

std::vector<uint64_t> FloatBits(TypeKind kind, const std::vector<double>& numbers) {
  std::vector<uint64_t> bits;
  for (const double number : numbers) {
    bits.push_back(ir::FromDouble(kind, number));
    if (!std::isnan(number)) bits.push_back(ir::FromDouble(kind, -number));
  }
  return bits;
}

// No result of these is a denormal f32, which a GPU may flush.
std::vector<uint64_t> Edges(TypeKind kind) {
  if (kind == TypeKind::kBool) return {0, 1};
  if (ir::IsFloat(kind)) {
    return FloatBits(kind, {0, 0.5, 1, 1.5, 2.5, 127.75, 128, 255.5, 256, 32768, 65504, 65536,
                            0x1p31 - 128, 0x1p31, 0x1p32, 0x1p63, 0x1p64, kInfinity, kNan});
  }
  const uint64_t width = ir::BitWidth(kind);
  const uint64_t top = uint64_t{1} << (width - 1);
  std::vector<uint64_t> bits;
  for (const uint64_t edge :
       {uint64_t{0}, uint64_t{1}, uint64_t{2}, uint64_t{7}, width - 1, width, width + 1,
        top >> (width / 2 - 1), top - 1, top, uint64_t{0x1234'5678'9abc'def4}}) {
    bits.push_back(ir::Truncate(kind, edge));
    bits.push_back(ir::Truncate(kind, -edge));
  }
  return bits;
}

bool Takes(Typing typing, TypeKind kind) {
  if (typing == Typing::kInteger) return ir::IsInteger(kind);
  if (typing == Typing::kLogic) return !ir::IsFloat(kind);
  if (typing == Typing::kFloat) return ir::IsFloat(kind);
  return typing == Typing::kEquality || (typing != Typing::kSpecial && kind != TypeKind::kBool);
}

// One kernel. Invocation (x, y) has edges x and y as %a and %b, and the vectors %va and %vb of
// them.
class Case {
 public:
  Case(std::string_view name, TypeKind kind, const std::vector<uint64_t>& edges)
      : type_(ir::Name(kind)), count_(edges.size()) {
    const bool is_bool = kind == TypeKind::kBool;
    const TypeKind word = is_bool ? TypeKind::kU32 : ir::IntegerKind(ir::BitWidth(kind), false);
    header_ = absl::Substitute(
        "//! case $0_$1\n//! dispatch 1,$2\n//! bind edges=[$3]\nresource @edges: buffer<$4>\n",
        name, type_, count_, absl::StrJoin(edges, ","), ir::Name(word));
    body_ = absl::Substitute(R"(  %x = global_id.x
  %y = global_id.y
  %row = mul %y, $0
  %i = add %row, %x
  %pa = buffer_element @edges, %x
  %pb = buffer_element @edges, %y
  %wa = load %pa
  %wb = load %pb
  %a: $1 = $2 %wa
  %b: $1 = $2 %wb
  %va: $1x2 = construct(%a, %b)
  %vb: $1x2 = construct(%b, %a)
)",
                             count_, type_, is_bool ? "convert" : "bitcast");
  }

  void AddDirective(std::string_view text) { absl::StrAppend(&header_, "//! ", text, "\n"); }

  // `code` has $0 for the result and its type, and $1 and $2 for the operands.
  void Add(std::string_view name, std::string_view result, std::string_view code) {
    AddOutput(std::string(name), std::string(result), code, "%a", "%b");
    AddOutput(absl::StrCat(name, "_vector"), absl::StrCat(result, "x2"), code, "%va", "%vb");
  }

  void Add(const ir::OpInfo& op) {
    const bool compares = op.typing == Typing::kEquality || op.typing == Typing::kOrder;
    std::string code = absl::StrCat("$0 = ", op.name, " $1", op.operands > 1 ? ", $2" : "");
    // A product with zero or one is exact, so it needs no fused instruction.
    if (op.op == Op::kFma) code = "$0 = fma $1, 1, $2";
    // Which zero is the lesser is open, and adding zero hides it.
    if ((op.op == Op::kMin || op.op == Op::kMax) && type_.starts_with('f')) {
      code = absl::StrCat("$3 = ", op.name, " $1, $2\n  $0 = add $3, 0");
    }
    Add(op.name, compares ? "bool" : type_, code);
  }

  void Print() const {
    absl::PrintF("%sentry @main group_size(%d)\n\nfunc @main() {\n%s}\n\n", header_, count_, body_);
  }

 private:
  void AddOutput(const std::string& name, const std::string& type, std::string_view code,
                 std::string_view a, std::string_view b) {
    absl::SubstituteAndAppend(&header_,
                              "//! bind $0=zeros:$1\nresource @$0: rw_buffer<$2> binding $3\n",
                              name, count_ * count_, type, ++binding_);
    absl::StrAppend(&body_, "  ",
                    absl::Substitute(code, absl::StrCat("%r_", name, ": ", type), a, b,
                                     absl::StrCat("%t_", name)));
    absl::SubstituteAndAppend(&body_, "\n  %p_$0 = buffer_element @$0, %i\n  store %p_$0, %r_$0\n",
                              name);
  }

  std::string_view type_;
  size_t count_;
  int binding_ = 0;
  std::string header_;
  std::string body_;
};

std::vector<TypeKind> Scalars() {
  std::vector<TypeKind> kinds;
  for (auto i = static_cast<int>(TypeKind::kBool); i <= static_cast<int>(TypeKind::kF64); ++i) {
    kinds.push_back(static_cast<TypeKind>(i));
  }
  return kinds;
}

bool NeedsLibrary(Op op, TypeKind kind) {
  return (op >= Op::kRsqrt && op <= Op::kAtanh) || (op == Op::kRem && ir::IsFloat(kind));
}

void PrintExactCases(TypeKind kind) {
  Case operations("operations", kind, Edges(kind));
  for (const ir::OpInfo& op : ir::AllOps()) {
    if (ir::IsElementwise(op.op) && Takes(op.typing, kind) && !NeedsLibrary(op.op, kind)) {
      operations.Add(op);
    }
  }
  const std::string_view type = ir::Name(kind);
  operations.Add("select", type, "$3 = ne $1, $2\n  $0 = select $3, $1, $2");
  if (ir::IsInteger(kind)) {
    operations.Add("div_by_constant", type, "$0 = div $1, 7");
    operations.Add("rem_by_constant", type, "$0 = rem $1, 8");
  }
  for (const TypeKind to : Scalars()) {
    operations.Add(absl::StrCat("to_", ir::Name(to)), ir::Name(to), "$0 = convert $1");
  }
  operations.Print();
}

void PrintMathsCases(TypeKind kind) {
  Case remainder("remainder", kind, Edges(kind));
  remainder.Add(ir::Info(Op::kRem));
  remainder.Print();

  Case maths("maths", kind, FloatBits(kind, {0, 0.25, 0.75, 1, 2, 3}));
  // Vulkan's inverse sine, the least accurate, may be out by 5e-4.
  maths.AddDirective(kind == TypeKind::kF16   ? "tolerance 1e-2"
                     : kind == TypeKind::kF32 ? "tolerance 1e-3"
                                              : "tolerance 1e-13");
  for (const ir::OpInfo& op : ir::AllOps()) {
    if (op.op != Op::kRem && NeedsLibrary(op.op, kind)) maths.Add(op);
  }
  maths.Print();
}

}  // namespace
}  // namespace argot::tests

int main(int argc, char** argv) {
  const bool is_maths = argc > 1 && std::string_view(argv[1]) == "maths";
  for (const argot::ir::TypeKind kind : argot::tests::Scalars()) {
    if (!is_maths) argot::tests::PrintExactCases(kind);
    if (is_maths && argot::ir::IsFloat(kind)) argot::tests::PrintMathsCases(kind);
  }
}
