#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The CUDA toolkit's programs, for a machine that has them. Failures are thrown as backend::Error.
namespace argot::ptx {

// The path of the program on PATH.
std::optional<std::string> FindTool(std::string_view name);

// Changes when the program is replaced.
std::string Fingerprint(const std::string& program);

// Runs a program whose last argument is a file that holds `input`, and gives all that it prints.
std::string RunTool(const std::string& program, std::string_view input,
                    const std::vector<std::string>& flags);

struct Assembled {
  std::string cubin;
  std::string log;
};

Assembled Assemble(const std::string& ptxas, std::string_view ptx, std::string_view architecture,
                   std::vector<std::string> flags = {});

}  // namespace argot::ptx
