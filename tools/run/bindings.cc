#include "tools/run/bindings.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "runtime/record.h"
#include "support/files.h"
#include "support/status_macros.h"
#include "tools/run/picture.h"
#include "tools/run/values.h"

namespace argot::tools {
namespace {

using runtime::Slot;

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// Says which binding a value's fault is in.
absl::Status InBinding(const absl::Status& status, const ir::TypeTable& types, const Slot& slot,
                       std::string_view text) {
  constexpr size_t kMaxShown = 200;
  if (status.ok()) return status;
  return {status.code(),
          absl::StrCat("cannot bind '", slot.name, "', ", Describe(types, slot), ", to ",
                       text.substr(0, kMaxShown), text.size() > kMaxShown ? "..." : "", ": ",
                       status.message())};
}

}  // namespace

absl::Status Bindings::Bind(std::string_view name, const std::string& value) {
  for (Bound& bound : bound_) {
    if (bound.texture == nullptr) continue;
    const std::string levels = absl::StrCat(bound.slot.name, ".mips[");
    if (!name.starts_with(levels)) continue;
    const std::string next = absl::StrCat(levels, bound.levels.size(), "]");
    if (name != next) return Invalid("cannot bind '", name, "': the next level is '", next, "'");
    return InBinding(AddLevel(bound, value), kernel_.types(), bound.slot, value);
  }

  Bound bound;
  ARGOT_ASSIGN_OR_RETURN(bound.slot, kernel_.Find(name));
  if (std::ranges::any_of(bound_, [&](const Bound& old) {
        return old.slot.SamePlace(bound.slot) && old.slot.type == bound.slot.type;
      })) {
    return Invalid("'", name, "' is bound twice");
  }
  ARGOT_RETURN_IF_ERROR(InBinding(Fill(bound, value), kernel_.types(), bound.slot, value));
  bound_.push_back(std::move(bound));
  return absl::OkStatus();
}

absl::Status Bindings::Fill(Bound& bound, const std::string& text) {
  const Slot& slot = bound.slot;
  if (slot.kind == Slot::Kind::kTexture) return AddLevel(bound, text);
  if (slot.kind == Slot::Kind::kSampler) {
    ARGOT_ASSIGN_OR_RETURN(const ArgotSampler sampler, ParseSampler(text));
    return kernel_.Bind(slot, sampler);
  }
  ARGOT_ASSIGN_OR_RETURN(Value value, ReadValue(kernel_.types(), slot, text));
  const std::span<const std::byte> bytes = std::as_bytes(std::span(value.bytes));
  if (slot.kind == Slot::Kind::kUniform) return kernel_.Bind(slot, bytes);
  bound.npy = std::move(value.npy);
  ARGOT_ASSIGN_OR_RETURN(bound.buffer, kernel_.device().Upload(bytes));
  return kernel_.Bind(slot, bound.buffer);
}

// A texture is made with all its levels, so each new one makes it again.
absl::Status Bindings::AddLevel(Bound& bound, const std::string& text) {
  ARGOT_ASSIGN_OR_RETURN(Value value, ReadValue(kernel_.types(), bound.slot, text));
  const runtime::TextureSize size = bound.texture != nullptr ? bound.texture->size() : value.size;
  if (const runtime::TextureSize wanted = size.AtLevel(bound.levels.size());
      bound.texture != nullptr && value.size != wanted) {
    return Invalid("level ", bound.levels.size(), " must be ", absl::StrJoin(wanted.texels, " by "),
                   " texels, with the layers of level 0");
  }
  if (bound.texture == nullptr) bound.npy = std::move(value.npy);
  bound.levels.push_back(std::move(value.bytes));
  const auto type = runtime::TextureType::Of(kernel_.types(), bound.slot.handle);
  ARGOT_ASSIGN_OR_RETURN(bound.texture,
                         runtime::Texture::Create(kernel_.device(), type, size, bound.levels));
  return kernel_.Bind(bound.slot, bound.texture);
}

std::vector<Slot> Bindings::Readable() const {
  std::vector<Slot> slots;
  for (const Bound& bound : bound_) {
    if (bound.buffer != nullptr || bound.texture != nullptr) slots.push_back(bound.slot);
  }
  return slots;
}

absl::StatusOr<const Bindings::Bound*> Bindings::FindReadable(std::string_view name) const {
  ARGOT_ASSIGN_OR_RETURN(const Slot slot, kernel_.Find(name));
  if (slot.kind == Slot::Kind::kUniform || slot.kind == Slot::Kind::kSampler) {
    return Invalid("cannot save '", name, "': it is ", Describe(kernel_.types(), slot),
                   ", not a buffer or a texture");
  }
  const auto found =
      std::ranges::find_if(bound_, [&](const Bound& bound) { return bound.slot.SamePlace(slot); });
  if (found != bound_.end()) return &*found;
  return Invalid("cannot save '", name, "': it is not bound; give it a size with -bind ", name,
                 "=zeros:", slot.kind == Slot::Kind::kTexture ? "WIDTH,..." : "N");
}

absl::Status Bindings::CheckSave(std::string_view name, const std::string& path) const {
  ARGOT_ASSIGN_OR_RETURN(const Bound* bound, FindReadable(name));
  if (path.ends_with(".npy") || path.ends_with(".bin")) return absl::OkStatus();
  const bool is_picture = bound->texture != nullptr && CheckIsPicture(bound->texture->type()).ok();
  if (is_picture && path.ends_with(".png")) return absl::OkStatus();
  return Invalid("cannot save '", name, "' to ", path, ": expected a ", is_picture ? ".png, " : "",
                 ".npy or .bin file");
}

absl::StatusOr<std::string> Bindings::Read(std::string_view name) const {
  ARGOT_ASSIGN_OR_RETURN(const Bound* bound, FindReadable(name));
  if (bound->texture != nullptr) return bound->texture->Read();
  std::string bytes(bound->buffer->size(), '\0');
  ARGOT_RETURN_IF_ERROR(bound->buffer->Read(0, std::as_writable_bytes(std::span(bytes))));
  return bytes;
}

NpyHeader Bindings::HeaderFor(const Bound& bound) const {
  if (bound.npy) return *bound.npy;
  const ir::TypeTable& types = kernel_.types();
  const Slot& slot = bound.slot;
  if (bound.texture != nullptr) {
    return NpyHeaderFor(types, slot.type, AxesOf(bound.texture->type(), bound.texture->size()));
  }
  const uint64_t size = bound.buffer->size();
  if (slot.type) return NpyHeaderFor(types, slot.type, {slot.stride == 0 ? 0 : size / slot.stride});
  const ir::TypeId unit = size % sizeof(uint32_t) == 0 ? ir::kU32 : ir::kU8;
  return NpyHeaderFor(types, unit, {size / types[unit].size});
}

absl::StatusOr<std::string> Bindings::ReadAsNpy(std::string_view name) const {
  ARGOT_ASSIGN_OR_RETURN(const Bound* bound, FindReadable(name));
  ARGOT_ASSIGN_OR_RETURN(std::string bytes, Read(name));
  const NpyHeader header = HeaderFor(*bound);
  if (const Slot& slot = bound->slot; slot.type) {
    const runtime::Record element = runtime::RecordOf(kernel_.types(), slot.type, slot.stride);
    ARGOT_ASSIGN_OR_RETURN(bytes, runtime::Repack(bytes, element, header.record));
  }
  return FormatNpy(header, bytes);
}

absl::Status Bindings::Save(std::string_view name, const std::string& path) const {
  ARGOT_RETURN_IF_ERROR(CheckSave(name, path));
  ARGOT_ASSIGN_OR_RETURN(const Bound* bound, FindReadable(name));
  ARGOT_ASSIGN_OR_RETURN(std::string bytes, path.ends_with(".npy") ? ReadAsNpy(name) : Read(name));
  if (path.ends_with(".png")) {
    ARGOT_ASSIGN_OR_RETURN(
        bytes, FormatPng({bound->texture->size(), std::move(bytes)}, bound->texture->type()));
  }
  return WriteFile(path, bytes);
}

}  // namespace argot::tools
