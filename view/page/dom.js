// Text from a scene reaches the page only through `make` and `setText`, which never read it as markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page has no ${type.name} called ${id}.`);
  return element;
}

/** @param {string} id */
export const byId = (id) => find(id, HTMLElement);

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * Leaves equal text alone, so that a selection in it lasts.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const contents = new WeakMap();

/**
 * Rebuilds an element's children if the value that they show has changed.
 * @template T
 * @param {Element} element
 * @param {T} value
 * @param {(value: T) => Node[]} build
 */
export function fill(element, value, build) {
  const key = JSON.stringify(value);
  if (contents.get(element) !== key) element.replaceChildren(...build(value));
  contents.set(element, key);
}

/**
 * Matches a canvas's pixels to the screen's, clears it, and returns its context in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function clearedContext(canvas) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
  return context;
}

/** @param {string} name */
export const themeValue = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/**
 * Calls `move` when a pointer goes down on the element, and as it then moves.
 * @param {HTMLElement} element
 * @param {(event: PointerEvent) => void} move
 */
export function onDrag(element, move) {
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    move(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId)) move(event);
  });
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
