# Rules span files, so each hook looks at the whole project, whatever was changed.
- id: plimsoll-check
  name: plimsoll check
  description: Check the Prow configuration.
  entry: plimsoll check
  language: rust
  pass_filenames: false
  always_run: true

- id: plimsoll-fix
  name: plimsoll check --fix
  description: Fix what has one right answer, and check the Prow configuration.
  entry: plimsoll check --fix
  language: rust
  pass_filenames: false
  always_run: true

- id: plimsoll-generate
  name: plimsoll generate
  description: Expand the job templates.
  entry: plimsoll generate
  language: rust
  pass_filenames: false
  always_run: true

- id: plimsoll-build
  name: plimsoll build
  description: Write the ConfigMaps and the report.
  entry: plimsoll build
  args: [--out, out]
  language: rust
  pass_filenames: false
  always_run: true
