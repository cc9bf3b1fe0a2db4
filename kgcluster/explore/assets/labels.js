// The clusters' labels on the map. One that finds no free place is hidden until zooming makes room.

const EDGE = 5;
const [BUSY, CROWDED] = [10, 30];
const MOST_LABELS = 400;

class Labels {
  constructor(layer) {
    this.layer = layer;
    this.items = [];
  }

  show(peers) {
    const labelled = peers.filter((cluster) => cluster.anchor).sort((a, b) => b.size - a.size).slice(0, MOST_LABELS);
    this.items = labelled.map((cluster) => {
      const attributes = { href: clusterRoute(cluster), tabindex: -1, draggable: "false", "--colour": cluster.colour };
      return { cluster, element: h("a.label", attributes, h("bdi", cluster.label)) };
    });
    this.crowded = labelled.length > CROWDED;
    this.layer.className = this.crowded ? "crowded" : labelled.length > BUSY ? "busy" : "";
    this.gap = this.crowded ? 13 : 3; // so that the dots still show between many labels
    fill(this.layer, this.items.map((item) => item.element));
    this.measure();
  }

  /** A label that wraps is left as wide as it may be, so it is narrowed here to its longest line. */
  measure() {
    const lineWidth = ({ element }) => {
      const range = new Range();
      range.selectNodeContents(element.firstChild);
      return Math.ceil(range.getBoundingClientRect().width) + 1;
    };
    for (const { element } of this.items) element.firstChild.style.width = "";
    this.items.map(lineWidth).forEach((width, index) => (this.items[index].element.firstChild.style.width = `${width}px`));
    for (const item of this.items) Object.assign(item, { width: item.element.offsetWidth, height: item.element.offsetHeight });
  }

  /** `view` projects dots to pixels. `taken` holds boxes to stay clear of. Lit clusters choose first. */
  place(view, taken, isLit) {
    for (const item of this.items) item.lit = item.cluster.dots.some(isLit);
    for (const item of [...this.items].sort((a, b) => b.lit - a.lit)) {
      const box = this.#places(item, view).find((place) => !taken.some((other) => overlap(place, other, this.gap)));
      item.element.style.visibility = box ? "visible" : "hidden";
      item.element.classList.toggle("faint", !item.lit);
      if (!box) continue;
      taken.push(box);
      item.element.style.transform = `translate(${Math.round(box.left)}px, ${Math.round(box.top)}px)`;
    }
  }

  /** On the cluster's anchor or beside it, nearest first. If that is out of view, on the dots in view. */
  #places({ cluster, width, height }, view) {
    const seen = view.shows(cluster.anchor) ? [cluster.anchor] : cluster.dots.filter((dot) => view.shows(dot));
    if (!seen.length) return [];
    const [x, y] = view.project(leastBy(seen, (dot) => distance(dot, cluster.anchor)));
    const radius = (Math.sqrt(cluster.dots.length) * view.pitch) / 2;
    const beside = height / 2 + (cluster === state.cluster ? Math.max(radius, 28) : radius * 0.8);
    // A label would hide a small cluster, so it goes above or below one.
    const rises = radius < height ? [-beside, beside] : [0, -height / 2, height / 2, -beside, beside];
    const slides = this.crowded ? [0] : [0, -width / 3, width / 3];
    return rises.flatMap((rise) => slides.map((slide) => ({
      left: clamp(x + slide - width / 2, EDGE, view.width - width - EDGE),
      top: clamp(y + rise - height / 2, EDGE, view.height - height - EDGE),
      width,
      height,
    })));
  }
}

function overlap(a, b, gap) {
  const across = a.left < b.left + b.width + gap && b.left < a.left + a.width + gap;
  return across && a.top < b.top + b.height + gap && b.top < a.top + a.height + gap;
}
