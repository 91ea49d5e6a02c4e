// Runs the cases of edges.slang on the target that EDGES_TARGET names, and compares them with the
// interpreter. Where a device can borrow memory, each buffer lies against pages that no one may
// touch. Elsewhere it is the middle of a larger one, whose other bytes must not change or be seen.

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backends/api/loader.h"
#include "runtime/device.h"
#include "runtime/kernel.h"
#include "support/check.h"
#include "support/files.h"
#include "support/status_macros.h"
#include "tests/harness/harness.h"
#include "tools/run/bindings.h"

namespace argot::tests {
namespace {

constexpr size_t kPage = 4096;
// Past any 32-bit index of the largest element.
constexpr size_t kGuardBytes = size_t{64} << 30;
constexpr char kFill = '\xA5';

class Pages {
 public:
  Pages()
      : start_(static_cast<char*>(mmap(nullptr, 2 * kGuardBytes, PROT_NONE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
    ARGOT_CHECK(start_ != MAP_FAILED);
    ARGOT_CHECK(mprotect(start_ + kGuardBytes, kPage, PROT_READ | PROT_WRITE) == 0);
  }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() { munmap(start_, 2 * kGuardBytes); }

  uint64_t address() const { return reinterpret_cast<uintptr_t>(start_ + kGuardBytes); }

 private:
  char* start_;
};

// A page of `kFill` with a buffer's contents in it.
struct Placed {
  std::string name;
  size_t offset;
  size_t size;
  std::shared_ptr<runtime::Buffer> page;
};

absl::Status RunGuarded(const KernelCase& test, const std::shared_ptr<runtime::Device>& device,
                        bool at_end, const Buffers& expected) {
  ARGOT_ASSIGN_OR_RETURN(const compiler::Program program, Compile(test, device->target()));
  std::deque<Pages> pages;
  ARGOT_ASSIGN_OR_RETURN(const auto kernel, runtime::Kernel::Load(device, program));
  tools::Bindings bindings(*kernel);
  for (const auto& [name, value] : test.binds) ARGOT_RETURN_IF_ERROR(bindings.Bind(name, value));

  std::vector<Placed> all;
  for (const runtime::Slot& slot : bindings.Readable()) {
    ARGOT_ASSIGN_OR_RETURN(const std::string contents, bindings.Read(slot.name));
    auto page = device->Borrow(pages.emplace_back().address(), kPage);
    size_t offset = at_end ? kPage - contents.size() : 0;
    if (absl::IsUnimplemented(page.status())) {
      page = device->Zeros(kPage);
      offset = kPage / 2;
    }
    ARGOT_RETURN_IF_ERROR(page.status());
    const std::string image = std::string(kPage, kFill).replace(offset, contents.size(), contents);
    ARGOT_RETURN_IF_ERROR((*page)->Write(0, std::as_bytes(std::span(image))));
    ARGOT_ASSIGN_OR_RETURN(const runtime::MemoryView view, (*page)->View(offset, contents.size()));
    ARGOT_RETURN_IF_ERROR(kernel->Bind(slot, view));
    all.push_back({slot.name, offset, contents.size(), *page});
  }
  ARGOT_RETURN_IF_ERROR(kernel->Launch(test.dispatch));

  Buffers actual = expected;
  for (const auto& [name, offset, size, page] : all) {
    std::string image(kPage, '\0');
    ARGOT_RETURN_IF_ERROR(page->Read(0, std::as_writable_bytes(std::span(image))));
    actual[name].bytes = image.substr(offset, size);
    if (image.erase(offset, size).find_first_not_of(kFill) != std::string::npos) {
      return absl::DataLossError("the bytes around '" + name + "' changed");
    }
  }
  ARGOT_RETURN_IF_ERROR(CheckExpectations(test, actual));
  return Compare(test, actual, expected);
}

TEST(Edges, NothingOutsideABufferIsTouched) {
  const std::string path = "tests/limits/edges.slang";
  const char* const target = std::getenv("EDGES_TARGET");
  ASSERT_NE(target, nullptr);
  backend::Loader loader;
  const auto device = runtime::Device::Open(*loader.Load(target).value()).value();
  auto cases = ParseKernelCases(path, ReadFile(path).value());
  ASSERT_TRUE(cases.ok()) << cases.status();
  for (KernelCase& test : *cases) {
    if (std::ranges::count(test.skips, target, &KernelCase::Pairs::value_type::first) != 0)
      continue;
    test.options.optimization = 0;
    const absl::StatusOr<Buffers> expected = tests::Run(test, "interpreter");
    ASSERT_TRUE(expected.ok()) << test.name << ": " << expected.status();
    for (const uint32_t level : {0, 2}) {
      test.options.optimization = level;
      for (const bool at_end : {false, true}) {
        std::fprintf(stderr, "%s at -O%u\n", test.name.c_str(), level);  // In case it crashes.
        EXPECT_EQ(RunGuarded(test, device, at_end, *expected), absl::OkStatus()) << test.name;
      }
    }
  }
}

}  // namespace
}  // namespace argot::tests
