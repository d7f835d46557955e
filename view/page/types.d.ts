// The messages of view/server/protocol.cpp, and the page's own shared state.

type Vec3 = [number, number, number];
/** Runs of frames, each its first and its last. */
type Runs = [number, number][];

interface FreeCamera { position: Vec3; lookAt: Vec3; focalLength: number }

interface Controls {
  frame: number | null;
  isPlaying: boolean;
  quality: number;
  camera: FreeCamera | null;
  layer: string;
  exposure: number;
  sequence: string;
}

interface Listed { frame: number; id: number; quality: number }

interface Diagnostic {
  place: string;
  message: string;
  line: number;
  lines: { number: number; head: string; tail: string }[];
}

interface Outline {
  frames: Runs;
  fps: number;
  layers: string[];
  isFlat: boolean;
  hasCamera: boolean;
  sequences: string[];
  sequence: string;
}

interface State {
  revision: number;
  title: string;
  isLoading: boolean;
  outline: Outline | null;
  controls: Controls;
  pictures: Listed[];
  failed: Runs;
  before: Listed[];
  latest: Listed | null;
  work: { frame: number; quality: number; share: number } | null;
  simulation: { key: string; held: Runs; reached: number | null; counted: number; steps: number; isBusy: boolean } | null;
  errors: Diagnostic[];
  warnings: Diagnostic[];
}

/** A camera in the pixels of a picture at full resolution. */
interface View { position: Vec3; right: Vec3; up: Vec3; forward: Vec3; focalPixels: number; shift: [number, number] }
interface Viewpoint extends View { subjectDistance: number; shutter: number; hasSubject: boolean }
interface Size { width: number; height: number }
interface PictureInfo extends Size { isFree: boolean; viewpoint: Viewpoint | null }

/** A decoded picture. Each line of its guides is nine numbers: its two ends and its colour. */
interface Picture extends Listed, PictureInfo { key: string; layer: string; bitmap: ImageBitmap; guides: Float32Array | null }

interface Series { name: string; isGas: boolean; counts: number[] }
interface Particle { id: string; position: Vec3; attributes: { name: string; values: string[] }[] }
interface Channel { name: string; value: string }

/** What stands in for the picture while a camera moves faster than pictures come. Each point is a position and a colour. */
interface Sketch { guides: Float32Array; points: Float32Array }
