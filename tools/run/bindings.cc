#include "tools/run/bindings.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "runtime/record.h"
#include "support/files.h"
#include "support/status_macros.h"

namespace argot::tools {
namespace {

using runtime::Record;
using runtime::Slot;

constexpr uint32_t kWordSize = 4;

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

std::string Describe(const ir::TypeTable& types, const Slot& slot) {
  const std::string type = slot.type ? runtime::TypeName(types, slot.type) : "bytes";
  switch (slot.kind) {
    case Slot::Kind::kBuffer:
      return absl::StrCat("a buffer of ", type);
    case Slot::Kind::kPointer:
      return absl::StrCat("a pointer to ", type);
    case Slot::Kind::kUniform:
      return absl::StrCat("a uniform ", type);
  }
}

// Turns the text of a value into the bytes of a slot.
class ValueReader {
 public:
  ValueReader(const ir::TypeTable& types, const Slot& slot) : slot_(slot) {
    if (slot.type) record_ = runtime::RecordOf(types, slot.type, slot.stride);
  }

  absl::StatusOr<std::string> Read(const std::string& value, std::optional<NpyHeader>& npy) const {
    if (value.ends_with(".bin")) return ReadFile(value);
    if (value.ends_with(".npy")) {
      ARGOT_ASSIGN_OR_RETURN(const std::string file, ReadFile(value));
      ARGOT_ASSIGN_OR_RETURN(const NpyArray array, ParseNpy(file));
      npy = array.header;
      return FromArray(array);
    }
    if (slot_.kind == Slot::Kind::kPointer && !slot_.type) {
      return Invalid("the type that it points to has no fixed layout, so it takes a file");
    }
    std::string_view text = value;
    if (absl::ConsumePrefix(&text, "zeros:")) return Zeros(text);
    if (text.starts_with('[')) return FromList(text);
    if (double number = 0; !absl::SimpleAtod(text, &number) && text != "true" && text != "false") {
      return Invalid("expected a .npy file, a .bin file, a number, a list or zeros:N");
    }
    if (!is_uniform()) return Invalid("it takes a list, such as [", text, "], or zeros:", text);
    return FromWords({&text, 1});
  }

 private:
  bool is_uniform() const { return slot_.kind == Slot::Kind::kUniform; }

  absl::Status CheckCount(uint64_t count) const {
    const size_t wanted = record_.scalars.size();
    if (!is_uniform() || count == wanted) return absl::OkStatus();
    return Invalid("it takes ", wanted, wanted == 1 ? " number" : " numbers", ", not ", count);
  }

  absl::StatusOr<std::string> Zeros(std::string_view text) const {
    if (is_uniform()) return Invalid("zeros:N is for buffers; a uniform is zero unless bound");
    uint64_t count = 0;
    if (!absl::SimpleAtoi(text, &count)) return Invalid("expected a count after zeros:");
    uint64_t bytes = 0;
    if (__builtin_mul_overflow(count, slot_.type ? slot_.stride : kWordSize, &bytes) ||
        bytes > std::string().max_size()) {
      return Invalid("no memory holds that many elements");
    }
    return std::string(bytes, '\0');
  }

  absl::StatusOr<std::string> FromList(std::string_view text) const {
    if (!text.ends_with(']') || std::ranges::count(text, '[') != std::ranges::count(text, ']')) {
      return Invalid("the list's brackets don't match");
    }
    std::vector<std::string_view> words;
    for (std::string_view word : absl::StrSplit(text, ',')) {
      word.remove_prefix(std::min(word.find_first_not_of("[ \t\n"), word.size()));
      words.push_back(word.substr(0, word.find_last_not_of("] \t\n") + 1));
    }
    if (words.back().empty()) words.pop_back();
    return FromWords(words);
  }

  absl::StatusOr<std::string> FromWords(std::span<const std::string_view> words) const {
    ARGOT_RETURN_IF_ERROR(CheckCount(words.size()));
    if (slot_.type) return runtime::ParseScalars(words, record_);
    // Plain bytes take 32-bit words, whose spelling gives their type.
    Record spelled;
    for (const std::string_view word : words) {
      const bool is_float = word.find_first_of("xX") == word.npos &&
                            word.find_first_not_of("+-0123456789") != word.npos;
      const ir::TypeKind kind = is_float                ? ir::TypeKind::kF32
                                : word.starts_with('-') ? ir::TypeKind::kI32
                                                        : ir::TypeKind::kU32;
      spelled.scalars.push_back({kind, kWordSize, spelled.stride});
      spelled.stride += kWordSize;
    }
    return runtime::ParseScalars(words, spelled);
  }

  absl::StatusOr<std::string> FromArray(const NpyArray& array) const {
    if (!slot_.type) return std::string(array.data);
    const Record& item = array.header.record;
    if (item.scalars.empty()) return Invalid("dtype ", array.header.dtype, " holds no numbers");
    ARGOT_RETURN_IF_ERROR(CheckCount(array.data.size() / item.stride * item.scalars.size()));
    if (!RowsFit(array.header)) {
      return Invalid("its elements have ", record_.scalars.size(),
                     " numbers, which doesn't fit the array's shape (",
                     absl::StrJoin(array.header.shape, ", "), ")");
    }
    return runtime::Repack(array.data, item, record_);
  }

  // An N×4 array for a buffer of float3 is a mistake even when 3 divides its size.
  bool RowsFit(const NpyHeader& header) const {
    const uint64_t element = record_.scalars.size();
    if (header.shape.size() < 2 || element == 0) return true;
    uint64_t inner = header.record.scalars.size();
    if (inner * header.shape.back() % element == 0) return true;
    return std::any_of(header.shape.rbegin(), header.shape.rend(),
                       [&](uint64_t extent) { return (inner *= extent) == element; });
  }

  const Slot& slot_;
  Record record_;
};

}  // namespace

absl::Status Bindings::Bind(std::string_view name, const std::string& value) {
  Bound bound;
  ARGOT_ASSIGN_OR_RETURN(bound.slot, kernel_.Find(name));
  const Slot& slot = bound.slot;
  if (std::ranges::any_of(bound_, [&](const Bound& old) {
        return old.slot.SamePlace(slot) && old.slot.type == slot.type;
      })) {
    return Invalid("'", name, "' is bound twice");
  }
  const absl::StatusOr<std::string> contents =
      ValueReader(kernel_.types(), slot).Read(value, bound.npy);
  if (!contents.ok()) {
    constexpr size_t kMaxShown = 200;
    return Invalid("cannot bind '", name, "', ", Describe(kernel_.types(), slot), ", to ",
                   value.substr(0, kMaxShown), value.size() > kMaxShown ? "..." : "", ": ",
                   contents.status().message());
  }
  const std::span<const std::byte> bytes = std::as_bytes(std::span(*contents));
  if (slot.kind == Slot::Kind::kUniform) {
    ARGOT_RETURN_IF_ERROR(kernel_.Bind(slot, bytes));
  } else {
    ARGOT_ASSIGN_OR_RETURN(bound.buffer, kernel_.device().Upload(bytes));
    ARGOT_RETURN_IF_ERROR(kernel_.Bind(slot, bound.buffer));
  }
  bound_.push_back(std::move(bound));
  return absl::OkStatus();
}

absl::StatusOr<const Bindings::Bound*> Bindings::FindBuffer(std::string_view name) const {
  ARGOT_ASSIGN_OR_RETURN(const Slot slot, kernel_.Find(name));
  if (slot.kind == Slot::Kind::kUniform) {
    return Invalid("cannot save '", name, "': it is ", Describe(kernel_.types(), slot),
                   ", not a buffer");
  }
  const auto found =
      std::ranges::find_if(bound_, [&](const Bound& bound) { return bound.slot.SamePlace(slot); });
  if (found != bound_.end()) return &*found;
  return Invalid("cannot save '", name, "': it is not bound; give it a size with -bind ", name,
                 "=zeros:N");
}

absl::Status Bindings::CheckSave(std::string_view name, const std::string& path) const {
  ARGOT_RETURN_IF_ERROR(FindBuffer(name).status());
  if (path.ends_with(".npy") || path.ends_with(".bin")) return absl::OkStatus();
  return Invalid("cannot save '", name, "' to ", path, ": expected a .npy or .bin file");
}

absl::StatusOr<std::string> Bindings::Read(std::string_view name) const {
  ARGOT_ASSIGN_OR_RETURN(const Bound* bound, FindBuffer(name));
  std::string bytes(bound->buffer->size(), '\0');
  ARGOT_RETURN_IF_ERROR(bound->buffer->Read(0, std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

absl::Status Bindings::Save(std::string_view name, const std::string& path) const {
  ARGOT_RETURN_IF_ERROR(CheckSave(name, path));
  ARGOT_ASSIGN_OR_RETURN(std::string bytes, Read(name));
  if (path.ends_with(".bin")) return WriteFile(path, bytes);

  ARGOT_ASSIGN_OR_RETURN(const Bound* bound, FindBuffer(name));
  const ir::TypeTable& types = kernel_.types();
  const Slot& slot = bound->slot;
  NpyHeader header;
  if (bound->npy) {
    header = *bound->npy;
  } else if (slot.type) {
    header = NpyHeaderFor(types, slot.type, slot.stride == 0 ? 0 : bytes.size() / slot.stride);
  } else if (bytes.size() % kWordSize == 0) {
    header = NpyHeaderFor(types, ir::kU32, bytes.size() / kWordSize);
  } else {
    header = NpyHeaderFor(types, ir::kU8, bytes.size());
  }
  if (slot.type) {
    const Record element = runtime::RecordOf(types, slot.type, slot.stride);
    ARGOT_ASSIGN_OR_RETURN(bytes, runtime::Repack(bytes, element, header.record));
  }
  return WriteFile(path, FormatNpy(header, bytes));
}

}  // namespace argot::tools
