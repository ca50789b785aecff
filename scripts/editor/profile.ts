import { cpSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { quote } from '../../src/system/shells';

/** A scratch home, editor profile and runtime folder. Nothing of the user's is read or written. */
export interface Profile {
  root: string;
  home: string;
  data: string;
  extensions: string;
  runtime: string;
  env: Record<string, string> & { TERMSPAN_DRIVER: string };
}

export interface ProfileOptions {
  settings?: Record<string, unknown>;
  /** Settings that code-server, like any remote window, reads from its remote settings alone. */
  machineSettings?: Record<string, unknown>;
  env?: Record<string, string>;
  /** Folders that go on PATH before the system's. */
  path?: string[];
}

/** These keep a scratch editor quiet and readable. None bears on what Termspan does. */
const quiet = {
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'git.openRepositoryInParentFolders': 'never',
  'window.dialogStyle': 'custom',
  'terminal.integrated.gpuAcceleration': 'off',
  'terminal.integrated.initialHint': false,
  'terminal.integrated.defaultProfile.linux': 'bash',
  'terminal.integrated.defaultProfile.osx': 'bash',
};

const fromUser = /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|SystemRoot|ComSpec|PATHEXT|windir)$/i;

export function createProfile({ settings, machineSettings = {}, env, path = [] }: ProfileOptions): Profile {
  const windows = process.platform === 'win32';
  // A socket's path is short, and macOS's own temporary folder is not.
  const root = realpathSync.native(mkdtempSync(join(windows ? tmpdir() : '/tmp', 'termspan-scratch-')));
  const home = join(root, 'my home');
  const data = join(root, 'data');
  const extensions = join(root, 'extensions');
  const runtime = join(root, 'run');
  for (const folder of [home, join(data, 'User'), join(data, 'Machine'), join(root, 'tmux')])
    mkdirSync(folder, { recursive: true });
  const userSettings = { ...quiet, ...settings, ...machineSettings };
  writeFileSync(join(data, 'User', 'settings.json'), JSON.stringify(userSettings, null, 2));
  writeFileSync(join(data, 'Machine', 'settings.json'), JSON.stringify(machineSettings, null, 2));
  writeFileSync(join(home, '.bashrc'), "PS1='\\W \\$ '\n");
  writeFileSync(join(home, '.zshrc'), '');
  // The editor takes its environment from a login shell, and the system's profile resets PATH.
  const first = [...path, dirname(process.execPath)];
  writeFileSync(join(home, '.bash_profile'), `PATH=${quote('sh', first.join(':'))}:$PATH\n. ~/.bashrc\n`);
  cpSync(join(__dirname, 'driver'), join(extensions, 'termspan.driver-1.0.0'), { recursive: true });
  const system = windows
    ? [process.env.PATH ?? '']
    : ['/usr/local/bin', '/usr/bin', '/bin', '/opt/homebrew/bin'];
  return {
    root,
    home,
    data,
    extensions,
    runtime,
    env: {
      ...Object.fromEntries(
        Object.entries(process.env).flatMap(([name, value]) =>
          value && fromUser.test(name) ? [[name, value]] : [],
        ),
      ),
      PATH: [...first, ...system].join(delimiter),
      HOME: home,
      USERPROFILE: home,
      ...(windows && { APPDATA: root, LOCALAPPDATA: root, TEMP: root, TMP: root }),
      LANG: 'C.UTF-8',
      SHELL: '/bin/bash',
      TMUX_TMPDIR: join(root, 'tmux'),
      TERMSPAN_RUNTIME_DIR: runtime,
      TERMSPAN_DRIVER: windows ? `\\\\.\\pipe\\${basename(root)}` : join(root, 'driver.sock'),
      EXTENSIONS_GALLERY: '{}',
      ...env,
    },
  };
}
