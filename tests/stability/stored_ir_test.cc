// Both readers of the portable form, the host's and the SDK's, on a module that version 1 wrote.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <string>
#include <vector>

#include "argot/ir.hpp"
#include "ir/portable/decode.h"
#include "ir/portable/encode.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"
#include "support/files.h"
#include "tests/kit/later_ir.h"

namespace argot::portable {
namespace {

using ::testing::ElementsAre;
using Words = std::vector<uint32_t>;

constexpr char kStored[] = "tests/stability/v1/module.bin";
constexpr size_t kOpcodesOfVersion1 = 112;

ir::Module FromText() { return ir::ParseOrThrow(ReadFile("tests/stability/v1/module.ir").value()); }

Words Stored() {
  const std::string bytes = ReadFile(kStored).value();
  Words words(bytes.size() / sizeof(uint32_t));
  bytes.copy(reinterpret_cast<char*>(words.data()), bytes.size());
  return words;
}

template <typename Node>
const Node& Named(const std::vector<const Node*>& nodes, std::string_view name) {
  return **std::ranges::find(nodes, name, &Node::name);
}

// As it was stored, and as a later host may write it.
class StoredIr : public testing::TestWithParam<bool> {
 protected:
  const Words words_ = GetParam() ? kit::AsALaterHostMayWrite(Stored()) : Stored();
  const Module module_{words_};
};

TEST_P(StoredIr, TheHostReadsIt) {
  std::string error;
  const std::optional<ir::Module> decoded = ir::Decode(words_, error);
  ASSERT_TRUE(decoded) << error;
  EXPECT_EQ(ir::Print(*decoded), ir::Print(FromText()));
}

TEST_P(StoredIr, HasEveryOpcode) {
  std::set<std::string_view> names;
  for (const Function* function : module_.functions()) {
    Walk(function->body, [&](const Instruction& each) { names.insert(OpcodeName(each.opcode)); });
  }
  EXPECT_EQ(names.size(), kOpcodesOfVersion1);
  EXPECT_FALSE(names.contains(""));
}

TEST_P(StoredIr, TheSdkReadsTypesAndGlobals) {
  const Type& light = *Named(module_.globals(), "lights").type->element;
  EXPECT_EQ(light.name, "Light");
  EXPECT_EQ(light.size, 32);
  ASSERT_EQ(light.part_count(), 2);
  EXPECT_EQ(light.fields[1].name, "range");
  EXPECT_EQ(light.part_offset(1), 16);
  EXPECT_EQ(light.part(0).part_offset(2), 8);
  EXPECT_EQ(&light.part(0).scalar(), &light.part(1));
  EXPECT_TRUE(light.element->is_void());

  std::vector<uint32_t> widths;
  for (const Field& field : Named(module_.types(), "Scalars").fields)
    widths.push_back(BitWidth(field.type->kind));
  EXPECT_THAT(widths, ElementsAre(1, 8, 64, 8, 16, 16, 64));

  const Global& table = Named(module_.globals(), "table");
  EXPECT_EQ(table.type->space, ARGOT_IR_SPACE_CONSTANT);
  EXPECT_EQ(table.initializer->parts.at(0)->AsInteger(), -1);
  EXPECT_EQ(table.initializer->parts.at(2)->AsInteger(), 7);
  EXPECT_EQ(Named(module_.globals(), "bytes").record->binding, 2);
}

TEST_P(StoredIr, TheSdkReadsCode) {
  const EntryPoint& entry = module_.entry_points().at(0);
  EXPECT_THAT(entry.group_size, ElementsAre(8, 2, 1));
  EXPECT_EQ(entry.parameters.size(), 8);
  EXPECT_EQ(entry.function, module_.functions().back());

  std::string outline;
  Walk(entry.function->body,
       [&](const Instruction& each) { (outline += OpcodeName(each.opcode)) += ' '; });
  EXPECT_EQ(outline,
            "global_id loop switch exit unreachable exit continue call repeat "
            "scope eq if exit exit call exit call call call return ");

  const Instruction& loop = *entry.function->body.instructions.at(1);
  EXPECT_EQ(loop.immediate, ARGOT_IR_UNROLL_FORCE);
  EXPECT_EQ(loop.results.at(0)->definition, &loop);
  const Instruction& choice = *loop.blocks.at(0).instructions.at(0);
  EXPECT_THAT(choice.operands, ElementsAre(loop.blocks[0].parameters.at(0)));
  ASSERT_EQ(choice.blocks.size(), 3);
  EXPECT_EQ(choice.blocks[0].cases.at(1)->bits, 9);
  EXPECT_EQ(choice.blocks[0].instructions.at(0)->target, &loop);
  const Instruction& call = *loop.blocks.at(1).instructions.at(0);
  EXPECT_EQ(call.callee, &Named(module_.functions(), "integers"));
  EXPECT_EQ(call.operands.at(0), loop.blocks[1].parameters.at(0));
  EXPECT_EQ(call.operands.at(1)->definition->opcode, ARGOT_IR_OP_GLOBAL_ID);
  const Instruction& fma = *Named(module_.functions(), "floats").body.instructions.at(0);
  EXPECT_EQ(fma.operands.at(2)->constant->AsDouble(), 0.5);
}

INSTANTIATE_TEST_SUITE_P(, StoredIr, testing::Bool());

TEST(Sdk, RefusesWhatIsNoModuleOfItsVersion) {
  Words words = Stored();
  EXPECT_THROW(Module({}), backend::Error);
  EXPECT_THROW(Module(std::span(words).first(words.size() - 1)), backend::Error);
  words[offsetof(ArgotIrModule, version) / 4] = ARGOT_IR_VERSION + 1;
  EXPECT_THROW(Module{words}, backend::Error);
}

}  // namespace
}  // namespace argot::portable

// `bazel run` with --retake writes module.bin anew, which is right only before a release.
int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const char* checkout = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  if (argc != 2 || std::string_view(argv[1]) != "--retake" || checkout == nullptr)
    return RUN_ALL_TESTS();
  const std::vector<uint32_t> words = argot::ir::Encode(argot::portable::FromText());
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size() * 4);
  return argot::WriteFile(std::string(checkout) + "/" + argot::portable::kStored, bytes).ok() ? 0
                                                                                              : 1;
}
