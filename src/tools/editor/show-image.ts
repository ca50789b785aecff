import { imageMeta } from 'image-meta';
import { withFile } from '../../system/files';
import { maxImageBytes } from '../ports/editor';
import { defineEditorTool, pathArgument, visibleText } from './define';
import { baseFolders, locate } from './paths';

const mediaTypes: Record<string, string | undefined> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
  svg: 'image/svg+xml',
};

export const showImage = defineEditorTool({
  name: 'show_image',
  toolset: 'manage',
  description: 'Show the user an image file (PNG, JPEG, GIF, WebP or SVG), such as a chart or a screenshot.',
  input: {
    path: pathArgument.describe('A local file of up to 50 MB, not a URL'),
    caption: visibleText(300).optional().describe('One line under the image'),
  },
  async run({ path: wanted, caption }, { editor, caller }) {
    const { path, size } = await locate(wanted, baseFolders(caller, editor), 'file');
    if (size > maxImageBytes) throw new Error(`${path} is larger than 50 MB. Scale it down first.`);
    const { mediaType, width, height } = await measure(path);
    const { deferred } = await editor.show(caller, { image: { path, mediaType, caption } });
    return { path, width, height, ...(deferred && { note: deferred }) };
  },
});

interface Measured {
  mediaType: string;
  width: number | null;
  height: number | null;
}

function measure(path: string): Promise<Measured> {
  return withFile(path, async (file, size) => {
    // A JPEG's dimensions can come after megabytes of metadata.
    const head = Buffer.alloc(Math.min(size, 4 * 1024 * 1024));
    await file.read(head, 0, head.length, 0);
    const measured = measureSvg(head) ?? measureBitmap(head);
    if (!measured) throw new Error(`${path} is not a PNG, JPEG, GIF, WebP or SVG image. Convert it first.`);
    return measured;
  });
}

function measureBitmap(head: Buffer): Measured | undefined {
  try {
    const { type = '', width, height, orientation = 1 } = imageMeta(head);
    const mediaType = mediaTypes[type];
    if (!mediaType) return undefined;
    // The EXIF orientations 5 to 8 turn the image on its side.
    if (orientation > 4) return { mediaType, width: height ?? null, height: width ?? null };
    return { mediaType, width: width ?? null, height: height ?? null };
  } catch {
    return undefined;
  }
}

/** An SVG may follow a long prologue, and need not state a size. */
function measureSvg(head: Buffer): Measured | undefined {
  const text = head.subarray(0, 64 * 1024).toString();
  const start = text.search(/<svg[\s>]/);
  if (start === -1 || !text.trimStart().startsWith('<') || /<html/i.test(text.slice(0, start)))
    return undefined;
  const root = Buffer.from(text.slice(start, text.indexOf('>', start) + 1));
  return measureBitmap(root) ?? { mediaType: 'image/svg+xml', width: null, height: null };
}
