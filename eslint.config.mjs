import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** Every folder but these two may import them. */
const common = ['base', 'system'];
const folders = [
  ...common,
  'wire',
  'shim',
  'bridge',
  'tools',
  'tmux',
  'git',
  'agents',
  'roster',
  'review',
  'terminals',
  'install',
  'editor',
  'client',
  'cli',
];

/** What each part may import besides Node: other folders, and packages. See docs/architecture.md. */
const layers = {
  'load-extension.ts': { folders: common, packages: [] },
  'extension.ts': {
    folders: [...common, 'editor', 'bridge', 'roster', 'tools', 'wire'],
    packages: ['vscode'],
  },
  'base/**': { folders: [], packages: [] },
  'system/**': { folders: ['base'], packages: ['koffi', 'which', 'cross-spawn'] },
  'wire/**': { folders: common, packages: [] },
  'shim/**': { folders: [...common, 'wire'], packages: [] },
  'tmux/**': { folders: common, packages: [] },
  'git/**': { folders: common, packages: [] },
  'agents/**': { folders: common, packages: [] },
  'roster/**': { folders: [...common, 'agents'], packages: [] },
  'review/**': { folders: [...common, 'git', 'agents', 'roster'], packages: ['diff', 'p-map'] },
  'terminals/**': { folders: common, packages: ['@xterm/headless'] },
  'install/**': {
    folders: [...common, 'agents'],
    packages: ['toml-eslint-parser', 'jsonc-parser', 'semver/'],
  },
  'tools/**': {
    folders: [...common, 'tmux', 'git', 'agents', 'roster', 'review', 'terminals'],
    packages: ['zod', 'image-meta'],
  },
  'bridge/**': {
    folders: [...common, 'wire', 'tools', 'tmux', 'agents', 'roster', 'terminals'],
    packages: ['@modelcontextprotocol/server'],
  },
  'editor/**': {
    folders: [
      ...common,
      'tools/ports',
      'tools/confirm',
      'tools/window',
      'agents',
      'roster',
      'review',
      'wire',
      'terminals',
      'install',
      'git',
    ],
    packages: ['vscode'],
  },
  'client/**': {
    folders: [...common, 'wire', 'agents/catalogs'],
    packages: [
      '@exodus/bytes',
      '@modelcontextprotocol/client',
      'cross-spawn',
      'dotenv',
      'jsonc-parser',
      'smol-toml',
      'zod',
    ],
  },
  'cli/**': { folders: folders.filter((folder) => folder !== 'editor'), packages: [] },
};

const importRules = Object.entries(layers).map(([files, may]) => {
  const own = files.split('/')[0];
  const allowed = [own, ...may.folders].join('|');
  const message = `src/${own} may import only: ${[...may.folders, ...may.packages, 'Node'].join(', ')}.`;
  const patterns = [
    { regex: `^(\\.\\./)+(?!(${allowed})(/|$))(${folders.join('|')})/`, message },
    { regex: `^(?!\\.|${['node:', ...may.packages].join('|')})`, message },
  ];
  if (own.endsWith('.ts')) patterns.push({ regex: `^\\./(?!(${allowed})/|extension$)`, message });
  return { files: [`src/${files}`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
});

const readsSettings = {
  selector: 'Identifier[name="getConfiguration"]',
  message: 'Declare who may set it in src/editor/settings/declarations.ts, and use setting().',
};

const readsSynchronously = {
  selector: 'ImportSpecifier[imported.name=/^(read\\w+Sync|l?statSync|existsSync|realpathSync)$/]',
  message:
    "A pipe or a dead network drive would freeze the editor. Use src/system/files.ts's readBytes or exists.",
};

/** Forms that save a line and slow the reader. */
const terseForms = [
  ['ReturnStatement > UnaryExpression[operator="void"]', 'Write the call, and then return.'],
  ['VariableDeclarator[id.type="ArrayPattern"][init.type="ArrayExpression"]', 'Declare one variable a line.'],
  ['ObjectExpression > SpreadElement > ObjectExpression', 'Write the fields out.'],
  ['SequenceExpression', 'Write one statement a line.'],
].map(([selector, message]) => ({ selector, message }));

const testGlobals = [
  ...Object.getOwnPropertyNames(globalThis),
  ...['describe', 'it', 'before', 'after', 'beforeEach', 'afterEach'],
  ...['require', 'module', '__dirname', '__filename', 'document', 'MutationObserver'],
];

export default defineConfig(
  { ignores: ['dist', 'coverage', 'artifacts'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    rules: {
      // Terminals speak in control characters.
      'no-control-regex': 'off',
      'no-undef': 'off',
      eqeqeq: ['error', 'always', { null: 'ignore' }],
    },
  },
  {
    // No type checker reads these, so a name that is not defined is caught here.
    files: ['test/**', 'bench/**'],
    languageOptions: { globals: Object.fromEntries(testGlobals.map((name) => [name, 'readonly'])) },
    rules: { 'no-undef': 'error' },
  },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['src/**/*.ts', 'scripts/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      // An implementation of an asynchronous interface need not wait for anything.
      '@typescript-eslint/require-await': 'off',
    },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/system/platform.ts'],
    rules: {
      'no-restricted-properties': [
        'error',
        { object: 'process', property: 'platform', message: 'Use src/system/platform.ts.' },
      ],
    },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/editor/settings/reader.ts'],
    rules: { 'no-restricted-syntax': ['error', ...terseForms, readsSettings], 'no-nested-ternary': 'error' },
  },
  {
    files: ['src/{agents,bridge,editor,git,review,roster,terminals,tools}/**/*.ts'],
    ignores: ['src/editor/settings/reader.ts'],
    rules: { 'no-restricted-syntax': ['error', ...terseForms, readsSettings, readsSynchronously] },
  },
  importRules,
);
