// The rules for a driver that the runtime's own calls would not try.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>

#include "backends/api/text.h"
#include "backends/api/widen.h"
#include "tests/kit/check.h"
#include "tests/kit/subject.h"

namespace argot::kit {
namespace {

const ArgotDriver& Driver() {
  if (Subject().driver() == nullptr) throw Skipped("the plugin has no driver");
  return *Subject().driver();
}

// The first device. A failure ends the process that this is in, so it frees nothing but itself.
class Device {
 public:
  Device() {
    uint32_t count = 0;
    MustCall("count_devices",
             [&](const ArgotHost* host) { return Driver().count_devices(host, &count); });
    Require(count != 0, "with no device, count_devices must fail with ARGOT_STATUS_UNAVAILABLE");
    const ArgotDeviceOptions options = {.struct_size = sizeof(options)};
    MustCall("open_device",
             [&](const ArgotHost* host) { return Driver().open_device(host, &options, &handle_); });
    Require(handle_ != nullptr, "open_device succeeded and gave no device");
    info_ = backend::Widen(Driver().device_info(handle_));
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() {
    if (std::uncaught_exceptions() != 0) return;
    for (ArgotMemory* memory : memories_) Driver().release(memory);
    Driver().close_device(handle_);
  }

  ArgotDevice* handle() const { return handle_; }
  const ArgotDeviceInfo& info() const { return info_; }

  ArgotTargetOptions Options() const {
    ArgotTargetOptions options = DefaultOptions();
    options.fp_mode = ARGOT_FP_PRECISE;
    options.architecture = info_.architecture;
    if (info_.format.size != 0) options.format = info_.format;
    options.settings = info_.settings;
    options.setting_count = info_.setting_count;
    return options;
  }

  ArgotMemory* Upload(std::span<const float> numbers) {
    ArgotMemory* memory = nullptr;
    MustCall("allocate", [&](const ArgotHost* host) {
      return Driver().allocate(host, handle_, numbers.size_bytes(), &memory);
    });
    Require(memory != nullptr, "allocate succeeded and gave no memory");
    memories_.push_back(memory);
    Write(memory, 0, numbers);
    return memory;
  }

  static void Write(ArgotMemory* memory, uint64_t first, std::span<const float> numbers) {
    MustCall("write", [&](const ArgotHost* host) {
      return Driver().write(host, memory, 0, first * sizeof(float), numbers.data(),
                            numbers.size_bytes());
    });
  }

  static std::vector<float> Read(ArgotMemory* memory, uint64_t first, size_t count) {
    std::vector<float> numbers(count);
    MustCall("read", [&](const ArgotHost* host) {
      return Driver().read(host, memory, 0, first * sizeof(float), numbers.data(),
                           count * sizeof(float));
    });
    return numbers;
  }

  void Synchronize() const {
    MustCall("synchronize",
             [&](const ArgotHost* host) { return Driver().synchronize(host, handle_, 0); });
  }

 private:
  ArgotDevice* handle_ = nullptr;
  ArgotDeviceInfo info_ = {};
  std::vector<ArgotMemory*> memories_;
};

std::vector<float> Iota(size_t count) {
  std::vector<float> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// Loads both entry points of sample.slang, in the other order than the source has them.
Reply LoadSample(const Device& device, const std::string& bytes, ArgotModule** module) {
  // The block of loose uniforms takes the first binding.
  const ArgotParameter block = {
      sizeof(ArgotParameter), ARGOT_PARAMETER_UNIFORMS, {}, 0, 0, 0, 0, 4};
  const ArgotParameter x = {
      sizeof(ArgotParameter), ARGOT_PARAMETER_BUFFER, ARGOT_STRING("x"), 0, 0, 0, 1, 4};
  const ArgotParameter y = {sizeof(ArgotParameter),
                            ARGOT_PARAMETER_BUFFER,
                            ARGOT_STRING("y"),
                            ARGOT_PARAMETER_WRITABLE,
                            0,
                            0,
                            2,
                            4};
  const std::array parameters = {&block, &x, &y};
  const ArgotKernel first = {sizeof(ArgotKernel), 0, ARGOT_STRING("first"),
                             {8, 1, 1},           3, parameters.data()};
  const ArgotKernel second = {sizeof(ArgotKernel), 0, ARGOT_STRING("second"),
                              {4, 2, 1},           1, &parameters[2]};
  const std::array kernels = {&second, &first};
  const ArgotArtifact artifact = {
      sizeof(artifact), 0, device.Options().format, {bytes.data(), bytes.size()}};
  const ArgotModuleSource source = {sizeof(source), kernels.size(), kernels.data(), &artifact};
  return CallPlugin("load_module", [&](const ArgotHost* host) {
    return Driver().load_module(host, device.handle(), &source, module);
  });
}

void Launch(ArgotModule* module, uint32_t kernel, std::span<const ArgotArgument* const> arguments) {
  const ArgotLaunch launch = {sizeof(launch),   kernel,
                              {1, 1, 1},        static_cast<uint32_t>(arguments.size()),
                              arguments.data(), 0};
  MustCall("launch", [&](const ArgotHost* host) { return Driver().launch(host, module, &launch); });
}

std::string InfoIsSound() {
  const Device device;
  const ArgotDeviceInfo& info = device.info();
  Require(backend::IsText(info.name) && info.name.size != 0, "the device has no name");
  Require(info.buffer_alignment == 0 || std::has_single_bit(info.buffer_alignment),
          "buffer_alignment is not a power of two");
  RequireOk(Subject().ChooseFormat(View(info.format)));
  for (const ArgotSetting& setting : std::span(info.settings, info.setting_count)) {
    RequireOk(Subject().CheckOption(View(setting.name)));
  }
  const Target target(device.Options());
  const uint64_t features = backend::Widen(Subject().table().target_info(target.handle())).features;
  Require(((features & ARGOT_FEATURE_TEXTURES) != 0) == ((info.flags & ARGOT_DEVICE_TEXTURES) != 0),
          "the target and the device disagree on whether they have textures");
  return std::string(View(info.name));
}

std::string CopiesParts() {
  Device device, other;
  std::vector<float> expected = Iota(1025);
  ArgotMemory* memory = device.Upload(expected);
  ArgotMemory* small = other.Upload(std::array{7.0F});
  std::ranges::copy(std::array{-1.0F, -2.0F, -3.0F}, &expected[513]);
  Device::Write(memory, 513, std::span(expected).subspan(513, 3));
  Require(Device::Read(memory, 0, expected.size()) == expected, "a write at an offset went astray");
  Require(Device::Read(memory, 512, 2) == std::vector{512.0F, -1.0F},
          "a read at an offset went astray");
  Require(Device::Read(small, 0, 1)[0] == 7, "two devices that are open at once share memory");
  if ((device.info().flags & ARGOT_DEVICE_HOST_MEMORY) != 0) {
    Require(std::ranges::equal(
                std::span(std::bit_cast<const float*>(Driver().address(memory)), expected.size()),
                expected),
            "it has ARGOT_DEVICE_HOST_MEMORY, but the contents are not at the address");
  }
  return {};
}

// `y` is a range in the middle of its memory, and too short for the group.
std::string LaunchesInOrder() {
  Device device;
  ArgotModule* module = nullptr;
  const Reply loaded = LoadSample(device, Sample(device.Options()).Artifact(), &module);
  Require(loaded.status == ARGOT_STATUS_OK && module != nullptr,
          "load_module failed: ", loaded.errors);
  constexpr size_t kLength = 6;
  const size_t start = std::max<uint64_t>(device.info().buffer_alignment, 256) / sizeof(float);
  std::vector<float> expected(start + 16, -1);
  const ArgotBufferRange x_range = {device.Upload(Iota(8)), 0, 8 * sizeof(float)};
  const ArgotBufferRange y_range = {device.Upload(expected), start * sizeof(float),
                                    kLength * sizeof(float)};
  uint32_t steps = 1;
  const ArgotArgument block = {.struct_size = sizeof(ArgotArgument),
                               .uniforms = {&steps, sizeof(steps)}};
  const ArgotArgument x = {sizeof(ArgotArgument), 1, &x_range},
                      y = {sizeof(ArgotArgument), 1, &y_range};
  Launch(module, 1, std::array{&block, &x, &y});
  steps = 50;  // The launch has returned, so it must have taken its copy.
  Launch(module, 0, std::array{&y});
  for (size_t i = 0; i < kLength; ++i) {
    float value = static_cast<float>(i);
    for (size_t step = 0; step <= i && value <= 100; ++step) value = value * 1.5F + 1;
    expected[start + i] = value + (i % 2 == 0 ? 1 : 2.5F);
  }
  const std::vector<float> actual = Device::Read(y_range.memory, 0, expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    Require(actual[i] == expected[i], "after two launches, y[", static_cast<int64_t>(i - start),
            "] is ", actual[i], ", not ", expected[i]);
  }
  device.Synchronize();
  Driver().unload_module(module);
  return {};
}

std::string TimesWork() {
  Device device;
  if ((device.info().flags & ARGOT_DEVICE_TIMERS) == 0) throw Skipped("the device has no timer");
  Require(Driver().start_timer != nullptr && Driver().stop_timer != nullptr,
          "it has ARGOT_DEVICE_TIMERS, but not the functions");
  double seconds = NAN;
  MustCall("start_timer",
           [&](const ArgotHost* host) { return Driver().start_timer(host, device.handle(), 0); });
  device.Upload(Iota(1024));
  MustCall("stop_timer", [&](const ArgotHost* host) {
    return Driver().stop_timer(host, device.handle(), 0, &seconds);
  });
  Require(seconds >= 0 && seconds < 3600, "a small copy took ", seconds, " seconds");
  return {};
}

std::string RefusesTooMuchMemory() {
  Device device;
  ArgotMemory* memory = nullptr;
  const Reply reply = CallPlugin("allocate", [&](const ArgotHost* host) {
    return Driver().allocate(host, device.handle(), uint64_t{1} << 62, &memory);
  });
  Require(reply.status != ARGOT_STATUS_OK, "it says that it allocated 2^62 bytes");
  Require(Device::Read(device.Upload(Iota(4)), 0, 4) == Iota(4), "the device no longer works");
  return {};
}

std::string RefusesWhatIsNoArtifact() {
  Device device;
  ArgotModule* module = nullptr;
  const Reply reply = LoadSample(device, std::string(256, '?'), &module);
  Require(reply.status != ARGOT_STATUS_OK, "it loaded 256 question marks as a module");
  Require(Device::Read(device.Upload(Iota(4)), 0, 4) == Iota(4), "the device no longer works");
  return {};
}

}  // namespace

Checks DeviceChecks() {
  Checks checks = {{"device/info", InfoIsSound},
                   {"device/memory", CopiesParts},
                   {"device/launch", LaunchesInOrder},
                   {"device/timer", TimesWork},
                   {"device/out-of-memory", RefusesTooMuchMemory},
                   {"device/bad-artifact", RefusesWhatIsNoArtifact}};
  for (Check& check : checks) check.may_print = true;
  return checks;
}

}  // namespace argot::kit
