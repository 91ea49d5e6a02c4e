// The rules of argot/backend.h that need no device.

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <future>
#include <latch>
#include <set>
#include <span>

#include "backends/api/text.h"
#include "backends/api/widen.h"
#include "tests/kit/check.h"
#include "tests/kit/later_ir.h"
#include "tests/kit/subject.h"

namespace argot::kit {
namespace {

const ArgotBackend& Table() { return Subject().table(); }

const ArgotBackend* TableFor(uint32_t host_version) {
  void* library = dlopen(Subject().path().c_str(), RTLD_NOW | RTLD_NOLOAD);
  return reinterpret_cast<decltype(&argot_backend)>(dlsym(library, "argot_backend"))(host_version);
}

// Runs `step`, and says in a failure what it was about.
void About(std::string_view what, absl::FunctionRef<void()> step) {
  try {
    step();
  } catch (const Failure& failure) {
    throw Failure(absl::StrCat(what, ": ", failure.what()));
  }
}

std::string Loads() {
  const backend::Plugin& plugin = Subject();
  const std::string file = plugin.path().filename();
  Require(!file.starts_with("argot-") || file == absl::StrCat("argot-", plugin.name(), ".so"),
          "it calls itself '", plugin.name(), "', so the host will refuse the file ", file);
  return absl::StrCat(plugin.name(), " ", plugin.version(), ", ", plugin.path().native());
}

std::string TableIsSound() {
  const ArgotBackend& table = Table();
  Require(table.required_version != 0, "required_version is 0");
  Require(table.version.size != 0 && table.description.size != 0,
          "the version or the description is empty");
  const auto* const first = TableFor(ARGOT_BACKEND_VERSION);
  Require(first == TableFor(ARGOT_BACKEND_VERSION), "argot_backend gives another table each time");
  Require(Subject().driver() == nullptr || Subject().driver()->reserved == 0,
          "the driver's `reserved` is not 0");
  for (const ArgotOption* option : std::span(table.options, table.option_count)) {
    Require(option->reserved == 0, "an option's `reserved` is not 0");
    Require(option->help.size != 0, "the option '", View(option->name), "' has no help");
  }
  std::set<std::string_view> extensions;
  for (const backend::Plugin::Format& format : Subject().formats()) {
    Require(format.extension.starts_with('.'), "the extension '", format.extension, "' has no dot");
    Require(extensions.insert(format.extension).second, "two formats have the extension ",
            format.extension);
  }
  return {};
}

// Gives what the architecture came to.
std::string ArchitectureOf(const ArgotTargetOptions& options) {
  const Target target(options);
  const ArgotTargetInfo info = backend::Widen(Table().target_info(target.handle()));
  Require(backend::IsText(info.architecture) && backend::IsText(info.fingerprint),
          "the target's info has text that is not UTF-8");
  const std::string_view name = View(info.architecture);
  Require(!name.empty() && name != "native", "the target's info must name its architecture");
  return std::string(name);
}

std::string EachArchitectureCompiles() {
  const std::string by_default = ArchitectureOf(DefaultOptions());
  for (const std::string_view& name : Subject().architectures()) {
    About(name, [&] {
      ArgotTargetOptions options = DefaultOptions();
      options.architecture = ToC(name);
      const std::string chosen = ArchitectureOf(options);
      Require(&name != Subject().architectures().data() || chosen == by_default,
              "it is listed first, but the default is ", by_default);
      Sample(options).Artifact();
    });
  }
  return {};
}

std::string EachFormatCompiles() {
  std::string unavailable;
  for (const backend::Plugin::Format& format : Subject().formats()) {
    ArgotTargetOptions options = DefaultOptions();
    options.format = ToC(format.name);
    const ArgotSetting prefix = {ARGOT_STRING("module-name"), ARGOT_STRING("sample")};
    options.settings = &prefix;
    options.setting_count = Subject().HasOption(View(prefix.name)) ? 1 : 0;
    try {
      About(format.name, [&] {
        const std::string artifact = Sample(options).Artifact();
        Require(!format.is_text || backend::IsText(ToC(artifact)), "the text is not UTF-8");
      });
    } catch (const Skipped& reason) {
      absl::StrAppend(&unavailable, unavailable.empty() ? "" : "; ", "not ", format.name, ": ",
                      reason.what());
    }
  }
  return unavailable;
}

std::string EachOptionCompiles() {
  for (uint32_t level = 0; level <= 3; ++level) {
    ArgotTargetOptions options = DefaultOptions();
    options.optimization = level;
    options.fp_mode = level % (ARGOT_FP_FAST + 1);
    options.flags = level;  // Each set of the two flags.
    About(absl::StrCat("at -O", level, " with fp_mode ", options.fp_mode, " and flags ",
                       options.flags),
          [&] { Sample(options).Artifact(); });
  }
  return {};
}

std::string HandlesOnlyWhatItKnows() {
  const Target target(DefaultOptions());
  const auto handles = [&](uint32_t opcode, uint32_t type) {
    return Table().handles(target.handle(), opcode, type) != 0;
  };
  // A later host's opcodes may fill the gaps between these. A later plugin knows more than the kit.
  constexpr uint32_t kFar = 0x10000;
  std::set<uint32_t> known;
#define ARGOT_ADD(name, number, text) known.insert(number);
  ARGOT_IR_OPCODES(ARGOT_ADD)
#undef ARGOT_ADD
  for (uint32_t opcode = 0; opcode < 1024; ++opcode) {
    for (const uint32_t type : {ARGOT_IR_TYPE_VOID, ARGOT_IR_TYPE_U32, ARGOT_IR_TYPE_F32}) {
      const bool may_know = known.contains(opcode) || Table().ir_version > ARGOT_IR_VERSION;
      for (const uint32_t unknown : {may_know ? opcode + kFar : opcode, opcode + kFar}) {
        Require(!handles(unknown, type), "it says that it handles ", unknown,
                ", which is no opcode");
      }
      const auto answer = handles(opcode, type);
      Require(answer == handles(opcode, type), "its answer for opcode ", opcode, " changes");
    }
    Require(!handles(opcode, kFar + ARGOT_IR_TYPE_U32),
            "it says that it handles a type that there is not");
  }
  return {};
}

std::string ReportIsSound() {
  const Sample sample;
  const Target target(DefaultOptions());
  const Reply reply = sample.Compile(target, kWantAll);
  Require(reply.artifacts[0].bytes == sample.Compile(target).artifacts[0].bytes,
          "asking for a report changes the artifact");
  const auto check_entry = [](std::string_view name) {
    Require(name.empty() || name == "first" || name == "second", "the report names '", name,
            "', which is no entry point");
  };
  const auto check_location = [&](SourceLoc loc) {
    Require(!loc || sample.sources().Resolve(loc).file != nullptr, "the report has the location ",
            loc.raw, ", which the IR did not give");
  };
  const backend::Report& report = reply.report;
  for (const backend::Report::Remark& remark : report.remarks) {
    check_entry(remark.entry_point);
    check_location(remark.loc);
  }
  for (const backend::Report::Metric& metric : report.metrics) check_entry(metric.entry_point);
  for (const backend::Report::Listing& listing : report.listings) {
    check_entry(listing.entry_point);
    std::ranges::for_each(listing.lines, check_location);
    Require(std::ssize(listing.lines) <= std::ranges::count(listing.text, '\n') + 1,
            "the listing '", listing.name, "' has more locations than lines");
  }
  return absl::StrCat("remarks: ", report.remarks.size(), ", metrics: ", report.metrics.size(),
                      ", listings: ", report.listings.size());
}

// A struct of a later version.
template <typename Struct>
struct Grown {
  explicit Grown(const Struct& known) : fields(known) { fields.struct_size = sizeof(Grown); }

  Struct fields;
  std::array<uint64_t, 2> more = {~uint64_t{0}, ~uint64_t{0}};
};

std::string WorksWithALaterHost() {
  constexpr uint32_t kUnknownFlag = 1U << 31;
  Require(TableFor(ARGOT_BACKEND_VERSION + 1) != nullptr, "argot_backend refuses a later version");
  const Sample sample;
  Grown options(DefaultOptions());
  options.fields.flags |= kUnknownFlag;
  const Target target(options.fields);
  const Grown input(
      ArgotCompileInput{.words = sample.words().data(), .word_count = sample.words().size()});
  const Reply reply =
      MustCall("compile",
               [&](const ArgotHost* host) {
                 const Grown later(*host);
                 return Table().compile(&later.fields, target.handle(), &input.fields);
               },
               {.sources = &sample.sources(), .wants = kUnknownFlag});
  Require(!reply.artifacts.empty() && reply.artifacts[0].bytes == sample.Artifact(),
          "larger structs and unknown flags change the artifact");
  return {};
}

std::string ReadsALaterHostsIr() {
  const Sample sample;
  const std::vector<uint32_t> words = AsALaterHostMayWrite(sample.words());
  const std::string artifact = sample.Compile(Target(DefaultOptions()), words).artifacts[0].bytes;
  const std::string_view input(reinterpret_cast<const char*>(words.data()), words.size() * 4);
  Require(artifact == sample.Artifact() || artifact.find(input) != std::string::npos,
          "larger records, unknown flags and unknown kinds of record change the artifact");
  return {};
}

std::string RepeatsItself() {
  const Sample sample;
  const std::string first = sample.Artifact();
  const Target target(DefaultOptions());
  for (int i = 0; i < 2; ++i) {
    Require(sample.Compile(target).artifacts[0].bytes == first,
            "the same input gave another artifact");
  }
  return {};
}

std::string Digest() {
  return absl::StrCat(absl::Hex(std::hash<std::string>()(Sample().Artifact()), absl::kZeroPad16));
}

// Half the threads share a target, and the rest make their own. Neighbours have different inputs.
std::string CompilesOnManyThreads() {
  constexpr int kThreads = 4, kRounds = 4;
  ArgotTargetOptions unoptimized = DefaultOptions();
  unoptimized.optimization = 0;
  const Sample sample;
  const std::array inputs = {sample.words(), Sample(unoptimized).words()};
  const Target shared(DefaultOptions());
  const auto compile = [&](const Target& target, int which) {
    return sample.Compile(target, inputs[which % 2]).artifacts[0].bytes;
  };
  const std::array expected = {compile(shared, 0), compile(shared, 1)};
  std::latch start(kThreads);
  std::vector<std::future<void>> threads;
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.push_back(std::async(std::launch::async, [&, thread] {
      start.arrive_and_wait();
      for (int which = thread; which < thread + kRounds; ++which) {
        const std::string artifact = thread < kThreads / 2
                                         ? compile(shared, which)
                                         : compile(Target(DefaultOptions()), which);
        Require(artifact == expected[which % 2], "compiles at the same time gave another artifact");
      }
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
  return {};
}

ArgotStatus TryToCreate(const ArgotTargetOptions& options) {
  ArgotTarget* target = nullptr;
  const Reply reply = CallPlugin("create_target", [&](const ArgotHost* host) {
    return Table().create_target(host, &options, &target);
  });
  if (reply.status == ARGOT_STATUS_OK) Table().destroy_target(target);
  Sample().Artifact();  // It still works.
  return reply.status;
}

std::string RefusesAnUnknownArchitecture() {
  ArgotTargetOptions options = DefaultOptions();
  options.architecture = ToC("no-such-architecture");
  Require(TryToCreate(options) != ARGOT_STATUS_OK,
          "it took the architecture 'no-such-architecture'");
  return {};
}

std::string RefusesAnUnknownValue() {
  ArgotTargetOptions options = DefaultOptions();
  options.fp_mode = 1000;
  Require(TryToCreate(options) == ARGOT_STATUS_UNSUPPORTED,
          "an unknown fp_mode must give ARGOT_STATUS_UNSUPPORTED");
  return {};
}

// It may take these or not, but must fail properly.
std::string SurvivesOddSettings() {
  for (const backend::Plugin::Option& option : Subject().options()) {
    for (const ArgotString value : {ArgotString{}, ToC("%s \"-99999999999999999999\"")}) {
      const ArgotSetting setting = {ToC(option.name), value};
      ArgotTargetOptions options = DefaultOptions();
      options.setting_count = 1;
      options.settings = &setting;
      About(absl::StrCat(option.name, "=", View(value)), [&] { TryToCreate(options); });
    }
  }
  return {};
}

}  // namespace

Checks CompileChecks() {
  return {{"interface/load", Loads},
          {"interface/table", TableIsSound},
          {"interface/handles", HandlesOnlyWhatItKnows},
          {"interface/architectures", EachArchitectureCompiles},
          {"interface/formats", EachFormatCompiles},
          {"interface/options", EachOptionCompiles},
          {"interface/report", ReportIsSound},
          {"compatibility/later-host", WorksWithALaterHost},
          {"compatibility/later-ir", ReadsALaterHostsIr},
          {"determinism/one-process", RepeatsItself},
          {.name = "determinism/two-processes", .run = Digest, .in_two_processes = true},
          {"concurrency/compile", CompilesOnManyThreads},
          {"errors/architecture", RefusesAnUnknownArchitecture},
          {"errors/unknown-value", RefusesAnUnknownValue},
          {"errors/settings", SurvivesOddSettings}};
}

}  // namespace argot::kit
