// The script for PowerShell, tested with 7.6. The command runs in a child scope, and the environment and the
// location are put back afterwards.
import { isWindows } from '../../system/platform';
import { quote } from '../../system/shells';
import type { Exports } from './exports';
import {
  type CommandWork,
  type LaunchWork,
  noPagerOrEditor,
  noPagerOrEditorOnWindows,
  type QuotedPath,
  type RunFile,
  type Script,
} from './job';
import { beginMark, closing, exitCodeSlot, endReport, heading, opening } from './marks';

/** `quote` leaves a plain word bare, which in an expression would be a command. */
const quoted = (text: string): string => quote('powershell', text).replace(/^[^'"].*/, "'$&'");

/**
 * The script file that the command runs in. Inside a script file `exit` ends only that file; elsewhere it would
 * end PowerShell.
 */
export const commandRunner = `$env:PSExecutionPolicyPreference = $termspan.policy
. $termspan.block
`;
export const runnerPath = (script: Pick<Script, 'pathOf'>): string => `${script.pathOf('script')}.ps1`;

export function powerShellScript(script: Script): string {
  const { work } = script;
  const file = (name: RunFile): string => quoted(script.pathOf(name));
  const write = (name: RunFile, text: string): string =>
    `try { [IO.File]::WriteAllText(${file(name)}, ${text}) } catch { $Error.RemoveAt(0) }`;
  const steps = 'words' in work ? launch(work) : command(script, work, file, write);
  const handshake = `while ([IO.File]::Exists(${file('began')}) -and -not [IO.File]::Exists(${file('go')})) { [Threading.Thread]::Sleep(2) }
    $termspan.route = [IO.File]::ReadAllText(${file('go')}).Trim()
    [IO.File]::Delete(${file('go')})
    ${isWindows ? '' : 'while ([Console]::KeyAvailable) { $null = [Console]::ReadKey($true) }'}`;
  const lastSteps = [
    ...steps.after,
    write('status', '"$($termspan.code)`n"'),
    `if ($termspan.route -eq 'pipe') { [IO.File]::AppendAllText(${file('output')}, "$($termspan.error)" + ${text(closing(script))}) }`,
    `[Console]::Write(${text(closing(script))})`,
    write('done', "''"),
    `[Console]::Write(${text(endReport(script))})`,
  ];
  // A "finally" block also runs after Ctrl-C, and the exit code then stays unknown. But a Ctrl-C that arrives
  // during that block breaks it off. So the last steps are first tried before the block, which then runs any
  // that are left.
  return `if ([IO.File]::Exists(${file('script')})) { & {
  $termspan = @{ route = 'stream'; code = ''; ok = $null; step = 0 }
  $termspan.lastSteps = @(
    ${lastSteps.map((step) => `{ ${step} }`).join('\n    ')}
  )
  $termspan.finish = {
    for (; $termspan.step -lt $termspan.lastSteps.Count; $termspan.step++) {
      try { . $termspan.lastSteps[$termspan.step] } catch { $Error.RemoveAt(0) }
    }
  }
  try {
    try {
      ${write('began', "''")}
      [Console]::Write(${text(heading(script))})
      ${steps.before}
      ${script.display ? write('ready', "''") : ''}
      [Console]::Write(${text(opening(script))})
      ${script.display ? handshake : ''}
      [Console]::Write(${text(beginMark(script.id))})
      $global:LASTEXITCODE = 0
      ${steps.run}
      $termspan.code = if ($termspan.ok) { 0 } elseif ($LASTEXITCODE -or $null -eq $termspan.ok) { $LASTEXITCODE } else { 1 }
    } catch {
      $termspan.code = 1
      $termspan.error = "$($_.Exception.GetBaseException().Message)\`r\`n"
      [Console]::Write($termspan.error)
    }
    . $termspan.finish
  } finally { . $termspan.finish }
} }
`;
}

interface Steps {
  before: string;
  run: string;
  /** Each of these may be broken off and run again. */
  after: string[];
}

function text(printed: string): string {
  return printed.split(exitCodeSlot).map(quoted).join(' + $termspan.code + ');
}

function launch({ words: [program = '', ...args], honoursAliases }: LaunchWork): Steps {
  const itself = `@(Get-Command -CommandType ExternalScript, Application -ErrorAction Stop ${quoted(program)})[0]`;
  const line = [honoursAliases ? quoted(program) : itself, ...args.map(quoted)].join(' ');
  return { before: '', run: `& ${line}; $termspan.ok = $?`, after: [] };
}

function command(
  script: Script,
  { cwd, exports, interpreter }: CommandWork,
  file: QuotedPath,
  write: (name: RunFile, text: string) => string,
): Steps {
  const environment = `([Environment]::GetEnvironmentVariables().GetEnumerator().ForEach({ $_.Key + '=' + $_.Value }) -join [char]0)`;
  const source = interpreter
    ? quoted(`& ${[...interpreter.words.map(quoted), file('command')].join(' ')}`)
    : `[IO.File]::ReadAllText(${file('command')})`;
  const runner = `& ${quoted(runnerPath(script))}`;
  // direnv needs no call here: its own PowerShell hook runs at each change of location.
  const before = `$termspan.saved = [Environment]::GetEnvironmentVariables()
    $termspan.start = $PWD
    ${cwd ? `try { Set-Location -LiteralPath ${quoted(cwd)} -ErrorAction Stop } catch { $termspan.lost = $_ }` : ''}
    $termspan.first = $PWD
    ${exporting(isWindows ? noPagerOrEditorOnWindows : noPagerOrEditor)}
    ${exporting(exports ?? {})}
    ${exports ? write('before', environment) : ''}`;
  const run = `if ($termspan.ContainsKey('lost')) { throw $termspan.lost }
    $termspan.text = ${source}
    $null = [scriptblock]::Create($termspan.text)
    $termspan.block = [scriptblock]::Create($termspan.text + "\`n\`n" + '$termspan.ok = $?')
    # Windows allows no script file by default. The runner puts the policy back before the command starts.
    $termspan.policy = $env:PSExecutionPolicyPreference
    $env:PSExecutionPolicyPreference = 'Bypass'
    if ($termspan.route -eq 'stream') { ${runner} | Out-Default }
    else { ${runner} *>&1 | Out-String -Stream | ForEach-Object { [IO.File]::AppendAllText(${file('output')}, "$_\`n"); $_ } | Out-Default }`;
  const returnTo = (location: string): string =>
    `if ($PWD.Path -ne ${location}.Path) { Set-Location -LiteralPath ${location}.Path -ErrorAction Ignore *>$null }`;
  const after = [
    exports ? write('cwd', '$PWD.ProviderPath + "`n"') : '',
    returnTo('$termspan.first'),
    exports ? write('after', environment) : '',
    returnTo('$termspan.start'),
    `foreach ($name in @([Environment]::GetEnvironmentVariables().Keys)) {
      if (-not $termspan.saved.Contains($name)) { [Environment]::SetEnvironmentVariable($name, [NullString]::Value) }
    }`,
    `foreach ($entry in $termspan.saved.GetEnumerator()) {
      if ([Environment]::GetEnvironmentVariable($entry.Key) -cne $entry.Value) { [Environment]::SetEnvironmentVariable($entry.Key, $entry.Value) }
    }`,
  ];
  return { before, run, after };
}

function exporting(exports: Exports): string {
  return Object.entries(exports)
    .map(([name, { value, around }]) => {
      if (around) return `$env:${name} = ${quoted(around[0])} + $env:${name} + ${quoted(around[1])}`;
      return `$env:${name} = ${value === undefined ? '$null' : quoted(value)}`;
    })
    .join('\n    ');
}
