# For .pre-commit-config.yaml. pre-commit installs the wheel, so contributors need neither Rust nor plimsoll.
repos:
- repo: local
  hooks:
  - id: plimsoll-check
    name: plimsoll check
    entry: plimsoll check --strict
    language: python
    additional_dependencies: [PATH_OR_URL_OF_THE_WHEEL]
    pass_filenames: false
    always_run: true
