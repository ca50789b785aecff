import type { Socket } from 'node:net';
import koffi from 'koffi';
import { isObject } from '../base/json';
import { isMacOS } from './platform';

export interface Peer {
  pid: number;
  uid: number;
}

type GetSockOpt = (fd: number, level: number, option: number, value: Buffer, length: Buffer) => number;

/** Where the kernel gives a number: a socket option's level and name, and the offset in the option's value. */
type OptionField = [level: number, option: number, offset: number];

const systems: Record<'linux' | 'darwin', { library: string; pid: OptionField; uid: OptionField }> = {
  // SOL_SOCKET, SO_PEERCRED: struct ucred. musl's loader answers to glibc's name too.
  linux: { library: 'libc.so.6', pid: [1, 17, 0], uid: [1, 17, 4] },
  // SOL_LOCAL, with LOCAL_PEERPID and with LOCAL_PEERCRED: struct xucred.
  darwin: { library: '/usr/lib/libSystem.B.dylib', pid: [0, 2, 0], uid: [0, 1, 4] },
};

/** Returns a function that asks the kernel who is at the other end of a Unix socket. */
export function peerReader(): (socket: Socket) => Peer {
  const { library, pid, uid } = systems[isMacOS ? 'darwin' : 'linux'];
  const getsockopt: GetSockOpt = koffi.load(library).func('int getsockopt(int, int, int, void *, void *)');
  const read = (fd: number, [level, option, offset]: OptionField): number => {
    const value = Buffer.alloc(128);
    const length = Buffer.from(Uint32Array.of(value.length).buffer);
    if (getsockopt(fd, level, option, value, length) !== 0)
      throw new Error('the kernel did not name the peer');
    return value.readUInt32LE(offset);
  };
  return (socket) => {
    // `_handle.fd` is not part of Node's public API, so a test checks that it still works.
    const fd = '_handle' in socket && isObject(socket._handle) ? socket._handle.fd : undefined;
    if (typeof fd !== 'number' || fd < 0) throw new Error('the socket has no descriptor');
    return { pid: read(fd, pid), uid: read(fd, uid) };
  };
}
