#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <new>
#include <thread>

#include "runtime/api/testing.h"

namespace {

thread_local uint64_t allocations = 0;

}  // namespace

// These take the place of the standard ones in the library and its plugins too.
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(size);
}
void* operator new(size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }

namespace argot {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

class LaunchTest : public testing::TestWithParam<const char*> {
 protected:
  Context context_ = Context::Open({.target = GetParam()}).value();
  Function saxpy_ = Load(context_, kSaxpy);
  Buffer x_ = Upload(context_, {1, 2, 3});
  Buffer y_ = context_.Zeros(12).value();
};
// The device of ptx is the simulator, under the real driver's code.
INSTANTIATE_TEST_SUITE_P(, LaunchTest, testing::Values("cpu", "spirv", "ptx", "interpreter"),
                         [](const auto& info) { return info.param; });

TEST_P(LaunchTest, BindsByNameAndBySlot) {
  EXPECT_STREQ(saxpy_.info().name.data, "saxpy");
  EXPECT_THAT(saxpy_.info().group_size, ElementsAre(4, 1, 1));
  const Slot a = saxpy_.Find("a").value();
  saxpy_.Launch({}, {Bind("y", y_), Bind("x", x_), Bind("a", 2.0F)}).value();
  saxpy_.Launch({}, {Bind(a, 10.0F), Bind("x", x_), Bind("y", y_)}).value();
  saxpy_.Launch({0}, {Bind(a, 10.0F), Bind("x", x_), Bind("y", y_)}).value();
  EXPECT_THAT(Download(y_), ElementsAre(12, 24, 36));
}

TEST_P(LaunchTest, TheSurplusOfTheLastGroupCanBeMaskedOff) {
  CompileOptions options = OptionsFor(context_, kSaxpy);
  options.build_flags |= ARGOT_BUILD_MASK_SURPLUS;
  const Function saxpy = Load(context_, options);
  EXPECT_THAT(saxpy.TypeOf("argot_invocations").value(), testing::HasSubstr(R"("count":3)"));
  const Buffer x = Upload(context_, Floats(8, 1)), y = Upload(context_, Floats(8));
  const uint32_t counts[] = {5, 1, 1};
  saxpy
      .Launch({2}, {Bind("a", 2.0F), Bind("x", x), Bind("y", y), Bind("argot_invocations", counts)})
      .value();
  EXPECT_EQ(Download(y), (Floats{2, 2, 2, 2, 2, 0, 0, 0}));
}

TEST_P(LaunchTest, ARangeOfABufferIsAllThatTheKernelSees) {
  const uint64_t skipped = std::max<uint64_t>(context_.info().buffer_alignment, 4);
  const Buffer wide = context_.Zeros(skipped + 12).value();
  saxpy_.Launch({}, {Bind("a", 1.0F), Bind("x", x_), Bind("y", wide, skipped, 8)}).value();
  Floats expected(skipped / 4);
  expected.insert(expected.end(), {1, 2, 0});
  EXPECT_EQ(Download(wide), expected);
  EXPECT_THAT(saxpy_.Launch({}, {Bind("y", wide, 2, 8)}),
              IsRefused("'y' needs memory that is aligned"));
  EXPECT_THAT(saxpy_.Launch({}, {Bind("y", y_, 4, 12)}),
              IsRefused("for 'y', 12 bytes at offset 4"));
}

TEST_P(LaunchTest, TakesAnAddressOnTheDeviceIfItsMemoryIsFlat) {
  const ArgotValue last_two{ARGOT_VALUE_MEMORY, 0, argot_string("y"), nullptr, y_.address() + 4, 8};
  const Result<> launched = saxpy_.Launch({}, {Bind("a", 1.0F), Bind("x", x_), last_two});
  const bool is_flat = GetParam() == std::string("cpu") || GetParam() == std::string("ptx");
  ASSERT_EQ((context_.info().flags & ARGOT_DEVICE_FLAT_MEMORY) != 0, is_flat);
  if (!is_flat) {
    EXPECT_THAT(launched, Fails(ARGOT_STATUS_UNSUPPORTED, "only in a buffer"));
    EXPECT_THAT(context_.Borrow(1 << 20, 4), Fails(ARGOT_STATUS_UNSUPPORTED, "can't borrow"));
    return;
  }
  launched.value();
  const Buffer first_two = context_.Borrow(y_.address(), 8).value();
  saxpy_.Launch({}, {Bind("a", 10.0F), Bind("x", x_), Bind("y", first_two)}).value();
  EXPECT_THAT(Download(y_), ElementsAre(10, 21, 2));
}

TEST_P(LaunchTest, AWrongArgumentIsNamedAndNothingStaysBound) {
  saxpy_.Launch({}, {Bind("a", 1.0F), Bind("x", x_), Bind("y", y_)}).value();
  EXPECT_THAT(saxpy_.Launch({}, {Bind("y", y_)}), IsRefused("'saxpy' needs a value for: "));
  EXPECT_THAT(saxpy_.Launch({}, {Bind("a", 1.0F), Bind("x", x_)}), IsRefused("a value for: y"));
  EXPECT_THAT(saxpy_.Launch({}, {Bind("z", y_)}), IsRefused("the parameters are: a, x, y"));
  EXPECT_THAT(saxpy_.Launch({}, {Bind("a", 1.0)}), IsRefused("'a' is a float of 4 bytes, not 8"));
  EXPECT_THAT(saxpy_.Launch({}, {Bind("a", x_)}), IsRefused("'a' is a uniform float"));
  EXPECT_THAT(saxpy_.Launch({}, {Bind("x", Buffer())}), IsRefused("'x' is null"));
  EXPECT_THAT(saxpy_.Launch({}, {Bind(Slot(99), x_)}), IsRefused("slot 99"));
  const Context other = Context::Open().value();
  EXPECT_THAT(saxpy_.Launch({}, {Bind("x", Upload(other, {1}))}), IsRefused("another device"));
  EXPECT_THAT(other.CreateSequence().value().Record(saxpy_, {}, {}), IsRefused("another context"));
  EXPECT_THAT(x_.Write(std::span("far too long a text")), IsRefused("don't fit"));
  EXPECT_THAT(context_.Zeros(~uint64_t{0}), Fails(ARGOT_STATUS_OUT_OF_MEMORY, "no device holds"));
  EXPECT_THAT(Download(y_), ElementsAre(1, 2, 3));
}

TEST_P(LaunchTest, ASequenceReplaysInOrderAndKeepsWhatItNeeds) {
  const Sequence sequence = context_.CreateSequence().value();
  sequence.Replay(3).value();
  for (float a : {1.0F, 2.0F}) {
    sequence.Record(saxpy_, {}, {Bind("a", a), Bind("x", x_), Bind("y", y_)}).value();
    std::swap(x_, y_);
  }
  EXPECT_THAT(sequence.Record(saxpy_, {}, {Bind("x", x_)}), IsRefused("needs a value"));
  EXPECT_THAT(Download(y_), Each(0));
  saxpy_ = Function();
  x_ = Buffer();
  context_ = Context();
  // y += x, then x += 2y: from (1, 0) to (3, 1), (11, 4) and (41, 15).
  sequence.Replay(2).value();
  sequence.Replay().value();
  EXPECT_THAT(Download(y_), ElementsAre(15, 30, 45));
}

TEST_P(LaunchTest, SamplesAndWritesImages) {
  const Function copy = Load(context_, R"(
    Texture2D<float> from; SamplerState filter; RWTexture2D<float> to; uniform bool small;
    [numthreads(1, 1, 1)] void main() {
      to[uint2(0)] = from.SampleLevel(filter, float2(0.5), small ? 1 : 0);
    })");
  ArgotTextureInfo info{
      sizeof(info), 0, ARGOT_IR_TEXTURE_2D, ARGOT_IR_TYPE_F32, 1, {2, 1, 1}, 1, 2};
  float texels[] = {2, 4, 9};
  const Image from = context_.CreateImage(info, std::span(texels)).value();
  EXPECT_THAT(context_.CreateImage(info, std::span(texels, 2)), IsRefused("at level 1, not 0"));
  info.flags = ARGOT_TEXTURE_WRITABLE;
  info.size[0] = info.levels = 1;
  const Image to = context_.CreateImage(info, std::span(texels, 1)).value();
  const ArgotSampler linear{.struct_size = sizeof(linear), .filter = ARGOT_FILTER_LINEAR};
  for (const bool small : {false, true}) {
    copy.Launch({},
                {Bind("from", from), Bind("filter", linear), Bind("to", to), Bind("small", small)})
        .value();
    to.Read(std::span(texels, 1)).value();
    EXPECT_EQ(texels[0], small ? 9 : 3);
  }
  EXPECT_THAT(to.Read(std::span(texels)), IsRefused("has 4 bytes, not 12"));
}

TEST_P(LaunchTest, ASavedKernelPrintsToTheCallbackAndItsAssertIsAnError) {
  std::string printed;
  const auto print = [](void* data, ArgotString text) {
    static_cast<std::string*>(data)->append(text.data, text.size);
  };
  const Context context =
      Context::Open({.target = GetParam(), .print = print, .print_data = &printed}).value();
  const Program program = Program::Compile(OptionsFor(context, R"(
    [numthreads(1, 1, 1)] void main(uniform int n) { printf("n=%d;", n); assert(n < 3); })"))
                              .value();
  const std::string saved(program.Get(ARGOT_PART_SAVED).value());
  const Function main = context.Load(Program::Load({"saved", saved}).value()).value();
  const Sequence sequence = context.CreateSequence().value();
  sequence.Record(main, {}, {Bind("n", 1)}).value();
  sequence.Replay(2).value();
  EXPECT_THAT(main.Launch({}, {Bind("n", 5)}), Fails(ARGOT_STATUS_DEVICE_FAULT, "k.slang:2"));
  main.Launch({}, {Bind("n", 2)}).value();
  EXPECT_EQ(printed, "n=1;n=1;n=5;n=2;");
}

TEST_P(LaunchTest, ThreadsShareAFunctionAndCompileAtOnce) {
  std::vector<std::jthread> threads;
  for (const float a : {1.0F, 2.0F, 3.0F, 4.0F}) {
    threads.emplace_back([this, a] {
      const Function own = Load(context_, kSaxpy);
      const Buffer y = context_.Zeros(12).value();
      for (int i = 0; i < 100; ++i) {
        (i % 4 == 0 ? own : saxpy_).Launch({}, {Bind("a", a), Bind("x", x_), Bind("y", y)}).value();
      }
      EXPECT_THAT(Download(y), ElementsAre(100 * a, 200 * a, 300 * a));
    });
  }
}

class CpuTest : public testing::Test {
 protected:
  Result<> Saxpy(std::span<const float> x, std::span<float> y) const {
    const Groups groups{static_cast<uint32_t>(y.size() + 3) / 4};
    return saxpy_.Launch(groups, {Bind("a", 2.0F), Bind("x", x), Bind("y", y)});
  }

  const Context context_ = Context::Open().value();
  const Function saxpy_ = Load(context_, kSaxpy);
};

TEST_F(CpuTest, WorksInTheCallersMemory) {
  Floats x = {1, 2, 3}, y = {0, 0, 0};
  Saxpy(x, std::span(y).subspan(1, 1)).value();
  Saxpy({}, y).value();
  EXPECT_THAT(y, ElementsAre(0, 2, 0));

  const auto address = reinterpret_cast<uintptr_t>(y.data());
  const Buffer borrowed = context_.Borrow(address, 12).value();
  EXPECT_EQ(borrowed.address(), address);
  const Function through_pointers = Load(context_, R"(
    [numthreads(1, 1, 1)] void main(uniform float* to, uniform float* from) { *to = from[1]; })");
  through_pointers.Launch({}, {Bind("to", borrowed, 8, 4), Bind("from", std::span(x))}).value();
  EXPECT_THAT(y, ElementsAre(0, 2, 2));

  EXPECT_THAT(context_.Borrow(0, 4), IsRefused("at the address 0x0"));
  EXPECT_THAT(Saxpy({static_cast<float*>(nullptr), 1}, y), IsRefused("for 'x', there can't be"));
  const auto odd = std::as_bytes(std::span(x)).subspan(1, 4);
  EXPECT_THAT(saxpy_.Launch({}, {Bind("x", odd)}), IsRefused("aligned to 4 bytes"));
}

TEST_F(CpuTest, AWarmLaunchAllocatesNothing) {
  Floats x(8, 1), y(8);
  const Buffer buffer = Upload(context_, x);
  const uint64_t cold = allocations;
  Saxpy(x, y).value();
  const uint64_t warm = allocations;
  Saxpy(std::span(x).first(4), std::span(y).last(4)).value();
  saxpy_.Launch({2}, {Bind("a", 1.0F), Bind("x", buffer), Bind("y", std::span(y))}).value();
  EXPECT_EQ(allocations, warm);
  EXPECT_GT(warm, cold);
  EXPECT_THAT(y, ElementsAre(3, 3, 3, 3, 5, 5, 5, 5));
}

TEST_F(CpuTest, TheChildOfAForkGoesOnWhileOtherThreadsWereInsideCalls) {
  const Floats x(1 << 20, 1);
  std::atomic<int> started = 0;
  const auto repeat = [&](auto work) {
    return std::jthread([&started, work](const std::stop_token& stop) {
      work();
      ++started;
      started.notify_one();
      while (!stop.stop_requested()) work();
    });
  };
  Floats theirs(x.size());
  const std::jthread launching = repeat([&] { Saxpy(x, theirs).value(); });
  const std::jthread compiling = repeat([&] { Load(context_, kSaxpy); });
  for (int seen = started; seen < 2; seen = started) started.wait(seen);

  for (int i = 0; i < 8; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(100);  // Ends a deadlock.
      Floats y(x.size());
      const Function again = Load(context_, kSaxpy);
      const bool is_right = !saxpy_.Launch({}, {}).ok() && Saxpy(x, y).ok() && y.back() == 2;
      _exit(is_right ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

// Vulkan's refusals show what reaches the driver.
TEST(VulkanTest, RefusesAStreamAndTheChildOfAFork) {
  const Context context = Context::Open({.target = "spirv"}).value();
  const Function saxpy = Load(context, kSaxpy);
  const Buffer y = Upload(context, {1});
  const float a = 1;
  const ArgotValue values[] = {Bind("a", a), Bind("x", y), Bind("y", y)};
  const Sequence sequence = context.CreateSequence().value();
  sequence.Record(saxpy, {}, std::span<const ArgotValue>(values)).value();
  Floats host(1);
  const auto has_no_stream = Fails(ARGOT_STATUS_UNSUPPORTED, "only the default stream");
  EXPECT_THAT(saxpy.Launch({}, std::span<const ArgotValue>(values), 7), has_no_stream);
  EXPECT_THAT(sequence.Replay(1, 7), has_no_stream);
  EXPECT_THAT(y.Read(std::span(host), 0, 7), has_no_stream);
  EXPECT_THAT(y.Write(std::span(host), 0, 7), has_no_stream);
  EXPECT_THAT(context.Wait(7), has_no_stream);

  const pid_t child = fork();
  if (child == 0) _exit(testing::Value(sequence.Replay(), Fails(ARGOT_STATUS_UNAVAILABLE, "fork")));
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(WEXITSTATUS(status), 1);
}

}  // namespace
}  // namespace argot
