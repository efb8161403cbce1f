from textwrap import dedent

FIRST_LEGAL = "def act(observation, mask): return mask.argmax()"


def submit(folder, name, code, **neighbors):
    """Writes folder/name/agent.py, and returns its path."""
    (folder / name).mkdir()
    for module, text in {"agent": code, **neighbors}.items():
        (folder / name / f"{module}.py").write_text(dedent(text).lstrip())
    return str(folder / name / "agent.py")
