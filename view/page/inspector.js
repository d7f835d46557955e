// The picked particle, which is followed from frame to frame, and the pixel under the pointer.

import {byId, fill, make, setText} from "./dom.js";
import {coalesced, requestJson} from "./server.js";

/** A click picks a particle up to this many screen pixels away. */
const pickReach = 12;

export class Inspector {
  /**
   * @param {import("./model.js").Model} model
   * @param {import("./player.js").Player} player
   * @param {import("./stage.js").Stage} stage
   */
  constructor(model, player, stage) {
    this.model = model;
    this.player = player;
    this.stage = stage;
    /** @type {string | null} */
    this.id = null;
    /**
     * The particle on one frame, or null if it is not alive then.
     * @type {{ frame: number, particle: Particle | null } | null}
     */
    this.found = null;
    /** @type {{ x: number, y: number } | null} */
    this.pointer = null;
    this.asked = {particle: "", pixel: ""};
    this.follow = coalesced(async () => {
      const {id} = this;
      const {shown} = player;
      const reply = shown && id !== null && await requestJson("particle", {picture: shown.id, id});
      const particle = reply && reply.id !== null ? reply : null;
      if (shown && id === this.id) this.found = reply ? {frame: shown.frame, particle} : null;
      model.onChange();
    });
    this.probe = coalesced(() => this.readPixel());

    stage.canvas.addEventListener("pointermove", (event) => this.point(stage.pixelAt(event)));
    stage.canvas.addEventListener("pointerleave", () => this.point(null));
    byId("unpick").addEventListener("click", () => this.choose(null));
  }

  /** @param {{ x: number, y: number } | null} pointer */
  point(pointer) {
    this.pointer = pointer;
    this.probe();
  }

  /** @param {string | null} id */
  choose(id) {
    this.id = id;
    this.found = null;
    this.asked.particle = "";
    this.model.onChange();
  }

  /** @param {MouseEvent} event */
  async pick(event) {
    const {shown} = this.player;
    if (!shown) return;
    const reach = pickReach / this.stage.placement().scale;
    const reply = await requestJson("particle", {picture: shown.id, ...this.stage.pixelAt(event), reach});
    if (reply) this.choose(reply.id);
  }

  /** Returns where the picked particle is, if that is known for the frame on the screen. */
  position() {
    const {found, player} = this;
    return found && found.particle && player.shown && found.frame === player.shown.frame ? found.particle.position :
                                                                                           null;
  }

  async readPixel() {
    const {pointer} = this;
    const {shown} = this.player;
    const isInside =
        pointer && shown && pointer.x >= 0 && pointer.y >= 0 && pointer.x < shown.width && pointer.y < shown.height;
    /** @type {Channel[] | null} */
    const channels = isInside ? await requestJson("pixel", {picture: shown.id, layer: shown.layer, ...pointer}) : null;
    const values = channels && channels.map(({name, value}) => `${name} ${value.padEnd(9)}`).join(" ");
    const place = pointer ? `${Math.floor(pointer.x)}, ${Math.floor(pointer.y)}` : "";
    setText(byId("pixel"), values ? `${place.padEnd(11)} ${values}` : "");
  }

  update() {
    const {shown} = this.player;
    const {outline, simulation} = this.model.state;
    const isHeld =
        shown && simulation && simulation.held.some(([first, last]) => first <= shown.frame && shown.frame <= last);
    const asked = {particle: `${shown && shown.id} ${isHeld}`, pixel: shown ? shown.key : ""};
    if (asked.particle !== this.asked.particle && this.id !== null) this.follow();
    if (asked.pixel !== this.asked.pixel && this.pointer) this.probe();
    this.asked = asked;

    const {id, found} = this;
    byId("particle-panel").hidden = !outline;
    byId("unpick").hidden = id === null;
    setText(byId("particle-id"), id || "");
    const isAbsent = found && !found.particle;
    setText(byId("particle-note"),
            id === null ? "Click one in the picture." : (isAbsent ? `It is not alive on frame ${found.frame}.` : ""));
    fill(byId("attributes"), found && found.particle ? found.particle.attributes : [],
         (attributes) => attributes.flatMap(
             ({name,
               values}) => [make("dt", "", name), make("dd", "", ...values.map((value) => make("span", "", value)))]));
  }
}
