// The SPARQL editor. It is built once, so that a query and its results are still there after following a link.

const DOWNLOADS = {
  rows: { csv: "text/csv", tsv: "text/tab-separated-values", json: "application/sparql-results+json" },
  triples: { ttl: "text/turtle", nt: "application/n-triples", jsonld: "application/ld+json" },
};

class Editor {
  constructor() {
    const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && this.form.requestSubmit();
    const onsubmit = (event) => {
      event.preventDefault();
      this.run();
    };
    this.text = h("textarea", { name: "query", rows: 12, spellcheck: "false", autocapitalize: "off", "aria-label": "SPARQL query", onkeydown });
    this.parameters = h("span.parameters");
    this.results = h("div.results", { "aria-live": "polite" });
    this.form = h("form", { onsubmit }, this.text, h("div.actions", h("button.primary", "Run"), h("small", "Ctrl+Enter"), this.parameters));
    const choose = (query) => () => {
      this.load(query);
      this.run();
      this.form.scrollIntoView({ block: "nearest" });
    };
    const about = (query) => query.about.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
    this.choices = new Map(DATA.queries.map((query) => [query, h("button", { onclick: choose(query) }, h("b", query.name), h("small", about(query)))]));
    const prefixes = h("details", h("summary", "Prefixes, which need no declaring"), facts(Object.entries(DATA.prefixes)));
    this.element = h("div.editor",
      h("div", heading("SPARQL"), h("p.hint", "The default graph is the union of all graphs. Other clients can use ", h("code", new URL("sparql", location).href), "."),
        this.form, this.results, prefixes),
      section("Packaged queries", h("div.packaged", [...this.choices.values()])));
    this.load(DATA.queries.find((query) => query.name === "clusters"));
  }

  load(query) {
    this.packaged = query;
    this.text.value = query.text;
    for (const [other, button] of this.choices) button.ariaCurrent = other === query ? "true" : null;
    const field = ([name, isInteger]) => h("label", `?${name}`, h("input", { name: `$${name}`, type: isInteger ? "number" : "text", placeholder: "any" }));
    fill(this.parameters, Object.entries(query.parameters).map(field));
  }

  async run() {
    this.running?.abort(); // the server then stops the query before
    const { signal } = (this.running = new AbortController());
    const asked = { ...Object.fromEntries(new FormData(this.form)), packaged: this.packaged.name };
    fill(this.results, h("p.hint", "Running…"));
    const content = await this.#post(asked, signal).then(async (response) => this.#table(await response.json(), asked)).catch(failure);
    if (!signal.aborted) fill(this.results, content);
  }

  #post(fields, signal) {
    return request("api/query", { method: "POST", body: new URLSearchParams(fields), signal });
  }

  #table({ columns, rows, more, triples }, asked) {
    const download = ([extension, format]) =>
      h("button", { onclick: () => this.#download({ ...asked, format }, extension) }, extension.toUpperCase());
    return [
      h("div.actions", h("b", more ? `The first ${plural(rows.length, "row")}` : plural(rows.length, "row")),
        h("small", more ? "Download all" : "Download"), Object.entries(DOWNLOADS[triples ? "triples" : "rows"]).map(download)),
      h("div.scroller", { tabindex: 0 }, h("table",
        h("thead", h("tr", columns.map((name) => h("th", { scope: "col" }, name)))),
        h("tbody", rows.map((row) => h("tr", row.map(resultCell)))))),
    ];
  }

  async #download(fields, extension) {
    try {
      const href = URL.createObjectURL(await (await this.#post(fields)).blob());
      h("a", { href, download: `results.${extension}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      this.results.prepend(failure(error));
    }
  }
}

/** Only documents and clusters become links. Any other IRI stays text, whatever its scheme. */
function resultCell(cell) {
  const cluster = cell.cluster && findCluster(...cell.cluster);
  const href = cluster ? clusterRoute(cluster) : "document" in cell && route("document", cell.document);
  const link = href && h("a", { href, title: cluster?.label }, cluster && swatch(cluster), cell.text);
  return h(cell.iri ? "td.iri" : "td", { title: cell.iri, dir: "auto" }, link || cell.text);
}

let editor;

async function editorSheet() {
  if (!editor) (editor = new Editor()).run();
  return editor.element;
}
