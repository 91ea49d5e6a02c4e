#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace argot::simt::testing {

// The machine behind a mock driver library. Device memory is the host's, and launches are recorded.
struct MockGpu {
  static constexpr int kInvalidValue = 1;
  static constexpr int kWrongContext = 201;
  static constexpr int kNotFound = 500;

  struct Launch {
    std::string kernel;
    std::array<unsigned, 3> groups;
    std::array<unsigned, 3> group_size;
    uintptr_t stream;
    std::vector<std::byte> arguments;
  };

  int Guard() const { return current != expected_device ? kWrongContext : fault; }

  int Allocate(uint64_t& address, size_t size) {
    if (size > capacity) return 2;
    std::vector<std::byte> block(size);
    address = reinterpret_cast<uintptr_t>(block.data());
    allocations[address] = std::move(block);
    return Guard();
  }

  int Free(uint64_t address) {
    return current == expected_device && allocations.erase(address) == 1 ? 0 : kInvalidValue;
  }

  int Copy(void* to, const void* from, size_t size) const {
    std::memcpy(to, from, size);
    return Guard();
  }

  int Load(const void* bytes) {
    image = static_cast<const char*>(bytes);
    if (load_result != 0) return load_result;
    ++modules;
    return Guard();
  }

  int FindKernel(void*& handle, const char* name) {
    if (image.find(name) == std::string::npos) return kNotFound;
    handle = &(kernels[name] = name);
    return Guard();
  }

  // `keys` are the vendor's for the buffer, its size and the end of the list.
  int Record(void* kernel, Launch launch, void** extra, std::array<void*, 3> keys) {
    if (extra != nullptr) {
      if (extra[0] != keys[0] || extra[2] != keys[1] || extra[4] != keys[2]) return kInvalidValue;
      const auto* bytes = static_cast<const std::byte*>(extra[1]);
      launch.arguments.assign(bytes, bytes + *static_cast<size_t*>(extra[3]));
    }
    launch.kernel = *static_cast<std::string*>(kernel);
    launches.push_back(std::move(launch));
    return launch_result != 0 ? launch_result : Guard();
  }

  // An event holds the time of its recording. Each launch takes two milliseconds.
  int CreateEvent(void*& event) {
    event = *events.insert(new float(0)).first;
    return Guard();
  }
  int DestroyEvent(void* event) {
    if (events.erase(static_cast<float*>(event)) != 1) return kInvalidValue;
    delete static_cast<float*>(event);
    return 0;
  }
  int RecordEvent(void* event) const {
    *static_cast<float*>(event) = 2 * static_cast<float>(launches.size());
    return Guard();
  }
  int Elapsed(float& milliseconds, void* start, void* stop) const {
    milliseconds = *static_cast<float*>(stop) - *static_cast<float*>(start);
    return Guard();
  }

  // What a test sets.
  int expected_device = 1;  // Which work must reach.
  int start_result = 0;
  int device_count = 2;
  int driver_version = 13000;
  int capability = 90;
  std::string architecture = "gfx90a:sramecc+:xnack-";
  size_t capacity = 1 << 20;
  int load_result = 0;
  int launch_result = 0;
  int fault = 0;

  // What it observes.
  int current = 0;  // The calling thread's device.
  int contexts = 0;
  int modules = 0;
  std::string image;
  std::map<uint64_t, std::vector<std::byte>> allocations;
  std::map<std::string, std::string> kernels;
  std::set<float*> events;
  std::vector<Launch> launches;
};

}  // namespace argot::simt::testing

// Each mock library defines this.
extern "C" [[gnu::visibility("default")]] argot::simt::testing::MockGpu* argot_mock_gpu();
