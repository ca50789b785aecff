/** The environment for a program that we start, without the variables that VS Code sets for its own processes. */
export function cleanEnvironment(env: NodeJS.ProcessEnv = process.env): Record<string, string> {
  const clean: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value !== undefined && name !== 'ELECTRON_RUN_AS_NODE' && !name.startsWith('VSCODE_')) {
      clean[name] = value;
    }
  }
  return clean;
}

/** This process's working directory, or undefined if that folder has been removed. */
export function workingDirectory(): string | undefined {
  try {
    return process.cwd();
  } catch {
    return undefined;
  }
}
