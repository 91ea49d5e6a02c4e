#include "runtime/kernel_output.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "ir/evaluate.h"
#include "ir/kernel_output.h"
#include "support/status_macros.h"

namespace argot::runtime {
namespace {

namespace output = ir::output;
using ir::TypeKind;
using Strings = std::map<uint32_t, std::string>;
using Words = std::span<const uint32_t>;
using Header = std::array<uint32_t, output::kHeaderWords>;

// A kernel can make a string of any number.
std::string_view StringOf(const Strings& strings, uint32_t hash) {
  const auto found = strings.find(hash);
  return found != strings.end() ? std::string_view(found->second) : "(unknown string)";
}

// As C would, with the length that suits the value. A value of another kind than the conversion
// takes is printed as its own.
void AppendScalar(const output::Piece& piece, TypeKind kind, uint64_t bits, const Strings& strings,
                  std::string& text) {
  const auto append = [&](char own_letter, const auto& value) {
    const char letter = piece.Accepts(kind) && piece.letter != 'p' ? piece.letter : own_letter;
    const std::string format = absl::StrCat("%", piece.options, std::string_view(&letter, 1));
    std::ignore =
        absl::FormatUntyped(&text, absl::UntypedFormatSpec(format), {absl::FormatArg(value)});
  };
  if (kind == output::Tag::kString) return append('s', StringOf(strings, bits));
  if (ir::IsFloat(kind)) {
    const auto value = std::bit_cast<double>(ir::Convert(kind, TypeKind::kF64, bits));
    // Targets differ in the sign of a NaN.
    return append('g', std::isnan(value) ? std::abs(value) : value);
  }
  if (piece.letter == 'p' && piece.Accepts(kind))
    return append('s', absl::StrCat("0x", absl::Hex(bits)));
  const int64_t value = ir::Extend(kind, bits);
  const bool is_wide = ir::BitWidth(kind) == 64;
  const bool is_signed =
      piece.Accepts(kind) ? piece.letter == 'd' || piece.letter == 'i' : ir::IsSigned(kind);
  if (is_signed) return append('d', is_wide ? value : static_cast<int32_t>(value));
  append('u', is_wide ? static_cast<uint64_t>(value) : static_cast<uint32_t>(value));
}

// Takes an argument off the front of `arguments`, unless there is none.
bool AppendArgument(const output::Piece& piece, Words& arguments, const Strings& strings,
                    std::string& text) {
  if (arguments.empty()) return false;
  const output::Tag tag = output::Tag::From(arguments[0]);
  if (tag.kind > TypeKind::kF64 || tag.components > 4 || tag.words() >= arguments.size()) {
    return false;
  }
  const std::span<const std::byte> bytes = std::as_bytes(arguments.subspan(1));
  for (size_t i = 0; i < tag.components; ++i) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[i * tag.component_bytes()], tag.component_bytes());
    if (i != 0) text += ", ";
    AppendScalar(piece, tag.kind, bits, strings, text);
  }
  arguments = arguments.subspan(1 + tag.words());
  return true;
}

void AppendMessages(Words words, const Strings& strings, std::string& text) {
  std::vector<Words> messages;
  while (!words.empty() && words[output::kSize] >= output::kMessageWords &&
         words[output::kSize] <= words.size()) {
    messages.push_back(words.first(words[output::kSize]));
    words = words.subspan(words[output::kSize]);
  }
  std::ranges::stable_sort(messages, {}, [](Words message) {
    const Words sender = message.subspan(output::kSender);
    return std::tuple(sender[2], sender[1], sender[0]);
  });
  for (const Words message : messages) {
    Words arguments = message.subspan(output::kMessageWords);
    for (const output::Piece& piece :
         output::ParseFormat(StringOf(strings, message[output::kFormat]))) {
      const bool takes_one =
          piece.kind != output::Piece::Kind::kText && piece.kind != output::Piece::Kind::kInvalid;
      if (!takes_one || !AppendArgument(piece, arguments, strings, text)) text += piece.text;
    }
  }
}

absl::Status Verdict(const Header& header, const Strings& strings, uint64_t buffer_bytes) {
  std::vector<std::string> problems;
  const uint32_t failures = header[output::kFailures];
  if (failures != 0) {
    problems.push_back(absl::StrCat(
        StringOf(strings, header[output::kPlace]), ": assertion failed in invocation (",
        absl::StrJoin(Words(header).subspan(output::kInvocation), ", "), ")",
        failures > 1 ? absl::StrCat(", the first of ", failures, " failures") : "", ": ",
        StringOf(strings, header[output::kReason])));
  }
  if (header[output::kLost] != 0) {
    problems.push_back(absl::StrCat(header[output::kLost], " messages of printf did not fit in ",
                                    buffer_bytes, " bytes; print less, or bind a larger '",
                                    output::kParameter, "'"));
  }
  if (problems.empty()) return absl::OkStatus();
  return {failures != 0 ? absl::StatusCode::kAborted : absl::StatusCode::kResourceExhausted,
          absl::StrJoin(problems, "; ")};
}

}  // namespace

absl::Status ClearOutput(Buffer& buffer, ArgotStream stream) {
  const Header zeros = {};
  if (buffer.size() < sizeof(zeros)) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", output::kParameter, "' needs at least ", zeros.size(), " elements"));
  }
  return buffer.Write(0, std::as_bytes(std::span(zeros)), stream);
}

absl::Status ReadOutput(const Buffer& buffer, ArgotStream stream, const Strings& strings,
                        std::string& text) {
  Header header;
  ARGOT_RETURN_IF_ERROR(buffer.Read(0, std::as_writable_bytes(std::span(header)), stream));
  const uint64_t room = (buffer.size() - sizeof(header)) / sizeof(uint32_t);
  std::vector<uint32_t> words(std::min<uint64_t>(header[output::kUsed], room));
  ARGOT_RETURN_IF_ERROR(
      buffer.Read(sizeof(header), std::as_writable_bytes(std::span(words)), stream));
  AppendMessages(words, strings, text);
  return Verdict(header, strings, buffer.size());
}

}  // namespace argot::runtime
