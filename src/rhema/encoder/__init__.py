"""A base model with an adapter: token ids in, hidden states out."""

import os

# onnxruntime reports to its maker as soon as it is imported, unless this is set by then.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
