// What the text form can't say. testdata/ has the rest.

#include "ir/verify/verify.h"

#include <string>

#include "gtest/gtest.h"
#include "ir/builder.h"
#include "ir/limits.h"
#include "ir/text/parse.h"

namespace argot::ir {
namespace {

std::string ProblemIn(const Module& module) { return Verify(module).value_or(Violation()).message; }

// `damage` gets a function whose body is a `neg`, a scope and a `return`.
std::string ProblemAfter(void (*damage)(Function&, std::vector<InstId>&)) {
  Module module = ParseOrThrow("func @f() { %x = neg 1  scope {} }");
  Function& function = module.functions[0];
  damage(function, function[function.body].insts);
  return ProblemIn(module);
}

TEST(Verify, TrustsNoId) {
  using Insts = std::vector<InstId>;
  EXPECT_EQ(ProblemAfter([](Function&, Insts& insts) { insts[0] = InstId(99); }),
            "in 'f': an instruction does not exist");
  EXPECT_EQ(ProblemAfter([](Function& f, Insts& insts) { f[insts[0]].type = TypeId(99); }),
            "in 'f': a type does not exist");
  EXPECT_EQ(ProblemAfter([](Function& f, Insts& insts) { f.operands(insts[0])[0] = Value(); }),
            "in 'f': an operand does not exist");
  EXPECT_EQ(ProblemAfter([](Function& f, Insts& insts) { f.operands(insts[0])[0] = GlobalId(0); }),
            "in 'f': a global does not exist");
  EXPECT_EQ(ProblemAfter([](Function& f, Insts& insts) { f[insts[0]].op = Op{9}; }),
            "in 'f': an opcode is unknown");
  EXPECT_EQ(ProblemAfter([](Function&, Insts& insts) { insts[1] = insts[0]; }),
            "in 'f': an instruction is in two places");
  EXPECT_EQ(ProblemAfter([](Function& f, Insts& insts) { f.mutable_blocks(insts[1])[0] = f.body; }),
            "in 'f': a block is in two places");
  EXPECT_EQ(ProblemAfter([](Function&, Insts& insts) { insts.pop_back(); }),
            "in 'f': a block has no terminator");
}

Module NestedScopes(uint32_t depth) {
  Module module;
  Builder builder(module, module[module.AddFunction({})]);
  for (uint32_t i = 0; i < depth; ++i) {
    const InstId scope = builder.Scope();
    builder.Return();
    builder.set_block(builder.function().blocks(scope)[0]);
  }
  builder.Return();
  return module;
}

TEST(Verify, LimitsTheDepthOfBlocks) {
  EXPECT_EQ(ProblemIn(NestedScopes(kMaxBlockDepth)), "");
  EXPECT_EQ(ProblemIn(NestedScopes(kMaxBlockDepth + 1)), "in '': blocks nest too deeply");
}

TEST(Verify, LimitsTheDepthOfTypesThatAreUsed) {
  Module module = NestedScopes(0);
  Function& function = module.functions[0];
  TypeId type = kU32;
  for (uint32_t i = 0; i < kMaxTypeDepth; ++i) type = module.types.Array(type, 1);
  function.AddParam(function.body, type);
  type = module.types.Array(type, 1);
  EXPECT_EQ(ProblemIn(module), "");
  function.AddParam(function.body, type);
  EXPECT_EQ(ProblemIn(module), "types nest too deeply");
}

}  // namespace
}  // namespace argot::ir
