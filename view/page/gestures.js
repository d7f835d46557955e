// Turns the pointer's gestures on the stage into moves of the free camera, or of the picture.

import {cameraAt, dollied, framed, orbited, panned} from "./camera.js";
import {requestFloats} from "./server.js";

const radiansPerPixel = 0.006;
/** A pointer that moves fewer pixels than this has clicked. */
const clickReach = 4;
/** If no picture follows a move of the camera for this many milliseconds, a sketch takes its place. */
const sketchDelayMs = 250;

export class CameraControl {
  /**
   * @param {import("./model.js").Model} model
   * @param {import("./player.js").Player} player
   * @param {import("./stage.js").Stage} stage
   * @param {(event: MouseEvent) => void} onClick
   */
  constructor(model, player, stage, onClick) {
    this.model = model;
    this.player = player;
    this.stage = stage;
    /**
     * The free camera as it was last left.
     * @type {FreeCamera | null}
     */
    this.parked = null;
    /** @type {Sketch | null} */
    this.sketch = null;
    this.sketchedPicture = 0;
    this.lackedCamera = false;
    /**
     * Since when the picture has waited for the camera, and which picture that is.
     * @type {{ since: number, picture: number } | null}
     */
    this.lag = null;
    this.isSketching = false;
    /** @type {{ x: number, y: number, isMoving: boolean } | null} */
    this.drag = null;

    const {canvas} = stage;
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.drag = {x: event.clientX, y: event.clientY, isMoving: false};
      this.fetchSketch();
    });
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerup", (event) => {
      if (this.drag && !this.drag.isMoving && event.button === 0) onClick(event);
    });
    canvas.addEventListener("lostpointercapture", () => {
      this.drag = null;
      canvas.classList.remove("dragging");
      model.onChange();
    });
    canvas.addEventListener("wheel", (event) => this.turnWheel(event), {passive: false});
  }

  /** Returns the free camera, or one that stands where the shown picture's does. */
  camera() {
    const {shown} = this.player;
    return this.model.controls.camera || (shown && shown.viewpoint && cameraAt(shown.viewpoint, shown));
  }

  /** @param {boolean} isFree */
  chooseCamera(isFree) {
    const {outline} = this.model.state;
    if (!outline || !outline.hasCamera) return;
    this.parked = this.model.controls.camera || this.parked;
    this.model.change({camera: isFree ? this.parked || this.camera() : null});
  }

  /** Fits the picture to the stage if it is zoomed, and otherwise frames the particles in a free camera. */
  async frameAll() {
    const wasZoomed = this.stage.zoom !== null;
    this.stage.zoom = null;
    this.model.onChange();
    await this.fetchSketch();
    const {camera} = this.model.controls;
    if (camera && this.sketch && !wasZoomed) this.model.change({camera: framed(camera, this.stage.size, this.sketch)});
  }

  async fetchSketch() {
    const {shown} = this.player;
    if (!shown || !shown.viewpoint || shown.id === this.sketchedPicture) return;
    this.sketchedPicture = shown.id;
    const [guides, points] =
        await Promise.all(["guides", "points"].map((path) => requestFloats(path, {picture: shown.id})));
    if (guides) this.sketch = {guides, points: points || new Float32Array()};
  }

  /** @param {PointerEvent} event */
  move(event) {
    const {drag, stage} = this;
    if (!drag) return;
    const [across, down] = [event.clientX - drag.x, event.clientY - drag.y];
    if (!drag.isMoving && Math.hypot(across, down) < clickReach) return;
    this.drag = {x: event.clientX, y: event.clientY, isMoving: true};
    stage.canvas.classList.add("dragging");
    const camera = this.camera();
    const pans = event.shiftKey || event.buttons !== 1;
    const {scale} = stage.placement();
    if (!camera || (pans && !this.model.controls.camera)) {
      stage.panBy(across, down);
      this.model.onChange();
    } else if (pans) {
      this.model.change({camera: panned(camera, stage.size, across / scale, down / scale)});
    } else {
      this.model.change({camera: orbited(camera, -across * radiansPerPixel, down * radiansPerPixel)});
    }
  }

  /** @param {WheelEvent} event */
  turnWheel(event) {
    event.preventDefault();
    const factor = Math.exp(event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.0015 : 0.05));
    const {camera} = this.model.controls;
    if (camera && !event.ctrlKey) {
      if (!this.lag) this.fetchSketch();
      this.model.change({camera: dollied(camera, factor)});
    } else {
      this.stage.zoomBy(event, 1 / factor);
      this.model.onChange();
    }
  }

  /**
   * Gives a shot without a camera a free one, so that all its frames are seen alike, and notes whether the picture
   * lags.
   * @param {number} now
   */
  update(now) {
    const {shown} = this.player;
    const {controls, state} = this.model;
    const listed = this.model.pictures.get(this.model.playhead);
    if (!shown || !shown.viewpoint || !state.outline) return;
    if (state.outline.hasCamera && this.lackedCamera) this.model.change({camera: null});
    this.lackedCamera = !state.outline.hasCamera;
    const {sequence, sequences} = state.outline;
    const isChosen = sequence === controls.sequence || !sequences.includes(controls.sequence);
    const isOwn = listed && listed.id === shown.id && !shown.isFree && isChosen;
    if (!state.outline.hasCamera && !controls.camera && isOwn && shown.viewpoint.hasSubject)
      this.model.change({camera: this.camera()});

    const isMoved = controls.camera && String(controls.camera.position) !== String(shown.viewpoint.position);
    if (!isMoved)
      this.lag = null;
    else if (!this.lag || this.lag.picture !== shown.id)
      this.lag = {since: now, picture: shown.id};
    const hasSubject = this.sketch !== null && this.sketch.guides.length + this.sketch.points.length > 0;
    const isHeld = this.isSketching && (this.lag !== null || this.drag !== null);
    this.isSketching = hasSubject && controls.camera !== null && state.errors.length === 0 &&
        (isHeld || (this.lag !== null && now - this.lag.since > sketchDelayMs));
  }
}
