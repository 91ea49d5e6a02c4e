#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "argot/argot.hpp"

namespace argot {

using Floats = std::vector<float>;

inline constexpr char kSaxpy[] = R"(
StructuredBuffer<float> x;
RWStructuredBuffer<float> y;
uniform float a;
[numthreads(4, 1, 1)] void saxpy(uint3 id : SV_DispatchThreadID) { y[id.x] += a * x[id.x]; }
)";

inline CompileOptions OptionsFor(const Context& context, std::string source) {
  return {.source = {"k.slang", std::move(source)},
          .targets = {context.target()},
          .build_flags = ARGOT_BUILD_UNCACHED};
}

inline Function Load(const Context& context, const CompileOptions& options) {
  return context.Load(Program::Compile(options).value()).value();
}
inline Function Load(const Context& context, std::string source) {
  return Load(context, OptionsFor(context, std::move(source)));
}

inline Buffer Upload(const Context& context, const Floats& numbers) {
  return context.Upload(std::span(numbers)).value();
}

inline Floats Download(const Buffer& buffer) {
  Floats numbers(buffer.size() / sizeof(float));
  buffer.Read(std::span(numbers)).value();
  return numbers;
}

MATCHER_P2(Fails, status, words, "") {
  if (arg.ok()) return false;
  *result_listener << "with status " << arg.error().status() << ": " << arg.error().what();
  return arg.error().status() == status &&
         std::string(arg.error().what()).find(words) != std::string::npos;
}

inline auto IsRefused(const char* words) { return Fails(ARGOT_STATUS_INVALID, words); }

}  // namespace argot
