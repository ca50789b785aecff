import assert from 'node:assert/strict';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { awkwardText, cleansUp } from '../support/scratch';
import { startTmux, tmuxReleases } from '../support/tmux';

const known = [
  '#(touch ran)',
  'a#[b]',
  '##[x]#S',
  'w#Sx',
  'ends;',
  'ends\\;',
  ';',
  '-n',
  '100%d',
  '日本語',
  '$0',
  '$x',
  'a.b',
  '=x',
  ' lead',
];

for (const { name: release, path } of tmuxReleases()) {
  describe(`text and targets on ${release}`, () => {
    cleansUp();
    let server, agent;
    beforeEach(async () => {
      server = startTmux(path, { locale: 'C' });
      agent = await server.serve();
    });

    it('gives any name or value back as typed, or clearly refuses it', async () => {
      const places = [
        ['rename_session', (new_name) => ({ session_id: '$0', new_name }), 'session_name'],
        ['rename_window', (new_name) => ({ window_id: '@0', new_name }), 'window_name'],
        ['create_window', (window_name) => ({ session_id: '$0', window_name }), 'window_name'],
        ['set_pane_title', (title) => ({ pane_id: '%0', title }), 'pane_title'],
      ];
      for (const text of [...known, ...fc.sample(awkwardText(['\t', '\n'], { minLength: 1 }), 25)]) {
        for (const [tool, args, field] of places) {
          const { isError, content, structuredContent } = await agent.raw(tool, args(text));
          if (isError) {
            assert.match(content[0].text, /as typed\./);
            assert.match(
              text,
              /[\t\n\\.:]|\$[a-zA-Z_{]/,
              `${tool} refused ${JSON.stringify(text)} for no reason`,
            );
          } else {
            assert.equal(structuredContent[field], text, tool);
          }
        }
        await agent.call('set_option', { option: '@v', value: text, global_: true });
        assert.equal((await agent.call('show_option', { option: '@v', global_: true })).value, text);
        await agent.call('set_environment', { name: 'V', value: text });
        assert.equal((await agent.call('show_environment')).variables.V, text);
      }
      await agent.call('set_option', { option: '@#(touch ran)', value: 'x', global_: true });
      assert.match(server.tmux('show', '-g'), /^@#\(touch ran\) x$/m);
      assert.ok(!existsSync(join(server.folder, 'ran')));
    });

    it('types any text as it is, key-like words and 200 KB included', async () => {
      const { pane_id, got } = await server.recorder();
      const texts = [
        ...known,
        '-n foo',
        'up',
        'end',
        'enter',
        '0x41',
        'x'.repeat(200_000),
        ...fc.sample(awkwardText(['\n', '\t']), 40),
      ];
      for (const keys of texts) await agent.call('send_keys', { pane_id, keys, enter: false });
      await agent.call('send_keys', { pane_id, keys: 'Enter', literal: true });
      await agent.call('send_keys', { pane_id, keys: 'C-c', enter: false });
      await got(`${texts.join('')}Enter\r\x03`);
    });

    it('pastes lines to a full-screen program as one, with Enter apart', async () => {
      const { pane_id, got } = await server.recorder("stty raw -echo; printf '\\033[?1049h\\033[?2004h'");
      await agent.call('paste_text', { pane_id, text: 'a\nb\nc' });
      await agent.call('send_keys', { pane_id, keys: '!' });
      await got('\x1b[200~a\rb\rc\x1b[201~!\r');
    });

    it('refuses input that would be swallowed, cut or copied', async () => {
      const { pane_id, got } = await server.recorder('stty -echo');
      await agent.fails('send_keys', { pane_id, keys: 'x'.repeat(5_000) }, /reads by lines/);
      server.tmux('copy-mode', '-t', pane_id);
      for (const keys of ['text', 'C-c']) await agent.fails('send_keys', { pane_id, keys }, /copy mode/);
      await agent.call('exit_copy_mode', { pane_id });
      const other = server.tmux('split-window', '-d', '-t', pane_id, '-P', '-F', '#{pane_id}', 'cat');
      server.tmux('set', '-w', '-t', pane_id, 'synchronize-panes', 'on');
      await agent.fails('send_keys', { pane_id, keys: 'C-c' }, /synchronize-panes/);
      await agent.call('send_keys', { pane_id, keys: 'only here' });
      await got('only here\n');
      assert.deepEqual([server.screen(other).trim(), server.tmux('list-buffers')], ['', '']);
      await agent.fails('set_option', { option: '@big', value: 'x'.repeat(20_000) }, /16 KB/);
    });

    it('starts in exactly the folder that is named, and lists a pane whose folder has a line break', async () => {
      await agent.fails('create_window', { start_directory: 'missing' }, /not a folder/);
      for (const name of ['#S #(x) é;', 'two\nlines\there']) {
        mkdirSync(join(server.folder, name));
        const { active_pane_id: pane_id } = await agent.call('create_window', { start_directory: name });
        assert.equal((await agent.call('run_command', { pane_id, command: 'touch here' })).exit_status, 0);
        assert.ok(existsSync(join(server.folder, name, 'here')));
      }
      const { result } = await agent.call('list_panes');
      assert.deepEqual(
        result.map(({ session_id }) => session_id),
        ['$0', '$0', '$0'],
      );
      assert.match(result[1].pane_current_path, /#S #\(x\) é;$/);
    });

    it('never takes one target for another', async () => {
      server.tmux('new-session', '-d', '-s', 'production');
      server.tmux('new-session', '-d', '-s', '$0');
      for (const session_name of ['prod', 'prod*', '=production', ''])
        await agent.fails('kill_session', { session_name }, /is exactly/);
      for (const [tool, args, reason] of [
        ['kill_pane', { pane_id: '' }, /pane id/],
        ['kill_pane', { pane_id: '%99' }, /can't find/],
        ['kill_session', {}, /Give session_name/],
        ['get_pane_info', { pane_id: '%99' }, /can't find/],
        ['get_window_info', { window_id: '@99' }, /can't find/],
        ['get_session_info', { session_id: '$99' }, /can't find/],
        ['get_window_info', { session_name: 'main', window_index: '99' }, /is exactly/],
        ['display_message', { pane_id: '%99', format_string: 'x' }, /can't find/],
        ['send_keys', { pane_id: '%99', keys: 'x' }, /can't find/],
        ['send_keys', { keys: 'x' }, /3 panes are possible/],
        ['rename_session', { new_name: 'x' }, /3 sessions are possible/],
        ['set_option', { option: 'status', value: 'off' }, /3 sessions are possible/],
        ['set_option', { option: '@x', value: '1', scope: 'pane', target: '%99' }, /%99/],
        ['show_option', { option: '@x', scope: 'pane', target: '%99' }, /%99/],
        ['select_layout', { window_id: '@0', layout: 'nonsense' }, /not a layout/],
        ...['#(id)', '#{?a,b,c}', '#{E:@x}', '#{a'].map((format_string) => [
          'display_message',
          { format_string },
          /plain/,
        ]),
      ]) {
        await agent.fails(tool, args, reason);
      }
      await agent.call('kill_session', { session_name: '$0' });
      assert.deepEqual(server.panes(), ['%0', '%1']);
    });

    it('lists and searches a linked window once', async () => {
      await server.shows(/prompt>/);
      server.tmux('new-session', '-d', '-s', 'twin', '-t', 'main');
      for (const name of ['list_panes', 'list_windows'])
        assert.equal((await agent.call(name)).result.length, 1);
      assert.equal((await agent.call('search_panes', { pattern: 'prompt' })).matches.length, 1);
    });

    it('searches on past a pane that vanishes', async () => {
      for (let n = 0; n < 3; n++) await server.running('echo up; cat');
      server.tmux(
        'set-hook',
        '-g',
        'after-capture-pane',
        'set-hook -gu after-capture-pane ; kill-pane -t %2',
      );
      assert.deepEqual(
        (await agent.call('search_panes', { pattern: 'up' })).matches.map(({ pane_id }) => pane_id),
        ['%1', '%3'],
      );
    });
  });
}
