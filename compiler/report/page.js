// Shows the JSON report that the page holds. Whatever comes from it enters the page as text.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);
const targets = report.targets;
const sources = new Map(report.sources.map((source) => [source.file, source.lines]));
const LINE_HEIGHT = 18;
const FIRST_FINDINGS = 3;

// `kind` is a tag, then any classes after dots. Strings among the children become text.
function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

function menu(label, names, chosen, onChoice) {
  const select = make("select", names.map((name) => make("option", name)));
  select.ariaLabel = label;
  select.selectedIndex = chosen;
  select.onchange = () => onChoice(select.selectedIndex);
  return select;
}

const isAt = (a, b) => Boolean(a && b) && a.line === b.line && a.file === b.file;
const keyOf = (place) => `${place.line}:${place.file}`;
const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const isSlow = (note) => note.slow || note.kind === "missed";

function nameOf(target) {
  const isAlone = targets.filter((other) => other.target === target.target).length === 1;
  return isAlone ? target.target : `${target.target} ${target.architecture}`;
}

// One note for each that differs, with the targets that it holds for.
function merge(notesOfTargets) {
  const merged = new Map();
  notesOfTargets.forEach((notes, index) => {
    for (const note of notes) {
      const key = JSON.stringify([note.file, note.line, note.column, note.message]);
      if (!merged.has(key)) merged.set(key, { ...note, targets: new Set() });
      merged.get(key).targets.add(targets[index]);
    }
  });
  return [...merged.values()];
}

function tagsOf(note) {
  if (note.targets.size === targets.length) return [];
  return [...note.targets].map((target) => make("span.tag", nameOf(target)));
}

// A listing may have a million lines, so only those in sight are in the document.
class Pane {
  constructor(onPick) {
    this.onPick = onPick;
    this.bar = make("div.bar");
    this.sheet = make("div.lines");
    this.scroller = make("div.scroll", this.sheet);
    this.scroller.tabIndex = 0;
    this.scroller.onscroll = () => this.draw();
    this.element = make("div.pane", this.bar, this.scroller);
    this.lines = [];
    new ResizeObserver(() => this.draw()).observe(this.scroller);
  }

  // Each line has `text`, and may have `place`, `margin` and `flagged`.
  show(lines) {
    this.lines = lines;
    const columns = (line) => line.text.replaceAll("\t", "    ").length;
    this.sheet.style.height = `${lines.length * LINE_HEIGHT}px`;
    this.sheet.style.width = `${lines.reduce((most, line) => Math.max(most, columns(line)), 0) + 9}ch`;
    this.scroller.scrollTop = 0;
  }

  choose(place) {
    this.place = place;
    this.matches = this.lines.flatMap((line, index) => (isAt(line.place, place) ? [index] : []));
    this.draw();
  }

  scrollTo(index) {
    this.scroller.scrollTop = index * LINE_HEIGHT - this.scroller.clientHeight / 4;
    this.current = index;
    this.draw();
  }

  // To the part that has the most of the chosen lines.
  reveal() {
    const height = (0.7 * this.scroller.clientHeight) / LINE_HEIGHT;
    let best = 0;
    for (let first = 0, end = 0, most = 0; first < this.matches.length; ++first) {
      while (end < this.matches.length && this.matches[end] <= this.matches[first] + height) ++end;
      if (end - first > most) [best, most] = [first, end - first];
    }
    if (this.matches.length) this.scrollTo(this.matches[best]);
  }

  next() {
    const starts = this.matches.filter((index, i) => this.matches[i - 1] !== index - 1);
    if (starts.length) this.scrollTo(starts.find((index) => index > this.current) ?? starts[0]);
  }

  draw() {
    const first = Math.max(0, Math.floor(this.scroller.scrollTop / LINE_HEIGHT) - 40);
    const count = Math.ceil(this.scroller.clientHeight / LINE_HEIGHT) + 80;
    const rows = this.lines.slice(first, first + count).map((line, index) => {
      const row = make("div.line", make("b", line.margin ?? " "), line.text);
      row.style.top = `${(first + index) * LINE_HEIGHT}px`;
      row.classList.toggle("flagged", Boolean(line.flagged));
      row.classList.toggle("chosen", isAt(line.place, this.place));
      if (line.place) {
        row.classList.add("linked");
        row.onclick = () => getSelection().isCollapsed && this.onPick(line.place, this);
      }
      return row;
    });
    this.sheet.replaceChildren(...rows);
  }
}

function linesOf(listing) {
  const lines = listing.text.replace(/\n$/, "").split("\n").map((text) => ({ text }));
  for (const span of listing.spans) {
    for (const line of lines.slice(span.first - 1, span.last)) {
      Object.assign(line, { place: span, margin: String(span.line) });
    }
  }
  return lines;
}

// The first word of an instruction, after any result or predicate.
const opcodeOf = (text) => text.trim().replace(/^(%\S+ = |@\S+\s+)/, "").match(/^[^\s;]*/)[0];

// For each line of source, the opcodes that it gave in a target's last listing.
function opcodesByLine(target) {
  const byLine = new Map();
  const listing = target.listings.at(-1);
  for (const { text, place } of listing ? linesOf(listing) : []) {
    if (!place) continue;
    const key = keyOf(place);
    if (!byLine.has(key)) byLine.set(key, { file: place.file, line: place.line, total: 0, counts: new Map() });
    const tally = byLine.get(key);
    const opcode = opcodeOf(text);
    tally.total += 1;
    tally.counts.set(opcode, (tally.counts.get(opcode) ?? 0) + 1);
  }
  return byLine;
}

function commonest(tally, count) {
  const all = [...tally.counts].sort((a, b) => b[1] - a[1]).map(([opcode, n]) => `${n} ${opcode}`);
  return all.slice(0, count).join(", ") + (all.length > count ? ", \u2026" : "");
}

const opcodes = targets.map(opcodesByLine);

// The source beside any two listings. Choosing a line in one shows it in the others.
class CodeView {
  constructor(entries, notes, findings) {
    this.notes = notes;
    this.findings = findings;
    this.listings = targets.flatMap((target, index) =>
      [...target.listings, ...entries[index].listings].map((listing) => ({ target, listing })));
    const pane = () => new Pane((place, from) => this.choose(place, from));
    this.source = pane();
    this.code = this.listings.length ? [pane(), pane()] : [];
    this.here = make("div.here");
    const panes = make("div.panes", [this.source, ...this.code].map((each) => each.element));
    if (!this.code.length) panes.style.gridTemplateColumns = "1fr";
    this.element = make("section", make("h2", "Code", this.targetButtons()), panes, this.here);
    const most = (a, b) => (this.listingsOf(b).length > this.listingsOf(a).length ? b : a);
    if (this.code.length) this.showTarget(targets.reduce(most));
  }

  listingsOf(target) {
    return this.listings.filter((each) => each.target === target);
  }

  targetButtons() {
    const buttons = targets.filter((target) => this.listingsOf(target).length).map((target) => {
      const button = make("button.place.tag", nameOf(target));
      button.onclick = () => this.showTarget(target);
      return button;
    });
    return buttons.length && make("small", "Click a line to find it in the others. IR and assembly of", buttons);
  }

  showTarget(target) {
    const own = this.listingsOf(target);
    this.showListing(this.code[0], this.listings.indexOf(own[0]));
    this.showListing(this.code[1], this.listings.indexOf(own.at(-1)));
  }

  showListing(pane, index) {
    const names = this.listings.map((each) => `${nameOf(each.target)}: ${each.listing.name}`);
    pane.counter = make("button");
    pane.counter.onclick = () => pane.next();
    pane.bar.replaceChildren(
      menu("Listing", names, index, (other) => this.showListing(pane, other)), pane.counter);
    pane.show(linesOf(this.listings[index].listing));
    this.mark(pane);
    pane.reveal();
  }

  showFile(file) {
    const files = [...sources.keys()];
    const flagged = new Set(this.findings.filter((f) => f.file === file).map((f) => f.line));
    this.file = file;
    this.source.bar.replaceChildren(menu("File", files, files.indexOf(file), (index) => {
      this.showFile(files[index]);
      this.mark(this.source);
    }));
    this.source.show((sources.get(file) ?? []).map((text, index) => (
      { text, place: { file, line: index + 1 }, margin: String(index + 1), flagged: flagged.has(index + 1) })));
  }

  mark(pane) {
    pane.choose(this.place);
    const count = pane.matches.length;
    if (pane.counter) pane.counter.textContent = count ? `${count} from this line \u2193` : "";
  }

  choose(place, from) {
    this.place = place;
    if (place.file !== this.file) this.showFile(place.file);
    for (const pane of [this.source, ...this.code]) {
      this.mark(pane);
      if (pane !== from) pane.reveal();
    }
    const notes = this.notes.filter((note) => isAt(note, place));
    const said = notes.map((note) => make("div", make("code.faint", `${note.line}:${note.column} `),
      make(isSlow(note) ? "span.slow" : "span", capitalized(note.message)), tagsOf(note)));
    const made = targets.map((target, index) => {
      const tally = opcodes[index].get(keyOf(place));
      return tally && make("div", make("span.faint", `${nameOf(target)} `), make("code", commonest(tally, 6)));
    });
    this.here.replaceChildren(
      make("div", said.length ? said : make("span.faint", `No remarks on line ${place.line}.`)), make("div", made));
  }

  link(place) {
    if (!place.file) return null;
    const file = place.file === report.sources[0].file ? "" : `${place.file}:`;
    const button = make("button.place", `${file}${place.line}${place.column ? `:${place.column}` : ""}`);
    button.onclick = () => {
      this.choose(place);
      this.element.scrollIntoView();
    };
    return button;
  }
}

const quoted = (place) => make("code", sources.get(place.file)[place.line - 1]);

function findingsView(findings, code) {
  const cards = findings.map((finding) => make("div.finding",
    finding.file && make("div.quote", code.link(finding), quoted(finding)),
    make("p", `${capitalized(finding.message)}.`, tagsOf(finding)),
    finding.advice && make("p.faint", finding.advice)));
  const rest = cards.slice(FIRST_FINDINGS);
  return make("section",
    make("h2", "What may make it slow", make("small", "Modelled from the code, not measured.")),
    cards.length ? cards.slice(0, FIRST_FINDINGS) : make("span.faint", "Nothing stands out."),
    rest.length && make("details.more", make("summary", `${rest.length} more`), rest));
}

// The lines of source that the IR has in an entry point's function, or in any that it calls.
function linesReached(index) {
  const ir = targets[0].listings[0];
  const symbol = /@(?:"(?:\\.|[^"\\])*"|[^\s("]+)(?:#\d+)?/;
  const functions = new Map();
  const roots = [];
  let body = [];
  for (const line of ir ? linesOf(ir) : []) {
    if (line.text.startsWith("entry ")) roots.push(line.text.match(symbol)[0]);
    if (line.text.startsWith("func ")) functions.set(line.text.match(symbol)[0], (body = []));
    body.push(line);
  }
  const reached = new Set();
  const names = new Set([roots[index]]);
  for (const name of names) {
    for (const { text, place } of functions.get(name) ?? []) {
      if (place) reached.add(keyOf(place));
      if (opcodeOf(text) === "call") names.add(text.match(symbol)[0]);
    }
  }
  return reached;
}

function linesView(reached, code) {
  const totals = opcodes.map((byLine) => [...reached].reduce((sum, key) => sum + (byLine.get(key)?.total ?? 0), 0));
  const shares = new Map();
  opcodes.forEach((byLine, index) => byLine.forEach((tally, key) => {
    if (!reached.has(key)) return;
    shares.set(key, { place: tally, share: (shares.get(key)?.share ?? 0) + tally.total / totals[index] });
  }));
  if (!shares.size) return null;
  const rows = [...shares].sort((a, b) => b[1].share - a[1].share).slice(0, 8).map(([key, { place }]) =>
    make("tr", make("td", make("div.quote", code.link(place), quoted(place))), opcodes.map((byLine, index) => {
      const tally = byLine.get(key);
      const cell = make("td.share", tally && String(tally.total));
      if (!tally) return cell;
      cell.style.setProperty("--share", `${(100 * tally.total) / totals[index]}%`);
      cell.title = commonest(tally, 12);
      return cell;
    })));
  const heading = (t) => make("th", nameOf(t), make("small", t.listings.at(-1).name));
  return make("section",
    make("h2", "Lines with the most instructions", make("small", "In the module's code, not as executed.")),
    make("table.metrics.costly", make("tr", make("th"), targets.map(heading)), rows));
}

function metricsView(entries) {
  const columns = targets.map((target, index) => new Map([
    ...Object.entries(entries[index].metrics),
    ...Object.entries(target.metrics).map(([name, value]) => [`${name} (module)`, value]),
    [`output bytes`, target.code_bytes],
    [`output format`, target.format],
  ]));
  const names = [...new Set(columns.flatMap((column) => [...column.keys()]))];
  // What most targets can be compared by goes first.
  const rank = (name) => (name.startsWith("output") ? 0 : columns.filter((c) => c.has(name)).length);
  names.sort((a, b) => rank(b) - rank(a));
  const cell = (name, value) => {
    if (value === undefined || value === null) return make("td.faint", "\u2013");
    if (typeof value !== "number") return make("td", value);
    return make("td", name === "occupancy" ? `${Math.round(100 * value)}%` : value.toLocaleString("en"));
  };
  return make("section", make("h2", "Metrics", make("small", "A dash: unknown, or of another machine.")),
    make("div.wide", make("table.metrics",
      make("tr", make("th"), targets.map((t) => make("th", t.target, make("small", t.architecture)))),
      names.map((name) => make("tr", make("td", name.replaceAll("_", " ")),
        columns.map((column) => cell(name, column.get(name))))))),
    merge(targets.map((target) => target.remarks.filter((remark) => !remark.file))).map((note) =>
      make("p.faint.aside", `${capitalized(note.message)}.`, tagsOf(note))));
}

function notesView(title, remark, notes, code) {
  if (!notes.length) return null;
  const order = (a, b) => (a.file ?? "").localeCompare(b.file ?? "") || a.line - b.line || a.column - b.column;
  const rows = notes.toSorted(order).map((note) => {
    const word = note.topic ?? note.pattern ?? note.divergence?.replace("_", " ") ?? `depth ${note.loop_depth}`;
    const colour = isSlow(note) ? ".slow" : note.kind === "done" ? ".done" : ".faint";
    return make("tr", make("td", code.link(note)), make(`td.topic${colour}`, word),
      make("td", capitalized(note.message), tagsOf(note)));
  });
  return make("section", make("h2", title, make("small", remark)), make("table.notes", rows));
}

function phaseView(phase, total, levels) {
  const row = make(phase.children.length ? "summary.phase" : "div.phase",
    make("span", phase.name), make("span", (phase.ns / 1e6).toFixed(2)));
  row.style.setProperty("--share", `${(100 * phase.ns) / Math.max(1, total)}%`);
  if (!phase.children.length) return row;
  const details = make("details", row, phase.children.map((child) => phaseView(child, total, levels - 1)));
  details.open = levels > 0 || phase.name === "backend";
  return details;
}

function timesView() {
  const own = targets.flatMap((target) => target.phases ?? []);
  const children = report.phases.children.filter((phase) => !own.some((o) => o.name === phase.name));
  const shared = { name: "all targets", children, ns: children.reduce((sum, phase) => sum + phase.ns, 0) };
  const total = (report.elapsed_ns / 1e6).toFixed(1);
  return make("section",
    make("h2", "Compile time", make("small", `In ms; ${total} on the wall. Without a report there is no phase "report".`)),
    make("div.times", [shared, ...own].map((phase) => phaseView(phase, phase.ns, 1))));
}

function showEntryPoint(index) {
  const entries = targets.map((target) => target.entry_points[index]);
  const analyzed = (key) => merge(entries.map((entry) => entry.analysis?.[key] ?? []));
  const [accesses, branches, loops] = ["accesses", "branches", "loops"].map(analyzed);
  const remarks = merge(entries.map((entry, i) => [...entry.remarks, ...targets[i].remarks.filter((r) => r.file)]));
  const findings = merge(entries.map((entry) => entry.findings));
  const code = new CodeView(entries, [...loops, ...accesses, ...branches, ...remarks], findings);
  const lanes = entries.map((entry, i) => `${nameOf(targets[i])} ${entry.analysis?.lanes}`).join(", ");
  const names = targets[0].entry_points.map((entry) => entry.name);
  const { name, file, group_size: size, analysis } = entries[0];

  document.title = `${name}: Argot report`;
  document.querySelector("header").replaceChildren(
    make("h1", names.length === 1 ? name : menu("Entry point", names, index, showEntryPoint)),
    make("span.faint", file && `${file}, `, `in groups of ${size.join(" \u00d7 ")}`));
  document.querySelector("main").replaceChildren(make("div",
    make("div.summary", make("div", analysis && findingsView(findings, code), linesView(linesReached(index), code)), metricsView(entries)),
    sources.size && code.element,
    notesView("Memory", `Lanes in a wave: ${lanes}.`, accesses, code),
    notesView("Branches", "", branches, code),
    notesView("Innermost loops", "For one invocation.", loops, code),
    notesView("Optimizations", "Green was done; orange was not.", remarks, code),
    timesView()));
  const start = [...findings, entries[0]].find((place) => place.file);
  if (start) code.choose(start);
}

if (targets.length) {
  showEntryPoint(0);
} else {
  document.querySelector("header").append(make("h1", "No target was compiled"));
  document.querySelector("main").append(timesView());
}
