// Puts the page's parts together, and redraws them whenever something has changed.

import {viewOf} from "./camera.js";
import {CountsPanel} from "./counts.js";
import {byId, clamp, find, onDrag} from "./dom.js";
import {CameraControl} from "./gestures.js";
import {Inspector} from "./inspector.js";
import {showDiagnostics, showStatus} from "./messages.js";
import {Model, qualityNames} from "./model.js";
import {Player} from "./player.js";
import {pause, requestJson} from "./server.js";
import {Stage} from "./stage.js";
import {Timeline} from "./timeline.js";
import {Toolbar} from "./toolbar.js";

/** @param {State} firstState */
function start(firstState) {
  let isRedrawDue = false;
  let needsRedraw = false;
  function askForFrame() {
    if (!isRedrawDue) requestAnimationFrame(redraw);
    isRedrawDue = true;
  }
  function onChange() {
    needsRedraw = true;
    askForFrame();
  }

  const model = new Model(firstState, onChange);
  const player = new Player(model, onChange);
  const stage = new Stage(find("stage", HTMLCanvasElement));
  const inspector = new Inspector(model, player, stage);
  const cameraControl = new CameraControl(model, player, stage, (event) => inspector.pick(event));
  const toolbar = new Toolbar(model, player, cameraControl, inspector);
  const timeline = new Timeline(find("timeline", HTMLCanvasElement), model);
  const counts = new CountsPanel(model);
  const divider = byId("divider");
  let drawnStage = "";
  let drawnMoment = "";

  function drawStage() {
    const {shown, before} = player;
    const {camera} = model.controls;
    const sketch = cameraControl.isSketching && cameraControl.sketch;
    divider.hidden = !before || cameraControl.isSketching;
    divider.style.left = `${100 * stage.wipe}%`;
    const {clientWidth, clientHeight, dataset} = stage.canvas;
    const content = JSON.stringify([
      shown && shown.key, before && before.key, sketch && camera, inspector.position(), stage.zoom, stage.wipe,
      clientWidth, clientHeight, devicePixelRatio
    ]);
    if (!shown || content === drawnStage) return;
    drawnStage = content;
    if (sketch && camera)
      stage.drawSketch(sketch, viewOf(camera, shown));
    else
      stage.drawPicture(shown, before, inspector.position());
    Object.assign(dataset,
                  {picture: shown.id, frame: shown.frame, quality: sketch ? "sketch" : qualityNames[shown.quality]});
  }

  /** @param {number} now */
  function redraw(now) {
    isRedrawDue = false;
    player.update(now);
    cameraControl.update(now);
    if (model.controls.isPlaying || cameraControl.lag) askForFrame();
    const moment = `${model.playhead} ${player.shown && player.shown.key} ${cameraControl.isSketching}`;
    if (!needsRedraw && moment === drawnMoment) return;
    needsRedraw = false;
    drawnMoment = moment;
    toolbar.update();
    counts.update();
    inspector.update();
    showDiagnostics(model.state);
    drawStage();
    showStatus(model, player, stage.placement().scale * devicePixelRatio);
    timeline.draw();
  }

  onDrag(divider, (event) => {
    const {left, width} = stage.canvas.getBoundingClientRect();
    stage.wipe = clamp((event.clientX - left) / width, 0.01, 0.99);
    onChange();
  });
  const sizes = new ResizeObserver(onChange);
  for (const canvas of [stage.canvas, timeline.canvas]) sizes.observe(canvas);
  model.follow();
}

async function connect() {
  for (;;) {
    const state = await requestJson("state");
    if (state) return start(state);
    await pause(2000);
  }
}

connect();
