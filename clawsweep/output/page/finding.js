// One finding's card.
const ADVICE = { "test analysis": "Why the tests miss it", repro: "To reproduce", "minimum fix scope": "Smallest fix" };

// The body is built when the card is first opened, which keeps a long list quick.
function findingCard(finding) {
  const summary = element(
    "summary",
    {},
    element("span.badge", {}, finding.severity),
    element("span.title", {}, element("strong", {}, prose(finding.title)), element("span.place", {}, placeOf(finding.evidence[0]))),
    element("span.tags", {}, finding.tags.map((tag) => element(tag === finding.status ? "span.tag.status" : "span.tag", {}, tag))),
  );
  const classes = [finding.severity, finding.serious ? "" : "minor", isUnresolved(finding) ? "" : "settled"];
  const fill = () => card.childElementCount > 1 || card.append(findingBody(finding));
  const card = element(`details.finding.${classes.join(".")}`, { id: finding.id, fill, ontoggle: fill }, summary);
  return card;
}

// At once, since the toggle event comes too late for scrolling to the card.
function openCard(card) {
  card.open = true;
  card.fill();
}

function findingBody(finding) {
  const { recommendation, ...advice } = finding.advice;
  const notes = Object.entries(advice).map(([label, text]) => section(ADVICE[label] ?? label, paragraph(text)));
  const triage = (status) => `clawsweep triage ${finding.id} --status ${status}`;
  const commands = isUnresolved(finding)
    ? { "Copy fix command": `clawsweep fix --finding ${finding.id}`, "Copy dismiss command": triage("false-positive") }
    : { "Copy reopen command": triage("open") };
  return element(
    "div.body",
    {},
    paragraph(finding.reasoning),
    finding.evidence.map(excerpt),
    recommendation && element("div.recommendation", {}, section("Recommendation", paragraph(recommendation))),
    notes.length && element("div.notes", {}, notes),
    finding.dispute && section("An agent disputes it", paragraph(finding.dispute)),
    finding.patches.map(patchAttempt),
    finding.history.length && section("History", element("ol.history", {}, finding.history.map(historyEntry))),
    element(
      "div.actions",
      {},
      element("a", { href: addressOf({ ...currentView(), finding: finding.id }) }, finding.id),
      element("span.muted", {}, [`${finding.confidence} confidence`, finding.featureTitle].filter(Boolean).join(" · ")),
      Object.entries(commands).map(([label, command]) => copyButton(label, command)),
    ),
  );
}

const paragraph = (text) => element("p.prose", {}, prose(text));
const section = (label, ...content) => element("section", {}, element("h3", {}, label), content);

function excerpt(evidence) {
  const rows = evidence.code.map((line, index) => {
    const offset = index - evidence.before;
    const pieces = typeof line === "string" ? line : line.map(([style, text]) => element(`span.${style}`, {}, text));
    return codeRow(offset >= 0 && offset < evidence.cited ? "cited" : "", evidence.line && evidence.line + offset, pieces);
  });
  const place = element(evidence.link ? "a" : "span", evidence.link ? { href: evidence.link } : {}, placeOf(evidence));
  return listing([place, element("span.muted", {}, evidence.symbol)], rows);
}

function listing(caption, rows) {
  const code = rows.length && element("pre", { tabIndex: 0 }, element("div", {}, rows));
  return element("figure", {}, caption && element("figcaption", {}, caption), code);
}

function codeRow(tone, margin, pieces) {
  const row = element(`div.row.${tone}`, {}, pieces);
  row.dataset.margin = margin ?? "";
  return row;
}

function patchAttempt(patch) {
  const rows = patch.diff.filter((line) => !/^(diff --git|index) /.test(line)).map(diffRow);
  const commands = patch.commands.map(([command, passed, ending, output]) => {
    const summary = element("summary", {}, element("code", {}, command), " ", element(passed ? "span.passed" : "span.broke", {}, ending));
    return element("details.command", {}, summary, element("pre", {}, output || "No output."));
  });
  const label = [...new Set(["Patch", patch.status, patch.proof].filter(Boolean))].join(" · ");
  return section(label, paragraph(patch.plan), listing(element("span.muted", {}, patch.id), rows), commands);
}

function diffRow(line) {
  if (/^(@@|\+\+\+ (b\/|\/dev)|--- (a\/|\/dev)|[^-+ ])/.test(line)) return codeRow("hunk", "", line);
  return codeRow({ "+": "added", "-": "removed" }[line[0]] ?? "", line[0], line.slice(1));
}

function historyEntry([day, kind, status, note]) {
  return element("li", {}, element("time.muted", {}, day), element("span", {}, element("b", {}, status ? `${kind}: ${status} ` : `${kind} `), prose(note)));
}

function copyButton(label, command) {
  const button = element("button", { type: "button", title: command }, label);
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), 1500);
    } catch {
      button.replaceWith(element("code", {}, command)); // a page served over plain HTTP has no clipboard
    }
  };
  return button;
}
