#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "argot/argot.h"
#include "compiler/program.h"
#include "compiler/report/report.h"
#include "runtime/device.h"
#include "runtime/fork.h"
#include "runtime/texture.h"

// The handles that several files of the C interface look into.

struct ArgotProgram {
  ArgotProgramInfo info = {sizeof(ArgotProgramInfo)};
  std::vector<argot::compiler::Program> targets;
  std::string warnings;
  std::string warnings_json;
  std::optional<std::string> declarations;
  std::optional<argot::compiler::Report> report;

  argot::runtime::ForkSafeMutex mutex;
  // By part and target, those that are made when first asked for.
  std::map<std::pair<uint32_t, uint32_t>, std::string> parts;
};

struct ArgotContext {
  std::shared_ptr<argot::runtime::Device> device;
  ArgotContextOptions options = {};  // For `print` alone: the strings were the caller's.

  // Each of these points into the ones before it.
  std::string name;
  argot::compiler::Target target;
  std::vector<ArgotSetting> settings;
  ArgotTargetChoice choice = {};
  ArgotContextInfo info = {};
};

struct ArgotBuffer {
  std::shared_ptr<argot::runtime::Buffer> buffer;
};

struct ArgotImage {
  std::shared_ptr<argot::runtime::Texture> texture;
};
