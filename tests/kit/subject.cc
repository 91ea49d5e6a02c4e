#include "tests/kit/subject.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "tests/harness/harness.h"
#include "tests/kit/check.h"
#include "tests/kit/files.h"

namespace argot::kit {
namespace {

std::string chosen_plugin;

backend::Plugin Load() {
  if (chosen_plugin.find('/') == std::string::npos && !chosen_plugin.ends_with(".so")) {
    return *RequireOk(tests::SharedLoader().Load(chosen_plugin));
  }
  backend::Plugin plugin = RequireOk(backend::Plugin::FromFile(chosen_plugin));
  // Unlike LoadFile, this lets it stand in for an installed plugin of the same name.
  RequireOk(tests::SharedLoader().Add(&plugin.table()));
  return plugin;
}

std::atomic<const char*> misuse_of_host;

// A host that notes when it is called out of turn. It is never freed, so a late call finds it.
struct WatchedHost {
  template <auto kFunction, typename Result, typename... Arguments>
  static Result Forward(void* context, Arguments... arguments) {
    const auto& self = *static_cast<const WatchedHost*>(context);
    const ArgotHost* inner = self.inner;
    if (inner != nullptr && std::this_thread::get_id() == self.thread) {
      return (inner->*kFunction)(inner->context, arguments...);
    }
    misuse_of_host = inner == nullptr ? "the plugin called the host of a call that had returned"
                                      : "the plugin called the host from another thread";
    return Result();
  }

  explicit WatchedHost(const ArgotHost* real)
      : inner(real),
        table{.struct_size = sizeof(ArgotHost),
              .wants = real->wants,
              .context = this,
              .diagnose = Forward<&ArgotHost::diagnose>,
              .resolve_location = Forward<&ArgotHost::resolve_location>,
              .begin_phase = Forward<&ArgotHost::begin_phase>,
              .end_phase = Forward<&ArgotHost::end_phase>,
              .add_artifact = Forward<&ArgotHost::add_artifact>,
              .add_remark = Forward<&ArgotHost::add_remark>,
              .add_metric = Forward<&ArgotHost::add_metric>,
              .add_listing = Forward<&ArgotHost::add_listing>} {}

  std::atomic<const ArgotHost*> inner;
  std::thread::id thread = std::this_thread::get_id();
  ArgotHost table;
};

std::string_view echoed_format;

// Stands in for the plugin's `compile`, and gives back its input.
ArgotStatus Echo(const ArgotHost* host, ArgotTarget* /*target*/, const ArgotCompileInput* input) {
  const ArgotArtifact artifact = {sizeof(artifact),
                                  0,
                                  ToC(echoed_format),
                                  {input->words, input->word_count * sizeof(uint32_t)}};
  host->add_artifact(host->context, &artifact);
  return ARGOT_STATUS_OK;
}

}  // namespace

void ChooseSubject(std::string plugin) { chosen_plugin = std::move(plugin); }

const backend::Plugin& Subject() {
  static const backend::Plugin plugin = Load();
  return plugin;
}

Reply CallPlugin(std::string_view function, absl::FunctionRef<ArgotStatus(const ArgotHost*)> call,
                 backend::Call::Options options) {
  backend::Call gathered(Subject().name(), options);
  auto* host = new WatchedHost(gathered.host());
  Reply reply = {.status = call(&host->table)};
  host->inner = nullptr;
  if (const char* misuse = misuse_of_host.exchange(nullptr)) throw Failure(misuse);

  const bool has_error =
      std::ranges::count(gathered.diagnostics(), Severity::kError, &Diagnostic::severity) != 0;
  Require(reply.status <= ARGOT_STATUS_INTERNAL, function, " gave the unknown status ",
          reply.status);
  Require(has_error || reply.status == ARGOT_STATUS_OK, function, " failed and reported no error");
  const absl::Status status = gathered.Finish(reply.status);
  reply.errors = status.message();
  Require(!absl::IsInternal(status), function, ": ", reply.errors);
  Require(!has_error || reply.status != ARGOT_STATUS_OK, function,
          " gave ARGOT_STATUS_OK after an error: ", reply.errors);
  reply.artifacts = std::move(gathered.artifacts());
  reply.report = std::move(gathered.report());
  return reply;
}

Reply MustCall(std::string_view function, absl::FunctionRef<ArgotStatus(const ArgotHost*)> call,
               backend::Call::Options options) {
  Reply reply = CallPlugin(function, call, options);
  if (reply.status == ARGOT_STATUS_UNAVAILABLE) throw Skipped(reply.errors);
  Require(reply.status == ARGOT_STATUS_OK, function, " failed: ", reply.errors);
  return reply;
}

ArgotTargetOptions DefaultOptions() {
  return {.struct_size = sizeof(ArgotTargetOptions),
          .format = ToC(Subject().formats().front().name),
          .optimization = 2};
}

Target::Target(const ArgotTargetOptions& options) {
  MustCall("create_target", [&](const ArgotHost* host) {
    return Subject().table().create_target(host, &options, &handle_);
  });
  Require(handle_ != nullptr, "create_target succeeded and gave no target");
}

Sample::Sample(const ArgotTargetOptions& options) : options_(options) {
  // A fault in making one must be put as such, and not as the host's failure to prepare the IR.
  const Target trial(options);
  ArgotBackend table = Subject().table();
  table.compile = Echo;
  echoed_format = View(options.format);
  RequireOk(loader_.Add(&table));
  compilation_ = std::make_unique<compiler::Compilation>(
      loader_,
      compiler::Options{.optimization = options.optimization,
                        .fp_mode = options.fp_mode,
                        .unchecked = (options.flags & ARGOT_COMPILE_UNCHECKED) != 0},
      timer_);
  const compiler::Target target = {.name = std::string(Subject().name()),
                                   .architecture = std::string(View(options.architecture)),
                                   .format = std::string(echoed_format)};
  compilation_->CheckSource("sample.slang", std::string(SampleSource()));
  const std::optional<compiler::Program> program = std::move(compilation_->Build({&target, 1})[0]);
  Require(program.has_value(), "it does not take a plain kernel of 32-bit arithmetic: ",
          Render(compilation_->diagnostics(), sources()));
  const std::string& bytes = program->artifact.bytes;
  words_.resize(bytes.size() / sizeof(uint32_t));
  bytes.copy(reinterpret_cast<char*>(words_.data()), bytes.size());
}

Reply Sample::Compile(const Target& target, uint32_t wants) const {
  return Compile(target, words_, wants);
}

Reply Sample::Compile(const Target& target, std::vector<uint32_t> words, uint32_t wants) const {
  const std::vector<uint32_t> original(words.begin(), words.end());
  const ArgotCompileInput input = {sizeof(input), 0, words.data(), words.size()};
  Reply reply = MustCall("compile",
                         [&](const ArgotHost* host) {
                           return Subject().table().compile(host, target.handle(), &input);
                         },
                         {.sources = &sources(), .wants = wants});
  Require(words == original, "compile wrote to its input");
  Require(!reply.artifacts.empty(), "compile succeeded and gave no artifact");
  const backend::Artifact& artifact = reply.artifacts[0];
  Require(artifact.format == View(options_.format), "the artifact's format is '", artifact.format,
          "', not '", View(options_.format), "'");
  Require(!artifact.bytes.empty(), "the artifact is empty");
  return reply;
}

std::string Sample::Artifact() const { return Compile(Target(options_)).artifacts[0].bytes; }

}  // namespace argot::kit
