"""Players that see only an observation and a mask, and games that they play by themselves."""

import os

# onnxruntime reads this once, when it starts. Here it comes before any library can import that.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
