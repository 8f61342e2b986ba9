# Untested: this workflow has been linted, but has never run.
name: release
on:
  push:
    tags: ["v*"]
permissions: {}

jobs:
  build:
    strategy:
      matrix:
        include:
        - {runner: ubuntu-24.04, platform: linux-x86_64}
        - {runner: ubuntu-24.04-arm, platform: linux-aarch64}
        - {runner: macos-15, platform: macos-aarch64}
        - {runner: macos-15-intel, platform: macos-x86_64}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
    - name: The tag is the version
      run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
    # On Linux this builds in a container with an old glibc, so that the binary runs on old systems too.
    - uses: PyO3/maturin-action@v1
      with:
        args: --profile dist --out dist
        manylinux: "2_28"
        rust-toolchain: "1.95"
    - name: Try the wheel, and pack its binary
      run: |
        python3 -m venv trial
        trial/bin/pip install --no-index dist/*.whl
        trial/bin/plimsoll build examples/acme --out trial/out
        tar -czf "plimsoll-$PLATFORM.tar.gz" LICENSE README.md -C trial/bin plimsoll
      env:
        PLATFORM: ${{ matrix.platform }}
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ matrix.platform }}
        path: |
          dist/*.whl
          plimsoll-*.tar.gz

  github:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
    - uses: actions/download-artifact@v4
      with:
        merge-multiple: true
    - run: |
        mv dist/*.whl .
        sha256sum plimsoll-* > SHA256SUMS
        gh release create "$GITHUB_REF_NAME" --generate-notes plimsoll-* SHA256SUMS
      env:
        GH_TOKEN: ${{ github.token }}
        GH_REPO: ${{ github.repository }}

  # PyPI must first be told to trust this workflow and environment.
  pypi:
    needs: build
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
    - uses: actions/download-artifact@v4
      with:
        merge-multiple: true
    - uses: pypa/gh-action-pypi-publish@release/v1

  image:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
    - run: |
        image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
        docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
        docker build --tag "$image" .
        docker push "$image"
      env:
        TOKEN: ${{ github.token }}
