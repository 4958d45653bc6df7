// The report's data, and the view of it that the page's address holds: filters, order, colouring and the open finding.
const data = JSON.parse(byId("data").textContent);
const SEVERITIES = ["critical", "high", "medium", "low"];
const isUnresolved = (finding) => finding.status === "open" || finding.status === "uncertain";
const placeOf = (evidence) => (evidence ? evidence.path + (evidence.line ? `:${evidence.line}` : "") : "");
const featuresById = new Map(data.features.map((feature) => [feature.id, feature]));
const patchesOf = Map.groupBy(data.patches.flatMap((patch) => patch.findings.map((id) => [id, patch])), ([id]) => id);
const findings = data.findings.map((finding) => ({
  ...finding,
  featureTitle: featuresById.get(finding.feature)?.title,
  patches: (patchesOf.get(finding.id) ?? []).map(([, patch]) => patch),
}));
const unresolved = findings.filter(isUnresolved);

const NO_FILTERS = { search: "", severity: "", status: "any", category: "", confidence: "", feature: "" };
const FIRST_FILTERS = { ...NO_FILTERS, status: unresolved.length || !data.filter ? "unresolved" : "any" };
const FIRST_VIEW = { ...FIRST_FILTERS, order: "", colour: findings.length || data.hidden.length ? "findings" : "coverage", finding: "" };

function currentView() {
  const fragment = location.hash.slice(1);
  // An id alone is the short link to a finding.
  const asked = fragment.includes("=") ? Object.fromEntries(new URLSearchParams(fragment)) : { finding: fragment };
  return Object.fromEntries(Object.entries(FIRST_VIEW).map(([key, first]) => [key, asked[key] ?? first]));
}

function addressOf(view) {
  const changed = Object.entries(view).filter(([key, value]) => value !== FIRST_VIEW[key]);
  return changed.length === 1 && view.finding ? `#${view.finding}` : `#${new URLSearchParams(changed)}`;
}

// Each step goes into the history, so that Back undoes it. With `replace`, it takes the place of the last one.
function changeView(changes, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", addressOf({ ...currentView(), finding: "", ...changes }));
  showView();
}

const hasFilters = (view) => Object.keys(FIRST_FILTERS).some((key) => view[key] !== FIRST_FILTERS[key]);

function matching(view) {
  const words = view.search.toLowerCase().split(/\s+/).filter(Boolean);
  const severities = view.severity.split(",").filter(Boolean);
  return findings.filter(
    (finding) =>
      (view.status === "any" || (view.status === "unresolved" ? isUnresolved(finding) : finding.status === view.status)) &&
      (!severities.length || severities.includes(finding.severity)) &&
      ["category", "confidence", "feature"].every((key) => !view[key] || finding[key] === view[key]) &&
      words.every((word) => searchText(finding).includes(word)),
  );
}

function searchText(finding) {
  finding.searchText ??= [
    [finding.id, finding.title, finding.reasoning, finding.featureTitle, finding.tags, Object.values(finding.advice)],
    finding.evidence.map((evidence) => [placeOf(evidence), evidence.symbol]),
  ].flat(2).join(" ").toLowerCase();
  return finding.searchText;
}
