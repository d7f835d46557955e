// The free camera's moves, and the projection that draws guides over a picture.

import {clamp} from "./dom.js";

const sensorWidth = 36;
/** The camera stays this far from straight up or down, in radians, where its horizon would have no direction. */
const maxPitch = Math.PI / 2 - 0.01;

/** @type {(a: Vec3, b: Vec3, factor: number) => Vec3} */
const addScaled = (a, b, factor) => [a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor];
/** @type {(a: Vec3, b: Vec3) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vec3, b: Vec3) => Vec3} */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Vec3) => Vec3} */
const normalized = (a) => addScaled([0, 0, 0], a, 1 / (Math.hypot(...a) || 1));
/** @type {(camera: FreeCamera) => Vec3} */
const offsetOf = (camera) => addScaled(camera.position, camera.lookAt, -1);

/**
 * Returns a free camera that stands where a picture's does.
 * @param {Viewpoint} viewpoint
 * @param {Size} size
 * @returns {FreeCamera}
 */
export function cameraAt(viewpoint, size) {
  const {position, forward, subjectDistance, focalPixels} = viewpoint;
  const focalLength = Number((focalPixels / size.width * sensorWidth).toPrecision(5));
  return {position, lookAt: addScaled(position, forward, subjectDistance), focalLength};
}

/**
 * @param {FreeCamera} camera
 * @param {Size} size
 * @returns {View}
 */
export function viewOf(camera, size) {
  const forward = normalized(addScaled(camera.lookAt, camera.position, -1));
  const level = cross(forward, [0, 1, 0]);
  const right = normalized(Math.hypot(...level) > 1e-9 ? level : cross(forward, [0, 0, -1]));
  const focalPixels = camera.focalLength / sensorWidth * size.width;
  return {position: camera.position, right, up: cross(right, forward), forward, focalPixels, shift: [0, 0]};
}

/**
 * Turns the camera round the point that it looks at, by angles in radians.
 * @param {FreeCamera} camera
 * @param {number} turn
 * @param {number} tilt
 * @returns {FreeCamera}
 */
export function orbited(camera, turn, tilt) {
  const [x, y, z] = offsetOf(camera);
  const yaw = Math.atan2(x, z) + turn;
  const pitch = clamp(Math.atan2(y, Math.hypot(x, z)) + tilt, -maxPitch, maxPitch);
  /** @type {Vec3} */
  const direction = [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
  return {...camera, position: addScaled(camera.lookAt, direction, Math.hypot(x, y, z))};
}

/**
 * Slides the camera so that what it looks at moves by so many pixels of the picture.
 * @param {FreeCamera} camera
 * @param {Size} size
 * @param {number} across
 * @param {number} down
 * @returns {FreeCamera}
 */
export function panned(camera, size, across, down) {
  const {right, up, focalPixels} = viewOf(camera, size);
  const metres = Math.hypot(...offsetOf(camera)) / focalPixels;
  /** @param {Vec3} point */
  const moved = (point) => addScaled(addScaled(point, right, -across * metres), up, down * metres);
  return {...camera, position: moved(camera.position), lookAt: moved(camera.lookAt)};
}

/**
 * @param {FreeCamera} camera
 * @param {number} factor
 * @returns {FreeCamera}
 */
export function dollied(camera, factor) {
  const offset = offsetOf(camera);
  return {
    ...camera,
    position: addScaled(camera.lookAt, normalized(offset), clamp(Math.hypot(...offset) * factor, 2e-3, 1e6))
  };
}

/**
 * Aims the camera at a sketch's points, or else its guides, from far enough to show all but the strays.
 * @param {FreeCamera} camera
 * @param {Size} size
 * @param {Sketch} sketch
 * @returns {FreeCamera}
 */
export function framed(camera, size, sketch) {
  const [numbers, stride] = sketch.points.length > 0 ? [sketch.points, 6] : [sketch.guides, 9];
  if (numbers.length === 0) return camera;
  /** @param {number} share */
  const corner = (share) => /** @type {Vec3} */ ([0, 1, 2].map((axis) => {
    const values = numbers.filter((_, i) => i % stride === axis).sort();
    return values[Math.round(share * (values.length - 1))];
  }));
  const diagonal = addScaled(corner(0.995), corner(0.005), -1);
  const lookAt = addScaled(corner(0.005), diagonal, 0.5);
  const radius = Math.max(Math.hypot(...diagonal) / 2, 0.01);
  const distance = radius * Math.hypot(1, 2 * viewOf(camera, size).focalPixels / Math.min(size.width, size.height));
  return {...camera, lookAt, position: addScaled(lookAt, normalized(offsetOf(camera)), distance)};
}

/**
 * Returns homogeneous pixel coordinates: divide the first two by the third, which is the depth.
 * @param {View} view
 * @param {Size} size
 * @param {Vec3} point
 * @returns {Vec3}
 */
export function project(view, size, point) {
  const offset = addScaled(point, view.position, -1);
  const depth = dot(offset, view.forward);
  return [
    view.focalPixels * dot(offset, view.right) + (view.shift[0] + size.width / 2) * depth,
    -view.focalPixels * dot(offset, view.up) + (view.shift[1] + size.height / 2) * depth,
    depth,
  ];
}

/**
 * Returns a whole `camera` section for the same view.
 * @param {FreeCamera} camera
 * @param {Size} size
 * @param {number} shutter
 */
export function yamlOf(camera, size, shutter) {
  // The last digit is a small part of a pixel, at any scale.
  const decimals = clamp(4 - Math.floor(Math.log10(Math.hypot(...offsetOf(camera)))), 0, 9);
  /** @param {Vec3} point */
  const list = (point) => `[${point.map((value) => Number(value.toFixed(decimals))).join(", ")}]`;
  return [
    "camera:",
    `  position: ${list(camera.position)}`,
    `  look_at: ${list(camera.lookAt)}`,
    `  focal_length: ${camera.focalLength}`,
    `  resolution: [${size.width}, ${size.height}]`,
    `  shutter: ${Number(shutter.toPrecision(4))}\n`,
  ].join("\n");
}
