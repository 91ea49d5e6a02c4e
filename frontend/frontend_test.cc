#include "frontend/frontend.h"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "frontend/module_loader.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "ir/text/print.h"
#include "ir/verify/verify.h"

namespace argot::frontend {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Compiled {
  std::optional<ir::Module> module;
  std::vector<std::pair<uint32_t, std::string>> errors;  // Line and message.
  std::string rendered;
};

Compiled Compile(const std::string& text, const std::string& path = "k.slang",
                 Options options = {}) {
  SourceManager sources;
  Diagnostics diagnostics;
  PhaseTimer timer;
  Frontend frontend(std::move(options), sources, diagnostics, timer);
  Compiled result;
  if (frontend.Check(sources.AddFile(path, text))) result.module = frontend.Lower();
  if (result.module) ir::VerifyOrThrow(*result.module, "the frontend");
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    if (diagnostic.severity == Severity::kError)
      result.errors.emplace_back(sources.Resolve(diagnostic.loc).line, diagnostic.message);
  }
  result.rendered = Render(diagnostics, sources);
  return result;
}

std::string Code(const std::string& text, const std::string& path = "k.slang") {
  const Compiled compiled = Compile(text, path);
  return compiled.module ? ir::Print(*compiled.module) : compiled.rendered;
}

std::string Repeat(std::string_view text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

std::string Kernel(std::string_view body) {
  return absl::StrCat("RWStructuredBuffer<int> o;\n[numthreads(1, 1, 1)] void main() { ", body,
                      " }\n");
}

class Files : public ::testing::Test {
 protected:
  std::string Write(const std::string& name, std::string_view text) {
    const fs::path path = root_ / name;
    fs::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << text;
    return path;
  }

  fs::path root_ = fs::path(::testing::TempDir()) /
                   ::testing::UnitTest::GetInstance()->current_test_info()->name();
};

// Each program of testdata/*.errors follows a line `=== NAME`. It must have just the errors that
// its comments `// error: TEXT` give, on those lines.
TEST(Diagnostics, AreThoseThatTheFilesExpect) {
  int programs = 0;
  for (const fs::directory_entry& file : fs::directory_iterator("frontend/testdata")) {
    std::ostringstream contents;
    contents << std::ifstream(file.path()).rdbuf();
    for (const std::string_view part :
         absl::StrSplit(contents.view(), "=== ", absl::SkipWhitespace())) {
      const std::string program = absl::StrCat("// ", part);
      const Compiled compiled = Compile(program);
      SCOPED_TRACE(absl::StrCat(file.path().string(), ": ", part.substr(0, part.find('\n')), "\n",
                                compiled.rendered));
      size_t expected = 0;
      for (uint32_t number = 0; const std::string_view line : absl::StrSplit(program, '\n')) {
        ++number;
        const size_t mark = line.find("// error: ");
        if (mark == std::string_view::npos) continue;
        ++expected;
        EXPECT_THAT(compiled.errors, ::testing::Contains(::testing::Pair(
                                         number, HasSubstr(line.substr(mark + 10)))));
      }
      EXPECT_EQ(compiled.errors.size(), expected);
      ++programs;
    }
  }
  EXPECT_GT(programs, 20);
}

TEST(CoreLibrary, PassesTheChecksThatUsersCodeDoes) {
  const Options options;
  Arena arena;
  NameTable names;
  SourceManager sources;
  Diagnostics diagnostics;
  PhaseTimer timer;
  ModuleLoader loader(options, arena, names, sources, diagnostics, timer);
  const std::vector<std::string_view> all = loader.core().Names();
  EXPECT_THAT(all,
              ::testing::IsSupersetOf({"lerp", "operator<=", "vector", "IFloat", "WaveMatch"}));
  Checker(arena, names, loader.core(), diagnostics).ValidateCore(all);
  EXPECT_EQ(Render(diagnostics, sources), "");
}

TEST(Diagnostics, ShowTheLineACaretAndTheNotes) {
  EXPECT_EQ(Compile("interface IFilter { float weight(int i); }\nstruct Gaussian : IFilter {}\n")
                .rendered,
            "k.slang:2:8: error: 'Gaussian' does not conform to 'IFilter'\n"
            "    2 | struct Gaussian : IFilter {}\n"
            "      |        ^~~~~~~~\n"
            "k.slang:1:27: note: 'float weight(int)' is required here\n");
}

TEST_F(Files, AnErrorShowsItsMacrosAndIncludes) {
  Write("a.h", "#define TWICE(x) (x + missing)\nint f() { return TWICE(1); }\n");
  const std::string text = Compile("#include \"a.h\"\n", Write("k.slang", "")).rendered;
  EXPECT_THAT(text, HasSubstr("a.h:2:18: error: 'missing' is not declared"));
  EXPECT_THAT(text, HasSubstr("a.h:1:23: note: from the macro 'TWICE'"));
  EXPECT_THAT(text, HasSubstr("k.slang:1:2: note: included from here"));
}

TEST_F(Files, AsPeopleSaveThemGiveTheSameCode) {
  Write("my dir/seven.h", "#pragma once\n#define SEVEN 3 + \\\n 4\n");
  Write("my dir/crlf.h", "\xEF\xBB\xBF#pragma once\r\n#define SEVEN 3 + \\\r\n 4");
  const std::string path = Write("k.slang", "");
  const std::string clean = "#include \"my dir/seven.h\"\n" + Kernel("o[0] = SEVEN;");
  const std::string expected = Code(clean, path);
  EXPECT_THAT(expected, HasSubstr("store"));
  EXPECT_EQ(Code(absl::StrReplaceAll(clean, {{"\n", "\r\n"}, {"seven", "crlf"}}), path), expected);
  EXPECT_EQ(Code(absl::StrReplaceAll(clean, {{"\n", "\r"}, {"/", "\\"}}), path), expected);
  EXPECT_EQ(Code("\xEF\xBB\xBF" + clean + "// caf\xE9 \xFF", path), expected);
}

TEST_F(Files, AnIncludeInTheWrongCaseNamesTheFileThatIsThere) {
  Write("Common/Util.h", "");
  EXPECT_THAT(Compile("#include \"common/util.h\"", Write("k.slang", "")).rendered,
              HasSubstr("Common/Util.h' is there, but its letter case differs"));
}

TEST_F(Files, AFileThatIncludesItselfIsStopped) {
  const std::string text = "#include \"k.slang\"\n#include \"k.slang\"\n";
  EXPECT_THAT(Compile(text, Write("k.slang", text)).errors,
              ElementsAre(::testing::Pair(1, HasSubstr("includes nest deeper"))));
}

TEST_F(Files, AModuleIsCheckedOnceAndKeepsItsInternals) {
  Write("base-lib.slang",
        "module base_lib; public int one() { return nope; } int hidden() { return 2; }");
  Write("left.slang", "__exported import base_lib;");
  Write("right.slang", "import base_lib;");
  EXPECT_THAT(Compile("import left; import right;\nint f() { return one() + hidden(); }",
                      Write("k.slang", ""))
                  .errors,
              ElementsAre(::testing::Pair(1, HasSubstr("'nope' is not declared")),
                          ::testing::Pair(2, HasSubstr("internal to its module"))));
}

TEST_F(Files, AnExtensionCountsOnlyWhereItsModuleIsImported) {
  Write("base.slang", "interface I { int f(); } struct S {} int use<T : I>(T x) { return x.f(); }");
  Write("more.slang", "import base; extension S : I { int f() { return 4321; } }");
  Write("inner/user.slang", "import base; import more; int g() { return use(S()); }");
  const std::string path = Write("k.slang", "");
  const std::string imports = "import base; import \"inner\\user.slang\";\n";
  const Options options = {.include_dirs = {root_}};
  const Compiled through_user = Compile(imports + Kernel("o[0] = g();"), path, options);
  ASSERT_TRUE(through_user.module) << through_user.rendered;
  EXPECT_THAT(ir::Print(*through_user.module), HasSubstr("4321"));
  EXPECT_THAT(
      Compile(imports + "int a() { return S().f(); }\nint b() { return use(S()); }", path, options)
          .errors,
      ElementsAre(::testing::Pair(2, HasSubstr("no member named 'f'")),
                  ::testing::Pair(3, HasSubstr("'S' does not conform to 'I'"))));
}

TEST_F(Files, TwoModulesMayEachGiveATypeOneConformance) {
  Write("base.slang", "interface I { int f(); } struct S {} int use<T : I>(T x) { return x.f(); }");
  for (const std::string_view name : {"left", "right"}) {
    Write(absl::StrCat(name, ".slang"),
          absl::StrCat("import base; extension S : I { int f() { return 1; } } int ", name,
                       "() { return use(S()); }"));
  }
  EXPECT_EQ(Compile("import left; import right;" + Kernel("o[0] = left() + right();"),
                    Write("k.slang", ""))
                .rendered,
            "");
}

TEST(Diagnostics, WarnOfAFunctionThatCanEndWithNoReturn) {
  const auto warns = [](std::string_view body) {
    const Compiled compiled =
        Compile(absl::StrCat("enum E { A, B } int f(int x, E e) { ", body, " }"));
    EXPECT_THAT(compiled.errors, ::testing::IsEmpty()) << body;
    return compiled.rendered.find("'f' can end with no 'return'") != std::string::npos;
  };
  for (const std::string_view body :
       {"", "if (x > 0) return 1;", "while (x > 0) return 1;", "for (;;) { if (x > 0) break; }",
        "switch (x) { case 0: return 1; }", "switch (e) { case E.A: return 1; }",
        "switch (x) { case 0: break; default: return 1; }",
        "do { if (x > 0) continue; return 1; } while (x > 1);"})
    EXPECT_TRUE(warns(body)) << body;
  for (const std::string_view body :
       {"if (x > 0) return 1; else return 2;", "while (true) { if (x > 0) return 1; }",
        "do { return 1; } while (x > 0);", "switch (x) { case 0: x = 1; default: return 1; }",
        "switch (e) { case E.A: case E.B: return 1; }", "if (1 == 1) return 1;",
        "for (;;) { switch (x) { default: break; } }"})
    EXPECT_FALSE(warns(body)) << body;
}

TEST(Conformances, ThatAreWrongAreNamed) {
  const auto error = [](std::vector<std::string> conformances) {
    return Compile("interface I {} namespace n { struct A : I {} } struct B : I {} struct C {}",
                   "k.slang", {.conformances = std::move(conformances)})
        .rendered;
  };
  EXPECT_EQ(error({"n::A:I=1", "B:I"}), "");
  EXPECT_THAT(error({"B"}), HasSubstr("expected '-conformance TYPE:INTERFACE'"));
  EXPECT_THAT(error({"B:I=x"}), HasSubstr("expected '-conformance TYPE:INTERFACE'"));
  EXPECT_THAT(error({"D:I"}), HasSubstr("'D' is not declared"));
  EXPECT_THAT(error({"C:I"}), HasSubstr("'C' is not a type that conforms to 'I'"));
  EXPECT_THAT(error({"n.A:I=1", "B:I=1"}), HasSubstr("another type has the id 1"));
}

TEST_F(Files, ExternsTakeWhatAnotherModuleExports) {
  Write("lib.slang",
        "interface I { static int f(); } extern struct S : I; extern static const int n = 1; int "
        "g() { return S.f() * n; }");
  const std::string code = Code(
      "import lib; struct A : I { static int f() { return 1234; } }\nexport struct S : I = A; "
      "export static const int n = 5678;\n" +
          Kernel("o[0] = g();"),
      Write("k.slang", ""));
  EXPECT_THAT(code, HasSubstr("1234"));
  EXPECT_THAT(code, HasSubstr("5678"));
}

TEST(EntryPoints, GenericOnesAreSpecialized) {
  const std::string text =
      "RWBuffer<int> o; [numthreads(N, 2)] void main<T, let N : int>() { o[0] = sizeof(T); }";
  const Compiled compiled =
      Compile(text, "k.slang", {.specializations = {"vector<half, 3>", "4 * 8"}});
  ASSERT_TRUE(compiled.module) << compiled.rendered;
  EXPECT_THAT(compiled.module->entry_points[0].group_size, ElementsAre(32, 2, 1));
  EXPECT_THAT(Compile(text).rendered, HasSubstr("nothing gives its generic parameter 'T'"));
  EXPECT_THAT(Compile(text, "k.slang", {.entry_points = {"other"}}).rendered,
              HasSubstr("no entry point 'other'; the file has main"));
}

TEST(Bindings, FollowTheSourceThenFillTheGaps) {
  const Compiled compiled = Compile(R"(
      struct Material { float4 tint; StructuredBuffer<int> table; };
      RWBuffer<int> first;
      [[vk::binding(2)]] RWBuffer<int> pinned;
      ConstantBuffer<Material> pair;
      float loose;
      ParameterBlock<Material> block;
      RWBuffer<int> shifted : register(u1, space1);
      [numthreads(1, 1, 1)] void main(uniform RWBuffer<int> last) {})",
                                    "k.slang", {.parameters = {.shifts = {{'u', 10, -1}}}});
  ASSERT_TRUE(compiled.module) << compiled.rendered;
  std::vector<std::string> bindings;
  for (const ir::Global& global : compiled.module->globals)
    bindings.push_back(absl::StrCat(global.name, " ", global.set, ".", global.binding));
  EXPECT_THAT(bindings,
              ElementsAre(" 0.0", "first 0.10", "pinned 0.2", "pair 0.3", "pair.table 0.4",
                          "block 2.0", "block.table 2.1", "shifted 1.11", "last 0.11"));
}

TEST(Limits, LongFlatInputCompilesAndDeepInputIsRefused) {
  EXPECT_TRUE(Compile(Kernel("int x = o[0]; o[0] = x" + Repeat(" + x", 100'000) + ";")).module);
  EXPECT_TRUE(Compile(Kernel("o[0] = " + Repeat("(", 200) + "1" + Repeat(")", 200) + ";")).module);
  for (const std::string_view opener : {"(", "{", "- ", "if (true) ", "o["}) {
    EXPECT_THAT(Compile(Kernel(Repeat(opener, 100'000))).errors,
                ElementsAre(::testing::Pair(2, HasSubstr("nests deeper"))))
        << opener;
  }
  std::string macros = "#define M0 x\n";
  for (int i = 1; i < 40; ++i)
    absl::StrAppend(&macros, "#define M", i, " M", i - 1, " M", i - 1, "\n");
  EXPECT_THAT(Compile(macros + "M39").rendered, HasSubstr("macros expand to more than"));
}

TEST(Generics, AreInstantiatedOnceForEachListOfArguments) {
  const Compiled compiled = Compile("T id<T>(T x) { return x; }\n" +
                                    Kernel("o[0] = id(1) + id(2) + int(id(3.0)) + id<int>(4);"));
  ASSERT_TRUE(compiled.module) << compiled.rendered;
  EXPECT_EQ(std::ranges::count(compiled.module->functions, "id", &ir::Function::name), 2);
}

}  // namespace
}  // namespace argot::frontend
