// The map of features.

// The squarified layout: fill the shorter side with a row for as long as that makes its tiles more square.
// Weights come largest first. Returns [x, y, width, height] for each.
function squarify(weights, width, height) {
  const scale = (width * height) / weights.reduce((sum, weight) => sum + weight, 0);
  const areas = weights.map((weight) => weight * scale);
  const boxes = [];
  let [x, y] = [0, 0];
  while (boxes.length < areas.length) {
    const first = boxes.length;
    const upright = width - x >= height - y;
    const side = upright ? height - y : width - x;
    const worst = (sum, last) => Math.max((side ** 2 * areas[first]) / sum ** 2, sum ** 2 / (side ** 2 * areas[last]));
    let [last, sum] = [first, areas[first]];
    while (last + 1 < areas.length && worst(sum + areas[last + 1], last + 1) <= worst(sum, last)) sum += areas[++last];
    const depth = sum / side;
    let along = upright ? y : x;
    for (const area of areas.slice(first, last + 1)) {
      boxes.push(upright ? [x, along, depth, area / depth] : [along, y, area / depth, depth]);
      along += area / depth;
    }
    if (upright) x += depth;
    else y += depth;
  }
  return boxes;
}

const COVERAGE = {
  reviewed: { label: "Reviewed" },
  edited: { label: "Edited since its review", empty: "This feature was edited after its review, so its present code is not reviewed." },
  partly: { label: "Partly reviewed", empty: "Only a part of this feature was reviewed, with no findings. The rest is not reviewed." },
  unreviewed: { label: "Not reviewed", empty: "This feature is not reviewed." },
  failed: { label: "Review failed", empty: "The review of this feature failed, so it is not reviewed." },
};
const TONES = {
  ...Object.fromEntries(SEVERITIES.map((severity) => [severity, severity])),
  filtered: "Findings hidden by a filter",
  quiet: "Reviewed, no findings",
  ...Object.fromEntries(Object.entries(COVERAGE).map(([tone, { label }]) => [tone, label])),
};
const SMALLEST_TILE = 500; // square pixels: the least that can be tapped
const [LIFTED_WIDTH, LIFTED_HEIGHT, LIFTED_ROWS] = [110, 60, 2];
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

// Draws features by size. The map is one stop for the Tab key, and the arrow keys move within it.
function drawTreemap(holder, features, chosen, choose) {
  const focused = holder.contains(document.activeElement) && document.activeElement.value;
  const tiles = layOutWithLabels(features, holder.clientWidth, holder.clientHeight);
  holder.replaceChildren(...tiles.map((tile) => treemapTile(tile, chosen, choose)));
  const buttons = [...holder.querySelectorAll("button")];
  const stop = buttons.find((button) => button.value === (focused || chosen)) ?? buttons[0];
  if (stop) stop.tabIndex = 0;
  if (focused) stop?.focus({ preventScroll: true });
}

// Features with serious findings whose tiles are too small for a label are lifted above the map, the worst first.
function layOutWithLabels(features, width, height) {
  const whole = layOut(features, width, height);
  const labelled = new Set(whole.filter(({ box }) => box[2] > 60 && box[3] > 44).map((tile) => tile.id));
  const perRow = Math.max(Math.floor(width / LIFTED_WIDTH), 1);
  const cramped = features.filter((feature) => feature.urgency && !labelled.has(feature.id));
  const lifted = cramped.sort((a, b) => b.urgency - a.urgency).slice(0, perRow * LIFTED_ROWS);
  if (!lifted.length) return whole;
  const box = (index) => [((index % perRow) * width) / perRow, Math.floor(index / perRow) * LIFTED_HEIGHT, width / perRow, LIFTED_HEIGHT];
  const top = Math.ceil(lifted.length / perRow) * LIFTED_HEIGHT;
  const rest = layOut(features.filter((feature) => !lifted.includes(feature)), width, height - top, top);
  return [...lifted.map((feature, index) => ({ ...feature, box: box(index) })), ...rest];
}

// Returns tiles whose areas are in proportion to their features' sizes, each with its box.
function layOut(features, width, height, top = 0) {
  const weight = (feature) => feature.size || feature.files || 1;
  const scale = (width * height) / features.reduce((sum, feature) => sum + weight(feature), 0);
  const tiles = mergeSmallTiles(features.map((feature) => ({ ...feature, area: weight(feature) * scale }))).sort((a, b) => b.area - a.area);
  return squarify(tiles.map((tile) => tile.area), width, height).map(([x, y, ...size], index) => ({ ...tiles[index], box: [x, y + top, ...size] }));
}

// Features too small to draw share one tile for each tone, so that every tone keeps its area.
function mergeSmallTiles(tiles) {
  const small = Map.groupBy(tiles.filter((tile) => tile.area < SMALLEST_TILE), (tile) => tile.tone);
  const merged = [...small].map(([tone, group]) => {
    const total = (key) => group.reduce((sum, tile) => sum + tile[key], 0);
    const sums = { area: total("area"), size: total("size"), files: total("files"), count: total("count") };
    return group.length > 1 ? { title: `${number(group.length)} small features: ${TONES[tone].toLowerCase()}`, tone, ...sums } : group[0];
  });
  return [...tiles.filter((tile) => tile.area >= SMALLEST_TILE), ...merged];
}

function treemapTile(tile, chosen, choose) {
  const [x, y, width, height] = tile.box;
  const size = tile.size && `${number(Math.ceil(tile.size / 1000))} kB`;
  const facts = [plural(tile.files, "file"), size, COVERAGE[tile.coverage]?.label, tile.count && plural(tile.count, "finding")];
  const title = `${tile.title}\n${facts.filter(Boolean).join(" · ")}`;
  const hasRoom = width > 44 && height > 24;
  const showsCount = tile.count && (hasRoom ? height > 44 : width > 20 && height > 22);
  // Titles start alike, so a small tile shows the end of its own.
  const isSmall = tile.id && width * height < 2 * LIFTED_WIDTH * LIFTED_HEIGHT;
  const label = hasRoom && element("span", {}, isSmall ? tile.title.replace(/^.*[ /](?=.)/, "…") : tile.title);
  if (label) label.style.webkitLineClamp = Math.floor((height - (showsCount ? 28 : 8)) / 16);
  const button = { type: "button", value: tile.id, tabIndex: -1, ariaPressed: tile.id === chosen, onclick: (event) => choose(tile.id, event) };
  const node = element(
    `${tile.id ? "button" : "div"}.tile.${tile.tone}`,
    { title, ariaLabel: title, ...(tile.id ? button : { role: "img" }) },
    label,
    showsCount && element("b", {}, number(tile.count)),
  );
  Object.assign(node.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  return node;
}

function moveAmongTiles(event) {
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  const next = buttons[buttons.indexOf(event.target) + STEPS[event.key]];
  if (!next) return;
  event.preventDefault();
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}
