// The page of an image panel. src/editor/showing/image-panel.ts sends it the image.
const editor = acquireVsCodeApi();
const main = document.querySelector('main');
const image = document.querySelector('img');
const byId = (id) => document.getElementById(id);

const minScale = 0.02;
const maxScale = 32;
const step = 1.5;
/** A viewBox has no unit, and may be as small as 1 × 1. Its longer side is drawn at least this many pixels long. */
const minViewBoxPixels = 200;

/** The image's own size in pixels. */
let size = { width: 0, height: 0 };
/** Undefined while the image fits the panel. */
let scale;

function layOut() {
  main.classList.toggle('fit', scale === undefined);
  const padding = 2 * parseFloat(getComputedStyle(main).paddingLeft);
  const fitting = Math.min(
    1,
    (main.offsetWidth - padding) / size.width,
    (main.offsetHeight - padding) / size.height,
  );
  image.style.width = `${size.width * (scale ?? fitting)}px`;
  image.style.height = `${size.height * (scale ?? fitting)}px`;
}

function centreOfView() {
  const { left, top } = main.getBoundingClientRect();
  return { x: left + main.clientWidth / 2, y: top + main.clientHeight / 2 };
}

/** Changes the scale, and keeps the part of the image that is at `point` there. No scale means to fit the panel. */
function zoom(wanted, point) {
  if (image.hidden) return;
  const before = image.getBoundingClientRect();
  const from = point ?? centreOfView();
  const across = (from.x - before.left) / before.width;
  const down = (from.y - before.top) / before.height;
  scale = wanted && Math.min(maxScale, Math.max(minScale, wanted));
  layOut();
  const after = image.getBoundingClientRect();
  // A scroll bar that has come or gone has moved the centre.
  const to = point ?? centreOfView();
  main.scrollBy(after.left + across * after.width - to.x, after.top + down * after.height - to.y);
}

const zoomBy = (factor) => zoom((image.getBoundingClientRect().width / size.width) * factor);
const actions = {
  in: () => zoomBy(step),
  out: () => zoomBy(1 / step),
  actual: () => zoom(1),
  fit: () => zoom(),
};
const keys = { '+': 'in', '=': 'in', '-': 'out', 1: 'actual', 0: 'fit' };

/** The size of an SVG that states only a viewBox. A browser would make such an image 300 pixels wide, or invisible. */
function viewBoxSize(bytes) {
  const svg = new DOMParser().parseFromString(
    new TextDecoder().decode(bytes),
    'image/svg+xml',
  ).documentElement;
  const isAbsolute = (name) => svg.hasAttribute(name) && !svg.getAttribute(name).endsWith('%');
  const { width, height } = svg.viewBox?.baseVal ?? {};
  if (!(width > 0 && height > 0) || isAbsolute('width') || isAbsolute('height')) return undefined;
  const pixelsPerUnit = Math.max(1, minViewBoxPixels / Math.max(width, height));
  return { width: width * pixelsPerUnit, height: height * pixelsPerUnit };
}

function report(problem) {
  byId('problem').textContent = problem;
  byId('problem').hidden = problem === '';
}

function showNothing(problem) {
  image.hidden = true;
  byId('size').textContent = '';
  report(problem);
}

function show({ path, bytes, mediaType, caption, isGone }) {
  if (editor.getState()?.path !== path) scale = undefined;
  // The editor keeps this through a reload, for src/editor/showing/images.ts.
  editor.setState({ version: 1, path, mediaType, caption });
  image.alt = caption ?? path;
  byId('caption').textContent = caption ?? '';
  URL.revokeObjectURL(image.src);
  image.onload = () => {
    const stated = mediaType === 'image/svg+xml' ? viewBoxSize(bytes) : undefined;
    size = stated ?? { width: image.naturalWidth, height: image.naturalHeight };
    byId('size').textContent = `${Math.round(size.width)} × ${Math.round(size.height)}`;
    image.hidden = false;
    report(isGone ? `${path} has been deleted or cannot be read. This is what it last held.` : '');
    layOut();
  };
  image.onerror = () =>
    showNothing(isGone ? `${path} has been deleted or cannot be read.` : `${path} is not a whole image.`);
  image.src = URL.createObjectURL(new Blob(bytes ? [bytes] : [], { type: mediaType }));
}

for (const [id, action] of Object.entries(actions)) byId(id).addEventListener('click', action);
addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
  if (!ctrlKey && !metaKey) actions[keys[key]]?.();
});
image.addEventListener('click', ({ clientX, clientY }) =>
  zoom(scale === undefined ? 1 : undefined, { x: clientX, y: clientY }),
);
new ResizeObserver(layOut).observe(main);
addEventListener('message', ({ data }) => show(data));
for (const event of ['pointerdown', 'wheel', 'keydown'])
  addEventListener(event, () => editor.postMessage('touched'), { passive: true });
editor.postMessage('ready');
