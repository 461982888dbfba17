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
  runtime: 15 * attempt
  # slurm_account: my_account
  # slurm_partition: my_partition
  lane: 1
set-resources:
  convert_case: {mem_mb: 6000 * attempt}
  build_tasks: {runtime: 30 * attempt}
  score_patient: {runtime: 10 * attempt}
  store_report_details: {runtime: 10 * attempt}
  consult_cohort: {runtime: 240}
  consult_train: {gpu: 1, mem_mb: 48000, runtime: 1440}  # a retry resumes from the checkpoint
  consult_play_local: {gpu: 1, mem_mb: 32000, runtime: 240 * attempt}
  consult_play_scripted: {mem_mb: 8000 * attempt, runtime: 120 * attempt}
  consult_play_model: {mem_mb: 8000 * attempt, runtime: 720}
  consult_judge: {runtime: 720}
  measure_retrieval: {mem_mb: 8000 * attempt, runtime: 60 * attempt}

# The plugin runs a group's jobs one after another. With one lane, a group asks for just that:
# one core, its largest job's memory, and the sum of its jobs' run times.
resources:
  lane: 1
set-resource-scopes:
  lane: local

groups:
  convert_case: tasks
  build_tasks: tasks
  verify_tasks: tasks
  run_always_submit: scripts
  run_always_escalate: scripts
  run_controller: scripts
  run_controller_hard_first: scripts
  run_preflight: scripts
  run_arithmetic: scripts
  run_planner: scripts
  run_heuristic: scripts
  run_random_search: scripts
  run_optuna: scripts
  run_optuna_levels: scripts
  run_sage: scripts
  score_patient: scores
  store_report_details: scores
group-components:  # a group of `tasks` is one patient's
  scripts: 8  # jobs
  scores: 4  # patients
