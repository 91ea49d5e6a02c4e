#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "argot/ir.h"
#include "gtest/gtest.h"
#include "ir/portable/decode.h"
#include "ir/portable/encode.h"
#include "ir/portable/outline.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"

namespace argot::ir {
namespace {

using Words = std::vector<uint32_t>;

// The public numbers are the in-memory ones, which both count up from zero.
template <typename Enum>
constexpr bool Agree(std::initializer_list<std::pair<uint32_t, Enum>> pairs) {
  uint32_t next = 0;
  for (const auto& [number, value] : pairs) {
    if (number != next++ || number != static_cast<uint32_t>(value)) return false;
  }
  return true;
}

static_assert(Agree<TypeKind>(
    {{ARGOT_IR_TYPE_VOID, TypeKind::kVoid},       {ARGOT_IR_TYPE_BOOL, TypeKind::kBool},
     {ARGOT_IR_TYPE_I8, TypeKind::kI8},           {ARGOT_IR_TYPE_I16, TypeKind::kI16},
     {ARGOT_IR_TYPE_I32, TypeKind::kI32},         {ARGOT_IR_TYPE_I64, TypeKind::kI64},
     {ARGOT_IR_TYPE_U8, TypeKind::kU8},           {ARGOT_IR_TYPE_U16, TypeKind::kU16},
     {ARGOT_IR_TYPE_U32, TypeKind::kU32},         {ARGOT_IR_TYPE_U64, TypeKind::kU64},
     {ARGOT_IR_TYPE_F16, TypeKind::kF16},         {ARGOT_IR_TYPE_F32, TypeKind::kF32},
     {ARGOT_IR_TYPE_F64, TypeKind::kF64},         {ARGOT_IR_TYPE_VECTOR, TypeKind::kVector},
     {ARGOT_IR_TYPE_ARRAY, TypeKind::kArray},     {ARGOT_IR_TYPE_STRUCT, TypeKind::kStruct},
     {ARGOT_IR_TYPE_POINTER, TypeKind::kPointer}, {ARGOT_IR_TYPE_BUFFER, TypeKind::kBuffer},
     {ARGOT_IR_TYPE_TEXTURE, TypeKind::kTexture}, {ARGOT_IR_TYPE_SAMPLER, TypeKind::kSampler}}));
static_assert(Agree<TextureShape>({{ARGOT_IR_TEXTURE_1D, TextureShape::k1D},
                                   {ARGOT_IR_TEXTURE_2D, TextureShape::k2D},
                                   {ARGOT_IR_TEXTURE_3D, TextureShape::k3D},
                                   {ARGOT_IR_TEXTURE_CUBE, TextureShape::kCube}}));
static_assert(Agree<AddressSpace>({{ARGOT_IR_SPACE_FUNCTION, AddressSpace::kFunction},
                                   {ARGOT_IR_SPACE_PRIVATE, AddressSpace::kPrivate},
                                   {ARGOT_IR_SPACE_GROUP, AddressSpace::kGroup},
                                   {ARGOT_IR_SPACE_CONSTANT, AddressSpace::kConstant},
                                   {ARGOT_IR_SPACE_UNIFORM, AddressSpace::kUniform},
                                   {ARGOT_IR_SPACE_STORAGE, AddressSpace::kStorage},
                                   {ARGOT_IR_SPACE_DEVICE, AddressSpace::kDevice}}));
static_assert(Agree<BufferKind>({{ARGOT_IR_BUFFER_STRUCTURED, BufferKind::kStructured},
                                 {ARGOT_IR_BUFFER_TYPED, BufferKind::kTyped},
                                 {ARGOT_IR_BUFFER_RAW, BufferKind::kRaw},
                                 {ARGOT_IR_BUFFER_CONSTANT, BufferKind::kConstant}}));
static_assert(Agree<MatrixOrder>({{ARGOT_IR_MATRIX_DEFAULT, MatrixOrder::kDefault},
                                  {ARGOT_IR_MATRIX_ROW_MAJOR, MatrixOrder::kRowMajor},
                                  {ARGOT_IR_MATRIX_COLUMN_MAJOR, MatrixOrder::kColumnMajor}}));
static_assert(Agree<GlobalKind>({{ARGOT_IR_GLOBAL_VARIABLE, GlobalKind::kVariable},
                                 {ARGOT_IR_GLOBAL_RESOURCE, GlobalKind::kResource},
                                 {ARGOT_IR_GLOBAL_UNIFORMS, GlobalKind::kUniformBlock},
                                 {ARGOT_IR_GLOBAL_PUSH_CONSTANTS, GlobalKind::kPushConstants}}));
static_assert(Agree<Inlining>({{ARGOT_IR_INLINE_DEFAULT, Inlining::kDefault},
                               {ARGOT_IR_INLINE_ALWAYS, Inlining::kAlways},
                               {ARGOT_IR_INLINE_NEVER, Inlining::kNever}}));
static_assert(Agree<Unroll>({{ARGOT_IR_UNROLL_DEFAULT, Unroll::kDefault},
                             {ARGOT_IR_UNROLL_NEVER, Unroll::kNever},
                             {ARGOT_IR_UNROLL_PREFER, Unroll::kPrefer},
                             {ARGOT_IR_UNROLL_FORCE, Unroll::kForce}}));
static_assert(Agree<MemoryOrder>({{ARGOT_IR_ORDER_RELAXED, MemoryOrder::kRelaxed},
                                  {ARGOT_IR_ORDER_ACQUIRE, MemoryOrder::kAcquire},
                                  {ARGOT_IR_ORDER_RELEASE, MemoryOrder::kRelease},
                                  {ARGOT_IR_ORDER_ACQUIRE_RELEASE, MemoryOrder::kAcquireRelease},
                                  {ARGOT_IR_ORDER_SEQUENTIAL, MemoryOrder::kSequential}}));
static_assert(Agree<Reduction>({{ARGOT_IR_REDUCE_ADD, Reduction::kAdd},
                                {ARGOT_IR_REDUCE_MUL, Reduction::kMul},
                                {ARGOT_IR_REDUCE_MIN, Reduction::kMin},
                                {ARGOT_IR_REDUCE_MAX, Reduction::kMax},
                                {ARGOT_IR_REDUCE_AND, Reduction::kAnd},
                                {ARGOT_IR_REDUCE_OR, Reduction::kOr},
                                {ARGOT_IR_REDUCE_XOR, Reduction::kXor}}));
static_assert(int{ARGOT_IR_MEMORY_GROUP} == kGroupMemory &&
              int{ARGOT_IR_MEMORY_DEVICE} == kDeviceMemory);

TEST(Portable, TheHeaderListsEveryOpcode) {
  using Table = std::vector<std::pair<uint32_t, std::string_view>>;
  Table expected;
  for (const OpInfo& info : AllOps()) {
    if (info.op == Op::kParam || info.op == Op::kResult) continue;
    expected.emplace_back(static_cast<uint32_t>(info.op), info.name);
  }
#define ROW(name, number, text) {ARGOT_IR_OP_##name, text},
  EXPECT_EQ(Table({ARGOT_IR_OPCODES(ROW)}), expected);
#undef ROW
}

Module Sample() {
  return ParseOrThrow(R"(
    struct $S { a: f32x2, b: array<u8, 2> }
    resource @out: rw_buffer<u32>
    resource @unused: raw_buffer
    global @table: ptr<constant, $S> = [[1, 2], []]
    entry @main group_size(8)
    func @twice(%x: u32) -> u32 { %y = add %x, %x  return %y }
    func @main() {
      %r: u32 = loop ^l (%i = 1) {
        switch %i { case 8 { exit ^l %i } default {} }
        continue %i
      } continuing (%j: u32) { %k = call @twice(%j)  repeat true (%k) else (0) }
      %p = buffer_element @out, %r
    })");
}

std::string Decoded(const Words& words) {
  std::string error;
  const std::optional<Module> module = Decode(words, error);
  return module ? Print(*module) : error;
}

std::string Outline(const Words& words) {
  char* text = nullptr;
  size_t size = 0;
  FILE* stream = open_memstream(&text, &size);
  write_outline(words.data(), stream);
  EXPECT_EQ(std::fclose(stream), 0);
  std::string outline(text, size);
  std::free(text);
  return outline;
}

TEST(Portable, PlainCReadsItInOnePass) {
  EXPECT_EQ(Outline(Encode(Sample())),
            " @twice add:8:8 return:8 . @main loop:8 | switch:8 | exit:8 | exit . continue:8 |"
            " call:8 repeat:1:8:8 . buffer_element:17:8 return . takes 1");
}

TEST(Portable, KeepsLocations) {
  const Module before = Sample();
  std::string error;
  const Module after = Decode(Encode(before), error).value_or(Module());
  const auto locations = [](const Module& module) {
    Words all;
    for (const Global& global : module.globals) all.push_back(global.loc.raw);
    for (const Function& function : module.functions) {
      all.push_back(function.loc.raw);
      Walk(function, [&](InstId id) { all.push_back(function[id].loc.raw); });
    }
    return all;
  };
  EXPECT_EQ(locations(after), locations(before));
}

TEST(Portable, ReadersSkipWhatALaterWriterAdds) {
  const Words words = Encode(Sample());
  Words later;
  for (size_t at = 0; at < words.size(); at += words[at] / 4) {
    const std::span<const uint32_t> record(&words[at], words[at] / 4);
    const size_t start = later.size();
    later.insert(later.end(), record.begin(), record.end());
    if (record[1] == ARGOT_IR_MODULE || record[1] == ARGOT_IR_VALUE || record[1] == ARGOT_IR_END) {
      later.push_back(0xFFFFFFFF);
      later[start] += 4;
      later[start + 2] += 4;
    }
    later.insert(later.end(), {16, 1000, 16, 7});
  }
  later[offsetof(ArgotIrModule, word_count) / 4] = later.size();
  EXPECT_EQ(Decoded(later), Decoded(words));
  EXPECT_EQ(Outline(later), Outline(words));
}

TEST(Portable, SaysWhyItRefuses) {
  const auto with = [](size_t offset, uint32_t value) {
    Words words = Encode(Sample());
    words[offset / 4] = value;
    return Decoded(words);
  };
  EXPECT_EQ(Decoded({}), "malformed IR at word 0: this is not a module");
  EXPECT_EQ(with(offsetof(ArgotIrModule, version), 2),
            "malformed IR at word 0: the version is not one that this build reads");
  EXPECT_EQ(with(sizeof(ArgotIrModule), 0), "malformed IR at word 8: a record's size is wrong");
  Module mistyped = Sample();
  mistyped.functions[0].result = kF32;
  EXPECT_EQ(Decoded(Encode(mistyped)),
            "invalid IR: in 'twice': 'return' needs (f32), but has (u32)");
}

// Whatever is accepted must be whole enough to print and to encode again.
TEST(Portable, SurvivesDamageToAnyWord) {
  const Words words = Encode(Sample());
  size_t refused = 0;
  for (size_t at = 0; at < words.size(); ++at) {
    for (const uint32_t value : {0U, 1U, 13U, words[at] - 1, words[at] + 1, words[at] + 4, ~0U}) {
      Words damaged = words;
      damaged[at] = value;
      std::string error;
      if (const std::optional<Module> module = Decode(damaged, error)) {
        EXPECT_EQ(Decoded(Encode(*module)), Print(*module)) << "word " << at << " = " << value;
      } else {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, words.size() * 3);
}

}  // namespace
}  // namespace argot::ir
