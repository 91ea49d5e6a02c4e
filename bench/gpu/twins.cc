#include "bench/gpu/twins.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "backends/ptx/cuda_api.h"
#include "backends/ptx/device.h"
#include "support/files.h"
#include "support/status_macros.h"

namespace argot::bench::gpu {
namespace {

using ptx::CudaApi;
using simt::Call;

template <typename Action>
absl::Status Guarded(Action action) {
  try {
    return action();
  } catch (const backend::Error& error) {
    return error.status() == ARGOT_STATUS_UNAVAILABLE ? absl::UnavailableError(error.what())
                                                      : absl::InternalError(error.what());
  }
}

// It has its process to itself, and frees nothing.
class Twins {
 public:
  absl::Status Load(const cpu::Problem& problem, const std::string& folder) {
    int device = 0, major = 0, minor = 0;
    void* context = nullptr;
    Call(calls_, api_.device, &device, 0);
    Call(calls_, api_.attribute, &major, CudaApi::kCapabilityMajor, device);
    Call(calls_, api_.attribute, &minor, CudaApi::kCapabilityMinor, device);
    Call(calls_, api_.retain_context, &context, device);
    Call(calls_, api_.push_context, context);
    ARGOT_ASSIGN_OR_RETURN(const std::string ptx, ReadTwins(folder, major * 10 + minor));
    void* module = nullptr;
    Call(calls_, api_.load_module, &module, ptx.c_str(), 0U, nullptr, nullptr);

    steps_ = problem.steps;
    for (const cpu::Step& step : steps_)
      Call(calls_, calls_.find_kernel, &kernels_.emplace_back(), module, step.name.c_str());
    for (const cpu::Problem::Buffer& buffer : problem.buffers) {
      last_size_ = buffer.contents.size();
      Call(calls_, calls_.allocate, &addresses_.emplace_back(), 4 * last_size_);
      Call(calls_, calls_.copy_to_device, addresses_.back(), buffer.contents.data(), 4 * last_size_,
           kStream);
    }
    n_ = problem.n;
    for (uint64_t& address : addresses_) arguments_.push_back(&address);
    arguments_.push_back(&n_);
    return Finish();
  }

  absl::Status Launch() {
    for (size_t i = 0; i < steps_.size(); ++i) {
      const auto [x, y, z] = steps_[i].groups;
      const auto [width, height, depth] = steps_[i].group_size;
      Call(calls_, calls_.launch, kernels_[i], x, y, z, width, height, depth, 0U, kStream,
           arguments_.data(), nullptr);
    }
    return absl::OkStatus();
  }

  absl::Status Finish() const {
    Call(calls_, calls_.synchronize, kStream);
    return absl::OkStatus();
  }

  absl::Status Read(cpu::Words& words) const {
    words.resize(last_size_);
    Call(calls_, calls_.copy_to_host, words.data(), addresses_.back(), 4 * last_size_, kStream);
    return Finish();
  }

 private:
  static constexpr ArgotStream kStream = 0;

  const CudaApi& api_ = CudaApi::Get();
  const simt::CommonCalls& calls_ = api_.common;
  std::vector<cpu::Step> steps_;
  std::vector<void*> kernels_, arguments_;
  std::vector<uint64_t> addresses_;
  size_t last_size_ = 0;
  uint32_t n_ = 0;
};

cpu::Problem FloorOf(const cpu::Problem& problem) {
  constexpr uint32_t kGroupSize = 256;
  const auto step = [](const char* name, double invocations) {
    const auto groups = static_cast<uint32_t>(std::ceil(invocations / kGroupSize));
    return cpu::Step{name, {groups, 1, 1}, {kGroupSize, 1, 1}, 0};
  };
  if (problem.operations != 0) {
    constexpr uint32_t kRounds = 8;
    return {.n = kRounds,
            .buffers = {{"result", cpu::Words(2)}},
            .steps = {step("arithmetic_floor", problem.operations / (64 * kRounds))}};
  }
  const auto blocks = static_cast<uint32_t>(problem.bytes / 32);
  const cpu::Words words(size_t{4} * blocks);
  return {.n = blocks,
          .buffers = {{"from", words}, {"to", words}},
          .steps = {step("copy_floor", blocks)}};
}

}  // namespace

absl::StatusOr<std::string> ReadTwins(const std::string& folder, uint32_t capability) {
  for (; capability != 0; --capability) {
    const std::string path = absl::StrCat(folder, "/sm_", capability, ".ptx");
    if (std::filesystem::exists(path)) return ReadFile(path);
  }
  return absl::UnavailableError("nvcc has not compiled the twins");
}

absl::StatusOr<cpu::Runner> WithNvcc(const cpu::Problem& problem, const std::string& folder) {
  std::shared_ptr<Twins> twins;
  ARGOT_RETURN_IF_ERROR(Guarded([&] {
    ptx::CountDevices();  // It starts the driver.
    twins = std::make_shared<Twins>();
    return twins->Load(problem, folder);
  }));
  return cpu::Runner{.run = [=] { return Guarded([&] { return twins->Launch(); }); },
                     .result = [=]() -> absl::StatusOr<cpu::Words> {
                       cpu::Words words;
                       ARGOT_RETURN_IF_ERROR(Guarded([&] { return twins->Read(words); }));
                       return words;
                     },
                     .finish = [=] { return Guarded([&] { return twins->Finish(); }); }};
}

absl::StatusOr<cpu::Runner> WithFloor(const cpu::Problem& problem, const std::string& folder) {
  ARGOT_ASSIGN_OR_RETURN(cpu::Runner runner, WithNvcc(FloorOf(problem), folder));
  runner.result = nullptr;
  return runner;
}

}  // namespace argot::bench::gpu
