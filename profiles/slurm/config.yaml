# snakemake --profile profiles/slurm ...    docs/cluster.md gives the measurements behind these.
executor: slurm
jobs: 100
latency-wait: 90  # NFS may hide a new file for a minute
retries: 2  # safe: no paid call is ever repeated
slurm-requeue: true
slurm-status-command: squeue  # the plugin waits for ever on a job that sacct calls "CANCELLED by"
slurm-init-seconds-before-status-checks: 10

# Memory is in MB and run time in minutes. `attempt` is 1 at first, and grows with each retry.
# Model systems and own agents take this memory; their run time follows from their timeouts.
default-resources:
  mem_mb: 4000 * attempt
  runtime: 30 * attempt
  # slurm_account: my_account
  # slurm_partition: my_partition
  lane: 1

# The plugin runs a group's jobs one after another. With one lane, a group asks for just that:
# one core, its largest job's memory, and the sum of its jobs' run times.
resources:
  lane: 1
set-resource-scopes:
  lane: local
