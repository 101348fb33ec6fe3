"use strict";
const $ = (id) => document.getElementById(id);
const { scans, limits, saved, file } = JSON.parse($("data").textContent);
const ROWS = 20; // Only these are in the document, however many scans there are.
const STORE = `demdx ${location.pathname}`;

let decisions = { ...saved, ...recall() }; // By scan: the choice, and what was seen.
let shown = scans;
let at = 0;
let unsaved = false;

// Decisions outlive the tab, until a run has read a newer file.
function recall() {
  try {
    const kept = JSON.parse(localStorage.getItem(STORE));
    const untouched = ([scan]) => String(kept.saved[scan]) === String(saved[scan]);
    return Object.fromEntries(Object.entries(kept.decisions).filter(untouched));
  } catch {
    return {};
  }
}

function remember() {
  try {
    localStorage.setItem(STORE, JSON.stringify({ saved, decisions }));
  } catch {
    // The browser forbids storage; saving still works.
  }
}

function choiceOf(scan) {
  const [choice, seen] = decisions[scan.scan] ?? [];
  const part = (hashes) => (choice === "reject" ? hashes?.split("-")[0] : hashes);
  return !seen || part(seen) === part(scan.seen) ? choice : undefined;
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

const nameOf = (scan) =>
  [scan.cohort, scan.participant_id ?? "(no person)", scan.sequence].filter(Boolean).join(" ");
const address = (path) => path.split("/").map(encodeURIComponent).join("/");
const stateOf = (scan) => element("span", choiceOf(scan) ?? scan.status, choiceOf(scan) ?? scan.status);

function drawScan(scan) {
  for (const id of ["picture", "overlay"]) {
    $(id).hidden = !scan[id];
    if (scan[id]) $(id).src = address(scan[id]);
  }
  $("volumes").replaceChildren(...(scan.volumes ?? []).map((text) => element("span", text)));
  $("unmeasured").textContent = scan.unmeasured ? `Not measured: ${scan.unmeasured}` : "";
  $("title").replaceChildren(...(scan.status ? [`${nameOf(scan)}: `, stateOf(scan)] : ["No scans"]));
  for (const part of ["reason", "note", "source"]) $(part).textContent = scan[part] ?? "";
  const measures = (scan.values ?? []).map((value, index) => {
    const [name, low, high] = limits[index];
    const sound = value !== null && value >= (low ?? value) && value <= (high ?? value);
    return element("span", `${name} ${value ?? "?"}`, sound ? "soft" : "rejected");
  });
  $("measures").replaceChildren(...measures);
  for (const id of ["accept", "reject", "undo"]) $(id).disabled = !scan.picture;
}

function draw() {
  drawScan(shown[at] ?? {});
  const first = at - (at % ROWS);
  const rows = shown.slice(first, first + ROWS).map((scan, offset) => {
    const row = element("li", "");
    row.append(element("span", nameOf(scan)), stateOf(scan));
    if (first + offset === at) row.setAttribute("aria-current", "true");
    row.onclick = () => go(first + offset);
    return row;
  });
  $("list").replaceChildren(...rows);
  const decided = Object.values(decisions).filter(Boolean).length;
  const place = `${Math.min(at + 1, shown.length)} of ${shown.length}`;
  $("progress").textContent = `${place}, ${decided} decided${unsaved ? ", not yet saved" : ""}`;
  if (shown[at + 1]?.picture) new Image().src = address(shown[at + 1].picture);
}

function go(index) {
  at = Math.max(0, Math.min(index, shown.length - 1));
  draw();
}

function decide(choice) {
  const scan = shown[at];
  if (!scan?.picture) return;
  decisions[scan.scan] = choice && [choice, scan.seen];
  unsaved = true;
  remember();
  go(choice ? at + 1 : at);
}

function save() {
  const rows = Object.entries(decisions).filter(([, decision]) => decision);
  const asText = (cell) => (/^\s*[=+@-]/.test(cell) ? `'${cell}` : cell);
  const lines = rows.map(([scan, decision]) => [scan, ...decision].map(asText).join("\t"));
  const text = ["scan\tdecision\tseen", ...lines.sort(), ""].join("\n");
  const href = URL.createObjectURL(new Blob([text], { type: "text/tab-separated-values" }));
  Object.assign(document.createElement("a"), { href, download: file }).click();
  unsaved = false;
  draw();
}

function filter() {
  const wanted = $("show").value;
  const words = $("search").value.toLowerCase();
  const fits = (scan) =>
    wanted === "undecided" ? scan.picture && !choiceOf(scan) : !wanted || scan.status === wanted;
  const text = (scan) => `${nameOf(scan)} ${scan.source} ${scan.reason ?? ""}`.toLowerCase();
  shown = scans.filter((scan) => fits(scan) && text(scan).includes(words));
  go(0);
}

const KEYS = {
  a: () => decide("accept"),
  r: () => decide("reject"),
  u: () => decide(null),
  s: save,
  j: () => go(at + 1),
  k: () => go(at - 1),
  arrowdown: () => go(at + 1),
  arrowup: () => go(at - 1),
  arrowright: () => go(at + 1),
  arrowleft: () => go(at - 1),
  pagedown: () => go(at + ROWS),
  pageup: () => go(at - ROWS),
  home: () => go(0),
  end: () => go(Infinity),
  "/": () => $("search").focus(),
};

addEventListener("keydown", (event) => {
  if (event.target.matches("input, select")) {
    if (["Enter", "Escape"].includes(event.key)) event.target.blur();
  } else if (!event.ctrlKey && !event.metaKey && !event.altKey && KEYS[event.key.toLowerCase()]) {
    event.preventDefault();
    KEYS[event.key.toLowerCase()]();
  }
});
for (const id of ["accept", "reject", "undo", "save"]) $(id).onclick = KEYS[id[0]];
$("show").onchange = $("search").oninput = filter;
draw();
