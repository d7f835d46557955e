// The buttons, menus and keys.

import {yamlOf} from "./camera.js";
import {byId, clamp, fill, find, setText} from "./dom.js";

/**
 * @param {string} id
 * @param {boolean} isPressed
 */
const press = (id, isPressed) => byId(id).setAttribute("aria-pressed", String(isPressed));

/**
 * @param {HTMLSelectElement} menu
 * @param {string[]} names
 * @param {string} chosen
 */
function showMenu(menu, names, chosen) {
  fill(menu, names, (all) => all.map((name) => new Option(name, name)));
  if (menu.value !== chosen) menu.value = chosen;
}

/**
 * Leaves a field alone while it is being typed in.
 * @param {HTMLInputElement} field
 * @param {number} value
 */
function showNumber(field, value) {
  if (document.activeElement !== field) field.value = String(value);
}

export class Toolbar {
  /**
   * @param {import("./model.js").Model} model
   * @param {import("./player.js").Player} player
   * @param {import("./gestures.js").CameraControl} cameraControl
   * @param {import("./inspector.js").Inspector} inspector
   */
  constructor(model, player, cameraControl, inspector) {
    this.model = model;
    this.player = player;
    this.layer = find("layer", HTMLSelectElement);
    this.sequence = find("sequence", HTMLSelectElement);
    this.quality = find("quality", HTMLSelectElement);
    this.exposure = find("exposure", HTMLInputElement);
    this.frame = find("frame", HTMLInputElement);
    this.focalLength = find("focal-length", HTMLInputElement);
    this.bindFields();

    const {controls} = model;
    /** @param {number} steps */
    const step = (steps) => model.seek(model.indexOf(model.playhead) + steps);
    /** @param {number} stops */
    const expose = (stops) =>
        model.change({exposure: clamp(stops, Number(this.exposure.min), Number(this.exposure.max))});
    /**
     * Each action has its button, if any, and its key, if any.
     * @type {[string, string, (isShifted: boolean) => unknown][]}
     */
    const actions = [
      ["play", " ", () => model.change({isPlaying: !controls.isPlaying})],
      ["restart", "Home", () => model.change({frame: model.frames.length > 0 ? model.frames[0] : null})],
      ["", "End", () => model.seek(Infinity)],
      ["back", "ArrowLeft", (isShifted) => step(isShifted ? -10 : -1)],
      ["forward", "ArrowRight", (isShifted) => step(isShifted ? 10 : 1)],
      ["shot-camera", "", () => cameraControl.chooseCamera(false)],
      ["free-camera", "", () => cameraControl.chooseCamera(true)],
      ["", "c", () => cameraControl.chooseCamera(!controls.camera)],
      ["guides", "g", () => Object.assign(player, {hasGuides: !player.hasGuides})],
      ["wipe", "w", () => Object.assign(player, {hasWipe: !player.hasWipe})],
      ["", "f", () => cameraControl.frameAll()],
      ["", "1", () => Object.assign(cameraControl.stage, {zoom: {scale: 1 / devicePixelRatio, x: 0, y: 0}})],
      ["", "[", () => expose(controls.exposure - 0.5)],
      ["", "]", () => expose(controls.exposure + 0.5)],
      ["stops", "0", () => expose(0)],
      ["", "Escape", () => inspector.choose(null)],
      ["copy-camera", "", () => this.copyCamera()],
    ];
    for (const [id, , act] of actions.filter(([button]) => button)) {
      byId(id).addEventListener("click", (event) => {
        act(event.shiftKey);
        // After a click of the mouse, Space must play, not press the button again.
        if (event.detail > 0) byId(id).blur();
        model.onChange();
      });
    }
    addEventListener("keydown", (event) => {
      const action = actions.find(([, key]) => key && key.toLowerCase() === event.key.toLowerCase());
      const {target} = event;
      const isTaken = target instanceof HTMLInputElement || target instanceof HTMLSelectElement ||
          (event.key === " " && target instanceof HTMLButtonElement);
      if (!action || isTaken || event.metaKey || (event.ctrlKey && !event.altKey)) return;
      event.preventDefault();
      action[2](event.shiftKey);
      model.onChange();
    });
  }

  bindFields() {
    const {model} = this;
    /** @type {(field: HTMLInputElement | HTMLSelectElement, act: (value: string) => void) => void} */
    const bind = (field, act) => field.addEventListener("change", () => {
      if (field.value !== "") act(field.value);
      field.blur();
      model.onChange();
    });
    bind(this.layer, (layer) => model.change({layer}));
    bind(this.sequence, (sequence) => model.change({sequence, camera: null}));
    bind(this.quality, (quality) => model.change({quality: Number(quality)}));
    bind(this.frame, (frame) => model.seek(model.indexOf(Number(frame))));
    bind(this.focalLength, (millimetres) => {
      const {camera} = model.controls;
      if (camera) model.change({camera: {...camera, focalLength: clamp(Number(millimetres), 1, 2000)}});
    });
    this.exposure.addEventListener("input", () => model.change({exposure: Number(this.exposure.value)}));
    this.exposure.addEventListener("pointerup", () => this.exposure.blur());
  }

  async copyCamera() {
    const button = byId("copy-camera");
    const yaml = byId("camera-yaml");
    const isCopied = await navigator.clipboard.writeText(yaml.textContent || "").then(() => true, () => false);
    setText(button, isCopied ? "Copied" : "Select it and copy");
    setTimeout(() => setText(button, "Copy YAML"), 1500);
  }

  update() {
    const {controls, state} = this.model;
    const {shown, hasGuides, hasWipe} = this.player;
    const {outline} = state;
    setText(byId("title"), state.title);
    document.title = `${state.errors.length > 0 ? "Error in " : ""}${state.title} – mote`;
    document.body.classList.toggle("flat", outline !== null && outline.isFlat);
    press("play", controls.isPlaying);
    press("shot-camera", controls.camera === null && outline !== null && outline.hasCamera);
    press("free-camera", controls.camera !== null);
    press("guides", hasGuides);
    press("wipe", hasWipe);
    find("shot-camera", HTMLButtonElement).disabled = !outline || !outline.hasCamera;

    this.sequence.hidden = !outline || outline.sequences.length === 0;
    if (outline)
      showMenu(this.sequence, outline.sequences,
               outline.sequences.includes(controls.sequence) ? controls.sequence : outline.sequence);
    showMenu(this.layer, outline ? outline.layers : [], controls.layer);
    if (this.quality.value !== String(controls.quality)) this.quality.value = String(controls.quality);
    this.exposure.value = String(controls.exposure);
    setText(byId("stops"), `${controls.exposure > 0 ? "+" : ""}${controls.exposure.toFixed(2)}`);
    showNumber(this.frame, this.model.playhead);

    const fps = outline ? Number(outline.fps.toFixed(3)) : 0;
    const isSlow = controls.isPlaying && this.player.rate() > 0 && this.player.rate() < 0.95 * Math.min(fps, 60);
    setText(byId("rate"), !outline ? "" : `${isSlow ? this.player.rate().toFixed(1) : fps} fps`);
    byId("rate").classList.toggle("slow", isSlow);

    byId("camera-panel").hidden = !controls.camera;
    if (!controls.camera || !shown || !shown.viewpoint) return;
    showNumber(this.focalLength, controls.camera.focalLength);
    setText(byId("camera-yaml"), yamlOf(controls.camera, shown, shown.viewpoint.shutter));
  }
}
