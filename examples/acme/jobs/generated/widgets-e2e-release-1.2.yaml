# jobs/generated/widgets-e2e-release-1.2.yaml: written by `plimsoll generate`. Do not edit.
# Change templates/widgets-e2e.yaml instead, then run `plimsoll generate`.
presubmits:
  acme/widgets:
  - name: widgets-e2e-release-1-2-1-35
    branches:
    - ^release-1\.2$
    skip_if_only_changed: ^docs/|\.md$
    optional: false
    spec:
      containers:
      - image: registry.example/ci/golang:1.26
        command:
        - make
        - e2e
        - KUBERNETES=1.35
        resources:
          requests:
            cpu: "1"
            memory: 2Gi
          limits:
            cpu: "1"
            memory: 2Gi
    labels:
      preset-go-cache: "true"
    annotations:
      team: widgets
periodics:
- name: widgets-e2e-release-1-2-1-35-nightly
  cron: 30 5 * * *
  extra_refs:
  - org: acme
    repo: widgets
    base_ref: release-1.2
  spec:
    containers:
    - image: registry.example/ci/golang:1.26
      command:
      - make
      - e2e
      - KUBERNETES=1.35
      resources:
        requests:
          cpu: "1"
          memory: 2Gi
        limits:
          cpu: "1"
          memory: 2Gi
  labels:
    preset-go-cache: "true"
  annotations:
    team: widgets
