"""The only module that imports onnxruntime. It runs a graph on one thread, with no other file."""

import os
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, on import

import onnxruntime

_FATAL_ONLY = 4  # errors reach the caller as exceptions, so they need no log line too


def open_session(graph: bytes) -> Any:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = settings.inter_op_num_threads = 1
    settings.log_severity_level = _FATAL_ONLY
    for key, value in {
        "session.intra_op.allow_spinning": "0",
        "session.inter_op.allow_spinning": "0",
        "session.load_model_format": "ONNX",
        # A graph may name files that hold its weights, and onnxruntime would look for them in the
        # working directory. It is sent to a path that is no folder, and so holds nothing.
        "session.model_external_initializers_file_folder_path": __file__,
    }.items():
        settings.add_session_config_entry(key, value)
    return onnxruntime.InferenceSession(
        graph,
        settings,
        providers=["CPUExecutionProvider"],
        enable_fallback=False,
        read_config_from_model=False,
    )
