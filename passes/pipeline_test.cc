#include "passes/pipeline.h"

#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "ir/limits.h"
#include "ir/text/parse.h"
#include "ir/verify/verify.h"
#include "support/check.h"
#include "support/large_stack.h"
#include "support/work_counter.h"

namespace argot::passes {
namespace {

constexpr char kHead[] = "resource @out: rw_buffer<u32>\nentry @main\n";

class PipelineTest : public testing::Test {
 protected:
  // The instructions that passes have copied since the last call.
  static uint64_t TakeRewritten() {
    for (const WorkCount& work : TakeWorkCounts()) {
      if (work.name == "instructions rewritten") return work.count;
    }
    return 0;
  }

  Diagnostics diagnostics_;
  PhaseTimer timer_;
  Remarks remarks_;
  PipelineContext context_{diagnostics_, timer_, remarks_};
};

TEST_F(PipelineTest, AnInternalErrorNamesThePass) {
  struct BrokenLibrary : ir::Library {
    ir::FunctionId Instantiate(ir::Module&, std::string_view,
                               std::span<const ir::TypeId>) override {
      throw std::out_of_range("a bug");
    }
  } library;
  context_.library = &library;
  ir::Module module = ir::ParseOrThrow(
      absl::StrCat(kHead, "func @main() { %i = global_id.x  %f: f32 = convert %i  %s = sin %f",
                   "  %v: u32 = convert %s  %p = buffer_element @out, %i  store %p, %v }"));
  try {
    Legalize(module, {.handles = [](ir::Op op, ir::TypeKind) { return op != ir::Op::kSin; }},
             context_);
    FAIL();
  } catch (const InternalError& error) {
    EXPECT_STREQ(error.what(), "in 'expand-unsupported': a bug");
  }
}

TEST_F(PipelineTest, CopiesAChainOfCallsABoundedNumberOfTimes) {
  constexpr int kLinks = 1000;
  std::string text = absl::StrCat(kHead, "func @f0(%x: u32) -> u32 { return %x }\n");
  for (int i = 1; i <= kLinks; ++i) {
    absl::StrAppend(&text, "func @f", i, "(%x: u32) -> u32 { %y = call @f", i - 1,
                    "(%x)  %a = mul %y, %y  %b = xor %a, %x  %c = add %b, %y  %d = sub %c, %a",
                    "  return %d }\n");
  }
  absl::StrAppend(&text, "func @main() { %i = global_id.x  %v = call @f", kLinks,
                  "(%i)  %p = buffer_element @out, %i  store %p, %v }");
  ir::Module module = ir::ParseOrThrow(text);
  TakeRewritten();
  ASSERT_TRUE(Optimize(module, context_));
  EXPECT_EQ(module.functions.size(), 1);
  EXPECT_LE(TakeRewritten(), 4 * 6 * kLinks);
}

TEST_F(PipelineTest, FinishesAFunctionThatFindsNoRoomInItsCaller) {
  const auto nest = [](uint32_t depth, const std::string& inside) {
    std::string text;
    for (uint32_t i = 0; i < depth; ++i)
      absl::StrAppend(&text, "%c", i, " = eq %i, ", i, " if %c", i, " {");
    return text + inside + std::string(depth, '}');
  };
  ir::Module module;
  RunOnLargeStack([&] {
    module = ir::ParseOrThrow(absl::StrCat(
        kHead, "func @put(%b: rw_buffer<u32>) { %p = buffer_element %b, 0  store %p, 1 }\n",
        "func @inner(%i: u32) {", nest(8, "call @put(@out)"), "}\n",
        "func @main() { %i = global_id.x ", nest(ir::kMaxBlockDepth - 4, "call @inner(%i)"), "}"));
    ASSERT_TRUE(Optimize(module, context_));
    ir::VerifyOrThrow(module, "optimizing");
  });
  std::vector<std::string> names;
  names.reserve(module.functions.size());
  for (const ir::Function& function : module.functions) names.push_back(function.name);
  EXPECT_EQ(names, std::vector<std::string>({"inner", "main"}));
}

TEST_F(PipelineTest, UnrollsALoopThatFitsOnceItsInnerOneIsUnrolled) {
  ir::Module module = ir::ParseOrThrow(absl::StrCat(kHead, R"(
func @main() {
  loop (%i = 0) {
    loop (%j = 0) {
      %a = mul %j, %j  %b = add %a, %j  %c = xor %b, 5  %d = mul %c, %b  %e = sub %d, %a
      %p = buffer_element @out, %i
      store %p, %e
    } continuing { %m = add %j, 1  %more = lt %m, 6  repeat %more (%m) }
  } continuing { %n = add %i, 1  %again = lt %n, 6  repeat %again (%n) }
})"));
  ASSERT_TRUE(Optimize(module, context_));
  EXPECT_FALSE(module.functions[0].MayHave(ir::Op::kLoop));
}

TEST_F(PipelineTest, LeavesNothingThatTheTargetDeclines) {
  ir::Module module = ir::ParseOrThrow(R"(
resource @out: rw_buffer<array<u32, 4>>
entry @main
func @main() {
  %i = global_id.x  %stride = buffer_stride @out  %small = le %i, %stride
  %p = buffer_element @out, %i  %q = element_ptr %p, %i
  scope ^s { if %small { store %q, 1  exit ^s }  store %q, %i }
})");
  const std::set declined = {ir::Op::kLe, ir::Op::kMin, ir::Op::kScope, ir::Op::kBufferStride};
  ASSERT_TRUE(Legalize(module,
                       {.handles = [&](ir::Op op, ir::TypeKind) { return !declined.contains(op); },
                        .bounds_checks = true,
                        .single_level_exits = true},
                       context_));
  const ir::Function& main = module.functions[0];
  ir::Walk(main, [&](ir::InstId id) {
    EXPECT_FALSE(declined.contains(main[id].op)) << ir::Name(main[id].op);
  });
}

TEST_F(PipelineTest, LegalizingCopiesNothingThatNeedsNothing) {
  ir::Module module = ir::ParseOrThrow(absl::StrCat(
      kHead, "func @main() { %i = global_id.x  %p = buffer_element @out, %i  store %p, %i }"));
  ASSERT_TRUE(Optimize(module, context_));
  TakeRewritten();
  ASSERT_TRUE(Legalize(module,
                       {.handles = [](ir::Op, ir::TypeKind) { return true; },
                        .lower_textures = true,
                        .resolve_resources = true,
                        .localize_globals = true,
                        .single_level_exits = true},
                       context_));
  EXPECT_EQ(TakeRewritten(), 0);
}

}  // namespace
}  // namespace argot::passes
