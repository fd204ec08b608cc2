# Releases cuship itself. action.yml downloads these assets, so their names are fixed.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
      - run: scripts/test tests
      - run: scripts/package
      - name: Check that the tag names this version
        run: test "$(dist/cuship-linux-x64 --version)" = "cuship ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v6
        with:
          name: cuship
          path: |
            dist/cuship-linux-x64
            dist/cuship_*.deb
            dist/SHA256SUMS
          if-no-files-found: error

  publish:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: cuship
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum --check --strict SHA256SUMS
          gh release create --verify-tag --generate-notes -- "$GITHUB_REF_NAME" ./*
