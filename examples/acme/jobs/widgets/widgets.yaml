prow_ignored:
  small: &small
    requests: {cpu: "1", memory: 2Gi}
    limits: {cpu: "1", memory: 2Gi}
  large: &large
    requests: {cpu: "4", memory: 8Gi}
    limits: {cpu: "4", memory: 8Gi}

presubmits:
  acme/widgets:
  - name: pull-widgets-unit
    always_run: true
    labels:
      preset-go-cache: "true"
    annotations:
      team: widgets
    spec:
      containers:
      - image: registry.example/ci/golang:1.26
        command: [make, test]
        resources: *large

  - name: pull-widgets-docs
    run_if_changed: '^docs/|\.md$'
    annotations:
      team: docs
    spec:
      containers:
      - image: registry.example/ci/docs:v4
        command: [make, docs]
        resources: *small

  - name: pull-widgets-devices
    skip_if_only_changed: '^docs/|\.md$'
    branches: [^main$]
    job_queue_name: devices
    max_concurrency: 3
    labels:
      preset-go-cache: "true"
      preset-device-lab: "true"
    annotations:
      team: widgets
    decoration_config:
      timeout: 2h
    spec:
      containers:
      - image: registry.example/ci/golang:1.26
        command: [make, test-devices]
        resources: *small

postsubmits:
  acme/widgets:
  - name: post-widgets-images
    branches: [^main$, '^release-\d+\.\d+$']
    cluster: trusted
    job_queue_name: releases
    labels:
      preset-registry-push: "true"
    annotations:
      team: release
    spec:
      serviceAccountName: publisher
      containers:
      - image: registry.example/ci/image-builder:v7
        command: [make, push]
        resources: *large

periodics:
- name: ci-widgets-soak
  cron: 0 2 * * *
  job_queue_name: devices
  extra_refs:
  - {org: acme, repo: widgets, base_ref: main}
  labels:
    preset-go-cache: "true"
    preset-device-lab: "true"
  annotations:
    team: widgets
    testgrid-dashboards: acme-widgets
    testgrid-num-failures-to-alert: "2"
    testgrid-alert-email: widgets-ci@acme.example
  decoration_config:
    timeout: 5h
  spec:
    containers:
    - image: registry.example/ci/golang:1.26
      command: [make, soak]
      resources: *small
    runtimeClassName: sandboxed
