// The C functions that call the classes of argot/backend.hpp. Include that header, not this one.
#pragma once

#include "argot/backend.hpp"

// Defines the plugin's symbol. `Class` derives from argot::backend::Backend.
#define ARGOT_EXPORT_BACKEND(Class)                               \
  extern "C" const ArgotBackend* argot_backend(uint32_t) {        \
    return ::argot::backend::internal::Export<Class>::Describe(); \
  }

// Or else two plugins whose classes have one name would share the instance below.
#pragma GCC visibility push(hidden)

namespace argot::backend::internal {

// Runs `body(host)`, and turns what it throws or reports into a status.
template <typename Body>
ArgotStatus Guard(const ArgotHost* c_host, Body body) noexcept {
  Host host(*c_host);
  try {
    body(host);
    return host.has_errors() ? ARGOT_STATUS_INVALID : ARGOT_STATUS_OK;
  } catch (const Error& error) {
    host.AddError(error.location(), error.what());
    return error.status();
  } catch (const std::bad_alloc&) {
    host.AddError(0, "out of memory");
    return ARGOT_STATUS_OUT_OF_MEMORY;
  } catch (const std::exception& error) {
    host.AddError(0, error.what());
  } catch (...) {
    host.AddError(0, "unknown exception");
  }
  return ARGOT_STATUS_INTERNAL;
}

inline std::vector<Setting> FromC(const ArgotSetting* settings, uint32_t count) {
  std::vector<Setting> result;
  result.reserve(count);
  for (const ArgotSetting& setting : std::span(settings, count)) {
    result.push_back({std::string(View(setting.name)), std::string(View(setting.value))});
  }
  return result;
}

inline TargetOptions FromC(const ArgotTargetOptions& options) {
  if (options.fp_mode > ARGOT_FP_FAST) throw Error(ARGOT_STATUS_UNSUPPORTED, "unknown fp mode");
  return {.architecture = std::string(View(options.architecture)),
          .format = std::string(View(options.format)),
          .optimization = options.optimization,
          .fp_mode = static_cast<FpMode>(options.fp_mode),
          .wave_size = options.wave_size,
          .unchecked = (options.flags & ARGOT_COMPILE_UNCHECKED) != 0,
          .debug_lines = (options.flags & ARGOT_COMPILE_DEBUG_LINES) != 0,
          .settings = FromC(options.settings, options.setting_count)};
}

inline Kernel FromC(const ArgotKernel& kernel) {
  Kernel result{
      std::string(View(kernel.name)), std::to_array(kernel.group_size), kernel.wave_size, {}};
  for (const ArgotParameter* parameter : std::span(kernel.parameters, kernel.parameter_count)) {
    std::string name(View(parameter->name));
    if (parameter->kind > ARGOT_PARAMETER_SAMPLER) {
      throw Error(ARGOT_STATUS_UNSUPPORTED, "parameter '" + name + "' is of an unknown kind");
    }
    result.parameters.push_back(
        {.kind = static_cast<ParameterKind>(parameter->kind),
         .name = std::move(name),
         .writable = (parameter->flags & ARGOT_PARAMETER_WRITABLE) != 0,
         .push_constants = (parameter->flags & ARGOT_PARAMETER_PUSH_CONSTANTS) != 0,
         .array_length = parameter->array_length,
         .set = parameter->set,
         .binding = parameter->binding,
         .byte_size = parameter->byte_size});
  }
  return result;
}

// What an ArgotTarget points to.
struct TargetHandle {
  explicit TargetHandle(std::unique_ptr<Target> created)
      : target(std::move(created)),
        info(target->Info()),
        c_info{sizeof(ArgotTargetInfo), info.wave_size, info.features, ToC(info.architecture),
               ToC(info.fingerprint)} {}

  std::unique_ptr<Target> target;
  TargetInfo info;
  ArgotTargetInfo c_info;
};

// What an ArgotDevice points to.
struct DeviceHandle {
  explicit DeviceHandle(std::unique_ptr<Device> opened)
      : device(std::move(opened)), info(device->Info()) {
    for (const Setting& setting : info.settings) {
      settings.push_back({ToC(setting.name), ToC(setting.value)});
    }
    const auto& count = info.max_group_count;
    const auto& size = info.max_group_size;
    c_info = {.struct_size = sizeof(ArgotDeviceInfo),
              .flags = (info.host_memory ? uint32_t{ARGOT_DEVICE_HOST_MEMORY} : 0) |
                       (info.textures ? uint32_t{ARGOT_DEVICE_TEXTURES} : 0) |
                       (info.timers ? uint32_t{ARGOT_DEVICE_TIMERS} : 0) |
                       (info.flat_memory ? uint32_t{ARGOT_DEVICE_FLAT_MEMORY} : 0),
              .name = ToC(info.name),
              .architecture = ToC(info.architecture),
              .format = ToC(info.format),
              .settings = settings.data(),
              .setting_count = static_cast<uint32_t>(settings.size()),
              .max_group_count = {count[0], count[1], count[2]},
              .max_group_size = {size[0], size[1], size[2]},
              .max_group_invocations = info.max_group_invocations,
              .max_buffer_bytes = info.max_buffer_bytes,
              .max_uniform_bytes = info.max_uniform_bytes,
              .buffer_alignment = info.buffer_alignment};
  }

  std::unique_ptr<Device> device;
  DeviceInfo info;
  std::vector<ArgotSetting> settings;
  ArgotDeviceInfo c_info;
};

inline TargetHandle* Unwrap(ArgotTarget* c) { return reinterpret_cast<TargetHandle*>(c); }
inline DeviceHandle* Unwrap(ArgotDevice* c) { return reinterpret_cast<DeviceHandle*>(c); }
inline Memory* Unwrap(ArgotMemory* c) { return reinterpret_cast<Memory*>(c); }
inline Texture* Unwrap(ArgotTexture* c) { return reinterpret_cast<Texture*>(c); }
inline Module* Unwrap(ArgotModule* c) { return reinterpret_cast<Module*>(c); }

template <typename Handle>
void Destroy(Handle* handle) {
  delete Unwrap(handle);
}

inline const ArgotTargetInfo* GetTargetInfo(ArgotTarget* target) { return &Unwrap(target)->c_info; }

inline uint32_t Handles(ArgotTarget* target, uint32_t opcode, uint32_t scalar_type) noexcept {
  try {
    return Unwrap(target)->target->Handles(opcode, scalar_type) ? 1 : 0;
  } catch (...) {
    return 0;
  }
}

inline ArgotStatus Compile(const ArgotHost* c_host, ArgotTarget* target,
                           const ArgotCompileInput* input) {
  return Guard(c_host, [&](Host& host) {
    Unwrap(target)->target->Compile(host, std::span(input->words, input->word_count));
  });
}

inline const ArgotDeviceInfo* GetDeviceInfo(ArgotDevice* device) { return &Unwrap(device)->c_info; }

inline ArgotStatus Allocate(const ArgotHost* host, ArgotDevice* device, uint64_t size,
                            ArgotMemory** memory) {
  return Guard(host, [&](Host&) {
    *memory = reinterpret_cast<ArgotMemory*>(Unwrap(device)->device->Allocate(size).release());
  });
}

inline ArgotStatus Borrow(const ArgotHost* host, ArgotDevice* device, uint64_t address,
                          uint64_t size, ArgotMemory** memory) {
  return Guard(host, [&](Host&) {
    *memory =
        reinterpret_cast<ArgotMemory*>(Unwrap(device)->device->Borrow(address, size).release());
  });
}

inline uint64_t Address(ArgotMemory* memory) noexcept { return Unwrap(memory)->Address(); }

inline ArgotStatus Write(const ArgotHost* host, ArgotMemory* memory, ArgotStream stream,
                         uint64_t offset, const void* data, uint64_t size) {
  return Guard(host, [&](Host&) {
    Unwrap(memory)->Write(stream, offset, {static_cast<const std::byte*>(data), size});
  });
}

inline ArgotStatus Read(const ArgotHost* host, ArgotMemory* memory, ArgotStream stream,
                        uint64_t offset, void* data, uint64_t size) {
  return Guard(host, [&](Host&) {
    Unwrap(memory)->Read(stream, offset, {static_cast<std::byte*>(data), size});
  });
}

inline ArgotStatus CreateTexture(const ArgotHost* host, ArgotDevice* device,
                                 const ArgotTextureInfo* info, ArgotTexture** texture) {
  return Guard(host, [&](Host&) {
    *texture =
        reinterpret_cast<ArgotTexture*>(Unwrap(device)->device->CreateTexture(*info).release());
  });
}

inline ArgotStatus WriteTexture(const ArgotHost* host, ArgotTexture* texture, ArgotStream stream,
                                uint32_t level, const void* data, uint64_t size) {
  return Guard(host, [&](Host&) {
    Unwrap(texture)->Write(stream, level, {static_cast<const std::byte*>(data), size});
  });
}

inline ArgotStatus ReadTexture(const ArgotHost* host, ArgotTexture* texture, ArgotStream stream,
                               uint32_t level, void* data, uint64_t size) {
  return Guard(host, [&](Host&) {
    Unwrap(texture)->Read(stream, level, {static_cast<std::byte*>(data), size});
  });
}

inline ArgotStatus LoadModule(const ArgotHost* c_host, ArgotDevice* device,
                              const ArgotModuleSource* source, ArgotModule** module) {
  return Guard(c_host, [&](Host& host) {
    std::vector<Kernel> kernels;
    kernels.reserve(source->kernel_count);
    for (const ArgotKernel* kernel : std::span(source->kernels, source->kernel_count)) {
      kernels.push_back(FromC(*kernel));
    }
    std::unique_ptr<Module> loaded = Unwrap(device)->device->Load(
        host, View(source->artifact->format), View(source->artifact->bytes), std::move(kernels));
    if (!host.has_errors()) *module = reinterpret_cast<ArgotModule*>(loaded.release());
  });
}

inline ArgotStatus Run(const ArgotHost* c_host, ArgotModule* module, const ArgotLaunch* launch) {
  return Guard(c_host, [&](Host& host) { Unwrap(module)->Run(host, Launch(*launch)); });
}

inline ArgotStatus Synchronize(const ArgotHost* c_host, ArgotDevice* device, ArgotStream stream) {
  return Guard(c_host, [&](Host& host) { Unwrap(device)->device->Synchronize(host, stream); });
}

inline ArgotStatus StartTimer(const ArgotHost* host, ArgotDevice* device, ArgotStream stream) {
  return Guard(host, [&](Host&) { Unwrap(device)->device->StartTimer(stream); });
}

inline ArgotStatus StopTimer(const ArgotHost* host, ArgotDevice* device, ArgotStream stream,
                             double* seconds) {
  return Guard(host, [&](Host&) { *seconds = Unwrap(device)->device->StopTimer(stream); });
}

// Owns the one instance of `Class`, and the C tables that describe it.
template <typename Class>
class Export {
 public:
  // Null if the backend can't be constructed.
  static const ArgotBackend* Describe() noexcept {
    try {
      return &Get().table_;
    } catch (...) {
      return nullptr;
    }
  }

 private:
  Export() : info_(backend().Info()) {
    for (const std::string& name : info_.architectures) architectures_.push_back(ToC(name));
    for (const Format& format : info_.formats) {
      formats_.push_back({sizeof(ArgotFormat), format.text ? uint32_t{ARGOT_FORMAT_TEXT} : 0,
                          ToC(format.name), ToC(format.extension)});
    }
    for (const Option& option : info_.options) {
      options_.push_back({sizeof(ArgotOption), 0, ToC(option.name), ToC(option.help)});
    }
    for (const ArgotFormat& format : formats_) format_list_.push_back(&format);
    for (const ArgotOption& option : options_) option_list_.push_back(&option);
    table_ = {.struct_size = sizeof(ArgotBackend),
              .required_version = ARGOT_BACKEND_VERSION,
              .name = ToC(info_.name),
              .version = ToC(info_.version),
              .description = ToC(info_.description),
              .ir_version = ARGOT_IR_VERSION,
              .architecture_count = static_cast<uint32_t>(architectures_.size()),
              .architectures = architectures_.data(),
              .format_count = static_cast<uint32_t>(formats_.size()),
              .option_count = static_cast<uint32_t>(options_.size()),
              .formats = format_list_.data(),
              .options = option_list_.data(),
              .create_target = CreateTarget,
              .destroy_target = Destroy<ArgotTarget>,
              .target_info = GetTargetInfo,
              .handles = Handles,
              .compile = Compile,
              .driver = info_.has_devices ? &kDriver : nullptr};
  }

  static const Export& Get() {
    static const Export* const instance = new Export;
    return *instance;
  }

  const Backend& backend() const { return backend_; }

  static ArgotStatus CreateTarget(const ArgotHost* host, const ArgotTargetOptions* options,
                                  ArgotTarget** target) {
    return Guard(host, [&](Host&) {
      *target = reinterpret_cast<ArgotTarget*>(
          new TargetHandle(Get().backend().CreateTarget(FromC(*options))));
    });
  }

  static ArgotStatus CountDevices(const ArgotHost* host, uint32_t* count) {
    return Guard(host, [&](Host&) { *count = Get().backend().CountDevices(); });
  }

  static ArgotStatus OpenDevice(const ArgotHost* host, const ArgotDeviceOptions* options,
                                ArgotDevice** device) {
    return Guard(host, [&](Host&) {
      *device = reinterpret_cast<ArgotDevice*>(new DeviceHandle(Get().backend().OpenDevice(
          {options->index, options->threads, FromC(options->settings, options->setting_count)})));
    });
  }

  static constexpr ArgotDriver kDriver = {.struct_size = sizeof(ArgotDriver),
                                          .reserved = 0,
                                          .count_devices = CountDevices,
                                          .open_device = OpenDevice,
                                          .close_device = Destroy<ArgotDevice>,
                                          .device_info = GetDeviceInfo,
                                          .allocate = Allocate,
                                          .borrow = Borrow,
                                          .release = Destroy<ArgotMemory>,
                                          .address = Address,
                                          .write = Write,
                                          .read = Read,
                                          .load_module = LoadModule,
                                          .unload_module = Destroy<ArgotModule>,
                                          .launch = Run,
                                          .synchronize = Synchronize,
                                          .create_texture = CreateTexture,
                                          .destroy_texture = Destroy<ArgotTexture>,
                                          .write_texture = WriteTexture,
                                          .read_texture = ReadTexture,
                                          .start_timer = StartTimer,
                                          .stop_timer = StopTimer};

  Class backend_;
  BackendInfo info_;
  std::vector<ArgotString> architectures_;
  std::vector<ArgotFormat> formats_;
  std::vector<ArgotOption> options_;
  std::vector<const ArgotFormat*> format_list_;
  std::vector<const ArgotOption*> option_list_;
  ArgotBackend table_ = {};
};

}  // namespace argot::backend::internal

#pragma GCC visibility pop
