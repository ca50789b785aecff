import { extensionIn, type Pi } from './pi';

export default (pi: Pi): Promise<void> => extensionIn(__dirname, pi);
