// Compiles a kernel, records two launches, replays them, and checks the result.
//
//   heat heat.slang [TARGET [SAVE_AS]]    compiles, and may save the program
//   heat heat.argot [TARGET]              runs a saved program, with no source

#include <cmath>
#include <cstdio>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "argot/argot.hpp"

namespace {

constexpr uint32_t kCells = 1000;
constexpr uint32_t kSteps = 200;
constexpr float kRate = 0.25F;

argot::Program Compile(const argot::Context& context, const std::string& path) {
  const std::string constants = "export static const uint kCells = " + std::to_string(kCells) + ";";
  return argot::Program::Compile({.source = {path},
                                  .targets = {context.target()},
                                  .linked_files = {{"constants.slang", constants}}})
      .value();
}

std::vector<float> Diffuse(const argot::Context& context, const argot::Program& program) {
  std::vector<float> heat(kCells);
  heat[kCells / 2] = 1;
  const argot::Buffer even = context.Upload(std::span(heat)).value();
  const argot::Buffer odd = context.Zeros(even.size()).value();

  const argot::Function diffuse = context.Load(program, "diffuse").value();
  const uint32_t group_size = diffuse.info().group_size[0];
  const argot::Groups groups{(kCells + group_size - 1) / group_size};
  const argot::Sequence two_steps = context.CreateSequence().value();
  using argot::Bind;
  two_steps.Record(diffuse, groups, {Bind("before", even), Bind("after", odd), Bind("rate", kRate)})
      .value();
  two_steps.Record(diffuse, groups, {Bind("before", odd), Bind("after", even), Bind("rate", kRate)})
      .value();

  two_steps.Replay(kSteps / 2).value();
  even.Read(std::span(heat)).value();
  return heat;
}

// At this rate a step is two tosses of a coin, and the peak is the chance that half are heads.
double ExpectedPeak() {
  double chance = 1;
  for (uint32_t step = 1; step <= kSteps; ++step) chance *= (2.0 * step - 1) / (2.0 * step);
  return chance;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 4) {
    std::fputs("usage: heat FILE [TARGET [SAVE_AS]]\n", stderr);
    return 2;
  }
  const std::string path = argv[1];
  const argot::Context context = argot::Context::Open({.target = argc > 2 ? argv[2] : ""}).value();
  const bool is_saved = path.ends_with(".argot");
  const argot::Program program =
      is_saved ? argot::Program::Load({path}).value() : Compile(context, path);
  if (argc > 3) program.Save(argv[3]).value();

  const std::vector<float> heat = Diffuse(context, program);
  const double peak = heat[kCells / 2], total = std::accumulate(heat.begin(), heat.end(), 0.0);
  const char* origin = is_saved ? "saved" : program.info().is_from_cache ? "cached" : "compiled";
  std::printf("%s code on %s: the peak is %.5f of %.5f\n", origin, context.info().name.data, peak,
              total);
  return std::abs(peak - ExpectedPeak()) < 1e-5 && std::abs(total - 1) < 1e-4 ? 0 : 1;
} catch (const argot::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
