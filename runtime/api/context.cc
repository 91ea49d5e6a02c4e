// The functions of argot/argot.h for devices and their memory.

#include <algorithm>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "runtime/api/boundary.h"
#include "runtime/api/handles.h"

namespace argot::api {
namespace {

constexpr uint32_t kMaxLevels = 32;  // No size has more halvings.

std::unique_ptr<ArgotContext> Open(const ArgotContextOptions& given) {
  const runtime::DelayFork delay;
  CheckFlags(given.reserved, 0, "reserved");
  const std::string target = PathOf(given.target, "target");
  Settings settings = SettingsOf(given.settings, given.setting_count, "settings");
  const backend::Plugin& plugin = RequirePlugin(target.empty() ? "cpu" : target);
  for (const auto& [name, value] : settings) Require(plugin.CheckOption(name));
  auto context = std::make_unique<ArgotContext>();
  context->options = given;
  context->device = Require(runtime::Device::Open(plugin, {given.index, given.threads, settings}));
  context->name = context->device->name();
  context->target = context->device->target();
  // An option of the plugin's may be for its code generator as well as for its device.
  for (auto& setting : settings) context->target.settings.push_back(std::move(setting));
  for (const auto& [name, value] : context->target.settings) {
    context->settings.push_back({ToC(name), ToC(value)});
  }
  context->choice = {.struct_size = sizeof(ArgotTargetChoice),
                     .name = ToC(context->target.name),
                     .architecture = ToC(context->target.architecture),
                     .format = ToC(context->target.format),
                     .settings = context->settings.data(),
                     .setting_count = context->settings.size()};
  const ArgotDeviceInfo& device = context->device->info();
  context->info = {.struct_size = sizeof(ArgotContextInfo),
                   .flags = device.flags,
                   .name = ToC(context->name),
                   .target = &context->choice,
                   .buffer_alignment = std::max<uint64_t>(device.buffer_alignment, 1)};
  return context;
}

runtime::Device& DeviceOf(ArgotContext* context) { return *NotNull(context, "context").device; }
runtime::Buffer& BufferOf(ArgotBuffer* buffer) { return *NotNull(buffer, "buffer").buffer; }

std::span<const std::byte> BytesOf(const void* data, uint64_t size) {
  return ListOf(static_cast<const std::byte*>(data), size, "data");
}
std::span<std::byte> BytesOf(void* data, uint64_t size) {
  return ListOf(static_cast<std::byte*>(data), size, "data");
}

runtime::TextureType TypeOf(const ArgotTextureInfo& info) {
  CheckFlags(info.flags, ARGOT_TEXTURE_ARRAYED | ARGOT_TEXTURE_WRITABLE, "flags");
  CheckConstant(info.shape, static_cast<uint32_t>(ir::TextureShape::kCube), "shape");
  CheckConstant(info.scalar_type, static_cast<uint32_t>(ir::TypeKind::kF64), "scalar_type");
  const runtime::TextureType type{.shape = static_cast<ir::TextureShape>(info.shape),
                                  .arrayed = (info.flags & ARGOT_TEXTURE_ARRAYED) != 0,
                                  .writable = (info.flags & ARGOT_TEXTURE_WRITABLE) != 0,
                                  .scalar = static_cast<ir::TypeKind>(info.scalar_type),
                                  .components = info.components};
  const uint32_t bits = ir::BitWidth(type.scalar);
  if (bits < 8 || bits > 32 || type.components < 1 || type.components > 4) {
    Refuse("a texel has 1 to 4 numbers of 8 to 32 bits");
  }
  if (type.arrayed && type.shape == ir::TextureShape::k3D) Refuse("a 3D texture has no layers");
  return type;
}

std::shared_ptr<runtime::Texture> CreateTexture(runtime::Device& device,
                                                const ArgotTextureInfo& info,
                                                std::span<const std::byte> data) {
  const runtime::TextureType type = TypeOf(info);
  const runtime::TextureSize size{std::to_array(info.size), info.layers};
  if (info.levels > kMaxLevels) Refuse(absl::StrCat("no texture has ", info.levels, " levels"));
  // The last level takes what is left, so that the runtime sees a wrong size.
  std::string_view rest(reinterpret_cast<const char*>(data.data()), data.size());
  std::vector<std::string> levels;
  for (uint32_t level = 0; level < info.levels; ++level) {
    const bool is_last = level + 1 == info.levels;
    levels.emplace_back(
        rest.substr(0, is_last ? rest.size() : LevelBytes(type, size.AtLevel(level))));
    rest.remove_prefix(levels.back().size());
  }
  return Require(runtime::Texture::Create(device, type, size, levels));
}

}  // namespace
}  // namespace argot::api

namespace api = argot::api;

ArgotError* argot_context_open(const ArgotContextOptions* options, ArgotContext** context) {
  return api::Guard([&] {
    ArgotContext*& result = api::NotNull(context, "context");
    result = api::Open(api::Versioned(options, "options")).release();
  });
}

void argot_context_release(ArgotContext* context) { delete context; }

const ArgotContextInfo* argot_context_info(ArgotContext* context) {
  return context != nullptr ? &context->info : nullptr;
}

ArgotError* argot_context_wait(ArgotContext* context, ArgotStream stream) {
  return api::Guard([&] { api::Require(api::DeviceOf(context).Synchronize(stream)); });
}

ArgotError* argot_buffer_create(ArgotContext* context, const void* data, uint64_t size,
                                ArgotBuffer** buffer) {
  return api::Guard([&] {
    ArgotBuffer*& result = api::NotNull(buffer, "buffer");
    argot::runtime::Device& device = api::DeviceOf(context);
    result = new ArgotBuffer{api::Require(data != nullptr ? device.Upload(api::BytesOf(data, size))
                                                          : device.Zeros(size))};
  });
}

ArgotError* argot_buffer_allocate(ArgotContext* context, uint64_t size, ArgotBuffer** buffer) {
  return api::Guard([&] {
    ArgotBuffer*& result = api::NotNull(buffer, "buffer");
    result = new ArgotBuffer{api::Require(api::DeviceOf(context).Allocate(size))};
  });
}

ArgotError* argot_buffer_borrow(ArgotContext* context, uint64_t address, uint64_t size,
                                ArgotBuffer** buffer) {
  return api::Guard([&] {
    ArgotBuffer*& result = api::NotNull(buffer, "buffer");
    result = new ArgotBuffer{api::Require(api::DeviceOf(context).Borrow(address, size))};
  });
}

void argot_buffer_release(ArgotBuffer* buffer) { delete buffer; }

uint64_t argot_buffer_size(ArgotBuffer* buffer) {
  return buffer != nullptr ? buffer->buffer->size() : 0;
}

uint64_t argot_buffer_address(ArgotBuffer* buffer) {
  return buffer != nullptr ? buffer->buffer->address() : 0;
}

ArgotError* argot_buffer_write(ArgotBuffer* buffer, ArgotStream stream, uint64_t offset,
                               const void* data, uint64_t size) {
  return api::Guard(
      [&] { api::Require(api::BufferOf(buffer).Write(offset, api::BytesOf(data, size), stream)); });
}

ArgotError* argot_buffer_read(ArgotBuffer* buffer, ArgotStream stream, uint64_t offset, void* data,
                              uint64_t size) {
  return api::Guard(
      [&] { api::Require(api::BufferOf(buffer).Read(offset, api::BytesOf(data, size), stream)); });
}

ArgotError* argot_image_create(ArgotContext* context, const ArgotTextureInfo* info,
                               const void* data, uint64_t size, ArgotImage** image) {
  return api::Guard([&] {
    ArgotImage*& result = api::NotNull(image, "image");
    result = new ArgotImage{api::CreateTexture(api::DeviceOf(context), api::Versioned(info, "info"),
                                               api::BytesOf(data, size))};
  });
}

void argot_image_release(ArgotImage* image) { delete image; }

ArgotError* argot_image_read(ArgotImage* image, void* data, uint64_t size) {
  return api::Guard([&] {
    const std::string level = api::Require(api::NotNull(image, "image").texture->Read());
    if (level.size() != size) {
      api::Refuse(
          absl::StrCat("the image's largest level has ", level.size(), " bytes, not ", size));
    }
    std::memcpy(api::BytesOf(data, size).data(), level.data(), size);
  });
}
