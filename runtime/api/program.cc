// The functions of argot/argot.h for programs.

#include <bit>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "compiler/cached_build.h"
#include "compiler/json.h"
#include "compiler/saved_program.h"
#include "runtime/api/boundary.h"
#include "runtime/api/handles.h"
#include "support/files.h"

namespace argot::api {
namespace {

constexpr uint32_t kMaxWaveSize = 128;

std::vector<std::string> StringsOf(const ArgotString* strings, uint64_t count,
                                   std::string_view name) {
  std::vector<std::string> all;
  for (const ArgotString text : ListOf(strings, count, name)) all.push_back(PathOf(text, name));
  return all;
}

std::string ContentsOf(const ArgotSource& source, std::string_view name) {
  if (source.contents.data == nullptr && source.contents.size == 0) {
    return Require(ReadFile(PathOf(source.name, name)));
  }
  return std::string(TextOf(source.contents, name));
}

frontend::Options FrontendOptionsOf(const ArgotCompileOptions& given) {
  frontend::Options options{
      .include_dirs = StringsOf(given.include_paths, given.include_path_count, "include_paths"),
      .defines = SettingsOf(given.defines, given.define_count, "defines"),
      .entry_points = StringsOf(given.entry_points, given.entry_point_count, "entry_points"),
      .specializations =
          StringsOf(given.generic_arguments, given.generic_argument_count, "generic_arguments"),
      .conformances = StringsOf(given.conformances, given.conformance_count, "conformances")};
  const auto add = [&](const ArgotSource& file, std::string_view list, bool is_linked) {
    std::string name = PathOf(file.name, list);
    if (name.empty()) Refuse(absl::StrCat("a file of '", list, "' has no name"));
    if (std::ranges::count(options.given_files, name, &frontend::GivenFile::name) != 0) {
      Refuse(absl::StrCat("two files are named '", name, "'"));
    }
    options.given_files.push_back({std::move(name), ContentsOf(file, list), is_linked});
  };
  // So that a linked file can import it.
  if (given.source.contents.data != nullptr) add(given.source, "source", false);
  for (const ArgotSource& file : ListOf(given.files, given.file_count, "files")) {
    add(file, "files", false);
  }
  for (const ArgotSource& file :
       ListOf(given.linked_files, given.linked_file_count, "linked_files")) {
    add(file, "linked_files", true);
  }
  return options;
}

compiler::Options OptionsOf(const ArgotCompileOptions& given) {
  constexpr uint32_t kOrders = ARGOT_BUILD_ROW_MAJOR | ARGOT_BUILD_COLUMN_MAJOR;
  CheckFlags(given.build_flags,
             ARGOT_BUILD_UNCACHED | ARGOT_BUILD_REPORT | kOrders | ARGOT_BUILD_CHECK_ONLY |
                 ARGOT_BUILD_MASK_SURPLUS,
             "build_flags");
  CheckFlags(given.compile_flags, ARGOT_COMPILE_UNCHECKED | ARGOT_COMPILE_DEBUG_LINES,
             "compile_flags");
  CheckConstant(given.optimization, ARGOT_OPTIMIZE_3, "optimization");
  if (given.optimization != ARGOT_OPTIMIZE_DEFAULT && given.optimization < ARGOT_OPTIMIZE_0)
    Refuse(absl::StrCat("'optimization' is ", given.optimization,
                        ", not an ARGOT_OPTIMIZE_ constant"));
  CheckConstant(given.fp_mode, ARGOT_FP_FAST, "fp_mode");
  const uint32_t order = given.build_flags & kOrders;
  if (order == kOrders) Refuse("matrices can't be both row-major and column-major");
  if (given.wave_size > kMaxWaveSize || std::popcount(given.wave_size) > 1) {
    Refuse(absl::StrCat("'wave_size' is ", given.wave_size, ", not a power of two up to ",
                        kMaxWaveSize));
  }

  compiler::Options options{.frontend = FrontendOptionsOf(given),
                            .fp_mode = given.fp_mode,
                            .wave_size = given.wave_size,
                            .unchecked = (given.compile_flags & ARGOT_COMPILE_UNCHECKED) != 0,
                            .debug_lines = (given.compile_flags & ARGOT_COMPILE_DEBUG_LINES) != 0};
  if (given.optimization != ARGOT_OPTIMIZE_DEFAULT) {
    options.optimization = given.optimization - ARGOT_OPTIMIZE_0;
  }
  if (order == ARGOT_BUILD_ROW_MAJOR) options.matrix_order = ir::MatrixOrder::kRowMajor;
  if (order == ARGOT_BUILD_COLUMN_MAJOR) options.matrix_order = ir::MatrixOrder::kColumnMajor;
  if ((given.build_flags & ARGOT_BUILD_REPORT) != 0) options.report = compiler::kWantAll;
  options.mask_surplus = (given.build_flags & ARGOT_BUILD_MASK_SURPLUS) != 0;
  return options;
}

compiler::Target TargetOf(const ArgotTargetChoice* pointer) {
  const ArgotTargetChoice given = Versioned(pointer, "targets");
  CheckFlags(given.flags, ARGOT_TARGET_OTHER_RUNTIME, "targets");
  compiler::Target target{.name = PathOf(given.name, "name"),
                          .architecture = std::string(TextOf(given.architecture, "architecture")),
                          .format = std::string(TextOf(given.format, "format")),
                          .settings = SettingsOf(given.settings, given.setting_count, "settings"),
                          .for_runtime = (given.flags & ARGOT_TARGET_OTHER_RUNTIME) == 0};
  const backend::Plugin& plugin = RequirePlugin(target.name);
  for (const auto& [name, value] : target.settings) Require(plugin.CheckOption(name));
  return target;
}

compiler::BuildRequest RequestOf(const ArgotCompileOptions& given) {
  compiler::BuildRequest request{.path = PathOf(given.source.name, "source")};
  if (request.path.empty()) Refuse("'source' has no name");
  request.text = ContentsOf(given.source, "source");
  request.options = OptionsOf(given);
  for (const ArgotTargetChoice* target : ListOf(given.targets, given.target_count, "targets")) {
    request.targets.push_back(TargetOf(target));
  }
  const bool only_checks = (given.build_flags & ARGOT_BUILD_CHECK_ONLY) != 0;
  if (request.targets.empty() != only_checks) {
    Refuse(only_checks ? "ARGOT_BUILD_CHECK_ONLY takes no target"
                       : "there is no target to compile for");
  }
  return request;
}

std::unique_ptr<ArgotProgram> Compile(const ArgotCompileOptions& given) {
  const runtime::DelayFork delay;
  std::optional<compiler::DiskCache> cache;
  if ((given.build_flags & ARGOT_BUILD_UNCACHED) == 0) {
    cache = Require(compiler::DiskCache::FromEnvironment());
  }
  const bool wants_report = (given.build_flags & ARGOT_BUILD_REPORT) != 0;
  PhaseTimer timer;
  if (!wants_report) timer.SetLevel(PhaseTimer::Level::kTotalOnly);
  compiler::BuildResult built = compiler::BuildWithCache(Plugins(), cache, RequestOf(given), timer);
  compiler::Transcript messages = built.messages();
  if (built.has_errors()) {
    throw Failure{built.has_internal_error() ? ARGOT_STATUS_INTERNAL : ARGOT_STATUS_INVALID,
                  std::string(absl::StripSuffix(messages.text, "\n")), std::move(messages.json)};
  }

  auto program = std::make_unique<ArgotProgram>();
  if (built.programs.empty()) program->declarations = built.compilation->Declarations();
  if (wants_report) {
    program->report =
        compiler::MakeReport(built.compilation->sources(), built.programs,
                             {.elapsed = timer.Elapsed(), .phases = std::move(timer).Finish()});
  }
  for (std::optional<compiler::Program>& target : built.programs) {
    program->targets.push_back(*std::move(target));
  }
  program->warnings = std::move(messages.text);
  program->warnings_json = std::move(messages.json);
  program->info.is_from_cache = built.is_hit();
  program->info.target_count = program->targets.size();
  return program;
}

std::string Save(const ArgotProgram& program) {
  if (program.targets.empty()) Refuse("the program was only checked, so it has no code to save");
  return compiler::SavePrograms(program.targets);
}

std::string MakePart(const ArgotProgram& program, uint32_t part, uint32_t target) {
  if (part == ARGOT_PART_REFLECTION) return compiler::ReflectionJson(program.targets[target]);
  if (part == ARGOT_PART_SAVED) return Save(program);
  if (!program.report) Refuse("the program has no report; compile it with ARGOT_BUILD_REPORT");
  if (part == ARGOT_PART_REPORT) return compiler::ReportText(*program.report);
  if (part == ARGOT_PART_REPORT_JSON) return compiler::ReportJson(*program.report);
  return compiler::ReportHtml(*program.report);
}

const std::string& PartOf(ArgotProgram& program, uint32_t part, uint32_t target) {
  CheckConstant(part, ARGOT_PART_DECLARATIONS, "part");
  if (part > ARGOT_PART_REFLECTION && target != 0) {
    Refuse("this part is of the whole program, so 'target' must be 0");
  }
  if (part <= ARGOT_PART_REFLECTION && target >= program.targets.size()) {
    Refuse(
        absl::StrCat("there is no target ", target, "; the program has ", program.targets.size()));
  }
  if (part == ARGOT_PART_CODE) return program.targets[target].artifact.bytes;
  if (part == ARGOT_PART_WARNINGS) return program.warnings;
  if (part == ARGOT_PART_WARNINGS_JSON) return program.warnings_json;
  if (part == ARGOT_PART_DECLARATIONS) {
    if (!program.declarations) Refuse("the declarations need ARGOT_BUILD_CHECK_ONLY");
    return *program.declarations;
  }

  const runtime::DelayFork delay;
  const std::scoped_lock lock(program.mutex);
  auto found = program.parts.find({part, target});
  if (found == program.parts.end()) {
    found = program.parts.emplace(std::pair(part, target), MakePart(program, part, target)).first;
  }
  return found->second;
}

}  // namespace
}  // namespace argot::api

namespace api = argot::api;

ArgotError* argot_program_compile(const ArgotCompileOptions* options, ArgotProgram** program) {
  return api::Guard([&] {
    ArgotProgram*& result = api::NotNull(program, "program");
    result = api::Compile(api::Versioned(options, "options")).release();
  });
}

ArgotError* argot_program_save(ArgotProgram* program, ArgotString path) {
  return api::Guard([&] {
    const std::string file = api::Save(api::NotNull(program, "program"));
    api::Require(argot::WriteFile(api::PathOf(path, "path"), file));
  });
}

ArgotError* argot_program_load(const ArgotSource* saved, ArgotProgram** program) {
  return api::Guard([&] {
    ArgotProgram*& result = api::NotNull(program, "program");
    const std::string file = api::ContentsOf(api::NotNull(saved, "saved"), "saved");
    auto loaded = std::make_unique<ArgotProgram>();
    loaded->targets =
        api::Require(argot::compiler::LoadPrograms(file, api::TextOf(saved->name, "saved")));
    loaded->info.target_count = loaded->targets.size();
    result = loaded.release();
  });
}

void argot_program_release(ArgotProgram* program) { delete program; }

const ArgotProgramInfo* argot_program_info(ArgotProgram* program) {
  return program != nullptr ? &program->info : nullptr;
}

ArgotError* argot_program_get(ArgotProgram* program, uint32_t part, uint32_t target,
                              ArgotString* contents) {
  return api::Guard([&] {
    api::NotNull(contents, "contents") =
        api::ToC(api::PartOf(api::NotNull(program, "program"), part, target));
  });
}
