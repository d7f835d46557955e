// What the page knows: the server's last state, and the controls, which the page owns and sends.

import {clamp} from "./dom.js";
import {coalesced, pause, requestJson} from "./server.js";

export const qualityNames = ["draft", "medium", "full"];

export class Model {
  /**
   * @param {State} state
   * @param {() => void} onChange
   */
  constructor(state, onChange) {
    this.state = state;
    this.controls = {...state.controls, isPlaying: false};
    this.isConnected = true;
    /** @type {number[]} */
    this.frames = [];
    /** @type {Map<number, Listed>} */
    this.pictures = new Map();
    this.onChange = onChange;
    /** How many changes of the controls the page has made, and how many of them the server has had. */
    this.changes = {made: 0, answered: 0};
    this.send = coalesced(async () => {
      const {made} = this.changes;
      const reply = await requestJson("controls", {}, {method: "POST", body: JSON.stringify(this.controls)});
      if (reply) this.receive(reply);
      this.changes.answered = made;
    });
    this.receive(state);
    if (state.controls.isPlaying) this.send();
  }

  /** Follows the server's state for as long as the page is open. */
  async follow() {
    for (;;) {
      const state = await requestJson("state", {after: this.state.revision});
      this.isConnected = state !== null;
      if (state) this.receive(state);
      this.onChange();
      await pause(state ? (this.controls.isPlaying ? 100 : 10) : 2000);
    }
  }

  /** @param {State} state */
  receive(state) {
    if (state.revision < this.state.revision) return;
    const {outline} = state;
    const hasSameFrames = outline && this.state.outline && String(outline.frames) === String(this.state.outline.frames);
    this.state = state;
    // Another page may have changed the controls.
    const isSettled = this.changes.made === this.changes.answered && !this.controls.isPlaying;
    if (isSettled && !state.controls.isPlaying) Object.assign(this.controls, state.controls);
    this.pictures = new Map(state.pictures.map((listed) => [listed.frame, listed]));
    if (outline) {
      if (!hasSameFrames || this.frames.length === 0) {
        this.frames =
            outline.frames.flatMap(([first, last]) => Array.from({length: last - first + 1}, (_, i) => first + i));
      }
      const {frame, layer} = this.controls;
      this.controls.frame = this.frames[this.indexOf(frame !== null ? frame : state.controls.frame || 0)];
      if (!outline.layers.includes(layer)) this.controls.layer = outline.layers[0];
      if (outline.isFlat) this.controls.camera = null;
    }
    this.onChange();
  }

  /** @param {Partial<Controls>} changes */
  change(changes) {
    Object.assign(this.controls, changes);
    ++this.changes.made;
    this.send();
    this.onChange();
  }

  /**
   * Returns the index of the first frame from this one on, or else of the last.
   * @param {number} frame
   */
  indexOf(frame) {
    let [low, high] = [0, this.frames.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.frames[middle] < frame)
        low = middle + 1;
      else
        high = middle;
    }
    return low;
  }

  /** @param {number} frame */
  hasFailed(frame) {
    return !this.pictures.has(frame) && this.state.failed.some(([first, last]) => first <= frame && frame <= last);
  }

  /**
   * Returns the frame that plays after this one: the next that has not failed, or else the first.
   * @param {number} frame
   */
  frameAfter(frame) {
    const {frames} = this;
    const start = this.indexOf(frame);
    for (let steps = 1; steps < frames.length; ++steps) {
      const next = frames[(start + steps) % frames.length];
      if (!this.hasFailed(next)) return next;
    }
    return frame;
  }

  get playhead() {
    return this.controls.frame || 0;
  }

  /**
   * Stops playing, and puts the playhead on a frame.
   * @param {number} index
   */
  seek(index) {
    const frame = this.frames[clamp(index, 0, this.frames.length - 1)];
    if (frame !== undefined && (frame !== this.playhead || this.controls.isPlaying))
      this.change({frame, isPlaying: false});
  }
}
