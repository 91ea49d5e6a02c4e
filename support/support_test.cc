#include <atomic>
#include <chrono>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "support/check.h"
#include "support/diagnostics.h"
#include "support/half.h"
#include "support/phase_timer.h"
#include "support/source.h"
#include "support/trace_span.h"
#include "support/work_counter.h"

namespace argot {
namespace {

SourceLoc Find(const SourceFile& file, std::string_view text) {
  return file.LocAt(file.text.find(text));
}

std::string Where(const SourceManager& sources, SourceLoc loc) {
  const Position at = sources.Resolve(loc);
  return at.file == nullptr ? "nowhere" : absl::StrCat(at.path, ":", at.line, ":", at.column);
}

TEST(Source, CountsLinesWithAnyEnding) {
  SourceManager sources;
  const SourceFile& file = sources.AddFile("f", "\xEF\xBB\xBFone\r\n two\rthree\nfour");
  EXPECT_EQ(Where(sources, Find(file, "one")), "f:1:1");
  EXPECT_EQ(Where(sources, Find(file, "two")), "f:2:2");
  EXPECT_EQ(Where(sources, Find(file, "three")), "f:3:1");
  EXPECT_EQ(Where(sources, file.LocAt(file.text.size())), "f:4:5");
  EXPECT_EQ(sources.Resolve(Find(file, "two")).line_text, " two");
}

TEST(Source, TellsFilesApart) {
  SourceManager sources;
  const SourceFile& empty = sources.AddFile("empty", "");
  const SourceFile& other = sources.AddFile("other", "x");
  EXPECT_EQ(Where(sources, empty.start), "empty:1:1");
  EXPECT_EQ(Where(sources, other.start), "other:1:1");
  EXPECT_EQ(Where(sources, {}), "nowhere");
  EXPECT_EQ(Where(sources, {1000}), "nowhere");
  EXPECT_EQ(Where(sources, {0xFFFFFFFF}), "nowhere");
}

TEST(Source, FollowsLineDirectives) {
  SourceManager sources;
  const SourceFile& file = sources.AddFile("f", "a\n#1\nb\nc\n#2\nd\n#3\ne\n");
  sources.AddLineDirective(Find(file, "#1"), 100, "g");
  sources.AddLineDirective(Find(file, "#2"), 1, "");
  sources.AddLineDirective(Find(file, "#3"), std::nullopt, "");
  EXPECT_EQ(Where(sources, Find(file, "#1")), "f:2:1");
  EXPECT_EQ(Where(sources, Find(file, "b")), "g:100:1");
  EXPECT_EQ(Where(sources, Find(file, "c")), "g:101:1");
  EXPECT_EQ(Where(sources, Find(file, "d")), "g:1:1");
  EXPECT_EQ(Where(sources, Find(file, "e")), "f:8:1");
}

TEST(Diagnostics, ShowTheLineACaretAndNotes) {
  SourceManager sources;
  const SourceFile& file = sources.AddFile("f", "int a;\n\tx = blur(y);");
  Diagnostics diagnostics;
  diagnostics.Warning({}, "no place");
  EXPECT_FALSE(diagnostics.has_errors());
  diagnostics.Error(Find(file, "blur"), "no '$0'", "$1").Note(Find(file, "a"), "see $0", 1);
  EXPECT_EQ(diagnostics.error_count(), 1);
  EXPECT_EQ(Render(diagnostics, sources),
            "warning: no place\n"
            "f:2:6: error: no '$1'\n"
            "    2 | \tx = blur(y);\n"
            "      | \t    ^~~~\n"
            "f:1:5: note: see 1\n");
}

TEST(Diagnostics, TakeNotesAfterLaterReports) {
  Diagnostics diagnostics;
  Diagnostic& first = diagnostics.Error({}, "first");
  for (int i = 0; i < 1000; ++i) diagnostics.Warning({}, "later");
  ASSERT_EQ(&first, &diagnostics.all()[0]);
  first.Note({}, "why");
  EXPECT_EQ(Render(diagnostics.all()[0], {}), "error: first\nnote: why\n");
}

TEST(Diagnostics, ShowTheTrailOfMacrosAndIncludes) {
  SourceManager sources;
  const SourceFile& main = sources.AddFile("main", "#include h");
  const SourceFile& header = sources.AddView("h", "#define M bad\nM", main.start);
  Diagnostics diagnostics;
  const SourceLoc loc = sources.AddExpansion({Find(header, "bad"), header.LocAt(14), "M"});
  diagnostics.Error(loc, "wrong").origin = "ptx";
  EXPECT_EQ(Render(diagnostics, sources),
            "h:2:1: error: [ptx] wrong\n"
            "    2 | M\n"
            "      | ^\n"
            "h:1:11: note: from the macro 'M'\n"
            "main:1:1: note: included from here\n");
}

TEST(Diagnostics, KeepOddLinesTame) {
  SourceManager sources;
  const auto render = [&](std::string text) {
    Diagnostics diagnostics;
    diagnostics.Error(Find(sources.AddFile("f", std::move(text)), "x"), "e");
    return Render(diagnostics, sources);
  };
  EXPECT_EQ(render("\xC3\xA9\033x"), "f:1:4: error: e\n    1 | \xC3\xA9?x\n      |   ^\n");
  EXPECT_LT(render(std::string(5000, '(') + "x" + std::string(5000, ')')).size(), 500);
}

TEST(PhaseTimer, MergesRepeatsAndAddsUp) {
  PhaseTimer timer;
  for (int i = 0; i < 2; ++i) {
    const ScopedPhase outer(timer, "outer");
    const ScopedPhase inner(timer, "inner");
    EXPECT_EQ(timer.depth(), 2);
  }
  timer.End();  // With nothing open, this leaves the root running.
  timer.Begin("unfinished");
  const Phase root = std::move(timer).Finish();
  ASSERT_EQ(root.children.size(), 2);
  EXPECT_EQ(root.children[0].children.size(), 1);
  EXPECT_EQ(root.SelfTime() + root.children[0].time + root.children[1].time, root.time);
  EXPECT_GE(root.SelfTime().count(), 0);
}

TEST(PhaseTimer, ParallelTasksJoinTheTreeTheTraceAndTheCounts) {
  TakeWorkCounts();
  CountWork<"steps">(100);
  PhaseTimer timer;
  timer.SetLevel(PhaseTimer::Level::kTrace);
  timer.Begin("all");
  timer.RunInParallel(4, [](size_t index, PhaseTimer& own) {
    const ScopedPhase phase(own, index % 2 == 0 ? "even" : "odd");
    const TraceSpan span("task", [&] { return std::to_string(index); });
    CountWork<"steps">(index);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));  // So that the tasks overlap.
  });
  std::vector<TraceEvent> trace;
  const Phase root = std::move(timer).Finish(&trace);
  const Phase& all = root.children.at(0);
  ASSERT_EQ(all.children.size(), 2);
  EXPECT_EQ(all.children[0].name, "even");
  EXPECT_GE(all.SelfTime().count(), 0);
  EXPECT_GE(root.SelfTime().count(), 0);

  std::string events;
  for (const TraceEvent& event : trace) events += event.name + event.detail + " ";
  EXPECT_EQ(events, "task0 even task1 odd task2 even task3 odd all total ");
  EXPECT_TRUE(trace[1].start <= trace[0].start && trace[0].end <= trace[1].end);

  const std::vector<WorkCount> counts = TakeWorkCounts();
  ASSERT_EQ(counts.size(), 1);
  EXPECT_EQ(counts[0].name, "steps");
  EXPECT_EQ(counts[0].count, 106);
}

TEST(PhaseTimer, ATasksExceptionWaitsForTheOthers) {
  PhaseTimer timer;
  std::atomic<int> ended = 0;
  const auto task = [&](size_t index, PhaseTimer&) {
    if (index == 0) throw std::bad_alloc();
    ++ended;
  };
  EXPECT_THROW(timer.RunInParallel(3, task), std::bad_alloc);
  EXPECT_EQ(ended, 2);
}

TEST(PhaseTimer, CollectsNothingUnasked) {
  PhaseTimer timer;
  timer.SetLevel(PhaseTimer::Level::kTotalOnly);
  {
    const ScopedPhase phase(timer, "unseen");
    const TraceSpan span("unseen", []() -> std::string { throw std::logic_error("called"); });
  }
  EXPECT_TRUE(std::move(timer).Finish().children.empty());
}

TEST(PhaseTimer, RendersATable) {
  using std::chrono::milliseconds;
  EXPECT_EQ(Render(Phase{"total", milliseconds(4), {{"parse", milliseconds(3), {}}}}),
            "total                                        4.000 ms 100.0%\n"
            "  parse                                      3.000 ms  75.0%\n"
            "  (self)                                     1.000 ms  25.0%\n");
}

TEST(Half, RoundsOnceToNearestEven) {
  EXPECT_EQ(HalfFromDouble(1 + 0x1p-11), 0x3C00);
  EXPECT_EQ(HalfFromDouble(1 + 0x1p-11 + 0x1p-40), 0x3C01);
  EXPECT_EQ(HalfFromDouble(1 + 0x3p-11), 0x3C02);
  EXPECT_EQ(HalfFromDouble(65519), 0x7BFF);
  EXPECT_EQ(HalfFromDouble(65520), 0x7C00);
  EXPECT_EQ(HalfFromDouble(-0x1p-25), 0x8000);
  EXPECT_TRUE(std::isnan(HalfToDouble(HalfFromDouble(std::numeric_limits<double>::quiet_NaN()))));
  for (uint16_t bits = 0; bits <= 0x7C00; ++bits)
    ASSERT_EQ(HalfFromDouble(HalfToDouble(bits)), bits);
}

TEST(Check, ThrowsWithTheConditionAndDetail) {
  try {
    ARGOT_CHECK(std::string("a").empty(), "the detail");
    FAIL();
  } catch (const InternalError& error) {
    const std::string_view message = error.what();
    EXPECT_NE(message.find(".empty()"), std::string_view::npos);
    EXPECT_NE(message.find("the detail"), std::string_view::npos);
  }
}

}  // namespace
}  // namespace argot
