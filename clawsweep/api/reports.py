"""Reports: `report` for the stored findings, and `report_run` for the result of one review."""

from clawsweep.findings.reports import ReportResult, report, report_run, site_of

__all__ = ["ReportResult", "report", "report_run", "site_of"]
