#include <dlfcn.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "backends/llvm/simt/testing/mock_gpu.h"
#include "bench/gpu/sass.h"
#include "bench/gpu/twins.h"
#include "support/files.h"

namespace argot::bench::gpu {
namespace {

using testing::ElementsAre;

TEST(Sass, CountsEachKernelApart) {
  setenv("PATH", std::filesystem::absolute(std::getenv("PTXAS")).parent_path().c_str(), 1);
  const auto kernels = Assemble(R"(.version 7.8
.target sm_90
.address_size 64
.visible .entry idle() { ret; }
.visible .entry waits() { bar.sync 0; bar.sync 1; ret; })",
                                "sm_90");
  ASSERT_EQ(kernels.status(), absl::OkStatus());
  ASSERT_EQ(kernels->size(), 2);
  // It sets the stack pointer and exits, and a branch to itself follows.
  EXPECT_EQ(kernels->at("idle").instructions, 3);
  EXPECT_EQ(kernels->at("waits").instructions, 5);
  EXPECT_EQ(kernels->at("idle").registers, 4);
  EXPECT_EQ(kernels->at("idle").spilled_bytes, 0);
}

TEST(Twins, AreLaunchedFromTheNewestCodeThatRuns) {
  void* library = dlopen(std::getenv("MOCK_DRIVER"), RTLD_NOW);
  simt::testing::MockGpu& mock =
      *reinterpret_cast<decltype(&argot_mock_gpu)>(dlsym(library, "argot_mock_gpu"))();
  mock.expected_device = 0;
  mock.capability = 89;
  const std::string folder = testing::TempDir();
  const cpu::Problem problem = {.buffers = {{"in", {1, 2}}, {"out", {3, 4, 5}}},
                                .steps = {{"scale", {7, 6, 5}, {8, 4, 2}, 0}}};
  EXPECT_TRUE(absl::IsUnavailable(WithNvcc(problem, folder).status()));
  for (const std::string name : {"sm_75", "sm_80", "sm_90"})
    ASSERT_TRUE(WriteFile(folder + name + ".ptx", "scale for " + name).ok());

  const auto runner = WithNvcc(problem, folder);
  ASSERT_EQ(runner.status(), absl::OkStatus());
  EXPECT_EQ(mock.image, "scale for sm_80");
  EXPECT_EQ(runner->run(), absl::OkStatus());
  EXPECT_THAT(mock.launches.at(0).groups, ElementsAre(7, 6, 5));
  EXPECT_THAT(mock.launches.at(0).group_size, ElementsAre(8, 4, 2));
  EXPECT_THAT(runner->result().value(), ElementsAre(3, 4, 5));
  mock.fault = 700;
  EXPECT_THAT(runner->finish().message(), testing::HasSubstr("illegal memory access"));
}

}  // namespace
}  // namespace argot::bench::gpu
