// Guards the linearity of compile time by counting work, which a busy machine does not disturb.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <map>
#include <new>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "bench/workloads.h"
#include "compiler/compilation.h"
#include "support/work_counter.h"

// Allocations are work that no one has to remember to count, and the plugin's are seen too.
namespace {
constinit thread_local double allocations = 0;
constinit thread_local double allocated_bytes = 0;
}  // namespace

void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  allocated_bytes += static_cast<double>(size);
  return std::malloc(size);
}
void* operator new(size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }

namespace argot::bench {

// For gtest's messages.
void PrintTo(const Workload& workload, std::ostream* out) { *out << workload.name; }

namespace {

// A count at the sizes N, 2N, 4N and 8N.
using Counts = std::array<double, 4>;

// Compares what a unit of size adds at the top with what it adds lower down, which no fixed cost
// can hide. The limit is that of N^1.2. Either lower step will do, since a small program may get
// more work for its size, such as inlining.
bool IsLinear(const Counts& counts) {
  constexpr double kNegligible = 100;
  const double low = counts[1] - counts[0];
  const double middle = (counts[2] - counts[1]) / 2;
  const double high = (counts[3] - counts[2]) / 4;
  return high <= std::max({0.0, low * std::pow(4, 0.2), middle * std::pow(2, 0.2)}) + kNegligible;
}

// Containers double, so bytes come in steps, and are only held to a factor of two.
bool IsRoughlyLinear(const Counts& counts) { return counts[3] <= 2 * 8 * counts[0]; }

TEST(IsLinear, SeesThroughAFixedCost) {
  EXPECT_TRUE(IsLinear({1e6 + 1e3, 1e6 + 2e3, 1e6 + 4e3, 1e6 + 8e3}));
  EXPECT_FALSE(IsLinear({1e6 + 1e3, 1e6 + 4e3, 1e6 + 16e3, 1e6 + 64e3}));
}

class LinearityTest : public testing::TestWithParam<Workload> {
 protected:
  // Gives the compiler's messages.
  std::string Compile(uint32_t size, size_t step) {
    const Workload& workload = GetParam();
    const std::string folder = absl::StrCat(testing::TempDir(), workload.name, size);
    const std::string source = WriteWorkload(workload, size, folder).value();
    const compiler::Target target{"spirv"};
    EXPECT_TRUE(loader_.Load(target.name).ok());
    TakeWorkCounts();
    allocations = allocated_bytes = 0;

    PhaseTimer timer;
    compiler::Compilation compilation(loader_, {}, timer);
    if (compilation.CheckFile(source) && !workload.check_only) compilation.Build({&target, 1});
    bytes_[step] = allocated_bytes;
    counts_["allocations"][step] = allocations;
    for (const auto& [name, count] : TakeWorkCounts()) {
      counts_[std::string(name)][step] = static_cast<double>(count);
    }
    return Render(compilation.diagnostics(), compilation.sources());
  }

  backend::Loader loader_;
  std::map<std::string, Counts> counts_;
  Counts bytes_ = {};
};

TEST_P(LinearityTest, EveryCountGrowsLinearly) {
  const Workload& workload = GetParam();
  const uint32_t size = std::min(workload.smallest_size, workload.largest_size / 8);
  for (size_t step = 0; step < bytes_.size(); ++step) {
    const std::string messages = Compile(size << step, step);
    ASSERT_EQ(messages, "");
  }
  EXPECT_GT(counts_["allocations"][3], counts_["allocations"][0]);
  for (const auto& [name, counts] : counts_) {
    EXPECT_TRUE(IsLinear(counts)) << name << ", as N doubles from " << size << ": "
                                  << absl::StrJoin(counts, ", ");
  }
  EXPECT_TRUE(IsRoughlyLinear(bytes_)) << "allocated bytes: " << absl::StrJoin(bytes_, ", ");
}

INSTANTIATE_TEST_SUITE_P(Workloads, LinearityTest,
                         testing::ValuesIn(GrowingWorkloads().begin(), GrowingWorkloads().end()),
                         [](const testing::TestParamInfo<Workload>& info) {
                           std::string name(info.param.name);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

}  // namespace
}  // namespace argot::bench
