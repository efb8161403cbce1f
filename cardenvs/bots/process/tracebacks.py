"""A bot's errors as text, without the frames of the code that called it."""

import traceback
from pathlib import Path

from cardenvs.core.errors import CardEnvsError, printable

MAX_CAUSE, MAX_TRACEBACK = 500, 4000  # characters

_BOTS = Path(__file__).parents[1]
_OURS = ("process", "calling.py", "python_files.py")
_CALLERS = (*(str(_BOTS / name) for name in _OURS), "<frozen ", "<string>")


def _described(error: BaseException) -> traceback.TracebackException:
    described = traceback.TracebackException.from_exception(error)
    described.stack[:] = [f for f in described.stack if not f.filename.startswith(_CALLERS)]
    return described


def cause_of(error: BaseException) -> str:
    """One line, which ends with the place if the bot's own code raised it."""
    described = _described(error)
    kind = "" if isinstance(error, CardEnvsError) else type(error).__name__
    if isinstance(error, SyntaxError):
        return printable(f"{kind}: {error.msg} ({error.filename}, line {error.lineno})")[:MAX_CAUSE]
    cause = printable(": ".join(filter(None, (kind, str(described)))))[:MAX_CAUSE]
    if kind and described.stack:
        last = described.stack[-1]
        return f"{cause} ({printable(last.filename)}, line {last.lineno})"
    return cause


def traceback_of(error: BaseException) -> str:
    """Empty if no code of the bot's was running, as when its answer is refused."""
    described = _described(error)
    is_ours = all(Path(frame.filename).is_relative_to(_BOTS.parent) for frame in described.stack)
    if is_ours and not isinstance(error, SyntaxError):
        return ""
    text = "".join(described.format()).encode(errors="backslashreplace").decode()
    half = MAX_TRACEBACK // 2
    return text if len(text) <= MAX_TRACEBACK else f"{text[: half - 5]}\n...\n{text[-half:]}"


def without_callers(stack_dump: str) -> str:
    """The same for what `faulthandler` wrote, which has a line for each frame."""
    ours = ("Extension modules:", *(f'  File "{caller}' for caller in _CALLERS))
    lines = [line for line in stack_dump.splitlines() if line and not line.startswith(ours)]
    return "\n".join(lines)[:MAX_TRACEBACK]
