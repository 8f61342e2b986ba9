config: prow/config.yaml
plugins: prow/plugins.yaml
jobs: jobs
templates: [templates]
manifests: [deploy]
clusters:
  default:
    manifests: [clusters/default]
    containerd_config: clusters/default/containerd.toml
  trusted:
    manifests: [clusters/trusted]

annotations:
  team:
    enum: [widgets, docs, infra, release]
    description: Name the team that answers for the job.

policies:
# Trust
- name: no-presubmit-in-trusted
  when: kind == 'presubmit'
  require: job.cluster != 'trusted'
  message: Code from a pull request must not run in the trusted cluster.
- name: no-secrets-for-presubmits
  when: kind == 'presubmit'
  require: >-
    !job.spec.volumes.exists(v, has(v.secret)) &&
    !job.spec.containers.exists(c, c.env.exists(e, has(e.valueFrom.secretKeyRef)))
  message: A pull request could print the secret.
  except:
  - job: pull-widgets-devices
    reason: The lab's token can only book a device.

# Resources
- name: guaranteed-resources
  require: >-
    job.spec.containers.all(c, ['cpu', 'memory'].all(r,
      r in c.resources.requests && quantity(c.resources.requests[r]) == quantity(c.resources.limits[r])))
  message: Request CPU and memory, and set the same limits.
- name: fits-a-node
  require: >-
    job.spec.containers.all(c,
      quantity(c.resources.requests.cpu) <= 7 && quantity(c.resources.requests.memory) <= quantity('27Gi'))
  message: A node has 7 CPUs and 27Gi to spare.
- name: quick-presubmits
  when: kind == 'presubmit' && !job.optional
  require: duration(job.decoration_config.timeout) <= duration('2h30m')
  message: A job that blocks merges may take two and a half hours.
  level: warning

# Implication
- name: builder-needs-credentials
  when: job.spec.containers.exists(c, c.image.contains('/image-builder:'))
  require: job.labels['preset-registry-push'] == 'true'
  message: The image builder needs the label `preset-registry-push`.
- name: publish-from-reviewed-branches
  when: job.spec.serviceAccountName == 'publisher'
  require: "!job.runsOn('dependabot/go_modules/main')"
  message: Anchor `branches`, so that a bot's branch publishes nothing.

# Shape
- name: job-names
  require: job.name.matches('^[a-z0-9]+(-[a-z0-9]+)+$')
  message: A name is two or more words in lower case, with dashes between them.
- name: owned-jobs
  require: has(job.annotations.team)
  message: Add the annotation `team`.
