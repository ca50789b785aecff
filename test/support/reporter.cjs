const { writeFileSync } = require('node:fs');
const { reporters } = require('mocha');

/** Mocha's usual report, and the counts in a file for "npm test" to add up. */
module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    const file = process.env.TERMSPAN_TALLY;
    if (!file) return;
    runner.once('end', () => {
      const failed = this.failures.map((test) => test.fullTitle());
      writeFileSync(file, JSON.stringify({ ...runner.stats, failed }));
    });
  }
};
