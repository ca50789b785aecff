import koffi from 'koffi';
import type { ListedProcess, Win32, WindowsProcess } from './windows';

// Offsets are those of 64-bit Windows, and are the same on x64 and arm64.

type Handle = number | bigint;
type Call<Result = number> = (...args: unknown[]) => Result;

/** PROCESS_QUERY_LIMITED_INFORMATION and PROCESS_VM_READ. */
const mayQuery = 0x1000;
const mayReadMemory = 0x10;
/** ERROR_INVALID_PARAMETER means that no process has the pid, and ERROR_ACCESS_DENIED that it is not ours. */
const absent = [87, 5];
const stillActive = 259;

/** The classes of NtQueryInformationProcess. */
const basicInformation = { id: 0, size: 48, exitStatus: 0, peb: 8, parent: 40 };
const commandLineInformation = { id: 60, size: 16 + 65_536, text: 16 };
/** PEB.ProcessParameters, and the fields of the struct that it points to. */
const parametersInPeb = 0x20;
const parameters = { size: 0x3f8, cwd: 0x38, commandLine: 0x70, environment: 0x80, environmentSize: 0x3f0 };
const maxEnvironmentBytes = 1024 * 1024;
/** TH32CS_SNAPPROCESS, and struct PROCESSENTRY32W. */
const snapshotOfProcesses = 2;
const entry = { size: 568, pid: 8, parent: 32, name: 44 };

const untilNul = (bytes: Buffer): string => bytes.toString('utf16le').replace(/\0[^]*/, '');

/** The functions of Windows that the process table needs. */
export function loadWin32(): Win32 {
  const kernel = koffi.load('kernel32.dll');
  const lastError: Call = kernel.func('uint32_t GetLastError()');
  const open: Call<Handle> = kernel.func('intptr_t OpenProcess(uint32_t, int, uint32_t)');
  const close: Call = kernel.func('int CloseHandle(intptr_t)');
  const getTimes: Call = kernel.func('int GetProcessTimes(intptr_t, void *, void *, void *, void *)');
  const getImage: Call = kernel.func('int QueryFullProcessImageNameW(intptr_t, uint32_t, void *, void *)');
  const readMemory: Call = kernel.func('int ReadProcessMemory(intptr_t, uint64_t, void *, size_t, void *)');
  const takeSnapshot: Call<Handle> = kernel.func('intptr_t CreateToolhelp32Snapshot(uint32_t, uint32_t)');
  const firstEntry: Call = kernel.func('int Process32FirstW(intptr_t, void *)');
  const nextEntry: Call = kernel.func('int Process32NextW(intptr_t, void *)');
  const queryInformation: Call = koffi
    .load('ntdll.dll')
    .func('int32_t NtQueryInformationProcess(intptr_t, int, void *, uint32_t, void *)');

  const withProcess = <T>(pid: number, rights: number, use: (handle: Handle) => T): T | undefined => {
    const handle = open(rights, 0, pid);
    if (!handle) {
      const code = lastError();
      if (absent.includes(code)) return undefined;
      throw new Error(`Process ${pid} cannot be opened: Windows error ${code}.`);
    }
    try {
      return use(handle);
    } finally {
      close(handle);
    }
  };
  const information = (handle: Handle, { id, size }: { id: number; size: number }): Buffer | undefined => {
    const value = Buffer.alloc(size);
    return queryInformation(handle, id, value, size, null) >= 0 ? value : undefined;
  };

  /** Reads what a process keeps in its own memory, at an address and size that `locate` finds in its parameters. */
  const parameter = (pid: number, locate: (block: Buffer) => [bigint, number]): string | undefined =>
    withProcess(pid, mayQuery | mayReadMemory, (handle) => {
      const read = (address: bigint | undefined, size: number): Buffer | undefined => {
        const value = Buffer.alloc(size);
        return address && readMemory(handle, address, value, size, null) ? value : undefined;
      };
      const peb = information(handle, basicInformation)?.readBigUInt64LE(basicInformation.peb);
      const block = read(read(peb, parametersInPeb + 8)?.readBigUInt64LE(parametersInPeb), parameters.size);
      return block && read(...locate(block))?.toString('utf16le');
    });
  /** A UNICODE_STRING is a length in bytes and, 8 bytes on, an address. */
  const stringParameter = (pid: number, offset: number): string | undefined =>
    parameter(pid, (block) => [block.readBigUInt64LE(offset + 8), block.readUInt16LE(offset)]);

  const describe = (pid: number, handle: Handle): WindowsProcess | undefined => {
    const basic = information(handle, basicInformation);
    const created = Buffer.alloc(8);
    const unused = Buffer.alloc(8);
    if (!basic || !getTimes(handle, created, unused, unused, unused))
      throw new Error(`Process ${pid} cannot be queried.`);
    // A process that has ended can be opened for as long as anyone holds a handle to it.
    if (basic.readUInt32LE(basicInformation.exitStatus) !== stillActive) return undefined;
    const image = Buffer.alloc(2 * 1024);
    getImage(handle, 0, image, Uint32Array.of(image.length / 2));
    // This query needs no right to read memory, a right that security software watches. Wine 8 does not offer
    // the query, so the process's memory is the fallback.
    const line = information(handle, commandLineInformation);
    return {
      parent: Number(basic.readBigUInt64LE(basicInformation.parent)),
      created: created.readBigUInt64LE(),
      image: untilNul(image),
      commandLine: line
        ? untilNul(
            line.subarray(commandLineInformation.text, commandLineInformation.text + line.readUInt16LE()),
          )
        : stringParameter(pid, parameters.commandLine),
    };
  };

  return {
    describe: (pid) => withProcess(pid, mayQuery, (handle) => describe(pid, handle)),
    list() {
      const snapshot = takeSnapshot(snapshotOfProcesses, 0);
      if (Number(snapshot) === -1)
        throw new Error(`Processes cannot be listed: Windows error ${lastError()}.`);
      const listed: ListedProcess[] = [];
      const record = Buffer.alloc(entry.size);
      record.writeUInt32LE(entry.size);
      for (let more = firstEntry(snapshot, record); more; more = nextEntry(snapshot, record)) {
        listed.push({
          pid: record.readUInt32LE(entry.pid),
          parent: record.readUInt32LE(entry.parent),
          name: untilNul(record.subarray(entry.name)),
        });
      }
      close(snapshot);
      return listed;
    },
    cwd: (pid) => stringParameter(pid, parameters.cwd),
    environment: (pid) =>
      parameter(pid, (block) => [
        block.readBigUInt64LE(parameters.environment),
        Math.min(block.readUInt32LE(parameters.environmentSize), maxEnvironmentBytes),
      ]),
  };
}
