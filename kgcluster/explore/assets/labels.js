// The clusters' labels on the map. One that finds no free place is hidden until zooming makes room.

const EDGE = 5;
const [BUSY, CROWDED] = [10, 30];
const MOST_LABELS = 400;
const SIDES = [[0, -1], [0, 1], [1, 0], [-1, 0]];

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
    for (const item of this.items) Object.assign(item, { width: item.element.offsetWidth, height: item.element.offsetHeight, sides: null });
  }

  /** `view` projects dots to pixels. `taken` holds boxes to stay clear of. Lit clusters choose first. */
  place(view, taken, isLit) {
    const gap = this.crowded && view.scale < 1.4 * view.wholeScale ? 13 : 3; // so that dots show between the labels
    for (const item of this.items) item.lit = item.cluster.dots.some(isLit);
    for (const item of [...this.items].sort((a, b) => b.lit - a.lit)) {
      const box = this.#places(item, view).find((place) => !taken.some((other) => overlap(place, other, gap)));
      item.element.style.visibility = box ? "visible" : "hidden";
      item.element.classList.toggle("faint", !item.lit);
      if (!box) continue;
      taken.push(box);
      item.element.style.transform = `translate(${Math.round(box.left)}px, ${Math.round(box.top)}px)`;
    }
  }

  /** On the cluster's anchor or beside it, best first. If that is out of view, on the dots in view. */
  #places(item, view) {
    const { cluster, width, height } = item;
    const seen = view.shows(cluster.anchor) ? [cluster.anchor] : cluster.dots.filter((dot) => view.shows(dot));
    if (!seen.length) return [];
    const [x, y] = view.project(leastBy(seen, (dot) => distance(dot, cluster.anchor)));
    const radius = cluster.radius * view.scale;
    const reach = cluster === state.cluster ? Math.max(radius, 16) : radius * 0.75;
    item.sides ??= clearestSides(item, view.wholeScale); // just once, so that labels do not hop about
    const beside = item.sides.map((side) => shift(item, side, reach));
    const within = [0, -height / 2, height / 2].map((down) => [0, down]);
    const shifts = radius < 1.5 * height ? beside : [...within, ...beside]; // a label would hide a small cluster
    const slides = this.crowded ? [0] : [0, -width / 3, width / 3];
    return shifts.flatMap(([right, down]) => (right ? [0] : slides).map((slide) => ({
      left: clamp(x + right + slide - width / 2, EDGE, view.width - width - EDGE),
      top: clamp(y + down - height / 2, EDGE, view.height - height - EDGE),
      width,
      height,
    })));
  }
}

const shift = ({ width, height }, [right, down], reach) => [right * (width / 2 + reach + 4), down * (height / 2 + reach)];

/** The sides of a cluster where its label hides the fewest dots. */
function clearestSides(item, scale) {
  const { cluster: { anchor, radius }, width, height } = item;
  const hidden = (side) => {
    const [right, down] = shift(item, side, radius * scale);
    const isUnder = (dot) =>
      Math.abs((anchor.y - dot.y) * scale - down) < height / 2 && Math.abs((dot.x - anchor.x) * scale - right) < width / 2;
    return dots.filter(isUnder).length + (right ? 3 : 0); // above or below reads better
  };
  return SIDES.map((side) => [hidden(side), side]).sort((a, b) => a[0] - b[0]).slice(0, 2).map(([, side]) => side);
}

function overlap(a, b, gap) {
  const across = a.left < b.left + b.width + gap && b.left < a.left + a.width + gap;
  return across && a.top < b.top + b.height + gap && b.top < a.top + a.height + gap;
}
