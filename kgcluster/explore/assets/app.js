// Ties the address, the search box and the level to what the page shows.

const map = new DocumentMap($("map"));
const tree = new ClusterTree($("tree"), chooseLevel);
let latestTurn = 0;

/** Each gives the panel's content, and what it sets in the state. `found` is the search's first page. */
const panels = {
  "": async (found) => ({ content: found ? searchPanel(found) : runPanel() }),
  flagged: async () => ({ content: await flaggedPanel() }),

  async cluster(_, level, number) {
    const cluster = findCluster(Number(level), Number(number));
    if (!cluster) throw new Error("This run has no such cluster.");
    return { cluster, content: await clusterPanel(cluster) };
  },

  async document(_, id) {
    const doc = await source.document(id);
    const dot = doc.homes.length ? documentsById.get(id) : null;
    return { cluster: homeOf(doc, state.level), dot, content: documentPanel(doc) };
  },
};

async function show() {
  const turn = ++latestTurn;
  const [view = "", ...steps] = location.hash.split("/").slice(1);
  const sheet = DATA.live && Object.hasOwn(sheets, view) ? sheets[view] : null;
  let shown;
  document.body.ariaBusy = "true";
  try {
    const given = steps.map(decodeURIComponent);
    if (sheet) shown = { content: await sheet(...given) };
    else {
      const found = state.search ? await source.documents({}) : null;
      if (turn !== latestTurn) return;
      state.matches = found && new Set(found.lit);
      shown = await panels[Object.hasOwn(panels, view) ? view : ""](found, ...given);
    }
  } catch (error) {
    shown = { content: [trail([]), failure(error)] };
  }
  if (turn === latestTurn) present(view, $(sheet ? "sheet" : "panel"), shown);
}

function present(view, target, { content, cluster = null, dot = null }) {
  const onMap = target === $("panel");
  const moved = location.hash !== state.hash && state.hash !== undefined;
  Object.assign(state, { cluster, dot, hash: location.hash, level: Math.max(state.level, cluster?.level ?? -Infinity) });
  document.body.dataset.view = view || (state.search ? "search" : "overview");
  document.body.ariaBusy = null;
  $("atlas").hidden = !onMap;
  if (DATA.live) showNavigation(view, onMap);
  fill(target, content).scrollTop = 0;
  if (onMap) [map, tree].forEach((part) => part.update());
  if (!moved) return;
  const focusIsLost = !document.activeElement.offsetParent; // it was on something now hidden or replaced
  if (focusIsLost) target.querySelector("h2")?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** A cluster that the coarser level hides gives way to the one that holds it. */
function chooseLevel(level) {
  state.level = level;
  const hidden = document.body.dataset.view === "cluster" && state.cluster?.level > level;
  if (hidden) location.hash = clusterRoute(ancestors(state.cluster).find((cluster) => cluster.level === level));
  else show();
}

function search() {
  state.search = $("search").value.trim();
  if (location.hash.length > route().length) location.hash = route();
  else show();
}

let typing;
$("search").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(search, 150);
});

addEventListener("keydown", (event) => {
  if (event.target.matches("input:not([type=radio]), textarea, select") || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") location.hash = route();
  if (event.key !== "/") return;
  event.preventDefault();
  $("search").select();
});

addEventListener("hashchange", show);
$("summary").textContent = `${plural(DATA.run.size, "document")} in ${plural(onLevel(0).length, "cluster")}`;
$("caption").textContent = DATA.documents.length < DATA.run.size ? `A sample of ${plural(dots.length, "document")}` : "";
map.update();
tree.update();
show();
