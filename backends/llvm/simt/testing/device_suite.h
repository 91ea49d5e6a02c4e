#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "argot/backend.hpp"
#include "backends/llvm/simt/testing/mock_gpu.h"
#include "gtest/gtest.h"

// Tests that both device drivers pass. A test binary links this suite, defines the first two
// functions, and names its mock library in $MOCK_DRIVER.
namespace argot::simt::testing {

uint32_t CountDevices();
std::unique_ptr<backend::Device> OpenDevice(uint32_t index);

class DeviceTest : public ::testing::Test {
 protected:
  DeviceTest();
  void TearDown() override;

  static void ExpectError(ArgotStatus status, const std::string& part,
                          const std::function<void()>& action);
  // The mock takes any text that holds the kernel's symbol for a module.
  std::unique_ptr<backend::Module> Load(backend::Device& device, backend::Kernel kernel);
  void Launch(backend::Module& module, std::array<uint32_t, 3> groups,
              const std::vector<ArgotArgument>& arguments = {}, ArgotStream stream = 0);

  MockGpu& mock_;
  ArgotHost c_host_ = {};
  backend::Host host_{c_host_};
};

}  // namespace argot::simt::testing
