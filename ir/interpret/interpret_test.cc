#include "ir/interpret/interpret.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "ir/interpret/sample_run.h"
#include "ir/text/parse.h"
#include "support/check.h"

namespace argot::ir {
namespace {

using Words = std::vector<uint32_t>;

// `body` computes %r, which each invocation %i stores.
Module Kernel(uint32_t size, std::string_view body, std::string_view declarations = "") {
  return ParseOrThrow(absl::StrCat("resource @out: rw_buffer<u32>\n", declarations,
                                   "\nentry @main group_size(", size,
                                   ")\nfunc @main() { %i = global_id.x\n", body,
                                   "\n%to = buffer_element @out, %i  store %to, %r }"));
}

std::string FaultOf(const Module& module, Words& out, Launch launch = {}) {
  launch.arguments.insert(launch.arguments.begin(), {std::as_writable_bytes(std::span(out))});
  return Interpret(module, module.entry_points[0], launch).value_or(Fault()).message;
}

Words Results(const Module& module, Launch launch = {}) {
  Words out(size_t{module.entry_points[0].group_size[0]} * launch.group_count[0], 99);
  EXPECT_EQ(FaultOf(module, out, std::move(launch)), "");
  return out;
}

constexpr std::string_view kActive = R"(
  func @active() -> u32 { %b = wave_ballot true  %m = extract %b, 0  return %m })";

TEST(Interpret, NumbersInvocations) {
  const Module module = ParseOrThrow(R"(
    resource @out: rw_buffer<u32x4>
    entry @main group_size(2, 1, 3)
    func @main() {
      %i = local_index  %z = global_id.z  %x = local_id.x  %w = wave_index  %n = wave_count
      %v: u32x4 = construct(%x, %z, %w, %n)
      %to = buffer_element @out, %i  store %to, %v
    })");
  Words out(24);
  EXPECT_EQ(FaultOf(module, out, {.group_count = {1, 1, 2}, .wave_size = 4}), "");
  EXPECT_EQ(out, (Words{0, 3, 0, 2, 1, 3, 0, 2, 0, 4, 0, 2, 1, 4, 0, 2, 0, 5, 1, 2, 1, 5, 1, 2}));
}

TEST(Interpret, LanesSplitInASwitchAndRejoinAfterIt) {
  const Module module = Kernel(6, R"(
    %inside: u32 = switch %i {
    case 0, 3 { %a = call @active()  exit %a }
    case 1 { return }
    default { %b = call @active()  exit %b }
    }
    %after = call @active()  %high = shl %after, 8  %r = or %high, %inside)",
                               kActive);
  EXPECT_EQ(Results(module), (Words{0x3d09, 99, 0x3d34, 0x3d09, 0x3d34, 0x3d34}));
}

TEST(Interpret, LanesThatLeaveInDifferentIterationsAreApart) {
  const Module module = Kernel(4, R"(
    %half = shr %i, 1
    %r: u32 = loop ^l (%k = 0) {
      %done = eq %k, %half
      if %done { %a = call @active()  exit ^l %a }
    } continuing { %n = add %k, 1  repeat true (%n) else (0) })",
                               kActive);
  EXPECT_EQ(Results(module), (Words{3, 3, 12, 12}));
}

TEST(Interpret, LanesRejoinAtAContinuingBlockAndAfterACall) {
  const Module module = Kernel(
      3, R"(
    %r: u32 = loop {
      %skip = eq %i, 1
      if %skip { continue }
      call @leave_early(%i)
    } continuing { %a = call @active()  repeat false else (%a) })",
      absl::StrCat(kActive, "func @leave_early(%i: u32) { %c = eq %i, 0  if %c { return } }"));
  EXPECT_EQ(Results(module), (Words{7, 7, 7}));
}

TEST(Interpret, LoopParametersChangeAllAtOnce) {
  const Module module = Kernel(3, R"(
    %r: u32 = loop (%a = 1, %b = 2, %k = 0) {} continuing {
      %n = add %k, 1  %again = lt %k, %i
      repeat %again (%b, %a, %n) else (%a)
    })");
  EXPECT_EQ(Results(module), (Words{1, 2, 1}));
}

TEST(Interpret, WaveOperationsSeeOnlyTheirWave) {
  const auto results = [](std::string_view body) {
    return Results(Kernel(7, absl::StrCat("%v = add %i, 1 ", body)), {.wave_size = 4});
  };
  EXPECT_EQ(results("%r = wave_reduce.add %v"), (Words{10, 10, 10, 10, 18, 18, 18}));
  EXPECT_EQ(results("%r = wave_prefix.mul %v"), (Words{1, 1, 2, 6, 1, 5, 30}));
  EXPECT_EQ(results("%r = wave_first %v"), (Words{1, 1, 1, 1, 5, 5, 5}));
  EXPECT_EQ(results("%r = wave_shuffle %v, 2"), (Words{3, 3, 3, 3, 7, 7, 7}));
}

TEST(Interpret, BallotsWideWaves) {
  const Module module = Kernel(100, "%b = wave_ballot true  %r = extract %b, 3");
  EXPECT_EQ(Results(module, {.wave_size = 128}), Words(100, 15));
}

TEST(Interpret, ABarrierOrdersWavesAndNothingElseDoes) {
  const auto results = [](std::string_view between) {
    const Module module = Kernel(
        4,
        absl::StrCat(R"(
      %l = local_index  %v = add %i, 1  %mine = element_ptr @tile, %l  store %mine, %v )",
                     between, " %m = sub 3, %l  %other = element_ptr @tile, %m  %r = load %other"),
        "global @tile: ptr<group, array<u32, 4>>");
    return Results(module, {.group_count = {2, 1, 1}, .wave_size = 2});
  };
  EXPECT_EQ(results("barrier.group"), (Words{4, 3, 2, 1, 8, 7, 6, 5}));
  EXPECT_EQ(results("fence.group"), (Words{0, 0, 2, 1, 0, 0, 6, 5}));
  EXPECT_EQ(results("%c = lt %l, 2  if %c { return }  barrier.group"),
            (Words{99, 99, 2, 1, 99, 99, 6, 5}));
}

TEST(Interpret, AtomicsGiveTheValueFromBefore) {
  const auto results = [](std::string_view body) {
    return Results(Kernel(4, body, "global @n: ptr<group, u32>"));
  };
  EXPECT_EQ(results("%r = atomic_add @n, %i"), (Words{0, 0, 1, 3}));
  EXPECT_EQ(results("%r = atomic_exchange @n, %i"), (Words{0, 0, 1, 2}));
  EXPECT_EQ(results("%r = atomic_compare_exchange @n, 0, %i"), (Words{0, 0, 1, 1}));
}

TEST(Interpret, EachInvocationHasItsOwnPrivates) {
  const Module module = Kernel(3, "%a = load @p  %b = add %a, %i  store @p, %b  %r = load @p",
                               "global @p: ptr<private, u32> = 10");
  EXPECT_EQ(Results(module, {.wave_size = 2}), (Words{10, 11, 12}));
}

TEST(Interpret, BuffersAreChecked) {
  const Module module = Kernel(4, R"(
    %at = mul %i, 4  %p: ptr<storage, u32x2> = buffer_at @raw, %at  %v = load %p
    %r = extract %v, 0)",
                               "resource @raw: raw_buffer");
  Words raw = {5, 6, 7};
  Launch launch{.arguments = {{std::as_writable_bytes(std::span(raw))}}};
  Words out(3, 99);
  EXPECT_EQ(FaultOf(module, out, launch), "");
  EXPECT_EQ(out, (Words{5, 6, 0}));
  launch.fault_out_of_range = true;
  EXPECT_EQ(FaultOf(module, out, launch),
            "the load by invocation 2 of group (0, 0, 0) is out of the buffer's range");
}

TEST(Interpret, HonorsLayoutsAndLeavesPadding) {
  const Module module = ParseOrThrow(R"(
    struct $S { flag: bool, pair: array<u32, 2, stride 8> at 8 }
    resource @data: rw_buffer<$S, stride 28>
    entry @main
    func @main() {
      %a = buffer_element @data, 0  %v = load %a  %b = buffer_element @data, 1  store %b, %v
    })");
  Words data = {8, 1, 2, 3, 4, 5, 6, 9, 9, 9, 9, 9, 9, 9};
  EXPECT_EQ(FaultOf(module, data), "");
  EXPECT_EQ(data, (Words{8, 1, 2, 3, 4, 5, 6, 1, 9, 2, 9, 4, 9, 9}));
}

TEST(Interpret, FollowsDeviceAddresses) {
  const Module module = Kernel(1, R"(
    %first = buffer_element @out, 0  %address = to_address %first  %next = add %address, 4
    %p: ptr<device, u32> = from_address %next  %r = load %p)");
  Words out = {1, 2};
  EXPECT_EQ(FaultOf(module, out), "");
  EXPECT_EQ(out, (Words{2, 2}));
  EXPECT_NE(FaultOf(module, out, {.is_mapped = [](uint64_t, uint64_t) { return false; }}), "");
}

TEST(Interpret, ReportsFaults) {
  Words out(1);
  EXPECT_EQ(FaultOf(Kernel(1, "loop {}  %r = neg %i"), out, {.max_steps = 50}),
            "the launch ran past its limit of 50 steps");
  EXPECT_EQ(FaultOf(Kernel(1, "scope { unreachable }  %r = neg %i"), out),
            "the kernel reached unreachable code");
  EXPECT_EQ(FaultOf(Kernel(1, "%r = neg %i"), out, {.arguments = {{}}}),
            "'main' takes 1 arguments, not 2");
}

TEST(BehaviorCheck, CatchesAMiscompile) {
  const BehaviorCheck check(Kernel(4, "%r = mul %i, 2"));
  EXPECT_NO_THROW(check.After("right", Kernel(4, "%r = shl %i, 1")));
  EXPECT_THROW(check.After("wrong", Kernel(4, "%r = shl %i, 2")), InternalError);
}

}  // namespace
}  // namespace argot::ir
