#include "backends/amdgpu/device.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include "backends/amdgpu/architectures.h"
#include "backends/amdgpu/hip_api.h"
#include "backends/llvm/simt/device.h"

namespace argot::amdgpu {
namespace {

using backend::Error;
using simt::Call;

class HipGpu final : public simt::Gpu {
 public:
  explicit HipGpu(int index) : device_(index) {
    HipProperties properties = {};
    Call(calls(), api_.properties, &properties, device_);
    name_ = properties.name.data();
    // The code objects work with the features after the colon either on or off.
    architecture_ = properties.architecture.data();
    architecture_ = architecture_.substr(0, architecture_.find(':'));
  }

  const simt::CommonCalls& calls() const override { return api_.common; }

  backend::DeviceInfo Info() const override {
    return {.name = name_,
            .architecture = architecture_,
            .format = "hsaco",
            .max_group_count = {0x7fffffff, 65535, 65535},
            .max_group_size = kMaxGroupSize,
            .max_group_invocations = kMaxGroupInvocations};
  }

  bool Enter() override {
    return api_.get_device.call(&previous_) == simt::kSuccess &&
           api_.set_device.call(device_) == simt::kSuccess;
  }
  void Leave() override { api_.set_device.call(previous_); }

  void* LoadModule(std::span<const std::byte> artifact) override {
    void* module = nullptr;
    Call(calls(), api_.load_module, &module, artifact.data());
    return module;
  }

 private:
  const HipApi& api_ = HipApi::Get();
  int device_;
  int previous_ = 0;
  std::string name_;
  std::string architecture_;
};

// HIP may bring a shared LLVM whose unique symbols break Mesa's, so it is not loaded in vain.
void RequireKernelDriver() {
  const bool is_loaded = std::ranges::any_of(HipApi::kFiles, [](const char* file) {
    return dlopen(file, RTLD_NOW | RTLD_NOLOAD) != nullptr;
  });
  // The second is WSL's.
  if (is_loaded || access("/dev/kfd", F_OK) == 0 || access("/dev/dxg", F_OK) == 0) return;
  throw Error(ARGOT_STATUS_UNAVAILABLE, "HIP has no device: AMD's driver has made no /dev/kfd");
}

}  // namespace

const HipApi& HipApi::Get() {
  static const HipApi* const kApi = new HipApi;
  return *kApi;
}

std::string HipApi::Describe(int result) { return Get().error_text.call(result); }

uint32_t CountDevices() {
  RequireKernelDriver();
  const HipApi& api = HipApi::Get();
  int count = 0;
  try {
    Call(api.common, api.device_count, &count);
  } catch (const Error& error) {
    throw Error(ARGOT_STATUS_UNAVAILABLE, error.what());
  }
  if (count == 0) throw Error(ARGOT_STATUS_UNAVAILABLE, "the HIP runtime finds no device");
  return count;
}

std::unique_ptr<backend::Device> OpenDevice(uint32_t index) {
  CountDevices();  // It says why there is none.
  return simt::MakeDevice(std::make_unique<HipGpu>(static_cast<int>(index)));
}

}  // namespace argot::amdgpu
