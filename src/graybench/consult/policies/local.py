"""A Hugging Face chat model on this machine, with or without an adapter, as a policy."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from peft import PeftModel
from safetensors import SafetensorError
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    BitsAndBytesConfig,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)
from transformers.utils.logging import disable_progress_bar

from graybench.consult.environment.episode import Messages, Policy
from graybench.consult.policies.cpu import SHORT_ATTENTION, keep_freed_memory
from graybench.consult.policies.generation import generate
from graybench.consult.policies.prefix_tree import MODEL_TYPES
from graybench.consult.policies.sampling import Sampling
from graybench.consult.policies.transcript import ChatFormat, Transcript
from graybench.errors import InputError

ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")


class LocalModel:
    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        self.model, self.chat = model, ChatFormat(tokenizer)
        declared = model.generation_config.eos_token_id
        self._stops = {self.chat.end_of_turn, tokenizer.eos_token_id}
        self._stops.update(declared if isinstance(declared, list) else [declared])

    @classmethod
    def load(cls, name: str, adapter: Path | None = None, four_bit: bool = False) -> Self:
        """Onto the current CUDA device if there is one. `four_bit` applies only there."""
        for file in ADAPTER_FILES:
            if adapter and not Path(adapter, file).is_file():
                raise InputError(f"{adapter}: not a PEFT adapter, since it has no {file}")
        disable_progress_bar()
        source = name
        try:
            tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            if not tokenizer.chat_template:
                raise InputError(f"{name}: it has no chat template; use an instruction-tuned model")
            model = AutoModelForCausalLM.from_pretrained(
                name, trust_remote_code=False, **placement(four_bit)
            )
            if model.device.type == "cpu":
                keep_freed_memory()
                if model.dtype == torch.bfloat16 and model.config.model_type in MODEL_TYPES:
                    model.set_attn_implementation(SHORT_ATTENTION)
            if adapter:
                source = f"{adapter} (an adapter for {name})"
                model = PeftModel.from_pretrained(model, adapter)
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            cause = " ".join(str(error).split())[:300]
            raise InputError(f"{source} cannot be loaded: {cause}") from error
        return cls(model, tokenizer)

    def policy(self, sampling: Sampling, seed: int) -> Policy:
        random = random_source(seed)

        def respond(conversations: Sequence[Messages]) -> list[str]:
            transcripts = [self.chat.transcript(messages) for messages in conversations]
            return self.respond(transcripts, sampling, random)

        return respond

    def respond(
        self, transcripts: Sequence[Transcript], sampling: Sampling, random: torch.Generator
    ) -> list[str]:
        """Append a sampled response to each transcript, and return the responses as text."""
        was_training = self.model.training
        self.model.eval()  # activation checkpointing would switch the cache off
        texts = []
        for start in range(0, len(transcripts), sampling.batch):
            batch = transcripts[start : start + sampling.batch]
            prompts = [transcript.ids for transcript in batch]
            responses = generate(self.model, prompts, sampling, self._stops, random)
            for transcript, ids in zip(batch, responses, strict=True):
                transcript.add(ids, by_agent=True)
                texts.append(self.chat.text(ids))
        self.model.train(was_training)
        return texts


def random_source(*keys: int) -> torch.Generator:
    return torch.Generator().manual_seed(int(np.random.SeedSequence(keys).generate_state(1)[0]))


def placement(four_bit: bool) -> dict[str, Any]:
    """How to load the weights: in bfloat16 where the hardware computes in it, else float32."""
    if not torch.cuda.is_available():
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
        return {"dtype": torch.bfloat16 if native else torch.float32}
    native = torch.cuda.is_bf16_supported(including_emulation=False)
    dtype = torch.bfloat16 if native else torch.float32
    options = {"dtype": dtype, "device_map": {"": torch.cuda.current_device()}}
    if four_bit:
        if not find_spec("bitsandbytes"):
            raise InputError("four_bit needs bitsandbytes: install graybench with the extra `gpu`")
        options["quantization_config"] = BitsAndBytesConfig(
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=dtype,
        )
    return options
