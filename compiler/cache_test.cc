#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "compiler/build_id.h"
#include "compiler/cached_build.h"
#include "compiler/saved_program.h"
#include "support/files.h"

namespace argot::compiler {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

constexpr uint64_t kBlock = 4096;
constexpr const char* kEcho = "backends/api/testing/argot-echo.so";
constexpr const char* kSource = R"(
#include "scale.h"
#warning mind the scale
import shift;
RWStructuredBuffer<int> o;
[SpecializationConstant] const int width = 4;
[numthreads(width, 1, 1)] void main() { o[0] = SCALE + shift(); }
)";

class CacheTest : public testing::Test {
 protected:
  CacheTest() {
    Write("src/k.slang", kSource);
    Write("second/scale.h", "#define SCALE 2\n");
    Write("second/shift.slang", "int shift() { return 1; }\n");
    request_.options.frontend.include_dirs = {root_ / "first", root_ / "second"};
  }

  void Write(const std::string& name, std::string_view text) {
    fs::create_directories((root_ / name).parent_path());
    ASSERT_TRUE(WriteFile(root_ / name, text).ok());
  }
  BuildResult Build(backend::Loader& loader) {
    return BuildWithCache(loader, cache_, request_, timer_);
  }
  BuildResult Build() { return Build(loader_); }
  static std::string Saved(const BuildResult& result) {
    EXPECT_FALSE(result.has_errors()) << result.messages().text;
    return SavePrograms({&result.programs.at(0).value(), 1});
  }
  std::vector<fs::path> Entries() const {
    std::vector<fs::path> files;
    std::error_code absent;
    for (const auto& entry : fs::recursive_directory_iterator(root_ / "cache", absent)) {
      if (entry.is_regular_file()) files.push_back(entry);
    }
    return files;
  }

  const fs::path root_ =
      fs::path(testing::TempDir()) / testing::UnitTest::GetInstance()->current_test_info()->name();
  backend::Loader loader_{{fs::absolute(kEcho).parent_path()}};
  PhaseTimer timer_;
  std::optional<DiskCache> cache_ = DiskCache(root_ / "cache", 64 << 20);
  BuildRequest request_{.path = root_ / "src/k.slang", .targets = {{"echo"}}};
};

TEST_F(CacheTest, AHitGivesTheSameProgramAndWarnings) {
  const BuildResult cold = Build();
  const BuildResult warm = Build();
  EXPECT_TRUE(!cold.is_hit() && warm.is_hit());
  EXPECT_EQ(Saved(warm), Saved(cold));
  EXPECT_THAT(warm.messages().text, HasSubstr("k.slang:3:2: warning: #warning mind the scale"));
  EXPECT_EQ(warm.messages().colored, cold.messages().colored);
  EXPECT_EQ(warm.messages().json, cold.messages().json);
}

TEST_F(CacheTest, AChangeToAnyInputIsAMiss) {
  Options& options = request_.options;
  const std::pair<const char*, std::function<void()>> changes[] = {
      {"the source", [&] { Write("src/k.slang", std::string(kSource) + "\n"); }},
      {"an include, with its size and time kept",
       [&] {
         const fs::file_time_type time = fs::last_write_time(root_ / "second/scale.h");
         Write("second/scale.h", "#define SCALE 3\n");
         fs::last_write_time(root_ / "second/scale.h", time);
       }},
      {"an import", [&] { Write("second/shift.slang", "int shift() { return 5; }\n"); }},
      {"a file in a folder that was absent", [&] { Write("first/scale.h", "#define SCALE 4\n"); }},
      {"a file beside the source", [&] { Write("src/shift.slang", "int shift() { return 6; }"); }},
      {"a file removed", [&] { fs::remove(root_ / "first/scale.h"); }},
      {"a link", [&] { fs::create_symlink(root_ / "second/scale.h", root_ / "src/scale.h"); }},
      {"a given file", [&] { options.frontend.given_files = {{"scale.h", "#define SCALE 7"}}; }},
      {"its text", [&] { options.frontend.given_files[0].text = "#define SCALE 8"; }},
      {"a macro", [&] { options.frontend.defines = {{"A", "BC"}}; }},
      {"where its name ends", [&] { options.frontend.defines = {{"AB", "C"}}; }},
      {"the optimization", [&] { options.optimization = 0; }},
      {"a nested option", [&] { options.specialize.max_clones = 1; }},
      {"a group's size", [&] { options.frontend.parameters.values = {{"width", "8"}}; }},
      {"another size", [&] { options.frontend.parameters.values = {{"width", "16"}}; }},
      {"the architecture", [&] { request_.targets[0].architecture = "plain"; }},
      {"a second target", [&] { request_.targets.push_back({"echo"}); }}};
  Build();
  for (const auto& [name, change] : changes) {
    change();
    EXPECT_FALSE(Build().is_hit()) << name;
    const BuildResult warm = Build();
    EXPECT_TRUE(warm.is_hit()) << name << warm.messages().text;
    EXPECT_EQ(Saved(warm), Saved(BuildWithCache(loader_, {}, request_, timer_))) << name;
  }
}

TEST_F(CacheTest, ARunsOtherArgumentsDontMatter) {
  Build();
  request_.options.frontend.parameters.values = {{"o", "zeros:4"}};
  EXPECT_TRUE(Build().is_hit());
}

TEST_F(CacheTest, AnotherBuildOfThePluginIsAMissAndOneWithNoIdIsNeverCached) {
  Build();
  const auto* code = reinterpret_cast<const void*>(loader_.Load("echo").value()->table().compile);
  std::string plugin = ReadFile(kEcho).value();
  ASSERT_EQ(BuildIdAt(code).size(), 20u);
  const size_t id = plugin.find(BuildIdAt(code));

  Write("copy/argot-echo.so", plugin);
  plugin.at(id) ^= 1;
  Write("rebuilt/argot-echo.so", plugin);
  plugin.at(id - 8) = 0;  // The note's type.
  Write("anonymous/argot-echo.so", plugin);
  backend::Loader copy({root_ / "copy"});
  backend::Loader rebuilt({root_ / "rebuilt"});
  backend::Loader anonymous({root_ / "anonymous"});
  EXPECT_TRUE(Build(copy).is_hit());
  EXPECT_FALSE(Build(rebuilt).is_hit());
  EXPECT_TRUE(Build(rebuilt).is_hit());
  EXPECT_EQ(Saved(Build(anonymous)), Saved(Build()));
  EXPECT_FALSE(Build(anonymous).is_hit());
}

TEST_F(CacheTest, WhatThePluginResolvesIsInTheKey) {
  static ArgotTargetInfo info;
  info = {.struct_size = sizeof(info), .architecture = ARGOT_STRING("old")};
  ArgotBackend table = loader_.Load("echo").value()->table();
  table.target_info = [](ArgotTarget*) -> const ArgotTargetInfo* { return &info; };
  backend::Loader loader({});
  ASSERT_TRUE(loader.Add(&table).ok());
  Build(loader);
  EXPECT_TRUE(Build(loader).is_hit());
  info.architecture = ARGOT_STRING("new");
  EXPECT_FALSE(Build(loader).is_hit());
  info.fingerprint = ARGOT_STRING("assembler 2");
  EXPECT_FALSE(Build(loader).is_hit());
}

TEST_F(CacheTest, FailuresAndReportsAreNotCached) {
  request_.options.report = ARGOT_WANT_REMARKS;
  EXPECT_FALSE(Build().has_errors());
  request_.options.report = 0;
  for (const char* architecture : {"refuses", "z80"}) {
    request_.targets = {{"echo"}, {"echo", architecture}};
    EXPECT_TRUE(Build().has_errors());
  }
  request_.path += "x";
  EXPECT_THAT(Build().messages().text, HasSubstr("cannot read"));
  EXPECT_THAT(Entries(), testing::IsEmpty());
}

TEST_F(CacheTest, ADamagedEntryIsCompiledAgainAndReplaced) {
  const std::string expected = Saved(Build());
  const fs::path path = Entries().at(0);
  const std::string whole = ReadFile(path).value();
  for (size_t at = 0; at < whole.size(); at += at < 100 ? 7 : 499) {
    std::string flipped = whole;
    flipped[at] ^= 4;
    for (const std::string& damaged : {flipped, whole.substr(0, at)}) {
      ASSERT_TRUE(WriteFile(path, damaged).ok());
      const BuildResult result = Build();
      EXPECT_TRUE(!result.is_hit() && Saved(result) == expected) << at;
      EXPECT_EQ(ReadFile(path).value(), whole);
    }
  }
}

TEST_F(CacheTest, AnEntryUnderAnotherKeyIsNoHit) {
  cache_->Store({1}, "one");
  const std::string first = ReadFile(Entries().at(0)).value();
  cache_->Store({2}, "two");
  for (const fs::path& path : Entries()) ASSERT_TRUE(WriteFile(path, first).ok());
  EXPECT_EQ(cache_->Find({1}), "one");
  EXPECT_EQ(cache_->Find({2}), std::nullopt);
}

TEST_F(CacheTest, AFolderThatCantBeMadeOnlyCostsTime) {
  Write("cache", "a file");
  EXPECT_EQ(Saved(Build()), Saved(Build()));
  EXPECT_EQ(ReadFile(root_ / "cache").value(), "a file");
}

TEST_F(CacheTest, KeepsToItsSizeByRemovingWhatWasUsedLongestAgo) {
  const DiskCache cache(root_ / "cache", DiskCache::kSubfolders * 3 * kBlock);
  Write("cache/0/.argot-1-0.tmp", "left by a writer that was killed");
  Write("cache/0/notes.txt", "the user's");
  const auto age = [&] {
    for (const fs::path& path : Entries()) {
      fs::last_write_time(path, fs::last_write_time(path) - std::chrono::minutes(1));
    }
  };
  for (uint8_t i = 1; i <= 5; ++i) {
    age();
    cache.Store({i}, "entry");
    age();
    ASSERT_TRUE(cache.Find({1}));
  }
  cache.Store({6}, std::string(3 * kBlock, 'x'));
  std::vector<int> kept;
  for (uint8_t i = 1; i <= 6; ++i) {
    if (cache.Find({i})) kept.push_back(i);
  }
  EXPECT_THAT(kept, testing::ElementsAre(1, 4, 5));
  EXPECT_EQ(Entries().size(), 4u);
  EXPECT_TRUE(fs::exists(root_ / "cache/0/notes.txt"));
}

TEST_F(CacheTest, WritersThatRaceAndAreKilledLeaveOnlyWholeEntries) {
  constexpr size_t kSize = 100'000;
  const DiskCache cache(root_ / "cache", DiskCache::kSubfolders * 30 * kSize);
  cache.Store({}, std::string(kSize, '0'));
  const fs::path entry = Entries().at(0);
  const uint64_t entry_size = fs::file_size(entry);
  for (int round = 0; round < 5; ++round) {
    std::vector<pid_t> writers;
    for (const char letter : {'a', 'b', 'c'}) {
      const pid_t writer = fork();
      ASSERT_GE(writer, 0);
      if (writer == 0) {
        while (true) cache.Store({}, std::string(kSize, letter + 3 * round));
      }
      writers.push_back(writer);
    }
    // Until it has read some of this round's.
    for (int fresh = 0; fresh < 20;) {
      const std::string found = cache.Find({}).value_or("missing");
      const bool is_whole = found == std::string(kSize, found[0]);
      EXPECT_TRUE(is_whole);
      if (!is_whole || found[0] >= 'a' + 3 * round) ++fresh;
    }
    for (const pid_t writer : writers) {
      kill(writer, SIGKILL);
      waitpid(writer, nullptr, 0);
    }
    EXPECT_EQ(fs::file_size(entry), entry_size);
    EXPECT_TRUE(cache.Find({}));
  }
}

TEST_F(CacheTest, TheEnvironmentChoosesTheFolderAndTheSize) {
  const auto stores_in = [&](const char* folder) {
    DiskCache::FromEnvironment().value().value().Store({}, "entry");
    return fs::exists(root_ / folder / "0");
  };
  for (const char* name : {"ARGOT_CACHE_DIR", "ARGOT_CACHE_SIZE", "XDG_CACHE_HOME", "HOME"}) {
    unsetenv(name);
  }
  EXPECT_FALSE(DiskCache::FromEnvironment().value());
  setenv("HOME", root_.c_str(), 1);
  EXPECT_TRUE(stores_in(".cache/argot"));
  setenv("XDG_CACHE_HOME", (root_ / "xdg").c_str(), 1);
  EXPECT_TRUE(stores_in("xdg/argot"));
  setenv("ARGOT_CACHE_DIR", (root_ / "own").c_str(), 1);
  EXPECT_TRUE(stores_in("own"));
  setenv("ARGOT_CACHE_SIZE", "0", 1);
  EXPECT_FALSE(DiskCache::FromEnvironment().value());
  setenv("ARGOT_CACHE_SIZE", "2G", 1);
  EXPECT_THAT(DiskCache::FromEnvironment().status().message(),
              HasSubstr("ARGOT_CACHE_SIZE is '2G'"));
}

using SavedProgramTest = CacheTest;

TEST_F(SavedProgramTest, EveryTruncationAndEveryChangedByteIsNamed) {
  const std::string whole = Saved(Build());
  const auto problem = [](const std::string& file) {
    return std::string(LoadPrograms(file, "k.argot").status().message());
  };
  ASSERT_EQ(SavePrograms(LoadPrograms(whole, "k.argot").value()), whole);
  for (size_t at = 1; at < whole.size(); ++at) {
    ASSERT_THAT(problem(whole.substr(0, at)), HasSubstr("'k.argot' is truncated")) << at;
    std::string flipped = whole;
    flipped[at] ^= 2;
    ASSERT_THAT(problem(flipped), HasSubstr(at < 8    ? "'k.argot' is not a saved Argot program"
                                            : at < 12 ? "'k.argot' has version"
                                            : at < 20 ? "'k.argot' is "
                                                      : "'k.argot' is damaged"));
  }
  EXPECT_EQ(problem(""), "'k.argot' is empty");
  EXPECT_THAT(problem(whole + "\n"), HasSubstr("is damaged"));
}

TEST(Archive, ARecordMayGrowAtItsEnd) {
  struct Old {
    std::string name;
  };
  struct New {
    std::string name;
    uint32_t added = 7;
  };
  Writer writer;
  writer(Old{"a"}, New{"b", 9}, uint32_t{5});
  New from_old;
  Old from_new;
  uint32_t after = 0;
  Reader reader(writer.bytes());
  reader(from_old, from_new, after);
  EXPECT_TRUE(reader.ok());
  EXPECT_EQ(from_old.name + from_new.name, "ab");
  EXPECT_EQ(from_old.added, 7u);
  EXPECT_EQ(after, 5u);
}

}  // namespace
}  // namespace argot::compiler
