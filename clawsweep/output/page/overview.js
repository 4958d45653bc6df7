// All that stands above the list: what the report covers, the counts, the map of features and the review's files.
const FILE_TONES = { reviewed: "reviewed", cached: "partly", skipped: "quiet", unreviewed: "unreviewed", waiting: "edited", failed: "failed" };

function showHeadings() {
  const made = new Date(data.made).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const abridged = data.abridged ? " The less severe findings show their cited lines without colour or surrounding code." : "";
  document.title = `${data.project}: clawsweep report`;
  byId("project").textContent = data.project;
  byId("verdict").textContent = verdict();
  byId("summary").append(...prose(data.run?.summary ?? ""));
  byId("covers").append(...prose(data.covers.join(" ")));
  byId("warnings").append(...data.warnings.map((warning) => element("p", {}, prose(warning))));
  byId("colophon").textContent = `Made by clawsweep ${data.version}, ${made}.${abridged}`;
}

function verdict() {
  if (!data.run && !findings.length) return "No review has run";
  const minor = unresolved.filter((finding) => !finding.serious).length;
  const settled = findings.length - unresolved.length;
  const open = plural(unresolved.length, "open finding") + (minor ? ` (${number(minor)} minor)` : "");
  const parts = [unresolved.length && open, settled && `${number(settled)} fixed or dismissed`].filter(Boolean);
  if (data.filter) return `Filtered by ${data.filter}: ${parts.join(", ") || "no match"}. ${plural(data.hidden.length, "open finding")} not listed.`;
  if (unresolved.length) return parts.join(", ");
  const part = data.run?.isChange ? "this change" : "the code that was reviewed";
  return [data.warnings.length ? "No findings so far, but this code is not fully reviewed" : `No open findings in ${part}`, ...parts].join("; ");
}

function severityButton(severity) {
  const onclick = () => {
    const chosen = currentView().severity.split(",");
    changeView({ severity: SEVERITIES.filter((each) => chosen.includes(each) !== (each === severity)).join(",") });
  };
  const hidden = data.hidden.filter((finding) => finding.severity === severity).length;
  const note = hidden && element("small", {}, `${number(hidden)} not listed`);
  return element(`button.${severity}`, { type: "button", value: severity, onclick }, element("b"), element("span", {}, severity), note);
}

// The counts and the map each leave out their own filter, so that they show what choosing another would give.
function showCounts(view) {
  const counts = Map.groupBy(matching({ ...view, severity: "" }), (finding) => finding.severity);
  for (const button of byId("severities").children) {
    const count = counts.get(button.value)?.length ?? 0;
    button.firstChild.textContent = count || !button.querySelector("small") ? number(count) : "–";
    button.classList.toggle("none", !count);
    button.ariaPressed = view.severity.split(",").includes(button.value);
  }
}

function showMap(view) {
  if (!data.features.length) return;
  const byFeature = (list) => Map.groupBy(list, (finding) => finding.feature);
  const [shown, open, hidden] = [matching({ ...view, feature: "" }), unresolved, data.hidden].map(byFeature);
  const tiles = data.features.map((feature) => {
    const own = shown.get(feature.id) ?? [];
    const unlisted = open.has(feature.id) || hidden.has(feature.id) ? "filtered" : feature.coverage === "reviewed" ? "quiet" : "unreviewed";
    const tone = view.colour === "coverage" ? feature.coverage : (own[0]?.severity ?? unlisted);
    const worst = open.get(feature.id)?.find((finding) => finding.serious);
    return { ...feature, tone, count: own.length, urgency: worst && view.colour !== "coverage" ? 4 - SEVERITIES.indexOf(worst.severity) : 0 };
  });
  drawTreemap(byId("treemap"), tiles, view.feature, chooseFeature);
  for (const button of byId("colouring").children) button.ariaPressed = button.value === view.colour;
  const tones = Map.groupBy(tiles, (tile) => tile.tone);
  const legend = Object.keys(TONES).filter((tone) => tones.has(tone));
  byId("legend").replaceChildren(...legend.map((tone) => legendItem(tone, TONES[tone], tones.get(tone).length)));
}

function chooseFeature(id, event) {
  changeView({ feature: currentView().feature === id ? "" : id });
  // After a tap the list may be off the screen. After a key, the tile that has the focus must stay on it.
  const isListHidden = byId("findings").getBoundingClientRect().top > innerHeight - 80;
  if (event.detail && isListHidden) byId("count").scrollIntoView();
}

function showRun(run) {
  const parts = Object.entries(FILE_TONES).filter(([status]) => run.coverage[status]);
  const total = parts.reduce((sum, [status]) => sum + run.coverage[status], 0);
  const segments = parts.map(([, tone]) => element(`i.${tone}`));
  segments.forEach((segment, index) => (segment.style.flexGrow = run.coverage[parts[index][0]]));
  const files = run.files.map(([path, state]) => element("li", {}, element("code", {}, path), " ", prose(state)));
  const more = total > files.length && element("li", {}, `and ${number(total - files.length)} more`);
  const read = (run.coverage.reviewed ?? 0) + (run.coverage.cached ?? 0);
  byId("run").append(
    element("div.heading", {}, element("h2", {}, "Last review"), element("span.place", {}, run.commit)),
    element("p.figure", {}, element("b", {}, number(read)), ` of ${plural(total, run.isChange ? "changed file" : "chosen file")} reviewed`),
    element("div.bar", {}, segments),
    element("ul.legend", {}, parts.map(([status, tone]) => legendItem(tone, status, run.coverage[status]))),
    element("ul.files", { tabIndex: 0, ariaLabel: "Files of the last review" }, files, more),
    element("p.muted", {}, run.usage),
  );
  byId("run").hidden = !total;
}
