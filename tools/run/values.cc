#include "tools/run/values.h"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "runtime/record.h"
#include "support/files.h"
#include "support/status_macros.h"
#include "tools/run/picture.h"

namespace argot::tools {
namespace {

using ir::TextureShape;
using runtime::Record;
using runtime::Slot;
using runtime::TextureSize;
using runtime::TextureType;

constexpr uint32_t kWordSize = 4;
constexpr uint64_t kCubeFaces = 6;

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// The numbers of a list, whatever its inner brackets.
absl::StatusOr<std::vector<std::string_view>> ListWords(std::string_view text) {
  if (!text.ends_with(']') || std::ranges::count(text, '[') != std::ranges::count(text, ']')) {
    return Invalid("the list's brackets don't match");
  }
  std::vector<std::string_view> words;
  for (std::string_view word : absl::StrSplit(text, ',')) {
    word.remove_prefix(std::min(word.find_first_not_of("[ \t\n"), word.size()));
    words.push_back(word.substr(0, word.find_last_not_of("] \t\n") + 1));
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

// The length of a nested list at each depth. Its brackets match.
absl::StatusOr<std::vector<uint64_t>> ListShape(std::string_view text) {
  std::vector<uint64_t> shape;
  std::vector<uint64_t> open;  // The items so far in each list that has not ended.
  for (size_t i = 0; i < text.size(); ++i) {
    if (open.empty() && i != 0) return Invalid("the list ends early");
    if (text[i] == '[') open.push_back(1);
    if (text[i] == ',') ++open.back();
    if (text[i] != ']') continue;
    shape.resize(std::max(shape.size(), open.size()));
    uint64_t& length = shape[open.size() - 1];
    if (length != 0 && length != open.back()) return Invalid("the list's rows differ in length");
    length = open.back();
    open.pop_back();
  }
  return shape;
}

// Turns the text of a value into the bytes of a uniform, a buffer or what a pointer points to.
class ValueReader {
 public:
  ValueReader(const ir::TypeTable& types, const Slot& slot) : slot_(slot) {
    if (slot.type) record_ = runtime::RecordOf(types, slot.type, slot.stride);
  }

  absl::StatusOr<std::string> Read(const std::string& value, std::optional<NpyHeader>& npy) const {
    if (value.ends_with(".png")) return Invalid("only a texture takes a .png file");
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
    ARGOT_ASSIGN_OR_RETURN(const std::vector<std::string_view> words, ListWords(text));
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

// Each extent of a texture that its type has, with its name, the slowest first. The faces of a cube
// are not among them.
std::vector<std::pair<const char*, uint32_t*>> ExtentsOf(const TextureType& type,
                                                         TextureSize& size) {
  std::vector<std::pair<const char*, uint32_t*>> extents;
  if (type.arrayed) extents.emplace_back("layers", &size.layers);
  if (type.shape == TextureShape::k3D) extents.emplace_back("depth", &size.texels[2]);
  if (type.shape != TextureShape::k1D) extents.emplace_back("height", &size.texels[1]);
  extents.emplace_back("width", &size.texels[0]);
  return extents;
}

absl::StatusOr<TextureSize> SizeFromShape(const TextureType& type,
                                          const std::vector<uint64_t>& shape) {
  TextureSize size;
  const auto extents = ExtentsOf(type, size);
  const bool is_cube = type.shape == TextureShape::kCube;
  std::vector<std::string> names;
  for (const auto& [name, extent] : extents) {
    if (is_cube && extent == &size.texels[1]) names.push_back(absl::StrCat(kCubeFaces));
    if (names.size() < shape.size()) *extent = static_cast<uint32_t>(shape[names.size()]);
    names.emplace_back(name);
  }
  std::vector<uint64_t> expected = AxesOf(type, size);
  if (type.components == 1 && shape == expected) return size;
  expected.push_back(type.components);
  if (shape == expected) return size;
  if (type.components != 1) names.push_back(absl::StrCat(type.components));
  return Invalid("it takes an array of shape (", absl::StrJoin(names, ", "), "), not (",
                 absl::StrJoin(shape, ", "), ")");
}

absl::StatusOr<Value> ZeroTexture(const TextureType& type, std::string_view text) {
  Value value;
  auto extents = ExtentsOf(type, value.size);
  std::ranges::reverse(extents);
  const std::vector<std::string_view> counts = absl::StrSplit(text, ',');
  bool is_valid = counts.size() == extents.size();
  std::vector<std::string_view> names;
  for (const auto& [name, extent] : extents) {
    is_valid = is_valid && absl::SimpleAtoi(counts[names.size()], extent);
    names.emplace_back(name);
  }
  if (!is_valid) return Invalid("expected zeros:", absl::StrJoin(names, ","));
  const uint64_t bytes = runtime::LevelBytes(type, value.size);
  if (bytes > value.bytes.max_size()) return Invalid("no memory holds that many texels");
  value.bytes.resize(bytes);
  return value;
}

absl::StatusOr<Value> ReadTexture(const ir::TypeTable& types, const Slot& slot,
                                  const std::string& text) {
  const TextureType type = TextureType::Of(types, slot.handle);
  if (std::string_view counts = text; absl::ConsumePrefix(&counts, "zeros:")) {
    return ZeroTexture(type, counts);
  }
  if (text.ends_with(".png")) {
    ARGOT_RETURN_IF_ERROR(CheckIsPicture(type));
    ARGOT_ASSIGN_OR_RETURN(const std::string file, ReadFile(text));
    ARGOT_ASSIGN_OR_RETURN(Picture picture, ParsePng(file, type));
    return Value{.bytes = std::move(picture.texels), .size = picture.size};
  }
  const Record texel = runtime::RecordOf(types, slot.type, slot.stride);
  Value value;
  if (text.ends_with(".npy")) {
    ARGOT_ASSIGN_OR_RETURN(const std::string file, ReadFile(text));
    ARGOT_ASSIGN_OR_RETURN(const NpyArray array, ParseNpy(file));
    ARGOT_ASSIGN_OR_RETURN(value.size, SizeFromShape(type, array.header.shape));
    ARGOT_ASSIGN_OR_RETURN(value.bytes, runtime::Repack(array.data, array.header.record, texel));
    value.npy = array.header;
    return value;
  }
  if (!text.starts_with('[')) return Invalid("expected a .npy file, a .png file, a list or zeros:");
  ARGOT_ASSIGN_OR_RETURN(const std::vector<std::string_view> words, ListWords(text));
  ARGOT_ASSIGN_OR_RETURN(const std::vector<uint64_t> shape, ListShape(text));
  ARGOT_ASSIGN_OR_RETURN(value.size, SizeFromShape(type, shape));
  ARGOT_ASSIGN_OR_RETURN(value.bytes, runtime::ParseScalars(words, texel));
  return value;
}

// Each word of a sampler is at the index of its constant.
constexpr std::string_view kFilters[] = {"nearest", "linear"};
constexpr std::string_view kLevelFilters[] = {"mip-nearest", "mip-linear"};
constexpr std::string_view kAddressModes[] = {"clamp", "repeat", "mirror", "border"};
constexpr std::string_view kComparisons[] = {"never",   "less",      "equal",         "less-equal",
                                             "greater", "not-equal", "greater-equal", "always"};

}  // namespace

absl::StatusOr<Value> ReadValue(const ir::TypeTable& types, const Slot& slot,
                                const std::string& text) {
  if (slot.kind == Slot::Kind::kTexture) return ReadTexture(types, slot, text);
  Value value;
  ARGOT_ASSIGN_OR_RETURN(value.bytes, ValueReader(types, slot).Read(text, value.npy));
  return value;
}

absl::StatusOr<ArgotSampler> ParseSampler(std::string_view text) {
  std::vector<uint32_t> filter, level_filter, address, comparison;
  for (const std::string_view word : absl::StrSplit(text, ',')) {
    const std::string dashed = absl::StrReplaceAll(word, {{"_", "-"}});  // As Python spells it.
    const auto take = [&](std::span<const std::string_view> words, std::vector<uint32_t>& to) {
      const auto found = std::ranges::find(words, dashed);
      if (found != words.end()) to.push_back(found - words.begin());
      return found != words.end();
    };
    if (take(kFilters, filter) || take(kLevelFilters, level_filter) ||
        take(kAddressModes, address) || take(kComparisons, comparison)) {
      continue;
    }
    return Invalid("'", word, "' is none of: ", absl::StrJoin(kFilters, ", "), "; ",
                   absl::StrJoin(kLevelFilters, ", "), "; ", absl::StrJoin(kAddressModes, ", "),
                   "; ", absl::StrJoin(kComparisons, ", "));
  }
  if (filter.size() > 1 || level_filter.size() > 1 || comparison.size() > 1 || address.size() > 3) {
    return Invalid("it takes one word of each kind, or for addressing one for each axis");
  }
  address.resize(3, address.empty() ? uint32_t{ARGOT_ADDRESS_CLAMP} : address.back());
  filter.resize(1, ARGOT_FILTER_NEAREST);
  level_filter.resize(1, filter[0]);
  return ArgotSampler{.struct_size = sizeof(ArgotSampler),
                      .compares = !comparison.empty(),
                      .filter = filter[0],
                      .level_filter = level_filter[0],
                      .address = {address[0], address[1], address[2]},
                      .comparison = comparison.empty() ? 0 : comparison[0]};
}

std::vector<uint64_t> AxesOf(const TextureType& type, const TextureSize& size) {
  TextureSize copy = size;
  std::vector<uint64_t> axes;
  for (const auto& [name, extent] : ExtentsOf(type, copy)) axes.push_back(*extent);
  if (type.shape == TextureShape::kCube) axes.insert(axes.end() - 2, kCubeFaces);
  return axes;
}

absl::Status CheckIsPicture(const TextureType& type) {
  if (type.shape == TextureShape::k2D && !type.arrayed) return absl::OkStatus();
  return Invalid("a .png file is for a Texture2D or an RWTexture2D");
}

}  // namespace argot::tools
