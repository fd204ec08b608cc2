# Releases cuship itself. action.yml downloads these assets, so their names are fixed.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  linux:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
      # The tests name x64 throughout, so the Arm program is only built, and asked for its version.
      - if: runner.arch == 'X64'
        run: scripts/test tests
      - if: runner.arch != 'X64'
        run: scripts/setup && scripts/build -DCUSHIP_TESTS=OFF
      - run: scripts/package
      - name: Check that the tag names this version
        run: test "$("dist/cuship-linux-${RUNNER_ARCH,,}" --version | cut -d ' ' -f 2)" = "${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: |
            dist/cuship-linux-*
            dist/cuship_*.deb
          if-no-files-found: error

  windows:
    runs-on: windows-2022
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./
        with:
          task: setup
      - name: Check that the tag names this version
        run: |
          cp "$RUNNER_TEMP/cuship-program/cuship.exe" cuship-windows-x64.exe
          test "$(./cuship-windows-x64.exe --version | cut -d ' ' -f 2)" = "${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v6
        with:
          name: windows
          path: cuship-windows-x64.exe
          if-no-files-found: error

  publish:
    needs: [linux, windows]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          scripts/action/get-cuship digest >dist/source-digest
          cd dist
          sha256sum -- * >../SHA256SUMS
          gh release create --verify-tag --generate-notes -- "$GITHUB_REF_NAME" ./* ../SHA256SUMS
