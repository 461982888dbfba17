# The consult benchmark (docs/consult.md): a research benchmark, not for patient care.
# As it stands, this evaluates the scripted agents with the rule judge, with no key and no GPU.
# Every other consult config starts from these keys (see README.md), so add models to a copy.
benchmark: consult
name: consult
cohort:
  source: tcga
  path: null  # a folder with the TCGA-COAD tables; null downloads them
tracks: [guideline, given]
split: test
policies: [constant, guideline]
models: []
seeds: [0, 1, 2]
rules:
  max_turns: 5
mediator:
  model: Qwen/Qwen3-Embedding-0.6B  # sentence-transformers/all-MiniLM-L6-v2 is far smaller
judge: rules
max_cost_usd: 100

# To evaluate a model, describe its endpoint, and list its alias above: `models: [gpt]`.
# To have a model judge, name its alias above: `judge: gpt`.
#
# endpoints:
#   gpt:
#     base_url: https://openrouter.ai/api/v1
#     model: openai/gpt-5.2
#     api_key_env: OPENROUTER_API_KEY
#     max_concurrent: 8
# reply_tokens: {policy: 4096}  # hidden reasoning counts; the default is the paper's 512

# To evaluate a Hugging Face model that the workflow loads itself:
#
# local_models:
#   smol: {model: HuggingFaceTB/SmolLM2-135M-Instruct}

# The paper's training, which needs a GPU. Its reward came from a model judge, as above.
#
# training:
#   grpo: {model: meta-llama/Llama-3.1-8B-Instruct, algorithm: grpo, track: given}
#   gdpo: {model: meta-llama/Llama-3.1-8B-Instruct, algorithm: gdpo, track: given}
