#include "backends/ptx/occupancy.h"

#include <cuda_occupancy.h>
#include <gtest/gtest.h>

#include "backends/ptx/architectures.h"

namespace argot::ptx {
namespace {

cudaOccDeviceProp Device(uint32_t capability) {
  const Multiprocessor machine = MultiprocessorOf(capability);
  cudaOccDeviceProp device;
  device.computeMajor = static_cast<int>(capability / 10);
  device.computeMinor = static_cast<int>(capability % 10);
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = static_cast<int>(32 * machine.max_warps);
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.warpSize = 32;
  device.numSms = 1;
  device.sharedMemPerBlock = size_t{48} * 1024;
  device.sharedMemPerMultiprocessor = size_t{machine.shared_kilobytes} * 1024;
  device.reservedSharedMemPerBlock = capability >= 80 ? 1024 : 0;
  device.sharedMemPerBlockOptin =
      device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;
  return device;
}

void Compare(uint32_t capability, const simt::Resources& kernel) {
  const cudaOccDeviceProp device = Device(capability);
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = 1024;
  function.numRegs = static_cast<int>(kernel.registers);
  function.sharedSizeBytes = kernel.group_bytes;
  function.numBlockBarriers = 1;
  const cudaOccDeviceState state;
  cudaOccResult expected;
  ASSERT_EQ(cudaOccMaxActiveBlocksPerMultiprocessor(&expected, &device, &function, &state,
                                                    static_cast<int>(kernel.invocations), 0),
            CUDA_OCC_SUCCESS);

  const simt::Occupancy ours = OccupancyOf(capability, kernel);
  ASSERT_EQ(ours.groups(), expected.activeBlocksPerMultiprocessor);
  const std::string limit = ours.Limit();
  ASSERT_EQ(limit == "none", ours.waves() == ours.max_waves);
  if (limit == "none") return;
  for (const auto& [name, factors] : {std::pair<const char*, int>{"registers", OCC_LIMIT_REGISTERS},
                                      {"groupshared", OCC_LIMIT_SHARED_MEMORY},
                                      {"group size", OCC_LIMIT_WARPS | OCC_LIMIT_BLOCKS}}) {
    ASSERT_EQ(limit.find(name) != std::string::npos, (expected.limitingFactors & factors) != 0);
  }
}

TEST(Occupancy, IsWhatCudasCalculatorSays) {
  for (const Architecture& architecture : kArchitectures) {
    for (const uint32_t invocations :
         {1, 32, 33, 64, 96, 100, 128, 192, 256, 384, 512, 800, 1024}) {
      for (uint32_t registers = 1; registers <= 255; ++registers) {
        for (const uint32_t bytes : {0, 4, 1000, 2048, 3073, 7300, 12345, 20000, 32768, 49152}) {
          Compare(architecture.capability, {invocations, 32, registers, 0, bytes});
          ASSERT_FALSE(HasFailure()) << architecture.name() << ", " << invocations << " threads, "
                                     << registers << " registers, " << bytes << " bytes";
        }
      }
    }
  }
}

// The calculator takes a multiprocessor's shared memory as given, but knows the most it can be.
TEST(Occupancy, TakesAllOfTheSharedMemory) {
  for (const Architecture& architecture : kArchitectures) {
    const cudaOccDeviceProp device = Device(architecture.capability);
    size_t bytes = device.sharedMemPerMultiprocessor;
    EXPECT_EQ(cudaOccAlignUpShmemSizeVoltaPlus(&bytes, &device), CUDA_OCC_SUCCESS);
    EXPECT_EQ(bytes++, device.sharedMemPerMultiprocessor) << architecture.name();
    EXPECT_NE(cudaOccAlignUpShmemSizeVoltaPlus(&bytes, &device), CUDA_OCC_SUCCESS)
        << architecture.name();
  }
}

}  // namespace
}  // namespace argot::ptx
