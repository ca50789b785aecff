import { WineCheckout } from '../scripts/wine';
import { report } from './measure';

/** The real service under Wine, with Windows's own calls for its process table. */
export async function benchWine() {
  const checkout = await WineCheckout.prepare();
  try {
    const { succeeded, output } = await checkout.run(['bench/in-wine.js']);
    if (!succeeded) throw new Error(output);
    const { trace, snapshot } = JSON.parse(output);
    report('Under Wine: tracing a caller to its shell', trace, 'ms', { most: 50 });
    report("Under Wine: listing a shell's children", snapshot, 'ms');
  } finally {
    checkout.close();
  }
}
