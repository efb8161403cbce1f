"""The result of an arena run, as users get it."""

from cardenvs.arena import formats
from cardenvs.arena.results import ReportData


class Report(ReportData):
    def to_json(self) -> str:
        return self.model_dump_json(indent=2)

    def to_csv(self) -> str:
        return formats.as_csv(self)

    def to_html(self) -> str:
        return formats.as_html(self)
