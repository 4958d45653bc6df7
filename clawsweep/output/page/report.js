// Sets the page up, and shows the view that its address holds.
const FIELDS = ["search", "status", "category", "confidence", "order"];
const THEME = "clawsweep-theme";

function showView() {
  const view = currentView();
  const linked = findings.find((finding) => finding.id === view.finding);
  if (linked && !matching(view).includes(linked)) return changeView({ ...NO_FILTERS, finding: linked.id }, { replace: true });
  // On a reload the browser would scroll away from a linked finding, to where the page was before.
  history.scrollRestoration = view.finding ? "manual" : "auto";
  for (const id of FIELDS) if (byId(id).value !== view[id]) byId(id).value = view[id];
  showCounts(view);
  showMap(view);
  showList(view);
}

function fillSelect(id, ...first) {
  const values = [...new Set(findings.map((finding) => finding[id]))].sort();
  byId(id).append(...first, ...values.map((value) => new Option(value)));
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.style.colorScheme ? root.style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.style.colorScheme = dark ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME, root.style.colorScheme));
}

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // a sandboxed page, as CI servers show one, has no storage
  }
}

function listen() {
  // One step in the history for a search, not one for each key.
  byId("filters").oninput = ({ target }) => changeView({ [target.id]: target.value }, { replace: target.id === "search" && !!currentView().search });
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("clear").onclick = () => filterAndFocusList(FIRST_FILTERS);
  byId("more").onclick = showMore;
  byId("theme").onclick = switchTheme;
  byId("skip").onclick = () => (byId("findings").querySelector("summary") ?? byId("count")).focus();
  byId("treemap").onkeydown = moveAmongTiles;
  for (const button of byId("colouring").children) button.onclick = () => changeView({ colour: button.value });
  addEventListener("hashchange", showView);
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === byId("search")) return;
    event.preventDefault();
    byId("search").focus();
  });
  new ResizeObserver(() => showMap(currentView())).observe(byId("treemap"));
}

document.documentElement.style.colorScheme = withStorage((storage) => storage.getItem(THEME)) ?? "";
showHeadings();
if (data.run) showRun(data.run);
byId("map-panel").hidden = !data.features.length;
byId("severities").hidden = !findings.length && !data.hidden.length;
byId("filters").hidden = !findings.length;
byId("severities").append(...SEVERITIES.map(severityButton));
fillSelect("status", new Option("Open or uncertain", "unresolved"), new Option("Any status", "any"));
fillSelect("category", new Option("Any category", ""));
fillSelect("confidence", new Option("Any confidence", ""));
listen();
showView();
