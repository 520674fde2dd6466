# Publishes a release when a tag such as v0.1.0 is pushed. PyPI must first be told to trust this
# workflow, for each of secondwind-server, secondwind-client and secondwind-sim.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup default 1.95
      - run: cargo package --locked --workspace --exclude secondwind-gym --exclude secondwind-tests
      - run: deploy/release
      - name: Check that everything has the tag's version
        run: |
          for file in target/dist/*.{tar.gz,whl}; do
            [[ $file == *"-${GITHUB_REF_NAME#v}-"* ]] || { echo "$file is not $GITHUB_REF_NAME"; exit 1; }
          done
      - name: Follow the tutorial with these wheels
        run: python3 .ci/tutorial.py target/dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: target/dist

  publish:
    needs: build
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
      - run: mkdir wheels && cp dist/*.whl wheels
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
