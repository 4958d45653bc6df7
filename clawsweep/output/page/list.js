// The list of findings: the serious ones, then the minor ones, a page at a time.
const PAGE = 50;
const collator = new Intl.Collator("en", { numeric: true });
let listed = [];

function showList(view) {
  listed = matching(view);
  if (view.order) listed.sort((a, b) => collator.compare(placeOf(a.evidence[0]), placeOf(b.evidence[0])));
  listed.sort((a, b) => b.serious - a.serious);
  const within = featuresById.has(view.feature) ? ` in ${featuresById.get(view.feature).title}` : "";
  byId("count").textContent = plural(listed.length, "finding") + within;
  byId("clear").hidden = !hasFilters(view);
  byId("findings").replaceChildren();
  listUpTo(Math.max(PAGE, listed.findIndex((finding) => finding.id === view.finding) + 1));
  if (!listed.length) byId("findings").append(element("p.empty", {}, whyEmpty(view)));
  showNotice(view);
  const card = byId(listed.find((finding) => finding.id === view.finding)?.id ?? "");
  if (card) reveal(card);
  else if (listed[0]?.serious && !view.finding) openCard(byId(listed[0].id));
}

// Returns the cards that it adds.
function listUpTo(count) {
  const list = byId("findings");
  const start = list.querySelectorAll(".finding").length;
  const cards = listed.slice(start, count).map((finding, index) => {
    if (finding.serious !== listed[start + index - 1]?.serious) list.append(groupHeading(finding.serious));
    return list.appendChild(findingCard(finding));
  });
  const left = listed.length - start - cards.length;
  Object.assign(byId("more"), { hidden: !left, textContent: `Show more (${number(left)} left)` });
  return cards;
}

function showMore() {
  const [first] = listUpTo(byId("findings").querySelectorAll(".finding").length + PAGE);
  first.firstChild.focus();
}

function groupHeading(serious) {
  const count = listed.filter((finding) => finding.serious === serious).length;
  const about = serious ? "" : " · low severity, low confidence, or a suggestion";
  return element("h2", {}, serious ? "Serious " : "Minor ", element("span.muted", {}, number(count) + about));
}

function reveal(card) {
  openCard(card);
  card.scrollIntoView();
  card.firstChild.focus({ preventScroll: true });
}

function whyEmpty(view) {
  const feature = featuresById.get(view.feature);
  if (feature && !findings.some((finding) => finding.feature === feature.id)) {
    if (data.hidden.some((finding) => finding.feature === feature.id)) return `Its findings are left out by ${data.filter}.`;
    return feature.coverage === "reviewed" ? "This feature was reviewed, with no findings." : COVERAGE[feature.coverage].empty;
  }
  if (hasFilters(view)) return "No finding matches these filters.";
  if (!data.run) return "No review has run.";
  return data.filter ? `No finding matches ${data.filter}.` : "No open findings in the code that was reviewed.";
}

// Says what the address or the search asks for and the list lacks.
function showNotice(view) {
  const notice = byId("notice");
  const hidden = view.search.trim() ? matching({ ...NO_FILTERS, search: view.search }).length - listed.length : 0;
  notice.replaceChildren();
  if (view.finding && !listed.some((finding) => finding.id === view.finding)) {
    notice.append(`This report has no finding ${view.finding}.`);
    notice.scrollIntoView({ block: "center" });
  } else if (hidden) {
    const onclick = () => filterAndFocusList({ ...NO_FILTERS, search: view.search });
    notice.append(`The other filters hide ${plural(hidden, "result")} of this search. `, element("button.link", { type: "button", onclick }, "Show all"));
  }
}

// For a control that its own click removes.
function filterAndFocusList(filters) {
  changeView(filters);
  byId("count").focus();
}
