"""How a local model writes. Importing this loads no model."""

from pydantic import Field

from graybench.records import Record


class Sampling(Record):
    temperature: float = Field(0.6, ge=0, le=2)
    """0 takes the likeliest token."""
    top_p: float = Field(0.95, ge=0.05, le=1)
    max_new_tokens: int = Field(512, ge=1, le=32_768)
    """For each turn."""
    batch: int = Field(32, ge=1, le=4096)
    """Conversations that are generated together. Lower it if memory runs out."""
