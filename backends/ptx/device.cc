#include "backends/ptx/device.h"

#include <array>
#include <bit>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/substitute.h"
#include "backends/llvm/simt/device.h"
#include "backends/ptx/architectures.h"
#include "backends/ptx/cuda_api.h"

namespace argot::ptx {
namespace {

using backend::Error;
using simt::Call;

// Works in the device's primary context, which is the one that the CUDA runtime and so PyTorch use.
class CudaGpu final : public simt::Gpu {
 public:
  explicit CudaGpu(int index) {
    Call(calls(), api_.device, &device_, index);
    std::array<char, 256> name = {};
    Call(calls(), api_.device_name, name.data(), static_cast<int>(name.size() - 1), device_);
    name_ = name.data();
    int major = 0;
    int minor = 0;
    Call(calls(), api_.attribute, &major, CudaApi::kCapabilityMajor, device_);
    Call(calls(), api_.attribute, &minor, CudaApi::kCapabilityMinor, device_);
    const uint32_t capability = major * 10 + minor;
    for (const Architecture& known : kArchitectures) {
      if (known.capability <= capability) architecture_ = known.name();
    }
    if (architecture_.empty()) {
      throw Error(ARGOT_STATUS_UNSUPPORTED,
                  absl::Substitute("$0 is sm_$1, and the oldest supported is $2", name_, capability,
                                   kArchitectures[0].name()));
    }
    Call(calls(), api_.retain_context, &context_, device_);
  }
  CudaGpu(const CudaGpu&) = delete;
  CudaGpu& operator=(const CudaGpu&) = delete;
  ~CudaGpu() override { api_.release_context.call(device_); }

  const simt::CommonCalls& calls() const override { return api_.common; }

  backend::DeviceInfo Info() const override {
    return {.name = name_,
            .architecture = architecture_,
            .format = "ptx",
            .max_group_count = {0x7fffffff, 65535, 65535},
            .max_group_size = kMaxGroupSize,
            .max_group_invocations = kMaxGroupInvocations};
  }

  bool Enter() override { return api_.push_context.call(context_) == simt::kSuccess; }
  void Leave() override {
    void* popped = nullptr;
    api_.pop_context.call(&popped);
  }

  void* LoadModule(std::span<const std::byte> artifact) override {
    const std::string text(reinterpret_cast<const char*>(artifact.data()), artifact.size());
    std::array<char, 4096> log = {};
    std::array<int, 2> options = {CudaApi::kErrorLog, CudaApi::kErrorLogSize};
    std::array<void*, 2> values = {log.data(), std::bit_cast<void*>(log.size() - 1)};
    void* module = nullptr;
    const int result =
        api_.load_module.call(&module, text.c_str(), options.size(), options.data(), values.data());
    simt::Check(calls(), api_.load_module.name, result, absl::StripAsciiWhitespace(log.data()));
    return module;
  }

 private:
  const CudaApi& api_ = CudaApi::Get();
  int device_ = 0;
  void* context_ = nullptr;
  std::string name_;
  std::string architecture_;
};

}  // namespace

const CudaApi& CudaApi::Get() {
  static const CudaApi* const kApi = new CudaApi;
  return *kApi;
}

std::string CudaApi::Describe(int result) {
  const char* text = nullptr;
  Get().error_text.call(result, &text);
  return text != nullptr ? text : "unknown error";
}

uint32_t CountDevices() {
  const CudaApi& api = CudaApi::Get();
  int version = 0;
  int count = 0;
  try {
    Call(api.common, api.init, 0U);
    Call(api.common, api.version, &version);
    Call(api.common, api.device_count, &count);
  } catch (const Error& error) {
    throw Error(ARGOT_STATUS_UNAVAILABLE, error.what());
  }
  if (version < kOldestDriver) {
    throw Error(
        ARGOT_STATUS_UNAVAILABLE,
        absl::Substitute(
            "the NVIDIA driver is too old: it supports CUDA $0.$1, and $2.$3 is needed",
            version / 1000, version % 1000 / 10, kOldestDriver / 1000, kOldestDriver % 1000 / 10));
  }
  if (count == 0) throw Error(ARGOT_STATUS_UNAVAILABLE, "the NVIDIA driver finds no device");
  return count;
}

std::unique_ptr<backend::Device> OpenDevice(uint32_t index) {
  CountDevices();  // It starts the driver.
  return simt::MakeDevice(std::make_unique<CudaGpu>(static_cast<int>(index)));
}

}  // namespace argot::ptx
