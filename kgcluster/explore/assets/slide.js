// Painting thousands of dots takes longer than a frame, so a pan slides the last picture and repaints now and then.

const LONGEST_SLIDE = 120;
const REST_MILLISECONDS = 80;

class Slide {
  constructor(view, plot) {
    this.view = view;
    this.figure = plot.model;
    this.canvas = plot.canvas_view.primary.el;
    this.canvas.style.clipPath = "inset(1px)"; // Bokeh never clears the first row and column
    plot.repainted.connect(() => this.#painted());
    this.#painted();
  }

  /** Call when the view has moved, before Bokeh's next frame. */
  follow() {
    const { view, painted } = this;
    const [right, down] = [(painted.x - view.centre.x) * view.scale, (view.centre.y - painted.y) * view.scale];
    const isPan = Math.abs(view.scale / painted.scale - 1) < 1e-6;
    this.figure.hold_render = isPan && Math.hypot(right, down) < LONGEST_SLIDE;
    if (isPan) this.canvas.style.translate = `${right}px ${down}px`;
    clearTimeout(this.resting);
    this.resting = setTimeout(() => (this.figure.hold_render = false), REST_MILLISECONDS);
  }

  #painted() {
    this.painted = { ...this.view.centre, scale: this.view.scale };
    this.canvas.style.translate = "";
  }
}
