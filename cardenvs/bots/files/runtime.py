"""The only module that imports onnxruntime. It runs a graph on one thread, with no other file."""

from typing import Any

_FATAL_ONLY = 4  # errors reach the caller as exceptions, so they need no log line too


def names_other_files(graph: bytes) -> bool:
    """Whether a tensor has the key `location`, of external data, however its length is encoded.

    Older releases of onnxruntime would read that file, even from an absolute path.
    """
    return b"\x08location" in graph or b"\x00location" in graph


def open_session(graph: bytes) -> Any:
    import onnxruntime  # slow to import, and a sparse network's file does without it

    # For when ORT_DISABLE_TELEMETRY, which `cardenvs.bots` sets, came too late or is not read.
    onnxruntime.disable_telemetry_events()
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = settings.inter_op_num_threads = 1
    settings.log_severity_level = _FATAL_ONLY
    for key, value in {
        "session.intra_op.allow_spinning": "0",
        "session.inter_op.allow_spinning": "0",
        "session.load_model_format": "ONNX",
        # A second guard against external data: it is sought in a path that is no folder.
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
