// Runs objects through their C entry, on buffers that lie against pages which no one may touch.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "backends/cpu/launch/launcher.h"
#include "backends/cpu/loaded_object.h"
#include "ir/interpret/interpret.h"
#include "ir/text/parse.h"
#include "support/check.h"
#include "tests/cpu/architectures.h"
#include "tests/harness/harness.h"

namespace argot::cpu {
namespace {

using Bytes = std::span<std::byte>;

constexpr size_t kPage = 4096;

class GuardedBuffer {
 public:
  GuardedBuffer(size_t size, bool at_end) : mapped_(ir::AlignUp(size, kPage) + 2 * kGuard) {
    void* pages =
        mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ARGOT_CHECK(pages != MAP_FAILED);
    start_ = static_cast<std::byte*>(pages);
    ARGOT_CHECK(mprotect(start_ + kGuard, mapped_ - 2 * kGuard, PROT_READ | PROT_WRITE) == 0);
    bytes_ = {at_end ? start_ + mapped_ - kGuard - size : start_ + kGuard, size};
  }
  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer& operator=(const GuardedBuffer&) = delete;
  ~GuardedBuffer() { munmap(start_, mapped_); }

  Bytes bytes() const { return bytes_; }
  ArgotCpuArgument argument() const { return {bytes_.data(), bytes_.size()}; }

 private:
  static constexpr size_t kGuard = 256 * kPage;

  size_t mapped_;
  std::byte* start_;
  Bytes bytes_;
};

std::unique_ptr<LoadedObject> Load(const std::string& source, const std::string& architecture,
                                   bool unchecked = false) {
  tests::KernelCase test = {.path = "kernel.ir", .source = source};
  test.options.unchecked = unchecked;
  const auto program = tests::Compile(test, {"cpu", architecture});
  ARGOT_CHECK(program.ok(), program.status().ToString());
  return std::make_unique<LoadedObject>(std::as_bytes(std::span(program->artifact.bytes)));
}

ArgotCpuEntry* MainEntry(LoadedObject& object) {
  return static_cast<const ArgotCpuKernel*>(object.Find("argot_kernel_main"))->run;
}

void Launch(LoadedObject& object, const std::string& name, uint32_t groups,
            std::initializer_list<ArgotCpuArgument> arguments) {
  Launcher(1).Run(*static_cast<const ArgotCpuKernel*>(object.Find("argot_kernel_" + name)),
                  arguments.begin(), {groups, 1, 1});
}

// Each makes the index %k of the invocation %i.
constexpr const char* kIndices[] = {
    "%k = add %i, 0",
    "%k = sub %i, 5",
    "%k = sub 70, %i",
    "%j = mul %i, 2\n%k = add %j, 1",
    "%j = add %i, 3\n%k = min %j, 80",
    "%j = sub %i, 9\n%k = shr %j, 5",
    "%k = mul %i, %i",
    "%j = xor %i, 5\n%k = sub %j, 2",
    "%g = group_id.x\n%k = mul %g, 60",
};

enum class Mode : uint8_t { kChecked, kUnchecked, kAddresses };

// Copies an element. Where nothing checks for it, the kernel keeps to the buffers itself.
std::string CopyKernel(std::string_view type, size_t size, Mode mode, size_t index) {
  constexpr std::string_view kCopy = R"(
    entry @k$0 group_size(64)
    func @k$0() {
      %i = global_id.x
      $1
      %wide: u64 = convert %k
      %length = buffer_length @in
      %inside = lt %wide, %length
      %late = lt 39, %i
      %odd = and %i, 1
      %is_odd = eq %odd, 1
      %some = or %late, %is_odd
      %go = and %some, $2
      if %go {
        $3
        %value = load %from
        store %to, %value
      }
    })";
  constexpr std::string_view kThroughAddresses = R"(
    %offset = mul %wide, $1
    %in = buffer_element @in, 0
    %out = buffer_element @out, 0
    %in_start = to_address %in
    %out_start = to_address %out
    %in_address = add %in_start, %offset
    %out_address = add %out_start, %offset
    %from: ptr<device, $0> = from_address %in_address
    %to: ptr<device, $0> = from_address %out_address)";
  return absl::Substitute(
      kCopy, index, kIndices[index], mode == Mode::kChecked ? "true" : "%inside",
      mode == Mode::kAddresses ? absl::Substitute(kThroughAddresses, type, size)
                               : "%from = buffer_element @in, %k\n%to = buffer_element @out, %k");
}

void CheckCopies(std::string_view type, size_t size, Mode mode, const std::string& architecture) {
  std::string source =
      absl::Substitute("resource @in: buffer<$0>\nresource @out: rw_buffer<$0> binding 1\n", type);
  for (size_t i = 0; i < std::size(kIndices); ++i) source += CopyKernel(type, size, mode, i);
  const ir::Module module = ir::ParseOrThrow(source);
  const std::unique_ptr<LoadedObject> object = Load(source, architecture, mode == Mode::kUnchecked);

  for (const ir::EntryPoint& entry : module.entry_points) {
    for (const size_t length : {0, 3, 64, 77, 150}) {
      for (const bool at_end : {false, true}) {
        const GuardedBuffer in(length * size, at_end);
        const GuardedBuffer out(length * size, at_end);
        std::vector<std::byte> expected(length * size, std::byte{0xee});
        std::ranges::copy(expected, out.bytes().begin());
        for (size_t i = 0; i < expected.size(); ++i)
          in.bytes()[i] = static_cast<std::byte>(i % 113);
        ASSERT_FALSE(ir::Interpret(
            module, entry, {.group_count = {2, 1, 1}, .arguments = {{in.bytes()}, {expected}}}));
        Launch(*object, entry.name, 2, {in.argument(), out.argument()});
        ASSERT_TRUE(std::ranges::equal(out.bytes(), expected))
            << entry.name << " on " << length << " of " << type << ", mode "
            << static_cast<int>(mode) << ", " << architecture;
      }
    }
  }
}

class Memory : public LevelTest {};
ARGOT_FOR_EACH_LEVEL(Memory);

TEST_P(Memory, NoLaneTouchesAnythingOutsideItsBuffer) {
  const std::pair<const char*, size_t> types[] = {{"f32", 4},    {"u8", 1},    {"u64", 8},
                                                  {"f32x3", 12}, {"u16x2", 4}, {"u32x4", 16},
                                                  {"u64x3", 24}, {"u8x3", 3}};
  for (size_t i = 0; i < std::size(types); ++i) {
    for (const Mode mode : {Mode::kChecked, Mode::kUnchecked, Mode::kAddresses}) {
      // The oldest level differs only in using fewer of the same paths, so two types do for it.
      if (GetParam() > 2 || i % 3 == 0)
        CheckCopies(types[i].first, types[i].second, mode, architecture());
    }
  }
}

TEST_P(Memory, WildIndicesStayInsideVariables) {
  constexpr char kSource[] = R"(
    resource @out: rw_buffer<u32>
    global @shared: ptr<group, array<u32, 5>>
    global @table: ptr<constant, array<u32, 3>> = [7, 7, 7]
    entry @main group_size(64)
    func @main() {
      %i = global_id.x
      %far = mul %i, 100000007
      %near = sub %i, 3
      %local: ptr<function, array<u32, 4>> = var
      store %local, [7, 7, 7, 7]
      %t = element_ptr @table, %far
      %a = load %t
      %l = element_ptr %local, %far
      store %l, %a
      %m = element_ptr %local, %near
      %b = load %m
      %s = element_ptr @shared, %near
      store %s, %b
      barrier.group
      %u = element_ptr @shared, %far
      %c = load %u
      %to = buffer_element @out, %i
      store %to, %c
    })";
  const std::unique_ptr<LoadedObject> object = Load(kSource, architecture());
  const auto& kernel = *static_cast<const ArgotCpuKernel*>(object->Find("argot_kernel_main"));
  const GuardedBuffer scratch(kernel.scratch_bytes, true);
  std::vector<uint32_t> out(64);
  const ArgotCpuArgument argument = {out.data(), out.size() * sizeof(uint32_t)};
  const ArgotCpuDispatch dispatch = {&argument, {1, 1, 1}, 0};
  MainEntry (*object)(&dispatch, 0, 1, scratch.bytes().data());
  EXPECT_EQ(out, std::vector<uint32_t>(64, 7));
}

TEST_P(Memory, ReachesPastFourGigabytes) {
  constexpr char kSource[] = R"(
    resource @big: rw_buffer<u32>
    resource @out: rw_buffer<u32> binding 1
    entry @main group_size(64)
    func @main() {
      %i = global_id.x
      %k = add %i, 2684354500
      %near = buffer_element @big, %k
      store %near, %i
      %j = xor %k, 1
      %far = buffer_element @big, %j
      %value = load %far
      %to = buffer_element @out, %i
      store %to, %value
    })";
  // Ten gigabytes, of which one page is touched, hold 60 of the kernel's 64 elements.
  const GuardedBuffer big(size_t{10} << 30, true);
  std::vector<uint32_t> out(64, 99);
  Launch(*Load(kSource, architecture()), "main", 1, {big.argument(), {out.data(), out.size() * 4}});
  for (uint32_t i = 0; i < 64; ++i) EXPECT_EQ(out[i], i < 60 ? i ^ 1 : 0);
  uint32_t last = 0;
  std::memcpy(&last, big.bytes().last(4).data(), 4);
  EXPECT_EQ(last, 59U);
}

TEST_P(Memory, StreamingChangesNoResult) {
  constexpr uint32_t kGroups = 5, kCount = 64 * kGroups - 21;
  const std::unique_ptr<LoadedObject> object = Load(R"(
    resource @out: rw_buffer<u32x3>
    entry @main group_size(64)
    func @main() {
      %i = global_id.x
      %x = mul %i, 3
      %y = add %x, 1
      %z = add %x, 2
      %v: u32x3 = construct(%x, %y, %z)
      %p = buffer_element @out, %i
      store %p, %v
    })",
                                                    architecture());
  // Only the buffer that starts a page starts a line.
  for (const bool at_end : {false, true}) {
    const GuardedBuffer out(size_t{kCount} * 12, at_end);
    const ArgotCpuArgument argument = out.argument();
    const ArgotCpuDispatch dispatch = {&argument, {kGroups, 1, 1}, 1};
    MainEntry (*object)(&dispatch, 0, kGroups, nullptr);
    std::vector<uint32_t> expected(size_t{kCount} * 3);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_TRUE(std::ranges::equal(out.bytes(), std::as_bytes(std::span(expected))));
  }
}

TEST(Entry, RunsJustItsRangeOfGroups) {
  for (const uint32_t width : {3, 32}) {
    const std::string source = absl::Substitute(R"(
      resource @counts: rw_buffer<u32>
      entry @main group_size($0, 2)
      func @main() {
        %x = group_id.x
        %y = group_id.y
        %z = group_id.z
        %rows = mul %z, 3
        %row = add %rows, %y
        %start = mul %row, 7
        %group = add %start, %x
        %count = buffer_element @counts, %group
        %old = atomic_add %count, 1
      })",
                                                width);
    const std::unique_ptr<LoadedObject> object = Load(source, "native");
    std::vector<uint32_t> counts(size_t{7} * 3 * 2);
    const ArgotCpuArgument argument = {counts.data(), counts.size() * 4};
    const ArgotCpuDispatch dispatch = {&argument, {7, 3, 2}, 0};
    const auto run = MainEntry(*object);
    run(&dispatch, 12, 31, nullptr);
    run(&dispatch, 2, 2, nullptr);
    for (size_t i = 0; i < counts.size(); ++i)
      EXPECT_EQ(counts[i], i >= 12 && i < 31 ? 2 * width : 0);
  }
}

// The oldest level has no instruction for these, and the object may call no library for them.
TEST(SoftFloat, AgreesWithTheInterpreter) {
  constexpr char kSource[] = R"(
    resource @doubles: rw_buffer<f64x3>
    resource @floats: rw_buffer<f32x3> binding 1
    entry @main group_size(64)
    func @main() {
      %i = global_id.x
      %dp = buffer_element @doubles, %i
      %d = load %dp
      %d0 = extract %d, 0
      %d1 = extract %d, 1
      %d2 = extract %d, 2
      %product = mul %d0, %d1
      %minus = neg %product
      %residue = fma %d0, %d1, %minus
      %sum = fma %d0, %d1, %d2
      %narrowed: f16 = convert %d2
      %widened: f64 = convert %narrowed
      %doubles: f64x3 = construct(%residue, %sum, %widened)
      store %dp, %doubles
      %fp = buffer_element @floats, %i
      %f = load %fp
      %f0 = extract %f, 0
      %f1 = extract %f, 1
      %f2 = extract %f, 2
      %fused = fma %f0, %f1, %f2
      %rounded: f16 = convert %f0
      %back: f32 = convert %rounded
      %bits: u16 = convert %i
      %half: f16 = bitcast %bits
      %square = mul %half, %half
      %every: f32 = convert %square
      %floats: f32x3 = construct(%fused, %back, %every)
      store %fp, %floats
    })";
  constexpr uint32_t kCount = 1 << 16;
  std::mt19937_64 random(1);
  std::vector<double> doubles(size_t{3} * kCount);
  std::vector<float> floats(doubles.size());
  for (size_t i = 0; i < doubles.size(); ++i) {
    // Any bits at all, or few digits of like size, which make ties.
    const bool is_wild = i / 3 % 2 == 0;
    const double tame =
        std::ldexp(static_cast<double>(static_cast<int64_t>(random()) >> (11 + random() % 50)),
                   static_cast<int>(random() % 60) - 60);
    doubles[i] = is_wild ? std::bit_cast<double>(random()) : tame;
    floats[i] =
        is_wild ? std::bit_cast<float>(static_cast<uint32_t>(random())) : static_cast<float>(tame);
  }
  std::vector<double> expected_doubles = doubles;
  std::vector<float> expected_floats = floats;
  const ir::Module module = ir::ParseOrThrow(kSource);
  ASSERT_FALSE(
      ir::Interpret(module, module.entry_points[0],
                    {.group_count = {kCount / 64, 1, 1},
                     .arguments = {{std::as_writable_bytes(std::span(expected_doubles))},
                                   {std::as_writable_bytes(std::span(expected_floats))}}}));
  Launch(*Load(kSource, "x86-64-v2"), "main", kCount / 64,
         {{doubles.data(), doubles.size() * 8}, {floats.data(), floats.size() * 4}});
  const auto same = [](double x, double y) {
    return std::isnan(x) ? std::isnan(y) : std::bit_cast<uint64_t>(x) == std::bit_cast<uint64_t>(y);
  };
  for (size_t i = 0; i < doubles.size(); ++i) {
    ASSERT_PRED2(same, doubles[i], expected_doubles[i]) << i;
    ASSERT_PRED2(same, floats[i], expected_floats[i]) << i;
  }
}

}  // namespace
}  // namespace argot::cpu
