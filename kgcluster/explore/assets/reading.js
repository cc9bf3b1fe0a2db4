// One document with its graph, and two documents side by side.

function documentHeader(doc) {
  const home = homeOf(doc);
  return h("p.byline", h("a", { href: route("document", doc.id) }, h("bdi", doc.id)), home ? clusterLink(home) : doc.note);
}

/** Pointing at part of an event lights the rest of it, and brings that into view in the other pane. */
function lightEvents({ target, currentTarget }) {
  const eventsOf = (element) => element?.dataset.events.split(" ").filter(Boolean) ?? [];
  const chosen = eventsOf(target.closest("[data-events]"));
  for (const element of currentTarget.querySelectorAll("[data-events]")) {
    element.classList.toggle("lit", eventsOf(element).some((index) => chosen.includes(index)));
  }
  for (const pane of currentTarget.querySelectorAll(".marked, .scroller")) {
    const lit = pane.querySelector(".event.lit");
    if (lit && !pane.contains(target)) reveal(lit, pane);
  }
}

async function readingSheet(id) {
  const doc = await ask("reading", { id });
  const piece = ({ text, kind, tag, events }) =>
    kind ? h(`span.piece.${kind}`, { "data-events": events.join(" "), "data-tag": tag || null }, text) : text;
  const key = (kind, label) => h(`span.piece.${kind}`, label);
  return [
    heading("Events and graph"),
    documentHeader(doc),
    h("div.columns.reading", { onpointerover: lightEvents },
      section(["Text", h("small", key("event", "event"), key("role", "role"), key("name", "name"))],
        h("p.text.marked", { dir: "auto", tabindex: 0, lang: DATA.run.language }, doc.pieces.map(piece))),
      section("Graph", doc.events.length ? drawGraph(doc.events) : h("p.hint", "No event was found in this text."))),
    doc.chains.length > 0 && section("Lexical chains", chips(doc.chains.map((words) => words.join(" · ")))),
  ];
}

function layerCards(layers) {
  const card = ({ name, value, reasons }) => h("div.card", { "--colour": layerColour(name) },
    h("h4", name, h("span", value.toFixed(3))),
    reasons.length ? reasonBars(reasons) : h("p.hint", "Nothing in common."));
  return h("div.cards", layers.map(card));
}

function pairChooser(ids) {
  const inputs = ids.map((id, index) => h("input", { value: id, list: "ids", required: "", "aria-label": `${index ? "Second" : "First"} document's id` }));
  const onsubmit = (event) => {
    event.preventDefault();
    // An input drops line breaks, so an id that was not edited is kept as it came.
    location.hash = route("pair", ...inputs.map((input, i) => (input.value === ids[i].replace(/[\r\n]/g, "") ? ids[i] : input.value)));
  };
  const suggestions = h("datalist", { id: "ids" }, dots.slice(0, 500).map((dot) => h("option", { value: dot.id })));
  return h("form.actions", { onsubmit }, inputs, h("button", "Compare"), suggestions);
}

async function pairSheet(id = "", other = "") {
  const top = [heading("Two documents, layer by layer"), pairChooser([id, other])];
  const pair = await ask("pair", { id, other }).catch((error) => error);
  if (pair instanceof Error) return [top, failure(pair)];
  const shared = pair.vector.concat(pair.layers).flatMap((layer) => layer.reasons).filter(([, layer, , value]) => layer === "lexical" && value > 0);
  const words = shared.map(([label]) => label);
  const inflected = (word) => (/^\w/.test(word) ? `\\b${literally(word)}(?:s|es|d|ed|ing)?\\b` : literally(word));
  const side = (doc) => h("div", documentHeader(doc), h("p.text.boxed", { dir: "auto", tabindex: 0 }, highlighted(doc.text, words, inflected)));
  const match = (event, sentence) => h("div", h("b", event), h("p", sentence));
  return [
    top,
    h("div.columns", pair.documents.map(side)),
    remarks(pair.remarks),
    pair.layers.length > 0 && section([`Similarity ${pair.similarity.toFixed(3)}`, h("small", "as the run measures it; the layers add up to it")], layerCards(pair.layers)),
    pair.vector.length > 0 && section(["Three-layer vector", h("small", "each from 0 to 1")], layerCards(pair.vector)),
    pair.events.length > 0 && section("Matching events",
      pair.events.map((m) => h("div.columns.match", match(m.first, m.first_sentence), match(m.second, m.second_sentence)))),
    pair.paths.length > 0 && section("Lexicon paths", h("div.paths", pair.paths.map((steps) => h("p", steps.map((step) => h("span", step)))))),
  ];
}
