presubmits:
  acme/widgets:
  - name: pull-widgets-unit
    always_run: true
    labels:
      preset-go-cache: "true"
    spec:
      containers:
      - image: registry.example/ci/golang:1.26
        command: [make, test]
        env:
        - name: GOCACHE
          value: /tmp/cache

  - name: pull-widgets-docs
    run_if_changed: '*.md'
    timeout: 20m
    spec:
      containers:
      - image: registry.example/ci/docs:v4
        command: [make, docs]

  - name: pull-widgets-devices
    run_if_changed: ^/firmware/
    job_queue_name: device
    spec:
      containers:
      - image: registry.example/ci/golang:1.26
        command: [make, test-devices]
        resources:
          requests: {memory: 4Gi}
          limits: {memory: 2Gi}

periodics:
- name: ci-widgets-soak
  cron: 0 2 * * *
  job_queue_name: devices
  max_concurrency: 5
  decoration_config:
    timeout: 6h
  reporter_config:
    slack:
      report_template: '{{.Spec.Job}} ended in {{.Status.Sate}}'
  spec:
    containers:
    - image: registry.example/ci/golang:1.26
      command: [make, soak]
