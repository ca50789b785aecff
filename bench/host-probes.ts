/** MB that the extension host holds after a full collection. The least of several, as the editor has buffers of its own in use. */
export const heldMB = (window) =>
  window.run(async function () {
    this.require('v8').setFlagsFromString('--expose-gc');
    let least = Infinity;
    for (let pass = 0; pass < 8; pass++) {
      this.require('vm').runInNewContext('gc')();
      await new Promise((resolve) => setTimeout(resolve, 200));
      const { heapUsed, arrayBuffers } = process.memoryUsage();
      least = Math.min(least, (heapUsed + arrayBuffers) / 1e6);
    }
    return least;
  });

/**
 * The function that it gives tells the longest that the extension host's loop has stood still, in ms and whoever held
 * it: `whole` by the clock, and `busy` without the time that the kernel says it waited for a free core.
 */
export async function watchLoop(window) {
  await window.run(function () {
    const waited = () =>
      this.require('fs').readFileSync('/proc/thread-self/schedstat', 'utf8').split(' ')[1] / 1e6;
    let last = [waited(), performance.now()];
    this.longest = { whole: 0, busy: 0 };
    this.looking = setInterval(() => {
      const now = [waited(), performance.now()];
      const [wait, whole] = now.map((value, at) => value - last[at]);
      this.longest = {
        whole: Math.max(this.longest.whole, whole),
        busy: Math.max(this.longest.busy, whole - wait),
      };
      last = now;
    }, 1);
  });
  return () =>
    window.run(function () {
      clearInterval(this.looking);
      return this.longest;
    });
}

/** Profiles the extension host. The function that it gives stops that, and tells our longest unbroken run in ms. */
export async function watchPauses(window) {
  await window.run(async function () {
    this.profiler = new (this.require('inspector/promises').Session)();
    this.profiler.connect();
    await this.profiler.post('Profiler.enable');
    await this.profiler.post('Profiler.start');
  });
  return () =>
    window.run(async function () {
      const { nodes, samples, timeDeltas } = (await this.profiler.post('Profiler.stop')).profile;
      this.profiler.disconnect();
      const byId = new Map(nodes.map((node) => [node.id, node]));
      const mark = (node, inside) => {
        node.ours = inside || /termspan\.termspan-/.test(node.callFrame.url);
        for (const id of node.children ?? []) mark(byId.get(id), node.ours);
      };
      mark(nodes[0], false);
      let [run, longest] = [0, 0];
      for (const [at, id] of samples.entries()) {
        const { ours, callFrame } = byId.get(id);
        // A collection that falls inside our code neither counts nor ends the run.
        run = ours ? run + timeDeltas[at] / 1000 : callFrame.functionName === '(garbage collector)' ? run : 0;
        longest = Math.max(longest, run);
      }
      return longest;
    });
}

/** The function that it gives tells the delay of each timer of ours that has fired since its last call. */
export async function watchTimers(window) {
  await window.run(function () {
    const fired = (this.fired = []);
    // The first frames are this function and the wrapper. The editor starts timers of its own when we call it.
    const isOurs = () => /termspan\.termspan-/.test(new Error().stack.split('\n')[3]);
    for (const name of ['setTimeout', 'setInterval']) {
      const start = globalThis[name];
      const watched = (action, ms, ...rest) =>
        start(isOurs() ? (...args) => (fired.push(ms), action(...args)) : action, ms, ...rest);
      globalThis[name] = Object.defineProperties(watched, Object.getOwnPropertyDescriptors(start));
    }
    const promises = this.require('timers/promises');
    const sleep = promises.setTimeout;
    promises.setTimeout = (ms, ...rest) => (isOurs() && fired.push(ms), sleep(ms, ...rest));
  });
  return () =>
    window.run(function () {
      return this.fired.splice(0);
    });
}
