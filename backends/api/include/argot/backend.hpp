// Writing a backend in C++20. This header wraps argot/backend.h, whose comments give the rules.
//
// Derive from Backend and Target (and, to run kernels, from Device, Memory and Module), then write
// ARGOT_EXPORT_BACKEND(MyBackend) once. A method fails by throwing Error. No exception reaches the
// host: any other is reported as an internal error of the plugin. argot/ir.hpp reads the IR.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "argot/backend.h"

namespace argot::backend {

inline std::string_view View(ArgotString text) { return {text.data, text.size}; }
inline ArgotString ToC(std::string_view text) { return {text.data(), text.size()}; }
inline std::span<const std::byte> View(ArgotBytes bytes) {
  return {static_cast<const std::byte*>(bytes.data), bytes.size};
}

class Error : public std::runtime_error {
 public:
  Error(ArgotStatus status, const std::string& message, ArgotLocation location = 0)
      : std::runtime_error(message), status_(status), location_(location) {}

  ArgotStatus status() const { return status_; }
  ArgotLocation location() const { return location_; }

 private:
  ArgotStatus status_;
  ArgotLocation location_;
};

struct Position {
  std::string_view file;
  uint32_t line = 0;
  uint32_t column = 0;
};

// The host's side of the current call. Don't keep it past that call.
class Host {
 public:
  explicit Host(const ArgotHost& host) : host_(host) {}
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  // Makes the call fail when it returns. Unlike throwing, it leaves room for more errors.
  void AddError(ArgotLocation location, std::string_view message) {
    has_errors_ = true;
    Diagnose(ARGOT_SEVERITY_ERROR, location, message);
  }
  void AddWarning(ArgotLocation location, std::string_view message) {
    Diagnose(ARGOT_SEVERITY_WARNING, location, message);
  }
  void AddNote(ArgotLocation location, std::string_view message) {
    Diagnose(ARGOT_SEVERITY_NOTE, location, message);
  }
  bool has_errors() const { return has_errors_; }

  std::optional<Position> Resolve(ArgotLocation location) const {
    ArgotPosition position{sizeof(ArgotPosition), 0, {}, 0, 0};
    if (!host_.resolve_location(host_.context, location, &position)) return std::nullopt;
    return Position{View(position.file), position.line, position.column};
  }

  void AddArtifact(std::string_view format, std::span<const std::byte> bytes) {
    ArgotArtifact artifact{sizeof(ArgotArtifact), 0, ToC(format), {bytes.data(), bytes.size()}};
    host_.add_artifact(host_.context, &artifact);
  }
  void AddArtifact(std::string_view format, std::string_view bytes) {
    AddArtifact(format, std::as_bytes(std::span(bytes)));
  }

  bool wants_remarks() const { return (host_.wants & ARGOT_WANT_REMARKS) != 0; }
  bool wants_metrics() const { return (host_.wants & ARGOT_WANT_METRICS) != 0; }
  bool wants_listings() const { return (host_.wants & ARGOT_WANT_LISTINGS) != 0; }

  void AddRemark(uint32_t kind, ArgotLocation location, std::string_view entry_point,
                 std::string_view topic, std::string_view message) {
    ArgotRemark remark{sizeof(ArgotRemark), 0,          kind,        location,
                       ToC(entry_point),    ToC(topic), ToC(message)};
    host_.add_remark(host_.context, &remark);
  }
  void AddMetric(std::string_view entry_point, std::string_view name, double number) {
    ArgotMetric metric{sizeof(ArgotMetric), 0, ToC(entry_point), ToC(name), {}, number};
    host_.add_metric(host_.context, &metric);
  }
  void AddMetric(std::string_view entry_point, std::string_view name, std::string_view text) {
    ArgotMetric metric{sizeof(ArgotMetric), 0, ToC(entry_point), ToC(name), ToC(text), 0};
    host_.add_metric(host_.context, &metric);
  }
  // `lines` says where each line of the text came from.
  void AddListing(std::string_view entry_point, std::string_view name, std::string_view text,
                  std::span<const ArgotLocation> lines = {}) {
    ArgotListing listing{sizeof(ArgotListing), 0,           ToC(entry_point), ToC(name), ToC(text),
                         lines.data(),         lines.size()};
    host_.add_listing(host_.context, &listing);
  }

 private:
  friend class Phase;

  void Diagnose(uint32_t severity, ArgotLocation location, std::string_view message) {
    ArgotDiagnostic diagnostic{sizeof(ArgotDiagnostic), 0, severity, location, ToC(message)};
    host_.diagnose(host_.context, &diagnostic);
  }

  const ArgotHost& host_;
  bool has_errors_ = false;
};

// Has the host time a scope, as a child of the enclosing phase.
class Phase {
 public:
  Phase(Host& host, std::string_view name) : host_(host.host_) {
    host_.begin_phase(host_.context, ToC(name));
  }
  ~Phase() { host_.end_phase(host_.context); }
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;

 private:
  const ArgotHost& host_;
};

struct Setting {
  std::string name;
  std::string value;
};

// ---- Compiling ----

enum class FpMode : uint32_t {
  kDefault = ARGOT_FP_DEFAULT,
  kPrecise = ARGOT_FP_PRECISE,
  kFast = ARGOT_FP_FAST,
};

struct TargetOptions {
  std::string architecture;  // Empty for the default.
  std::string format;
  uint32_t optimization = 2;
  FpMode fp_mode = FpMode::kDefault;
  uint32_t wave_size = 0;
  bool unchecked = false;
  bool debug_lines = false;
  std::vector<Setting> settings;
};

struct TargetInfo {
  std::string architecture;
  uint64_t features = 0;  // ARGOT_FEATURE_ flags.
  uint32_t wave_size = 0;
  std::string fingerprint = {};  // See ArgotTargetInfo.
};

// A code generator with its options. Several threads may use it at once.
class Target {
 public:
  virtual ~Target() = default;
  virtual TargetInfo Info() const = 0;
  virtual bool Handles(uint32_t opcode, uint32_t scalar_type) const = 0;
  // Ends with host.AddArtifact, unless it reports an error.
  virtual void Compile(Host& host, std::span<const uint32_t> ir) const = 0;
};

// ---- Running ----

struct DeviceOptions {
  uint32_t index = 0;
  uint32_t threads = 0;
  std::vector<Setting> settings;
};

struct DeviceInfo {
  std::string name;
  std::string architecture;
  std::string format;
  std::vector<Setting> settings;
  bool host_memory = false;  // An address on the device is a pointer of the host.
  bool textures = false;     // It overrides CreateTexture.
  bool timers = false;       // It overrides StartTimer and StopTimer.
  bool flat_memory = false;  // See ARGOT_DEVICE_FLAT_MEMORY.
  // Zero is no limit.
  std::array<uint32_t, 3> max_group_count = {};
  std::array<uint32_t, 3> max_group_size = {};
  uint32_t max_group_invocations = 0;
  uint64_t max_buffer_bytes = 0;
  uint64_t max_uniform_bytes = 0;
  uint64_t buffer_alignment = 0;
};

enum class ParameterKind : uint32_t {
  kBuffer = ARGOT_PARAMETER_BUFFER,
  kUniforms = ARGOT_PARAMETER_UNIFORMS,
  kTexture = ARGOT_PARAMETER_TEXTURE,
  kSampler = ARGOT_PARAMETER_SAMPLER,
};

struct Parameter {
  ParameterKind kind = ParameterKind::kBuffer;
  std::string name;
  bool writable = false;
  bool push_constants = false;
  uint32_t array_length = 0;
  uint32_t set = 0;
  uint32_t binding = 0;
  uint64_t byte_size = 0;
};

struct Kernel {
  std::string name;
  std::array<uint32_t, 3> group_size = {1, 1, 1};
  uint32_t wave_size = 0;
  std::vector<Parameter> parameters;
};

class Memory {
 public:
  virtual ~Memory() = default;
  virtual uint64_t Address() const = 0;  // 0 if the device has no pointers.
  virtual void Write(ArgotStream stream, uint64_t offset, std::span<const std::byte> data) = 0;
  virtual void Read(ArgotStream stream, uint64_t offset, std::span<std::byte> data) = 0;
};

// The memory of a range, as the class that the plugin's device allocated.
template <typename T = Memory>
T& MemoryOf(const ArgotBufferRange& range) {
  return static_cast<T&>(*reinterpret_cast<Memory*>(range.memory));
}

class Texture {
 public:
  virtual ~Texture() = default;
  virtual void Write(ArgotStream stream, uint32_t level, std::span<const std::byte> data) = 0;
  virtual void Read(ArgotStream stream, uint32_t level, std::span<std::byte> data) = 0;
};

template <typename T = Texture>
T& TextureOf(ArgotTexture* texture) {
  return static_cast<T&>(*reinterpret_cast<Texture*>(texture));
}

// A view of an ArgotLaunch. Argument i is the value of the kernel's parameter i.
class Launch {
 public:
  explicit Launch(const ArgotLaunch& launch) : launch_(launch) {}

  uint32_t kernel() const { return launch_.kernel; }
  std::array<uint32_t, 3> group_count() const { return std::to_array(launch_.group_count); }
  ArgotStream stream() const { return launch_.stream; }
  std::span<const ArgotBufferRange> buffers(size_t i) const {
    return {launch_.arguments[i]->buffers, launch_.arguments[i]->buffer_count};
  }
  std::span<const std::byte> uniforms(size_t i) const {
    return View(launch_.arguments[i]->uniforms);
  }
  std::span<ArgotTexture* const> textures(size_t i) const {
    return {launch_.arguments[i]->textures, launch_.arguments[i]->texture_count};
  }
  std::span<const ArgotSampler* const> samplers(size_t i) const {
    return {launch_.arguments[i]->samplers, launch_.arguments[i]->sampler_count};
  }

 private:
  const ArgotLaunch& launch_;
};

class Module {
 public:
  virtual ~Module() = default;
  virtual void Run(Host& host, const Launch& launch) = 0;
};

class Device {
 public:
  virtual ~Device() = default;
  virtual DeviceInfo Info() const = 0;
  virtual std::unique_ptr<Memory> Allocate(uint64_t size) = 0;
  virtual std::unique_ptr<Memory> Borrow(uint64_t /*address*/, uint64_t /*size*/) {
    throw Error(ARGOT_STATUS_UNSUPPORTED, "this device can't borrow memory");
  }
  virtual std::unique_ptr<Texture> CreateTexture(const ArgotTextureInfo& /*info*/) {
    throw Error(ARGOT_STATUS_UNSUPPORTED, "this device has no textures");
  }
  virtual std::unique_ptr<Module> Load(Host& host, std::string_view format,
                                       std::span<const std::byte> artifact,
                                       std::vector<Kernel> kernels) = 0;
  virtual void Synchronize(Host& host, ArgotStream stream) = 0;
  virtual void StartTimer(ArgotStream /*stream*/) {
    throw Error(ARGOT_STATUS_UNSUPPORTED, "this device has no timer");
  }
  // Waits for the work since StartTimer, and gives the seconds that it took.
  virtual double StopTimer(ArgotStream /*stream*/) {
    throw Error(ARGOT_STATUS_UNSUPPORTED, "this device has no timer");
  }
};

// ---- The plugin ----

struct Format {
  std::string name;
  std::string extension;
  bool text = false;
};

struct Option {
  std::string name;
  std::string help;
};

struct BackendInfo {
  std::string name;
  std::string version;
  std::string description;
  std::vector<std::string> architectures;  // The default first.
  std::vector<Format> formats;             // The default first.
  std::vector<Option> options;
  bool has_devices = false;
};

// One instance is made when the plugin is loaded, and is never destroyed.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual BackendInfo Info() const = 0;
  virtual std::unique_ptr<Target> CreateTarget(const TargetOptions& options) const = 0;
  // With no device, throws an Error with ARGOT_STATUS_UNAVAILABLE that says why.
  virtual uint32_t CountDevices() const { return 0; }
  virtual std::unique_ptr<Device> OpenDevice(const DeviceOptions& /*options*/) const {
    throw Error(ARGOT_STATUS_UNAVAILABLE, "this backend has no devices");
  }
};

}  // namespace argot::backend

#include "argot/backend_export.hpp"  // IWYU pragma: export
