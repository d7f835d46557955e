// Errors, warnings, and the line that says what is shown and what is under way.

import {byId, fill, find, make, setText} from "./dom.js";
import {qualityNames} from "./model.js";

/** @param {Diagnostic} diagnostic */
function makeMessage({place, message}) {
  return make("article", "", make("p", "", place && make("span", "place", `${place} `), message));
}

/** @param {Diagnostic} diagnostic */
function makeExcerpt({line, lines}) {
  return make("div", "source", ...lines.map(({number, head, tail}) => {
    const gutter = make("b", "", String(number));
    if (number !== line) return make("div", "", gutter, tail);
    const length = Math.max(tail.search(/[\s,:\]}]|$/), 1);
    return make("div", "at", gutter, head, make("mark", "", tail.slice(0, length) || " "), tail.slice(length));
  }));
}

/** @param {State} state */
export function showDiagnostics({errors, warnings}) {
  byId("errors").hidden = errors.length === 0;
  fill(byId("errors"), errors, (all) => all.map((error) => {
    const message = makeMessage(error);
    if (error.lines.length > 0) message.append(makeExcerpt(error));
    return message;
  }));
  byId("warnings-panel").hidden = warnings.length === 0;
  fill(byId("warnings"), warnings, (all) => all.map(makeMessage));
}

/**
 * Returns what the server is doing, and how far that has come if that is known.
 * @param {import("./model.js").Model} model
 * @returns {[string, number | null]}
 */
function activityOf({state, frames, playhead, pictures}) {
  const {simulation, work, outline} = state;
  if (state.isLoading) return ["Reading", null];
  const reached = simulation && simulation.reached !== null ? simulation.reached + 1 : frames[0] - 1;
  if (simulation && simulation.isBusy && (!work || !pictures.has(playhead)) && reached <= frames[frames.length - 1]) {
    const goal = reached <= playhead ? playhead : frames[frames.length - 1];
    return reached < frames[0] ? ["Simulating up to the first frame", null] :
                                 [`Simulating frame ${reached}`, (reached - frames[0]) / (goal - frames[0] + 1)];
  }
  if (work && outline && outline.isFlat) return [`Reading frame ${work.frame}`, null];
  if (work) return [`Rendering frame ${work.frame}, ${qualityNames[work.quality]}`, work.share];
  return [state.errors.length > 0 ? "Waiting for a save" : "Up to date", null];
}

/**
 * @param {import("./model.js").Model} model
 * @param {import("./player.js").Player} player
 * @param {number} scale The screen's pixels to one of the picture's.
 */
export function showStatus(model, player, scale) {
  const {shown} = player;
  const [activity, share] = model.isConnected ? activityOf(model) : ["", null];
  setText(byId("activity"), activity);
  Object.assign(find("progress", HTMLProgressElement), {hidden: share === null, value: share || 0});

  // The newest picture is in the list unless a save has made it out of date.
  const isOld = shown && !model.controls.isPlaying && model.state.before.some(({id}) => id === shown.id);
  const parts =
      shown ? [`Frame ${shown.frame}`, `${shown.width} × ${shown.height}`, `${Math.round(100 * scale)}%`] : [];
  if (shown && shown.viewpoint) parts.push(isOld ? "before the save" : qualityNames[shown.quality]);
  setText(byId("shown"), parts.join("  ·  "));

  const lacksBefore =
      player.hasWipe && shown && !player.before && !model.state.before.some(({frame}) => frame === shown.frame);
  const notice = !model.isConnected ?
      "mote view has stopped. Start it again, and open its new address." :
      (lacksBefore ? "This view of this frame has no picture from before the last save." : "");
  setText(byId("notice"), notice);
  byId("notice").hidden = notice === "";
}
