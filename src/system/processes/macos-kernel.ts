import koffi from 'koffi';
import type { MacKernel } from './macos';

type Sysctl = (
  name: Int32Array,
  words: number,
  value: Buffer | null,
  size: Buffer,
  none: null,
  zero: 0,
) => number;
type PidInfo = (pid: number, flavor: number, argument: 0, value: Buffer, size: number) => number;
type DevName = (device: number, type: number) => string | null;

const characterDevice = 0o020000;

/** The three functions of libSystem that the process table needs. */
export function loadMacKernel(): MacKernel {
  const library = koffi.load('/usr/lib/libSystem.B.dylib');
  const sysctl: Sysctl = library.func('int sysctl(void *, unsigned int, void *, void *, void *, size_t)');
  const pidInfo: PidInfo = library.func('int proc_pidinfo(int, int, uint64_t, void *, int)');
  const devName: DevName = library.func('const char *devname(int32_t, uint16_t)');
  return {
    sysctl(name) {
      const words = Int32Array.from(name);
      const size = Buffer.alloc(8);
      // With no buffer, sysctl tells how large one must be.
      if (sysctl(words, words.length, null, size, null, 0) !== 0) return undefined;
      // KERN_PROCARGS2 gives only the end of its data unless the buffer has room to spare.
      const value = Buffer.alloc(Number(size.readBigUInt64LE()) + 16);
      size.writeBigUInt64LE(BigInt(value.length));
      if (sysctl(words, words.length, value, size, null, 0) !== 0) return undefined;
      return value.subarray(0, Number(size.readBigUInt64LE()));
    },
    pidInfo(pid, flavor, size) {
      const value = Buffer.alloc(size);
      return pidInfo(pid, flavor, 0, value, size) === size ? value : undefined;
    },
    deviceName: (device) => devName(device, characterDevice) ?? undefined,
  };
}
