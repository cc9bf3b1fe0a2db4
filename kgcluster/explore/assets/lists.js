// Lists of documents, of reasons and of metadata.

const EXCERPT_LENGTH = 220;
const LEAD_IN = 50;
const LAYERS = ["lexical", "syntactic", "semantic", "dense"];
const SUMS = ["dense", "other", "prior"];

/** The opening of a text, or the stretch around the first of `words` in it. */
function excerpt(text, words) {
  const hit = words.length ? text.search(anyOf(words)) : 0;
  const begin = hit > LEAD_IN ? hit - LEAD_IN + text.slice(hit - LEAD_IN, hit).search(/\s/) + 1 : 0;
  const stretch = text.slice(begin, begin + EXCERPT_LENGTH);
  return [begin ? "…" : "", highlighted(stretch, words), begin + EXCERPT_LENGTH < text.length ? "…" : ""];
}

function documentItem(doc, showsCluster) {
  const home = homeOf(doc, state.level);
  const point = (dot) => () => map.point(dot);
  const [enter, leave] = [point(documentsById.get(doc.id)), point(null)];
  return h("li", h("a", { href: route("document", doc.id), onpointerenter: enter, onfocus: enter, onpointerleave: leave, onblur: leave },
    h("p", { dir: "auto" }, doc.text.trim() ? excerpt(doc.text, searchWords()) : h("i", "No text")),
    h("small", h("bdi.id", doc.id), showsCluster && home && h("span.home", swatch(home), home.label), doc.note && h("span.flag", doc.note))));
}

/** The documents that pass `filter` and the search, a page at a time. `first` is the first page. */
function documentList(filter, first) {
  const list = h("ol.documents");
  const more = h("button.more", { onclick: () => showMore().catch((error) => more.replaceWith(failure(error))) }, "Show more");
  const append = ({ documents, total }) => {
    list.append(...documents.map((doc) => documentItem(doc, !filter.cluster)));
    more.hidden = list.children.length >= total;
  };
  const showMore = async () => {
    const offset = list.children.length;
    more.disabled = true;
    append(await source.documents({ ...filter, offset }));
    more.disabled = false;
    list.children[offset]?.firstChild.focus();
  };
  append(first);
  return [list, more];
}

/** Rows of [label, layer, view, value]. A bar's length is its value's size, against `largest`. */
function reasonBars(reasons, largest = largestOf(reasons)) {
  return bars(reasons.map(([label, layer, view, value]) => ({
    label: [h("bdi", label), view && view !== label && h("small", view)],
    share: Math.abs(value) / largest,
    value: `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(3)}`,
    colour: layerColour(layer),
    faint: value < 0,
  })));
}

/** Named features set the scale if there are any: beside the vectors' sum, each would be too small to see. */
function largestOf(reasons) {
  const named = reasons.filter(([, layer]) => !SUMS.includes(layer));
  return Math.max(1e-9, ...(named.length ? named : reasons).map((reason) => Math.abs(reason[3]))) * 1.25;
}

const layerColour = (layer) => `var(--${LAYERS.includes(layer) ? layer : "other"})`;

function layerLegend(reasons) {
  const used = LAYERS.filter((layer) => reasons.some((reason) => reason[1] === layer));
  return h("p.legend", used.map((layer) => h("span", h("span.swatch", { "--colour": layerColour(layer) }), layer)));
}

function breakdown({ column, range, values, distinct, total }, colour) {
  const title = h("span", "By ", h("bdi", column));
  if (range) return section(title, facts([["least", range[0]], ["median", range[1]], ["most", range[2]]]));
  const rest = total - values.reduce((sum, [, number]) => sum + number, 0);
  const row = (label, number, faint) => ({ label, share: number / total, value: percent(number / total), colour, faint });
  const rows = values.map(([value, number]) => row(h("bdi", value), number));
  return section(title, bars(rest ? [...rows, row(h("i", plural(distinct - values.length, "other")), rest, true)] : rows));
}
