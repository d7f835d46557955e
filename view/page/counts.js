// A chart for each emitter and gas, of its count over the shot.

import {byId, make, setText} from "./dom.js";
import {coalesced, pause, requestJson} from "./server.js";

const maxChartPoints = 300;
const exact = new Intl.NumberFormat("en");

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function makeShape(tag, attributes) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  return shape;
}

/**
 * @param {Series} series
 * @param {number} frameCount
 */
function makeRow({name, isGas, counts}, frameCount) {
  const peak = counts.reduce((a, b) => Math.max(a, b), 0);
  const step = Math.ceil(frameCount / maxChartPoints);
  const points = [];
  let right = 0;
  for (let index = 0; index < counts.length; index += step) {
    right = index / Math.max(frameCount - 1, 1);
    points.push(`${right},${1 - Math.max(...counts.slice(index, index + step)) / Math.max(peak, 1)}`);
  }
  const chart = makeShape("svg", {viewBox: "0 -0.1 1 1.12", preserveAspectRatio: "none"});
  chart.append(makeShape("polygon", {points: `0,1 ${points.join(" ")} ${right},1`}),
               makeShape("polyline", {points: points.join(" ")}));
  const label = make("span", "name", name);
  label.title = name;
  const scale = make("span", "peak", `${isGas ? "voxels, " : ""}peak ${exact.format(peak)}`);
  return make("div", "series", make("p", "", label, make("span", "number"), scale), make("div", "chart", chart));
}

export class CountsPanel {
  /** @param {import("./model.js").Model} model */
  constructor(model) {
    this.model = model;
    /** @type {Series[]} */
    this.series = [];
    this.version = "";
    this.list = byId("counts");
    this.fetch = coalesced(async () => {
      this.series = await requestJson("counts") || this.series;
      this.list.replaceChildren(...this.series.map((series) => makeRow(series, model.frames.length)));
      model.onChange();
      await pause(200);
    });
  }

  update() {
    const {model} = this;
    const {simulation} = model.state;
    const version = simulation ? `${simulation.key} ${simulation.counted}` : "";
    if (version !== this.version) this.fetch();
    this.version = version;
    byId("counts-panel").hidden = this.series.length === 0;
    const index = model.indexOf(model.playhead);
    this.list.style.setProperty("--playhead", String(index / Math.max(model.frames.length - 1, 1)));
    this.list.querySelectorAll(".number").forEach((label, row) => {
      const count = this.series[row].counts[index];
      setText(label, count === undefined ? "–" : exact.format(count));
    });
  }
}
