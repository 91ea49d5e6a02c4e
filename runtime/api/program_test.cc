#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "runtime/api/testing.h"
#include "support/files.h"

namespace argot {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// A change to any of these would break programs that were built with an earlier header.
static_assert(offsetof(ArgotError, diagnostics) == 24 && sizeof(ArgotSource) == 32);
static_assert(offsetof(ArgotTargetChoice, setting_count) == 64);
static_assert(offsetof(ArgotCompileOptions, source) == 24);
static_assert(offsetof(ArgotCompileOptions, linked_file_count) == 176);
static_assert(offsetof(ArgotProgramInfo, target_count) == 8);
static_assert(offsetof(ArgotContextOptions, print_data) == 56);
static_assert(offsetof(ArgotContextInfo, buffer_alignment) == 32);
static_assert(offsetof(ArgotFunctionInfo, name) == 16);
static_assert(offsetof(ArgotDispatch, value_count) == 24 && sizeof(ArgotValue) == 48);

class ProgramTest : public testing::Test {
 protected:
  std::string Write(const std::string& name, std::string_view text) {
    std::filesystem::create_directories(folder_);
    EXPECT_TRUE(WriteFile(folder_ / name, text).ok());
    return folder_ / name;
  }
  // What the only entry point leaves in `o`.
  float Evaluate(const CompileOptions& options) {
    const Buffer o = context_.Zeros(sizeof(float)).value();
    Load(context_, options).Launch({}, {Bind("o", o)}).value();
    return Download(o)[0];
  }
  CompileOptions Storing(const std::string& before, const std::string& value,
                         const std::string& generics = "") {
    return OptionsFor(context_, before + "\nRWStructuredBuffer<float> o;\n[numthreads(1, 1, 1)] " +
                                    "void main" + generics + "() { o[0] = " + value + "; }");
  }

  const std::filesystem::path folder_ =
      testing::TempDir() + testing::UnitTest::GetInstance()->current_test_info()->name();
  const Context context_ = Context::Open({.target = "interpreter"}).value();
};

TEST_F(ProgramTest, CompilesAFileWithItsIncludesAndMacros) {
  Write("two.h", "#define TWO 2");
  CompileOptions options = Storing("#include <two.h>", "TWO * FIVE");
  options.source = {Write("k.slang", *options.source.contents)};
  options.defines = {{"FIVE", "5"}};
  options.include_paths = {folder_};
  EXPECT_EQ(Evaluate(options), 10);
}

TEST_F(ProgramTest, ModulesGivenAsTextImportEachOtherAndHideThoseOnDisk) {
  Write("lib.slang", "float f() { return -1; }");
  CompileOptions options = Storing("import lib;\n#include \"three.h\"", "f() * THREE");
  options.include_paths = {folder_};
  options.files = {{"lib.slang", "import deep.base; float f() { return g() + 1; }"},
                   {"deep/base.slang", "import peer; float g() { return h(); }"},
                   {"deep/peer.slang", "float h() { return 6; }"},
                   {"./three.h", "#define THREE 3"}};
  EXPECT_EQ(Evaluate(options), 21);
  options.files.push_back({"lib.slang", ""});
  EXPECT_THAT(Program::Compile(options), IsRefused("two files are named 'lib.slang'"));
}

TEST_F(ProgramTest, LinkedFilesDefineConstantsAndTypes) {
  CompileOptions options = Storing(
      "interface I { static float f(); } struct Ten : I { static float f() { return 10; } }"
      "extern struct S : I; extern static const int n = 1;",
      "S.f() * n");
  options.linked_files = {{"type.slang", "import k; export struct S : I = Ten;"}};
  EXPECT_EQ(Evaluate(options), 10);
  options.linked_files.push_back({"constants.slang", "export static const int n = 7;"});
  EXPECT_EQ(Evaluate(options), 70);
}

TEST_F(ProgramTest, TakesGenericArguments) {
  CompileOptions options = Storing("", "sizeof(T) * N", "<T, let N : int>");
  options.entry_points = {"main"};
  options.generic_arguments = {"double", "3"};
  EXPECT_EQ(Evaluate(options), 24);
}

TEST_F(ProgramTest, AnErrorCarriesItsDiagnosticsAndPrintsNothing) {
  testing::internal::CaptureStderr();
  const Result<Program> result = Program::Compile(Storing("#warning careful", "nothing"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  ASSERT_THAT(result, IsRefused("k.slang:3:44: error: "));
  EXPECT_THAT(result.error().what(), AllOf(HasSubstr("careful"), HasSubstr("^~~~~~~")));
  EXPECT_THAT(result.error().diagnostics(), HasSubstr(R"("file":"k.slang","line":3,"column":44)"));
  EXPECT_THROW(result.Result<>::value(), Error);
}

TEST_F(ProgramTest, GivesEachTargetsCodeAndReflectionAndOneReport) {
  CompileOptions options = OptionsFor(context_, kSaxpy);
  options.targets = {{.name = "cpu", .format = "assembly"},
                     {.name = "spirv", .flags = ARGOT_TARGET_OTHER_RUNTIME}};
  const Program plain = Program::Compile(options).value();
  EXPECT_EQ(plain.info().target_count, 2u);
  EXPECT_THAT(plain.Get(ARGOT_PART_CODE, 0).value(), HasSubstr(".text"));
  EXPECT_THAT(plain.Get(ARGOT_PART_CODE, 1).value(), StartsWith("\x03\x02\x23\x07"));
  EXPECT_THAT(plain.Get(ARGOT_PART_REFLECTION, 0).value(), HasSubstr(R"("layout": "c")"));
  EXPECT_THAT(plain.Get(ARGOT_PART_REFLECTION, 1).value(), HasSubstr(R"("layout": "vulkan")"));
  EXPECT_THAT(plain.Get(ARGOT_PART_CODE, 2), IsRefused("there is no target 2"));
  EXPECT_THAT(plain.Get(ARGOT_PART_REPORT), IsRefused("ARGOT_BUILD_REPORT"));

  options.build_flags |= ARGOT_BUILD_REPORT;
  const Program reported = Program::Compile(options).value();
  for (const uint32_t part : {ARGOT_PART_REPORT, ARGOT_PART_REPORT_JSON, ARGOT_PART_REPORT_HTML}) {
    EXPECT_THAT(reported.Get(part).value(),
                AllOf(HasSubstr("saxpy"), HasSubstr("cpu"), HasSubstr("spirv")));
  }
  EXPECT_THAT(reported.Get(ARGOT_PART_REPORT_JSON).value(), StartsWith("{"));
  EXPECT_THAT(reported.Get(ARGOT_PART_REPORT_HTML).value(), StartsWith("<!"));
}

TEST_F(ProgramTest, ASourceThatIsOnlyCheckedGivesItsDeclarations) {
  CompileOptions options = OptionsFor(context_, R"(
    struct Link<T> { Link<Link<T>>* next; T value; }
    namespace maths { T head<T : IFloat>(Link<T> list, out int n) { n = 1; return list.value; } })");
  options.build_flags |= ARGOT_BUILD_CHECK_ONLY;
  EXPECT_THAT(Program::Compile(options), IsRefused("takes no target"));
  options.targets.clear();
  const Program checked = Program::Compile(options).value();
  EXPECT_THAT(checked.Get(ARGOT_PART_DECLARATIONS).value(),
              AllOf(HasSubstr(R"("name":"maths.head")"), HasSubstr(R"("direction":"out")"),
                    HasSubstr(R"("scalars":["f16","f32","f64"])")));
  EXPECT_THAT(checked.Get(ARGOT_PART_SAVED), IsRefused("no code to save"));
  EXPECT_THAT(Program::Compile(OptionsFor(context_, kSaxpy)).value().Get(ARGOT_PART_DECLARATIONS),
              IsRefused("ARGOT_BUILD_CHECK_ONLY"));
}

TEST_F(ProgramTest, TheSecondCompileComesFromTheCacheWithItsWarnings) {
  setenv("ARGOT_CACHE_DIR", folder_.c_str(), 1);
  setenv("ARGOT_CACHE_SIZE", "16", 1);
  CompileOptions options = Storing("#warning careful", "4");
  EXPECT_FALSE(Program::Compile(options).value().info().is_from_cache);
  EXPECT_FALSE(std::filesystem::exists(folder_));
  options.build_flags = 0;
  EXPECT_FALSE(Program::Compile(options).value().info().is_from_cache);
  const Program hit = Program::Compile(options).value();
  EXPECT_TRUE(hit.info().is_from_cache);
  EXPECT_THAT(hit.Get(ARGOT_PART_WARNINGS).value(), HasSubstr("k.slang:1:2: warning"));
  EXPECT_THAT(hit.Get(ARGOT_PART_WARNINGS_JSON).value(), HasSubstr(R"("severity":"warning")"));
  EXPECT_EQ(Evaluate(options), 4);
}

TEST_F(ProgramTest, ASavedProgramRunsOnEachOfItsTargetsWithNoSource) {
  const Context cpu = Context::Open().value();
  const Context vulkan = Context::Open({.target = "spirv"}).value();
  const std::string source = Write("k.slang", kSaxpy);
  const std::string path = folder_ / "k.argot";
  Program::Compile({.source = {source},
                    .targets = {{"cpu", "neon"}, vulkan.target(), cpu.target()},
                    .build_flags = ARGOT_BUILD_UNCACHED})
      .value()
      .Save(path)
      .value();
  std::filesystem::remove(source);

  const Program program = Program::Load({path}).value();
  for (const Context* context : {&cpu, &vulkan}) {
    const Buffer x = Upload(*context, {1, 2}), y = Upload(*context, {5, 5});
    const Function saxpy = context->Load(program).value();
    saxpy.Launch({}, {Bind("a", 2.0F), Bind("x", x), Bind("y", y)}).value();
    EXPECT_THAT(Download(y), ElementsAre(7, 9));
  }
  EXPECT_THAT(context_.Load(program), IsRefused("no code for 'interpreter', only for: cpu, spirv"));
  EXPECT_THAT(cpu.Load(program, "other"), IsRefused("no entry point 'other'; there are: saxpy"));

  const std::string bytes(program.Get(ARGOT_PART_SAVED).value());
  EXPECT_EQ(bytes, ReadFile(path).value());
  EXPECT_THAT(Program::Load({"blob", bytes.substr(0, 100)}), IsRefused("'blob' is truncated"));
  EXPECT_THAT(Program::Load({"blob", ""}), IsRefused("'blob' is empty"));
  EXPECT_THAT(Program::Load({"blob", kSaxpy}), IsRefused("'blob' is not a saved Argot program"));
  EXPECT_THAT(Program::Load({source}), IsRefused("cannot read"));
  EXPECT_THAT(program.Save(path + "/below"), IsRefused("cannot write"));
}

// The file was saved from testdata/version1.slang, and is never made again.
TEST_F(ProgramTest, AProgramSavedByTheFirstVersionRuns) {
  const Program program = Program::Load({"runtime/api/testdata/version1.argot"}).value();
  const Buffer o = context_.Zeros(8).value(), far = Upload(context_, {1000});
  const float matrix[] = {0, 0, 20, 0};
  context_.Load(program, "sum")
      .value()
      .Launch({}, {Bind("o", o), Bind("scene.lights[1].power", 1.0F), Bind("scene.view", matrix),
                   Bind("far", far)})
      .value();
  EXPECT_THAT(Download(o), ElementsAre(1321, 1321));
}

TEST_F(ProgramTest, ALoadedPluginIsATargetAndItsBugIsInternal) {
  CompileOptions options = OptionsFor(context_, kSaxpy);
  options.targets = {{"echo", "broken"}};
  EXPECT_THAT(Program::Compile(options), Fails(ARGOT_STATUS_UNAVAILABLE, "no plugin for target"));
  LoadPlugin("backends/api/testing/argot-echo.so").value();
  EXPECT_THAT(Program::Compile(options), Fails(ARGOT_STATUS_INTERNAL, "a bug"));
  EXPECT_THAT(Context::Open({.target = "echo"}), Fails(ARGOT_STATUS_UNAVAILABLE, "only compiles"));
  EXPECT_THAT(LoadPlugin("runtime/api/testdata/version1.slang"), IsRefused("version1.slang"));
}

TEST_F(ProgramTest, WrongOptionsAreNamed) {
  const auto with = [&](auto change) {
    CompileOptions options = OptionsFor(context_, kSaxpy);
    change(options);
    return Program::Compile(options);
  };
  using Options = CompileOptions;
  EXPECT_THAT(with([](Options& o) { o.targets.clear(); }), IsRefused("no target"));
  EXPECT_THAT(with([](Options& o) { o.source.name = ""; }), IsRefused("'source' has no name"));
  EXPECT_THAT(with([](Options& o) { o.source.contents = ""; }), IsRefused("has no entry point"));
  EXPECT_THAT(with([](Options& o) { o.source = {std::string("a\0b", 3)}; }),
              IsRefused("zero byte"));
  EXPECT_THAT(with([](Options& o) { o.optimization = 3; }), IsRefused("not an ARGOT_OPTIMIZE_"));
  EXPECT_THAT(with([](Options& o) { o.wave_size = 12; }), IsRefused("'wave_size' is 12"));
  EXPECT_THAT(with([](Options& o) { o.targets = {{"cpu", "", "", {{"lane", "8"}}}}; }),
              IsRefused("lanes"));
  EXPECT_THAT(with([](Options& o) { o.build_flags |= 64; }),
              Fails(ARGOT_STATUS_UNSUPPORTED, "no flag 64 in 'build_flags'"));
  EXPECT_THAT(with([](Options& o) { o.fp_mode = 9; }),
              Fails(ARGOT_STATUS_UNSUPPORTED, "no value 9 of 'fp_mode'"));
}

TEST(CInterface, TakesOlderAndNewerStructsAndRefusesNull) {
  struct {
    ArgotContextOptions known;
    uint64_t added;
  } newer = {{.target = argot_string("interpreter")}, 0};
  const auto open = [&](uint32_t size) {
    newer.known.struct_size = size;
    return detail::Make<Context>(argot_context_open, &newer.known);
  };
  EXPECT_TRUE(open(sizeof(newer)).ok());
  newer.added = 1;
  EXPECT_THAT(open(sizeof(newer)), Fails(ARGOT_STATUS_UNSUPPORTED, "newer than Argot"));
  newer.known.setting_count = 3;
  EXPECT_THAT(open(sizeof(newer.known)), IsRefused("'settings' is null"));
  EXPECT_TRUE(open(offsetof(ArgotContextOptions, threads)).ok());
  EXPECT_THAT(open(0), IsRefused("struct_size of 'options' is not set"));

  EXPECT_THAT(Result<>(argot_context_open(&newer.known, nullptr)), IsRefused("'context' is null"));
  EXPECT_THAT(Function().Launch({}, {}), IsRefused("'function' is null"));
  EXPECT_THAT(Context().Zeros(4), IsRefused("'context' is null"));
  EXPECT_THAT(Program().Get(ARGOT_PART_CODE), IsRefused("'program' is null"));
  EXPECT_THAT(Sequence().Replay(), IsRefused("'sequence' is null"));
  argot_error_release(nullptr);
  argot_function_release(nullptr);
}

}  // namespace
}  // namespace argot
