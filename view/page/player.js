// Decides which picture is on the screen: that of the playhead, which follows the clock while it plays.

import {coalesced} from "./server.js";
import {keyOf, PictureStore} from "./store.js";

const framesAhead = 8;
const maxFetches = 4;
/** While playing, the server is told of the playhead at this interval, in milliseconds. */
const reportInterval = 250;

export class Player {
  /**
   * @param {import("./model.js").Model} model
   * @param {() => void} onChange
   */
  constructor(model, onChange) {
    this.model = model;
    this.store = new PictureStore();
    this.hasGuides = false;
    this.hasWipe = false;
    /** @type {Picture | null} */
    this.shown = null;
    /** @type {Picture | null} */
    this.before = null;
    /** @type {Listed | null} */
    this.wanted = null;
    this.seenLatest = 0;
    /**
     * The moment at which the playhead's frame was due.
     * @type {number | null}
     */
    this.frameDue = null;
    this.reportedAt = 0;
    /**
     * When each picture of the last two seconds appeared.
     * @type {number[]}
     */
    this.shownAt = [];
    this.asked = "";
    this.fetchWanted = coalesced(async () => {
      const picture = this.wanted && await this.store.load(this.wanted, this.look());
      if (picture && !model.controls.isPlaying) this.shown = picture;
      const before = this.listedBefore(picture);
      this.before = before && await this.store.load(before, this.look());
      onChange();
    });
  }

  look() {
    return {layer: this.model.controls.layer, exposure: this.model.controls.exposure, hasGuides: this.hasGuides};
  }

  /** @param {Listed | null | undefined} listed */
  listedBefore(listed) {
    return (this.hasWipe && listed &&
            this.model.state.before.find((old) => old.frame === listed.frame && old.id !== listed.id)) ||
        null;
  }

  /** @param {Listed | null | undefined} listed */
  decoded(listed) {
    return (listed && this.store.decoded.get(keyOf(listed, this.look()))) || null;
  }

  /** Returns the pictures a second that playing has lately shown. */
  rate() {
    const times = this.shownAt;
    return times.length > 1 ? 1000 * (times.length - 1) / (times[times.length - 1] - times[0]) : 0;
  }

  /** @param {number} now */
  update(now) {
    const {controls, state} = this.model;
    const isNew = state.latest && state.latest.id !== this.seenLatest;
    this.wanted = this.model.pictures.get(this.model.playhead) || (isNew ? state.latest : this.wanted);
    this.seenLatest = state.latest ? state.latest.id : 0;
    if (controls.isPlaying && state.outline)
      this.play(now, 1000 / state.outline.fps);
    else
      this.rest();
    this.store.trim([this.shown, this.before]);
  }

  rest() {
    this.frameDue = null;
    this.shownAt = [];
    if (!this.wanted) return;
    const key = keyOf(this.wanted, this.look());
    const before = this.listedBefore(this.wanted);
    // A picture that could not be had is asked for again only once the server's state has changed.
    const isShown = this.shown && this.shown.key === key;
    const asked = [key, before && before.id, isShown || this.model.state.revision].join();
    if (asked !== this.asked) this.fetchWanted();
    this.asked = asked;
  }

  /**
   * Waits for a frame that is not rendered yet, but skips one that is only late in decoding, so that the clock holds.
   * @param {number} now
   * @param {number} period
   */
  play(now, period) {
    const {model} = this;
    // A page that was hidden does not make up for the time.
    let due = this.frameDue !== null && now - this.frameDue < period + 1000 ? this.frameDue : now;
    let picture = this.decoded(model.pictures.get(model.playhead));
    while (now - due >= period) {
      const isWaiting = !model.pictures.has(model.playhead) && !model.hasFailed(model.playhead);
      due = isWaiting ? now : due + period;
      if (!isWaiting) model.controls.frame = model.frameAfter(model.playhead);
      picture = this.decoded(model.pictures.get(model.playhead)) || picture;
    }
    this.frameDue = due;
    this.asked = "";
    if (model.playhead !== model.state.controls.frame &&
        (now - this.reportedAt > reportInterval || !model.pictures.has(model.playhead))) {
      this.reportedAt = now;
      model.send();
    }

    if (!model.pictures.has(model.playhead)) picture = this.decoded(this.wanted) || picture;
    for (let steps = 0, frame = model.playhead; steps < framesAhead; ++steps, frame = model.frameAfter(frame)) {
      const listed = model.pictures.get(frame) || (steps === 0 ? this.wanted : null);
      for (const one of [listed, this.listedBefore(listed)]) {
        if (one && this.store.loading.size < maxFetches)
          this.store.load(one, this.look()).then((late) => this.showIfLate(late));
      }
    }
    if (picture) this.show(picture, now);
  }

  /**
   * On a connection too slow for the clock, every picture comes after its moment. It is still newer than the one shown.
   * @param {Picture | null} picture
   */
  showIfLate(picture) {
    const {model, shown} = this;
    if (!picture || !shown || !model.controls.isPlaying || model.pictures.get(picture.frame) === undefined) return;
    /** @param {number} frame */
    const fromShown = (frame) =>
        (model.indexOf(frame) - model.indexOf(shown.frame) + model.frames.length) % model.frames.length;
    const isCurrent = this.decoded(model.pictures.get(picture.frame)) === picture;
    if (isCurrent && fromShown(picture.frame) > 0 && fromShown(picture.frame) < fromShown(model.playhead))
      this.show(picture, performance.now());
  }

  /**
   * @param {Picture} picture
   * @param {number} now
   */
  show(picture, now) {
    if (!this.shown || picture.frame !== this.shown.frame)
      this.shownAt = [...this.shownAt.filter((time) => time > now - 2000), now];
    this.shown = picture;
    this.before = this.decoded(this.listedBefore(picture));
  }
}
