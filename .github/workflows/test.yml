name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # With a display, the tests download desktop VS Code.
          - name: linux
            os: ubuntu-latest
            command: xvfb-run --auto-servernum --server-args='-screen 0 1440x900x24' npm test
          - name: macos
            os: macos-latest
            command: npm test
          - name: windows
            os: windows-latest
            command: npm test
          - name: oldest-editor
            os: ubuntu-latest
            command: npm run test:matrix -- oldest
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      # The oldest editor and other releases of tmux come from conda-forge.
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
      - run: ${{ matrix.command }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: screenshots-${{ matrix.name }}
          path: artifacts/*.png
