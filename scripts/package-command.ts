import { packageExtension } from './package';
import { runCommand } from './places';

runCommand(async () => console.log(await packageExtension()));
