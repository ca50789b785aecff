import { build } from './build';
import { runCommand } from './places';

runCommand(async () => void (await build()));
