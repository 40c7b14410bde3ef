"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const PAGE_SIZE = 50;
const OPEN_AT_FIRST = 3;
const MOST_BARS = 9;
const MOST_COLUMNS = 20;
const DAY = 24 * 60 * 60 * 1000;
const isHistory = data.dates !== null;
const filters = {};
let matching = [];

const byId = (id) => document.getElementById(id);
const say = (label, ...values) => data.labels[label].replace(/\{(\d)\}/g, (_, index) => values[index]);
const short = (commit) => (commit ?? "").slice(0, 9);
const day = (date) => new Date(date).toISOString().slice(0, 10);
const countOf = (findings, status) => findings.filter((finding) => finding.status === status).length;

// Strings become text nodes, so nothing from a repository is ever read as markup.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

function prose(text) {
  return text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

function link(url, text) {
  return /^https?:\/\//.test(url ?? "") ? element("a", { href: url, rel: "noreferrer" }, text) : text;
}

function codeLink(commit, path, line) {
  const encoded = path.split("/").map(encodeURIComponent).join("/");
  return link(data.webUrl && commit && `${data.webUrl}/blob/${commit}/${encoded}#L${line}`, `${path}:${line}`);
}

function commitLink(commit) {
  return link(data.webUrl && `${data.webUrl}/commit/${commit}`, short(commit));
}

function groupedBy(findings, key) {
  const groups = new Map();
  for (const finding of findings) {
    const name = key(finding);
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(finding);
  }
  return groups;
}

function segments(findings, most, dimension) {
  return ["present", "gone"].map((status) =>
    element("span", { class: status, style: `${dimension}:${(100 * countOf(findings, status)) / most}%` }));
}

function barChart(title, field) {
  const groups = [...groupedBy(data.findings, (finding) => finding[field])].sort((a, b) => b[1].length - a[1].length);
  const bars = groups.slice(0, MOST_BARS).map(([name, findings]) => {
    const hint = `${name}: ${countOf(findings, "present")} ${say("present")}, ${countOf(findings, "gone")} ${say("gone")}`;
    const bar = element("button", { class: "bar", type: "button", title: hint },
      element("span", {}, name.split("/").pop()),
      element("span", { class: "track" }, segments(findings, groups[0][1].length, "width")),
      element("span", {}, findings.length));
    bar.addEventListener("click", () => {
      filters[field].value = filters[field].value === name ? "" : name;
      applyFilters();
    });
    return bar;
  });
  return element("div", { class: "card" }, element("h2", {}, say(title)), bars);
}

function timeChart(first, last) {
  const width = DAY * Math.ceil((last - first + 1) / DAY / MOST_COLUMNS);
  const period = (date) => Math.floor((Date.parse(date) - first) / width);
  const findings = groupedBy(data.findings, (finding) => period(finding.change.date));
  const changes = groupedBy(data.dates, period);
  const tallest = Math.max(1, ...[...findings.values()].map((group) => group.length));
  const columns = Array.from({ length: Math.floor((last - first) / width) + 1 }, (_, index) => {
    const group = findings.get(index) ?? [];
    const counts = [changes.get(index)?.length ?? 0, countOf(group, "present"), countOf(group, "gone")];
    return element("div", { class: "column muted", title: say("period", day(first + index * width), ...counts) },
      group.length || null, segments(group, tallest * 1.12, "height").reverse());
  });
  const legend = ["present", "gone"].flatMap((status) => [element("span", { class: `key ${status}` }), say(status)]);
  return element("div", { class: "card" }, element("h2", {}, say("overTime")),
    element("div", { class: "columns" }, columns),
    element("div", { class: "axis muted" }, element("span", {}, day(first)), element("span", {}, day(last))),
    element("p", { class: "muted" }, legend));
}

function totals() {
  const present = data.findings.filter((finding) => finding.status === "present");
  const days = data.findings.filter((each) => each.status === "gone").map((each) => each.fate.days).sort((a, b) => a - b);
  const median = (days[Math.floor((days.length - 1) / 2)] + days[Math.floor(days.length / 2)]) / 2;
  const figures = [[data.findings.length, "found"], [present.filter((each) => each.priority <= "P1").length, "blocking"]];
  if (isHistory) figures.push([present.length, "present"], [days.length, "gone"]);
  if (days.length) figures.push([median.toFixed(1), "medianDays"]);
  return figures.map(([figure, label]) =>
    element("div", { class: "card" }, element("strong", {}, figure), element("span", { class: "muted" }, say(label))));
}

function excerpt(finding) {
  return element("pre", {}, finding.excerpt.lines.map((text, index) => {
    const line = finding.excerpt.first_line + index;
    return element("span", { "data-line": line, class: finding.line <= line && line <= finding.end_line ? "marked" : "" }, text);
  }));
}

function snippet(label, code) {
  return code && element("details", {}, element("summary", {}, say(label)), element("pre", {}, element("span", {}, code)));
}

function story({ change, fate }) {
  const origin = change.url ? link(change.url, `#${change.number}`) : commitLink(change.commit);
  const lines = [[say("introduced", day(change.date)), " ", origin, " ", change.title]];
  if (fate.status === "gone") lines.push([say(fate.file_deleted ? "deletedIn" : "goneIn"), " ", commitLink(fate.commit), " ", fate.title]);
  if (fate.method === "line") lines.push([say("byLine")]);
  return lines.map((parts) => element("p", { class: "muted" }, parts));
}

function card(finding, index) {
  const commit = finding.change?.commit ?? data.tip;
  const { fate } = finding;
  const place = fate?.status === "present" ? codeLink(data.tip, fate.path, fate.line) : codeLink(commit, finding.path, finding.line);
  return element("details", { class: "finding card", ...(index < OPEN_AT_FIRST && { open: "" }) },
    element("summary", {},
      element("span", { class: `priority ${finding.priority}` }, finding.priority),
      element("strong", {}, prose(finding.title)),
      element("span", { class: "muted" }, fate && say(fate.status === "gone" ? "goneAfter" : "presentFor", Math.round(fate.days))),
      element("span", { class: "place muted" }, place, ` · ${finding.rule}`)),
    finding.excerpt && excerpt(finding),
    finding.witness && element("p", {}, element("strong", {}, say("witness")), " ", element("code", {}, finding.witness)),
    finding.body.split("\n\n").map((paragraph) => element("p", {}, prose(paragraph))),
    element("ul", {}, finding.evidence.map(({ path, line, note }) => element("li", {}, codeLink(commit, path, line), " ", prose(note)))),
    snippet("suggestion", finding.suggestion),
    snippet("regressionTest", finding.regression_test),
    fate && story(finding));
}

// Only a page of cards exists at a time, which keeps ten thousand findings responsive.
function showMore() {
  const list = byId("findings");
  const shown = list.childElementCount;
  list.append(...matching.slice(shown, shown + PAGE_SIZE).map((finding, index) => card(finding, shown + index)));
  byId("count").textContent = matching.length ? say("count", list.childElementCount, matching.length) : say("none");
  byId("more").hidden = list.childElementCount === matching.length;
}

function applyFilters() {
  const { search, ...menus } = filters;
  const words = search.value.toLowerCase().split(/\s+/);
  const chosen = Object.entries(menus).map(([field, menu]) => [field, menu.value]).filter(([, value]) => value);
  matching = data.findings.filter((finding) =>
    chosen.every(([field, value]) => finding[field] === value) && words.every((word) => finding.words.includes(word)));
  byId("findings").replaceChildren();
  showMore();
}

function menu(field, values, label = (value) => value) {
  const options = values.map((value) => element("option", { value }, label(value)));
  return element("select", { id: field, "aria-label": say(field) }, element("option", { value: "" }, say(field)), options);
}

function setUpFilters() {
  filters.search = element("input", { id: "search", type: "search", placeholder: say("search"), "aria-label": say("search") });
  for (const field of ["priority", "rule", "operator"]) {
    filters[field] = menu(field, [...new Set(data.findings.map((finding) => finding[field]))].sort());
  }
  if (isHistory) {
    filters.status = menu("status", ["present", "gone"], say);
    filters.status.value = countOf(data.findings, "present") ? "present" : "";
  }
  byId("filters").append(...Object.values(filters));
  byId("filters").addEventListener("input", applyFilters);
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
  byId("more").textContent = say("more");
  byId("more").addEventListener("click", showMore);
}

function setUpOverview() {
  document.title = byId("name").textContent = `opcritic · ${data.name}`;
  byId("scope").textContent = say("scanScope", short(data.tip));
  if (data.dates?.length) {
    const times = data.dates.map(Date.parse).sort((a, b) => a - b);
    byId("scope").textContent = say("historyScope", times.length, day(times[0]), day(times.at(-1)), short(data.tip));
    byId("charts").append(timeChart(Date.parse(day(times[0])), times.at(-1)));
  }
  if (data.problems.length) {
    byId("problems").append(element("details", { class: "card" },
      element("summary", {}, say("incomplete", data.problems.length)),
      element("ul", {}, data.problems.map((problem) => element("li", {}, prose(problem))))));
  }
  byId("totals").append(...totals());
  byId("charts").append(barChart("byRule", "rule"), barChart("byOperator", "operator"));
  byId("charts").hidden = !data.findings.length;
}

for (const finding of data.findings) {
  finding.status = finding.fate?.status ?? "present";
  finding.operator ||= say("noOperator");
  const { title, body, path, rule, witness, change } = finding;
  finding.words = [title, body, path, rule, witness, change?.title, change?.commit, finding.excerpt?.lines].join(" ").toLowerCase();
}
data.findings.sort((a, b) => a.priority.localeCompare(b.priority) || !a.witness - !b.witness);
setUpOverview();
setUpFilters();
applyFilters();
