# Train SmolLM2-135M on a CPU with GRPO and with GDPO, and evaluate both (docs/consult-training.md).
# A demonstration of the method: a research benchmark, not for patient care.
benchmark: consult
name: consult-cpu
tracks: [guideline]
rules:
  prompt: brief
  max_turns: 2  # one turn to ask, one to recommend
  state_budget: false
mediator:
  model: sentence-transformers/all-MiniLM-L6-v2
judge: rules
training:
  grpo: &grpo
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    algorithm: grpo
    lora_rank: 16
    warm_up: {steps: 60, episodes_per_step: 6, learning_rate: 0.002}
    steps: 90
    patients_per_step: 4
    rollouts: 4
    updates_per_step: 1
    learning_rate: 0.0002
    kl_weight: 0.25  # so short a run would otherwise settle on one answer for everyone
    sampling: {temperature: 1.0, top_p: 1.0, max_new_tokens: 64, batch: 16}
    episodes_per_pass: 16
    checkpoint_every: 30
  gdpo:
    <<: *grpo
    algorithm: gdpo
