#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <utility>

#include "argot/backend.hpp"
#include "backends/api/call.h"
#include "backends/api/loader.h"
#include "backends/api/text.h"

namespace argot::backend {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* kEchoFolder = "backends/api/testing";

ArgotBackend EchoTable() { return Loader({kEchoFolder}).Load("echo").value()->table(); }

std::string Refusal(const ArgotBackend& table) {
  return std::string(Plugin::FromTable(&table, "p.so").status().message());
}

TEST(Loader, LoadsOnceAndDescribes) {
  Loader loader({"nowhere", kEchoFolder});
  const Plugin* plugin = loader.Load("echo").value();
  EXPECT_EQ(loader.Load("echo").value(), plugin);
  EXPECT_EQ(plugin->version(), "1.0");
  EXPECT_EQ(plugin->architectures().front(), "plain");
  EXPECT_EQ(plugin->driver(), nullptr);
  EXPECT_THAT(loader.List(), ElementsAre("echo"));
  EXPECT_THAT(loader.Add(&plugin->table()).message(), HasSubstr("already a target 'echo'"));
}

TEST(Loader, NamesWhatIsAvailable) {
  EXPECT_THAT(Loader({kEchoFolder}).Load("metal").status().message(),
              AllOf(HasSubstr("no plugin for target 'metal'"), HasSubstr("targets: echo")));
}

TEST(Loader, RefusesFilesThatAreNotThePlugin) {
  const fs::path folder = testing::TempDir();
  std::ofstream(folder / "argot-text.so") << "not a library";
  fs::copy_file(fs::path(kEchoFolder) / "argot-echo.so", folder / "argot-other.so");
  Loader loader({folder});
  EXPECT_THAT(loader.Load("text").status().message(),
              AllOf(HasSubstr("cannot load plugin"), HasSubstr("argot-text.so")));
  EXPECT_THAT(loader.Load("other").status().message(), HasSubstr("calls itself 'echo'"));
}

TEST(Loader, SkipsEmptyAndRelativeEntriesOfThePath) {
  setenv("ARGOT_PLUGIN_PATH", ":/a::.:backends/api/testing:/b:", 1);
  EXPECT_THAT(Loader::DefaultSearchPath(), ElementsAre("/a", "/b", testing::_));
  EXPECT_THAT(Loader::DefaultSearchPath("missing"), ElementsAre("/a", "/b"));
  EXPECT_THAT(Loader().Load("echo").status().message(),
              HasSubstr("'backends/api/testing' in ARGOT_PLUGIN_PATH is ignored"));
}

TEST(Loader, LoadsAFileOfAnyNameButNoSecondOfOneTarget) {
  const fs::path original = fs::path(kEchoFolder) / "argot-echo.so";
  const fs::path copy = fs::path(testing::TempDir()) / "mine.so";
  fs::copy_file(original, copy);
  Loader loader(std::vector<fs::path>{});
  const Plugin* plugin = loader.LoadFile(copy).value();
  EXPECT_EQ(loader.Load("echo").value(), plugin);
  EXPECT_EQ(loader.LoadFile(copy).value(), plugin);
  EXPECT_EQ(plugin->path(), copy);
  EXPECT_THAT(loader.List(), ElementsAre("echo"));
  EXPECT_THAT(loader.LoadFile(original).status().message(),
              HasSubstr("already in " + copy.native()));
  EXPECT_THAT(Loader({kEchoFolder}).LoadFile(copy).status().message(), HasSubstr("already in"));
  EXPECT_TRUE(Loader({kEchoFolder}).LoadFile(original).ok());
}

TEST(Text, IsUtf8) {
  for (const char* good : {"", "a", "\u00e9\u20ac\U0001F600", "\xF4\x8F\xBF\xBF"}) {
    EXPECT_TRUE(IsText(ToC(good))) << good;
  }
  for (const char* bad :
       {"\x80", "\xC3", "\xC3(", "\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xFF"}) {
    EXPECT_FALSE(IsText(ToC(bad))) << bad;
  }
  EXPECT_FALSE(IsText({nullptr, 1}));
}

TEST(Plugin, ChecksTheTable) {
  ArgotBackend table = EchoTable();
  table.required_version = ARGOT_BACKEND_VERSION + 1;
  EXPECT_THAT(Refusal(table), HasSubstr("p.so needs version 2"));
  table = EchoTable();
  table.struct_size = offsetof(ArgotBackend, compile);
  EXPECT_THAT(Refusal(table), HasSubstr("lacks one of the functions that compile"));
  table = EchoTable();
  const ArgotDriver driver{.struct_size = sizeof(ArgotDriver)};
  table.driver = &driver;
  EXPECT_THAT(Refusal(table), HasSubstr("lacks one of its driver's functions"));
}

TEST(Plugin, IgnoresWhatLiesPastTheTablesSize) {
  ArgotBackend table = EchoTable();
  const ArgotDriver unusable = {};
  table.driver = &unusable;
  table.struct_size = offsetof(ArgotBackend, driver);
  EXPECT_EQ(Plugin::FromTable(&table, "p.so").value().driver(), nullptr);
}

// Reports through every callback, at the location that is its input's first word.
class ChattyTarget : public Target {
 public:
  TargetInfo Info() const override { return {.architecture = "one"}; }
  bool Handles(uint32_t, uint32_t) const override { return true; }
  void Compile(Host& host, std::span<const uint32_t> ir) const override {
    const Phase phase(host, "talk");
    if (ir.empty()) throw std::logic_error("no words");
    const Position at = host.Resolve(ir[0]).value_or(Position());
    if (at.line == 0) throw Error(ARGOT_STATUS_UNSUPPORTED, "nowhere");
    host.AddWarning(ir[0], std::string(at.file) + " line " + std::to_string(at.line));
    host.AddNote(0, "a note");
    host.AddRemark(ARGOT_REMARK_MISSED, ir[0], "main", "unroll", "too long");
    host.AddMetric("main", "registers", 12);
    host.AddListing("", "assembly", "ret", ir);
    host.AddArtifact("text", "done");
  }
};

class ChattyBackend : public Backend {
 public:
  BackendInfo Info() const override {
    return {.name = "chatty",
            .formats = {{"binary", ".out"}, {"text", ".txt", true}, {"both", ".out.txt"}}};
  }
  std::unique_ptr<Target> CreateTarget(const TargetOptions&) const override {
    return std::make_unique<ChattyTarget>();
  }
};

absl::Status CompileChatty(Call& call, std::span<const uint32_t> words) {
  const ArgotBackend& table = *internal::Export<ChattyBackend>::Describe();
  const ArgotTargetOptions options{.struct_size = sizeof(options)};
  ArgotTarget* target = nullptr;
  EXPECT_EQ(table.create_target(call.host(), &options, &target), ARGOT_STATUS_OK);
  const ArgotCompileInput input{sizeof(input), 0, words.data(), words.size()};
  const ArgotStatus status = table.compile(call.host(), target, &input);
  table.destroy_target(target);
  return call.Finish(status);
}

TEST(Plugin, ChoosesAFormat) {
  const Plugin plugin = Plugin::FromTable(internal::Export<ChattyBackend>::Describe(), "").value();
  EXPECT_EQ(plugin.ChooseFormat("", "k").value(), "binary");
  EXPECT_EQ(plugin.ChooseFormat("", "k.txt").value(), "text");
  EXPECT_EQ(plugin.ChooseFormat("", "k.out.txt").value(), "both");
  EXPECT_EQ(plugin.ChooseFormat("binary", "k.txt").value(), "binary");
  EXPECT_THAT(plugin.ChooseFormat("elf").status().message(), HasSubstr("binary, both, text"));
}

TEST(Call, GathersWhatIsWanted) {
  SourceManager sources;
  const uint32_t words[] = {sources.AddFile("k.slang", "one\ntwo\n").LocAt(4).raw};
  PhaseTimer timer;
  Call call("chatty", {&sources, &timer, ARGOT_WANT_REMARKS | ARGOT_WANT_METRICS});
  ASSERT_TRUE(CompileChatty(call, words).ok());
  ASSERT_EQ(call.diagnostics().size(), 1u);
  EXPECT_THAT(
      Render(call.diagnostics()[0], sources),
      AllOf(HasSubstr("k.slang:2:1: warning: [chatty] k.slang line 2"), HasSubstr("note: a note")));
  EXPECT_EQ(call.artifacts().at(0).bytes, "done");
  EXPECT_EQ(call.report().remarks.at(0).message, "too long");
  EXPECT_EQ(std::get<double>(call.report().metrics.at(0).value), 12);
  EXPECT_TRUE(call.report().listings.empty());
  EXPECT_EQ(std::move(timer).Finish().children.at(0).name, "talk");
}

TEST(Call, KeepsTheLinesOfAListing) {
  SourceManager sources;
  const uint32_t words[] = {sources.AddFile("k.slang", "one\n").LocAt(0).raw, 0};
  Call call("chatty", {.sources = &sources, .wants = ARGOT_WANT_LISTINGS});
  ASSERT_TRUE(CompileChatty(call, words).ok());
  EXPECT_THAT(call.report().listings.at(0).lines, ElementsAre(SourceLoc{words[0]}, SourceLoc{}));
}

TEST(Call, TurnsExceptionsIntoStatuses) {
  Call bug("chatty");
  EXPECT_EQ(CompileChatty(bug, {}), absl::InternalError("[chatty] no words"));
  Call refusal("chatty");
  const uint32_t words[] = {0};
  EXPECT_EQ(CompileChatty(refusal, words), absl::UnimplementedError("[chatty] nowhere"));
}

TEST(Call, KeepsPhasesBalancedAndExplainsSilentFailure) {
  PhaseTimer timer;
  timer.Begin("host");
  Call call("p", {.timer = &timer});
  call.host()->end_phase(call.host()->context);
  call.host()->begin_phase(call.host()->context, ToC("left open"));
  EXPECT_THAT(call.Finish(ARGOT_STATUS_INVALID).message(), HasSubstr("gave no reason"));
  EXPECT_EQ(timer.depth(), 1u);
}

}  // namespace
}  // namespace argot::backend
