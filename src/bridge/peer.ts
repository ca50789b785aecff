import type { Socket } from 'node:net';
import koffi from 'koffi';
import { isObject } from '../wire/json';

export interface Peer {
  pid: number;
  uid: number;
}

type GetSockOpt = (fd: number, level: number, option: number, value: Buffer, length: Buffer) => number;

const linux = { level: 1, peerCred: 17 }; // SOL_SOCKET, SO_PEERCRED
const mac = { level: 0, peerCred: 1, peerPid: 2 }; // SOL_LOCAL, LOCAL_PEERCRED, LOCAL_PEERPID

/** Returns a function that asks the kernel who is at the other end of a Unix socket. */
export function peerReader(): (socket: Socket) => Peer {
  const libc = koffi.load(process.platform === 'darwin' ? '/usr/lib/libSystem.B.dylib' : 'libc.so.6');
  const getsockopt: GetSockOpt = libc.func('int getsockopt(int, int, int, void *, void *)');
  const read = (fd: number, level: number, option: number): Buffer => {
    const value = Buffer.alloc(128);
    const length = Buffer.from(Uint32Array.of(value.length).buffer);
    if (getsockopt(fd, level, option, value, length) !== 0)
      throw new Error('the kernel did not name the peer');
    return value;
  };
  return (socket) => {
    // Not public API; a test holds it in place.
    const fd = '_handle' in socket && isObject(socket._handle) ? socket._handle.fd : undefined;
    if (typeof fd !== 'number' || fd < 0) throw new Error('the socket has no descriptor');
    if (process.platform === 'darwin') {
      return {
        pid: read(fd, mac.level, mac.peerPid).readInt32LE(0),
        uid: read(fd, mac.level, mac.peerCred).readUInt32LE(4),
      };
    }
    const credentials = read(fd, linux.level, linux.peerCred);
    return { pid: credentials.readInt32LE(0), uid: credentials.readUInt32LE(4) };
  };
}
