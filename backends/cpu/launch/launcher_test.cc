#include "backends/cpu/launch/launcher.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "backends/cpu/launch/choose.h"
#include "backends/cpu/launch/features.h"

namespace argot::cpu {
namespace {

constexpr uint64_t kHeavy = 1'000'000;

// A kernel that notes how it is called.
struct Recorder {
  static void Entry(const ArgotCpuDispatch* dispatch, uint64_t first, uint64_t end, void* scratch) {
    Recorder& self = *static_cast<Recorder*>(const_cast<void*>(dispatch->arguments[0].data));
    if (self.kernel.scratch_bytes != 0) std::memset(scratch, 1, self.kernel.scratch_bytes);
    const std::scoped_lock lock(self.mutex);
    self.threads.insert(std::this_thread::get_id());
    self.is_aligned &= first % self.kernel.grain == 0 &&
                       std::bit_cast<uintptr_t>(scratch) % ARGOT_CPU_SCRATCH_ALIGNMENT == 0;
    for (uint64_t group = first; group < end; ++group) ++self.runs.at(group);
  }

  // Whether each group ran once.
  bool Run(Launcher& launcher, uint32_t x, uint32_t y = 1) {
    runs.assign(size_t{x} * y, 0);
    threads.clear();
    const ArgotCpuArgument argument = {this, sizeof(*this)};
    launcher.Run(kernel, &argument, {x, y, 1});
    return is_aligned && std::ranges::all_of(runs, [](int count) { return count == 1; });
  }
  bool RanHere() const { return threads == std::set{std::this_thread::get_id()}; }

  ArgotCpuKernel kernel = {.grain = 1, .work = kHeavy, .run = Entry};
  std::mutex mutex;
  std::vector<int> runs;
  std::set<std::thread::id> threads;
  bool is_aligned = true;
};

TEST(Launcher, RunsEachGroupOnceInWholeGrains) {
  Launcher launcher;
  Recorder recorder;
  recorder.kernel.grain = 16;
  EXPECT_TRUE(recorder.Run(launcher, 333, 7));
  EXPECT_TRUE(launcher.has_pool());
  EXPECT_TRUE(recorder.Run(launcher, 0));
}

TEST(Launcher, MakesNoPoolForATinyLaunch) {
  Launcher launcher;
  Recorder recorder;
  EXPECT_TRUE(recorder.Run(launcher, 1));
  recorder.kernel.work = 10;
  EXPECT_TRUE(recorder.Run(launcher, 100));
  EXPECT_TRUE(recorder.RanHere());
  EXPECT_FALSE(launcher.has_pool());
}

TEST(Launcher, KeepsToOneThreadIfAsked) {
  Launcher launcher(1);
  Recorder recorder;
  EXPECT_TRUE(recorder.Run(launcher, 1000));
  EXPECT_TRUE(recorder.RanHere());
  EXPECT_FALSE(launcher.has_pool());
}

TEST(Launcher, GivesMoreScratchThanAStackHolds) {
  Launcher launcher;
  Recorder recorder;
  recorder.kernel.scratch_bytes = 32 << 20;
  EXPECT_TRUE(recorder.Run(launcher, 8));
}

TEST(Launcher, TakesLaunchesFromSeveralThreads) {
  Launcher launcher;
  std::atomic<int> good = 0;
  {
    std::vector<std::jthread> callers(4);
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] { good += Recorder().Run(launcher, 500) ? 1 : 0; });
    }
  }
  EXPECT_EQ(good, 4);
}

TEST(Launcher, RunsSeriallyInAForkedChild) {
  auto launcher = std::make_unique<Launcher>();
  Recorder recorder;
  ASSERT_TRUE(recorder.Run(*launcher, 1000));
  const pid_t child = fork();
  if (child == 0) {
    const bool is_good = recorder.Run(*launcher, 1000) && recorder.RanHere();
    launcher.reset();
    _exit(is_good ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

constexpr uint64_t kSse = 0b11, kAvx = 0b1011;
constexpr ArgotCpuKernel kOld = {
    .version = ARGOT_CPU_ABI_VERSION, .features = kSse, .architecture = "old"};
constexpr ArgotCpuKernel kNew = {
    .version = ARGOT_CPU_ABI_VERSION, .features = kAvx, .architecture = "new", .next = &kOld};

std::string Choice(const ArgotCpuKernel& kernel, uint64_t features, const char* forced = nullptr) {
  try {
    return ChooseVersion(kernel, features, forced).architecture;
  } catch (const NoVersionError& error) {
    return error.what();
  }
}

TEST(Versions, TheFirstThatCanRunIsChosen) {
  EXPECT_EQ(Choice(kNew, kAvx), "new");
  EXPECT_EQ(Choice(kNew, kSse), "old");
  EXPECT_EQ(Choice(kNew, kAvx, "old"), "old");
}

TEST(Versions, AnErrorNamesWhatIsLacking) {
  EXPECT_EQ(Choice(kNew, 1),
            "no version of the kernel can run here: old needs sse4.2, which this processor lacks");
  EXPECT_EQ(Choice(kNew, kSse, "new"),
            "ARGOT_CPU_ARCH is 'new', but new needs avx, which this processor lacks");
  EXPECT_EQ(Choice(kNew, kAvx, "odd"),
            "ARGOT_CPU_ARCH is 'odd', but the kernel was compiled only for new, old");
  EXPECT_EQ(Choice({.version = 99}, kAvx), "the kernel was compiled by another version of Argot");
}

TEST(Api, ReportsFailuresAndRunsNothing) {
  Recorder recorder;
  recorder.runs.assign(1, 0);
  const ArgotCpuArgument argument = {&recorder, sizeof(recorder)};
  recorder.kernel.version = ARGOT_CPU_ABI_VERSION;
  recorder.kernel.architecture = "future";
  recorder.kernel.features = uint64_t{1} << 63;
  EXPECT_EQ(argot_cpu_launch(&recorder.kernel, &argument, 1, 1, 1), ARGOT_CPU_UNSUPPORTED);
  EXPECT_EQ(argot_cpu_architecture(&recorder.kernel), nullptr);
  EXPECT_NE(std::strstr(argot_cpu_error(), "future needs a feature"), nullptr);

  recorder.kernel.features = argot_cpu_host_features();
  EXPECT_EQ(argot_cpu_launch(&recorder.kernel, &argument, 1U << 31, 1, 1), ARGOT_CPU_INVALID);
  EXPECT_EQ(recorder.runs[0], 0);
  EXPECT_EQ(argot_cpu_launch(&recorder.kernel, &argument, 1, 1, 1), ARGOT_CPU_OK);
  EXPECT_EQ(recorder.runs[0], 1);
}

}  // namespace
}  // namespace argot::cpu
