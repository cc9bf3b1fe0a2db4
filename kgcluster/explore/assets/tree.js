// The tree of clusters down to the chosen level, and the control that chooses the level.

class ClusterTree {
  constructor(list, onLevelChosen) {
    this.list = list;
    const choice = (level) => {
      const input = h("input", { type: "radio", name: "level", value: level, onchange: () => onLevelChosen(level) });
      const hint = level ? (level < 0 ? "Coarser" : "Finer") : "The run's own clusters";
      return h("label", { title: hint }, input, h("span", count(onLevel(level).length)));
    };
    fill($("levels"), h("small", "Coarser"), h("div", DATA.levels.map(choice)), h("small", "Finer"));
    $("levels").hidden = DATA.levels.length < 2;
    list.addEventListener("keydown", (event) => this.#step(event));
  }

  update() {
    const hadFocus = this.list.contains(document.activeElement);
    if (this.level !== state.level) {
      this.level = state.level;
      this.links = new Map();
      fill(this.list, this.#branches(onLevel(DATA.levels[0])));
      $("levels").querySelector(`[value="${this.level}"]`).checked = true;
    }
    const current = this.links.get(state.cluster);
    for (const link of this.links.values()) link.ariaCurrent = link === current ? "true" : null;
    this.#makeTabStop(current ?? this.list.querySelector("a"));
    if (hadFocus) current?.focus();
    if (current) reveal(current, this.list);
  }

  #branches(siblings) {
    return siblings.map((cluster) => this.#branch(cluster));
  }

  #branch(cluster) {
    const isLeaf = cluster.level === this.level || !cluster.children.length;
    if (!isLeaf && cluster.children.length === 1) return this.#branch(cluster.children[0]);
    const attributes = { href: clusterRoute(cluster), "--colour": cluster.colour };
    const link = h(isLeaf ? "a.leaf" : "a.branch", attributes,
      isLeaf && swatch(cluster), h("bdi.name", cluster.label), h("span.value", count(cluster.size)));
    this.links.set(cluster, link);
    return h("li", link, !isLeaf && h("ul", this.#branches(cluster.children)));
  }

  /** The whole tree is one stop for the Tab key. The arrow keys move inside it. */
  #makeTabStop(chosen) {
    for (const link of this.links.values()) link.tabIndex = link === chosen ? 0 : -1;
  }

  #step(event) {
    const links = [...this.links.values()];
    const at = links.indexOf(event.target);
    const next = links[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: links.length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    this.#makeTabStop(next);
    next.focus();
  }
}
