# End-to-end tests of each branch on each Kubernetes version. `plimsoll generate` expands this.
output: jobs/generated/widgets-e2e-{{branch}}.yaml

matrix:
  branch: [main, release-1.2]
  kubernetes:
  - {version: "1.35", blocking: true}
  - {version: "1.36"}
exclude:
- {branch: release-1.2, kubernetes: {version: "1.36"}}

defaults:
  labels:
    preset-go-cache: "true"
  annotations:
    team: widgets

jobs:
- name: widgets-e2e-{{slug branch}}-{{slug kubernetes.version}}{{#if (eq job.type 'periodic')}}-nightly{{/if}}
  types: [presubmit, periodic]
  repo: acme/widgets
  presubmit:
    branches: ["^{{escape_regex branch}}$"]
    skip_if_only_changed: '^docs/|\.md$'
    optional: "{{not kubernetes.blocking}}"
  periodic:
    cron: "{{spread 'H H(0-5) * * *'}}"
    extra_refs:
    - {org: acme, repo: widgets, base_ref: "{{branch}}"}
  spec:
    containers:
    - image: registry.example/ci/golang:1.26
      command: [make, e2e, "KUBERNETES={{kubernetes.version}}"]
      resources:
        requests: {cpu: "1", memory: 2Gi}
        limits: {cpu: "1", memory: 2Gi}
