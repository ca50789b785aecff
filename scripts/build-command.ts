import { build } from './build';
import { runCommand } from './places';

runCommand(build);
