const [main, image] = ['main', 'img'].map((name) => document.querySelector(name));
const byId = (id) => document.getElementById(id);

/** With no scale, the image fits the panel. */
function zoom(scale) {
  main.classList.toggle('fit', !scale);
  image.style.width = scale ? `${image.naturalWidth * Math.min(32, Math.max(0.02, scale))}px` : '';
}

const zoomBy = (factor) => zoom((image.clientWidth / image.naturalWidth) * factor);
const actions = {
  in: () => zoomBy(1.5),
  out: () => zoomBy(1 / 1.5),
  actual: () => zoom(1),
  fit: () => zoom(),
};
const keys = { '+': 'in', '=': 'in', '-': 'out', 1: 'actual', 0: 'fit' };

for (const [id, action] of Object.entries(actions)) byId(id).addEventListener('click', action);
addEventListener('keydown', ({ key, ctrlKey, metaKey }) => ctrlKey || metaKey || actions[keys[key]]?.());
image.addEventListener('click', () => zoom(main.classList.contains('fit') ? 1 : undefined));
image.addEventListener(
  'load',
  () => (byId('size').textContent = `${image.naturalWidth} × ${image.naturalHeight}`),
);
image.addEventListener(
  'error',
  () => (byId('size').textContent = 'The file is gone, or is not a whole image.'),
);

addEventListener('message', ({ data: { path, bytes, mediaType, caption } }) => {
  if (image.dataset.path !== path) zoom();
  image.dataset.path = path;
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(new Blob(bytes ? [bytes] : [], { type: mediaType }));
  image.alt = caption ?? path;
  byId('caption').textContent = caption ?? '';
});

const editor = acquireVsCodeApi();
for (const event of ['pointerdown', 'wheel', 'keydown'])
  addEventListener(event, () => editor.postMessage('touched'), { passive: true });
editor.postMessage('ready');
