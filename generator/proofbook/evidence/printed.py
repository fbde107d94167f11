"""A command's standard output, kept apart from its log for as long as it may be a test report."""

from proofbook.evidence import reports

_HEAD_BYTES = 64 * 1024  # in which a report must start


class PrintedReport:
    """It is not masked yet, so it is held in memory."""

    def __init__(self) -> None:
        self._data: bytearray | None = bytearray()

    def feed(self, chunk: bytes) -> None:
        if (data := self._data) is None:
            return
        completes_head = len(data) < _HEAD_BYTES <= len(data) + len(chunk)
        data += chunk
        if len(data) > reports.MOST_REPORT_BYTES or (completes_head and not _opens_report(data)):
            self._data = None

    def take(self) -> bytearray | None:
        """The output, if it starts as a report does."""
        data, self._data = self._data, None
        return data if data and _opens_report(data) else None


def _opens_report(data: bytearray) -> bool:
    return reports.is_report(bytes(data[:_HEAD_BYTES]))
