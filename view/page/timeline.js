// The timeline: a ruler of frames, how far each has come, and the playhead.

import {clearedContext, onDrag, themeValue} from "./dom.js";
import {qualityNames} from "./model.js";

export class Timeline {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./model.js").Model} model
   */
  constructor(canvas, model) {
    this.canvas = canvas;
    this.model = model;
    onDrag(canvas, (event) => model.seek(Math.floor(event.offsetX / canvas.clientWidth * model.frames.length)));
  }

  draw() {
    const {canvas, model} = this;
    const {frames, state} = model;
    const context = clearedContext(canvas);
    if (frames.length === 0) return;
    canvas.setAttribute("aria-valuemin", String(frames[0]));
    canvas.setAttribute("aria-valuemax", String(frames[frames.length - 1]));
    canvas.setAttribute("aria-valuenow", String(model.playhead));

    const height = canvas.clientHeight;
    const cell = canvas.clientWidth / frames.length;
    const stripTop = Math.round(0.72 * height);
    /** @type {(first: number, last: number, color: string) => void} */
    const mark = (first, last, color) => {
      context.fillStyle = color;
      const [begin, end] = [model.indexOf(first), model.indexOf(last) + 1];
      // Wide cells are drawn apart, and narrow ones as one bar.
      for (let index = begin, step = cell > 6 ? 1 : end - begin; index < end; index += step) {
        const left = Math.round(index * cell);
        const width = Math.round((index + step) * cell) - left - (cell > 6 ? 1 : 0);
        context.fillRect(left, stripTop, Math.max(width, 1), Math.round(0.18 * height));
      }
    };
    mark(frames[0], frames[frames.length - 1], themeValue("control"));
    for (const [first, last] of state.simulation ? state.simulation.held : []) {
      if (last >= frames[0]) mark(first, last, themeValue("simulated"));
    }
    for (const [first, last] of state.failed) mark(first, last, themeValue("error"));
    const colors = qualityNames.map(themeValue);
    for (const {frame, quality} of state.pictures) mark(frame, frame, colors[quality]);

    context.font = `${Math.round(0.27 * height)}px ${themeValue("mono")}`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    this.drawRuler(context, cell, stripTop);
    this.drawPlayhead(context, (model.indexOf(model.playhead) + 0.5) * cell);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} cell
   * @param {number} stripTop
   */
  drawRuler(context, cell, stripTop) {
    const {frames} = this.model;
    const room = context.measureText(`${frames[frames.length - 1]}`).width + 36;
    const decade = Math.pow(10, Math.max(Math.floor(Math.log10(room / cell)), 0));
    const step = decade * ([1, 2, 5].find((multiple) => multiple * decade * cell >= room) || 10);
    context.fillStyle = themeValue("muted");
    const isEven = frames[frames.length - 1] - frames[0] + 1 === frames.length;
    for (let index = isEven ? ((-frames[0] % step) + step) % step : 0; index < frames.length; index += step) {
      const x = (index + 0.5) * cell;
      const half = context.measureText(`${frames[index]}`).width / 2;
      context.fillRect(Math.round(x), stripTop - 6, 1, 4);
      const isCovered = Math.abs(index - this.model.indexOf(this.model.playhead)) * cell < 2 * half + 12;
      if (!isCovered && x > half && x < this.canvas.clientWidth - half)
        context.fillText(`${frames[index]}`, x, 0.26 * this.canvas.clientHeight);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {number} x
   */
  drawPlayhead(context, x) {
    const {clientWidth, clientHeight} = this.canvas;
    const text = `${this.model.playhead}`;
    const half = context.measureText(text).width / 2 + 7;
    const centre = Math.min(Math.max(x, half), clientWidth - half);
    context.fillStyle = themeValue("accent");
    context.fillRect(Math.round(x) - 1, 0.3 * clientHeight, 2, clientHeight);
    context.fillRect(centre - half, 0.04 * clientHeight, 2 * half, 0.42 * clientHeight);
    context.fillStyle = themeValue("stage");
    context.fillText(text, centre, 0.26 * clientHeight);
  }
}
