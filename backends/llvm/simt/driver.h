#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "argot/backend.hpp"

// What the CUDA driver API and HIP have in common, which is nearly all but their spelling.
namespace argot::simt {

// The results that both number alike.
enum DriverResult : uint16_t {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kStubLibrary = 34,
  kInsufficientDriver = 35,
  kNoDevice = 100,
  kInvalidImage = 200,
  kNoBinaryForGpu = 209,
  kInvalidCode = 218,
  kUnsupportedPtxVersion = 222,
  kInvalidHandle = 400,
  kNotFound = 500,
  kLaunchOutOfResources = 701,
};

// A vendor's library, which stays loaded. Failures are thrown as ARGOT_STATUS_UNAVAILABLE.
class DriverLibrary {
 public:
  // Opens the first of `files` that there is. `title` names it in messages.
  DriverLibrary(std::string_view title, std::initializer_list<const char*> files);

  void* Find(const char* symbol) const;

 private:
  std::string title_;
  void* handle_ = nullptr;
};

template <typename Signature>
struct EntryPoint {
  EntryPoint(const char* name, Signature* call) : name(name), call(call) {}
  EntryPoint(const DriverLibrary& library, const char* symbol)
      : name(symbol), call(reinterpret_cast<Signature*>(library.Find(symbol))) {}

  const char* name;
  Signature* call;
};

struct EventCalls {
  EntryPoint<int(void** event, unsigned flags)> create;
  EntryPoint<int(void* event)> destroy;
  EntryPoint<int(void* event, ArgotStream stream)> record;
  EntryPoint<int(void* event)> wait;
  EntryPoint<int(float* milliseconds, void* start, void* stop)> elapsed;
};

// Handles are pointers, and a device address is a 64-bit word.
struct CommonCalls {
  EntryPoint<int(uint64_t* address, size_t size)> allocate;
  EntryPoint<int(uint64_t address)> free;
  EntryPoint<int(uint64_t to, const void* from, size_t size, ArgotStream stream)> copy_to_device;
  EntryPoint<int(void* to, uint64_t from, size_t size, ArgotStream stream)> copy_to_host;
  EntryPoint<int(ArgotStream stream)> synchronize;
  EntryPoint<int(void** kernel, void* module, const char* name)> find_kernel;
  EntryPoint<int(void* module)> unload_module;
  EntryPoint<int(void* kernel, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                 unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes,
                 ArgotStream stream, void** parameters, void** extra)>
      launch;
  std::optional<EventCalls> events = {};  // A simulation has no clock.

  // The keys of a launch's `extra` list.
  static constexpr uintptr_t kArgumentsKey = 1;
  static constexpr uintptr_t kArgumentsSizeKey = 2;
  uintptr_t end_key;
  // Of the invocations of a dispatch along one axis.
  uint64_t max_extent;
  std::string (*describe)(int result);
};

// Throws unless `result`, which the call `name` gave, is success. `detail` ends the message.
void Check(const CommonCalls& calls, std::string_view name, int result,
           std::string_view detail = {});

template <typename Signature, typename... Args>
void Call(const CommonCalls& calls, const EntryPoint<Signature>& entry, Args... arguments) {
  Check(calls, entry.name, entry.call(arguments...));
}

// One open GPU.
class Gpu {
 public:
  virtual ~Gpu() = default;

  virtual const CommonCalls& calls() const = 0;
  virtual backend::DeviceInfo Info() const = 0;
  // Make this the calling thread's GPU, then give the thread back the one that it had. If the first
  // fails it gives false, and so will the call that follows, with the reason.
  virtual bool Enter() = 0;
  virtual void Leave() = 0;
  // `artifact` outlives the module.
  virtual void* LoadModule(std::span<const std::byte> artifact) = 0;
};

}  // namespace argot::simt
