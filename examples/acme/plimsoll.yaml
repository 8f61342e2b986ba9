config: prow/config.yaml
plugins: prow/plugins.yaml
jobs: jobs
templates: [templates]
