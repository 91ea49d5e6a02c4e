#include "frontend/lower/output_buffer.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "frontend/lower/words.h"
#include "ir/kernel_output.h"

namespace argot::frontend {
namespace {

namespace output = ir::output;
using ir::kU32;
using ir::Op;
using ir::Value;

// Leaves room for the claims that race with the one that fills the buffer.
constexpr uint32_t kMaxBufferWords = 1 << 30;

// The value that `getStringHash` gives.
uint32_t HashOf(std::string_view text) {
  uint32_t hash = 0;
  for (const char byte : text)
    hash = static_cast<uint32_t>(byte) + (hash << 6) + (hash << 16) - hash;
  return hash;
}

void AppendPosition(ir::Builder& b, ir::Values& words) {
  for (uint32_t axis = 0; axis < 3; ++axis) words.push_back(b.Emit(Op::kGlobalId, kU32, {}, axis));
}

}  // namespace

Value OutputBuffer::Intern(std::string_view text, SourceLoc loc) {
  const auto& [hash, known] = *strings_.try_emplace(HashOf(text), text).first;
  if (known != text && !collision_) {
    collision_ = {.loc = loc,
                  .message = absl::StrCat("this string has the hash of \"", known,
                                          "\", so a kernel's output could not tell them apart")};
  }
  return module_.U32(hash);
}

ir::GlobalId OutputBuffer::Buffer() {
  if (!buffer_) {
    buffer_ = module_.globals.Add(
        {.kind = ir::GlobalKind::kResource,
         .name = std::string(output::kParameter),
         .type = module_.types.Buffer(ir::BufferKind::kStructured, kU32, true)});
  }
  return buffer_;
}

// Every access is tested against this, so that an empty buffer is safe even under -unchecked.
Value OutputBuffer::Length(ir::Builder& b) {
  const Value length = b.Emit(Op::kBufferLength, ir::kU64, {Buffer()});
  return b.Convert(kU32, b.Binary(Op::kMin, length, module_.Integer(ir::kU64, kMaxBufferWords)));
}

// A function of a message's size, which gives where the rest of it goes, or 0 if it does not fit.
ir::FunctionId OutputBuffer::Claim() {
  if (claim_) return claim_;
  ir::Function function;
  function.name = "claim_output";
  function.result = kU32;
  const Value size = function.AddParam(function.body, kU32);
  ir::Builder b(module_, function);
  const Value header = module_.U32(output::kHeaderWords);
  const Value length = Length(b);
  b.IfThen(b.Binary(Op::kLe, header, length), [&] {
    const Value room = b.Binary(Op::kSub, length, header);
    const Value used = Word(b, module_.U32(output::kUsed));
    // Adding to it when it is full could wrap it around.
    b.IfThen(b.Binary(Op::kLt, b.Emit(Op::kAtomicLoad, kU32, {used}), room), [&] {
      const Value claimed = b.Emit(Op::kAtomicAdd, kU32, {used, size});
      b.IfThen(b.Binary(Op::kLt, claimed, room), [&] {
        const Value start = b.Binary(Op::kAdd, claimed, header);
        b.Store(Word(b, start), size);
        b.IfThen(b.Binary(Op::kLe, size, b.Binary(Op::kSub, room, claimed)),
                 [&] { b.Return(start); });
      });
    });
    b.Emit(Op::kAtomicAdd, kU32, {Word(b, module_.U32(output::kLost)), module_.U32(1)});
  });
  b.Return(module_.U32(0));
  return claim_ = module_.AddFunction(std::move(function));
}

void OutputBuffer::Print(ir::Builder& b, SourceLoc loc, Value format,
                         std::span<const Argument> arguments) {
  ir::Values words(1);
  AppendPosition(b, words);
  words.push_back(format);
  std::vector<ir::TypeKind> kinds;
  for (const auto& [value, is_string] : arguments) {
    const ir::TypeId type = b.TypeOf(value);
    const output::Tag tag{is_string ? output::Tag::kString : module_.types.ScalarKind(type),
                          module_.types.Components(type)};
    kinds.push_back(tag.kind);
    words.push_back(module_.U32(tag.word()));
    for (const Value word : ToWords(b, value, tag.words())) words.push_back(word);
  }
  if (const std::optional<int64_t> hash = module_.AsInteger(format)) {
    const auto known = strings_.find(*hash);
    if (known != strings_.end()) CheckFormat(loc, known->second, kinds);
  }

  const Value start = b.Call(Claim(), ir::Values{module_.U32(words.size())});
  b.IfThen(b.Binary(Op::kNe, start, module_.U32(0)), [&] {
    for (uint32_t i = output::kSender; i < words.size(); ++i) {
      b.Store(Word(b, b.Binary(Op::kAdd, start, module_.U32(i))), words[i]);
    }
  });
}

// These are warnings, since the host prints each value by its real type.
void OutputBuffer::CheckFormat(SourceLoc loc, std::string_view format,
                               std::span<const ir::TypeKind> kinds) {
  size_t taken = 0;
  for (const output::Piece& piece : output::ParseFormat(format)) {
    if (piece.kind == output::Piece::Kind::kText) continue;
    if (piece.kind == output::Piece::Kind::kInvalid) {
      diagnostics_.Warning(loc, "'$0' is not a conversion that printf has", piece.text);
    } else if (taken++ < kinds.size() && !piece.Accepts(kinds[taken - 1])) {
      const ir::TypeKind kind = kinds[taken - 1];
      diagnostics_.Warning(loc, "'$0' is given $1", piece.text,
                           kind == output::Tag::kString ? "a string"
                           : ir::IsFloat(kind)          ? "a float"
                                                        : "an integer");
    }
  }
  if (taken != kinds.size()) {
    diagnostics_.Warning(loc, "the format takes $0 argument(s), not $1", taken, kinds.size());
  }
}

void OutputBuffer::Assert(ir::Builder& b, SourceLoc loc, Value condition, Value reason) {
  if (module_.AsInteger(condition).value_or(0) != 0) return;
  const Position at = sources_->Resolve(loc);
  if (module_.AsInteger(reason) == 0)
    reason = Intern(absl::StripAsciiWhitespace(at.line_text), loc);
  b.IfThen(b.Unary(Op::kNot, condition), [&] {
    b.IfThen(b.Binary(Op::kLe, module_.U32(output::kHeaderWords), Length(b)), [&] {
      const Value failures = Word(b, module_.U32(output::kFailures));
      const Value earlier = b.Emit(Op::kAtomicAdd, kU32, {failures, module_.U32(1)});
      b.IfThen(b.Binary(Op::kEq, earlier, module_.U32(0)), [&] {
        ir::Values words = {Intern(absl::StrCat(at.path, ":", at.line), loc), reason};
        AppendPosition(b, words);
        for (uint32_t i = 0; i < words.size(); ++i) {
          b.Store(Word(b, module_.U32(output::kPlace + i)), words[i]);
        }
      });
    });
  });
}

Strings OutputBuffer::Finish() {
  if (!buffer_) return {};
  if (collision_) diagnostics_.Add(*collision_);
  uint32_t binding = 0;
  for (const ir::GlobalId id : module_.globals.ids()) {
    const ir::Global& global = module_.globals[id];
    if (id == buffer_ || !global.is_parameter()) continue;
    if (global.name == output::kParameter) {
      diagnostics_.Error(global.loc, "'printf' and 'assert' need the name '$0'", global.name);
    }
    const bool is_bound = global.kind != ir::GlobalKind::kPushConstants;
    if (is_bound && global.set == 0) binding = std::max(binding, global.binding + 1);
  }
  module_.globals[buffer_].binding = binding;
  return std::move(strings_);
}

}  // namespace argot::frontend
