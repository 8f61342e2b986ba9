# For .github/workflows/ of the repository which holds Prow's configuration.
name: plimsoll
on: pull_request
permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: registry.example/ci/plimsoll:0.1.0 # built from plimsoll's Dockerfile
    steps:
    - uses: actions/checkout@v4
      with:
        fetch-depth: 2 # the merge commit, and the base that it is compared with
        persist-credentials: false
    - run: plimsoll check --strict --format github
    - run: |
        git config --global --add safe.directory "$GITHUB_WORKSPACE"
        plimsoll diff HEAD^1 --format markdown >> "$GITHUB_STEP_SUMMARY"
