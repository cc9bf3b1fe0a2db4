// The map. Bokeh draws the dots and handles dragging, wheel and pinch; it is never given any text.

const ZOOM_STEP = 1.5;
const MARGIN = 44;

class DocumentMap {
  constructor(root) {
    this.root = root;
    this.labels = new Labels($("labels"));
    this.x = new Bokeh.Range1d({ start: -1, end: 1 });
    this.y = new Bokeh.Range1d({ start: -1, end: 1 });
    const wheel = new Bokeh.WheelZoomTool({ zoom_on_axis: false, speed: 1 / 400 });
    const figure = Bokeh.Plotting.figure({
      x_range: this.x, y_range: this.y, x_axis_type: null, y_axis_type: null, sizing_mode: "stretch_both",
      tools: [new Bokeh.PanTool(), wheel], toolbar_location: null, min_border: 0,
      lod_threshold: null, lod_interval: 0, // else Bokeh leaves out most dots during a drag
      background_fill_color: null, border_fill_color: null, outline_line_color: null,
    });
    figure.toolbar.active_scroll = wheel;
    const layer = () => figure.scatter({
      x: { field: "x" }, y: { field: "y" }, fill_color: { field: "colour" }, line_color: null,
      source: new Bokeh.ColumnDataSource({ data: { x: [], y: [], colour: [] } }),
    });
    [this.dimLayer, this.litLayer] = [layer(), layer()];
    this.#resized();
    this.drawn = Bokeh.Plotting.show(figure, $("plot")).then((plot) => (this.slide = new Slide(this, plot)));
    for (const range of [this.x, this.y]) {
      range.change.connect(() => {
        this.slide?.follow();
        this.#moved();
      });
    }
    new ResizeObserver(() => this.#resized()).observe(root);
    this.#listenToPointer();
    this.#listenToControls();
  }

  /** Pixels for each unit of the layout. */
  get scale() {
    return this.width / (this.x.end - this.x.start);
  }

  get centre() {
    return { x: (this.x.start + this.x.end) / 2, y: (this.y.start + this.y.end) / 2 };
  }

  project(dot) {
    return [(dot.x - this.x.start) * this.scale, ((this.y.end - dot.y) / (this.y.end - this.y.start)) * this.height];
  }

  shows(dot) {
    return dot.x > this.x.start && dot.x < this.x.end && dot.y > this.y.start && dot.y < this.y.end;
  }

  /** Follow the state: colour by its level, and dim all but its cluster and its matches. */
  update() {
    const { level, cluster, matches, dot: chosen } = state;
    if (this.level !== level) this.labels.show(onLevel((this.level = level)));
    this.isLit = (dot) => (!cluster || dot.homes.includes(cluster.index)) && (!matches || matches.has(dot.id));
    const columns = (some) => ({
      x: Float32Array.from(some, (dot) => dot.x),
      y: Float32Array.from(some, (dot) => dot.y),
      colour: some.map((dot) => homeOf(dot, level).colour),
    });
    this.dimLayer.glyph.fill_alpha = matches ? 0.19 : 0.36; // scattered matches need more contrast than an island
    this.dimLayer.data_source.data = columns(dots.filter((dot) => !this.isLit(dot)));
    this.litLayer.data_source.data = columns(dots.filter(this.isLit));
    const target = chosen ?? cluster?.anchor;
    if (target && !this.shows(target)) this.#look(target, this.scale);
    this.#moved();
  }

  showAll() {
    const reach = (axis) => dots.reduce((most, dot) => Math.max(most, Math.abs(dot[axis])), 0.5);
    const margin = Math.min(MARGIN, this.width / 16);
    this.wholeScale = Math.min((this.width / 2 - margin) / reach("x"), (this.height / 2 - MARGIN) / reach("y"));
    this.#look({ x: 0, y: 0 }, this.wholeScale);
  }

  #zoom(factor) {
    this.#look(this.centre, clamp(this.scale * factor, this.wholeScale / 2, this.wholeScale * 200));
  }

  #look({ x, y }, scale) {
    this.x.setv({ start: x - this.width / scale / 2, end: x + this.width / scale / 2 });
    this.y.setv({ start: y - this.height / scale / 2, end: y + this.height / scale / 2 });
  }

  #resized() {
    // While another view hides the map, it keeps its last size.
    const [width, height] = [this.root.clientWidth, this.root.clientHeight];
    if (!width || (width === this.width && height === this.height)) return;
    Object.assign(this, { width, height });
    this.labels.measure();
    this.showAll();
  }

  #moved() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => {
      this.size = Math.round(clamp(DATA.spacing * this.scale * 0.9, 2.5, 15) * 2) / 2;
      const isFew = state.matches && state.matches.size < dots.length / 10;
      this.dimLayer.glyph.size = this.size;
      this.litLayer.glyph.size = isFew ? Math.max(this.size, 7) : this.size;
      const fixtures = [...this.root.querySelectorAll(".fixture")];
      const taken = fixtures.map((e) => ({ left: e.offsetLeft, top: e.offsetTop, width: e.offsetWidth, height: e.offsetHeight }));
      if (state.dot) {
        const [left, top] = this.project(state.dot);
        taken.push({ left: left - 8, top: top - 8, width: 16, height: 16 });
      }
      this.labels.place(this, taken, this.isLit);
      this.point(null);
    });
  }

  /** Ring a dot, or with null go back to ringing the chosen document. */
  point(dot) {
    const ringed = dot ?? state.dot;
    $("tip").hidden = true;
    $("ring").hidden = !ringed?.homes.length;
    if ($("ring").hidden) return;
    const [left, top] = this.project(ringed);
    $("ring").style.cssText = `left: ${left}px; top: ${top}px; --size: ${this.size + 9}px`;
  }

  #dotAt(event) {
    const box = this.root.getBoundingClientRect();
    const at = { x: this.x.start + (event.clientX - box.left) / this.scale, y: this.y.end - (event.clientY - box.top) / this.scale };
    const nearest = leastBy(dots, (dot) => distance(dot, at));
    return distance(nearest, at) * this.scale < (event.pointerType === "touch" ? 24 : 12) ? nearest : null;
  }

  #hover(dot) {
    this.point(dot);
    if (!dot) return;
    const [x, y] = this.project(dot);
    const home = homeOf(dot, state.level);
    const tip = fill($("tip"), h("b", swatch(home), home.label), h("p", excerpt(dot.text, searchWords())), h("small", dot.id));
    tip.hidden = false;
    tip.style.left = `${clamp(x - tip.offsetWidth / 2, 8, this.width - tip.offsetWidth - 8)}px`;
    tip.style.top = `${y > this.height / 2 ? y - tip.offsetHeight - 16 : y + 16}px`;
  }

  #listenToPointer() {
    const on = (type, listener) => $("plot").addEventListener(type, listener, { capture: true });
    let pressed = null;
    on("pointermove", (event) => this.#hover(event.buttons ? null : this.#dotAt(event)));
    $("plot").addEventListener("pointerleave", () => this.point(null));
    on("pointerdown", (event) => (pressed = event.isPrimary && !event.button ? event : null));
    on("pointerup", (event) => {
      if (!pressed || distance(pressed, event) > 5) return;
      const dot = this.#dotAt(event);
      location.hash = dot ? route("document", dot.id) : route();
    });
    $("labels").addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15);
    }, { passive: false });
  }

  #listenToControls() {
    const pan = (right, up) => () => {
      const { x, y } = this.centre;
      this.#look({ x: x + (60 * right) / this.scale, y: y + (60 * up) / this.scale }, this.scale);
    };
    const [closer, further, all] = [() => this.#zoom(ZOOM_STEP), () => this.#zoom(1 / ZOOM_STEP), () => this.showAll()];
    $("zoom-in").onclick = closer;
    $("zoom-out").onclick = further;
    $("zoom-all").onclick = all;
    const keys = {
      "+": closer, "=": closer, "-": further, 0: all,
      ArrowLeft: pan(-1, 0), ArrowRight: pan(1, 0), ArrowUp: pan(0, 1), ArrowDown: pan(0, -1),
    };
    this.root.addEventListener("keydown", (event) => {
      if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    });
  }
}
