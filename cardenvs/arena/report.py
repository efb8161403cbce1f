"""The result of an arena run, as users get it."""

from cardenvs.arena import formats
from cardenvs.arena.results import ReportData
from cardenvs.views import notebook


class Report(ReportData):
    def __str__(self) -> str:
        """As `cardenvs arena` prints it."""
        return notebook.as_text(formats.for_terminal(self))

    def _repr_html_(self) -> str:
        return notebook.as_html(formats.for_terminal(self))

    def to_json(self) -> str:
        return self.model_dump_json(indent=2)

    def to_csv(self) -> str:
        return formats.as_csv(self)

    def to_html(self) -> str:
        return formats.as_html(self)
