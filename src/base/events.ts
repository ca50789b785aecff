// These have the shapes of VS Code's own types, so that either kind can be passed for the other.

export interface Disposable {
  dispose(): unknown;
}

export type Event<T> = (listener: (value: T) => unknown) => Disposable;

export function disposeAll(parts: Iterable<Disposable | undefined>): void {
  for (const part of parts) part?.dispose();
}

export class Emitter<T = void> {
  private readonly listeners = new Set<(value: T) => unknown>();

  readonly event: Event<T> = (listener) => {
    this.listeners.add(listener);
    return { dispose: () => this.listeners.delete(listener) };
  };

  fire(value: T): void {
    for (const listener of [...this.listeners]) listener(value);
  }
}
