// The page's data, links into it, and where lists and documents come from.

const DATA = JSON.parse($("data").textContent);
const clusters = DATA.clusters.map((cluster, index) => ({ ...cluster, index, children: [], dots: [] }));
const documentsById = new Map(DATA.documents.map((doc) => [doc.id, doc]));
const dots = DATA.documents.filter((doc) => doc.homes.length);
for (const cluster of clusters) clusters[cluster.parent]?.children.push(cluster);
for (const dot of dots) for (const home of dot.homes) clusters[home].dots.push(dot);

const state = { level: 0, search: "", cluster: null, dot: null, matches: null };
const PAGE_LENGTH = 30;

const onLevel = (level) => clusters.filter((cluster) => cluster.level === level);
const findCluster = (level, number) => clusters.find((c) => c.level === level && c.number === number);
const homeOf = (doc, level = 0) => clusters[doc.homes[DATA.levels.indexOf(level)] ?? doc.homes.at(-1)];
const ancestors = (cluster) => (cluster.parent === null ? [] : [...ancestors(clusters[cluster.parent]), clusters[cluster.parent]]);
const searchWords = () => state.search.toLowerCase().split(/\s+/).filter(Boolean);

const route = (...steps) => `#/${steps.map(encodeURIComponent).join("/")}`;
const clusterRoute = (cluster) => route("cluster", cluster.level, cluster.number);
const swatch = (cluster) => h("span.swatch", { "--colour": cluster.colour });
const clusterLink = (cluster) => h("a.cluster", { href: clusterRoute(cluster) }, swatch(cluster), h("bdi", cluster.label));

/** A report answers from what it holds. The explorer replaces these with calls to its server. */
const source = {
  async documents({ cluster, flagged, offset = 0 }) {
    const words = searchWords();
    const hasWords = (doc) => {
      doc.folded ??= `${doc.id}\n${doc.text}`.toLowerCase();
      return words.every((word) => doc.folded.includes(word));
    };
    const found = (cluster?.dots ?? DATA.documents).filter((doc) => (doc.note || !flagged) && hasWords(doc));
    return { total: found.length, documents: found.slice(offset, offset + PAGE_LENGTH), lit: found.map((doc) => doc.id) };
  },

  async document(id) {
    if (!documentsById.has(id)) throw new Error(`This report holds no document with the id “${id}”.`);
    return documentsById.get(id);
  },
};
