// Draws the picture, with its wipe, its guides and the picked particle, at the chosen zoom.

import {project} from "./camera.js";
import {clamp, clearedContext, themeValue} from "./dom.js";

const margin = 12;
const nearClip = 1e-3;

/** @param {Float32Array} color Linear levels, which are scaled down if one is above 1. */
function cssColor(color) {
  const scale = Math.max(1, ...color);
  return `rgb(${Array.from(color, (level) => Math.round(255 * Math.pow(Math.max(level, 0) / scale, 1 / 2.2)))})`;
}

/** @type {(numbers: Float32Array, at: number) => Vec3} */
const pointAt = (numbers, at) => [numbers[at], numbers[at + 1], numbers[at + 2]];

export class Stage {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    /** @type {Size} */
    this.size = {width: 16, height: 9};
    /**
     * Unless the picture is fitted: its CSS pixels a pixel, and the offset of its centre.
     * @type {{ scale: number, x: number, y: number } | null}
     */
    this.zoom = null;
    /** The share of the stage's width that lies left of the wipe. */
    this.wipe = 0.5;
  }

  /** Returns where the picture's corner is on the canvas, and its scale. */
  placement() {
    const {clientWidth, clientHeight} = this.canvas;
    const fitted = Math.max(
        Math.min((clientWidth - 2 * margin) / this.size.width, (clientHeight - margin) / this.size.height), 1e-3);
    const {scale, x, y} = this.zoom || {scale: fitted, x: 0, y: margin / 2};
    /** @param {number} length */
    const snapped = (length) => Math.round(length * devicePixelRatio) / devicePixelRatio;
    return {
      scale,
      x,
      y,
      left: snapped((clientWidth - this.size.width * scale) / 2 + x),
      top: snapped((clientHeight - this.size.height * scale) / 2 + y)
    };
  }

  /**
   * Returns the picture's coordinates under the pointer.
   * @param {MouseEvent} event
   */
  pixelAt(event) {
    const {scale, left, top} = this.placement();
    return {x: (event.offsetX - left) / scale, y: (event.offsetY - top) / scale};
  }

  /**
   * Zooms about the pointer.
   * @param {MouseEvent} event
   * @param {number} factor
   */
  zoomBy(event, factor) {
    const pixel = this.pixelAt(event);
    const {scale, x, y} = this.placement();
    const next = clamp(scale * factor, 0.02, 64);
    this.zoom = {
      scale: next,
      x: x + (scale - next) * (pixel.x - this.size.width / 2),
      y: y + (scale - next) * (pixel.y - this.size.height / 2)
    };
  }

  /**
   * @param {number} across
   * @param {number} down
   */
  panBy(across, down) {
    const {scale, x, y} = this.placement();
    this.zoom = {scale, x: x + across, y: y + down};
  }

  /**
   * @param {Size} size
   * @param {(context: CanvasRenderingContext2D, scale: number) => void} paint This draws in the picture's pixels.
   */
  within(size, paint) {
    this.size = size;
    const context = clearedContext(this.canvas);
    const {scale, left, top} = this.placement();
    context.save();
    context.translate(left, top);
    context.scale(scale, scale);
    context.strokeStyle = themeValue("line");
    context.lineWidth = 2 / scale;
    context.strokeRect(0, 0, size.width, size.height);
    context.beginPath();
    context.rect(0, 0, size.width, size.height);
    context.clip();
    context.lineWidth = 1 / scale;
    paint(context, scale);
    context.restore();
  }

  /**
   * @param {Picture} picture
   * @param {Picture | null} before
   * @param {Vec3 | null} picked
   */
  drawPicture(picture, before, picked) {
    this.within(picture, (context, scale) => {
      /** @param {Picture} drawn */
      const draw = ({bitmap, width, height}) => {
        // A finished picture that is zoomed in shows its pixels as they are.
        context.imageSmoothingEnabled = !this.zoom || bitmap.width < picture.width || scale * devicePixelRatio < 2;
        context.imageSmoothingQuality = bitmap.width > 2 * scale * devicePixelRatio * picture.width ? "medium" : "low";
        // A picture from before a change of resolution keeps its shape.
        const fit = Math.min(picture.width / width, picture.height / height);
        context.drawImage(bitmap, (picture.width - fit * width) / 2, (picture.height - fit * height) / 2, fit * width,
                          fit * height);
      };
      draw(picture);
      if (before) {
        context.save();
        context.beginPath();
        context.rect(0, 0, Math.max((this.wipe * this.canvas.clientWidth - this.placement().left) / scale, 0),
                     picture.height);
        context.clip();
        context.fillStyle = themeValue("stage");
        context.fill();
        draw(before);
        context.restore();
      }
      if (picture.viewpoint && picture.guides) this.drawGuides(context, picture.viewpoint, picture.guides);
      if (picture.viewpoint && picked) this.drawRing(context, project(picture.viewpoint, picture, picked), scale);
    });
  }

  /**
   * @param {Sketch} sketch
   * @param {View} view
   */
  drawSketch(sketch, view) {
    this.within(this.size, (context, scale) => {
      context.fillStyle = "#000";
      context.fillRect(0, 0, this.size.width, this.size.height);
      this.drawGuides(context, view, sketch.guides);
      const side = 2 / scale;
      for (let at = 0; at < sketch.points.length; at += 6) {
        const [x, y, depth] = project(view, this.size, pointAt(sketch.points, at));
        // Neighbours are alike in colour, and changing it is what takes the time.
        if (at % 96 === 0)
          context.fillStyle = cssColor(sketch.points.subarray(at + 3, at + 6).map((level) => level + 0.05));
        if (depth > nearClip) context.fillRect((x / depth) - side / 2, (y / depth) - side / 2, side, side);
      }
    });
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {View} view
   * @param {Float32Array} lines
   */
  drawGuides(context, view, lines) {
    context.globalAlpha = 0.7;
    context.beginPath();
    for (let at = 0; at < lines.length; at += 9) {
      const [near, far] =
          [at, at + 3].map((end) => project(view, this.size, pointAt(lines, end))).sort((a, b) => a[2] - b[2]);
      if (far[2] > nearClip) {
        const hidden = near[2] < nearClip ? (nearClip - near[2]) / (far[2] - near[2]) : 0;
        const [x, y, depth] = near.map((value, axis) => value + hidden * (far[axis] - value));
        context.moveTo(x / depth, y / depth);
        context.lineTo(far[0] / far[2], far[1] / far[2]);
      }
      if (lines[at + 6] === lines[at + 15]) continue;
      context.strokeStyle = cssColor(lines.subarray(at + 6, at + 9));
      context.stroke();
      context.beginPath();
    }
    context.globalAlpha = 1;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Vec3} projected
   * @param {number} scale
   */
  drawRing(context, [x, y, depth], scale) {
    if (depth < nearClip) return;
    context.beginPath();
    context.arc(x / depth, y / depth, 9 / scale, 0, 2 * Math.PI);
    for (const [color, width] of /** @type {const} */ ([["#000", 4], ["#6fe3ff", 2]])) {
      context.strokeStyle = color;
      context.lineWidth = width / scale;
      context.stroke();
    }
  }
}
